"""Linear filters, rank filters and morphology. Borders are OpenCV's unless given."""

from collections.abc import Callable
from functools import partial
from math import comb, exp
from typing import Any, Literal

import numpy as np

from rasterloom.gen.lang import (
    Pixels,
    Type,
    correlate,
    divide,
    fixed,
    median,
    saturate,
    sort,
    stack,
    table,
    type_of,
    where,
    window,
)
from rasterloom.gen.vision.arithmetic import factor, subtract
from rasterloom.gen.vision.checks import require_one_of

Border = Literal["replicate", "mirror", "constant", "valid"]
_TAP_BITS = 10  # behind the point, of a Gaussian's taps


def filter2d(
    image: Pixels, weights: Any, *, to: Type | None = None, border: Border = "mirror"
) -> Pixels:
    """The correlation with `weights`, which may be floats or registers."""
    sums = correlate(image, factor(weights), border=border)
    return saturate(sums, to or type_of(image), rounding="even")


def blur(image: Pixels, size: int = 3, *, border: Border = "mirror") -> Pixels:
    """The mean of a square."""
    sums = window(image, size, border=border).sum((0, 1))
    return divide(2 * sums + size**2, 2 * size**2, to=type_of(image))


def gaussian_blur(
    image: Pixels, size: int = 3, sigma: float = 0, *, border: Border = "mirror"
) -> Pixels:
    """With no `sigma`, sizes up to 5 are binomial, and larger ones get OpenCV's."""
    if sigma or size > 5:
        sigma = sigma or 0.3 * ((size - 1) / 2 - 1) + 0.8
        bell = np.exp(-((np.arange(size) - size // 2) ** 2) / (2 * sigma**2))
        taps = np.rint(bell / bell.sum() * (1 << _TAP_BITS)).astype(int)
        taps[size // 2] += (1 << _TAP_BITS) - taps.sum()
    else:
        taps = _binomial(size)
    sums = correlate(correlate(image, taps[:, None], border=border), [taps], border=border)
    return saturate(sums / int(taps.sum()) ** 2, type_of(image))


def _binomial(size: int) -> Any:
    return np.array([comb(size - 1, n) for n in range(size)])


def sobel(image: Pixels, dx: int, dy: int, size: int = 3, *, border: Border = "mirror") -> Pixels:
    """The derivative of these orders, exactly."""
    down, across = (np.diff(np.pad(_binomial(size - n), n), n) * (-1) ** n for n in (dy, dx))
    return correlate(image, np.outer(down, across), border=border)


def scharr(image: Pixels, dx: int, dy: int, *, border: Border = "mirror") -> Pixels:
    """A first derivative, along x or else y, that depends less on direction than Sobel's."""
    weights = np.outer((3, 10, 3), (-1, 0, 1))
    return correlate(image, dx * weights + dy * weights.T, border=border)


def laplacian(image: Pixels, *, border: Border = "mirror") -> Pixels:
    return correlate(image, [[0, 1, 0], [1, -4, 1], [0, 1, 0]], border=border)


def median_blur(image: Pixels, size: int = 3) -> Pixels:
    if size != 3:
        return median(window(image, size, border="replicate"), (0, 1)).astype(type_of(image))
    # Each column is sorted once, for the three windows that have it. Three candidates are left.
    column = sort(window(image, (3, 1), border="replicate")[:, 0], 0)
    least, middle, most = np.swapaxes(window(column, (1, 3), border="replicate")[0], 0, 1)
    return median(stack([least.max(0), median(middle, 0), most.min(0)]), 0).astype(type_of(image))


def rank_filter(image: Pixels, mask: Any, rank: int, *, border: Border = "replicate") -> Pixels:
    """Of the pixels under a `mask` of truth values, the one with this `rank`. 0 is the least."""
    taps = window(image, np.shape(mask), border=border)[np.asarray(mask, bool)]
    return sort(taps, 0)[rank].astype(type_of(image))


def _extreme(choose: Callable[..., Pixels], beyond: int, image: Pixels, shape: Any) -> Pixels:
    mask = np.ones((shape, shape), bool) if isinstance(shape, int) else np.asarray(shape, bool)
    if mask.all():  # The nearest pixel is one of the others, and so changes nothing.
        return choose(window(image, mask.shape, border="replicate"), (0, 1))
    return choose(window(image, mask.shape, border="constant", value=beyond)[mask], 0)


def erode(image: Pixels, shape: Any = 3) -> Pixels:
    """The least pixel in a square of this side, or under this mask."""
    return _extreme(np.min, type_of(image).range.hi, image, shape).astype(type_of(image))


def dilate(image: Pixels, shape: Any = 3) -> Pixels:
    """The greatest pixel in a square of this side, or under this mask."""
    return _extreme(np.max, type_of(image).range.lo, image, shape).astype(type_of(image))


def morphology(
    image: Pixels,
    operation: Literal["open", "close", "gradient", "tophat", "blackhat"],
    shape: Any = 3,
) -> Pixels:
    thin, thick = partial(erode, shape=shape), partial(dilate, shape=shape)
    results: dict[str, Callable[[], Pixels]] = {
        "open": lambda: thick(thin(image)),
        "close": lambda: thin(thick(image)),
        "gradient": lambda: subtract(thick(image), thin(image)),
        "tophat": lambda: subtract(image, thick(thin(image))),
        "blackhat": lambda: subtract(thin(thick(image)), image),
    }
    require_one_of(results, operation, "operation")
    return results[operation]()


def bilateral_filter(image: Pixels, size: int, sigma_color: float, sigma_space: float) -> Pixels:
    """The mean of a disc of grey pixels, weighted by how near and how alike they are."""
    squared = (np.square(np.indices((size, size)) - size // 2)).sum(0)
    disc = squared <= (size // 2) ** 2
    taps = window(image, size, border="mirror")[disc]
    alike = table(abs(taps - image), lambda d: exp(-(d**2) / (2 * sigma_color**2)), fraction=10)
    weights = alike * fixed(np.exp(-squared[disc] / (2 * sigma_space**2)), 10)
    total = weights.sum()
    return divide((weights * taps).sum() + total / 2, total, to=type_of(image))


def adaptive_threshold(image: Pixels, size: int, offset: Any, most: Any = 255) -> Pixels:
    """`most` where a pixel is above the mean of a square round it, less `offset`."""
    is_bright = image > blur(image, size, border="replicate") - offset
    return saturate(where(is_bright, most, 0), type_of(image))


def match_template(
    image: Pixels, template: Any, method: Literal["sqdiff", "ccorr", "sad"] = "sqdiff"
) -> Pixels:
    """The exact score at each place where the `template` lies wholly in the frame."""
    require_one_of(("sqdiff", "ccorr", "sad"), method, "method")
    taps = window(image, template.shape, border="valid")
    terms = taps * template if method == "ccorr" else abs(taps - template)
    scores: Pixels = (terms**2 if method == "sqdiff" else terms).sum()
    return scores
