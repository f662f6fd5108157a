"""What every verb starts from, and what it ends with."""

import dataclasses
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias, dataclass_transform

from rasterloom import catalogue
from rasterloom.entry import Entry
from rasterloom.gen.atomic import note_input
from rasterloom.gen.config import read_config
from rasterloom.gen.core import Core
from rasterloom.gen.errors import InputError
from rasterloom.gen.progress import warn
from rasterloom.sim.formats.parameters import with_files_read

File: TypeAlias = str | os.PathLike[str]


def request(
    core: Any, config: File | None, given: Mapping[str, Any], sample_format: str | None = None
) -> tuple[Entry, dict[str, Any]]:
    """The core, and the checked parameters that the user chose: those `given`, over `config`'s.

    `sample_format` is that of any raw files of samples whose names do not give one.
    """
    entry = catalogue.find(core)
    chosen = choices(entry, config, given, sample_format)
    entry.parameters.resolve(chosen)
    return entry, chosen


def choices(
    entry: Entry, config: File | None, given: Mapping[str, Any], sample_format: str | None = None
) -> dict[str, Any]:
    """The same parameters, each checked only by itself."""
    if entry.own:
        note_input(entry.own.file)  # which a caller may have imported long before

    def checked(values: Mapping[str, Any], folder: Path) -> dict[str, Any]:
        read = with_files_read(entry.parameters, values, folder, sample_format)
        return entry.parameters.checked(read)

    stored = {}
    if config is not None:
        written = read_config(Path(config), entry.name)
        try:
            stored = checked(written, Path(config).parent)
        except InputError as error:
            raise InputError(f"{config}: {error}") from None
    return stored | checked(given, Path())


def exported(entry: Entry, chosen: Mapping[str, Any]) -> Core:
    """The core, for a user who will put it into a system, and so must see its warnings."""
    core: Core = entry.generate(entry.parameters.resolve(chosen))
    for each in core.warnings(chosen):
        warn(each)
    return core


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
