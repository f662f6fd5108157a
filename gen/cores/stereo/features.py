"""What the matcher needs to know of each pixel, worked out once from its neighbourhood."""

from collections.abc import Sequence

from rasterloom.hdl.datapath import Expr, Record, any_of, pack

CENSUS = range(-2, 3)
# A path reaches a pixel from the row above, this many columns to the side.
PATHS = range(-1, 2)
# The median is guided by this many upper bits of each channel.
GUIDE_BITS = 5

ROWS = {"left_grey": CENSUS, "right_grey": CENSUS, "left_colour": range(-1, 1)}
COLUMNS = {"left_grey": CENSUS, "right_grey": CENSUS, "left_colour": PATHS}

Block = Sequence[Sequence[Expr]]  # indexed [column][row]


def grey(colour: Sequence[Expr]) -> Expr:
    if len(colour) == 1:
        return colour[0]
    red, green, blue = colour
    return (red + blue + 2 * green) >> 2


def census(block: Block) -> Expr:
    """One bit for each neighbour that is darker than the centre."""
    pixels = [pixel for column in block for pixel in column]
    centre = pixels.pop(len(pixels) // 2)
    return pack([pixel < centre for pixel in pixels])


def featureless(block: Block) -> Expr:
    """Whether the centre lies in a flat area, or on its rim: half the block is all one grey."""
    middle = len(block) // 2
    centre = block[middle][middle]
    differs = [[0 if pixel is centre else pixel != centre for pixel in column] for column in block]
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


def with_grey(beat: Record, settings: Record) -> Record:
    left, right = (list(vars(each).values()) for each in (beat.pixel.left, beat.pixel.right))
    pixel = Record(
        left_colour=left, left_grey=grey(left), right_colour=right, right_grey=grey(right)
    )
    return Record(pixel=pixel, edges=beat.edges)


def describe(beat: Record, settings: Record) -> Record:
    window = beat.pixel
    colour = window.left_colour[PATHS.index(0)][-1]
    left = Record(
        census=census(window.left_grey),
        colour=colour,
        featureless=featureless(window.left_grey),
        crosses_edge=[
            unlike(colour, above, settings.edge_threshold) for above, _ in window.left_colour
        ],
    )
    right = Record(census=census(window.right_grey), colour=window.right_colour)
    return Record(pixel=Record(left=left, right=right), edges=beat.edges)
