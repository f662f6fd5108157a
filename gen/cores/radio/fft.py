"""`fft`: He and Torkelson's radix-2² pipeline with single-path delay feedback.

Each pair of butterflies splits a block into four, and only then needs a multiplier:

    x -> [N/2] -> -j -> [N/4] -> twiddle -> [N/8] -> -j -> [N/16] -> twiddle ... -> reorder
"""

from functools import partial
from typing import Any

import numpy as np

from rasterloom.gen.backends.amaranth.pipeline import Kept, Pipeline
from rasterloom.gen.core import VideoCore
from rasterloom.gen.cores.radio.complex import Complex, channels, whole_bytes
from rasterloom.gen.edge_parameters import EdgeParameters
from rasterloom.gen.ir import Expr, Loop, Range, Record, Store, pack, previous
from rasterloom.gen.ir.expr import confine
from rasterloom.gen.options import option
from rasterloom.gen.parameters import LARGEST_SIDE, technology_for
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.stream.queue import Queue
from rasterloom.hdl.video import VideoPort
from rasterloom.hdl.video.framing import Framer
from rasterloom.hdl.video.sequencer import RasterSequencer, sequenced
from rasterloom.hdl.video.shell import joined

POINTS = (16, 4096)
GUARD = 4  # bits behind the point between stages, for the sake of faint signals
LAG = 2  # lines: one in the butterflies, and one to reorder
_TWIDDLE_FRACTION = 16


class FftParameters(EdgeParameters):
    """A frame has a line for each block of samples."""

    SIDES = ("blocks", "points")
    SIZES = ("blocks",)

    top: str = "fft"
    clock: float = 120.0

    points: int = option(
        1024, "samples in a block; a power of two", limits=POINTS, power_of_two=True
    )
    bits: int = option(16, "bits of I, and of Q", limits=(8, 28))
    inverse: bool = option(False, "the inverse transform")
    blocks: int = option(
        1, "largest number of blocks a frame", limits=(1, LARGEST_SIDE), register=True
    )

    @property
    def stages(self) -> int:
        return self.points.bit_length() - 1


def generate(p: FftParameters) -> VideoCore:
    inputs = (VideoPort("samples", "s_axis", channels(p.bits)),)
    grown = channels(whole_bytes(p.bits + p.stages + 1), fraction=p.stages * p.inverse)
    stages = {
        "queue": Queue(joined(inputs), depth=p.points),  # for what comes during a blank line
        "sequencer": (sequencer := sequencer_of(joined(inputs), p.points, lines=LAG)),
        "transform": Pipeline(
            partial(_datapath, p),
            sequencer.o.payload.shape(),
            technology=technology_for(p),
        ),
    }
    return VideoCore.of(
        "fft",
        p,
        stages,
        inputs=inputs,
        outputs=(VideoPort("spectrum", "m_axis", grown),),
        gap=Framer.RESTART_CYCLES,
    )


def sequencer_of(layout: Any, points: int, *, lines: int) -> RasterSequencer:
    """Feeds blocks to a datapath that gives its results so many `lines` later."""
    return RasterSequencer(
        layout,
        sequenced(layout, max_width=points, phases=1),
        lag=Latency(rows=lines),
        full_rate_width=1,
        bubbles=0,
        widths=range(points, points + 1),
        flush_timeout=Framer.RESTART_CYCLES,
    )


def _datapath(p: FftParameters, beat: Any, settings: Any) -> Kept:
    x, edges = Complex.of(beat.pixels[0].samples), beat.edges
    y = (inverse if p.inverse else transform)(x, beat.column, guard=GUARD)
    real, top, bottom = (
        previous(flag, LAG, when=edges.right, initial=0)
        for flag in (beat.real, edges.top, edges.bottom)
    )
    late = Record(left=edges.left, right=edges.right, top=top, bottom=bottom)
    return Kept(Record(pixels=[Record(i=y.re, q=y.im)], edges=late), real)


def transform(x: Complex, position: Expr, *, guard: int) -> Complex:
    """The DFT of the block that came `LAG` blocks ago, in integers, at the same `position`."""
    # A rotation may bring the corner of the input's square onto an axis.
    largest = 3 * max(-x.bounds.lo, x.bounds.hi) // 2 << guard
    for bits in range(position.range.width, 0, -2):
        half, largest = 1 << bits - 1, 4 * largest
        x = _butterfly(x, half, second=position.bits(bits - 1))
        if bits > 1:
            # Each butterfly makes the block late by its own length, which moves the quarters round.
            x = x.unless(position.bits(bits - 2, 2) == 1, Complex(x.im, -x.re))
            x = _butterfly(x, half // 2, second=position.bits(bits - 2))
        if bits > 2:
            turns = np.outer([2, 1, 3, 0], np.arange(half // 2)).ravel() / (2 * half)
            twiddle = Complex.table(
                position.wrap(bits), np.exp(-2j * np.pi * turns), _TWIDDLE_FRACTION
            )
            x = (x * twiddle).round(guard).map(partial(Expr.within, lo=-largest, hi=largest))
    return _reordered(x.round(), position)


def inverse(x: Complex, position: Expr, *, guard: int) -> Complex:
    """The same for the inverse DFT, not divided by the number of points."""
    return transform(x.swapped(), position, guard=guard).swapped()


def _butterfly(x: Complex, length: int, *, second: Expr) -> Complex:
    """A block's first half waits for its `second`. Then sums leave, and differences wait."""
    own, fraction = x.bounds, x.re.fraction
    wide = Range(own.lo - own.hi, own.hi - own.lo)
    line = Loop(Range.of_bits(2 * wide.width), interval=length)
    waited = Complex.from_word(line.previous, wide, fraction)
    first = waited.map(lambda part: confine(part, own))
    line.close(x.unless(second, first - x).word(wide))
    return waited.unless(second, first + x)


def _reordered(x: Complex, position: Expr) -> Complex:
    """Results come a beat short of a block late, and with the bits of their index reversed."""
    bits, bank = position.range.width, Loop(Range(0, 1), initial=0)
    bank.close(bank.previous ^ (position == position.range.hi))
    word = previous(x.word(x.bounds))
    store = Store([word.range], depth=2 << bits)
    store.write(pack([*(position.bits(n) for n in reversed(range(bits))), bank.previous]), [word])
    return Complex.from_word(store.read(pack([position, ~bank.previous]))[0], x.bounds)
