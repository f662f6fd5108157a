"""`timing`: the delays and gains of two antennas, by least squares against their pilots.

With the pilots at two delays as the columns of P, the best gains are h = (PᴴP)⁻¹ c, where c = Pᴴ r.
What is left is |r|² - cᴴ h. So the point of least error is that of greatest merit cᴴ h.
"""

from functools import partial
from typing import Any

import numpy as np

from rasterloom.gen.backends.amaranth.pipeline import Kept, Pipeline
from rasterloom.gen.core import VideoCore
from rasterloom.gen.cores.radio.complex import Complex, channels
from rasterloom.gen.cores.radio.timing.parameters import TimingParameters
from rasterloom.gen.cores.radio.timing.sequencer import Sequencer, stepped
from rasterloom.gen.cores.radio.timing.simplex import Simplex
from rasterloom.gen.ir import (
    Expr,
    Loop,
    Range,
    Record,
    Store,
    lookup,
    pack,
    pick,
    previous,
    total,
    where,
)
from rasterloom.gen.ir.expr import confine
from rasterloom.gen.parameters import technology_for
from rasterloom.hdl.video import Channel, VideoPort
from rasterloom.hdl.video.shell import joined

GAIN_FRACTION = 17  # A gain takes a pilot's table to the samples.
_GAIN_BITS = 32
_RESULT = (
    *channels(_GAIN_BITS, suffix="0", fraction=GAIN_FRACTION),
    *channels(_GAIN_BITS, suffix="1", at=2 * _GAIN_BITS, fraction=GAIN_FRACTION),
    Channel("delay0", 128, 8),
    Channel("delay1", 136, 8),
    Channel("settled", 144, 1),
)


def generate(p: TimingParameters) -> VideoCore:
    inputs = (VideoPort("samples", "s_axis", channels(p.bits)),)
    search = Pipeline(
        partial(_datapath, p),
        stepped(p, joined(inputs)),
        technology=technology_for(p),
    )
    sequencer = Sequencer(p, joined(inputs), bubbles=search.bubbles())
    return VideoCore.of(
        "timing",
        p,
        {"sequencer": sequencer, "search": search},
        inputs=inputs,
        outputs=(VideoPort("estimate", "m_axis", _RESULT, per_frame=True),),
        output_sizes=lambda *_: [(1, 1)],
        passes=lambda _, samples: samples + sequencer.cycles,
    )


def _datapath(p: TimingParameters, beat: Any, settings: Any) -> Kept:
    simplex = Simplex(p.grid)
    correlation = _correlation(p, beat, pick(beat.pilot, simplex.probe))
    # Fitting takes a beat for each pilot, in which the two correlations change places.
    closing = ~beat.loading & ~beat.fitting & (beat.word == p.words - 1)
    both = [correlation.map(partial(previous, when=closing & (beat.pilot == n))) for n in (0, 1)]
    own, other = (both[n].unless(beat.pilot, both[1 - n]) for n in (0, 1))
    gain = _gain(p, own, other, beat.pilot, simplex.probe)
    share = own.dot(gain)
    verdict = simplex.advance(share + previous(share), restart=beat.loading, when=beat.ends)

    earlier = gain.map(previous)
    found = {"i0": earlier.re, "q0": earlier.im, "i1": gain.re, "q1": gain.im}
    found |= {f"delay{n}": delay for n, delay in enumerate(simplex.probe)}
    best = {
        name: where(verdict.better, value, previous(value, when=beat.ends & verdict.better))
        for name, value in found.items()
    }
    edges = Record(left=1, right=1, top=1, bottom=1)
    result = Record(pixels=[Record(**best, settled=verdict.settled)], edges=edges)
    return Kept(result, beat.ends & beat.final)


def _dropped(p: TimingParameters) -> int:
    """The low bits of a correlation that are finer than 1/64 of a sample's step."""
    return (p.length - 1).bit_length() + 5


def _correlation(p: TimingParameters, beat: Any, delay: Expr) -> Complex:
    """Of the samples with a pilot at its `delay`, as far as this word."""
    sample, words = Complex.of(beat.sample.samples), Range.of_bits(beat.word.range.width)
    table = np.zeros((2, p.grid, (words.hi + 1) * p.unroll), complex)
    table[..., : p.length] = p.surface.pilots
    index, terms = pack([beat.word, delay, beat.pilot], [words, delay.range, Range(0, 1)]), []
    for lane in range(min(p.unroll, p.length)):
        store = Store([sample.re.range] * 2, depth=p.words)
        store.write(beat.word, [sample.re, sample.im], when=beat.loading & (beat.lane == lane))
        present = beat.word < -(-(p.length - lane) // p.unroll)
        stored = Complex(*(where(present, part, 0) for part in store.read(beat.word)))
        terms.append(stored.times_conjugate(Complex.table(index, table.ravel()[lane :: p.unroll])))

    most = int(abs(table.view(float)).sum(axis=-1).max()) << p.bits - 1
    bounds = Range(-most, most)

    def summed(*parts: Expr) -> Expr:
        loop = Loop(bounds)
        grown = confine(where(beat.word == 0, 0, loop.previous) + total(parts), bounds)
        return loop.close(grown).scaled(_dropped(p)).round()

    return terms[0].map(summed, *terms[1:])


def _gain(
    p: TimingParameters, own: Complex, other: Complex, pilot: Expr, at: list[Expr]
) -> Complex:
    """The row of (PᴴP)⁻¹ for this `pilot`, times c. The matrix is Hermitian."""
    weights, point = p.surface.weights, pack(at[::-1])
    diagonal = np.array([weights[0, 0], weights[1, 1]]).real.ravel()
    weight = lookup(pack([point, pilot]), diagonal.item)
    cross = Complex.table(point, weights[0, 1].ravel())
    cross = cross.unless(pilot, Complex(cross.re, -cross.im))
    gain = own.map(lambda part: part * weight) + other * cross
    limits = Range.of_bits(_GAIN_BITS, signed=True)
    places = p.surface.fraction - _dropped(p) - GAIN_FRACTION
    return gain.map(lambda part: part.scaled(places).round().saturate(*limits))
