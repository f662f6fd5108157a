import random
from dataclasses import replace
from itertools import accumulate

import pytest
from amaranth.hdl import signed
from amaranth.lib import data
from hypothesis import given, settings
from hypothesis import strategies as st

from rasterloom.gen import ir
from rasterloom.gen.backends.amaranth.pipeline import Kept, Pipeline
from rasterloom.gen.ir.graph import Op, reachable
from rasterloom.gen.model.technology import Multipliers, is_memory_read
from rasterloom.gen.passes.multipliers import fit_products
from rasterloom.gen.passes.schedule import schedule
from tests.circuits import stream_through, technology
from tests.datapaths import evaluate
from tests.gen.ir.programs import execute, programs, ranges, samples

clocks = st.sampled_from([10, 80, 150, 500])
BYTES = random.Random(1).choices(range(256), k=120)


def through(function, layout, beats, clock=150, **options):
    pipeline = Pipeline(lambda beat, _: function(beat), layout, technology=technology(clock))
    return stream_through(pipeline, beats, silence=pipeline.latency.cycles + 5, **options)


@settings(max_examples=120)
@given(programs, ranges, clocks)
def test_circuits_compute_what_python_does_at_any_clock(program, bounds, clock):
    rows = samples(bounds, random.Random(0), 20)
    layout = data.StructLayout({f"x{i}": range(lo, hi + 1) for i, (lo, hi) in enumerate(bounds)})
    beats = [dict(zip(layout.members, row, strict=True)) for row in rows]
    got = through(lambda beat: execute(program, [*vars(beat).values()]), layout, beats, clock)
    assert got == [execute(program, row) for row in rows]


@settings(max_examples=300)
@given(programs, ranges, clocks)
def test_no_stage_chains_more_than_the_clock_allows(program, bounds, clock):
    chip = technology(clock)
    outputs = execute(program, [ir.variable(f"x{i}", each) for i, each in enumerate(bounds)])
    placed, arrival = schedule([each.node for each in outputs], chip), {}
    for node in placed.nodes:
        timed = [each for each in node.operands if each in arrival]
        assert all(placed.ready(each) <= placed.stage[node] for each in timed)
        fresh = [arrival[each] for each in timed if placed.ready(each) == placed.stage[node]]
        start = 0 if is_memory_read(node) else max(fresh, default=0)
        users = [each for each in placed.nodes if node in each.operands]
        is_chosen = all(each.op is Op.SELECT and each.operands[0] is not node for each in users)
        absorbed = is_inverter(node) and is_chosen and not placed.delay[node]
        delay = 0 if absorbed else chip.delay(node)
        arrival[node] = start + delay
        assert not start or not delay or arrival[node] <= chip.budget + 1e-9


def is_inverter(node):
    return node.op is Op.XOR and Op.CONSTANT in [each.op for each in node.operands]


def test_no_register_holds_the_inverted_bits_of_a_magnitude():
    a, b, c, d = (ir.variable(name, ir.Range(0, 255)) for name in "abcd")
    for clock in range(60, 400, 5):
        placed = schedule([(abs(a - b) + abs(c - d)).node], technology(clock))
        inverters = [*filter(is_inverter, placed.nodes)]
        assert len(inverters) == 2
        assert all(placed.needed[each] == placed.stage[each] for each in inverters), clock


def test_a_long_delay_follows_one_that_ends_just_before_it():
    def delays(x, _):
        return [ir.previous(x, 40), ir.previous(ir.previous(x, 30), 5), ir.previous(x, 70)]

    pipeline = Pipeline(delays, 8, technology=technology())
    lengths = [each.detail.beats for each in pipeline.schedule.nodes if each.op is Op.PREVIOUS]
    assert sorted(lengths) == [5, 5, 30, 70]
    sent = range(100)
    assert stream_through(pipeline, sent)[70:] == [[n - 40, n - 35, n - 70] for n in sent[70:]]


def test_a_faster_clock_gives_a_deeper_pipeline():
    def cycles(clock):
        quotient = Pipeline(lambda x, _: ir.divide(255, x), 8, technology=technology(clock))
        stream_through(quotient, [])
        return quotient.latency.cycles

    assert cycles(10) < cycles(60) < cycles(200)


@pytest.mark.parametrize(("idle", "stall"), [(0, 0.9), (0.8, 0), (0.5, 0.5)])
def test_state_counts_beats_and_not_cycles(idle, stall):
    def remember(x):
        running = ir.Loop(ir.Range(0, 255), initial=0)
        running.close((running.previous + x).wrap(8))
        return [running.previous, ir.previous(x, 2, initial=7), ir.previous(x, 30)]

    sums, short, long = zip(*through(remember, 8, BYTES, idle=idle, stall=stall), strict=True)
    assert list(sums) == [each % 256 for each in accumulate(BYTES[:-1], initial=0)]
    assert list(short) == [7, 7, *BYTES[:-2]]
    assert list(long[30:]) == BYTES[:-30]


def test_recall_reaches_back_by_a_varying_distance_as_evaluate_does():
    def reach(x):
        return ir.recall(x, (x & 7) + 1)

    expected = [BYTES[at - (x & 7) - 1] for at, x in enumerate(BYTES)][8:]
    assert through(reach, 8, BYTES, idle=0.3)[8:] == expected
    [evaluated] = evaluate([reach(ir.variable("x", ir.Range(0, 255)))], {"x": BYTES})
    assert evaluated.tolist()[8:] == expected


def test_a_large_store_is_two_banks_that_act_as_one():
    def exchange(x):
        store = ir.Store([ir.Range.of_bits(64)], depth=1300)
        address = x.bits(0, 3) * 185
        [old] = store.read(address)
        store.write(address, [x])
        return old

    latest = {}
    expected = [(latest.get(x & 7, 0), latest.update({x & 7: x}))[0] for x in BYTES]
    result = exchange(ir.variable("x", ir.Range(0, 255)))
    banks = [node.detail.depth for node in reachable([result.node]) if node.op is Op.READ]
    assert sorted(banks) == [512, 1024]
    assert evaluate([result], {"x": BYTES})[0].tolist() == expected


def test_only_kept_results_come_out():
    got = through(lambda x: Kept(x, when=x > 200), 8, BYTES, stall=0.5)
    assert got == [each for each in BYTES if each > 200]


def test_a_large_table_is_a_memory():
    def root(x):
        return ir.lookup(x * 4 + 1, lambda value: int(value**0.5))

    assert is_memory_read(root(ir.variable("x", ir.Range(0, 255))).node)
    assert through(root, 8, BYTES) == [int((4 * x + 1) ** 0.5) for x in BYTES]


@pytest.mark.parametrize(("available", "used"), [(9, 4), (3, 3), (0, 0)])
def test_wide_products_are_split_and_the_surplus_goes_to_logic(available, used):
    multipliers = Multipliers(count=available, width=18)
    bounds = [ir.Range.of_bits(24, signed=True)] * 2
    product = ir.variable("a", bounds[0]) * ir.variable("b", bounds[1])
    nodes = reachable(fit_products([product.node], multipliers))
    assert sum(node.op is Op.MULTIPLY for node in nodes) == used

    chip, rows = (
        replace(technology(), multipliers=multipliers),
        samples(bounds, random.Random(0), 30),
    )
    pipeline = Pipeline(lambda x, _: x[0] * x[1], data.ArrayLayout(signed(24), 2), technology=chip)
    assert stream_through(pipeline, rows) == [a * b for a, b in rows]


def test_simulation_checks_declared_bounds():
    with pytest.raises(
        AssertionError, match=r"test_pipeline.py:\d+: .* outside the declared 0..99"
    ):
        through(lambda x: x.within(0, 99), 8, [5, 200])


def test_a_loop_that_is_never_closed_is_refused():
    with pytest.raises(ir.DatapathError, match="never closed"):
        evaluate([ir.Loop(ir.Range(0, 9)).previous], {})
