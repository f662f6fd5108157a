"""Fills in the templates of files that are not Verilog."""

from collections.abc import Callable, Mapping
from typing import Any

import jinja2


def rendered(
    package: str, name: str, facts: Mapping[str, Any], **filters: Callable[..., Any]
) -> str:
    """The file `<name>.jinja` of a `package`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package, "."),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= filters
    return environment.get_template(f"{name}.jinja").render(facts)
