"""Regions of 8-connected pixels, each found in a fixed number of passes, whatever its shape.

The runs of a row fall into groups, which the rows above connect. Groups never cross, so they nest
like brackets, and two marks on each run tell them all: whether it is its group's first, and its
last. A stack follows the brackets of the row above while the next row's are found (Lutz, 1980).

    row above   ##..#..#...##..#      ( ( ) ) ()
    this row    ...######......#      joins the inner group, and carries on the last
"""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from rasterloom.gen.lang import (
    Fixed,
    Memory,
    Pixels,
    Type,
    UInt,
    bounds,
    canvas,
    coordinates,
    emit,
    fixed,
    flip,
    frame_size,
    inside,
    maximum,
    minimum,
    offset,
    pad,
    record,
    recur,
    sample,
    where,
    wrap,
)
from rasterloom.gen.vision.checks import require_grey, require_one_of

_FLAG = UInt(1)
_MARGIN = 24  # blank columns, in whose time a row's last marks are written before its first is read
_PADDING = (0, 1, 1, _MARGIN)
_CHAMFERS = {"l1": (1, 2), "c": (1, 1), "l2": (0.955, 1.3693)}  # a step straight, and diagonally

Facts = tuple[Pixels, ...]


class _Runs(NamedTuple):
    """A row's pixels, and at the start of each run, whether it is its group's first and last."""

    mask: Pixels
    first: Pixels
    last: Pixels

    @property
    def starts(self) -> Pixels:
        return _starts(self.mask)


def _before(image: Pixels, rows: int = 0, columns: int = 1) -> Pixels:
    return offset(image, -rows, -columns, border="constant", value=0)


def _starts(mask: Pixels) -> Pixels:
    starts: Pixels = mask & ~_before(mask)
    return starts


def _stack_size(like: Pixels) -> int:
    """A bracket takes at least four columns."""
    return 1 << int(bounds(coordinates(like)[1])[1] // 4).bit_length()


def _top(opens: Pixels, closes: Pixels) -> Pixels:
    """The innermost open bracket's place in a stack. One that closes here still counts."""
    kind = UInt(max(_stack_size(opens).bit_length() - 1, 1))
    return wrap(recur(lambda depth: wrap(depth + (opens - closes), kind), dx=-1) + closes, kind)


def _follow_groups(
    mask: Pixels, own: Facts, kinds: tuple[Type, ...], merge: Callable[[Facts, Facts], Facts]
) -> tuple[_Runs, Facts, Pixels, Facts]:
    """Gathers each pixel's `own` facts over its region. Zeros must be the facts of no pixels.

    Returns the row above, and its groups' facts so far, at the start of each one's last run. Then
    whether a region has just ended, in the row above, and its facts.
    """
    x, above = coordinates(mask)[1], _before(mask, 1, 0)
    width, place = bounds(x)[1] + 1, UInt(bounds(x)[1].bit_length())
    marks = [Memory(width, k, distance=_MARGIN, cleared=False) for k in (_FLAG, (_FLAG, *kinds))]
    starts_next = _starts(offset(mask, -1, 1, border="constant", value=0))
    first_next = marks[0].read(x + 1, when=starts_next)
    _, first = recur(lambda was: (first_next, was[0]), dx=-1, initial=(False, False))
    last, *carried = marks[1].read(x, when=_starts(above))
    upper, starts = _Runs(above, first, last), _starts(mask)

    opens, closes, continues = first & ~last, last & ~first, upper.starts & ~first
    links, top = Memory(_stack_size(mask), _FLAG, cleared=False), _top(opens, closes)
    link = links.read(top, when=closes)

    def joining(before: Facts) -> Facts:
        """Whether the column is in a blob, and of the innermost open group; then the last's.

        Columns with a pixel in either row touch, and make up a blob. One that would be taken off
        the stack straight after it was put there goes on instead, which gives the stack time.
        """
        in_blob = above | mask | before[1] & starts_next & ~first_next
        return in_blob, where(closes, link, (before[1] | opens | continues) & in_blob), *before[:2]

    in_blob, _, was_in_blob, was_joined = recur(joining, dx=-1, initial=(False,) * 4)
    links.write(top, was_joined, when=opens)
    blob_ended = was_in_blob & ~in_blob

    # A blob's facts wait on the stack, with where its group's first and last runs start below.
    waiting = Memory(_stack_size(mask), (_FLAG, place, place, *kinds), distance=2, cleared=False)
    taken = waiting.read(top, when=continues & ~was_joined)
    added = merge(taken[3:], merge((*(where(mask, each, 0) for each in own),), (*carried,)))
    goes_on, count = where(inside(0, -1, mask), was_in_blob, False), len(taken)

    def gathering(before: Facts) -> Facts:
        """The blob with this column, and then as it was without."""
        had_run = where(goes_on, before[0], False)
        leftmost = where(taken[0], taken[1], where(had_run, before[1], x))
        rightmost = where(starts, x, where(had_run, before[2], taken[2]))
        facts = map(partial(where, goes_on), merge(before[3:count], added), added)
        return had_run | taken[0] | starts, leftmost, rightmost, *facts, *before[:count]

    blob = recur(gathering, dx=-1, initial=(False, *[0] * (count - 1)) * 2)[count:]
    waiting.write(top, blob, when=blob_ended & was_joined)

    has_run, leftmost, rightmost, *facts = blob
    complete = blob_ended & ~was_joined
    writes = starts | complete & has_run
    marks[0].write(where(starts, x, leftmost), ~starts, when=writes)
    marked = (~starts, *(where(starts, 0, each) for each in facts))
    marks[1].write(where(starts, x, rightmost), marked, when=writes)
    return upper, (*carried,), complete & ~has_run, (*facts,)


def connected_components(mask: Pixels, *, limit: int = 4096) -> Pixels:
    """A list of x, y, width, height and area, of each region of pixels that are not zero.

    A region is listed in the row after its last, so the list is in the order of their bottoms.
    """
    require_grey(mask)
    padded = pad(mask != 0, _PADDING)
    y, x = coordinates(padded)
    x -= 1
    height, width = (bounds(side)[1] for side in frame_size(mask))
    row, column = UInt(height.bit_length()), UInt(width.bit_length())
    area = UInt((height * width).bit_length())

    def merge(a: Facts, b: Facts) -> Facts:
        return *map(maximum, a[:3], b[:3]), wrap(a[3] + b[3], area)

    # The least row and column are the greatest of their complements, for which zero is neutral.
    own = ~wrap(x, column), ~wrap(y, row), wrap(x, column), padded
    *_, ended, (left, top, right, count) = _follow_groups(
        padded, own, (column, row, column, area), merge
    )
    left, top = ~left.astype(column), ~top.astype(row)
    size = {"width": wrap(right - left + 1, column), "height": wrap(y - top, row)}
    return emit(record(x=left, y=top, **size, area=count.astype(area)), when=ended, limit=limit)


def hysteresis(weak: Pixels, strong: Pixels) -> Pixels:
    """Whether a `weak` pixel is connected, by weak ones, to one that is also `strong`.

    A pass downward finds the groups, and a pass upward tells each of them how its region ended.
    """
    height, width = frame_size(weak)
    is_weak, is_strong = pad(record(weak=weak != 0, strong=strong != 0), _PADDING)
    runs, [seeded], *_ = _follow_groups(
        is_weak, (is_strong,), (_FLAG,), lambda a, b: (a[0] | b[0],)
    )
    mask, first, last, seeded = flip(record(**runs._asdict(), seeded=seeded), "y")
    y, x = canvas((height, width))
    return sample(_settled(_Runs(mask, first, last), seeded), height - y, x + 1)


def _settled(runs: _Runs, seeded: Pixels) -> Pixels:
    """For the row before: a group is kept if it was `seeded`, or touches a kept pixel before it."""
    x = coordinates(seeded)[1]
    place = UInt(bounds(x)[1].bit_length())
    verdicts = Memory(bounds(x)[1] + 1, _FLAG, distance=_MARGIN - 4, cleared=False)

    # A group's verdict is at its first run, and a stack hands it on to the others.
    old = _Runs(*(_before(each, 1, 0) for each in runs))
    handed, top = (
        Memory(_stack_size(x), _FLAG, cleared=False),
        _top(old.first & ~old.last, old.last & ~old.first),
    )
    verdict = verdicts.read(x, when=old.first)
    handed.write(top, verdict, when=old.first & ~old.last)
    verdict |= handed.read(top, when=old.starts & ~old.first)
    kept = recur(
        lambda k: (verdict | k[0] & old.mask, *k[:2]), dx=-1, initial=(False, False, False)
    )

    # This row follows a column behind, so as to see the kept pixel to its right too.
    new, seeded = _Runs(*map(_before, runs)), _before(seeded)
    found = Memory(_stack_size(x), (_FLAG, place), cleared=False)
    top = _top(new.first & ~new.last, new.last & ~new.first)
    so_far, home = found.read(top, when=new.starts & ~new.first)
    touched = so_far | seeded | new.mask & (kept[0] | kept[1] | kept[2])

    def along(run: Facts) -> Facts:
        fresh = touched, where(new.first, wrap(x - 1, place), home), new.last, top
        return (*map(lambda a, b: where(new.starts, a, b), fresh, (run[0] | touched, *run[1:])),)

    is_kept, home, is_last, level = recur(along, dx=-1, initial=(False, 0, False, 0))
    ends = new.mask & ~runs.mask
    found.write(level, (is_kept, home), when=ends & ~is_last)
    verdicts.write(home, is_kept, when=ends & is_last)
    own: Pixels = kept[0]
    return own


def distance_transform(
    mask: Pixels, metric: Literal["l1", "l2", "c"] = "l2", *, limit: int = 255
) -> Pixels:
    """How far each pixel is from one that is zero, up to `limit`, by OpenCV's 3x3 steps."""
    require_grey(mask)
    require_one_of(_CHAMFERS, metric, "metric")
    fraction = 8 * (metric == "l2")
    straight, diagonal = (fixed(each, fraction) for each in _CHAMFERS[metric])
    kind = Fixed(limit.bit_length() + fraction, fraction, signed=False)

    def sweep(start: Pixels, side: int) -> Pixels:
        def step(beside: Pixels, above: Pixels, left: Pixels, right: Pixels) -> Pixels:
            from_above = minimum(start, above + straight, minimum(left, right) + diagonal)
            return minimum(from_above, beside + straight)

        taps = [(0, side), (-1, 0), (-1, -1), (-1, 1)]
        return flip(recur(step, taps=taps, initial=limit).astype(kind), "y")

    return sweep(sweep(where(mask, limit, 0), -1), 1)
