"""Recurrences and memories: retimed, forwarded, or refused."""

import random
import re
from collections import Counter

import pytest
from amaranth.sim import Simulator
from hypothesis import given, settings
from hypothesis import strategies as st

from rasterloom.gen import ir
from rasterloom.gen.backends.amaranth.pipeline import Pipeline
from rasterloom.gen.ir.graph import Axis, Op
from rasterloom.gen.ir.lanes import as_lanes, gather, lane_of
from rasterloom.gen.ir.state import following
from rasterloom.gen.model.technology import is_memory_read
from rasterloom.gen.passes.retiming import SlowLoopError
from rasterloom.gen.passes.schedule import schedule
from rasterloom.gen.progress import warn_once
from tests.circuits import stream_through, technology
from tests.datapaths import evaluate
from tests.gen.ir.programs import execute, programs

BYTE = ir.Range(0, 255)
BYTES = random.Random(1).choices(range(256), k=96)
clocks = st.sampled_from([40, 100, 150, 250])
idles = st.sampled_from([0, 0.1, 0.6])


def built(function, clock=150, **options):
    return Pipeline(lambda x, _: function(x), 8, technology=technology(clock), **options)


def run(pipeline, beats=BYTES, **options):
    return stream_through(pipeline, beats, silence=pipeline.latency.cycles + 5, **options)


def evaluated(function, beats=BYTES):
    return evaluate([function(ir.variable("x", BYTE))], {"x": beats})[0].tolist()


def placed(function, clock=150):
    return schedule([function(ir.variable("x", BYTE)).node], technology(clock))


def spreads(plan):
    return [-plan.latency[node] for node in plan.nodes if node.op is Op.PREVIOUS]


def mixing(steps, **options):
    """A recurrence of so many additions, which no algebra shortens."""

    def function(x):
        loop = ir.Loop(BYTE, initial=3, **options)
        value = loop.previous
        for step in range(steps):
            value = (value + ((value >> 1) ^ x ^ step)).wrap(8)
        return loop.close(value)

    return function


delays = st.tuples(st.sampled_from([1, 2, 3, 4, 7, 16, 17, 20]), st.sampled_from([0, 0, 0, 1]))


@settings(max_examples=20)
@given(programs, delays, delays, clocks, idles)
def test_random_loops_compute_the_same_with_any_bubbles(program, first, second, clock, idle):
    def function(x):
        a, b = (
            ir.Loop(BYTE, interval=beats, when=x > 60 if enabled else 1, initial=beats)
            for beats, enabled in (first, second)
        )
        values = execute(program, [x, a.previous, b.previous])
        a.close((ir.total(values) + b.previous).wrap(8))
        return b.close((values[-1] + a.previous ^ x).wrap(8))

    assert run(built(function, clock), idle=idle, stall=idle) == evaluated(function)


@pytest.mark.parametrize(("steps", "interval"), [(3, 2), (6, 4), (12, 16), (12, 17), (28, 17)])
def test_a_loop_is_spread_until_it_meets_the_clock(steps, interval):
    function, chip = mixing(steps, interval=interval, strict=True), technology(150)
    pipeline, arrival = built(function), {}
    plan = pipeline.schedule
    [spread] = spreads(plan)
    for node in plan.nodes:
        fresh = [e for e in node.inputs() if e in arrival and plan.ready(e) == plan.stage[node]]
        arrival[node] = max(map(arrival.get, fresh), default=0) + chip.delay(node)
    assert spread
    assert chip.mhz(max(arrival.values())) >= 150
    assert run(pipeline, idle=0.2) == evaluated(function)


def test_a_loop_is_spread_no_further_than_the_clock_needs():
    found = [spreads(placed(mixing(4, interval=12), clock)) for clock in (60, 110, 200)]
    assert found == [[0], [1], [3]]


@pytest.mark.parametrize("width", [8, 32])
@pytest.mark.parametrize("combine", [ir.minimum, lambda a, b: a + b])
def test_a_sum_or_a_minimum_closes_in_one_cycle(width, combine):
    def function(x):
        loop = ir.Loop(ir.Range.of_bits(width), interval=4, strict=True)
        return loop.close(combine(loop.previous, x << width - 8).wrap(width))

    assert spreads(placed(function)) == [0]


def test_a_loop_with_the_cycles_may_read_a_memory():
    def function(x, interval=3):
        loop = ir.Loop(BYTE, interval=interval, initial=0)
        return loop.close(ir.lookup(loop.previous + x, lambda value: value**2 % 251))

    pipeline = built(function)
    assert any(map(is_memory_read, pipeline.schedule.nodes))
    assert run(pipeline, idle=0.3) == evaluated(function)
    with pytest.raises(SlowLoopError, match="more cycles than its distance"):
        placed(lambda x: function(x, 1), 10)


def in_bursts(pipeline, burst, *, idle, stall):
    """Like `run`, with pauses only between bursts."""
    rng, results = random.Random(0), []

    async def source(ctx):
        for at, beat in enumerate(BYTES):
            ctx.set(pipeline.i.valid, 0)
            while at % burst == 0 and rng.random() < idle:
                await ctx.tick()
            ctx.set(pipeline.i.valid, 1)
            ctx.set(pipeline.i.payload, beat)
            await ctx.tick().until(pipeline.i.ready)
        ctx.set(pipeline.i.valid, 0)

    async def sink(ctx):
        for _ in range(40 * len(BYTES)):
            ctx.set(pipeline.o.ready, ready := rng.random() >= stall)
            *_, valid, payload = await ctx.tick().sample(pipeline.o.valid, pipeline.o.payload)
            results.extend([payload] * (valid and ready))
            if len(results) == len(BYTES):
                return

    simulator = Simulator(pipeline)
    simulator.add_clock(1e-8)
    simulator.add_testbench(source)
    simulator.add_testbench(sink)
    simulator.run()
    return results


@pytest.mark.parametrize(("idle", "stall"), [(0, 0.8), (0.6, 0)])
@pytest.mark.parametrize(("burst", "clock"), [(2, 60), (4, 150), (24, 150)])
def test_a_loop_may_look_ahead_in_a_burst(burst, clock, idle, stall):
    lanes = Axis("d", 2)

    def function(x, ahead=following):
        phase = ir.Loop(ir.Range(0, burst - 1), initial=0)
        last = phase.previous == burst - 1
        phase.close(ir.where(last, 0, phase.previous + 1).within(0, burst - 1))
        loop = ir.Loop(BYTE, interval=burst, initial=0, axes=(lanes,), strict=True)
        sooner = ir.Loop(BYTE, interval=burst - 1, initial=0, axes=(lanes,))
        later = ir.where(last, 255, ahead(loop.previous) if ahead else sooner.previous)
        above = gather([(loop.previous, 1), (later, 0)], along=lanes, onto=lanes)
        path = (ir.minimum(loop.previous, above + 3) + as_lanes([x, x >> 2], lanes)).wrap(8)
        sooner.close(loop.close(path))
        return lane_of(path, lanes, 0)

    got = in_bursts(built(function, clock, burst=burst), burst, idle=idle, stall=stall)
    assert got == evaluated(lambda x: function(x, None)) == evaluated(function)


@pytest.mark.parametrize("interval", [1, 3])
def test_a_slow_recurrence_is_refused_with_the_highest_clock_that_passes(interval):
    function = mixing(8, interval=interval, strict=True)
    pattern = (
        r"the loop through test_loops.py:\d+,\d+ takes ([\d.]+) ns a cycle, "
        r"and --clock 150 allows 6.7; use --clock (\d+)$"
    )
    with pytest.raises(SlowLoopError, match=pattern) as refusal:
        placed(function)
    ns, clock = map(float, re.search(pattern, str(refusal.value)).groups())
    assert 1000 / ns == pytest.approx(clock, abs=1.5)
    assert run(built(function, clock), idle=0.2) == evaluated(function)
    with pytest.raises(SlowLoopError):
        placed(function, clock + 1)


def test_any_other_slow_loop_gets_a_warning(caplog):
    warn_once.cache_clear()
    placed(mixing(1))
    assert not caplog.text
    placed(mixing(8))
    assert re.search(r"warning: .* takes [\d.]+ ns .* use --clock \d+", caplog.text)


@pytest.mark.parametrize("idle", [0, 0.3, 0.7])
@pytest.mark.parametrize(("depth", "clock"), [(1, 150), (4, 20), (4, 150), (1 << 15, 120)])
def test_a_histogram_counts_every_beat(depth, clock, idle, caplog):
    def count(x):
        store, address = ir.Store([BYTE], depth=depth), (x & min(depth - 1, 3)) * (depth // 4)
        [old] = store.read(address)
        store.write(address, [(old + 1).wrap(8)])
        return old

    warn_once.cache_clear()
    seen = Counter()
    expected = [(seen[key := x % min(depth, 4)], seen.update([key]))[0] for x in BYTES]
    assert run(built(count, clock), idle=idle) == expected
    assert not caplog.text


@settings(max_examples=15)
@given(programs, st.sampled_from([1, 2, 4]), clocks, idles)
def test_a_store_is_right_at_its_distance_with_any_bubbles(program, distance, clock, idle):
    def function(x):
        turn = ir.Loop(ir.Range(0, 3), initial=0)
        turn.close((turn.previous + 1).wrap(2))
        store, own = ir.Store([BYTE], depth=8, distance=distance), turn.previous & distance - 1
        [old] = store.read(own * 2 + x.bits(0))
        values = execute(program, [x, x >> 3, old])
        word = ir.total(values).wrap(8)
        store.write(own * 2 + values[0].bits(1), [word], when=values[-1].bits(0) | (x > 99))
        return old

    assert run(built(function, clock), idle=idle) == evaluated(function)


def test_a_store_that_has_the_distance_is_not_forwarded():
    def function(x):
        store = ir.Store([BYTE], depth=256, distance=2)
        [old] = store.read(x)
        store.write(x, [ir.divide(255, x, width=8)])
        return ir.divide(255, old, width=8)

    plan = placed(function)
    assert not spreads(plan)
    assert not plan.hazards()
