"""What every verb starts from, and what it ends with."""

import dataclasses
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from rasterloom import catalogue
from rasterloom.entry import Entry
from rasterloom.gen.config import read_config
from rasterloom.gen.errors import InputError
from rasterloom.sim.matrices import read_matrix

File: TypeAlias = str | os.PathLike[str]


def request(
    core: Any, config: File | None, given: Mapping[str, Any]
) -> tuple[Entry, dict[str, Any]]:
    """The core, and the checked parameters that the user chose: those `given`, over `config`'s."""
    entry = catalogue.find(core)
    stored = {}
    if config is not None:
        written = read_config(Path(config), entry.name)
        try:
            stored = entry.parameters.checked(_with_arrays(entry, written, Path(config).parent))
        except InputError as error:
            raise InputError(f"{config}: {error}") from None
    chosen = stored | entry.parameters.checked(_with_arrays(entry, given, Path()))
    entry.parameters.resolve(chosen)
    return entry, chosen


def _with_arrays(entry: Entry, given: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """`given`, with the contents of the files that stand for arrays."""
    arrays = {name for name, each in entry.parameters.options().items() if each.kind is tuple}
    return {
        name: read_matrix(folder / value)
        if name in arrays and isinstance(value, str | os.PathLike)
        else value
        for name, value in given.items()
    }


@dataclass(frozen=True, kw_only=True)
class Result:
    """A verb's answer. Its fields are the keys of `--json`."""

    @property
    def ok(self) -> bool:
        """Whether every check passed."""
        return True

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints. Fields too large to show are left out."""
        shown = (each.name for each in dataclasses.fields(self) if each.repr)
        return {name: getattr(self, name) for name in shown}
