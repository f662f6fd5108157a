"""What `run` does with a kernel's probes.

The core that is exported has no trace of them. So they come from a second core, which has them as
further outputs, on the same backend. The verdict on the outputs is that of the first.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rasterloom.entry import MismatchError, Product
from rasterloom.gen.atomic import Content, check_writable
from rasterloom.gen.errors import InputError
from rasterloom.gen.lang.design import Design
from rasterloom.gen.lang.probes import DataFlow, Probe
from rasterloom.gen.lang.samples import sides_of, to_integers, to_values
from rasterloom.gen.lang.types import type_name
from rasterloom.gen.options import Options, names_in, option, suggestion
from rasterloom.gen.progress import announce, warn
from rasterloom.hdl.video import VideoPort
from rasterloom.sim.beats import Beats, Frame, to_beats, to_frame
from rasterloom.sim.formats.images import Array, encode_image
from rasterloom.sim.formats.matrices import stretched
from rasterloom.sim.metrics.mismatches import first_difference
from rasterloom.video import VideoDevice, VideoEntry


def _folder(value: Any) -> Path:
    value = value[-1] if isinstance(value, list) and value else value
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        raise InputError(f"--probes {value!r} is not a path; name a folder for the probes' files")
    return Path(value)


class ProbeOptions(Options):
    probes: Path | None = option(
        None,
        "the folder in which to save each probe, as NAME.npy and NAME.png",
        kind=Path,
        gather=_folder,
        metavar="DIR",
        added=True,
    )
    probe: tuple[str, ...] | None = option(
        None, "only these probes, as in blur,edges", kind=str, gather=names_in, added=True
    )
    no_probes: bool = option(False, "leave out every probe, which saves time", added=True)


class _Seen(NamedTuple):
    """An output of the second core. It has no `frame` if the Verilog gave too few or many beats."""

    frame: Frame | None
    simulated: bool = False
    difference: str | None = None
    wrong_pixels: Any = ()


class Probing:
    """The probes of `design` on one scene. What cannot work is refused here, before any long work.

    `probing` gives the second core's design and entry, for the numbers of the probes to watch.
    A probe may hold so many numbers at `most`.
    """

    def __init__(
        self,
        design: Design,
        probing: Callable[[Sequence[int]], tuple[Callable[[Any], Design], VideoEntry]] | None,
        options: Any,
        device: VideoDevice,
        frames: Sequence[Frame],
        *,
        most: int,
    ) -> None:
        self._device, self._frames = device, frames
        self._flow = DataFlow(_chosen(design, options, device) if probing else [])
        if not probing or not (probes := self._flow.order):
            return
        designer, self._entry = probing([each.number for each in probes])
        with _blaming_probes():
            self._design, self._folder = designer(design.parameters), options.probes
        self._ports = dict(zip(probes, self._design.outputs[-len(probes) :], strict=True))
        height, width = self._size = frames[0].shape[:2]
        self._design.require_size(height, width, "with its probes, the image")
        for each in probes:
            if (numbers := prod(self._shape(each))) > most:
                cause = f"would be {numbers:,} numbers, and {most:,} is the most"
                with _blaming_probes():
                    raise each.refusal(cause, "probe a part of it")
        check_writable([*options.files("output"), *(f for p in probes for f in self._paths(p))])

    def product(self) -> Product:
        """The probes of a run whose outputs were right."""
        if not self._flow.order:
            return Product(arrays={}, files={})
        _, seen = self._observed()
        if blame := self._blame(seen):
            raise self._mismatch(
                f"the outputs are right, but in the core with probes {blame}", seen
            )
        return self._gathered(seen)

    def explained(self, mismatch: str, frames: Sequence[Frame]) -> MismatchError:
        """A `mismatch` of the outputs for these `frames`, with what the probes say of it."""
        self._frames = frames
        if not self._flow.order:
            return MismatchError(mismatch)
        outputs, seen = self._observed()
        if blame := self._blame(seen):
            mismatch += f"; {blame}"
        elif any(each.difference for each in outputs):
            mismatch += "; no probe differs, so the fault is after them, or on another branch"
        elif outputs[0].simulated:
            mismatch += (
                "; the core with probes does just what the kernel says, so the cause is in any "
                "reference, or else only in the core without them"
            )
        return self._mismatch(mismatch, seen)

    def _observed(self) -> tuple[list[_Seen], dict[Probe, _Seen]]:
        announce("Running the kernel with its probes")
        with _blaming_probes():
            found = self._device.unchecked(self._entry, self._frames, self._design.showings)
        if isinstance(found, dict):
            pairs = zip(found.items(), self._design.of_still(self._frames), strict=True)
            seen = [_compared(beats, expected, port) for (port, beats), expected in pairs]
        else:
            seen = [*map(_Seen, found)]
        first = len(seen) - len(self._ports)
        return seen[:first], dict(zip(self._ports, seen[first:], strict=True))

    def _blame(self, seen: dict[Probe, _Seen]) -> str | None:
        if not (wrong := {p: each.wrong_pixels for p, each in seen.items() if each.difference}):
            return None
        first = self._flow.first(wrong)
        how = seen[first].difference
        return f"the first probe that differs is {first.name} ({first.source}): {how}"

    def _mismatch(self, message: str, seen: dict[Probe, _Seen]) -> MismatchError:
        error = MismatchError(message)
        error.evidence = self._gathered(seen)
        return error

    def _gathered(self, seen: dict[Probe, _Seen]) -> Product:
        arrays, files, facts = {}, dict[Path, Content](), {}
        for probe, each in seen.items():
            port, ends = self._ports[probe], list[float | None]([None, None])
            pixel = self._design.results[port.name].shape
            if each.frame is not None:
                arrays[probe.name] = values = to_values(each.frame, port, pixel)
                ends = [_plain(f(values)) if np.size(values) else None for f in (np.min, np.max)]
                contents = (
                    partial(encode_image, to_integers(each.frame, port, pixel), ".npy"),
                    partial(_picture, values),
                )
                files |= zip(self._paths(probe), contents, strict=False)
            kinds = (type_name(c.bits, c.signed, c.fraction) for c in port.channels)
            facts[probe.name] = {
                "where": str(probe.source),
                "type": ", ".join(kinds if probe.pixels.fields else [next(kinds)]),
                "shape": [*self._shape(probe)],
                "per_frame": port.per_frame,
                "least": ends[0],
                "most": ends[1],
                "matches_model": not each.difference if each.simulated else None,
            }
        return Product(arrays=arrays, files=files, probes=facts)

    def _shape(self, probe: Probe) -> tuple[int, ...]:
        port = self._ports[probe]
        size = self._design.size_of(port.name, *self._size)
        return *sides_of(port, size), *self._design.results[port.name].shape

    def _paths(self, probe: Probe) -> list[Path]:
        port = self._ports[probe]
        suffixes = [".npy"] if port.per_frame or port.limit else [".npy", ".png"]
        return [self._folder / f"{probe.name}{each}" for each in suffixes if self._folder]


@contextmanager
def _blaming_probes() -> Iterator[None]:
    """For a refusal of the second core, which the kernel alone did not get."""
    try:
        yield
    except InputError as error:
        error.args = (f"{error}, or leave probes out with --probe NAMES or --no-probes",)
        raise


def _chosen(design: Design, options: ProbeOptions, device: VideoDevice) -> list[Probe]:
    asked = options.probes is not None or options.probe is not None
    if options.no_probes and asked:
        raise InputError("--no-probes goes with neither --probes nor --probe; leave one out")
    if asked and not design.probes:
        raise InputError('this kernel has no probe; mark a value in it with probe(value, "name")')
    if options.no_probes or not design.probes:
        return []
    if device.is_board:
        if asked:
            raise InputError("a board's core has no port for a probe; use --backend rtl or model")
        warn("a board's core has no port for a probe, so this run leaves the probes out")
        return []
    if options.probe is None:
        return [*design.probes.values()]
    called = {name: {name, name.partition(".")[0]} for name in design.probes}
    for name in options.probe:
        if not any(name in each for each in called.values()):
            cure = suggestion(name, called, f"use {', '.join(called)}")
            raise InputError(f"this kernel has no probe {name!r}; {cure}")
    return [each for name, each in design.probes.items() if called[name] & {*options.probe}]


def _compared(beats: Beats, expected: Frame, port: VideoPort) -> _Seen:
    difference = first_difference(beats, expected, port)
    if difference and len(beats) != len(to_beats(expected, port)):
        return _Seen(None, True, difference)
    frame = to_frame(beats, port, *expected.shape[:2])
    return _Seen(frame, True, difference, np.argwhere((frame != expected).any(axis=2)))


def _plain(number: Any) -> int | float:
    return int(number) if isinstance(number, np.integer) else float(number)


def _picture(values: Array) -> bytes:
    return encode_image(stretched(values), ".png")
