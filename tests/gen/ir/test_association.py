import operator
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasterloom.gen import ir
from rasterloom.gen.backends.amaranth.pipeline import Pipeline
from rasterloom.gen.ir.expr import Expr
from rasterloom.gen.ir.graph import Op, reachable
from rasterloom.gen.passes.association import associate
from rasterloom.gen.passes.schedule import components
from rasterloom.gen.passes.sharing import share
from tests.circuits import stream_through, technology
from tests.datapaths import evaluate

BYTE = ir.Range(0, 255)
BYTES = random.Random(2).choices(range(256), k=40)
COMBINES = {
    "add": lambda s, e: (s + e).wrap(12),
    "subtract": lambda s, e: (s - e).wrap(12),
    "bounded": lambda s, e: (s + (e >> 4)).within(0, 4095),
    "min": ir.minimum,
    "max": ir.maximum,
    "at_least": lambda s, e: ir.where(e >= s, e, s),
    "at_most": lambda s, e: ir.where(s <= e, s, e),
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}
STEPS = {
    **COMBINES,
    "plain": operator.add,
    "from": lambda s, e: e - s,
    "half": lambda s, e: s >> 1,
    "signed": lambda s, e: s.wrap(7, signed=True),
    "restart": lambda s, e: ir.where(e > 200, e - 220, s),
    "go_on": lambda s, e: ir.where(e > 30, s, 5),
    "if": lambda s, e: ir.where(e > 99, s + e, s),
    "if_least": lambda s, e: ir.where(e > 99, s, ir.minimum(e, s)),
}
del STEPS["bounded"]


def term(x, lane):
    return (x * (2 * lane + 5) + lane).wrap(8)


@settings(max_examples=80)
@given(st.lists(st.tuples(st.sampled_from(sorted(STEPS)), st.integers(1, 3)), max_size=6))
def test_no_value_of_a_loop_changes(runs):
    x, loop = ir.variable("x", BYTE), ir.Loop(ir.Range.of_bits(11, signed=True), initial=9)
    values = [loop.previous]
    for name, times in runs:
        for _ in range(times):
            values.append(STEPS[name](values[-1], term(x, len(values))))
    loop.close(values[-1].wrap(11, signed=True))
    shortened = map(Expr, associate(share([each.node for each in values])))
    before, after = (evaluate([*each], {"x": BYTES}) for each in (values, shortened))
    assert [each.tolist() for each in after] == [each.tolist() for each in before]


@pytest.mark.parametrize("name", COMBINES)
def test_eight_lanes_leave_one_operation_in_the_loop(name):
    def function(x, _=None):
        loop = ir.Loop(ir.Range(0, 4095), initial=0, strict=True)
        values = [ir.where(x > 200, 77, loop.previous)]
        for lane in range(8):
            values.append(COMBINES[name](values[-1], term(x, lane)))
        loop.close(values[-1])
        return values[1:]

    pipeline = Pipeline(function, 8, technology=technology(150))
    loop = max(components(reachable(pipeline.schedule.outputs)), key=len)
    wiring = (Op.PREVIOUS, Op.WRAP, Op.NARROW, Op.WITHIN, Op.SELECT)
    assert sum(node.op not in wiring for node in loop) == 1
    expected = evaluate(function(ir.variable("x", BYTE)), {"x": BYTES})
    got = stream_through(pipeline, BYTES, idle=0.3)
    assert got == [list(each) for each in zip(*expected, strict=True)]
