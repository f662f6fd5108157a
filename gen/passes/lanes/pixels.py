"""Makes the pixels of a beat an axis of the datapath, so that their logic is built once.

Neighbours often need the same value: a pixel's left column is its neighbour's middle one. And a
border folds away in most lanes. So an operation is built only for the lanes that still lack it:

    lane                   0  1  2  3
    sorted left column     a  b  c  d      one node of four lanes
    sorted middle column   b  c  d  e      wiring, and one node of one lane
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from rasterloom.gen.ir import Expr
from rasterloom.gen.ir.graph import Axis, Node
from rasterloom.gen.ir.lanes import gather

Values = Sequence[Expr]  # one for each of some pixels of a beat


def pixel_axes(count: int) -> tuple[Axis, ...]:
    return (Axis("x", count),) if count > 1 else ()


class PixelLanes:
    """`origin` has the vector and the lane of each value that `split` gave."""

    def __init__(self) -> None:
        self.origin: dict[Node, tuple[Expr, int]] = {}
        self._split: dict[Node, Values] = {}
        self._joined: dict[tuple[Node, ...], Expr] = {}
        self._built: dict[Hashable, Expr] = {}

    def split(self, vector: Expr, count: int) -> Values:
        """Its pixels, which cost nothing. If it has no such axis, `count` times itself."""
        if not (axis := _axis(vector)):
            return [vector] * count
        if vector.node not in self._split:
            lanes = [gather([(vector, n)], along=axis, onto=None) for n in range(axis.size)]
            self.origin |= {each.node: (vector, n) for n, each in enumerate(lanes)}
            self._split[vector.node] = lanes
        return self._split[vector.node]

    def join(self, values: Values) -> Expr:
        """One value that has them as its pixels."""
        nodes = tuple(each.node for each in values)
        if len({*_identities(values)}) == 1:
            return values[0]
        if nodes not in self._joined:
            picks = [self.origin.get(each.node, (each, 0)) for each in values]
            along = max(filter(None, (_axis(vector) for vector, _ in picks)), default=None)
            picks = [
                p if along in p[0].axes else (v, 0) for p, v in zip(picks, values, strict=True)
            ]
            self._joined[nodes] = gather(picks, along=along, onto=pixel_axes(len(values))[0])
            self._split.setdefault(self._joined[nodes].node, values)
        return self._joined[nodes]

    def adopt(self, values: Values) -> Values:
        """The same values, as the pixels of one vector, which are delayed together."""
        vector = self.join(values)
        self._split.pop(vector.node, None)
        return self.split(vector, len(values))

    def map(
        self,
        function: Callable[..., Expr],
        *operands: Values,
        kind: Hashable = None,
        commutes: bool = False,
        singly: bool = False,
    ) -> Values:
        """`function` of each pixel's operands. Functions of one `kind` do the same.

        Pixels whose operands have the same ranges and axes are built together, unless `singly`.
        """
        rows = [*zip(*operands, strict=True)]
        if len(rows) == 1:
            return [function(*rows[0])]
        order = frozenset if commutes else tuple
        keys = [(kind or function, order(_identities(row))) for row in rows]
        groups: dict[Hashable, dict[Hashable, Values]] = defaultdict(dict)
        for key, row in dict(zip(keys, rows, strict=True)).items():
            if key not in self._built:
                groups[key if singly else (*((e.range, e.axes) for e in row),)][key] = row
        for group in groups.values():
            vector = function(*map(self.join, zip(*group.values(), strict=True)))
            self._built |= zip(group, self.split(vector, len(group)), strict=True)
        return [self._built[key] for key in keys]


def _axis(value: Expr) -> Axis | None:
    return next((each for each in value.axes if each.name == "x"), None)


def _identities(values: Values) -> Iterable[Hashable]:
    return (each.node if each.constant is None else each.constant for each in values)
