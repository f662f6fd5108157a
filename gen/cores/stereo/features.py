"""What the matcher needs to know of each pixel, worked out once from its neighbourhood."""

from collections.abc import Sequence

from rasterloom.gen.kernel.frames import window
from rasterloom.hdl.datapath import Expr, Record, any_of, pack

CENSUS = range(-2, 3)
# A path reaches a pixel from the row above, this many columns to the side.
PATHS = range(-1, 2)
# The median is guided by this many upper bits of each channel.
GUIDE_BITS = 5

Block = Sequence[Sequence[Expr]]  # indexed [row][column]


def grey(colour: Sequence[Expr]) -> Expr:
    if len(colour) == 1:
        return colour[0]
    red, green, blue = colour
    return (red + blue + 2 * green) >> 2


def census(block: Block) -> Expr:
    """One bit for each neighbour that is darker than the centre."""
    pixels = [pixel for row in block for pixel in row]
    centre = pixels.pop(len(pixels) // 2)
    return pack([pixel < centre for pixel in pixels])


def featureless(block: Block) -> Expr:
    """Whether the centre lies in a flat area, or on its rim: half the block is all one grey."""
    middle = len(block) // 2
    centre = block[middle][middle]
    differs = [[0 if pixel is centre else pixel != centre for pixel in row] for row in block]
    halves = [
        [flag for line in lines[part] for flag in line]
        for lines in (differs, list(zip(*differs, strict=True)))
        for part in (slice(middle + 1), slice(middle, None))
    ]
    return any_of([~any_of(half) for half in halves])


def unlike(a: Sequence[Expr], b: Sequence[Expr], threshold: Expr) -> Expr:
    """Whether any channel of two colours differs by more than `threshold`."""
    differences = [x - y for x, y in zip(a, b, strict=True)]
    return any_of([(each > threshold) | (each < -threshold) for each in differences])


def describe(pixel: Record, settings: Record) -> Record:
    left, right = (list(vars(each).values()) for each in (pixel.left, pixel.right))
    left_block, right_block = (
        window(grey(each), CENSUS, CENSUS, "replicate") for each in (left, right)
    )
    # A path's first pixel ignores what lies beyond the frame, so the cheapest border will do.
    above = zip(*(window(channel, [-1], PATHS, "constant")[0] for channel in left), strict=True)
    return Record(
        left=Record(
            census=census(left_block),
            colour=left,
            featureless=featureless(left_block),
            crosses_edge=[unlike(left, each, settings.edge_threshold) for each in above],
        ),
        right=Record(census=census(right_block), colour=right),
    )
