"""Memories that pixels read and write in raster order, at addresses that are data."""

from typing import Any

from rasterloom.gen import ir
from rasterloom.gen.ir import DatapathError, Expr, Range
from rasterloom.gen.ir.expr import confine
from rasterloom.gen.ir.frames import WHOLE, Anchor, Grid, is_item
from rasterloom.gen.ir.graph import Node, Op, Words
from rasterloom.gen.lang.anchoring import anchored
from rasterloom.gen.lang.context import current, trace
from rasterloom.gen.lang.linking import is_whole, numbers, single
from rasterloom.gen.lang.pixels import Pixels
from rasterloom.gen.lang.promotion import common_grid
from rasterloom.gen.lang.scalars import truth
from rasterloom.gen.lang.types import Type, checked_type, whole_number

MOST_WORDS = 1 << 16


class Memory:
    """`size` words of a type, or of a tuple of types. A read gives what earlier pixels wrote.

    If it is `cleared`, each frame finds zeros, which takes a cycle a word between frames. If not, a
    word must be written before it is read. No read may need a write from fewer than `distance`
    pixels back; the longer that is, the more logic may lie between the two.
    """

    def __init__(
        self, size: int, kind: Type | tuple[Type, ...], *, distance: int = 1, cleared: bool = True
    ) -> None:
        current()
        if trace().endless or trace().on_buffers:
            raise DatapathError("a Memory works on images, and not on streams or buffers")
        if not 1 <= whole_number(size, "a memory's size") <= MOST_WORDS:
            raise DatapathError(f"a memory has 1 to {MOST_WORDS:,} words, not {size}")
        if whole_number(distance, "distance=") < 1:
            raise DatapathError(f"distance={distance} is out of range; use 1 or more")
        self._several = isinstance(kind, tuple)
        self._kinds = [*map(checked_type, kind if isinstance(kind, tuple) else [kind])]
        if not self._kinds or any(each.shape for each in self._kinds):
            raise DatapathError("a memory's word is one number or a tuple of them, and no array")
        self._fields = [each.range for each in self._kinds]
        self._size, self._distance, self._cleared = int(size), int(distance), bool(cleared)
        self._copies: list[Words] = []  # Each read has its own.
        self._written: tuple[Node, ...] = ()
        self._users: list[Pixels] = []

    def read(self, address: Any, *, when: Any = True) -> Any:
        """The word at `address`, or zeros unless `when` is set."""
        at, flag, grid = self._access(address, when)
        self._copies.append(words := Words(self._size, self._distance, cleared=self._cleared))
        self._attach(words)
        bits = Range.of_bits(sum(each.width for each in self._fields))
        word = ir.where(flag, Expr(Node(Op.READ, (at.node, flag.node), bits, words)), 0)
        parts = [
            Pixels(value.scaled(kind.fraction), 0, declared=kind, grid=grid)
            for value, kind in zip(ir.unpack(word, self._fields), self._kinds, strict=True)
        ]
        return (*parts,) if self._several else parts[0]

    def write(self, address: Any, value: Any, *, when: Any = True) -> None:
        """Put `value` at `address`, if `when` is set. It may follow from what was read."""
        if self._written:
            raise DatapathError(
                "a memory has one write; choose what to write with where(), outside any step"
            )
        parts = value if self._several else (value,)
        if not isinstance(parts, tuple) or len(parts) != len(self._kinds):
            raise DatapathError(f"this memory's word is a tuple of {len(self._kinds)}")
        typed = [numbers(e, "write()").astype(k) for e, k in zip(parts, self._kinds, strict=True)]
        if any(each.shape for each in typed):
            raise DatapathError("a memory's word is one number or a tuple of them, and no array")
        at, flag, _ = self._access(address, when, *typed)
        word = ir.pack([each.values.item() for each in typed], self._fields)
        self._written = at.node, word.node, flag.node
        for words in self._copies:
            self._attach(words)

    def _attach(self, words: Words) -> None:
        if self._written:
            words.write = Node(Op.WRITE, self._written, Range(0, 0), words)

    def _access(self, address: Any, when: Any, *more: Pixels) -> tuple[Expr, Expr, Grid | None]:
        """An address beyond the memory is not read or written."""
        place, flag = single(address, "an address"), single(when, "when=")
        self._users += (each for each in (place, flag, *more) if each.level is not None)
        if not all(map(is_whole, self._users)):
            raise DatapathError("a memory serves whole images, neither halved nor `valid`")
        at, grid = place.values.item(), common_grid(self._users)
        happens = truth(flag.values.item()) & (at >= 0) & (at < self._size) & is_item(grid)
        return anchored(confine(at, Range(0, self._size - 1)), Anchor(0, WHOLE)), happens, grid
