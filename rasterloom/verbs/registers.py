"""`registers`: the bus writes that give a generated core new settings."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rasterloom import catalogue
from rasterloom.entry import Entry
from rasterloom.gen.atomic import check_writable, protecting_inputs, write_files
from rasterloom.gen.core import Core
from rasterloom.gen.errors import InputError
from rasterloom.gen.export.manifest import c_geometry, read_manifest
from rasterloom.gen.options import Options, flag, output_file
from rasterloom.hdl.axi.settings import FIRST_SETTING
from rasterloom.verbs.request import File, choices
from rasterloom.verbs.result import Result


class _Files(Options):
    output: Path | None = output_file("the writes", (".csv", ".h"))


class Writes(Result):
    """`writes` are offsets and 32-bit words, to be made in order."""

    writes: list[tuple[int, int]]
    figures: Mapping[str, Any]
    files: list[str]


@protecting_inputs()
def registers(
    core: Any,
    manifest: File,
    output: File | None = None,
    *,
    config: File | None = None,
    **given: Any,
) -> Writes:
    """The writes that put the parameters `given` into the core that `manifest` describes."""
    path = _Files.taken_from({"output": output}).output
    entry, built = generated(core, manifest)
    chosen = choices(entry, config, given)
    check_writable([path] if path else [])
    values, figures = reloaded(built, chosen)
    if not values and "calibration" not in chosen:
        raise InputError("there is nothing to load; give a register's flag, or a --calibration")

    writes = built.writes(values)
    if path:
        is_c = path.suffix.lower() == ".h"
        text = _c_array(built.parameters.top, writes, figures) if is_c else _table(writes)
        write_files({path: text.encode()})
    return Writes(writes=writes, figures=figures, files=[str(path)] * bool(path))


def generated(core: Any, manifest: File) -> tuple[Entry, Core]:
    """The core that `manifest` describes, as it was generated."""
    entry, described = catalogue.find(core), read_manifest(Path(manifest))
    if described["core"] != entry.name:
        raise InputError(f"{manifest} is of {described['core']}, not {entry.name}; name that core")
    try:
        parameters = entry.parameters.resolve(entry.as_built(described))
    except InputError as error:
        raise InputError(f"{manifest}: {error}") from None
    built = entry.core(parameters)
    _require_same_map(built, described, manifest)
    return entry, built


def reloaded(built: Core, chosen: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The raw values for its registers, each within its limits, and their figures."""
    values, figures = built.parameters.reloaded(chosen)
    for name, value in values.items():
        limits = built.registers[name].values if name in built.registers else ()
        if not all(each in limits for each in np.ravel(value).tolist()):
            raise InputError(f"{flag(name)} is beyond this core's limits; generate the core anew")
    return values, figures


def _require_same_map(built: Core, described: Mapping[str, Any], manifest: File) -> None:
    """A kernel's source may have changed since, or the OpenCV that sized a buffer.

    Only the settings count, since an earlier release had fewer of the registers below them.
    """
    own = [(r.offset, len(r.resets), r.values[0], r.values[-1]) for r in built.registers.values()]
    try:
        listed = [(r["offset"], r["words"], r["min"], r["max"]) for r in described["registers"]]
        ours, theirs = ([r for r in each if r[0] >= FIRST_SETTING] for each in (own, listed))
    except (KeyError, TypeError):
        ours, theirs = own, []
    if ours != theirs:
        raise InputError(f"{manifest} has other registers than its parameters give; generate anew")


def _table(writes: Sequence[tuple[int, int]]) -> str:
    return "offset,value\n" + "".join(f"{offset},{value}\n" for offset, value in writes)


def _c_array(top: str, writes: Sequence[tuple[int, int]], figures: Mapping[str, Any]) -> str:
    """With the rectified view that the writes give, under names that the core's header lacks."""
    rows = "".join(f"    {{0x{offset:03X}u, 0x{value:08X}u}},\n" for offset, value in writes)
    array = f"\nstatic const uint32_t {top}_writes[][2] = {{\n{rows}}};\n"
    return (
        "/* Offsets and words, to be written in order. From Rasterloom. */\n#include <stdint.h>\n"
        + array * bool(writes)
        + "\n".join([*c_geometry(f"{top.upper()}_WRITES", figures), ""])
    )
