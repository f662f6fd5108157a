"""What a graph of frames has beside its images: settings, tables and the results of a frame."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rasterloom.gen.backends.numpy.axes import along_axes, positions
from rasterloom.gen.ir import frames
from rasterloom.gen.ir.along import Index, Stack, Take
from rasterloom.gen.ir.graph import Axis, Node, Op, axes_of
from rasterloom.gen.ir.operators import compute
from rasterloom.gen.ir.source import DatapathError
from rasterloom.gen.passes.geometry import Extent, Geometry, Pair

Array = NDArray[Any]


class Numbers:
    """For a frame of `size`, and the inputs and settings `given` by name.

    Attributes:
        whole: the values that no pixel changes, and the whole images that its user has added.
    """

    def __init__(self, geometry: Geometry, given: Mapping[str, Any], size: Pair) -> None:
        self._geometry, self._given, self._size = geometry, given, size
        self._axes = axes_of(geometry.nodes)
        self._lengths = (1,) * len(self._axes)
        self._rankings: dict[object, list[tuple[int, int, int]]] = {}
        self.whole: dict[Node, Any] = {}
        for node in geometry.nodes:
            if node not in geometry.extents and node not in geometry.per_frame:
                self.whole[node] = self._number(node)

    @cached_property
    def type(self) -> Any:
        """One that can hold any of the graph's values."""
        return integer_type(self._geometry.nodes)

    def laid_along(self, node: Node, axes: Sequence[Axis]) -> Array:
        """A value that no pixel changes, as an array of its own `axes`."""
        lengths = [each.size if each in axes else 1 for each in self._axes]
        own = np.broadcast_to(self._filled(self.whole[node], ()), lengths)
        return np.moveaxis(own, [self._axes.index(each) for each in axes], range(len(axes)))

    def pictures(self, outputs: Sequence[Sequence[Node]]) -> list[Array]:
        """Each shaped (height, width, channels), once all the images that they need are `whole`."""
        per_frame = self._geometry.per_frame
        for node in self._geometry.nodes:
            if node in per_frame and node not in self.whole:
                self.whole[node] = self._number(node)

        def picture(channels: Sequence[Node]) -> Array:
            if per_frame.intersection(channels):
                return np.array([[[self.whole[each] for each in channels]]], self.type)
            first, *rest = self.planes(channels)
            return np.stack([first, *rest], -1, dtype=self.type) if rest else first[..., None]

        return [*map(picture, outputs)]

    def planes(self, nodes: Sequence[Node]) -> list[Array]:
        """The images of `nodes`, where all of them have pixels."""
        extent = self._geometry.extent_of(nodes) or Extent()
        (top, left), (height, width) = extent.before, extent.size(*self._size)
        size = Extent(extent.levels).size(*self._size)
        images = (
            self.whole[each].reshape(size)
            if each in self._geometry.extents
            else self._filled(self.whole[each], size).reshape(size)
            for each in nodes
        )
        return [each[top : top + height, left : left + width] for each in images]

    def _number(self, node: Node) -> Any:
        """The value of a node that is the same at every pixel of a frame."""
        if isinstance(node.detail, frames.FrameSum):
            return int(self.planes(node.operands)[0].sum(dtype=self.type))
        operands = [self.whole[each] for each in node.operands]
        if node.op is Op.LOADED:
            return np.array([self._given[each] for each in node.detail.names], self.type)[
                operands[0]
            ]
        if node.op in (Op.SETTING, Op.WITHIN):
            return checked(node, operands[0] if operands else int(self._given[node.detail]))
        match node.detail:
            case frames.Coefficient(value):
                return value
            case frames.Sum():
                return sum(operands)
            case frames.Size(axis):
                return self._size[axis]
            case Index(named):
                return positions(named, self._axes).astype(self.type)
            case Stack() | Take():
                return along_axes(node, [self._filled(each, ()) for each in operands], self._axes)
            case frames.Ranked() as ranked:
                return self._ranked(node.operands, ranked)
        return compute(node, operands)

    def _ranked(self, operands: Sequence[Node], ranked: frames.Ranked) -> int:
        if (key := (operands, ranked.count, ranked.largest)) not in self._rankings:
            [image] = self.planes(operands)
            self._rankings[key] = _best(image, ranked.count, largest=ranked.largest)
        return [*self._rankings[key], *[(0, -1, -1)] * ranked.count][ranked.place][ranked.field]

    def _filled(self, value: Any, shape: tuple[int, ...], *, plain: bool = False) -> Array:
        """`value` at each pixel of `shape`. If it is `plain`, it lacks the named axes so far."""
        array = np.asarray(value).astype(self.type, copy=False)
        array = array.reshape(*array.shape, *self._lengths) if plain and self._axes else array
        named = array.shape[array.ndim - len(self._axes) :] if array.ndim else self._lengths
        return np.broadcast_to(array, (*shape, *named))


def _best(image: Array, count: int, *, largest: bool) -> list[tuple[int, int, int]]:
    """The value, column and row of each. They all lie in the `count` rows with the best pixels."""

    def first(values: Array) -> Array:
        return np.argsort(~values if largest else values, None, kind="stable")[:count]

    rows = np.sort(first(image.max(axis=1) if largest else image.min(axis=1)))
    y, x = np.divmod(first(image[rows]), image.shape[1])
    return [*zip(image[rows[y], x].tolist(), x.tolist(), rows[y].tolist(), strict=True)]


def integer_type(nodes: Sequence[Node]) -> Any:
    """The narrowest type with room for the difference of any two of the nodes' values."""
    width = max(node.range.width for node in nodes) + 2
    return np.int32 if width <= 32 else np.int64 if width <= 64 else object


def checked(node: Node, values: Any) -> Any:
    """`values`, which must lie in the node's range."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "iu":
        limits = np.iinfo(values.dtype)
        if node.range.lo <= limits.min and limits.max <= node.range.hi:
            return values
    outside = np.extract((values < node.range.lo) | (values > node.range.hi), values)
    if outside.size:
        raise DatapathError(f"{outside[0]} is outside the declared {node.range}", node.source)
    return values
