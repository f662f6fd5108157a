"""Arrays of constants or of registers that a pixel indexes. The large ones are memories."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rasterloom.gen.ir import Expr, Range, pick, variable
from rasterloom.gen.ir.along import Stack, index
from rasterloom.gen.ir.expr import LARGEST_TABLE, align, apply
from rasterloom.gen.ir.frames import with_stages
from rasterloom.gen.ir.graph import Node, Op, Part, rewrite
from rasterloom.hdl.axi.settings import Setting

_LARGEST_CHOICE = 32  # entries; a multiplexer of more is larger than a table
_FEWEST_WORDS = 8  # for which a multiplier gets a RAM of its own


def register_names(setting: Setting) -> list[str]:
    """What the graph calls each of a setting's numbers."""
    name, is_array = f"settings.{setting.name}", isinstance(setting.reset, tuple)
    return [f"{name}.{n}" for n in range(np.size(setting.reset))] if is_array else [name]


def registers(setting: Setting) -> dict[str, Expr]:
    """Each of those numbers, by its name."""
    names, bounds = register_names(setting), Range(setting.values[0], setting.values[-1])
    return {each: variable(each, bounds, steady=True).scaled(setting.fraction) for each in names}


def indexed(at: Expr, *entries: Expr) -> Expr:
    """The entry `at` a position that changes from pixel to pixel."""
    raw, fraction = align(*entries)
    if part := _part([each.node for each in raw]):
        return apply(Op.LOADED, [at], raw[0].range, part).scaled(fraction)
    chosen, constants = pick(at, entries), tuple(each.constant for each in raw)
    if None in constants or not _LARGEST_CHOICE < len(raw) <= LARGEST_TABLE:
        return chosen
    lo, hi = chosen.range
    rows = tuple(min(max(each.range.lo, lo), hi) for each in raw[: 1 << at.range.width])
    return apply(Op.TABLE, [at], chosen.range, rows).scaled(fraction)


def _part(nodes: Sequence[Node]) -> Part | None:
    """If they are registers of one array, a power of two apart, from near its start."""
    if any(each.op is not Op.SETTING or each.detail.count(".") != 2 for each in nodes):
        return None
    names, places = zip(*(each.detail.rsplit(".", 1) for each in nodes), strict=True)
    first, *rest = map(int, places)
    step = rest[0] - first if rest else 1 << 16
    even = step > first and rest == [*range(first + step, first + step * len(nodes), step)]
    if len({*names}) > 1 or not even or step.bit_count() > 1:
        return None
    return Part(names[0], first, step, len(nodes))


def indexed_by_cycle(roots: list[Node]) -> list[Node]:
    """The graph in which a folded sum that takes an array's registers in turn indexes that."""

    def read(node: Node, _: Node) -> Node:
        if not isinstance(node.detail, Stack) or len(node.operands) < _FEWEST_WORDS:
            return node
        if not (part := _part(node.operands[: len(node.operands) - node.detail.spare])):
            return node
        return apply(Op.LOADED, [index(*node.detail.axes)], node.range, part).node

    return rewrite(roots, read)


def placed(roots: list[Node], settings: Sequence[Setting]) -> tuple[Setting, ...]:
    """The settings, with those in RAM that are large arrays, and are only ever indexed."""
    nodes, lengths = with_stages(roots), {f"settings.{s.name}": np.size(s.reset) for s in settings}
    parts = [node.detail for node in nodes if node.op is Op.LOADED and node.detail.name in lengths]
    names = {each.name for each in parts if lengths[each.name] > _LARGEST_CHOICE}
    names -= {node.detail.rpartition(".")[0] for node in nodes if node.op is Op.SETTING}
    # A memory takes every write at its step, so one that stopped short would wrap round.
    names -= {name for name, first, step, depth in parts if first + step * depth < lengths[name]}
    return tuple(replace(s, in_ram=s.in_ram or f"settings.{s.name}" in names) for s in settings)
