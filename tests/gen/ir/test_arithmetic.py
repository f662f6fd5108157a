import numpy as np
import pytest

from rasterloom.gen import ir
from tests.datapaths import evaluate

RNG = np.random.default_rng(1)


def variables(name, count, hi):
    symbols = [ir.variable(f"{name}{i}", ir.Range(0, hi)) for i in range(count)]
    values = RNG.integers(0, hi + 1, (count, 500))
    return symbols, values, {f"{name}{i}": row for i, row in enumerate(values)}


@pytest.mark.parametrize("count", [1, 2, 5, 8, 13])
def test_argmin_takes_the_first_of_equals_and_pick_finds_it_again(count):
    symbols, values, inputs = variables("x", count, 5)
    least, position = ir.argmin(symbols)
    got = evaluate([least, position, ir.pick(position, symbols)], inputs)
    assert np.array_equal(got, [values.min(axis=0), values.argmin(axis=0), values.min(axis=0)])


@pytest.mark.parametrize("width", [1, 2, 3, 4, 9, 24, 62, 80])
def test_popcount(width):
    words = [0, (1 << width) - 1, *(int.from_bytes(RNG.bytes(10)) >> 80 - width for _ in range(99))]
    count = ir.popcount(ir.variable("x", ir.Range.of_bits(width)))
    assert evaluate([count], {"x": words})[0].tolist() == [word.bit_count() for word in words]
    assert count.range == (0, width)


def test_division_truncates_and_zero_gives_the_largest_magnitude():
    n, d = np.mgrid[-20:21, -9:10]
    symbols = ir.variable("n", ir.Range(-20, 20)), ir.variable("d", ir.Range(-9, 9))
    [got] = evaluate([ir.divide(*symbols, fraction=3)], {"n": n, "d": d})
    by_zero = np.where(n < 0, -255, 255)
    assert np.array_equal(got, np.where(d == 0, by_zero, np.trunc(8 * n / np.where(d, d, 1))))
