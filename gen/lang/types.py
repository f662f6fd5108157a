"""The types of a kernel's inputs, outputs and run-time parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from math import isfinite, prod
from numbers import Integral, Real
from typing import Any

import numpy as np

from rasterloom.gen.ir import DatapathError, Expr, Range
from rasterloom.gen.ir.along import hull
from rasterloom.gen.ir.expr import align
from rasterloom.gen.ir.limits import require_budget, require_width
from rasterloom.gen.markup import bit_fields, notebook, table
from rasterloom.gen.tracebacks import UserFramesOnly
from rasterloom.hdl.video import Channel, rgb

LARGEST_BITS = 60


def whole_number(value: Any, what: str) -> int:
    """An argument that must be an integer of Python's or of NumPy's."""
    if not isinstance(value, Integral):
        raise DatapathError(f"{what} is a whole Python number, not {value!r}")
    return int(value)


def exact_numbers(value: Any) -> Any:
    """An array of Python's finite numbers. NumPy's own types would round a list's large ones."""
    require_budget(getattr(value, "size", 0))
    numbers = np.array(value, object)
    for index, each in np.ndenumerate(numbers):
        numbers[index] = each = each.item() if isinstance(each, np.generic) else each
        if not isinstance(each, Real):
            raise DatapathError(f"{each!r} is not a number or a pixel")
        if isinstance(each, float) and not isfinite(each):
            raise DatapathError(f"hardware has no {each}; use a finite number")
    return numbers


@dataclass(frozen=True)
class Type:
    """An integer of `bits`, over 2 ** `fraction`. Index it for several channels, as in `u8[3]`."""

    bits: int
    signed: bool = False
    fraction: int = 0
    shape: tuple[int, ...] = ()
    names: tuple[str, ...] = ()  # of the channels, which then lie in this order

    def __post_init__(self) -> None:
        for name in ("bits", "fraction"):
            object.__setattr__(self, name, whole_number(getattr(self, name), f"a type's {name}"))
        sides = tuple(whole_number(each, "a side of a type's shape") for each in self.shape)
        object.__setattr__(self, "shape", sides)
        if not 1 <= self.bits <= LARGEST_BITS:
            raise DatapathError(f"a type has 1 to {LARGEST_BITS} bits, not {self.bits}")
        require_width(abs(self.fraction))
        if min(sides, default=1) < 1:
            raise DatapathError(f"the shape {sides} holds no numbers; make each side 1 or more")

    @UserFramesOnly()
    def __getitem__(self, shape: int | tuple[int, ...]) -> "Type":
        return replace(self, shape=shape if isinstance(shape, tuple) else (shape,))

    @property
    def range(self) -> Range:
        """Of the underlying integer."""
        return Range.of_bits(self.bits, signed=self.signed)

    @property
    def unsigned_bits(self) -> int | None:
        """Its bits, if it is an unsigned integer."""
        return None if self.signed or self.fraction else self.bits

    @property
    def channels(self) -> tuple[Channel, ...]:
        """Its place in `tdata`. Three channels are taken for red, green and blue."""
        names = [f"c{n}" for n in range(prod(self.shape))] if self.shape else ["value"]
        plain = [Channel(n, at * self.bits, self.bits) for at, n in enumerate(self.names or names)]
        placed = rgb(self.bits) if self.shape == (3,) and not self.names else plain
        return tuple(replace(each, signed=self.signed, fraction=self.fraction) for each in placed)

    def __repr__(self) -> str:
        """As it is written."""
        return type_name(self.bits, self.signed, self.fraction) + f"{[*self.shape] or ''}"

    def _repr_html_(self) -> str:
        lo, hi, step = (Decimal(each) / Decimal(2) ** self.fraction for each in (*self.range, 1))
        facts = {"type": self, "range": f"{lo:g} to {hi:g}", "step": f"{step:g}"}
        return notebook(table(facts.items()), bit_fields(self.bits, self.signed, self.fraction))


def type_name(bits: int, signed: bool, fraction: int) -> str:
    if fraction:
        return f"Fixed({bits}, {fraction}{'' if signed else ', signed=False'})"
    return f"{'Int' if signed else 'UInt'}({bits})"


def checked_type(value: Any) -> Type:
    """An argument that must be a type."""
    if not isinstance(value, Type):
        raise DatapathError(
            f"{value!r} is not a pixel type; use u8, UInt(12), Fixed(16, 8) or such"
        )
    return value


def output_type(values: Sequence[Expr], declared: Type | None) -> Type:
    """That of an output: the one `declared`, or else the narrowest that holds its `values`."""
    if declared and declared.fraction < 0:
        message = f"a port cannot have the type {declared}; give it a fraction of 0 or more"
        raise DatapathError(message, values[0].node.source)
    if declared:
        return declared
    raw, fraction = align(*values)
    bounds = hull(raw)
    if bounds.width > LARGEST_BITS:
        message = (
            f"this output needs {bounds.width} bits, and {LARGEST_BITS} is the most; shift it right"
        )
        raise DatapathError(message, values[0].node.source)
    return Type(bounds.width, bounds.signed, fraction)


def UInt(bits: int) -> Type:  # noqa: N802
    return Type(bits)


def Int(bits: int) -> Type:  # noqa: N802
    return Type(bits, signed=True)


def Fixed(bits: int, fraction: int, *, signed: bool = True) -> Type:  # noqa: N802
    """`bits` in all, of which `fraction` are behind the point."""
    return Type(bits, signed, fraction)


u8, u16, i8, i16 = UInt(8), UInt(16), Int(8), Int(16)
