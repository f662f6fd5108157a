"""What every verb ends with."""

import dataclasses
from dataclasses import dataclass
from typing import Any, dataclass_transform


@dataclass_transform(
    frozen_default=True, kw_only_default=True, field_specifiers=(dataclasses.field,)
)
@dataclass(frozen=True, kw_only=True)
class Result:
    """A verb's answer. Every subclass is a frozen dataclass, whose fields are `--json`'s keys."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)

    @property
    def ok(self) -> bool:
        """Whether every check passed."""
        return True

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints. Fields too large to show are left out."""
        shown = (each.name for each in dataclasses.fields(self) if each.repr)
        return {name: getattr(self, name) for name in shown}
