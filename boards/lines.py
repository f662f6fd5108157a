"""Charges each cell of a synthesised design to a line of Python.

Synthesis keeps the names of registers, memories and some other wires. A cell that drives one of
those goes to that wire's owner, and any other to its nearest readers.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from rasterloom.boards.counting import cost
from rasterloom.boards.flow import packed_netlist
from rasterloom.boards.origins import net_bit
from rasterloom.boards.report import CELL_TYPES
from rasterloom.boards.synthesis import synthesise
from rasterloom.gen.attribution import SHELL, Shares, charged_to_readers
from rasterloom.gen.export.verilog import Verilog
from rasterloom.gen.targets import Target


def cells_by_line(verilog: Verilog, top: str, target: Target) -> Shares:
    """Of the very cells that `implement` counts for a block: nextpnr's, or else Yosys's."""
    folder = synthesise(verilog.text, top, target, alone=True)
    module = json.loads((folder / "netlist.json").read_text())["modules"][top]
    nets = module["netnames"]
    # A net has a name in every module that it passes, and the shell only passes a line's on.
    names = sorted(nets.keys() & verilog.owners, key=lambda n: (verilog.owners[n] != SHELL, n))
    of_bit = {bit: verilog.owners[name] for name in names for bit in nets[name]["bits"]}
    cells = module["cells"]
    if target.device:
        [packed] = json.loads(packed_netlist(folder, target).read_text())["modules"].values()
        cells, of_bit = packed["cells"], _renumbered(of_bit, module, packed)

    owners, found = _owners(cells, of_bit), defaultdict[str, Counter[str]](Counter)
    for name, cell in cells.items():
        used: Any = _packed_cost(cell) if target.device else cost(cell["type"], target)
        found[owners.get(name, SHELL)].update(used)
    return found


def _renumbered(
    of_bit: Mapping[Any, str], module: Mapping[str, Any], packed: Mapping[str, Any]
) -> dict[Any, str]:
    """nextpnr keeps one of each net's names, and numbers the nets afresh."""
    return {
        bit: of_bit[old]
        for name, net in packed["netnames"].items()
        for index, bit in enumerate(net["bits"], net.get("offset", 0))
        if (old := net_bit(module, f"{name}[{index}]" if len(net["bits"]) > 1 else name)) in of_bit
    }


def _packed_cost(cell: Mapping[str, Any]) -> dict[str, int]:
    used = {resource: int(cell["type"] in types) for resource, types in CELL_TYPES.items()}
    # An iCE40 logic cell holds the flip-flop too.
    used["flip_flops"] += int(cell["parameters"].get("DFF_ENABLE", "0"), 2)
    return used


def _owners(cells: Mapping[str, Any], of_bit: Mapping[Any, str]) -> dict[str, str]:
    def bits(name: str, direction: str) -> Iterator[int]:
        cell = cells[name]
        for pin, wired in cell["connections"].items():
            if cell.get("port_directions", {}).get(pin) == direction:
                yield from (each for each in wired if isinstance(each, int))

    drivers = {bit: name for name in cells for bit in bits(name, "output")}
    named = {}
    for name in cells:
        if votes := Counter(of_bit[bit] for bit in bits(name, "output") if bit in of_bit):
            named[name] = votes.most_common(1)[0][0]
    return charged_to_readers(
        named, lambda name: (drivers[bit] for bit in bits(name, "input") if bit in drivers)
    )
