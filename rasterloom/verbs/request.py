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
from rasterloom.gen.options import Options, option
from rasterloom.gen.progress import warn
from rasterloom.sim.formats.parameters import Unread, with_calibration_read, with_files_read

File: TypeAlias = str | os.PathLike[str]


class SynthOptions(Options):
    seed: int = option(1, "nextpnr's seed", limits=(0, (1 << 31) - 1))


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

    stored, _ = configured(entry, config, sample_format)
    typed = _checked(entry, given, Path(), sample_format)
    was, now = stored.get("preset", ""), typed.get("preset", "")
    own = {name for each in (was, now) for name in entry.parameters.PRESETS.get(each, ())}
    if was and now and was != now and (kept := sorted(stored.keys() & own - typed.keys())):
        warn(f"{config} is for --preset {was}, and its {', '.join(kept)} outrank those of {now}")
    return with_calibration_read(entry.parameters, stored | typed)


def configured(
    entry: Entry, config: File | None, sample_format: str | None = None
) -> tuple[dict[str, Any], int | None]:
    """The checked parameters in `config`, and its seed for nextpnr, if it has one."""
    if config is None:
        return {}, None
    written = read_config(Path(config), entry.name)
    try:
        seed = SynthOptions(seed=written.pop("seed")).seed if "seed" in written else None
        return _checked(entry, written, Path(config).parent, sample_format), seed
    except InputError as error:
        raise InputError(f"{config}: {error}") from None


def _checked(
    entry: Entry, values: Mapping[str, Any], folder: Path, sample_format: str | None
) -> dict[str, Any]:
    read = with_files_read(entry.parameters, values, folder, sample_format)
    unread = {name: read.pop(name) for name in [*read] if isinstance(read[name], Unread)}
    return entry.parameters.checked(read) | unread


def exported(entry: Entry, chosen: Mapping[str, Any]) -> Core:
    """The core, for a user who will put it into a system, and so must see its warnings."""
    core: Core = entry.core(entry.parameters.resolve(chosen))
    for each in core.warnings(chosen):
        warn(each)
    return core
