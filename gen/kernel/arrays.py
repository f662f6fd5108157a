"""Runs a graph of frames on NumPy arrays, bit for bit like the circuit."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rasterloom.gen.kernel import frames
from rasterloom.gen.kernel.geometry import Extent, Geometry
from rasterloom.gen.kernel.sums import expand_sums
from rasterloom.hdl.datapath import Expr, Range
from rasterloom.hdl.datapath.evaluate import checked, integer_type
from rasterloom.hdl.datapath.graph import Node, Op
from rasterloom.hdl.datapath.operators import compute
from rasterloom.hdl.datapath.sharing import share

Array = NDArray[Any]


def evaluate_frames(
    outputs: Sequence[Sequence[Expr]], given: Mapping[str, Any], size: tuple[int, int]
) -> list[Array]:
    """Each output, shaped (height, width, channels), from inputs and settings `given` by name."""
    roots = share(expand_sums([channel.node for output in outputs for channel in output]))
    machine, remaining = _Machine(roots, given, size), iter(roots)
    return [machine.picture([next(remaining) for _ in output]) for output in outputs]


class _Machine:
    def __init__(self, roots: list[Node], given: Mapping[str, Any], size: tuple[int, int]) -> None:
        self._geometry, self._given, self._size = Geometry(roots), given, size
        nodes = self._geometry.nodes
        self._type = integer_type(nodes)
        self._values: dict[Node, Any] = {}
        self._results: dict[object, Any] = {}
        # A large window has thousands of terms, so each array is dropped after its last use.
        uses = Counter([*roots, *(each for node in nodes for each in node.operands)])
        for node in nodes:
            self._values[node] = self._value(node, [self._values[each] for each in node.operands])
            uses.subtract(node.operands)
            for each in {each for each in node.operands if not uses[each]}:
                del self._values[each]

    def picture(self, channels: Sequence[Node]) -> Array:
        extent = self._geometry.extent_of(channels)
        if self._geometry.per_frame.intersection(channels):
            return np.array([[[self._values[each] for each in channels]]], self._type)
        planes = [self._cropped(self._values[each], extent or Extent()) for each in channels]
        return np.stack(planes, axis=-1)

    def _whole(self, extent: Extent) -> tuple[int, int]:
        return Extent(extent.levels).size(*self._size)

    def _cropped(self, value: Any, extent: Extent) -> Array:
        (top, left), (height, width) = extent.before, extent.size(*self._size)
        whole = np.broadcast_to(np.asarray(value, self._type), self._whole(extent))
        return whole[top : top + height, left : left + width]

    def _value(self, node: Node, operands: list[Any]) -> Any:
        extent = self._geometry.extents.get(node)
        match node.op:
            case Op.SETTING:
                return checked(node, int(self._given[node.detail]))
            case Op.INPUT:
                return checked(node, self._given[node.detail]).astype(self._type)
            case Op.WITHIN:  # In a margin, values mean nothing.
                checked(node, self._cropped(operands[0], extent) if extent else operands[0])
                return np.clip(operands[0], *node.range) if extent else operands[0]
            case Op.FRAME:
                return self._frame(node, operands, self._whole(extent or Extent()))
        return compute(node, operands)

    def _frame(self, node: Node, operands: list[Any], size: tuple[int, int]) -> Any:
        match node.detail:
            case frames.Coefficient(value):
                return value
            case frames.Coordinate(axis):
                return np.broadcast_to(np.indices(size, sparse=True)[axis].astype(self._type), size)
            case frames.Size(axis):
                return self._size[axis]
            case frames.Square(bounds=bounds):
                return _square(np.broadcast_to(operands[0], size), *operands[1:], bounds=bounds)
            case frames.Sample():
                return operands[0][::2, ::2]
            case frames.Repeat(axis):
                return np.take(operands[0], np.arange(size[axis]) // 2, axis)
            case frames.Shift() as shift:
                return _shifted(operands[0], shift)
            case frames.Called(core, channel):
                if (core, node.operands) not in self._results:
                    planes = [self._cropped(each, Extent()) for each in operands]
                    self._results[core, node.operands] = core.evaluate(planes)
                return self._results[core, node.operands][..., channel].astype(self._type)
        image = self._cropped(operands[0], self._geometry.extent_of(node.operands) or Extent())
        if isinstance(node.detail, frames.FrameSum):
            return int(image.sum())
        ranked: frames.Ranked = node.detail
        key = (node.operands, ranked.largest)
        if key not in self._results:
            self._results[key] = np.argsort(
                -image if ranked.largest else image, None, kind="stable"
            )
        if ranked.place >= image.size:
            return (0, -1, -1)[ranked.field]
        y, x = divmod(int(self._results[key][ranked.place]), image.shape[1])
        return (int(image[y, x]), x, y)[ranked.field]


def _square(image: Array, rows: Array, column: Array, *, bounds: Range) -> Array:
    padded = np.pad(image, (0, 1), "edge") & (1 << bounds.width) - 1
    y = (np.arange(len(image))[:, None] + rows).astype(int)
    x = np.broadcast_to(column, image.shape).astype(int)
    corners = (padded[y + down, x + right] for down, right in np.ndindex(2, 2))
    packed: Array = np.sum([each << n * bounds.width for n, each in enumerate(corners)], axis=0)
    return packed.astype(image.dtype)


def _shifted(image: Array, shift: frames.Shift) -> Array:
    last = image.shape[shift.axis] - 1
    wanted = np.arange(last + 1) + shift.offset
    source = last - abs(last - abs(wanted)) if shift.border == "mirror" else wanted
    result: Array = np.take(image, source, shift.axis, mode="clip")
    if shift.border == "constant":
        np.moveaxis(result, shift.axis, 0)[(wanted < 0) | (wanted > last)] = shift.constant
    return result
