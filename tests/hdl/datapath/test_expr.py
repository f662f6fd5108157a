import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings

from rasterloom.hdl import datapath as dp
from rasterloom.hdl.datapath.graph import Op, reachable
from tests.hdl.datapath.programs import execute, programs, ranges, samples

BYTE = dp.Range(0, 255)


@settings(max_examples=1500)
@given(programs, ranges)
def test_graphs_compute_what_python_does_and_stay_in_their_ranges(program, bounds):
    rows = samples(bounds, random.Random(0), 40)
    outputs = execute(program, [dp.variable(f"x{i}", each) for i, each in enumerate(bounds)])
    columns = dp.evaluate(outputs, {f"x{i}": each for i, each in enumerate(np.transpose(rows))})
    expected = zip(*(execute(program, row) for row in rows), strict=True)
    for output, got, wanted in zip(outputs, columns, expected, strict=True):
        assert got.tolist() == list(wanted)
        assert output.range.covers(dp.Range(min(wanted), max(wanted)))


def test_widths_come_from_ranges_and_not_from_counting_carries():
    assert dp.total(dp.variable("x", dp.Range(0, 5)) for _ in range(3)).range.width == 4
    assert (dp.variable("x", BYTE) - 128).range.width == 8


def test_fixed_point_is_exact_until_rounded():
    x = dp.variable("x", dp.Range(-128, 127))
    value = x.scaled(2) * dp.fixed(0.7, 6) + 1
    exact = [Fraction(each, 4) * Fraction(45, 64) + 1 for each in range(-128, 128)]
    outputs = [value, value.round(), value.round(mode="floor")]
    raw, nearest, floor = dp.evaluate(outputs, {"x": np.arange(-128, 128)})
    assert [Fraction(int(each), 1 << value.fraction) for each in raw] == exact
    assert nearest.tolist() == [(each + Fraction(1, 2)) // 1 for each in exact]
    assert floor.tolist() == [each // 1 for each in exact]


@pytest.mark.parametrize(("factor", "adders"), [(64, 0), (255, 1), (3, 1), (0b1011101, 3)])
def test_a_constant_factor_takes_the_fewest_adders(factor, adders):
    ops = [node.op for node in reachable([(dp.variable("x", BYTE) * factor).node])]
    assert Op.MULTIPLY not in ops
    assert ops.count(Op.ADD) + ops.count(Op.SUBTRACT) == adders


@pytest.mark.parametrize(
    ("mistake", "cure"),
    [
        (lambda x: 1 if x > 3 else 0, "use where"),
        (lambda x: x * 0.5, "write fixed"),
        (lambda x: dp.where(x, 1, 0), "compare it first"),
        (lambda x: dp.pack([x + 1], [BYTE]), "use saturate"),
        (lambda x: x.within(300, 400), "never within"),
        (lambda x: dp.lookup(x << 12, abs), "table entries"),
    ],
)
def test_a_mistake_is_reported_at_its_line_with_the_cure(mistake, cure):
    line = mistake.__code__.co_firstlineno
    with pytest.raises(dp.DatapathError, match=rf"test_expr.py:{line}: .*{cure}"):
        mistake(dp.variable("x", BYTE))


def test_evaluation_checks_declared_bounds():
    with pytest.raises(dp.DatapathError, match=r"200 is outside the declared 0\.\.99"):
        dp.evaluate([dp.variable("x", BYTE).within(0, 99)], {"x": [5, 200]})
