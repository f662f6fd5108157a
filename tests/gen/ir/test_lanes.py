"""Values with axes: the circuit and `evaluate`, each against plain Python or NumPy."""

import random

import numpy as np
import pytest
from amaranth.lib import data
from hypothesis import given, settings
from hypothesis import strategies as st

from rasterloom.gen import ir
from rasterloom.gen.backends.amaranth.pipeline import Pipeline
from rasterloom.gen.ir.axes import constant_lanes
from rasterloom.gen.ir.graph import Axis, Op
from rasterloom.gen.ir.lanes import (
    as_lanes,
    gather,
    lane_of,
    pack_lanes,
    packed_range,
    unpack_lanes,
)
from rasterloom.gen.ir.state import following
from tests.circuits import stream_through, technology
from tests.datapaths import evaluate
from tests.gen.ir.programs import execute, programs, ranges, samples

C, D = Axis("c", 2), Axis("d", 3)
X = np.array(random.Random(1).choices(range(256), k=60))
BY_D = X[:, None] * np.array([1, -2, 3])


def by_d(x):
    return as_lanes([x, x * -2, x * 3], D)


def every_lane(value, axes):
    if not axes:
        return [value]
    rows = (lane_of(value, axes[0], lane) for lane in range(axes[0].size))
    return [each for row in rows for each in every_lane(row, axes[1:])]


def both_ways(function, axes, clock=150, **options):
    """What `evaluate` and the circuit make of X, with a row a beat and a column a lane."""
    [evaluated] = evaluate([function(ir.variable("x", ir.Range(0, 255)))], {"x": X})
    pipeline = Pipeline(lambda x, _: every_lane(function(x), axes), 8, technology=technology(clock))
    built = stream_through(pipeline, X.tolist(), silence=pipeline.latency.cycles + 5, **options)
    return evaluated.reshape(len(X), -1), np.array(built)


@settings(max_examples=40)
@given(programs, ranges, st.sampled_from([10, 150, 500]), st.permutations(range(3)))
def test_each_lane_computes_what_python_does(program, bounds, clock, order):
    def lanes(x, y, z):
        turned = gather([(as_lanes([x, 7, y], D), lane) for lane in order], along=D, onto=D)
        values = execute(program, [as_lanes([3, -5, 9], D), turned, as_lanes([z, x], C)])
        return [each for value in values for each in every_lane(value, [C, D])]

    def expected(x, y, z):
        rows = [
            execute(program, [[3, -5, 9][d], [x, 7, y][order[d]], c])
            for c in (z, x)
            for d in range(3)
        ]
        return [each for column in zip(*rows, strict=True) for each in column]

    rows = samples(bounds, random.Random(0), 8)
    layout = data.StructLayout({f"x{i}": range(lo, hi + 1) for i, (lo, hi) in enumerate(bounds)})
    beats = [dict(zip(layout.members, row, strict=True)) for row in rows]
    pipeline = Pipeline(lambda b, _: lanes(b.x0, b.x1, b.x2), layout, technology=technology(clock))
    wanted = [expected(*row) for row in rows]
    assert stream_through(pipeline, beats, silence=pipeline.latency.cycles + 5) == wanted
    outputs = lanes(*map(ir.variable, layout.members, bounds))
    evaluated = evaluate(outputs, dict(zip(layout.members, np.array(rows).T, strict=True)))
    assert np.array(evaluated).T.tolist() == wanted


def test_lanes_keep_their_own_state():
    def running(x):
        loop = ir.Loop(ir.Range(0, 255), initial=5, axes=(D,))
        loop.close((loop.previous + by_d(x)).wrap(8))
        return loop.previous + ir.previous(by_d(x), 2, initial=-3) + ir.previous(by_d(x), 20)

    expected = (np.cumsum(BY_D, 0)[19:-1] + 5) % 256 + BY_D[18:-2] + BY_D[:-20]
    for got in both_ways(running, [D], idle=0.3):
        assert np.array_equal(got[20:], expected)


def test_a_packed_word_has_the_bounds_and_axes_that_were_asked_for():
    bounds = ir.Range(-2000, 2000)

    def stored(x):
        word = pack_lanes(by_d(x), bounds, (C, D))
        assert word.range == packed_range(bounds, (C, D))
        return unpack_lanes(ir.previous(word, initial=0), bounds, (C, D))

    for got in both_ways(stored, [C, D]):
        assert np.array_equal(got[1:], np.tile(BY_D, 2)[:-1])


def test_an_address_with_axes_reads_a_memory_a_lane():
    def reach(x):
        return ir.recall(x, by_d(x).wrap(3) + 1)

    expected = X[np.arange(len(X))[:, None] - (BY_D & 7) - 1]
    for got in both_ways(reach, [D], idle=0.3):
        assert np.array_equal(got[8:], expected[8:])


@pytest.mark.parametrize("clock", [10, 300])
def test_following_looks_ahead_in_a_burst(clock):
    def ahead(x):
        return following(following(by_d(x)) - x, 2) + by_d(x)

    for got in both_ways(ahead, [D], clock, idle=0, stall=0):
        assert np.array_equal(got[:-3], BY_D[3:] - X[2:-1, None] + BY_D[:-3])


def test_what_is_known_in_every_lane_needs_no_logic():
    x, numbers = ir.variable("x", ir.Range(0, 255)), as_lanes(range(3), D)
    table = numbers * numbers + as_lanes([0, 10], C)
    assert constant_lanes(table.node) == [0, 1, 4, 10, 11, 14]
    assert (numbers - numbers).constant == 0
    assert ir.where(numbers == 1, x, by_d(x)).node.op is Op.GATHER
