"""What the scheduler makes of the chip: its multipliers, and its long wires."""

import random
from dataclasses import replace

import pytest

from rasterloom.catalogue import find
from rasterloom.gen import ir
from rasterloom.gen.backends.amaranth.ones import constant_ones
from rasterloom.gen.backends.amaranth.pipeline import Pipeline
from rasterloom.gen.ir.graph import Axis, Op, reachable
from rasterloom.gen.ir.lanes import as_lanes, lane_of, pack_lanes
from rasterloom.gen.model.technology import Multipliers
from rasterloom.gen.passes import order
from rasterloom.gen.passes.multipliers import multiplier_budget
from rasterloom.gen.passes.schedule import schedule
from tests.circuits import stream_through, technology

BYTES = random.Random(3).choices(range(256), k=20)


def count(pipeline, op):
    return sum(node.lanes for node in pipeline.schedule.nodes if node.op is op)


def products(x, _):
    d = Axis("d", 5)
    found = as_lanes([x + n for n in range(5)], d) * (x >> 1)
    return [lane_of(found, d, n) for n in range(5)]


def test_the_pipelines_of_a_core_share_its_multipliers_lane_by_lane():
    chip = replace(technology(), multipliers=Multipliers(count=7, width=18))
    with multiplier_budget():
        made = [Pipeline(products, 8, technology=chip) for _ in range(3)]
    made.append(Pipeline(products, 8, technology=chip))
    assert [count(each, Op.MULTIPLY) for each in made] == [5, 2, 0, 5]
    for each in made:
        assert stream_through(each, BYTES) == [
            [(x + n) * (x >> 1) for n in range(5)] for x in BYTES
        ]


@pytest.mark.parametrize(("lanes", "is_far"), [(64, False), (65, True)])
def test_many_multipliers_lie_between_routing_registers(lanes, is_far):
    def function(x, _):
        values = as_lanes([x + n for n in range(lanes)], Axis("d", lanes))
        return pack_lanes(values * (values >> 1))

    chip = replace(technology(), multipliers=Multipliers(count=100, width=18))
    pipeline = Pipeline(function, 8, technology=chip)
    assert count(pipeline, Op.MULTIPLY) == lanes
    assert count(pipeline, Op.ROUTE) == 3 * lanes * is_far


def test_a_job_takes_no_more_multipliers_than_the_part_has(monkeypatch):
    plans = []
    monkeypatch.setattr(order, "schedule", lambda *a: plans.append(schedule(*a)) or plans[-1])
    entry = find("scale")
    entry.generate(entry.parameters.resolve({"target": "ice40-up5k", "unroll": 4})).top()
    used = [sum(node.lanes for node in plan.nodes if node.op is Op.MULTIPLY) for plan in plans]
    assert sum(used) == 8


def stored(depth):
    def function(x, _):
        store = ir.Store([ir.Range(0, 765)], depth=depth, distance=None)
        [old] = store.read(x)
        store.write(x, [3 * x])
        return old

    return Pipeline(function, 8, technology=technology())


@pytest.mark.parametrize(("depth", "registers"), [(1 << 14, 0), (1 << 15, 2)])
def test_a_memory_too_deep_for_a_block_ram_gets_routing_registers(depth, registers):
    pipeline = stored(depth)
    assert count(pipeline, Op.ROUTE) == registers
    assert stream_through(pipeline, [5, 5], idle=0.97, silence=200)[1] == 15


@pytest.mark.parametrize(
    ("bits", "clock", "registers"), [(64, 150, 0), (320, 150, 1), (320, 100, 0)]
)
def test_a_wide_word_gets_a_routing_register_at_a_high_clock(bits, clock, registers):
    def function(x, _):
        store = ir.Store([x.range], depth=512, distance=None)
        [old] = store.read(x.wrap(9))
        store.write(x.wrap(9), [x])
        return old

    assert count(Pipeline(function, bits, technology=technology(clock)), Op.ROUTE) == registers


@pytest.mark.parametrize(("bits", "stages"), [(12, 1), (24, 2)])
def test_only_narrow_adders_share_a_stage_at_the_default_clock(bits, stages):
    def function(x, _):
        return x.bits(0, bits) + x.bits(24, bits) + x.bits(48, bits)

    plan = Pipeline(function, 72, technology=technology(150)).schedule
    assert len({plan.stage[node] for node in plan.nodes if node.op is Op.ADD}) == stages


def test_a_larger_design_is_pipelined_deeper():
    def depth(lanes):
        def function(x, _):
            values = as_lanes([x >> n % 2 for n in range(lanes)], Axis("d", lanes))
            return pack_lanes(ir.divide(255, values))

        return Pipeline(function, 8, technology=technology(80)).schedule.depth

    assert depth(2) < depth(512)


def test_a_flag_that_steers_a_wide_word_leaves_less_time_for_logic():
    def depth(bits):
        def function(x, _):
            word = ir.where(x.bits(0), x.bits(1, bits), x.bits(2, bits))
            return word, word.bits(0, 8) < x.bits(3, 8)

        return Pipeline(function, 1030, technology=technology(150)).schedule.depth

    assert depth(8) < depth(1024)


@pytest.mark.parametrize(("clock", "stages"), [(30, 0), (150, 1)])
def test_a_memory_gets_its_address_in_time(clock, stages):
    def function(x, _):
        store = ir.Store([ir.Range(0, 255)], depth=512, distance=None)
        [old] = store.read(x + (x >> 1) + (x >> 2))
        store.write(x, [x])
        return old

    plan = Pipeline(function, 8, technology=technology(clock)).schedule
    [read] = (node for node in plan.nodes if node.op is Op.READ)
    last = max(plan.stage[node] for node in plan.nodes if node.op is Op.ADD)
    assert plan.stage[read] - last == stages


def test_a_bit_that_is_always_one_starts_as_one():
    flag = ir.variable("flag", ir.Range(0, 1))
    limit = ir.where(flag, 19, 5)
    table, negated = ir.lookup(flag, lambda x: 12 + x), -limit
    ones = constant_ones(reachable([table.node, negated.node]))
    assert (ones[limit.node], ones[table.node], ones[negated.node]) == (1, 12, -19 & -5)


def test_the_low_bits_of_a_multiple_less_one_start_as_ones():
    flag, count = ir.variable("flag", ir.Range(0, 1)), ir.variable("count", ir.Range(1, 900))
    last = (count << 3) - 1
    either, halved = ir.where(flag, last, (count << 4) + 3), last >> 1
    ones = constant_ones(reachable([either.node, halved.node]))
    assert (ones[last.node], ones[either.node], ones[halved.node]) == (7, 3, 3)
