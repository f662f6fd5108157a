"""`live`: the serial link of a board that runs a core between two cameras and a monitor."""

from collections.abc import Mapping
from dataclasses import field
from pathlib import Path
from typing import Any

import numpy as np

from rasterloom.boards import live as pictures
from rasterloom.boards.link import BaudOptions, connect
from rasterloom.boards.snapshot import Frames, snapshot
from rasterloom.boards.two_cameras import LEDS
from rasterloom.gen.atomic import check_writable, protecting_inputs, write_files
from rasterloom.gen.core import VideoCore
from rasterloom.gen.errors import InputError
from rasterloom.gen.options import flag, option, output_file
from rasterloom.hdl.video import Channel, VideoPort
from rasterloom.sim.beats import Beats, Frame, to_frame
from rasterloom.sim.bench.sequences import following
from rasterloom.sim.formats.volumes import encode_volumes
from rasterloom.sim.metrics.mismatches import first_wrong
from rasterloom.verbs.registers import generated, reloaded
from rasterloom.verbs.request import File, choices
from rasterloom.verbs.result import Result
from rasterloom.video import VideoEntry

_FAULTS = ("overflow", "short", "underrun")


class LiveLinkOptions(BaudOptions):
    port: str | None = option(None, "the board's serial port", kind=str)
    output: Path | None = output_file("the next pair of frames, and their result", (".npz",))


class Fetched(Result):
    """`arrays` has each input and the picture, as raw integers with the channels last.

    Attributes:
        frames: how many the core has finished.
        faults: the core's status bits and the board's, which stay set.
        matches_model: None if no frames were fetched, or if the core remembers earlier ones.
    """

    frames: int
    faults: list[str]
    matches_model: bool | None
    mismatch: str | None
    files: list[str]
    arrays: Mapping[str, Frame] = field(repr=False)

    @property
    def ok(self) -> bool:
        return self.mismatch is None


@protecting_inputs()
def live(
    core: Any, manifest: File, *, fetch: bool = False, config: File | None = None, **given: Any
) -> Fetched:
    """Write the settings `given` to the board on `port`, whose build wrote `manifest`.

    With `fetch` or an `output`, also get the next frames.
    """
    options = LiveLinkOptions.taken_from(given)
    entry, built = generated(core, manifest)
    if options.port is None:
        raise InputError("`live` needs --port; give the board's, such as /dev/ttyUSB0")
    if not (isinstance(entry, VideoEntry) and isinstance(built, VideoCore) and built.registers):
        raise InputError(
            f"{manifest} is of no video core with registers; build one for two cameras"
        )
    values, _ = reloaded(built, choices(entry, config, given))
    for name in values.keys() & {*built.parameters.SIDES, *built.sizing, "memory_page"}:
        raise InputError(f"{flag(name)} is fixed by the frames in memory; build it anew")
    check_writable(options.files("output"))

    arrays, mismatch, checked = {}, None, False
    with connect(options.port, options.baud, built, live=True) as link:
        link.write(values, together=True)
        if fetch or options.output:
            shown, _ = pictures.picture(built)
            [output] = (each for each in built.outputs if each.name == shown.name)
            stored = snapshot(link, Frames.of(built, shown, link.seek(0).capacity))
            ports = [*map(_as_stored, built.inputs), output]
            frames = [_frame(*each) for each in zip(stored, ports, strict=True)]
            names = [*(each.name for each in built.inputs), output.name]
            arrays = dict(zip(names, frames, strict=True))
            if checked := not (built.history[0] or built.parameters.earlier_frames):
                tuned = built.parameters.with_settings(link.changed_settings())
                model = following(entry.model, tuned, frames[:-1], {})
                mismatch = first_wrong(frames[-1], model[built.outputs.index(output)])
        status, leds = link.read("status"), LEDS.from_bits(link.seek(0).state >> 8)
        count = link.read("frames")
    files = {options.output: encode_volumes(arrays)} if options.output else {}
    write_files(files)
    faults = [name for bit, name in enumerate(built.status) if status >> bit & 1]
    return Fetched(
        frames=count,
        faults=faults + [name for name in _FAULTS if leds[name]],
        matches_model=mismatch is None if checked else None,
        mismatch=mismatch,
        files=[*map(str, files)],
        arrays=arrays,
    )


def _as_stored(port: VideoPort) -> VideoPort:
    """A camera's bytes are in the order of the channels."""
    channels = (Channel(each.name, 8 * n, 8) for n, each in enumerate(port.channels))
    return VideoPort(port.name, port.prefix, tuple(channels))


def _frame(stored: np.ndarray, port: VideoPort) -> Frame:
    height, width, size = stored.shape
    beats = Beats.marked(stored.reshape(-1, size), np.zeros(height * width, np.uint8))
    return to_frame(beats, port, height, width)
