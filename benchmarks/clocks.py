"""Fits each family's `Timing` to routed cores, and writes gen/model/clock.json.

It needs no particular schedule, so its figures stay good when the pipeliner changes. Arguments
name the families to fit; without any, it fits all.
"""

import json
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import least_squares

from benchmarks import wires
from benchmarks.costs import keywords
from rasterloom.boards.flow import implement
from rasterloom.gen.atomic import write_files
from rasterloom.gen.model.area import area, structure_of
from rasterloom.gen.model.clock import Paths, Timing
from rasterloom.gen.targets import TARGETS
from rasterloom.verbs.request import request

RESULTS = Path(__file__).parent.parent / "gen" / "model" / "clock.json"
# So few routes cannot settle every figure, so each is drawn towards its default.
_RIDGE = 0.05
_ENDS_OF_A_KIND = 12

# Beside those of the wire model.
_OWN = "benchmarks/timed_kernels.py"
_ECP5, _HX = "--target ecp5-25f --control none", "--target ice40-hx8k --control none"
_GOWIN = "--target gw2a-18 --control none"
DESIGNS = (
    "ver-sum --width 64 --height 48 --disparities 8 --unroll 1 --target ecp5-25f",
    "conv2d --window 2x3 --clock 180 --target ecp5-25f",
    "examples/harris.py:harris --control none",
    f"{_OWN}:fourth_power {_ECP5} --clock 170",
    f"{_OWN}:compand {_ECP5} --clock 120",
    f"{_OWN}:relabel {_ECP5} --clock 105",
    *(f"{_OWN}:root {_ECP5} --clock {clock}" for clock in (100, 400)),
    "conv2d --window 1x3 --target ice40-up5k",
    "examples/blur.py:blur --target ice40-hx8k --clock 100",
    f"{_OWN}:root --target ice40-up5k --clock 100",
    f"{_OWN}:compand {_HX} --clock 72",
    f"{_OWN}:relabel {_HX} --clock 70",
    f"{_OWN}:checksum {_HX} --clock 95",
    *(f"{_OWN}:root {_HX} --clock {clock}" for clock in (76, 300)),
    *(f"{_OWN}:curves {_HX} --clock {clock}" for clock in (52, 74)),
    *(f"{_OWN}:echo {_HX} --clock {clock}" for clock in (62, 102)),
    *(f"{_OWN}:carries {_HX} --clock {clock}" for clock in (45, 68)),
    f"{_OWN}:automaton {_HX} --clock 90",
    f"examples/dither.py:dither {_ECP5} --clock 60",
    f"examples/pyramid.py:pyramid {_HX} --width 320",
    "conv2d --window 1x5 --target ice40-up5k --control none",
    "examples/demosaic.py:demosaic --target ecp5-25f",
    f"examples/blur.py:blur {_ECP5} --unroll 2 --clock 60",
    "examples/iir.py:iir --target ecp5-25f-6 --clock 90",
    f"examples/demosaic.py:demosaic {_HX} --clock 50",
    "examples/integral.py:integral --target ice40-up5k",
    "conv2d --window 3x3 --target ecp5-45f --clock 200",
    "sad --window 2x2 --target ice40-up5k --control none",
    f"sad --window 3x5 {_ECP5} --clock 40",
    "correntropy --window 2x3 --target ice40-hx8k --clock 90",
    "hor-sum --width 128 --height 48 --disparities 16 --unroll 2 --target ecp5-25f",
    f"fft --points 16 --bits 12 {_ECP5}",
    "stereo --width 96 --height 48 --disparities 8 --unroll 2 --color grey --control none",
    # At a low clock, a stage has several sums and the logic between them.
    *(f"{_OWN}:{name} {_ECP5} --clock 60" for name in ("echo", "carries", "curves", "checksum")),
    f"{_OWN}:root {_ECP5} --clock 35",
    f"{_OWN}:root {_HX} --clock 25",
    f"{_OWN}:compand {_HX} --clock 30",
    f"conv2d --window 2x2 {_ECP5} --clock 45",
    f"examples/sobel.py:sobel {_HX} --clock 25",
    *(f"{_OWN}:{name} {_GOWIN} --clock 60" for name in ("echo", "carries", "curves", "checksum")),
    *(f"{_OWN}:{name} {_GOWIN} --clock 170" for name in ("fourth_power", "compand", "relabel")),
    *(f"{_OWN}:root {_GOWIN} --clock {clock}" for clock in (50, 400)),
    f"examples/dither.py:dither {_GOWIN} --clock 60",
    f"examples/pyramid.py:pyramid {_GOWIN}",
    f"fft --points 16 --bits 12 {_GOWIN}",
    "examples/demosaic.py:demosaic --target gw2a-18",
    "conv2d --window 2x3 --target gw2a-18",
)


def routed(core: str, given: dict[str, Any]) -> tuple[Paths, float]:
    """The design's paths, and its clock with seed 1."""
    entry, chosen = request(core, None, given)
    p = entry.parameters.resolve(chosen)
    built, target = entry.core(p), TARGETS[p.target]
    verilog = entry.verilog(built)
    mhz = implement(verilog, top=p.top, target=target, clock_mhz=p.clock, route=True).fmax_mhz or 0
    found = structure_of(built)
    used = area(built, found)
    print(core, given, f"{mhz:.1f} MHz", flush=True)
    return Paths.of(found.census, target, used["logic_cells"], used["block_rams"]), mhz


def slowest(paths: Paths) -> Paths:
    """Only the steps towards a few slow ends of each kind, since the fit times them many times."""
    ends = [step for step in paths.steps if not step.outputs]
    start: dict[int, set[str]] = {}
    for step in paths.steps[: -len(ends)]:
        kinds = {step.kind}.union(*(start.get(each, ()) for each in step.inputs))
        start.update(dict.fromkeys(step.outputs, kinds))
    kinds_of_end: dict[frozenset[str], dict[float, Any]] = {}
    for end, ns in zip(ends, paths.periods(Timing()), strict=True):
        kind = frozenset({end.kind}.union(*(start.get(each, ()) for each in end.inputs)))
        kinds_of_end.setdefault(kind, {})[round(ns, 1)] = end
    kept = [by[ns] for by in kinds_of_end.values() for ns in sorted(by)[-_ENDS_OF_A_KIND:]]
    needed = {each for end in kept for each in end.inputs}
    for step in reversed(paths.steps):
        if not needed.isdisjoint(step.outputs):
            needed.update(step.inputs)
            kept.append(step)
    *kept, registers = kept  # whose outputs are most of the design's
    used = [each for each in registers.outputs if each in needed]
    return replace(paths, steps=[registers._replace(outputs=used), *kept[::-1]])


def fit(designs: list[tuple[Paths, float]]) -> dict[str, Any]:
    usual = np.array([*asdict(Timing()).values()])
    pruned = [(slowest(paths), mhz) for paths, mhz in designs]

    def timing(factors: Any) -> Timing:
        return Timing(**dict(zip(asdict(Timing()), (factors * usual).tolist(), strict=True)))

    def errors(found: Timing, among: list[tuple[Paths, float]]) -> Any:
        return np.log([1000 / max(paths.periods(found)) / mhz for paths, mhz in among])

    best = least_squares(
        lambda factors: [*errors(timing(factors), pruned), *(_RIDGE * (factors - 1))],
        np.ones(len(usual)),
        bounds=(0.01, np.inf),
        diff_step=0.02,
        max_nfev=15,
    )
    fitted = {name: round(each, 3) for name, each in asdict(timing(best.x)).items()}
    faster = np.expm1(errors(Timing(**fitted), designs))
    return {
        "fitted": fitted,
        "designs": len(designs),
        "rms_percent": round(100 * float(np.sqrt(np.mean(faster**2))), 1),
        "largest_percent": round(100 * float(np.abs(faster).max()), 1),
    }


def main() -> None:
    families = sys.argv[1:] or [*wires.DESIGNS]
    shared = (each for family in families for each in wires.DESIGNS[family])
    designs = [routed(core, given | wires.FROZEN) for core, given in shared]
    for core, given in map(keywords, DESIGNS):
        if TARGETS[given.get("target", "ecp5-85f")].family in families:
            designs.append(routed(core, given))
    designs = [(paths, mhz) for paths, mhz in designs if mhz]  # those that fit their parts
    fits = json.loads(RESULTS.read_text())["clock"] | {
        family: fit([each for each in designs if each[0].target.family == family])
        for family in families
    }
    text = json.dumps({"command": "make clocks", "clock": fits}, indent=2) + "\n"
    write_files({RESULTS: text.encode()})


if __name__ == "__main__":
    main()
