"""Arrays that a pixel indexes, and pixels that are sent to a column."""

import numpy as np
import pytest

import rasterloom
from rasterloom import InputError
from rasterloom import kernel as rk
from tests.gen.lang.circuit import check_circuit

RNG = np.random.default_rng(0)
IMAGE, CURVE = RNG.integers(0, 256, (4, 12)), RNG.permutation(256)


def looking_up(function):
    @rk.kernel
    def looked_up(image: rk.u8, curve: rk.u8 = CURVE):
        return function(curve, image)

    return looked_up


USES = [
    (lambda curve, image: curve[image], True),
    (lambda curve, image: curve[1::2][image >> 1] + curve[::4][image >> 2], True),
    (lambda curve, image: curve[image] - curve[3], False),
    (lambda curve, image: curve[:64][image >> 2], False),
    (lambda curve, image: curve[::-1][image], False),
]


@pytest.mark.parametrize(("function", "in_ram"), USES)
def test_registers_are_in_ram_if_they_are_only_indexed(function, in_ram):
    kernel = looking_up(function)
    assert np.array_equal(kernel(IMAGE, CURVE[::-1]), function(CURVE[::-1], IMAGE))
    assert (rasterloom.estimate(kernel, width=16).flip_flops < 8 * 256) == in_ram


@pytest.mark.long
def test_the_verilog_follows_registers_in_ram():
    assert rasterloom.simulate(looking_up(USES[1][0]), width=8, height=4, unroll=2).ok


def test_a_few_registers_go_through_a_multiplexer():
    def chosen(image: rk.u8, levels: rk.u8 = CURVE[:8]):
        return levels[1::2][image & 3]

    check_circuit(chosen, [[IMAGE[..., None]]])


def test_a_large_array_of_constants_is_one_table():
    lut = RNG.integers(-99, 99, 1024)

    @rk.kernel
    def mapped(image: rk.u8):
        return rk.fixed(lut / 4, 2)[3 * image + 1]

    assert np.array_equal(mapped(IMAGE), lut[3 * IMAGE + 1] / 4)
    assert rasterloom.estimate(mapped, width=16).logic_cells < 1500
    check_circuit(mapped, [[IMAGE[..., None]]])


@pytest.mark.parametrize(("later_wins", "fold"), [(False, 1), (True, 2)])
def test_scattered_pixels_land_where_they_are_sent(later_wins, fold):
    @rk.kernel
    def moved(image: rk.u8, dx: rk.Int(3)):
        values, landed = rk.scatter(rk.stack([image + 1, -image / 2]), dx, later_wins=later_wins)
        return rk.stack([*values, landed])

    dx, expected = RNG.integers(-4, 4, IMAGE.shape), np.zeros((*IMAGE.shape, 3))
    for (y, x), value in [*np.ndenumerate(IMAGE)][:: 1 if later_wins else -1]:
        if 0 <= x + dx[y, x] < IMAGE.shape[1]:
            expected[y, x + dx[y, x]] = value + 1, -value / 2, 1
    assert np.array_equal(moved(IMAGE, dx), expected)
    check_circuit(moved, [[IMAGE[..., None], dx[..., None]]] * 2, idle=0.3, stall=0.3, fold=fold)


@pytest.mark.parametrize(
    ("function", "unroll", "message"),
    [
        (lambda a: rk.scatter(a, a & 3), 2, "one pixel a beat"),
        (lambda a: rk.scatter(a, a / 2), 1, "one whole dx"),
        (lambda a: rk.scatter(rk.downsample(a), 1), 1, "the inputs' size"),
    ],
)
def test_what_cannot_be_scattered_is_refused(function, unroll, message):
    with pytest.raises(InputError, match=message):
        rasterloom.estimate(rk.kernel(function), unroll=unroll)
