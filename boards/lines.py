"""Charges each cell of a synthesised design to a line of Python.

A cell whose output equals a net of the Verilog goes to that net's owner. Any other is part of what
synthesis built in place of the gates that lead to its nearest reader, so their lines share it.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import cache
from typing import Any

from rasterloom.boards.counting import cost, is_counted
from rasterloom.boards.flow import packed_netlist
from rasterloom.boards.origins import net_bit
from rasterloom.boards.report import CELL_TYPES
from rasterloom.boards.signatures import equal_nets, wired
from rasterloom.boards.synthesis import plain_gates, synthesise
from rasterloom.gen.attribution import SHELL, Shares, charged_to_readers
from rasterloom.gen.export.verilog import Verilog
from rasterloom.gen.targets import Target


def cells_by_line(verilog: Verilog, top: str, target: Target) -> Shares:
    """Of the very cells that `implement` counts for a block: nextpnr's, or else Yosys's."""
    folder = synthesise(verilog.text, top, target, alone=True)
    module = json.loads((folder / "netlist.json").read_text())["modules"][top]
    gates = json.loads(plain_gates(verilog.text, top).read_text())["modules"][top]
    of_gate = _written_owners(gates, verilog.owners)
    equal = {net: gate for net, gate in equal_nets(module, gates).items() if gate in of_gate}
    cells = module["cells"]
    if not is_counted(target):
        [packed] = json.loads(packed_netlist(folder, target).read_text())["modules"].values()
        cells, equal = packed["cells"], _renumbered(equal, module, packed)

    owners, found = _owners(cells, equal, gates, of_gate), defaultdict[str, Any](Counter)
    words = {
        name: Counter(of_gate[bit] for bit in bits if bit in of_gate)
        for name, bits in _memory_data(gates, "$memrd").items()
    }
    products = {
        _product_at(name): Counter(of_gate[bit] for bit in wired(cell, "output") if bit in of_gate)
        for name, cell in gates["cells"].items()
        if cell["type"] == "$mul"
    }
    for name, cell in cells.items():
        used = cost(cell["type"], target) if is_counted(target) else _packed_cost(cell)
        # A memory's blocks are named after it, and each may hold any bits of its word.
        payers = words.get(re.sub(r"(\.\d+)+(\$.*|_RAM)?$", "", name))
        if used["multipliers"]:  # It may have taken in the registers and the sum of a later line.
            payers = products.get(_product_at(name))
        payers = payers or owners.get(name) or Counter([SHELL])
        for payer, bits in payers.items():
            found[payer].update({each: n * bits / payers.total() for each, n in used.items()})
    return found


def _product_at(cell: str) -> str:
    """The line of Verilog in a multiplier's name. All instances of a module have one source."""
    found = re.search(r"\$mul\$[^$]*", cell)
    return found[0] if found else ""


def _memory_data(gates: Mapping[str, Any], port: str) -> dict[str, list[Any]]:
    """The nets of the word at each memory's read or write `port`, by the memory's name."""
    return {
        cell["parameters"]["MEMID"].lstrip("\\"): cell["connections"]["DATA"]
        for cell in gates["cells"].values()
        if cell["type"].startswith(port)
    }


def _renumbered(
    of_bit: Mapping[Any, int], module: Mapping[str, Any], packed: Mapping[str, Any]
) -> dict[Any, int]:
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


def _written_owners(gates: Mapping[str, Any], owners: Mapping[str, str]) -> dict[Any, str]:
    """The owner of each net of the Verilog's own `gates`, given those of its wires by name."""
    nets, cells = gates["netnames"], gates["cells"].values()
    # A net has a name in every module that it passes, and the shell only passes a line's on.
    names = sorted(nets.keys() & owners, key=lambda name: (owners[name] != SHELL, name))
    named = {bit: owners[name] for name in names for bit in nets[name]["bits"]}
    inputs = {bit: [*wired(cell, "input")] for cell in cells for bit in wired(cell, "output")}
    written = _memory_data(gates, "$memwr")
    for name, word in _memory_data(gates, "$memrd").items():
        for read, stored in zip(word, written.get(name, ()), strict=False):
            inputs[read].append(stored)
    return charged_to_readers(named, lambda bit: inputs.get(bit, ()))


def _replaced(
    gates: Mapping[str, Any], kept: Collection[int], of_gate: Mapping[Any, str]
) -> Callable[[int], Counter[str]]:
    """For a gate, the owners of itself and of the logic before it, back to the nets `kept`."""
    drivers = {bit: cell for cell in gates["cells"].values() for bit in wired(cell, "output")}
    [clock] = gates["netnames"]["aclk"]["bits"]

    @cache
    def owners(last: int) -> Counter[str]:
        cone, pending = {last}, [last] * (last in drivers)
        while pending:
            for bit in wired(drivers[pending.pop()], "input"):
                lost = bit in drivers and bit not in kept and bit not in cone
                if lost and clock not in wired(drivers[bit], "input"):
                    cone.add(bit)
                    pending.append(bit)
        return Counter(of_gate[bit] for bit in sorted(cone) if bit in of_gate)

    return owners


def _owners(
    cells: Mapping[str, Any],
    equal: Mapping[Any, int],
    gates: Mapping[str, Any],
    of_gate: Mapping[Any, str],
) -> dict[str, Counter[str]]:
    """The lines that pay for each cell, and in what proportion."""
    drivers = {bit: name for name, cell in cells.items() for bit in wired(cell, "output")}
    made = {name: [equal[b] for b in wired(c, "output") if b in equal] for name, c in cells.items()}
    # A wire's name can outlive its logic, so only a net that a cell drives has been kept.
    replaced = _replaced(gates, {gate for own in made.values() for gate in own}, of_gate)
    nearest = charged_to_readers(
        {name: own[0] for name, own in made.items() if own},
        lambda name: (drivers[bit] for bit in wired(cells[name], "input") if bit in drivers),
    )
    return {
        name: Counter(of_gate[each] for each in made[name]) or replaced(gate)
        for name, gate in nearest.items()
    }
