"""Fits the costs from which `estimate` predicts area, to what synthesis makes of small designs."""

import json
from collections import defaultdict
from typing import Any

import numpy as np
from scipy.optimize import lsq_linear

import rasterloom
from benchmarks.record import ROOT
from rasterloom.catalogue import find
from rasterloom.gen.atomic import write_files
from rasterloom.gen.model.area import operators
from rasterloom.gen.targets import TARGETS

_VOLUME = "--width 320 --height 240 --disparities 16"
EVERY_FAMILY = (
    "examples/median.py:median --control none",
    "examples/blur.py:blur --unroll 2",
    "correntropy --window 3x3 --width 320 --control none",
    f"scan {_VOLUME} --unroll 2",
    "stereo --width 160 --disparities 8 --unroll 2 --color grey --control none",
)
DESIGNS = (
    *(
        f"{words} --target {target}"
        for target in ("ice40-hx8k", "xc7z020", "xczu3eg", "gw2a-18")
        for words in EVERY_FAMILY
    ),
    *EVERY_FAMILY,
    "conv2d --window 4x4 --width 800",
    "sad --window 8x8 --height 60",
    "conv2d --window 3x3 --width 320 --height 60 --target ice40-up5k",
    "window --window 5x5 --unroll 2 --border mirror",
    "sad --window 6x6 --fold 3 --clock 60",
    "patch-match --patch 3 --patches 100 --angles 4",
    f"scale {_VOLUME} --unroll 2 --control none",
    f"turn {_VOLUME} --unroll 4",
)
# What each operator would cost if the counts were exact. A fit strays from these only on evidence.
_TABLES = dict.fromkeys(("logic", "sum", "compare", "table", "carry", "borrow", "bare_carry"), 1.0)
_EXPECTED = {
    "logic_cells": {
        **_TABLES,
        "addition": 2,
        "subtraction": 2,
        "multipliers": 0,
        "comparison": 3,
        "small_ram": 6,
        "bank_bit": 1,
        "bare_flip_flop": 0,
    },
    "flip_flops": {"flip_flop": 1, "bare_flip_flop": 1, "multipliers": 0},
}
_STRAYING = 0.05  # A cost that is one off counts as much as this error on one design.


def keywords(words: str) -> tuple[str, dict[str, Any]]:
    core, *flags = words.split()
    pairs = zip(flags[::2], flags[1::2], strict=True)
    return core, {flag[2:].replace("-", "_"): value for flag, value in pairs}


def fitted(counts: list[Any], measured: list[int], expected: dict[str, float]) -> dict[str, float]:
    """The costs that give the least relative errors."""
    relative = np.array([[each[name] for name in expected] for each in counts]) / np.c_[measured]
    prior = np.array([*expected.values()], float)
    # A hard multiplier may take in the registers and the adder beside it.
    absorbs = np.array([name == "multipliers" for name in expected])
    pull, least = _STRAYING / np.where(absorbs, 50, np.maximum(prior, 1)), np.where(absorbs, -99, 0)
    rows, wanted = np.vstack([relative, np.diag(pull)]), [*np.ones(len(counts)), *pull * prior]
    return dict(
        zip(expected, lsq_linear(rows, wanted, (least, np.inf)).x.round(3).tolist(), strict=True)
    )


def main() -> None:
    counts, found = defaultdict(list), defaultdict(list)
    for core, given in map(keywords, DESIGNS):
        entry = find(core)
        p = entry.parameters.resolve(given)
        counts[TARGETS[p.target].family].append(operators(entry.core(p)))
        found[TARGETS[p.target].family].append(rasterloom.synth(core, route=False, **given))
    costs = {
        family: {
            resource: fitted(
                counts[family], [getattr(s, resource) for s in found[family]], expected
            )
            for resource, expected in _EXPECTED.items()
        }
        for family in counts
    }
    record = {"command": "make costs", "costs": costs}
    write_files(
        {ROOT / "gen/model/area/costs.json": (json.dumps(record, indent=2) + "\n").encode()}
    )


if __name__ == "__main__":
    main()
