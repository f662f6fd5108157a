"""Runs a loop that goes through a memory. Each pixel may need the last, so it goes one by one.

The loop is written out as a Python function, which is some twenty times faster than walking its
nodes for each pixel.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from rasterloom.gen.backends.numpy.numbers import Array
from rasterloom.gen.ir.formulas import formula
from rasterloom.gen.ir.frames import Feedback
from rasterloom.gen.ir.graph import Node, Op
from rasterloom.gen.ir.source import DatapathError
from rasterloom.gen.passes.geometry import Pair


def in_raster_order(
    nodes: Sequence[Node], targets: Collection[Node], known: Mapping[Node, Any], size: Pair
) -> dict[Node, Array]:
    """The images of the `targets`, given the numbers and images that the `nodes` read."""
    if stray := next((each for each in nodes if each.axes), None):
        message = "a loop through a memory takes no named axis; reduce it outside the loop"
        raise DatapathError(message, stray.source)
    name = {node: f"v{number}" for number, node in enumerate([*known, *nodes])}
    images = [node for node, value in known.items() if np.size(value) > 1]
    scope: dict[str, Any] = {"nodes": nodes, "refuse": _refuse}
    scope |= {f"all_{name[each]}": known[each].reshape(size) for each in images}
    scope |= {f"all_{name[each]}": np.zeros(size, np.int64) for each in targets}
    scope |= {f"all_{name[e]}": np.zeros(size, object) for e in targets if e.range.width > 62}
    taps = [node for node in nodes if isinstance(node.detail, Feedback)]
    above = {f"above_{name[each]}": each for each in taps if each.detail.rows}

    lines = [f"{name[n]} = {int(np.ravel(v)[0])}" for n, v in known.items() if n not in images]
    for read in (each for each in nodes if each.op is Op.READ):
        start = (0, -read.detail.distance) if read.detail.cleared else None
        lines.append(f"words_{name[read.detail.write]} = [{start}] * {read.detail.depth}")
    lines += ["time = 0", f"for y in range({size[0]}):"]
    row = [f"row_{name[each]} = all_{name[each]}[y].tolist()" for each in (*images, *targets)]
    row += (
        f"{own} = all_{name[tap.operands[0]]}[max(y + {tap.detail.rows}, 0)].tolist()"
        for own, tap in above.items()
    )
    pixel = [f"{name[each]} = row_{name[each]}[x]" for each in images]
    reads_first = sorted(enumerate(nodes), key=lambda each: each[1].op is Op.WRITE)
    pixel += (line for each in reads_first for line in _statements(*each, name, size[1]))
    pixel += [*(f"row_{name[each]}[x] = {name[each]}" for each in targets), "time += 1"]
    row += [f"for x in range({size[1]}):", *(f"    {each}" for each in pixel)]
    row += (f"all_{name[each]}[y] = row_{name[each]}" for each in targets)
    lines += (f"    {each}" for each in row)
    exec("\n    ".join(["def run():", *lines]), scope)
    scope["run"]()
    return {each: scope[f"all_{name[each]}"] for each in targets}


def _statements(number: int, node: Node, name: Mapping[Node, str], width: int) -> Iterator[str]:
    own, operands = name[node], [name[each] for each in node.operands]
    match node.op:
        case Op.READ:
            address, wanted = operands
            words = f"words_{name[node.detail.write]}"
            yield f"{own}, then = {words}[{address} % {node.detail.depth}] or (0, time)"
            yield f"if {wanted} and time - then < {node.detail.distance}:"
            yield f"    refuse(nodes[{number}], time - then, y, x)"
        case Op.WRITE:
            address, word, wanted = operands
            yield f"if {wanted}: words_{own}[{address}] = {word}, time"
        case Op.PREVIOUS:
            row = f"above_{own}" if node.detail.rows else f"row_{operands[0]}"
            yield f"{own} = {row}[min(max(x + {node.detail.columns}, 0), {width - 1})]"
        case Op.TABLE:
            yield f"{own} = nodes[{number}].detail[{operands[0]} % {len(node.detail)}]"
        case Op.SELECT:  # Python has a quicker way than the formula's.
            yield f"{own} = {operands[1]} if {operands[0]} else {operands[2]}"
        case Op.WITHIN:
            yield f"{own} = {operands[0]}"
            yield f"if not {node.range.lo} <= {own} <= {node.range.hi}:"
            yield f"    refuse(nodes[{number}], {own}, y, x)"
        case _:
            yield f"{own} = {formula(node, operands)}"


def _refuse(node: Node, value: int, y: int, x: int) -> None:
    if node.op is Op.WITHIN:
        raise DatapathError(f"{value} is outside the declared {node.range}", node.source)
    cause = f"was written {value} pixels before, under its distance" if value else "was not written"
    raise DatapathError(f"the word that is read at x={x}, y={y} {cause}", node.source)
