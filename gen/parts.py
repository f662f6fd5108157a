"""The file in which users describe a part of their own. docs/parts.md has its keys."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from rasterloom.gen.atomic import note_input
from rasterloom.gen.config import read_config
from rasterloom.gen.errors import InputError
from rasterloom.gen.options import Options, option, suggestion

_WORD = re.compile(r"[A-Za-z0-9][\w./-]{0,63}", re.ASCII)


def word(help: str, default: str | None = None) -> Any:
    """Declare a field whose text may go into a tool's command or a file of constraints."""

    def checked(value: Any) -> str:
        if not isinstance(value, str | int) or not _WORD.fullmatch(text := str(value).strip()):
            raise InputError(f"{value!r} cannot be {help}; use letters, digits and . / _ -")
        return text

    return option(default, help, kind=str, gather=checked)


def is_file(value: Any) -> bool:
    """Whether a flag's value names a description."""
    return str(value).lower().endswith(".toml")


class Description(Options):
    """The keys of a TOML file. Its `name` is the file's, unless it has that key."""

    name: str | None = word("a name")

    @classmethod
    def read(cls, path: Path, table: str) -> Self:
        note_input(path)
        values = {"name": re.sub(r"[^\w.]+", "-", path.stem, flags=re.ASCII).strip("-_.") or table}
        values |= read_config(path, table)
        try:
            return cls.of(values)
        except InputError as error:
            raise InputError(f"{path}: {re.sub(r'--(?=[a-z])', '', str(error))}") from None

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        for name in sorted(values.keys() - cls.options().keys()):
            cure = suggestion(name, cls.options(), f"use some of {', '.join(cls.options())}")
            raise InputError(f"there is no key {name}; {cure}")
        return cls(**values)

    def require(self, *names: str) -> None:
        for name in (each for each in names if getattr(self, each) is None):
            raise InputError(f"it has no {name}, {self.options()[name].help}; add that")


def _count(help: str, least: int = 0) -> Any:
    return option(None, help, kind=int, limits=(least, 100_000_000))


class Part(Description):
    """All that it does not say is as in the listed target that it is `like`."""

    like: str | None = word("the listed target of the same family")
    die: str | None = word("nextpnr's name for the die")
    package: str | None = word("nextpnr's name for the package")
    speed: int | None = option(None, "an ECP5's speed grade", kind=int, limits=(6, 8))
    clock_pin: str | None = word("a pin of a Gowin package that can take a clock")
    logic_cells: int | None = _count("its logic cells", 1)
    flip_flops: int | None = _count("its flip-flops", 1)
    block_rams: int | None = _count("its block RAMs")
    multipliers: int | None = _count("its multipliers")
    slower: float = option(1.0, "how many times as long its logic takes", limits=(0.1, 10))
    clock: float | None = option(
        None, "the highest default clock, in MHz", kind=float, limits=(1, 500)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("like")

    @property
    def text(self) -> str:
        """What stands for it as the parameter `target`, so that it needs the file no longer."""
        options = self.options()
        given = {n: each for n, each in self.as_dict().items() if each != options[n].default}
        return json.dumps(given, sort_keys=True)
