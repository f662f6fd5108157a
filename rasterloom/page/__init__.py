"""The page that `report` writes. It has no scripts, and asks for nothing from the network."""

from decimal import Decimal
from pathlib import PurePath
from typing import Any

import jinja2

from rasterloom.gen.attribution import shortened


def rendered(**facts: Any) -> str:
    """Every text in `facts` is escaped, since much of it is the user's."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."),
        extensions=["jinja2.ext.do"],
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"short": shortened, "basename": _basename, "number": number}
    return environment.get_template("report.html.jinja").render(facts).lstrip()


def _basename(where: str) -> str:
    return PurePath(where).name


def number(value: Any) -> str:
    """With commas, and few digits if it has a fraction or is very long."""
    if isinstance(value, float):
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"
    if isinstance(value, int) and value.bit_length() > 40:
        return f"{Decimal(value):.4g}"
    return f"{value:,}" if type(value) is int else str(value)
