"""`view`: the image that a camera between two others would see."""

from typing import ClassVar, NamedTuple

from rasterloom.gen.core import VideoCore
from rasterloom.gen.edge_parameters import VideoParameters
from rasterloom.gen.lang import Fixed, Pixels, maximum, offset, scatter, stack, u8, where, wrap
from rasterloom.gen.lang.design import Design
from rasterloom.gen.options import option
from rasterloom.gen.parameters import color_option

POSITIONS = (-0.5, 1.5)
POSITION_FRACTION, MOVE_FRACTION = 8, 3
DISPARITY = Fixed(16, 4)
# Of equally far surfaces, the earlier direction wins.
DIRECTIONS = ((0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1))
# How far a hole looks. Most are slits along an upright edge, and rows cost block RAM.
ALONG_ROW, ACROSS_ROWS = (1, 2, 4, 8, 16), (1, 2)


class ViewParameters(VideoParameters):
    LOADED: ClassVar[tuple[str, ...]] = ("position",)

    top: str = "view"
    clock: float = 135.0

    disparities: int = option(64, "how many disparities the maps span", limits=(2, 256))
    min_disparity: int = option(0, "the lowest of them", limits=(-256, 256))
    unroll: int = option(1, "pixels a cycle", limits=(1, 1))
    color: str = color_option("rgb", "pixel format of the images")
    skew: int = option(2, "lines by which one input may lead another", limits=(0, 64))
    position: float = option(
        0.5,
        "of the new camera: 0 is the left one and 1 the right",
        limits=POSITIONS,
        register=True,
        fraction=POSITION_FRACTION,
    )
    depth_tolerance: int = option(
        2,
        "disparities by which the two views may differ and still be blended",
        limits=(0, 255),
        register=True,
    )


class _Moved(NamedTuple):
    colour: Pixels
    nearness: Pixels
    landed: Pixels


def generate(p: ViewParameters) -> VideoCore:
    return design(p).core("view", skew=p.skew)


def design(p: ViewParameters) -> Design:
    def body(given: dict[str, Pixels]) -> dict[str, Pixels]:
        position = given["position"]
        images = [given[side].ravel() for side in ("left", "right")]
        left = _moved(p, images[0], given["left_disparity"], -position)
        right = _moved(p, images[1], given["right_disparity"], 1 - position)
        share = _share(left, right, position, given["depth_tolerance"])
        blend = (
            (left.colour + share * (right.colour - left.colour)).round().astype(u8, overflow="wrap")
        )

        landed = left.landed | right.landed
        colour = where(landed, blend, where(2 * position > 1, images[1], images[0]))
        depth = where(landed, p.disparities - maximum(left.nearness, right.nearness), 0)
        return {
            "view": _filled(stack([*colour, depth]))[:-1].reshape(given["left"].shape).astype(u8)
        }

    maps = {"left_disparity": DISPARITY, "right_disparity": DISPARITY}
    return Design(p, {"left": None, "right": None, **maps}, body)


def _moved(p: ViewParameters, image: Pixels, disparity: Pixels, share: Pixels) -> _Moved:
    """Each pixel at the column nearest to `share` of its disparity away, where the nearest wins.

    Of two that meet, the nearer has moved farther: so it is the later one if they move to the left,
    and the earlier one otherwise. No depths need be compared.
    """
    disparity = disparity.clip(p.min_disparity, p.min_disparity + p.disparities - 1)
    move = (share * disparity).round(MOVE_FRACTION)
    rest = wrap(move.round() - move, Fixed(MOVE_FRACTION + 1, MOVE_FRACTION))
    neighbour = where(rest > 0, *(offset(image, 0, dx, border="replicate") for dx in (1, -1)))
    colour = (image + abs(rest) * (neighbour - image)).round().astype(u8, overflow="wrap")
    nearness = disparity.round(mode="floor") - p.min_disparity
    values, landed = scatter(stack([*colour, nearness]), move.round(), later_wins=share < 0)
    return _Moved(colour=values[:-1], nearness=values[-1], landed=landed)


def _share(left: _Moved, right: _Moved, position: Pixels, tolerance: Pixels) -> Pixels:
    """The right view's part in the blend. From a camera's own place outward, it alone counts."""
    between, ahead = (position > 0) & (position < 1), right.nearness - left.nearness
    only_left = ~right.landed | left.landed & between & (ahead < -tolerance)
    only_right = ~left.landed | between & (ahead > tolerance)
    return where(only_left, 0, where(only_right, 1, position.clip(0, 1)))


def _filled(pixel: Pixels) -> Pixels:
    """A hole, whose last channel is 0, takes the deepest of the first pixels in each direction."""
    found = []
    for dy, dx in DIRECTIONS:
        steps = ACROSS_ROWS if dy else ALONG_ROW
        *nearer, first = (offset(pixel, dy * n, dx * n, border="constant", value=0) for n in steps)
        for tap in reversed(nearer):
            first = where(tap[-1], tap, first)
        found.append(first)
    while len(found) > 1:
        found = [where(b[-1] > a[-1], b, a) for a, b in zip(found[::2], found[1::2], strict=True)]
    return where((pixel[-1] == 0) & (found[0][-1] != 0), found[0], pixel)
