"""Images at half the size of each other. They are pixels of one stream, and need no frame store."""

from collections.abc import Sequence

import numpy as np

from rasterloom.gen.lang import (
    Pixels,
    Type,
    coordinates,
    correlate,
    downsample,
    inside,
    offset,
    saturate,
    type_of,
    upsample,
    where,
)

_BINOMIAL = np.array([1, 4, 6, 4, 1])


def pyr_down(image: Pixels) -> Pixels:
    """Blurred by 1, 4, 6, 4, 1, and halved."""
    sums = correlate(image, np.outer(_BINOMIAL, _BINOMIAL), border="mirror")
    return downsample(saturate(sums / 256, type_of(image)))


def pyr_up(image: Pixels) -> Pixels:
    """Doubled, and interpolated by the same filter. Undoing a `pyr_down` restores an odd size."""
    doubled = upsample(image)
    for dy, dx in ((1, 0), (0, 1)):
        after = offset(doubled, 2 * dy, 2 * dx, border="replicate")
        before = offset(doubled, -2 * dy, -2 * dx, border="replicate")
        before = where(inside(-2 * dy, -2 * dx, doubled), before, after)
        is_between = coordinates(doubled)[dx] & 1
        doubled = where(is_between, 4 * (doubled + after), before + 6 * doubled + after)
    return saturate(doubled / 64, type_of(image))


def gaussian_pyramid(image: Pixels, levels: int) -> list[Pixels]:
    """The image, and so many `levels` above it."""
    return [image, *gaussian_pyramid(pyr_down(image), levels - 1)] if levels else [image]


def laplacian_pyramid(image: Pixels, levels: int) -> list[Pixels]:
    """What each of so many `levels` has that the next lacks, and then the smallest image."""
    *finer, smallest = pyramid = gaussian_pyramid(image, levels)
    return [*(own - pyr_up(above) for own, above in zip(finer, pyramid[1:], strict=True)), smallest]


def laplacian_reconstruct(pyramid: Sequence[Pixels], to: Type) -> Pixels:
    """The inverse of `laplacian_pyramid`, for an image of this type."""
    first, *above = pyramid
    return saturate(first + pyr_up(laplacian_reconstruct(above, to)) if above else first, to)
