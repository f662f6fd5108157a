"""Fits each family's `Wires` to routed cores, and writes gen/model/wires.json.

The cores are pipelined by the present fit, so a second run moves the figures a little. Arguments
name the families to fit; without any, it fits all.
"""

import json
import sys
from dataclasses import asdict, replace
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import least_squares

from rasterloom.boards.flow import implement
from rasterloom.gen.atomic import write_files
from rasterloom.gen.model.chains import Chains
from rasterloom.gen.model.technology import Technology, Wires
from rasterloom.gen.passes.schedule import Schedule
from rasterloom.gen.targets import TARGETS
from rasterloom.verbs.request import request

RESULTS = Path(__file__).parent.parent / "gen" / "model" / "wires.json"
SEEDS = (1, 2, 3)
FROZEN = {"control": "none", "width": 640, "height": 480}
# So few routes cannot settle every figure, so each is drawn a little towards no correction.
_RIDGE = 0.2


def _example(name: str, **parameters: Any) -> tuple[str, dict[str, Any]]:
    return f"examples/{name}.py:{name}", parameters


_HX, _UP, _GOWIN = {"target": "ice40-hx8k"}, {"target": "ice40-up5k"}, {"target": "gw2a-18"}
DESIGNS = {
    "ecp5": [
        ("stereo", {"disparities": 64, "unroll": 32}),
        _example("sobel", clock=100),
        _example("median", clock=150),
        _example("median", clock=50, target="ecp5-25f-6"),
        _example("harris", clock=80),
        _example("sgm", disparities=16, unroll=8, clock=120),
        _example("unsharp", unroll=4, clock=150),
        ("sad", {"window": "9x9", "clock": 70}),
        ("conv2d", {"window": "5x5", "clock": 100}),
        ("correntropy", {"window": "4x4", "clock": 80}),
    ],
    "ice40": [
        _example("sobel", clock=60, **_HX),
        _example("median", clock=90, **_HX),
        _example("median", clock=15, **_UP),
        _example("blur", clock=24, **_UP),
        _example("unsharp", unroll=4, clock=40, **_HX),
        ("sad", {"window": "7x7", "clock": 50, **_HX}),
        ("correntropy", {"window": "3x3", "clock": 24, **_UP}),
    ],
    "gowin": [
        _example("sobel", clock=150, **_GOWIN),
        _example("median", clock=100, **_GOWIN),
        _example("harris", clock=80, **_GOWIN),
        _example("unsharp", unroll=4, clock=150, **_GOWIN),
        _example("sgm", disparities=8, unroll=4, clock=120, **_GOWIN),
        ("sad", {"window": "5x5", "clock": 70, **_GOWIN}),
        ("conv2d", {"window": "3x3", "clock": 100, **_GOWIN}),
    ],
}


class Routes(NamedTuple):
    """One core's pipelines, and its clock period with each seed."""

    schedules: list[Schedule]
    technology: Technology
    periods: list[float]

    def predicted(self, wires: Wires) -> float:
        return max(_period(each, replace(self.technology, wires=wires)) for each in self.schedules)


def _period(schedule: Schedule, technology: Technology) -> float:
    technology = technology.holding(schedule.nodes)
    delays = {node: technology.delay(node) for node in schedule.nodes}
    return 1000 / technology.mhz(max(Chains(schedule, delays).arrival.values()))


def routes(core: str, parameters: dict[str, Any]) -> Routes:
    entry, chosen = request(core, None, parameters | FROZEN)
    p = entry.parameters.resolve(chosen)
    built, target = entry.core(p), TARGETS[p.target]
    verilog, periods = entry.verilog(built), []
    for seed in SEEDS:
        report = implement(
            verilog, top=p.top, target=target, clock_mhz=p.clock, route=True, seed=seed
        )
        assert report.fmax_mhz, report.obstacle
        periods.append(1000 / report.fmax_mhz)
        print(core, parameters, f"seed {seed}: {report.fmax_mhz:.1f} MHz", flush=True)
    return Routes(built.schedules, target.technology(p.clock), periods)


def fit(cores: list[Routes]) -> dict[str, Any]:
    plain = asdict(Wires())

    def wires(figures: Any) -> Wires:
        return Wires(**dict(zip(plain, map(float, figures), strict=True)))

    def errors(figures: Any) -> list[float]:
        missed = [np.log(median(each.periods) / each.predicted(wires(figures))) for each in cores]
        return [*missed, *(_RIDGE * (figures - [*plain.values()]))]

    start = np.array([*plain.values()]) + 0.05
    found = wires(least_squares(errors, start, bounds=(0, np.inf), diff_step=0.05).x.round(3))
    slower = np.array([np.divide(each.periods, each.predicted(found)) - 1 for each in cores])
    return {
        "fitted": asdict(found),
        "routes": slower.size,
        "rms_percent": round(100 * np.sqrt(np.mean(slower**2)), 1),
        "slowest_percent": round(100 * slower.max(), 1),
    }


def main() -> None:
    wires = json.loads(RESULTS.read_text())["wires"]
    wires |= {each: fit([routes(*e) for e in DESIGNS[each]]) for each in sys.argv[1:] or DESIGNS}
    text = json.dumps({"command": "make wires", "wires": wires}, indent=2) + "\n"
    write_files({RESULTS: text.encode()})


if __name__ == "__main__":
    main()
