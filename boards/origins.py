"""Finds, for a net of a synthesised design, the line of Python that made it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import amaranth

from rasterloom import hdl

# A net has a name in every module that it passes. The one from the highest layer says the most.
_PLUMBING = tuple(str(Path(package.__path__[0])) for package in (amaranth, hdl))


def net_bit(module: Mapping[str, Any], net: str) -> Any:
    """The netlist's number for what nextpnr calls `net`, or None if nextpnr made it up."""
    indexed = re.fullmatch(r"(.*)\[(\d+)\]", net)
    name, index = (indexed[1], int(indexed[2])) if indexed else (net, 0)
    wire = module["netnames"].get(name, {})
    bits, index = wire.get("bits", []), index - wire.get("offset", 0) * bool(indexed)
    return bits[index] if 0 <= index < len(bits) else None


class Origins:
    """`module` is the top of Yosys's JSON netlist, and `sources` is that of its `Verilog`."""

    def __init__(self, module: Mapping[str, Any], sources: Mapping[str, str]) -> None:
        self._module, self._cells, self.sources = module, module["cells"], sources
        nets = module["netnames"]

        def plumbing(name: str) -> list[bool]:
            return [sources[name].startswith(folder) for folder in _PLUMBING]

        named = sorted(sorted(nets.keys() & sources), key=plumbing, reverse=True)
        self._signals = {bit: name for name in named for bit in nets[name]["bits"]}

    def of_net(self, net: str) -> str | None:
        """The signal that nextpnr's `net` is a bit of, unless synthesis made the net up."""
        return self._signals.get(net_bit(self._module, net))

    def of_register(self, cell: str) -> str | None:
        """The signal that `cell` holds. On the iCE40, that may be named for the table before it."""
        ports = self._cells.get(re.sub(r"_(DFF)?LC$", "", cell), {}).get("connections", {})
        if "O" in ports:
            wired = (each["connections"] for each in self._cells.values())
            ports = next((each for each in wired if each.get("D") == ports["O"]), {})
        return self._signals.get(ports["Q"][0]) if "Q" in ports else None
