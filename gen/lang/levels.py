"""Passes over the levels of a pyramid, with the images and the state in off-chip memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import prod
from typing import Any, NamedTuple

import numpy as np
from amaranth.hdl import Shape
from amaranth.lib import data

from rasterloom.gen.backends.amaranth.chaining import numbered
from rasterloom.gen.ir import DatapathError, Expr, leaves, symbols
from rasterloom.gen.ir.frames import WHOLE, Anchor, Called, Passes, Stage
from rasterloom.gen.lang.anchoring import anchored
from rasterloom.gen.lang.axes import unstack
from rasterloom.gen.lang.context import current, trace, tracing
from rasterloom.gen.lang.elements import elementwise, lift
from rasterloom.gen.lang.library import where
from rasterloom.gen.lang.pixels import Pixels
from rasterloom.gen.lang.spatial import correlate, downsample
from rasterloom.gen.lang.stages import like, results_of, sealed, watched_since
from rasterloom.gen.lang.types import Type, checked_type, output_type, whole_number
from rasterloom.hdl.memory.pyramid import pass_settings

MOST_LEVELS, MOST_TIMES = 10, 1024
_FULL, _HALF = Anchor(0, WHOLE), Anchor(1, WHOLE)
_BINOMIAL = np.outer((1, 4, 6, 4, 1), (1, 4, 6, 4, 1))


class Pass(NamedTuple):
    """Which pass a step is in. Each field is a value that holds for the whole pass."""

    level: Pixels  # how often the images have been halved
    number: Pixels  # from 0 at each level
    first: Pixels  # of all, at the coarsest level
    last: Pixels  # of all, at level 0


def coarse_to_fine(
    step: Callable[[Any, Any, Pass], Any],
    images: Any,
    state: Type | tuple[Type, ...],
    *,
    levels: int = 1,
    times: int | Sequence[int] = 1,
    initial: Any = 0,
    smaller: Callable[[Any], Any] | None = None,
    larger: Callable[[Any], Any] | None = None,
) -> Any:
    """What `step(images, state, at)` returns in the last of its passes over a pyramid of `images`.

    One copy of `step` is built, and the levels and the state lie in off-chip memory. On arrays:

        pyramid = [images]
        while len(pyramid) < levels:
            pyramid.append(smaller(pyramid[-1]))
        state = initial
        for level in reversed(range(levels)):
            if level < levels - 1:
                state = larger(each pixel of state as a square, cut to this level's size)
            for number in range(times[level]):
                state = step(pyramid[level], state, Pass(level, number, first, last))

    `images` is one image or a tuple. `state` is the state's type, such as `i16[2]`, or a tuple of
    types. `step` sees frames of the level's size, and returns values that fit those types. In a
    tuple, further results may follow them, which are not stored. `times` is one number, or one for
    each level from level 0. `initial` is a value like the state, or a function of the images.
    `smaller` must `downsample` once, and by default blurs by 1, 4, 6, 4, 1 before that.
    """
    current()  # Outside a kernel, an image would pass for one pixel's array.
    counts, kinds = _counts(levels, times), [*map(checked_type, _parts(state))]
    given = [*map(_typed, _parts(images))]
    if not kinds or not given:
        raise DatapathError("coarse_to_fine() needs an image and a state; fill the empty tuple")
    formats = [checked_type(unstack(each).declared) for each in given]
    pixel, stored = _layout(formats), _layout(kinds)
    inputs, earlier = leaves(symbols(pixel, "pixel")), leaves(symbols(stored, "late"))
    remaining, first_probe = iter(inputs), len(trace().probes)
    seen = _formed(images, [like(each, remaining) for each in given])

    halves = []
    if len(counts) > 1:
        halved = smaller(seen) if smaller else _formed(images, [*map(_halved, _parts(seen))])
        halves = [(_flat(_fitted(halved, formats, "smaller", _HALF)), _HALF)]

    switches = vars(symbols(pass_settings(counts), "settings", steady=True))
    level, number, first, last, enlarges = (
        Pixels(each, None, bits=1 if place > 1 else None)
        for place, each in enumerate(switches.values())
    )
    known = [*_read(kinds, iter(earlier))]
    if larger and len(counts) > 1:
        known = _chosen(enlarges, _fitted(larger(_formed(state, known)), kinds, "larger"), known)
    start = initial(seen) if callable(initial) else initial
    start = start if isinstance(start, tuple) else (start,) * len(kinds)
    known = _chosen(first, _fitted(start, kinds, "initial"), known)

    with tracing(replace(current(), control="axi-lite")):  # Its frames change size in any case.
        returned = step(seen, _formed(state, known), Pass(level, number, first, last))
    parts = _parts(returned)
    parts[: len(kinds)] = _fitted((*parts[: len(kinds)],), kinds, "the step")
    watched = watched_since(first_probe)
    results = [*map(unstack, parts), *watched.values()]
    if any(each.anchor != _FULL for each in results):
        raise DatapathError("the step must return images of the size that it was given")
    (values, *reduced), geometry = sealed([(_flat(results), _FULL), *halves], [*inputs, *earlier])
    if inner := next((n for n in geometry.nodes if isinstance(n.detail, Called)), None):
        message = "a step cannot hold a stage; call that before or after coarse_to_fine()"
        raise DatapathError(message, inner.source)
    if geometry.input_stride > 1:
        raise DatapathError("a step cannot upsample() beyond its level's size; use larger=")

    least = [(side - 1 << len(counts) - 1) + 1 for side in geometry.least_size]
    passes = Passes(counts, stored, numbered(reduced[0]) if reduced else None)
    stage = Stage("pyramid", 0, least, pixel, numbered(values), passes=passes)
    operands = [anchored(value, _FULL) for value in _flat([*map(unstack, given)])]
    outer = results_of(stage, operands, parts, watched, first_probe)
    for new, old in zip(outer, _parts(returned), strict=True):
        new.fields = lift(old).fields
    return _formed(returned, outer)


def _counts(levels: int, times: Any) -> tuple[int, ...]:
    """The passes of each level."""
    if not 1 <= whole_number(levels, "levels=") <= MOST_LEVELS:
        raise DatapathError(f"levels={levels} is out of range; use 1 to {MOST_LEVELS}")
    listed = times if isinstance(times, list | tuple | range | np.ndarray) else [times] * levels
    counts = tuple(whole_number(each, "times=") for each in listed)
    if len(counts) != levels:
        raise DatapathError(f"times= has {len(counts)} numbers; give one, or {levels}")
    if min(counts) < 1 or max(counts) > MOST_TIMES:
        raise DatapathError(f"times={times} is out of range; use 1 to {MOST_TIMES:,}")
    return counts


def _parts(value: Any) -> list[Any]:
    return [*value] if isinstance(value, tuple) else [value]


def _formed(model: Any, parts: Sequence[Any]) -> Any:
    """The inverse of `_parts(model)`. A named tuple keeps its names."""
    return getattr(model, "_make", tuple)(parts) if isinstance(model, tuple) else parts[0]


def _typed(image: Any) -> Pixels:
    """With the type in which it is stored: its own, or else the narrowest."""
    (pixels := lift(image)).require_numbers()
    if pixels.anchor != _FULL:
        raise DatapathError(
            "coarse_to_fine() takes whole images of the inputs' size; for halved ones, call it "
            "inside separately()"
        )
    return pixels.astype(output_type([*pixels.values.flat], pixels.declared))


def _layout(kinds: Sequence[Type]) -> data.StructLayout:
    shapes = [Shape(kind.bits, kind.signed) for kind in kinds for _ in range(prod(kind.shape))]
    return data.StructLayout({f"n{index}": shape for index, shape in enumerate(shapes)})


def _flat(images: Sequence[Pixels]) -> list[Expr]:
    return [value for each in images for value in each.values.flat]


def _read(kinds: Sequence[Type], integers: Iterator[Expr]) -> Iterator[Pixels]:
    for kind in kinds:
        values = [next(integers).scaled(kind.fraction) for _ in range(prod(kind.shape))]
        yield Pixels(np.array(values, object).reshape(kind.shape), 0, declared=kind)


def _chosen(flag: Pixels, new: Sequence[Pixels], old: Sequence[Pixels]) -> list[Pixels]:
    pairs = zip(new, old, strict=True)
    return [where(flag, a, b).astype(checked_type(b.declared)) for a, b in pairs]


def _fitted(given: Any, kinds: Sequence[Type], who: str, size: Anchor = _FULL) -> list[Pixels]:
    """What is to be stored, in its types. One number stands for a whole array."""
    parts, wanted = _parts(given), ", ".join(map(repr, kinds))
    if len(parts) != len(kinds) or any(each is None for each in parts):
        raise DatapathError(f"{who} must give one value for each of {wanted}")
    fitted = []
    for pixels, kind in zip(map(unstack, parts), kinds, strict=True):
        if pixels.shape not in ((), kind.shape):
            raise DatapathError(f"{who} gives the shape {pixels.shape}; give that of {kind}")
        if pixels.anchor != size:
            cure = "downsample() them once" if size.level else "keep the size"
            raise DatapathError(f"{who} gives images of another size; {cure}, with a border")
        whole = pixels.rearranged(np.broadcast_to(pixels.values, kind.shape))
        fitted.append(whole.astype(kind))
    return fitted


def _halved(image: Pixels) -> Pixels:
    sums = correlate(image, _BINOMIAL, border="replicate") / int(_BINOMIAL.sum())
    return downsample(elementwise(lambda mean, own: mean.round(own.fraction), sums, image))
