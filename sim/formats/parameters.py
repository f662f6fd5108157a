"""Reads the files that stand for a core's parameters: arrays, samples and calibrations."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from rasterloom.gen.calibration import calibration_of
from rasterloom.gen.errors import InputError
from rasterloom.gen.options import Option, Options
from rasterloom.gen.parts import is_file
from rasterloom.sim.formats.calibration import read_calibration
from rasterloom.sim.formats.images import Array
from rasterloom.sim.formats.matrices import read_matrix, read_records
from rasterloom.sim.formats.recordings import SUFFIX_FORMATS
from rasterloom.sim.formats.signals import read_signal

MOST_NUMBERS = 1 << 20  # in a file that stands for a parameter
# The parameters that say how to read a calibration, and `read_calibration`'s names for them.
_READING = {"calibration_unit": "unit", "lens": "lens", "cameras": "cameras"}


class Unread(tuple[Path, ...]):
    """A calibration's files. They wait for flags that may come from elsewhere than they did."""


def with_files_read(
    kind: type[Options], given: Mapping[str, Any], folder: Path, sample_format: str | None = None
) -> dict[str, Any]:
    """`given`, with the contents of each file that it names. Relative paths start at `folder`.

    A calibration is left `Unread`, for `with_calibration_read`.
    """
    options, found = kind.options(), dict(given)
    for name, files in _named_files(kind, given).items():
        found[name] = _read(options[name], [folder / each for each in files], sample_format)
    if is_file(found.get("target")):
        found["target"] = folder / found["target"]
    return found


def with_calibration_read(kind: type[Options], given: Mapping[str, Any]) -> dict[str, Any]:
    """`given`, with a `Rig` in place of a calibration's files and of the flags for reading them."""
    options, found = kind.options(), dict(given)
    if "calibration" not in options or options["calibration"].gather is not calibration_of:
        return found
    flags = {name: options[name].checked(found.pop(name, None)) for name in _READING}
    if isinstance(paths := found.get("calibration"), Unread):
        found["calibration"] = read_calibration(paths, **{_READING[n]: flags[n] for n in flags})
    elif unused := [name for name, value in flags.items() if value is not None]:
        raise InputError(
            f"{options[unused[0]].flag} says how to read a calibration's files; "
            "name them with --calibration, or leave it out"
        )
    return found


def _read(option: Option, paths: list[Path], sample_format: str | None) -> Any:
    if option.gather is calibration_of:
        return Unread(paths)
    if option.samples:
        rows: list[Any] = []
        for path in paths:
            stated = None if path.suffix.lower() in SUFFIX_FORMATS else sample_format
            values = _of_usable_size(read_signal(path, option.name, stated).values, path, option)
            rows.extend(np.atleast_2d(values.squeeze()))
        return rows
    table = read_records(paths[0], option.columns) if option.columns else read_matrix(paths[0])
    return np.array(_of_usable_size(table, paths[0], option))


def _of_usable_size(array: Array, path: Path, option: Option) -> Array:
    if array.size > MOST_NUMBERS:
        raise InputError(
            f"{path} holds {array.size:,} numbers, far more than {option.flag} takes; "
            "check that it is the right file"
        )
    return array


def _named_files(kind: type[Options], given: Mapping[str, Any]) -> dict[str, list[Path]]:
    """The parameters that were `given` as files."""
    found = {}
    for name, each in kind.options().items():
        if name in given and each.kind in (tuple, Path):
            several = each.gather and isinstance(given[name], list | tuple)
            values = given[name] if several else [given[name]]
            if values and all(isinstance(value, str | os.PathLike) for value in values):
                found[name] = list(map(Path, values))
    return found
