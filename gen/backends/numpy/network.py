"""Runs a kernel's links on arrays, and its islands by whatever evaluates their graphs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from rasterloom.gen.backends.numpy.frames import evaluate_frames
from rasterloom.gen.backends.numpy.numbers import Array, integer_type
from rasterloom.gen.ir import DatapathError, Expr
from rasterloom.gen.ir.frames import Grid
from rasterloom.gen.ir.links import Accumulation, FrameDelay, Gather, Hold, Link, Listing, Sent
from rasterloom.gen.passes.geometry import Pair
from rasterloom.gen.passes.network import INPUT_SIDES, Island, Network, with_input_sides

# An island's outputs, given its inputs and settings by name, and its size.
Program: TypeAlias = Callable[[Mapping[str, Any], Pair], Sequence[Array]]
# What a frame leaves for the next. It is empty after reset, and for a new size.
State: TypeAlias = dict[str, Any]


def graphs(island: Island) -> list[list[Expr]]:
    """The values of each of its sinks, ready for a backend."""
    nodes = iter(with_input_sides(island.roots) if island.grid else island.roots)
    return [[Expr(next(nodes)) for _ in sink.values] for sink in island.sinks]


def size_of(sides: Sequence[Expr], given: Mapping[str, Any], inputs: Pair) -> Pair:
    """The value of these `sides`, for the settings that are `given` and the `inputs`' size."""
    if None not in (known := [each.constant for each in sides]):
        return known[0] or 0, known[1] or 0
    own = [Expr(each) for each in with_input_sides([each.node for each in sides])]
    [found] = evaluate_frames(
        [own], {**given, **dict(zip(INPUT_SIDES, inputs, strict=True))}, (1, 1)
    )
    height, width = found.ravel().tolist()
    return height, width


def run_network(
    network: Network,
    programs: Mapping[Island, Program],
    given: Mapping[str, Any],
    size: Pair,
    state: State,
) -> list[Array]:
    """Each output for one frame, which also leaves its `state` for the next."""
    given = {**given, **dict(zip(INPUT_SIDES, size, strict=True))}
    sizes: dict[Grid | None, Pair] = {None: size}
    sizes |= {grid: size_of(grid.sides, given, size) for grid in network.grids}
    kept = [each for each in network.links.values() if isinstance(each, FrameDelay | Hold)]
    for each in kept:
        given |= _remembered(each, state.get(each.name), sizes)

    sent: dict[Sent, Array] = {}
    pending = [each for each in network.links.values() if each not in kept]
    for island in network.islands:
        sent |= zip(island.sinks, programs[island](given, sizes[island.grid]), strict=True)
        for link in [each for each in pending if all(root in sent for root in each.roots)]:
            pending.remove(link)
            results = _results(link, *(sent[root] for root in link.roots))
            given |= _named(link, results)
            sizes[link.grid] = results[0].shape
    state |= {each.name: sent[each.sent] for each in kept}
    return [
        _as_one_row(sent[each]) if network.limit_of(each) else sent[each]
        for each in network.outputs.values()
    ]


def _named(link: Link, values: Sequence[Any]) -> dict[str, Any]:
    return {each.node.detail: value for each, value in zip(link.results, values, strict=True)}


def _remembered(link: Link, frame: Array | None, sizes: Mapping[Grid | None, Pair]) -> Any:
    known = frame is not None
    if isinstance(link, FrameDelay):
        flag = np.full(sizes[link.grid], int(known))
        planes = [flag] * len(link.sent.values) if frame is None else np.moveaxis(frame, -1, 0)
        return _named(link, [flag, *planes])
    assert isinstance(link, Hold)
    if not link.cells:
        numbers = [0] * len(link.sent.values) if frame is None else frame.ravel().tolist()
        return _named(link, [known, *numbers])
    words, offset = np.zeros(link.cells, object), 0
    for number, field in enumerate(link.fields if known else ()):
        words |= (
            np.asarray(frame)[..., number].ravel().astype(object) & (1 << field.width) - 1
        ) << offset
        offset += field.width
    return _named(link, [known]) | {f"{link.table}.{n}": word for n, word in enumerate(words)}


def _results(link: Link, sent: Array, *asked: Array) -> list[Array]:
    if isinstance(link, Gather):
        return _gathered(link, sent, *asked)
    rows = sent.reshape(-1, sent.shape[-1])
    picked = rows[rows[:, 0] != 0]
    assert link.grid
    if isinstance(link, Accumulation):
        return [each.reshape(link.grid.largest) for each in _accumulated(link, picked[:, 1:])]
    assert isinstance(link, Listing)
    marker = np.zeros_like(rows[:1, 1:])
    marker[0, 0] = len(picked) > link.limit or rows[:, 1].any()
    items = np.vstack([picked[: link.limit, 1:], marker])
    return [np.repeat(each[:, None], link.grid.largest[1], axis=1) for each in items.T]


def _accumulated(link: Accumulation, rows: Array) -> list[Array]:
    assert link.grid
    combine = {"sum": np.add, "min": np.minimum, "max": np.maximum}[link.combine]
    tables, kind = [], integer_type([each.node for each in link.results])
    for values, empty, result in zip(rows.T[1:], link.empty, link.results, strict=True):
        table = np.full(np.prod(link.grid.largest), empty, kind)
        combine.at(table, rows[:, 0].astype(np.intp), values.astype(kind))
        lo, hi = result.range
        tables.append(np.where((table < lo) | (table > hi), (table - lo & hi - lo) + lo, table))
    return tables


def _gathered(link: Gather, stored: Array, asked: Array) -> list[Array]:
    y, x, down, across = np.moveaxis(asked[..., : Gather.PLACE].astype(np.intp), -1, 0)
    if link.in_order and ((y != y[:, :1]).any() or (np.diff(y[:, 0]) < 0).any()):
        message = "y must be the same along a row, and never fall; leave in_order out"
        raise DatapathError(message, link.source)
    corners = np.ndindex((2, 2) if link.square else (1, 1))
    taps = [stored[y + lower * down, x + right * across] for lower, right in corners]
    found = (tap[..., n] for n in range(stored.shape[-1]) for tap in taps)
    return [*np.moveaxis(asked[..., Gather.PLACE :], -1, 0), *found]


def _as_one_row(items: Array) -> Array:
    """A list as its port has it. The last channel, which says if items were lost, comes first."""
    row = items[:, 0, :-1].copy()
    row[-1] = 0
    row[-1, 0] = items[-1, 0, -1]
    return row[None]
