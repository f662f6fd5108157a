"""The intermediate representation: a graph of integer operations, with no widths or registers.

Operators on `Expr` record nodes that know their value range and their source line. `frames` adds
the operations on whole images, and `state` those on earlier beats.
"""

from rasterloom.gen.ir.arithmetic import (
    any_of,
    argmin,
    barrel_shift,
    divide,
    divide_by,
    maximum,
    minimum,
    normalise,
    pick,
    popcount,
    sort,
    square_root,
)
from rasterloom.gen.ir.expr import (
    Expr,
    Operand,
    as_expr,
    fixed,
    lookup,
    pack,
    total,
    unpack,
    variable,
    where,
)
from rasterloom.gen.ir.graph import Range
from rasterloom.gen.ir.records import Record, from_leaves, from_word, leaves, symbols
from rasterloom.gen.ir.source import DatapathError
from rasterloom.gen.ir.state import Loop, Register, Store, previous, recall
