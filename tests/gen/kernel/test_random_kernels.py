"""Random kernels, written once for the language and once for NumPy, at random sizes and speeds."""

import random

import numpy as np
import pytest

from rasterloom import kernel as rk
from rasterloom.gen.kernel.definition import Kernel
from tests.gen.kernel.circuit import check_circuit

PADDING = {"replicate": {"mode": "edge"}, "mirror": {"mode": "reflect"}}


class OnArrays:
    """The language's spatial functions in plain NumPy. NaN marks what `valid` leaves out."""

    def __init__(self, size, border, value):
        self.size, self.border, self.value = size, border, np.nan if border == "valid" else value

    def window(self, image, size):
        margins = [(side // 2, (side - 1) // 2) for side in size]
        padded = np.pad(image, margins, **PADDING.get(self.border, {"constant_values": self.value}))
        blocks = np.lib.stride_tricks.sliding_window_view(padded, size)
        return np.moveaxis(blocks + 0 * blocks.sum(axis=(2, 3), keepdims=True), (2, 3), (0, 1))

    def correlate(self, image, weights):
        return np.tensordot(weights, self.window(image, weights.shape))

    def coordinates(self, like):
        return np.indices(like.shape)

    def downsample(self, image):
        return image[::2, ::2]

    def upsample(self, image, level):
        height, width = (int(np.ceil(side / 2.0**level)) for side in self.size)
        return image.repeat(2, axis=0).repeat(2, axis=1)[:height, :width]


def random_kernel(seed, resamples):
    """A function of `rk` or of `OnArrays`, and of two images."""

    def function(lib, *images):
        rng, traced = random.Random(seed), lib is rk
        pool = [(each, 0) for each in images]

        def pick(level=None):
            fitting = [each for each in pool if level in (None, each[1])]
            return rng.choice(fitting[-3:] + fitting[:1])

        for _ in range(rng.randint(1, 6)):
            (a, level), size = pick(), (rng.randint(1, 3), rng.randint(1, 4))
            b = pick(level)[0]
            weights = np.array(rng.choices([0, 1, 1, -1, 2, 5], k=size[0] * size[1])).reshape(size)
            match rng.choice(
                ["filter", "sad", "tap", "rank", "mix", "place", *["resample"] * 3 * resamples]
            ):
                case "filter":
                    value = (
                        lib.correlate(
                            a,
                            np.outer(weights[:, 0], weights[0]) if rng.random() < 0.5 else weights,
                        )
                        + b
                    )
                case "sad":
                    template = weights if traced else weights[..., None, None]
                    value = abs(lib.window(a, size) - b - template).sum(axis=(0, 1)) // 4
                case "tap":
                    value = lib.window(a, size)[rng.randrange(size[0]), rng.randrange(size[1])] - b
                case "rank":
                    value = lib.window(a, size).max(axis=(0, 1))
                case "mix":
                    value = np.minimum(a, b + 3) * (a > b) - b // 3
                case "place":
                    y, x = lib.coordinates(a)
                    value = a + 2 * x - y
                case "resample" if level > 1 or (level > -1 and rng.random() < 0.4):
                    level -= 1
                    value = lib.upsample(a) if traced else lib.upsample(a, level)
                case "resample":
                    value, level = lib.downsample(a), level + 1
            pool.append((value, level))
        return [pool[-1][0], pick()[0], pick()[0]]

    return function


@pytest.mark.parametrize("seed", range(150))
def test_circuit_equals_numpy(seed):
    rng = random.Random(-seed)
    border = rng.choice(["replicate", "mirror", "constant", "valid"])
    function, form = random_kernel(seed, border != "valid" and seed % 2), seed % 3

    def kernel(first: rk.UInt(5), second: rk.Int(4)):
        last, other, scores = function(rk, first, second)
        reduced = {"sum": rk.frame_sum(scores), "best": rk.smallest(scores, 3)}
        return [{"last": last}, {"last": last, "other": other}, {"last": last, **reduced}][form]

    given = {"border": border, "border_value": rng.choice([0, 7, -3])}
    given |= {"unroll": rng.choice([1, 1, 2, 3, 4, 6]), "fold": rng.choice([1, 1, 2, 3, 5])}
    traced = Kernel(kernel)
    rows, columns = traced.design(traced.parameters.resolve(given)).least_size
    size = rows + rng.choice([0, 1, 2, 5]), columns + rng.choice([0, 1, 2, 7, 9])
    noise = np.random.default_rng(seed)
    scenes = [
        [noise.integers(*bounds, (*size, 1)) for bounds in ((0, 32), (-8, 8))] for _ in range(3)
    ]

    images = [each[..., 0] for each in scenes[0]]
    on_arrays = OnArrays(size, border, given["border_value"])
    last, other, scores = (
        each[np.isfinite(each).any(axis=1)][:, np.isfinite(each).any(axis=0)]
        for each in function(on_arrays, *(image.astype(float) for image in images))
    )
    order = np.argsort(scores, None, kind="stable")[:3]
    best = [[scores.flat[at], at % scores.shape[1], at // scores.shape[1]] for at in order]
    expected = {
        "last": last,
        "other": other,
        "sum": scores.sum(),
        "best": [*best, *[[0, -1, -1]] * 2][:3],
    }
    for name, result in traced(*images, **given).items():
        assert np.array_equal(result, expected[name]), name

    pace = {"idle": rng.choice([0, 0.3, 0.8]), "stall": rng.choice([0, 0.5])}
    check_circuit(traced, scenes, clock=rng.choice([20, 100, 200]), **pace, **given)
