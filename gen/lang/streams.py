"""The language's words for endless streams of samples."""

from typing import Any

import numpy as np

from rasterloom.gen.ir import DatapathError, Expr, Range
from rasterloom.gen.ir.frames import WHOLE, Anchor, frame_op
from rasterloom.gen.ir.limits import require_budget
from rasterloom.gen.ir.streams import Decimated, Delayed
from rasterloom.gen.lang.anchoring import anchored
from rasterloom.gen.lang.context import current, trace
from rasterloom.gen.lang.elements import lift
from rasterloom.gen.lang.pixels import Pixels
from rasterloom.gen.lang.types import Type, checked_type, whole_number
from rasterloom.gen.tracebacks import UserFramesOnly

LONGEST_DELAY, LONGEST_HISTORY, MOST_DECIMATION = 1 << 16, 4096, 4096


class Stream(Type):
    """`Stream[i16]` is an endless stream of such samples, and `Stream[i16[2]]` one of I and Q."""

    def __class_getitem__(cls, sample: Type) -> "Stream":
        with UserFramesOnly():
            return cls(**vars(checked_type(sample)))

    def __repr__(self) -> str:
        return f"Stream[{super().__repr__()}]"


def delay(x: Any, n: int = 1) -> Pixels:
    """The stream `n` samples ago, and 0 before its first sample."""
    samples = _samples(x, "delay")
    n = _counted(n, "a delay", 0, LONGEST_DELAY)
    return samples.beside(_delayed(samples, [n])[0], declared=samples.declared, bits=samples.bits)


def history(x: Any, n: int) -> Pixels:
    """The last `n` samples, newest first, so that item k is `delay(x, k)`. Channels come last."""
    samples = _samples(x, "history")
    n = _counted(n, "a history's length", 1, LONGEST_HISTORY)
    require_budget(n * samples.size)
    return samples.rearranged(_delayed(samples, range(n)))


def decimate(x: Any, m: int) -> Pixels:
    """Every `m`th sample, from the first. Filter beforehand, or it aliases."""
    samples = _samples(x, "decimate")
    factor = (_level(samples) + 1) * _counted(m, "a decimation", 1, MOST_DECIMATION)
    if factor > MOST_DECIMATION:
        raise DatapathError(
            f"this decimates by {factor:,} in all, and {MOST_DECIMATION:,} is the limit; "
            "use two kernels"
        )

    def kept(value: Expr) -> Expr:
        return frame_op(Decimated(factor - 1), [value], value.range).scaled(value.fraction)

    values = np.frompyfunc(kept, 1, 1)(samples.values) if m > 1 else samples.values
    found = samples.beside(values, declared=samples.declared, bits=samples.bits)
    found.level = factor - 1
    return found


def earlier_samples(delays: Any, *, in_image: bool) -> list[tuple[int, int]]:
    """The taps of `recur(step, delay=delays)`. With `in_image`, it was also given an image's."""
    if not trace().endless:
        raise DatapathError("delay= is for streams of samples; in an image, give dy= and dx=")
    if in_image:
        raise DatapathError(
            "a stream has no rows or columns, and no end to bound a sum; use recur(step, delay=1)"
        )
    listed = np.ravel(np.array(1 if delays is None else delays, object)).tolist() or [0]
    return [(0, -_counted(each, "a recurrence's delay", 1, LONGEST_DELAY)) for each in listed]


def _counted(value: Any, what: str, least: int, most: int) -> int:
    if not least <= (number := whole_number(value, what)) <= most:
        raise DatapathError(f"{what} is {least} to {most:,} samples, not {number:,}")
    return number


def _samples(x: Any, word: str) -> Pixels:
    """A value that holds still is a stream at the inputs' rate."""
    current()
    if not trace().endless:
        raise DatapathError(
            f"{word}() is for streams of samples; declare the inputs as in Stream[i16], or for an "
            "image use offset(), window() and downsample()"
        )
    pixels = lift(x)
    samples = pixels.beside(pixels.values, declared=pixels.declared, bits=pixels.bits)
    samples.level = _level(pixels)
    return samples


def _level(samples: Pixels) -> int:
    return samples.level if isinstance(samples.level, int) else 0


def _delayed(samples: Pixels, delays: Any) -> Any:
    level, block = _level(samples), np.empty((len(delays), *samples.shape), object)
    for channel, value in np.ndenumerate(samples.values):
        source = anchored(value, Anchor(level, WHOLE))
        bounds = Range(min(value.range.lo, 0), max(value.range.hi, 0))
        for place, by in enumerate(delays):
            earlier = frame_op(Delayed(by, level), [source], bounds).scaled(value.fraction)
            block[place, *channel] = earlier if by else value
    return block
