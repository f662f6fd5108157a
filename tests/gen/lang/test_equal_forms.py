"""The passes that make a graph cheaper keep its bits. NumPy runs it from before them."""

import random
from functools import reduce

import numpy as np
import pytest

from rasterloom import kernel as rk
from rasterloom.gen.backends.numpy.frames import evaluate_frames
from rasterloom.gen.ir import Expr
from rasterloom.gen.ir.graph import reachable
from rasterloom.gen.passes.narrowest import hold_narrowest
from rasterloom.gen.passes.runs import Build
from rasterloom.gen.passes.separable import separate_windows
from rasterloom.gen.passes.sharing import share
from rasterloom.gen.passes.sums import choose_sums
from rasterloom.gen.targets import TARGETS
from tests.gen.lang.circuit import check_circuit

SLOPE = np.outer([-1, 0, 2], [-3, -3, 0, 6])
RING = np.array([[1, 1, 1], [1, -8, 1], [1, 1, 1]])


def matched(a, b, size, **border):
    return rk.stack(
        [rk.window(abs(a - rk.offset(b, 0, -d, **border)), size).sum() for d in range(4)]
    )


def named(a, b, size):
    d = rk.axis("d", 4)
    return rk.window(abs(a - rk.offset(b, 0, -d)), size).sum().argmin(d)


def around(size):
    return [(y - size[0] // 2, x - size[1] // 2) for y, x in np.ndindex(size)]


FORMS = [
    lambda a, b, size: rk.window(a, size).sum(),
    lambda a, b, size: (3 * rk.window(b, size)).sum(1).sum() - a,
    lambda a, b, size: rk.stack([rk.window(a, size).max(), rk.window(b, size).min()]),
    lambda a, b, size: rk.stack([(rk.window(a, size) > 200).any(), rk.window(b >> 3, size).all()]),
    lambda a, b, size: abs(rk.window(a, size) - rk.window(rk.offset(b, 0, 1), size) - 3).sum(),
    lambda a, b, size: (rk.window(b, size) ** 2).max(),
    lambda a, b, size: rk.stack([rk.correlate(3 * a, SLOPE), rk.convolve(b, RING)]),
    lambda a, b, size: (rk.window(a, 3) * 0 + rk.window(b, (1, 3)) * RING).sum(),
    lambda a, b, size: matched(a, b, size),
    lambda a, b, size: matched(a, b, size, border="replicate"),
    lambda a, b, size: named(a, b, size),
    lambda a, b, size: sum(rk.offset(b, y, x) ** 2 for y, x in around(size)),
    lambda a, b, size: sum(rk.offset(rk.offset(a, 0, x), y, 0) for y, x in around(size)),
    lambda a, b, size: rk.window(rk.offset(a, 0, 1, border="constant", value=9), (3, 1)).sum(),
    lambda a, b, size: reduce(np.bitwise_or, (rk.offset(a, y, x) > 240 for y, x in around(size))),
    lambda a, b, size: (
        (rk.window(a, size) > 40).all(1).any() ^ (rk.window(b, size) > 120).any(0).any()
    ),
]


def drawn(form, border, seed):
    rng = random.Random(seed)
    size = rng.choice([2, 3, 4]), rng.choice([3, 9, 10, 13])

    @rk.kernel
    def function(a: rk.u8, b: rk.i8):
        return form(a, b, size)

    small = border in ("replicate", "constant") and seed % 2
    shape = (2, 5, 1) if small else (6, 19, 1)
    noise = np.random.default_rng(seed).integers(0, 256, (2, *shape))
    given = {"border": border, "border_value": rng.choice([0, 7, -3, 300])}
    return function, [noise[0], noise[1] - 128], given


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("border", ["replicate", "mirror", "constant", "valid"])
def test_the_cheaper_graph_gives_the_same_image(form, border):
    for seed in range(2):
        function, frames, given = drawn(form, border, seed)
        design = function.design(function.parameters.resolve(given))
        before = [each.node for each in vars(design._values["result"]).values()]
        build = Build({}, 4096, frames[0].shape[:2], TARGETS["ecp5-85f"].technology(100))
        after = choose_sums(hold_narrowest(separate_windows(share(before), build), beats=4096), 1)
        inputs = [n.detail for n in reachable(before) if str(n.detail).startswith("pixel.")]
        planes = {name: frames[name.startswith("pixel.b")][..., 0] for name in inputs}
        [found] = evaluate_frames([[*map(Expr, after)]], planes, frames[0].shape[:2])
        assert np.array_equal(found, design.evaluate(frames)[0])
        assert all(old.range.covers(new.range) for old, new in zip(before, after, strict=True))


@pytest.mark.full
@pytest.mark.parametrize("number", range(len(FORMS)))
@pytest.mark.parametrize("turn", range(2))
def test_its_circuit_does_too(number, turn):
    border = ("replicate", "constant", "valid", "mirror")[(number + 2 * turn) % 4]
    function, frames, given = drawn(FORMS[number], border, number + turn)
    speed = {"unroll": 1 + number % 2, "fold": 1 + 2 * turn, "clock": 30}
    check_circuit(function, [frames, [each[::-1] for each in frames]], **given, **speed)


@pytest.mark.parametrize(("fold", "bits"), [(1, 13), (2, 14)])
def test_a_separable_filter_keeps_its_released_port_with_a_border_beyond_the_pixels(fold, bits):
    function = rk.kernel(lambda a: rk.correlate(a, [[-4, 0, 4], [6, 0, -6]]))
    given = {"border": "constant", "border_value": -200, "fold": fold}
    assert function.design(function.parameters.resolve(given)).outputs[0].channels[0].bits == bits
