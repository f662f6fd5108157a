"""What the words that make a link between graphs share: its name, its grid, and what it is sent."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeVar

import numpy as np

from rasterloom.gen.backends.numpy.network import size_of
from rasterloom.gen.ir import DatapathError, Expr, Range, as_expr, maximum
from rasterloom.gen.ir.frames import WHOLE, Anchor, Grid, sides
from rasterloom.gen.ir.graph import Op, described, reachable
from rasterloom.gen.ir.links import Link, Sent, read_by
from rasterloom.gen.lang.axes import require_unnamed
from rasterloom.gen.lang.context import current, trace
from rasterloom.gen.lang.elements import lift
from rasterloom.gen.lang.pixels import Pixels
from rasterloom.gen.lang.promotion import common_grid, common_level, common_margins
from rasterloom.gen.parameters import LARGEST_SIDE

_Link = TypeVar("_Link", bound=Link)


def linked(kind: type[_Link], what: str, **facts: Any) -> _Link:
    """A new link of this trace, for the word `what`."""
    current()
    if trace().endless or trace().on_buffers:
        raise DatapathError(f"{what} works on images, and not on streams or buffers")
    link = kind(name=f"{kind.__name__.upper()}{len(trace().links)}", **facts)
    trace().links.append(link)
    return link


def sent(values: Iterable[Expr], like: Sequence[Pixels]) -> Sent:
    """The integers of `values`, as an image of the size that those `like` them have together."""
    level, grid = common_level(like), common_grid(like)
    anchor = None if level == "frame" else Anchor(level or 0, common_margins(like), grid)
    return Sent([each.raw for each in values], anchor, grid)


def numbers(value: Any, what: str) -> Pixels:
    (pixels := require_unnamed(lift(value), what)).require_numbers()
    return pixels


def single(value: Any, what: str) -> Pixels:
    """An argument that must be one whole number at each pixel."""
    pixels = require_unnamed(lift(value), what)
    if pixels.shape or pixels.values.item().fraction:
        raise DatapathError(f"{what} is one whole number; index it, or .round() it")
    return pixels


def with_zero(bounds: Range) -> Range:
    return Range(min(bounds.lo, 0), max(bounds.hi, 0))


def remade(like: Pixels, integers: Iterable[Expr], grid: Grid | None) -> Pixels:
    """An image on `grid` of these `integers`, with the shape, the types and the names of `like`."""
    values = [new.scaled(old.fraction) for old, new in zip(like.values.flat, integers, strict=True)]
    facts: dict[str, Any] = {"declared": like.declared, "fields": like.fields, "bits": like.bits}
    return Pixels(np.array(values, object).reshape(like.shape), 0, grid=grid, **facts)


def grid_of(size: Any, kind: Literal["image", "table"] = "image") -> Grid | None:
    """That of this (height, width), which is None if it is the inputs'."""
    if not isinstance(size, tuple | list) or len(size) != 2:
        raise DatapathError(f"a size is (height, width), not {size!r}")
    rows, columns = map(_side, size)
    if current().control == "none" and not _has_register(rows, columns):
        rows, columns = map(as_expr, size_of((rows, columns), {}, current().frame))
    inputs = sides(Anchor(0, WHOLE), current().frame, frozen=current().control == "none")
    key = described([rows.node, columns.node])
    if kind == "image" and key == described([each.node for each in inputs]):
        return None
    return Grid(kind, key, (rows, columns))


def _has_register(*values: Expr) -> bool:
    return any(node.op is Op.SETTING for node in reachable(each.node for each in values))


def _side(length: Any) -> Expr:
    pixels = single(length, "a side of a size")
    side: Expr = pixels.values.item()
    if pixels.level is not None or read_by([side.node]):
        raise DatapathError("a size is made of numbers, registers and frame_size(), not of pixels")
    if side.range.hi < 1:
        raise DatapathError(f"a side of {side.range.hi} leaves no pixels; make it 1 or more")
    if side.range.hi > LARGEST_SIDE:
        raise DatapathError(
            f"this side may be {side.range.hi:,}, and {LARGEST_SIDE:,} is the limit; "
            "clip() it to the largest that you need"
        )
    return maximum(side, 1) if side.range.lo < 1 else side


def is_whole(pixels: Pixels) -> bool:
    """Whether it is an image that is neither halved nor short of a `valid` window's margins."""
    return pixels.level == 0 and pixels.margins == WHOLE
