"""Reads nextpnr's JSON report, and traces its critical path back to Python."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from rasterloom.boards.origins import Origins
from rasterloom.boards.routed import PortTiming

# nextpnr's name for each resource. An iCE40 logic cell holds the flip-flop too.
CELL_TYPES = {
    "logic_cells": ("TRELLIS_COMB", "ICESTORM_LC"),
    "flip_flops": ("TRELLIS_FF",),
    "block_rams": ("DP16KD", "ICESTORM_RAM"),
    "multipliers": ("MULT18X18D", "ICESTORM_DSP"),
}
_NAMES = {"flip_flops": "flip-flops", "block_rams": "block RAMs"}


class Usage(NamedTuple):
    used: int
    available: int


class Step(NamedTuple):
    """A stretch of the critical path that one line of Python made."""

    source: str
    signal: str
    ns: float


class LatePath(NamedTuple):
    """One that misses the clock. `sources` are the lines that it passes after its first net."""

    ns: float
    sources: tuple[str, ...]

    @classmethod
    def of(cls, path: list[dict[str, Any]], origins: Origins) -> "LatePath":
        first = next((each["net"] for each in path if each["net"]), "")
        signals = [origins.of_net(each["net"]) for each in path if each["net"] != first]
        # A path into a memory ends in no register, and may be one net long.
        signals.append(origins.of_register(path[-1]["to"]["cell"]))
        named = [*filter(None, signals)] or [*filter(None, [origins.of_net(first)])]
        return cls(sum(each["delay"] for each in path), tuple(origins.sources[n] for n in named))


@dataclass(frozen=True, kw_only=True)
class Report:
    """What a design takes of a part and, if it was routed, how fast it runs."""

    usage: Mapping[str, Usage]
    fmax_mhz: float | None = None
    late: str | None = None  # which clock it does not reach, and by how much
    critical_path: tuple[Step, ...] = ()
    late_paths: tuple[LatePath, ...] = ()  # slowest first, if they were asked for
    port_timing: PortTiming | None = None
    obstacle: str | None = None  # why the design does not fit, or is `unrouted`
    unrouted: bool = False  # Its cells were placed, but not all were connected.
    layout: Path | None = None  # of a board's design, from which its bitstream is packed

    @classmethod
    def of(cls, usage: Mapping[str, Usage]) -> "Report":
        excess = [
            f"{used:,} {_NAMES.get(resource, resource.replace('_', ' '))} of {available:,}"
            for resource, (used, available) in usage.items()
            if used > available
        ]
        return cls(usage=usage, obstacle=f"it needs {' and '.join(excess)}" if excess else None)

    def figures(self) -> dict[str, Any]:
        """As the commands report them."""
        return {
            **{resource: usage.used for resource, usage in self.usage.items()},
            "available": {resource: usage.available for resource, usage in self.usage.items()},
            "fmax_mhz": self.fmax_mhz,
            "critical_path": [step._asdict() for step in self.critical_path],
        }


def with_path(report: Mapping[str, Any], path: list[dict[str, Any]], mhz: float) -> dict[str, Any]:
    """nextpnr's `report`, with a `path` that it missed as one more clock, wanted at `mhz`."""
    name, ns = "missed by nextpnr", sum(segment["delay"] for segment in path)
    entry = {"from": f"posedge {name}", "to": f"posedge {name}", "path": path}
    return {
        **report,
        "fmax": {**report["fmax"], name: {"achieved": 1000 / ns, "constraint": mhz}},
        "critical_paths": [*report["critical_paths"], entry],
    }


def read_report(
    report: Mapping[str, Any], origins: Origins, flip_flops: int, clock_mhz: float
) -> Report:
    """`flip_flops` serves parts whose report leaves them out. The core runs at `clock_mhz`."""
    cells = {name: Usage(**counts) for name, counts in report["utilization"].items()}
    usage = {
        resource: next((cells[each] for each in types if each in cells), Usage(0, 0))
        for resource, types in CELL_TYPES.items()
    }
    if not usage["flip_flops"].available:
        usage["flip_flops"] = Usage(flip_flops, usage["logic_cells"].available)
    clocks = {n: (c["achieved"], c["constraint"]) for n, c in report.get("fmax", {}).items()}
    if not clocks:
        return Report.of(usage)
    # nextpnr names a clock after any of its nets, so the core's is known by its frequency.
    own = min(clocks.values(), key=lambda each: (round(abs(each[1] - clock_mhz), 1), each[0]))
    tightest = min(clocks, key=lambda name: clocks[name][0] / clocks[name][1])
    (reached, wanted), edge = clocks[tightest], f"posedge {tightest}"
    whose = "--clock" if clocks[tightest] == own else "a video or memory clock of"
    late = f"the design reaches {reached:.1f} MHz, short of {whose} {wanted:.4g}"
    paths = [
        each["path"] for each in report["critical_paths"] if each["from"] == each["to"] == edge
    ]
    return replace(
        Report.of(usage),
        fmax_mhz=own[0],
        late=late if reached < wanted else None,
        critical_path=_steps(paths[0], origins) if paths else (),
    )


def _steps(path: list[dict[str, Any]], origins: Origins) -> tuple[Step, ...]:
    """Each named signal is charged with all the delay since the one before it."""
    signals = [origins.of_net(segment.get("net", "")) for segment in path[:-1]]
    signals.append(origins.of_register(path[-1]["to"]["cell"]))
    found: list[Step] = []
    ns = 0.0
    for segment, signal in zip(path, signals, strict=True):
        ns += segment["delay"]
        if signal:
            found.append(Step(origins.sources[signal], signal, ns))
            ns = 0.0
    if found:
        found[-1] = found[-1]._replace(ns=found[-1].ns + ns)
    runs = (list(run) for _, run in groupby(found, key=lambda step: step.source))
    return tuple(run[0]._replace(ns=round(sum(step.ns for step in run), 2)) for run in runs)
