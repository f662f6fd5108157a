"""`pilot`: correlation by overlap-add, and the peaks of its power.

                        +-> spectrum 0 -> inverse -> overlap -> |.|² -+
    x -> zeros -> FFT --+                                             +-> sum -> peaks
                        +-> spectrum 1 -> inverse -> overlap -> |.|² -+

A peak is the greatest power within `guard` samples, and `threshold` times the mean of the
`training` samples beyond those on either side. So the signal's level does not matter.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar

import numpy as np

from rasterloom.gen.backends.amaranth.pipeline import Kept, Pipeline
from rasterloom.gen.core import VideoCore
from rasterloom.gen.cores.radio import fft
from rasterloom.gen.cores.radio.complex import Complex, channels
from rasterloom.gen.cores.radio.parameters import LineParameters, pilots_of, pilots_option
from rasterloom.gen.errors import InputError
from rasterloom.gen.ir import Expr, Loop, Range, Record, maximum, previous, total, where
from rasterloom.gen.ir.expr import confine
from rasterloom.gen.options import option
from rasterloom.gen.parameters import technology_for
from rasterloom.hdl.axi.settings import settings_layout
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.stream.pad import Pad
from rasterloom.hdl.stream.queue import Queue
from rasterloom.hdl.video import Channel, VideoPort
from rasterloom.hdl.video.framing import Framer
from rasterloom.hdl.video.shell import joined

POWER_FRACTION = 2
_OUTPUT = (Channel("power", 0, 40, fraction=POWER_FRACTION), Channel("start", 40, 1))
_SPECTRUM_FRACTION = 16
_LAG = 2 * fft.LAG
# Noise passes these about once in 10 ** 8 samples. Two pilots' powers together vary less.
_THRESHOLDS = {1: 20, 2: 13}


class PilotParameters(LineParameters):
    """Frames are the blocks of one endless stream."""

    SIDES: ClassVar[tuple[str, str]] = ("lines", "block")

    top: str = "pilot"

    pilots: Any = pilots_option("one or two; by default the example's two")
    points: int = option(
        1024, "of the FFT; by default 4 pilots' length", limits=fft.POINTS, power_of_two=True
    )
    bits: int = option(16, "bits of I, and of Q", limits=(8, 16))
    guard: int = option(
        16, "samples on either side that a peak tops; by default 1/16 pilot", limits=(1, 1024)
    )
    training: int = option(
        128, "samples beyond those that give the noise; by default 1/2 pilot", limits=(1, 2048)
    )
    threshold: int = option(
        _THRESHOLDS[2],
        f"times the noise that a peak exceeds; by default {_THRESHOLDS[1]} for one pilot",
        limits=(1, 255),
        register=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.points < 2 * self.length:
            raise InputError(
                f"--points {self.points} is too few for pilots of {self.length} samples; "
                f"use {1 << (2 * self.length - 1).bit_length()} or more"
            )

    @classmethod
    def adapted(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        count, length = pilots_of(values["pilots"]).shape
        return super().adapted(values) | {
            "points": min(1 << (4 * length - 1).bit_length(), fft.POINTS[1]),
            "guard": max(length // 16, 1),
            "training": length // 2,
            "threshold": _THRESHOLDS[count],
        }

    @property
    def length(self) -> int:
        return len(pilots_of(None)[0] if self.pilots is None else self.pilots[0])

    @property
    def block(self) -> int:
        """The new samples that each transform takes."""
        return self.points - self.length

    @property
    def delay(self) -> int:
        """Samples from a pilot's first to the beat that reports it."""
        return self.length - 1 + self.guard + self.training

    @property
    def earlier_frames(self) -> int:
        return -(-(self.delay + self.guard + self.training) // self.block)

    @property
    def figures(self) -> dict[str, Any]:
        return {"block": self.block, "delay": self.delay}


def generate(p: PilotParameters) -> VideoCore:
    inputs = (VideoPort("samples", "s_axis", channels(p.bits)),)
    sequencer = fft.sequencer_of(joined(inputs), p.points, lines=_LAG)
    # Its lines have the zeros too.
    sequencer.latency += Latency(cycles=sequencer.latency.rows * p.length)
    stages = {
        "queue": Queue(joined(inputs), depth=p.points),  # for what comes during a blank line
        "pad": Pad(joined(inputs), zeros=p.length),
        "sequencer": sequencer,
        "detector": Pipeline(
            partial(_datapath, p),
            sequencer.o.payload.shape(),
            technology=technology_for(p),
            settings=settings_layout(p.settings()),
        ),
    }
    return VideoCore.of(
        "pilot",
        p,
        stages,
        inputs=inputs,
        outputs=(VideoPort("peaks", "m_axis", _OUTPUT),),
        passes=lambda *_: p.points,
        gap=max(p.length, Framer.RESTART_CYCLES),
    )


def _datapath(p: PilotParameters, beat: Any, settings: Any) -> Kept:
    column, real = beat.column, previous(beat.real, _LAG, when=beat.edges.right, initial=0)
    spectrum = fft.transform(Complex.of(beat.pixels[0].samples), column, guard=0)
    sums = [_correlation(p, pilot, spectrum, column, real) for pilot in pilots_of(p.pilots)]
    kept = real & (column < p.block)
    earlier = partial(previous, when=kept, initial=0)

    power = total(each.dot(each) for each in sums).raw
    after = _sum(power, p.training, earlier, when=kept)
    noise = after + earlier(after, p.training + 2 * p.guard + 1)
    near = earlier(power, p.training)
    rival, own = _greatest(near, p.guard, earlier), earlier(near, p.guard)
    # In silence, rounding alone must not stand out.
    loud = own * (2 * p.training) > settings.threshold * (noise + 2 * p.training)
    start = loud & (own >= rival) & (own > earlier(rival, p.guard + 1))

    edges = Record(left=beat.edges.left, right=column == p.block - 1, top=1, bottom=1)
    return Kept(Record(pixels=[Record(power=own, start=start)], edges=edges), kept)


def _correlation(p: PilotParameters, pilot: Any, x: Complex, column: Expr, real: Expr) -> Complex:
    """Over the sum of the pilot's magnitudes, so that it is no larger than a sample."""
    response = np.fft.fft(pilot[::-1].conj() / abs(pilot).sum(), p.points)
    # The inverse averages out the rounding, so that these low bits would not show in the result.
    stages = column.range.width
    spared = stages // 2 - 2
    product = (x * Complex.table(column, response, _SPECTRUM_FRACTION)).round(-spared)
    y = fft.inverse(product.map(lambda part: part.raw), column, guard=0)

    bounds = Range(-3 << p.bits - 1, 3 << p.bits - 1)
    y = y.map(lambda part: confine(part.scaled(stages - spared).round(1).raw, bounds))
    tail = Complex.from_word(previous(y.word(bounds), p.length, when=real, initial=0), bounds)
    return y.map(lambda a, b: confine(a + where(column < p.length, b, 0), bounds), tail)


def _sum(value: Expr, count: int, earlier: Callable[[Expr, int], Expr], *, when: Expr) -> Expr:
    """Of the last `count` values."""
    bits = (value * count).range.width
    loop = Loop(Range.of_bits(bits), when=when, initial=0)
    return loop.close((loop.previous + (value - earlier(value, count))).wrap(bits))


def _greatest(value: Expr, count: int, earlier: Callable[[Expr, int], Expr]) -> Expr:
    """Of the last `count` values, by doubling the span."""
    span = 1
    while span < count:
        step = min(span, count - span)
        value, span = maximum(value, earlier(value, step)), span + step
    return value
