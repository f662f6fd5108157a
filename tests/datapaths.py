"""What a datapath's circuit must give, worked out beat by beat in Python."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rasterloom.gen.backends.numpy.numbers import checked, integer_type
from rasterloom.gen.ir.axes import Axes, broadcast, gathered_lanes
from rasterloom.gen.ir.expr import Expr
from rasterloom.gen.ir.graph import Node, Op, Range, Words, reachable
from rasterloom.gen.ir.operators import compute


def evaluate(outputs: Sequence[Expr], inputs: Mapping[str, ArrayLike]) -> list[NDArray[Any]]:
    """The underlying integers of `outputs`, for the named `inputs`, which broadcast together.

    An output's own axes follow those of the inputs. A graph that remembers or looks ahead takes
    the elements as successive beats, in row-major order; what the circuit leaves undefined is at
    its lowest value here.
    """
    nodes = reachable(each.node for each in outputs)
    dtype = integer_type(nodes)
    shape = np.broadcast_shapes(*(np.shape(each) for each in inputs.values()))
    columns = {
        name: np.broadcast_to(np.asarray(values, dtype), shape).ravel()
        for name, values in inputs.items()
    }
    roots = [each.node for each in outputs]
    if any(node.op in (Op.PREVIOUS, Op.WRITE, Op.NEXT) for node in nodes):
        beats = zip(*(column.tolist() for column in columns.values()), strict=True)
        runs = _run(roots, [dict(zip(columns, beat, strict=True)) for beat in beats])
        results: list[Any] = [np.array(run, dtype).T for run in runs]
    else:
        values = _Machine(nodes).step(columns)
        results = [values[each] for each in roots]
    size = int(np.prod(shape))
    return [
        np.stack([np.broadcast_to(np.array(each, dtype), size) for each in lanes], -1).reshape(
            (*shape, *(axis.size for axis in root.axes))
        )
        for root, lanes in zip(roots, results, strict=True)
    ]


def _run(roots: list[Node], beats: list[Any]) -> list[list[Any]]:
    """The lanes of each root in each beat.

    A NEXT takes its values from the run before. In a loop, each run settles one more beat of one.
    """
    nodes = reachable(roots)
    ahead = {n: [[n.range.lo] * n.lanes] * len(beats) for n in nodes if n.op is Op.NEXT}
    for _ in range(len(ahead) * len(beats) + 1):
        machine, before = _Machine(nodes), dict(ahead)
        rows = [
            machine.step(beat | {node: run[at] for node, run in ahead.items()})
            for at, beat in enumerate(beats)
        ]
        for node, run in before.items():
            [source] = node.operands
            later = [
                [*broadcast(row[source], source.axes, node.axes)] for row in rows[node.detail :]
            ]
            ahead[node] = later + run[len(later) :]
        if ahead == before:
            break
    return [[row[root] for row in rows] for root in roots]


class _Machine:
    """A graph and what it remembers. A node's value is a list of its lanes."""

    def __init__(self, nodes: list[Node]) -> None:
        self._nodes = nodes
        self._gathers = {node: gathered_lanes(node) for node in nodes if node.op is Op.GATHER}
        self._reads = [node for node in nodes if node.op is Op.READ]
        self._memories: dict[Words, dict[tuple[int, ...], int]] = defaultdict(dict)
        self._delays: dict[Node, deque[Sequence[int]]] = {}
        for node in nodes:
            if node.op is Op.PREVIOUS:
                beats, initial = node.detail[:2]
                start = node.range.lo if initial is None else initial
                self._delays[node] = deque([[start] * node.lanes] * beats, maxlen=beats)

    def step(self, inputs: Mapping[Any, Any]) -> dict[Node, Sequence[Any]]:
        values: dict[Node, Sequence[Any]] = {}

        def lanes(nodes: Sequence[Node], axes: Axes) -> Iterator[tuple[Any, ...]]:
            return zip(*(broadcast(values[n], n.axes, axes) for n in nodes), strict=True)

        for node in self._nodes:
            match node.op:
                case Op.CONSTANT:
                    values[node] = [node.range.lo] * node.lanes
                case Op.INPUT | Op.SETTING:
                    values[node] = [checked(node, inputs[node.detail])]
                case Op.NEXT:
                    values[node] = inputs[node]
                case Op.WITHIN:
                    values[node] = [
                        checked(node, *each) for each in lanes(node.operands, node.axes)
                    ]
                case Op.GATHER:
                    values[node] = [values[node.operands[n]][at] for n, at in self._gathers[node]]
                case Op.PACK:
                    fields = [each for [each] in lanes(node.operands, node.detail)]
                    width = node.range.width // len(fields)
                    values[node] = [
                        sum(v % (1 << width) << n * width for n, v in enumerate(fields))
                    ]
                case Op.UNPACK:
                    [word], width = values[node.operands[0]], node.range.width
                    lo = Range.of_bits(width, signed=node.range.signed).lo
                    fields = [word >> lane * width for lane in range(node.lanes)]
                    values[node] = [(each - lo) % (1 << width) + lo for each in fields]
                case Op.PREVIOUS:
                    values[node] = self._delays[node][0]
                case Op.READ:
                    words, at = self._memories[node.detail], lanes(node.operands[:1], node.axes)
                    values[node] = [words.get((n, *each), 0) for n, each in enumerate(at)]
                case op if op is not Op.WRITE:
                    values[node] = [compute(node, each) for each in lanes(node.operands, node.axes)]

        for node, line in self._delays.items():
            value, when = node.operands
            if values[when][0]:
                line.append(broadcast(values[value], value.axes, node.axes))
        for node in self._reads:
            written = lanes(node.detail.write.operands, node.axes)
            for lane, (address, value, when) in enumerate(written):
                if when:
                    self._memories[node.detail][lane, address] = value
        return values
