"""How a range of integers is held, in C++ and in NumPy alike."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rasterloom.gen.ir.graph import Node, Range

_WORD = 64
_MOST_PIECES = 6  # With more, looking an entry up is quicker than comparing.


def dtype(bounds: Range) -> np.dtype[Any]:
    """The narrowest. Beyond 64 bits it is plain bytes, with room for a sign."""
    if bounds.width > _WORD:
        return np.dtype((np.void, 8 * (bounds.width // _WORD + 1)))
    size = next(size for size in (1, 2, 4, 8) if 8 * size >= bounds.width)
    return np.dtype(f"{'i' if bounds.signed else 'u'}{size}")


def c_type(bounds: Range) -> str:
    kind = dtype(bounds)
    return f"Wide<{kind.itemsize // 8}>" if kind.kind == "V" else f"{kind.kind}{8 * kind.itemsize}"


def literal(value: int, bounds: Range) -> str:
    """`value`, modulo the size of the type of `bounds`."""
    kind = dtype(bounds)
    words = [f"{value >> at & (1 << _WORD) - 1}ull" for at in range(0, 8 * kind.itemsize, _WORD)]
    if kind.kind == "V":
        return f"{c_type(bounds)}({{{', '.join(words)}}})"
    return f"{c_type(bounds)}({value if abs(value) < 1 << 31 else words[0]})"


def to_memory(values: Any, bounds: Range) -> NDArray[Any]:
    if (kind := dtype(bounds)).kind != "V":
        return np.ascontiguousarray(values, kind)
    array = np.asarray(values, object)
    words = (int(each).to_bytes(kind.itemsize, "little", signed=True) for each in array.flat)
    return np.frombuffer(b"".join(words), kind).reshape(array.shape)


def from_memory(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype.kind != "V":
        return array
    numbers = [int.from_bytes(each.tobytes(), "little", signed=True) for each in array.flat]
    return np.array(numbers, object).reshape(array.shape)


def table(node: Node, name: str, index: str) -> tuple[list[str], str]:
    """Declarations, and the entry at `index`. Vectors cannot look up, but can take a few lines."""
    entries, kind, rows = node.detail, c_type(node.range), node.operands[0].range
    starts = [0]
    slopes: dict[int, int] = {}
    for at, (before, entry) in enumerate(pairwise(entries), 1):
        slope = entry - before
        if abs(slope) > 1 or slopes.setdefault(starts[-1], slope) != slope:
            starts.append(at)
    if len(starts) > _MOST_PIECES:
        listed = ", ".join(literal(each, node.range) for each in entries)
        declaration = f"static const {kind} {name}[] = {{{listed}}};"
        return [declaration], f"{name}[within({index}, {len(entries)})]"
    lookup = ""
    for start in starts:
        slope = slopes.get(start, 0)
        piece = literal(entries[start] - slope * start, node.range)
        piece = f"{kind}({piece} {'+-'[slope < 0]} {kind}({index}))" if slope else piece
        lookup = f"pick({index} < {literal(start, rows)}, {lookup}, {piece})" if lookup else piece
    return [], lookup
