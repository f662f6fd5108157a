"""Static timing analysis of a routed design, for the paths that nextpnr does not report."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from graphlib import TopologicalSorter
from typing import NamedTuple, TypeAlias

_CLOCK_PINS = ("CLK", "RCLK", "CLKA", "CLKB")
# Each entry of nextpnr's SDF is one line. Delays are in picoseconds, as (least:typical:most).
_SLOWEST = r"\(\S+:(\S+?)\)"
_INSTANCE = re.compile(r"\s*\(INSTANCE (.*)\)")
_WIRE = re.compile(rf"\s*\(INTERCONNECT (.+)/(\S+) (.+)/(\S+) {_SLOWEST}")
_LOGIC = re.compile(rf"\s*\(IOPATH (\S+) (\S+) {_SLOWEST}")
_SETUP = re.compile(rf"\s*\(SETUPHOLD \(posedge (\S+)\) \(\w+ \w+\) {_SLOWEST}")


class Pin(NamedTuple):
    cell: str
    name: str


# The pins of a path in order, each with the nanoseconds since the one before.
TimedPath: TypeAlias = list[tuple[Pin, float]]


def duration(path: TimedPath) -> float:
    return sum(ns for _, ns in path)


class TimingGraph:
    """Nanoseconds between pins, with an ideal clock.

    Attributes:
        arcs: for each pin, the delay from each pin that drives it.
        clock_to_out: for each register's output.
        setup: for each register's input.
    """

    def __init__(self, sdf: str) -> None:
        self.arcs: dict[Pin, dict[Pin, float]] = defaultdict(dict)
        self.clock_to_out: dict[Pin, float] = {}
        self.setup: dict[Pin, float] = {}
        cell = ""

        def pin(cell: str, name: str) -> Pin:
            return Pin(cell, _unescaped(name))

        for line in sdf.splitlines():
            if found := _LOGIC.match(line):
                source, sink, ns = pin(cell, found[1]), pin(cell, found[2]), float(found[3]) / 1000
                if source.name in _CLOCK_PINS:
                    self.clock_to_out[sink] = ns
                else:
                    self.arcs[sink][source] = ns
            elif found := _WIRE.match(line):
                source, sink = (pin(_unescaped(found[n]), found[n + 1]) for n in (1, 3))
                self.arcs[sink][source] = float(found[5]) / 1000
            elif found := _SETUP.match(line):
                self.setup[pin(cell, found[1])] = float(found[2]) / 1000
            elif found := _INSTANCE.match(line):
                cell = _unescaped(found[1])

    def longest(self, starts: Mapping[Pin, float], ends: Mapping[Pin, float]) -> TimedPath:
        """The slowest path, with the time that its start and its end add; empty if none exists."""
        return next(self.slowest_first(starts, ends), [])

    def slowest_first(
        self, starts: Mapping[Pin, float], ends: Mapping[Pin, float]
    ) -> Iterator[TimedPath]:
        """The slowest path to each end that has any."""
        arrival, before = dict(starts), {}
        for pin in TopologicalSorter(self.arcs).static_order():
            for source, ns in self.arcs.get(pin, {}).items():
                if source in arrival and arrival[source] + ns > arrival.get(pin, -1):
                    arrival[pin], before[pin] = arrival[source] + ns, source
        reached = [pin for pin in ends if pin in arrival]
        for pin in sorted(reached, key=lambda each: -arrival[each] - ends[each]):
            path = [(pin, ends[pin])]
            while pin in before:
                path.append((pin, self.arcs[pin][before[pin]]))
                pin = before[pin]
            yield [(pin, starts[pin]), *reversed(path)]


def _unescaped(name: str) -> str:
    return re.sub(r"\\(.)", r"\1", name)
