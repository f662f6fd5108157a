"""What a datapath looks like once it is lowered: its modules, its names and its size."""

import re
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
from amaranth.hdl import Cat, Module, ResetInserter, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from hypothesis import given, settings
from hypothesis import strategies as st

from rasterloom.gen import ir
from rasterloom.gen.backends.amaranth.naming import Names, identifier
from rasterloom.gen.backends.amaranth.pipeline import Pipeline
from rasterloom.gen.export.files import elaborate
from rasterloom.gen.export.verilog import to_verilog
from rasterloom.gen.ir.graph import Axis, Op, reachable
from rasterloom.gen.ir.lanes import as_lanes, gather, lane_of
from rasterloom.gen.ir.source import named
from rasterloom.gen.model.area import drivers
from rasterloom.gen.model.area.operators import structure
from rasterloom.sim.bench.cases import cases
from rasterloom.sim.bench.launch import run_bench
from tests.circuits import noise, pointwise_core, stream_through, technology
from tests.datapaths import evaluate
from tests.gen.ir.programs import execute, programs


def match(x, lanes=40):
    d = Axis("d", lanes)
    apart = abs(x - as_lanes(range(0, 5 * lanes, 5), d))
    turned = gather([(apart, (lane + 1) % lanes) for lane in range(lanes)], along=d, onto=d)
    cost = ir.where(x > 99, ir.minimum(apart, turned + 3), apart ^ x)
    held = cost + ir.previous(cost, 2, initial=0)
    return ir.total(lane_of(held, d, lane) for lane in range(1, lanes)).wrap(8)


def matched(_, frames):
    x = frames[0].reshape(-1, 1).astype(int)
    apart = abs(x - np.arange(0, 200, 5))
    cost = np.where(x > 99, np.minimum(apart, np.roll(apart, -1, 1) + 3), apart ^ x)
    held = cost + np.pad(cost, ((2, 0), (0, 0)))[:-2]
    return [(held[:, 1:].sum(1) % 256).reshape(frames[0].shape)]


def pipeline(function):
    return Pipeline(lambda x, _: function(x), 8, technology=technology(150))


def failure(core, model):
    first = cases(core, model, noise(core), seed=1)[:1]
    [outcome] = run_bench(core, elaborate(core).text, first, simulator="icarus", seed=1)
    return outcome.failure


def test_a_lane_is_one_module_with_many_instances_that_compute_what_numpy_does():
    core = pointwise_core(match, control="none", width=8, height=2)
    verilog = elaborate(core).text
    uses = Counter(re.findall(r"\b\w+__(match_lane|kept_flip_flop)\b", verilog))
    assert uses["match_lane"] == 1 + 40
    assert uses["kept_flip_flop"] >= 40 * 8 * 2 // 128  # for the enable of the delay
    assert failure(core, matched) is None


def test_repeating_a_lane_leaves_the_estimate_as_it_is(monkeypatch):
    repeated = structure(pipeline(match), table_inputs=4).operators
    monkeypatch.delattr(drivers._Platform, "get_repeated")
    flat = structure(pipeline(match), table_inputs=4).operators
    assert repeated["flip_flop"] > 40 * 8
    assert dict(repeated) == pytest.approx(dict(flat), rel=0.02)


def test_the_estimate_finds_the_lanes_of_a_datapath_that_has_a_reset_of_its_own():
    inner = pipeline(match)
    reset = structure(ResetInserter(Signal())(inner), table_inputs=4).operators
    assert reset["flip_flop"] > 40 * 8


def test_modules_follow_functions_and_signals_follow_variables():
    def blend(a, b):
        mixed = ir.maximum(a * 11, b * 13, a * b) + ir.minimum(a, b)
        return mixed >> 1

    def tiny(a):
        return a + 1

    verilog = to_verilog(pipeline(lambda x: ir.divide(blend(x, tiny(x)), x)), "top")
    assert re.search(r"module top__\w*blend\b", verilog.text)
    assert not re.search(r"module \w*tiny", verilog.text)
    lines = {at for name, at in verilog.sources.items() if re.search(r"\.mixed_s\d+$", name)}
    assert lines == {f"{__file__}:{blend.__code__.co_firstlineno + 1}"}


def test_a_value_is_named_after_what_its_statement_assigns_to():
    def helper(a):
        return a + 4

    x = ir.variable("x", ir.Range(0, 255))
    cost = (x + 1) ^ x
    terms = [x + each for each in (2, 3)]
    summed = ir.total(x * x for _ in range(1))
    left, _ = (
        x - 1,
        0,
    )
    running = x
    running += 5
    with named("border"):
        own = x + 6
    late = ir.previous(ir.previous(cost), 2)
    values = [cost, *terms, summed, left, running, helper(x), own, late]
    nodes = [each.node for each in values]
    names = Names(reachable(nodes))
    assert [*map(names.of, [*nodes, cost.node.operands[0]])] == [
        *("cost", "terms", "terms_1", "summed", "left", "running", "helper", "border"),
        *("cost_prev3", "cost_add"),
    ]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("größe", "groe"),
        ("_", "value"),
        ("代价", "value"),
        ("_2d__é", "n2d_e"),
        ("a" * 99, "a" * 48),
    ],
)
def test_any_name_becomes_a_plain_identifier(text, name):
    assert identifier(text, "value") == name


def test_the_estimate_counts_only_the_registers_that_reach_an_output():
    class Mixed(wiring.Component):
        i: In(8)
        o: Out(12)

        def elaborate(self, platform):
            m, held = Module(), Signal(8)
            m.d.sync += [held.eq(self.i), self.o[:3].eq(held)]
            m.d.comb += self.o[3:].eq(Cat(self.i, self.o[0]))
            return m

    assert structure(Mixed(), table_inputs=4).operators == {"bare_flip_flop": 6}


@pytest.mark.full
@settings(max_examples=12)
@given(programs, st.sampled_from([20, 150, 300]))
def test_repeated_lanes_compute_what_python_does(program, clock):
    c, d = Axis("c", 2), Axis("d", 3)

    def function(x):
        own = as_lanes([x, x - 100, x ^ 77], d)
        values = execute(program, [as_lanes([3, -5, 9], d), own, as_lanes([x >> 1, 0 - x], c)])
        summed = ir.total(each + ir.previous(each, initial=0) for each in values)
        lanes = (lane_of(lane_of(summed, c, i), d, j) for i in range(2) for j in range(3))
        return ir.total(each * (2 * n + 1) for n, each in enumerate(lanes)).wrap(8)

    def summed(x):
        rows = product((x >> 1, -x), zip((3, -5, 9), (x, x - 100, x ^ 77), strict=True))
        lanes = (sum(execute(program, [*by_d, by_c])) for by_c, by_d in rows)
        return sum(each * (2 * n + 1) for n, each in enumerate(lanes))

    def model(_, frames):
        sums = [summed(x) for x in frames[0].ravel().tolist()]
        both = [(a + b) % 256 for a, b in pairwise([0, *sums])]
        return [np.reshape(both, frames[0].shape)]

    assert (
        failure(pointwise_core(function, control="none", width=8, height=2, clock=clock), model)
        is None
    )


def test_delays_are_joined_up_to_a_tap_or_a_change_of_enable():
    def delayed(x):
        tap = ir.previous(ir.previous(x, initial=1), 2, initial=1)
        later = ir.previous(ir.previous(tap, initial=1), initial=1)
        return [tap, ir.previous(later, when=x > 9, initial=1)]

    joined = Pipeline(lambda x, _: delayed(x), 8, technology=technology(150))
    delays = [node.detail.beats for node in joined.schedule.nodes if node.op is Op.PREVIOUS]
    assert sorted(delays) == [1, 2, 3]
    beats = [7 * n % 20 for n in range(30)]
    expected = evaluate(delayed(ir.variable("x", ir.Range(0, 255))), {"x": beats})
    assert stream_through(joined, beats, idle=0.3) == np.transpose(expected).tolist()
