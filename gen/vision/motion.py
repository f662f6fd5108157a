"""What changes from one frame to the next."""

from typing import Any

from rasterloom.gen.lang import (
    Fixed,
    Pixels,
    coarse_to_fine,
    divide,
    maximum,
    minimum,
    recur,
    saturate,
    stack,
    type_of,
    u8,
    warp,
    where,
    window,
)
from rasterloom.gen.vision.arithmetic import factor
from rasterloom.gen.vision.filters import sobel

_MEAN_BITS = 8  # behind the point


def accumulate_weighted(image: Pixels, alpha: Any) -> Pixels:
    """A running mean, which moves by the share `alpha` towards each frame, from the first."""
    own = type_of(image)
    kind = Fixed(own.bits + _MEAN_BITS, own.fraction + _MEAN_BITS, signed=own.signed)
    mean: Pixels = recur(
        lambda before: saturate(before + (image - before) * factor(alpha), kind),
        frames=-1,
        initial=image,
    )
    return mean


def background(image: Pixels, alpha: Any = 1 / 32, threshold: Any = 25) -> tuple[Pixels, Pixels]:
    """255 where a pixel is over `threshold` from that running mean, and the mean, rounded."""
    mean = accumulate_weighted(image, alpha)
    differs = abs(image - mean) > threshold
    mask = where(differs.any() if differs.shape else differs, 255, 0).astype(u8)
    return mask, saturate(mean, type_of(image))


def optical_flow_pyr_lk(
    before: Pixels,
    after: Pixels,
    size: int = 9,
    *,
    levels: int = 3,
    times: int = 3,
    reach: int = 16,
) -> Pixels:
    """Lucas and Kanade's (dx, dy) at every pixel, up to `reach`. To track points, `emit` it."""
    kind = Fixed(reach.bit_length() + 6, 5)

    def step(images: tuple[Pixels, Pixels], flow: Pixels, _: Any) -> Pixels:
        first, second = images
        gx, gy = (sobel(first, dx, 1 - dx, border="replicate") / 8 for dx in (1, 0))
        # What would be left at no motion, so that each neighbour counts with its own flow.
        change = (first - warp(second, flow[1], flow[0]) + gx * flow[0] + gy * flow[1]).round(2)
        products = stack([gx * gx, gx * gy, gy * gy, gx * change, gy * change]).round()
        xx, xy, yy, xt, yt = window(products, size, border="replicate").sum((0, 1))
        xx, yy, xt, yt = xx + size, yy + size, xt + size * flow[0], yt + size * flow[1]
        solved = divide(stack([yy * xt - xy * yt, xx * yt - xy * xt]), xx * yy - xy * xy, to=kind)
        return solved.clip(-reach, reach)

    def doubled(flow: Pixels) -> Pixels:
        return minimum(maximum(2 * flow, -reach), reach)

    flow: Pixels = coarse_to_fine(
        step, (before, after), kind[2], levels=levels, times=times, larger=doubled
    )
    return flow
