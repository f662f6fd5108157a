"""Markdown for the docs: tables, and the mark of a stale figure."""

from collections.abc import Iterable, Sequence
from typing import Any

from benchmarks.ledger import Recorded

_MARK = "†"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def mark(*sources: Recorded) -> str:
    """What follows a label or a sentence that comes from these figures."""
    return _MARK if any(each.stale for each in sources) else ""


def explained(text: str, *sources: Recorded) -> str:
    """`text`, and what the mark means if any of these figures has it."""
    note = f"{_MARK} Stale: not measured on the Verilog that this version generates."
    return f"{text}\n\n{note}" if mark(*sources) else text


def timed_on(*sources: Recorded) -> str:
    return f"\n\nThe CPU: {'; '.join(dict.fromkeys(each.machine for each in sources))}."


ROUTED = ("logic cells", "flip-flops", "block RAMs", "multipliers", "MHz")


def routed(each: dict[str, Any]) -> list[str]:
    """The cells under `ROUTED`."""
    counts = ("logic_cells", "flip_flops", "block_rams", "multipliers")
    return [*(f"{each[key]:,}" for key in counts), f"{each['fmax_mhz']:.1f}"]
