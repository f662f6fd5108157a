"""Runs a graph of frames on NumPy arrays, bit for bit like the circuit.

A large window has thousands of values alive at once, so it is computed in strips of rows.
Only outputs, and the images that are read at other rows than their own, are ever held whole.

An image is shaped (rows, columns), and then has every named axis of the graph, with a length of 1
if it lacks that. A value that no pixel changes has only the named ones, or is an integer.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rasterloom.gen.backends.numpy.axes import along_axes, positions, wavefronts
from rasterloom.gen.backends.numpy.memories import in_raster_order
from rasterloom.gen.backends.numpy.numbers import Array, Numbers, checked
from rasterloom.gen.backends.numpy.stages import run_stage
from rasterloom.gen.ir import Expr, Range, frames
from rasterloom.gen.ir.along import Skew
from rasterloom.gen.ir.frames import COLUMNS, ROWS
from rasterloom.gen.ir.graph import Node, Op, reachable
from rasterloom.gen.ir.operators import compute
from rasterloom.gen.passes.geometry import Extent, Geometry, Pair
from rasterloom.gen.passes.recurrences import direction, taps, units
from rasterloom.gen.passes.sharing import share
from rasterloom.gen.passes.sums import expand_sums

_STRIP_NUMBERS = 1 << 24  # of all the values that are alive at once


def evaluate_frames(
    outputs: Sequence[Sequence[Expr]], given: Mapping[str, Any], size: tuple[int, int]
) -> list[Array]:
    """Each output, shaped (height, width, channels), from inputs and settings `given` by name."""
    roots = share(expand_sums([channel.node for output in outputs for channel in output]))
    for node in (each for each in reachable(roots) if each.op is Op.LOADED):
        node.op, node.detail = Op.TABLE, tuple(int(given[name]) for name in node.detail.names)
    machine, remaining = _Machine(roots, given, size), iter(roots)
    pictures = machine.pictures([[next(remaining) for _ in output] for output in outputs])
    return [each.astype(machine.type, copy=False) for each in pictures]


def _read_whole(node: Node) -> tuple[Node, ...]:
    """The operands of which the node needs more than its own row. They are its first."""
    match node.detail:
        case frames.Called() | frames.Ranked() | frames.Feedback():
            return node.operands
        case frames.Sample() | frames.Repeat() | frames.Square():
            return node.operands[:1]
        case frames.Shift(axis) if axis == ROWS:
            return node.operands
    return ()


class _Sweep(NamedTuple):
    """One pass over a frame of `size`. It computes `nodes`, and keeps the `targets` whole."""

    size: Pair
    nodes: list[Node]
    targets: set[Node]
    is_loop: bool = False


class _Machine(Numbers):
    def __init__(self, roots: list[Node], given: Mapping[str, Any], size: tuple[int, int]) -> None:
        super().__init__(geometry := Geometry(roots), given, size)
        self._results: dict[object, Any] = {}
        sweeps = self._sweeps(roots)
        reads = [{each for node in sweep.nodes for each in node.operands} for sweep in sweeps]
        ranked = (
            node.operands[0] for node in geometry.nodes if isinstance(node.detail, frames.Ranked)
        )
        uses = Counter([*roots, *ranked, *(each for read in reads for each in read)])
        for sweep, read in zip(sweeps, reads, strict=True):
            (self._recur if sweep.is_loop else self._sweep)(*sweep[:3])
            uses.subtract(read)
            for each in read & geometry.extents.keys():
                if not uses[each]:
                    self.whole.pop(each, None)

    def _sweeps(self, roots: Sequence[Node]) -> list[_Sweep]:
        geometry, depth = self._geometry, dict[Node, int]()
        kept, loops = {*roots}, []
        for unit in units(geometry.nodes):
            operands = {each for node in unit for each in node.operands} - {*unit}
            whole = operands if len(unit) > 1 else {*_read_whole(unit[0])}
            level = max([0, *(depth[each] + (each in whole) for each in operands)])
            depth |= dict.fromkeys(unit, level)
            kept |= whole
            loops += [unit] * (len(unit) > 1)
        looped = {node: number for number, unit in enumerate(loops) for node in unit}
        for node in geometry.nodes:
            leaves = (n for n in node.operands if n in looped and looped[n] != looped.get(node))
            kept |= {*leaves, *_read_whole(node)}

        # Of equally deep ones the loops come first, since the others may use their results.
        groups: dict[tuple[int, int, Pair], set[Node]] = defaultdict(set)
        for node in geometry.nodes:
            if isinstance(node.detail, frames.FrameSum):
                extent = geometry.extent_of(node.operands) or Extent()
                groups[depth[node], len(loops), extent.levels].add(node)
            elif node in kept and node in geometry.extents:
                levels = geometry.extents[node].levels
                groups[depth[node], looped.get(node, len(loops)), levels].add(node)

        sweeps, known = [], set(self.whole)
        order = {node: place for place, node in enumerate(geometry.nodes)}
        for (_, loop, levels), targets in sorted(groups.items()):
            needed, pending = set(targets), list(targets)
            while pending:
                node = pending.pop()
                written = [node.detail.write] if node.op is Op.READ else []
                fresh = {each for each in (*node.operands, *written) if each not in known} - needed
                needed |= fresh
                pending += fresh
            size, nodes = Extent(levels).size(*self._size), sorted(needed, key=order.__getitem__)
            sweeps.append(_Sweep(size, nodes, targets, loop < len(loops)))
            known |= targets
        return sweeps

    def _shape(self, node: Node) -> tuple[int, ...]:
        return tuple(each.size if each in node.axes else 1 for each in self._axes)

    def _image(self, node: Node, size: Pair) -> Array:
        """Room for a whole image. A volume takes no more bytes than it must."""
        lo, hi = node.range
        kind = np.min_scalar_type(min(lo, ~hi)) if node.axes else self.type
        return np.full((*size, *self._shape(node)), lo, kind)

    def _recur(self, size: Pair, nodes: Sequence[Node], targets: set[Node]) -> None:
        """A front of pixels that do not depend on each other moves over the frame."""
        if any(node.op is Op.READ for node in nodes):
            read = {each for node in nodes for each in node.operands} - {*nodes}
            found = in_raster_order(nodes, targets, {each: self.whole[each] for each in read}, size)
            self.whole |= {n: self._filled(v, size, plain=True) for n, v in found.items()}
            return
        self.whole |= {node: self._image(node, size) for node in targets}
        for y, x in wavefronts(size, taps(nodes), direction(nodes)):
            values: dict[Node, Any] = {}
            for node in nodes:
                operands = [
                    values[each] if each in values else self._at(each, y, x)
                    for each in node.inputs()
                ]
                if isinstance(node.detail, frames.Feedback):
                    values[node] = self._fed_back(node, y, x)
                else:
                    values[node] = self._pointwise(node, operands, y, x)
            for node in targets:
                self.whole[node][y, x] = values[node]

    def _at(self, node: Node, *place: Any) -> Any:
        """Some pixels of what is held whole."""
        if node not in self._geometry.extents:
            return self.whole[node]
        return self.whole[node][place].astype(self.type, copy=False)

    def _fed_back(self, node: Node, y: Array, x: Array) -> Any:
        [source], tap = node.operands, node.detail
        width = self.whole[source].shape[COLUMNS]
        return self._at(source, np.maximum(y + tap.rows, 0), np.clip(x + tap.columns, 0, width - 1))

    def _sweep(self, size: Pair, nodes: Sequence[Node], targets: set[Node]) -> None:
        last_use = {each: node for node in nodes for each in (node, *node.operands)}
        dying: dict[Node, list[Node]] = defaultdict(list)
        for node in nodes:
            dying[last_use[node]].append(node)
        alive = (
            np.cumsum([node.lanes - sum(n.lanes for n in dying[node]) for node in nodes]).max() + 1
        )
        step = max(_STRIP_NUMBERS // (int(alive) * size[COLUMNS]), 1)

        for node in targets:
            is_sum = isinstance(node.detail, frames.FrameSum)
            self.whole[node] = 0 if is_sum else self._image(node, size)
        for top in range(0, size[ROWS], step):
            rows = slice(top, min(top + step, size[ROWS]))
            values: dict[Node, Any] = {}
            for node in nodes:
                operands = [*self._operands(node, values, rows)]
                values[node] = value = self._strip(node, operands, rows, size)
                if isinstance(node.detail, frames.FrameSum):
                    self.whole[node] += value
                elif node in targets:
                    self.whole[node][rows] = value
                for each in dying[node]:
                    del values[each]

    def _operands(self, node: Node, values: Mapping[Node, Any], rows: slice) -> Iterator[Any]:
        whole = len(_read_whole(node)) if node.op is Op.FRAME else 0
        for place, each in enumerate(node.operands):
            if each in values and place >= whole:
                yield values[each]
            elif each in self._geometry.extents and place >= whole:
                yield self._at(each, rows)
            else:
                yield self.whole[each]

    def _strip(self, node: Node, operands: list[Any], rows: slice, size: Pair) -> Any:
        """The node's value in these `rows` of an image of `size`."""
        if node.op not in (Op.INPUT, Op.WITHIN, Op.FRAME, Op.PREVIOUS):
            return compute(node, operands)
        y, x = np.arange(rows.start, rows.stop)[:, None], np.arange(size[COLUMNS])
        shape = (len(y), len(x))
        if node.op is Op.INPUT:
            return self._filled(checked(node, self._given[node.detail][rows]), shape, plain=True)
        match node.detail:
            case frames.Feedback():
                return self._fed_back(node, y, x)
            case frames.Coordinate(axis):
                return self._filled((y, x)[axis], shape, plain=True)
            case frames.Inside(axis):
                return self._inside(node, self._filled((y, x)[axis], shape, plain=True), size[axis])
            case frames.Square(bounds=bounds):
                down, column = (self._plane(each, shape).astype(int) for each in operands[1:])
                square = _square(self._plane(operands[0], size), y + down, column, bounds=bounds)
                return self._filled(square, shape, plain=True)
            case frames.Sample():
                return self._filled(operands[0][2 * y[:, 0], ::2], shape)
            case frames.Repeat(axis) if axis == ROWS:
                return self._filled(operands[0][y[:, 0] // 2], shape)
            case frames.Repeat():
                return self._filled(operands[0][rows][:, x // 2], shape)
            case frames.Shift(axis) as shift:
                return _shifted(operands[0], shift, x if axis else y[:, 0], self.type)
            case frames.Fetch():
                columns = self._filled(x, shape, plain=True) + operands[1]
                places = columns.clip(0, len(x) - 1).astype(np.intp)
                return np.take_along_axis(self._filled(operands[0], shape), places, COLUMNS)
            case frames.Scatter():
                moved = _scattered(*(self._plane(each, shape) for each in operands))
                return self._filled(moved, shape, plain=True)
            case frames.Called(stage, field):
                if (stage, node.operands) not in self._results:
                    self._results[stage, node.operands] = self._called(stage, node.operands)
                found = self._results[stage, node.operands][field]
                return self._filled(found[y >> stage.level, x >> stage.level], shape, plain=True)
            case frames.FrameSum():
                return int(self._counted(node, operands[0], y, x).sum())
        return self._pointwise(node, operands, y, x)

    def _called(self, stage: frames.Stage, operands: Sequence[Node]) -> dict[str, Array]:
        def evaluate(graph: int, given: Mapping[str, Any], size: Pair) -> Array:
            return evaluate_frames([stage.graphs[graph]], given, size)[0]

        result = run_stage(stage, self.planes(operands), self._given, evaluate)
        return dict(zip(vars(stage.result), np.moveaxis(result, -1, 0), strict=True))

    def _pointwise(self, node: Node, operands: list[Any], y: Array, x: Array) -> Any:
        """At the pixels whose rows and columns are `y` and `x`, which broadcast together."""
        if node.op is Op.WITHIN:
            checked(node, self._counted(node, operands[0], y, x))
            return np.clip(operands[0], *node.range)
        if node.op is not Op.FRAME:
            return compute(node, operands)
        shape = np.broadcast_shapes(y.shape, x.shape)
        if isinstance(node.detail, frames.Anchor):
            return np.broadcast_to(self._filled(operands[0], shape), (*shape, *self._shape(node)))
        return along_axes(node, [self._filled(each, shape) for each in operands], self._axes)

    def _counted(self, node: Node, values: Any, y: Array, x: Array) -> Any:
        """Those that are not in a margin, where they would mean nothing."""
        extent = self._geometry.extent_of(node.operands) or Extent()
        (top, left), (height, width) = extent.before, extent.size(*self._size)
        counts = (y >= top) & (y < top + height) & (x >= left) & (x < left + width)
        return self._filled(values, counts.shape)[counts]

    def _inside(self, node: Node, places: Array, length: int) -> Array:
        by = node.detail.offset
        if isinstance(by, Skew):
            by = by.start + by.step * positions(by.axis, self._axes)
        inside: Array = (places + by >= 0) & (places + by < length)
        return inside.astype(self.type)

    def _plane(self, value: Any, shape: Pair) -> Array:
        """The inverse, for a value that has no named axis."""
        return self._filled(value, shape).reshape(shape)


def _square(image: Array, y: Array, x: Array, *, bounds: Range) -> Array:
    (bottom, right), ones = np.subtract(image.shape, 1), (1 << bounds.width) - 1
    corners = (
        image[np.minimum(y + down, bottom), np.minimum(x + across, right)] & ones
        for down, across in np.ndindex(2, 2)
    )
    packed: Array = np.sum([each << n * bounds.width for n, each in enumerate(corners)], axis=0)
    return packed.astype(image.dtype)


def _scattered(values: Array, by: Array, sent: Array, replaces: Array) -> Array:
    result = np.zeros_like(values)
    for x in range(values.shape[COLUMNS]):
        [y] = np.nonzero(sent[:, x])
        to = x + by[y, x].astype(np.intp)
        taken = (result[y, to] != 0) & (replaces[y, x] == 0)
        result[y, to] = np.where(taken, result[y, to], values[y, x] << 1 | 1)
    return result


def _shifted(image: Array, shift: frames.Shift, places: Array, kind: Any) -> Array:
    """What the tap has at these `places` along its axis."""
    last, wanted = image.shape[shift.axis] - 1, places + shift.offset
    source = last - abs(last - abs(wanted)) if shift.border == "mirror" else wanted
    result: Array = np.take(image, source, shift.axis, mode="clip").astype(kind, copy=False)
    if shift.border == "constant":
        np.moveaxis(result, shift.axis, 0)[(wanted < 0) | (wanted > last)] = shift.constant
    return result
