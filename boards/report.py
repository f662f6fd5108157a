"""Reads nextpnr's JSON report, and traces its critical path back to Python."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

# nextpnr's name for each resource. An iCE40 logic cell holds the flip-flop too.
_CELL_TYPES = {
    "logic_cells": ("TRELLIS_COMB", "ICESTORM_LC"),
    "flip_flops": ("TRELLIS_FF",),
    "block_rams": ("DP16KD", "ICESTORM_RAM"),
    "multipliers": ("MULT18X18D", "ICESTORM_DSP"),
}


class Usage(NamedTuple):
    used: int
    available: int


class Step(NamedTuple):
    """A stretch of the critical path that one line of Python made."""

    source: str
    signal: str
    ns: float


@dataclass(frozen=True, kw_only=True)
class Report:
    """What a design takes of a part and, if it was routed, how fast it runs."""

    usage: Mapping[str, Usage]
    fmax_mhz: float | None = None
    critical_path: tuple[Step, ...] = ()
    obstacle: str | None = None  # why the design does not fit

    def unplaceable(self, cause: str) -> "Report":
        return replace(self, obstacle=cause)


def read_report(report: Mapping[str, Any], sources: Mapping[str, str], flip_flops: int) -> Report:
    """`sources` is that of `Verilog`. `flip_flops` serves parts whose report leaves them out."""
    cells = {name: Usage(**counts) for name, counts in report["utilization"].items()}
    usage = {
        resource: next((cells[each] for each in types if each in cells), Usage(0, 0))
        for resource, types in _CELL_TYPES.items()
    }
    if not usage["flip_flops"].available:
        usage["flip_flops"] = Usage(flip_flops, usage["logic_cells"].available)
    excess = [
        f"{used:,} {resource.replace('_', ' ')} of {available:,}"
        for resource, (used, available) in usage.items()
        if used > available
    ]
    clocked = [each for each in report.get("critical_paths", []) if each["from"] == each["to"]]
    return Report(
        usage=usage,
        fmax_mhz=min((each["achieved"] for each in report.get("fmax", {}).values()), default=None),
        critical_path=_steps(clocked[0]["path"], sources) if clocked else (),
        obstacle=f"it needs {' and '.join(excess)}" if excess else None,
    )


def _steps(path: list[dict[str, Any]], sources: Mapping[str, str]) -> tuple[Step, ...]:
    """Each net is charged with its own delay and that of the cell that drives it."""
    nets: list[Step] = []
    ns = 0.0
    for segment in path:
        ns += segment["delay"]
        if signal := _signal_of(segment.get("net", ""), sources):
            nets.append(Step(sources[signal], signal, ns))
            ns = 0.0
    if nets:
        nets[-1] = nets[-1]._replace(ns=nets[-1].ns + ns)
    runs = (list(run) for _, run in groupby(nets, key=lambda step: step.source))
    return tuple(run[0]._replace(ns=round(sum(step.ns for step in run), 2)) for run in runs)


def _signal_of(net: str, sources: Mapping[str, str]) -> str | None:
    """Yosys names the nets that it makes by adding to the name of a signal nearby."""
    return next((net[:end] for end in range(len(net), 0, -1) if net[:end] in sources), None)
