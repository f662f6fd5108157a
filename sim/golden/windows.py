"""The sliding-window cores' mathematics. Images are integers, shaped (height, width, channels)."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Border(NamedTuple):
    mode: str
    value: int


def neighbours(
    image: Array, shape: tuple[int, int], border: Border, *, late: bool = False
) -> Iterator[Array]:
    """For each place of a window in turn, the pixel there for every position of the window.

    An even side has one more pixel before its centre than after it, or the reverse if `late`.
    """
    padded = image.astype(np.int64)
    if border.mode != "valid":
        margins = [(side // 2, (side - 1) // 2)[:: -1 if late else 1] for side in shape]
        modes: dict[str, dict[str, Any]] = {
            "replicate": {"mode": "edge"},
            "mirror": {"mode": "reflect"},
            "constant": {"constant_values": border.value},
        }
        padded = np.pad(padded, [*margins, (0, 0)], **modes[border.mode])
    height, width = np.subtract(padded.shape[:2], shape) + 1
    return (padded[y : y + height, x : x + width] for y, x in np.ndindex(shape))


def windows(image: Array, shape: tuple[int, int], border: Border) -> Array:
    """Each position's whole window, row by row, as its channels."""
    return np.concatenate([*neighbours(image, shape, border)], axis=2)


def _summed(term: Callable[[Array, int], Array], pixels: Iterator[Array], weights: Array) -> Array:
    return np.asarray(sum(map(term, pixels, weights.ravel().tolist())))


def sad(image: Array, template: Array, border: Border) -> Array:
    return _summed(lambda p, t: abs(p - t), neighbours(image, template.shape, border), template)


def conv2d(image: Array, kernel: Array, border: Border) -> Array:
    pixels = neighbours(image, kernel.shape, border, late=True)
    return _summed(np.multiply, pixels, kernel[::-1, ::-1])


def correntropy(image: Array, template: Array, border: Border, sigma: float) -> Array:
    step = 1
    while 64 * step < 4 * sigma:
        step *= 2
    table = np.rint(255 * np.exp(-0.5 * (np.arange(64) * step / sigma) ** 2)).astype(np.int64)
    pixels = neighbours(image, template.shape, border)
    return _summed(lambda p, t: table[np.minimum(abs(p - t) // step, 63)], pixels, template)


def best(scores: Array, count: int, *, largest: bool) -> Array:
    """The value, x and y of the best pixels, as one pixel. The first of equals wins."""
    remaining = (scores[..., 0] * (1 if largest else -1)).astype(float)
    found: list[int] = []
    for _ in range(count):
        y, x = np.unravel_index(remaining.argmax(), remaining.shape)
        found += [scores[y, x, 0], int(x), int(y)] if np.isfinite(remaining[y, x]) else [0, -1, -1]
        remaining[y, x] = -np.inf
    return np.array([[found]])
