"""Finds, for a net of a synthesised design, the line of Python that made it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import amaranth

from rasterloom import hdl

# A net has a name in every module that it passes. The one from the highest floor says the most.
_PLUMBING = tuple(str(Path(package.__path__[0])) for package in (amaranth, hdl))


class Origins:
    """`module` is the top of Yosys's JSON netlist, and `sources` is that of its `Verilog`."""

    def __init__(self, module: Mapping[str, Any], sources: Mapping[str, str]) -> None:
        self._nets, self._cells, self.sources = module["netnames"], module["cells"], sources

        def plumbing(name: str) -> list[bool]:
            return [sources[name].startswith(folder) for folder in _PLUMBING]

        named = sorted(sorted(self._nets.keys() & sources), key=plumbing, reverse=True)
        self._signals = {bit: name for name in named for bit in self._nets[name]["bits"]}

    def of_net(self, net: str) -> str | None:
        """The signal that nextpnr's `net` is a bit of, unless synthesis made the net up."""
        indexed = re.fullmatch(r"(.*)\[(\d+)\]", net)
        name, index = (indexed[1], int(indexed[2])) if indexed else (net, 0)
        bits = self._nets.get(name, {}).get("bits", [])
        return self._signals.get(bits[index]) if index < len(bits) else None

    def of_register(self, cell: str) -> str | None:
        """The signal that `cell` holds. On the iCE40, that may be named for the table before it."""
        ports = self._cells.get(re.sub(r"_(DFF)?LC$", "", cell), {}).get("connections", {})
        if "O" in ports:
            wired = (each["connections"] for each in self._cells.values())
            ports = next((each for each in wired if each.get("D") == ports["O"]), {})
        return self._signals.get(ports["Q"][0]) if "Q" in ports else None
