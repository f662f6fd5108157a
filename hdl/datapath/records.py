"""Carries nested values between a stream's payload and a datapath."""

from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from amaranth.hdl import Shape, Value
from amaranth.lib import data

from rasterloom.hdl.datapath.expr import Expr, as_expr, unpack, variable
from rasterloom.hdl.datapath.graph import Range


class Record(SimpleNamespace):
    """Named values: each an `Expr`, a list, or another record."""


def trace(payload: Any, shape: Any, name: str, wires: dict[str, Value], *, steady: bool) -> Any:
    """Graph inputs in the image of `payload`. `wires` learns where each comes from.

    A field whose shape is a `range` keeps those bounds.
    """
    if isinstance(shape, data.Layout):
        fields = {
            key: trace(payload[key], field.shape, f"{name}.{key}", wires, steady=steady)
            for key, field in shape
        }
        if isinstance(shape, data.ArrayLayout):
            return list(fields.values())
        return Record(**{str(key): value for key, value in fields.items()})
    wires[name] = payload
    return variable(name, range_of(shape), steady=steady)


def range_of(shape: Any) -> Range:
    """The values of a plain shape."""
    if isinstance(shape, range):
        return Range(shape[0], shape[-1])
    cast = Shape.cast(shape)
    return Range.of_bits(cast.width, signed=cast.signed)


def layout_of(value: Any) -> Any:
    """The shape that holds a nested value, with the range of each leaf."""
    if isinstance(value, Record):
        return data.StructLayout({key: layout_of(each) for key, each in vars(value).items()})
    if isinstance(value, Sequence):
        return data.ArrayLayout(_widest([layout_of(each) for each in value]), len(value))
    lo, hi = as_expr(value).range
    return range(lo, hi + 1)


def _widest(shapes: list[Any]) -> Any:
    """One shape for all the elements of an array."""
    first = shapes[0]
    if isinstance(first, data.ArrayLayout):
        return data.ArrayLayout(_widest([each.elem_shape for each in shapes]), first.length)
    if isinstance(first, data.StructLayout):
        members: Mapping[str, Any] = first.members
        return data.StructLayout({k: _widest([s.members[k] for s in shapes]) for k in members})
    return range(min(each.start for each in shapes), max(each.stop for each in shapes))


def leaves(value: Any) -> list[Expr]:
    """Every `Expr` of a nested value, in order."""
    if isinstance(value, Record | Sequence):
        parts = vars(value).values() if isinstance(value, Record) else value
        return [leaf for part in parts for leaf in leaves(part)]
    return [as_expr(value)]


def places(payload: Any) -> list[Value]:
    """Where each of `leaves(value)` goes in a payload of `layout_of(value)`."""
    if isinstance(payload, data.View):
        return [place for key, _ in payload.shape() for place in places(payload[key])]
    return [payload]


def from_word(word: Expr, *, like: Any) -> Any:
    """The nested value in a word that was made by `pack(leaves(like))`."""
    fields = iter(unpack(word, [leaf.range for leaf in leaves(like)]))

    def rebuild(part: Any) -> Any:
        if isinstance(part, Record):
            return Record(**{key: rebuild(each) for key, each in vars(part).items()})
        if isinstance(part, Sequence):
            return [rebuild(each) for each in part]
        return next(fields).scaled(as_expr(part).fraction)

    return rebuild(like)
