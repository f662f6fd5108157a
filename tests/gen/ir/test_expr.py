import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings

from rasterloom.gen import ir
from rasterloom.gen.ir.graph import Op, reachable
from tests.datapaths import evaluate
from tests.gen.ir.programs import execute, programs, ranges, samples

BYTE = ir.Range(0, 255)


@settings(max_examples=1500)
@given(programs, ranges)
def test_graphs_compute_what_python_does_and_stay_in_their_ranges(program, bounds):
    rows = samples(bounds, random.Random(0), 40)
    outputs = execute(program, [ir.variable(f"x{i}", each) for i, each in enumerate(bounds)])
    columns = evaluate(outputs, {f"x{i}": each for i, each in enumerate(np.transpose(rows))})
    expected = zip(*(execute(program, row) for row in rows), strict=True)
    for output, got, wanted in zip(outputs, columns, expected, strict=True):
        assert got.tolist() == list(wanted)
        assert output.range.covers(ir.Range(min(wanted), max(wanted)))


def test_widths_come_from_ranges_and_not_from_counting_carries():
    assert ir.total(ir.variable("x", ir.Range(0, 5)) for _ in range(3)).range.width == 4
    assert (ir.variable("x", BYTE) - 128).range.width == 8


def test_fixed_point_is_exact_until_rounded():
    x = ir.variable("x", ir.Range(-128, 127))
    value = x.scaled(2) * ir.fixed(0.7, 6) + 1
    exact = [Fraction(each, 4) * Fraction(45, 64) + 1 for each in range(-128, 128)]
    outputs = [value, value.round(), value.round(mode="floor")]
    raw, nearest, floor = evaluate(outputs, {"x": np.arange(-128, 128)})
    assert [Fraction(int(each), 1 << value.fraction) for each in raw] == exact
    assert nearest.tolist() == [(each + Fraction(1, 2)) // 1 for each in exact]
    assert floor.tolist() == [each // 1 for each in exact]


@pytest.mark.parametrize(("factor", "adders"), [(64, 0), (255, 1), (3, 1), (0b1011101, 3)])
def test_a_constant_factor_takes_the_fewest_adders(factor, adders):
    ops = [node.op for node in reachable([(ir.variable("x", BYTE) * factor).node])]
    assert Op.MULTIPLY not in ops
    assert ops.count(Op.ADD) + ops.count(Op.SUBTRACT) == adders


@pytest.mark.parametrize(
    ("mistake", "cure"),
    [
        (lambda x: 1 if x > 3 else 0, "use where"),
        (lambda x: x * 0.5, "write fixed"),
        (lambda x: ir.where(x, 1, 0), "compare it first"),
        (lambda x: ir.pack([x + 1], [BYTE]), "use saturate"),
        (lambda x: x.within(300, 400), "never within"),
        (lambda x: ir.lookup(x << 12, abs), "table entries"),
    ],
)
def test_a_mistake_is_reported_at_its_line_with_the_cure(mistake, cure):
    line = mistake.__code__.co_firstlineno
    with pytest.raises(ir.DatapathError, match=rf"test_expr.py:{line}: .*{cure}"):
        mistake(ir.variable("x", BYTE))


def test_evaluation_checks_declared_bounds():
    with pytest.raises(ir.DatapathError, match=r"200 is outside the declared 0\.\.99"):
        evaluate([ir.variable("x", BYTE).within(0, 99)], {"x": [5, 200]})
