"""Transposition at a whole row or column a cycle, inside a datapath.

A square block with a side of one word for each lane is spread over as many memories, diagonally.
Every row and every column then meets each memory once.

    element        lies in memory     at address
    a b c            0 1 2              0 0 0
    d e f            1 2 0              1 1 1
    g h i            2 0 1              2 2 2
"""

from collections.abc import Sequence

from rasterloom.gen.ir import Expr, Operand, Range, Store, lookup, pack, where
from rasterloom.gen.ir.along import hull


def rotated(lanes: Sequence[Expr], by: Expr, *, up: bool) -> list[Expr]:
    """Each lane's value, moved `by` lanes up or down, round the ends."""
    lanes = list(lanes)
    for bit in range(by.range.hi.bit_length()):
        cut = (-(1 << bit) if up else 1 << bit) % len(lanes)
        pairs = zip(lanes[cut:] + lanes[:cut], lanes, strict=True)
        lanes = [where(by.bits(bit), moved, still) for moved, still in pairs]
    return lanes


def transposed(
    lanes: Sequence[Expr],
    *,
    write: tuple[Expr, Expr],
    read: tuple[Expr, Expr],
    when: Operand = 1,
) -> list[Expr]:
    """Store `lanes` as a block's row, and fetch a block's column, which earlier beats wrote.

    `write` and `read` each give a block's number, and the row or column in it.
    """
    (written, row), (fetched, column) = write, read
    fields = [row.range, Range(0, max(written.range.hi, fetched.range.hi))]

    def address(block: Expr, line: Expr) -> Expr:
        return pack([line, block], fields) if row.range.hi else block

    depth = fields[1].hi + 1 << row.range.hi.bit_length()
    found = []
    for bank, value in enumerate(rotated(lanes, row, up=True)):
        store = Store([hull(lanes)], depth=depth)
        store.write(address(written, row), [value], when=when)
        own_row = lookup(column, lambda x, bank=bank: (bank - x) % len(lanes))  # type: ignore[misc]
        found += store.read(address(fetched, own_row))
    return rotated(found, column, up=False)
