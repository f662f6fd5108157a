"""What every verb ends with."""

import dataclasses
from dataclasses import dataclass
from typing import Any, dataclass_transform


@dataclass_transform(
    frozen_default=True, kw_only_default=True, field_specifiers=(dataclasses.field,)
)
@dataclass(frozen=True, kw_only=True, repr=False)
class Result:
    """A verb's answer. Every subclass is a frozen dataclass, whose fields are `--json`'s keys."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True, repr=False)(cls)

    @property
    def ok(self) -> bool:
        """Whether every check passed."""
        return True

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints. Fields too large to show are left out."""
        shown = (each.name for each in dataclasses.fields(self) if each.repr)
        return {name: getattr(self, name) for name in shown}

    def __repr__(self) -> str:
        from rasterloom.verbs.display import one_line  # Commands start without NumPy.

        return one_line(self)

    def __str__(self) -> str:
        """What the command prints."""
        from rasterloom.cli.render import render

        return "\n".join(render(self)) or repr(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        from rasterloom.verbs.display import page

        return page(self)

    def _repr_png_(self) -> bytes | None:
        from rasterloom.verbs.display import pictures

        return next((png for png, _, _ in pictures(self)), None)
