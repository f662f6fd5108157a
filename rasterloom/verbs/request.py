"""What every verb starts from."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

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
