"""Area from Yosys's netlist alone, for the parts whose cells nextpnr does not count."""

import re
from collections import Counter
from collections.abc import Mapping
from math import ceil
from typing import Any

from rasterloom.boards.report import Usage
from rasterloom.gen.targets import Target

# For each resource, the types of cell that use it, and how many each takes.
_AMD = {
    "logic_cells": {
        r"LUT\d|INV|SRLC?\d+E|RAM(32|64)X1S": 1,
        r"RAM(32|64)X1D|RAM128X1S": 2,
        r"RAM(32|64)M|RAM128X1D|RAM256X1S": 4,
        r"RAM32M16|RAM64M8|RAM32X16DR8|RAM64X8SW|RAM256X1D|RAM512X1S": 8,
    },
    "flip_flops": {r"FD[RSCP]E": 1},
    "block_rams": {r"RAMB18E\d": 1, r"RAMB36E\d": 2},
    "multipliers": {r"DSP48E\d": 1},
}
_GOWIN = {
    "logic_cells": {r"LUT\d|ALU": 1, r"RAM16S\w+": 4},
    "flip_flops": {r"DFF\w*": 1},
    "block_rams": {r"(SP|SDP|DP|pROM)(X9)?B?": 1},
    "multipliers": {"MULT9X9": 0.5, "MULT18X18": 1, "MULT36X36": 4},
}
_CELLS: Mapping[str, Mapping[str, Any]] = {"xc7": _AMD, "xcup": _AMD, "gowin": _GOWIN}


def is_counted(target: Target) -> bool:
    return target.family in _CELLS


def count_cells(module: Mapping[str, Any], target: Target) -> dict[str, Usage]:
    cells = Counter(cell["type"] for cell in module["cells"].values())
    return {
        resource: Usage(
            ceil(sum(cost(kind, target)[resource] * n for kind, n in cells.items())), most
        )
        for resource, most in target.capacity.items()
    }


def cost(kind: str, target: Target) -> dict[str, float]:
    """What one cell of this `kind` takes of each resource."""
    return {
        resource: sum(each for pattern, each in costs.items() if re.fullmatch(pattern, kind))
        for resource, costs in _CELLS[target.family].items()
    }
