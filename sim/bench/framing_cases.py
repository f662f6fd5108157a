"""The cases in which lines, frames and packets end at unusual places, rightly or wrongly."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from rasterloom.hdl.video.framing import FAULTS
from rasterloom.sim.beats import Beats, Frame, to_frame
from rasterloom.sim.bench.sequences import (
    SequenceBuilder,
    Steps,
    flagged,
)
from rasterloom.sim.bench.steps import (
    Pace,
    Read,
    Send,
    Status,
    Write,
)

_MOST_ENDS = 8


def every_end(a: SequenceBuilder) -> Steps:
    """Lines, and so frames, that end at each place in a word, as far as the bench can afford."""
    if a.resizable:
        yield Pace("random", "random")
        yield from a.resize(3)
        for width in range(a.width, a.width + _MOST_ENDS):
            yield from a.resize(3, width)
            yield from a.through(a.scene())


def malformed(fault: str, a: SequenceBuilder) -> Steps:
    """One input has a bad frame, which must come out as if padded or cut, then a good one."""
    yield from a.resize()
    bad, good = a.scene(), a.scene()
    beats = a.beats(bad)
    whole = beats[victim := int(a.rng.integers(len(beats)))]
    columns = a.lines(whole, 1)
    end = (a.height // 2 + 1) * columns  # of a line in the middle
    # The order in which the beats are sent, and which of them the frame ends up with; -1 is zeros.
    sent, kept = [*range(len(whole))], [*range(len(whole))]
    match fault:
        case "short_line" if columns > 2:
            del sent[end - 2]
            kept[end - 2 : end] = [end - 1, -1]
        case "long_line" if columns > 2:
            sent.insert(end - 1, end - 2)
            kept[end - 1] = end - 2
        case "short_frame" if a.height > 1:
            del sent[-columns:]
            kept[-columns:] = [-1] * columns
        case "long_frame" if len(sent) > 1:
            sent += sent[1:][-columns:]
        case _:
            return
    beats[victim] = whole[sent]
    repaired = whole + Beats.of([(0, 0, 0, 0)], a.core.edge.inputs[victim])
    bad = _with_input(a, bad, victim, repaired[kept])
    rest = [*a.history(), good]
    yield from (Send([[each] for each in beats]), a.send(*rest))
    yield from (a.expect(bad, *rest), flagged(fault))
    if registers := a.core.registers:
        status, bit = registers["status"].offset, 1 << list(FAULTS).index(fault)
        yield from (Read(status, bit), Write(registers["irq_enable"].offset, 0))
        yield from (Write(status, ~bit & 0xFF), Status(frozenset([fault]), irq=False))
        yield from (Write(status, bit), flagged())


def _with_input(a: SequenceBuilder, scene: Sequence[Frame], port: int, beats: Beats) -> list[Frame]:
    """The scene that the circuit gets, if a `port` has these `beats` instead."""
    edge = a.core.edge
    frame = to_frame(beats, edge.inputs[port], a.height, edge.views * a.width)
    return [*scene[:port], *np.hsplit(frame, edge.views), *scene[port + edge.views :]]


def short_packet(share: float, a: SequenceBuilder) -> Steps:
    """One input's last packet has only a `share` of its bytes, or lacks just one. Zeros follow."""
    yield from a.resize()
    bad, good = a.scene(), a.scene()
    beats = a.beats(bad)
    whole = beats[victim := int(a.rng.integers(len(beats)))]
    port, kept = (
        a.core.edge.inputs[victim],
        whole.keep if whole.keep.size else np.ones((len(whole), 1)),
    )
    count = int(kept.sum())
    if count == 1 or not (port.plain or (port.word_bits and kept[-1].sum() > 1)):
        return
    sent = kept * kept.cumsum().reshape(kept.shape) <= min(max(int(share * count), 1), count - 1)
    sent &= kept > 0
    cut = replace(whole, data=whole.data * sent, keep=whole.keep & sent)
    words = int(sent.any(axis=1).sum())
    beats[victim] = replace(cut, last=cut.last | (np.arange(len(cut)) == words - 1))[:words]
    rest = [*a.history(), good]
    yield from (Send([[each] for each in beats]), a.send(*rest))
    yield a.expect(_with_input(a, bad, victim, cut), *rest)
    yield flagged("short_frame" if port.plain else "short_line")


def frames_in_one_transfer(a: SequenceBuilder) -> Steps:
    """Only the last frame ends in `tlast`."""
    yield from a.resize()
    scenes = [*a.history(), a.scene(), a.scene(), a.scene()]
    yield Pace("random", "random")
    for_each = zip(*map(a.beats, scenes), strict=True)
    joined = (
        reduce(add, [replace(e, last=e.last & False) for e in own[:-1]]) + own[-1]
        for own in for_each
    )
    yield from (Send([[each] for each in joined]), a.expect(*scenes), flagged())
