"""The paths that nextpnr's report leaves out: through some cells, and at the ports."""

import json
from collections.abc import Mapping
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, NamedTuple

from amaranth.lib import wiring

from rasterloom.boards.gowin import time_cell
from rasterloom.boards.mac16 import time_multiplier
from rasterloom.boards.origins import net_bit
from rasterloom.boards.timing import Pin, TimedPath, TimingGraph, duration

# The files that `Routed` reads, by the option that has nextpnr write each.
FILES = {"--sdf": "delays.sdf", "--write": "routed.json"}
_MOST_PATHS = 500


class PortTiming(NamedTuple):
    """The slowest input, to a register's setup, and the slowest output, from the clock's edge.

    Nothing is on the far side of a port, so the wire of its own net is not counted.
    """

    input_ns: float
    input: str
    output_ns: float
    output: str
    combinational: bool  # whether any input reaches an output with no register between


class Routed:
    """nextpnr's `FILES` in `folder`. `module` is the top of the netlist that it was given."""

    def __init__(self, folder: Path, module: Mapping[str, Any], family: str = "") -> None:
        sdf, routed = ((folder / name).read_text() for name in FILES.values())
        [top] = json.loads(routed)["modules"].values()
        names = {bit: name for name, net in top["netnames"].items() for bit in net["bits"]}
        self._module, self._graph = module, TimingGraph(sdf)
        self._nets: dict[str, dict[Pin, str]] = {"input": {}, "output": {}, "inout": {}}
        self._multipliers = set()
        for name, cell in top["cells"].items():
            for pin, bits in cell["connections"].items():
                if bits:
                    self._nets[cell["port_directions"][pin]][Pin(name, pin)] = names[bits[0]]
            if cell["type"] == "ICESTORM_DSP":
                time_multiplier(self._graph, name, cell["parameters"])
                self._multipliers.add(name)
            elif family == "gowin":
                wired = [pin for pin, bits in cell["connections"].items() if bits]
                time_cell(self._graph, name, cell["type"], wired)

    def critical_path(self) -> list[dict[str, Any]]:
        """In the form of nextpnr's report, for a design with one clock."""
        return self._segments(self._graph.longest(self._graph.clock_to_out, self._graph.setup))

    def multiplier_path(self) -> list[dict[str, Any]]:
        """The critical path if it touches a multiplier, in the form of nextpnr's report."""
        path = self._graph.longest(self._graph.clock_to_out, self._graph.setup)
        if self._multipliers.isdisjoint(pin.cell for pin, _ in path):
            return []
        return self._segments(path)

    def paths_over(self, ns: float) -> list[list[dict[str, Any]]]:
        """The slowest path to each register that takes longer, slowest first, in the same form."""
        paths = self._graph.slowest_first(self._graph.clock_to_out, self._graph.setup)
        late = takewhile(lambda path: duration(path) > ns, paths)
        return [*map(self._segments, islice(late, _MOST_PATHS))]

    def _segments(self, path: TimedPath) -> list[dict[str, Any]]:
        return [
            {"delay": ns, "net": self._nets["input"].get(pin, ""), "to": {"cell": pin.cell}}
            for pin, ns in path
        ]

    def port_timing(self, ports: wiring.Signature) -> PortTiming:
        graph = self._graph
        sinks, drivers = (self._pins(ports, side) for side in ("input", "output"))
        starts, ends = dict.fromkeys(sinks, 0.0), dict.fromkeys(drivers, 0.0)
        inward, outward = (
            graph.longest(starts, graph.setup),
            graph.longest(graph.clock_to_out, ends),
        )
        bits = [set(self._bits(ports, side)) for side in ("input", "output")]
        return PortTiming(
            input_ns=round(duration(inward), 2),
            input=sinks[inward[0][0]],
            output_ns=round(duration(outward), 2),
            output=drivers[outward[-1][0]],
            combinational=bool(bits[0] & bits[1] or graph.longest(starts, ends)),
        )

    def _bits(self, ports: wiring.Signature, side: str) -> dict[int, str]:
        """The netlist's number for each bit of the inputs or outputs, and its port."""
        flow = wiring.In if side == "input" else wiring.Out
        return {
            bit: name
            for name, member in ports.members.items()
            if member.flow == flow and name != "aclk"
            for bit in self._module["netnames"].get(name, {}).get("bits", [])
            if isinstance(bit, int)
        }

    def _pins(self, ports: wiring.Signature, side: str) -> dict[Pin, str]:
        """The pins that the inputs drive, or that drive the outputs, and the port of each."""
        bits = self._bits(ports, side)
        found = {pin: net_bit(self._module, net) for pin, net in self._nets[side].items()}
        return {pin: bits[bit] for pin, bit in found.items() if bit in bits}
