"""Predicts what a core will take of a part, from its operators and their measured costs."""

import json
from collections import Counter
from importlib import resources
from typing import Any

from rasterloom.gen.attribution import Shares
from rasterloom.gen.core import Core
from rasterloom.gen.model.area.lines import operators_by_line
from rasterloom.gen.model.area.memories import RAMS, placed
from rasterloom.gen.model.area.operators import Structure, structure
from rasterloom.gen.targets import TARGETS

_TABLE_INPUTS = {"xc7": 6, "xcup": 6}


def structure_of(core: Core) -> Structure:
    family = TARGETS[core.parameters.target].family
    return structure(core.top(), table_inputs=_TABLE_INPUTS.get(family, 4))


def operators(core: Core, found: Structure | None = None) -> Counter[str]:
    """How many it has of each thing that has a cost. Its structure may have been `found` before."""
    family, found = TARGETS[core.parameters.target].family, found or structure_of(core)
    parts = (placed(each, RAMS[family]) for each in found.memories)
    return sum(parts, found.operators + Counter(multipliers=found.multipliers))


def area(core: Core, found: Structure | None = None) -> dict[str, int]:
    """Under the names that `synth` has for them. benchmarks/costs.py writes the costs."""
    return {name: round(used) for name, used in _weighed(operators(core, found), core).items()}


def area_by_line(core: Core) -> tuple[dict[str, int], Shares]:
    """The same, and each line's part of it."""
    family = TARGETS[core.parameters.target].family
    lines = operators_by_line(core.top(), _TABLE_INPUTS.get(family, 4), RAMS[family])
    whole = Counter({kind: round(n) for kind, n in sum(lines.values(), Counter[str]()).items()})
    totals = {name: round(used) for name, used in _weighed(whole, core).items()}
    return totals, {where: _weighed(counts, core) for where, counts in lines.items()}


def _weighed(counts: Counter[str], core: Core) -> dict[str, float]:
    weighted = {
        resource: sum(cost * counts[name] for name, cost in each.items())
        for resource, each in _costs()[TARGETS[core.parameters.target].family].items()
    }
    return weighted | {name: counts[name] for name in ("block_rams", "multipliers")}


def _costs() -> Any:
    return json.loads(resources.files(__package__).joinpath("costs.json").read_text())["costs"]
