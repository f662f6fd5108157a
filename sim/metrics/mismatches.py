"""Says where a circuit's result first departs from its model's."""

import numpy as np

from rasterloom.gen.ir import Range
from rasterloom.hdl.video import VideoPort
from rasterloom.sim.beats import Beats, Frame, to_beats, to_frame, to_pixels
from rasterloom.sim.formats.images import Array


def first_difference(got: Beats, expected: Frame, port: VideoPort, *, first: int = 0) -> str | None:
    """Where and how `got` first departs from the frame, or None if it is exactly that.

    Of an endless stream, the frame is a block of samples that starts with number `first`.
    """
    noun = "sample" if port.endless else "pixel"

    def place(x: int, y: int) -> str:
        return f"first wrong {noun} at " + (f"n={first + x}" if port.endless else f"x={x}, y={y}")

    for values, channel in zip(np.moveaxis(expected, -1, 0), port.channels, strict=True):
        lo, hi = Range.of_bits(channel.bits, signed=channel.signed)
        if len(beyond := np.argwhere((values < lo) | (values > hi))):
            y, x = beyond[0]  # Its low bits alone might agree with a circuit that overflows.
            return (
                f"{place(x, y)}: {channel.name} should be {values[y, x]}, "
                f"but its port carries only {lo} to {hi}"
            )
    wanted = to_beats(expected, port)
    size, unit = min(len(got), len(wanted)), f"{noun}s" if port.lanes == 1 else "beats"
    unit, a, b = "words" if port.word_bits else unit, got[:size], wanted[:size]
    wrong = np.flatnonzero((a.rows != b.rows).any(axis=1))
    if not len(wrong):
        return None if len(got) == len(wanted) else f"{len(got)} {unit} came, not {len(wanted)}"

    count = f"({len(wrong)} of {len(wanted)} {unit} differ)"
    if port.word_bits:
        frame = to_frame(a + wanted[size:], port, *expected.shape[:2])
        for y, x, number in np.argwhere(frame != expected)[:1]:
            values = f"is {frame[y, x, number]}, expected {expected[y, x, number]}"
            return f"{place(x, y)}: {port.channels[number].name} {values} {count}"
        ours, theirs = (_word(each[wrong[:1]]) for each in (a, b))
        return f"word {wrong[0]} has {ours}, expected {theirs} {count}"

    def described(beat: Beats) -> dict[tuple[int, str], int]:
        fields = zip(port.fields(), to_pixels(beat, port).ravel(), strict=True)
        marks = {"tuser": int(beat.user[0]), "tlast": int(beat.last[0]), "tdata": beat.words()[0]}
        channels = {(lane, channel.name): int(value) for (lane, channel, _), value in fields}
        return channels | {(0, name): value for name, value in marks.items()}

    found, model = (described(each[wrong[:1]]) for each in (a, b))
    lane, name = key = next(key for key in model if found[key] != model[key])
    y, column = divmod(int(wrong[0]), len(wanted) // len(expected))
    where = place(column * port.lanes + lane, y)
    return f"{where}: {name} is {found[key]}, expected {model[key]} {count}"


def _word(beat: Beats) -> str:
    keep = "".join(str(int(each)) for each in beat.keep[0, ::-1])
    return (
        f"tdata {beat.words()[0]:#x}, tkeep {keep}, tuser {beat.user[0]:d}, tlast {beat.last[0]:d}"
    )


def first_wrong(found: Array, expected: Array) -> str | None:
    """Where two volumes of one shape first differ, in words."""
    wrong = found != expected
    if not wrong.any():
        return None
    at = (*map(int, np.unravel_index(wrong.argmax(), wrong.shape)),)
    place = "x={2}, y={1} of plane {0}".format(*at) if len(at) == 3 else [*at]
    return (
        f"the value at {place} is {found[at]}, expected {expected[at]} "
        f"({np.count_nonzero(wrong):,} of {wrong.size:,} are wrong)"
    )
