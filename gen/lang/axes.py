"""Named axes. A value has one by being made from it, and loses it in a reduction."""

from collections.abc import Callable, Sequence
from functools import partial
from math import prod
from typing import Any, NoReturn, cast

import numpy as np

from rasterloom.gen import ir
from rasterloom.gen.ir import DatapathError, Expr, Range
from rasterloom.gen.ir.along import Reduction, elements, index, reduced, slid, stacked, taken
from rasterloom.gen.ir.graph import Axis, axes_of
from rasterloom.gen.ir.limits import require_budget
from rasterloom.gen.lang.anchoring import anchored
from rasterloom.gen.lang.context import trace
from rasterloom.gen.lang.elements import elementwise, lift, stack
from rasterloom.gen.lang.pixels import METHODS, Pixels, checked_axis
from rasterloom.gen.lang.promotion import common_bits
from rasterloom.gen.lang.types import whole_number

LONGEST_AXIS = 4096
_OF_LIST: dict[Reduction, Callable[[list[Expr]], Expr]] = {
    "sum": ir.total,
    "min": lambda values: ir.minimum(*values),
    "max": lambda values: ir.maximum(*values),
    "argmin": lambda values: ir.argmin(values)[1],
}


class NamedAxis(Pixels):
    """What `axis` gives. As a value, it is the position along that axis, of this `length`."""

    length: Any

    def __init__(self, named: Axis) -> None:
        super().__init__(index(named), None, spans=[named])
        self.named, self.length = named, named.size

    def __len__(self) -> int:
        return self.named.size

    def __repr__(self) -> str:
        return f"<axis {self.named.name} of {len(self)}>"

    def _is_no_number(self, *_: Any, **__: Any) -> NoReturn:
        name = self.named.name
        raise DatapathError(
            f"the axis {name} is all of its positions at once; for `array[{name}]` write "
            f"along(array, {name}), and for an array's own axis, unstack(value, {name})"
        )

    __index__ = __iter__ = __array__ = _is_no_number

    def reduced(self, pixels: Pixels, kind: Reduction) -> Pixels:
        of_image = partial(reduced, axis=self.named, kind=kind)
        bits = pixels.bits if kind in ("min", "max") else None
        return self._dropped(self._over(pixels, of_image, _OF_LIST[kind], bits=bits))

    def _dropped(self, result: Pixels) -> Pixels:
        result.spans -= self.spans
        return result

    def shifted(self, pixels: Pixels, by: Any, fill: Any) -> Pixels:
        """`pixels.shift(self, by, fill=fill)`."""
        by, fill = whole_number(by, "a shift along an axis"), pixels if fill is None else lift(fill)
        size = len(self)

        def of_lists(values: list[Expr], fills: list[Expr]) -> Expr:
            moved = [values[n + by] if 0 <= n + by < size else fills[n] for n in range(size)]
            return stacked(moved, [self.named])

        def of_image(value: Expr, beyond: Expr) -> Expr:
            return slid(value, self.named, by, beyond)

        moved = self._over(pixels, of_image, of_lists, fill, bits=common_bits([pixels, fill]))
        moved.spans |= self.spans
        return moved

    def taken(self, pixels: Pixels, position: Any) -> Pixels:
        """`pixels.at(self, position)`."""
        for each in (position := lift(position)).values.flat:
            if each.fraction or not Range(0, len(self) - 1).covers(each.range):
                raise DatapathError(
                    f"a position must be whole and in 0..{len(self) - 1}; clip() it"
                )
            if self.named in each.axes:
                raise DatapathError(f"this position changes along {self.named.name}; use .shift()")
        if pixels.level is None:
            found = elementwise(
                lambda value, at: ir.pick(at, elements(value, self.named)),
                *(pixels, position),
                bits=pixels.bits,
                folds=False,
            )
        else:
            found = self._over(
                pixels,
                lambda value, at: taken(value, self.named, at),
                lambda values, at: ir.pick(at[0], values),
                position,
                bits=pixels.bits,
            )
        return self._dropped(found)

    def _over(
        self,
        pixels: Pixels,
        of_image: Callable[..., Expr],
        of_lists: Callable[..., Expr],
        *others: Pixels,
        bits: int | None,
    ) -> Pixels:
        """What is the same at every pixel has no beats to be folded over, so it is written out."""
        whole = elementwise(lambda first, *_: first, pixels, *others, folds=False)
        require_budget(prod(each.size for each in named_axes(whole)))

        def result(value: Expr, *rest: Expr) -> Expr:
            if whole.level is None or whole.anchor is None or len(self) == 1:
                return of_lists(*(elements(each, self.named) for each in (value, *rest)))
            return of_image(anchored(value, whole.anchor), *rest)

        return elementwise(result, pixels, *others, bits=bits, folds=False)


def axis(name: str, size: Any = None) -> NamedAxis:
    """An axis of `size` positions, which `--unroll` knows by `name`.

    On buffers, the `size` may follow from other axes' `.length`; with none, it is a buffer's axis.
    """
    if trace().on_buffers:
        return cast(NamedAxis, METHODS["buffer_axis"](name, size))
    plain = isinstance(name, str) and name.isidentifier() and name.isascii() and name.islower()
    if not plain or size is None:
        raise DatapathError(
            f'an axis needs a name in lower case and a size, as in axis("d", 64), not {name!r}'
        )
    if name in ("x", "y"):
        raise DatapathError(f"{name} is the image's own axis; use another name")
    if not 1 <= whole_number(size, "an axis's size") <= LONGEST_AXIS:
        raise DatapathError(f"an axis has 1 to {LONGEST_AXIS:,} positions, not {size}")
    named = trace().axes.setdefault(name, NamedAxis(Axis(name, int(size)))).named
    if named.size != size:
        raise DatapathError(f"the axis {name} already has {named.size} positions; use another name")
    return NamedAxis(named)


def along(array: Any, *axes: NamedAxis | str) -> Pixels:
    """`array`, with its first axes turned into these named ones."""
    pixels, named = lift(array), [checked_axis(each).named for each in axes]
    sizes = tuple(each.size for each in named)
    if pixels.shape[: len(sizes)] != sizes or not sizes:
        raise DatapathError(f"the shape {pixels.shape} does not start with the axes' sizes {sizes}")
    if len({*named, *(had := named_axes(pixels))}) < len(named) + len(had):
        raise DatapathError("a value has each named axis once; make another with axis()")
    blocks = pixels.values.reshape(-1, *pixels.shape[len(sizes) :])
    values = np.empty(blocks.shape[1:], object)
    for at in np.ndindex(values.shape):
        values[at] = stacked([*blocks[:, *at]], named)
    found = pixels.rearranged(values)
    found.spans |= {*named}
    return found


def unstack(value: Any, *axes: NamedAxis | str) -> Pixels:
    """The inverse of `along`, but the array's new axes come last. With none given, it is all."""
    pixels = lift(value)
    declared = pixels.declared
    for each in map(checked_axis, axes or map(NamedAxis, named_axes(pixels))):
        require_budget(pixels.values.size * len(each))
        if isinstance(pixels.level, int):
            pixels = stack([each.taken(pixels, n) for n in range(len(each))], axis=-1)
        else:
            lists = [elements(one, each.named) for one in pixels.values.flat]
            pixels = pixels.rearranged(np.array(lists, object).reshape(*pixels.shape, -1))
            pixels.spans -= each.spans
        if declared:
            pixels = pixels.beside(pixels.values, declared=declared[pixels.shape])
    return pixels


def named_axes(pixels: Pixels) -> Sequence[Axis]:
    return sorted(pixels.spans.union(axes_of(each.node for each in pixels.values.flat)))


def require_unnamed(pixels: Pixels, what: str) -> Pixels:
    if axes := named_axes(pixels):
        raise DatapathError(
            f"{what} takes no value with the axis {axes[0].name}; unstack() it first"
        )
    return pixels
