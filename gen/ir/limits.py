"""The limits on the size of a graph, which refuse an endless or enormous one early."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from rasterloom.gen.ir.source import DatapathError

WIDEST_VALUE = 1 << 16  # bits; Amaranth builds no wider signal
MOST_OPERATIONS = 500_000  # of a circuit, in all lanes together


@dataclass
class _Budget:
    most: int
    spent: int = 0


_budget: ContextVar[_Budget | None] = ContextVar("budget", default=None)


@contextmanager
def node_budget(most: int | None) -> Iterator[None]:
    """Refuse to make over `most` nodes meanwhile, which ends an endless loop. None is no limit."""
    token = _budget.set(None if most is None else _Budget(most))
    try:
        yield
    finally:
        _budget.reset(token)


def require_budget(nodes: int, *, spend: bool = False) -> None:
    """Refuse work that takes as long as making so many `nodes`, if the budget has fewer left."""
    if not (budget := _budget.get()):
        return
    if budget.spent + nodes > budget.most:
        raise DatapathError(
            f"this takes over {budget.most:,} operations, which is the limit; "
            "use a smaller window or array, or a shorter loop"
        )
    budget.spent += nodes * spend


def require_width(bits: int) -> None:
    if bits > WIDEST_VALUE:
        raise DatapathError(
            f"this value has over {WIDEST_VALUE:,} bits, which is the limit; "
            "drop some with .round(), saturate() or wrap()"
        )


def charge_node(largest: int) -> None:
    """While there is a budget, count one node, whose values are up to so large."""
    if _budget.get():
        require_budget(1, spend=True)
        require_width(largest.bit_length())
