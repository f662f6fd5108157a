"""Checks `estimate` against synthesis and simulation, on designs that took no part in its fit."""

import time
from functools import partial
from typing import Any

import rasterloom
from benchmarks.costs import DESIGNS, keywords
from benchmarks.ledger import Figure
from rasterloom.catalogue import find
from rasterloom.gen.model.cycles import MEMORIES
from rasterloom.gen.targets import RESOURCES

_FROZEN, VOLUME = "--control none", "--width 400 --height 48 --disparities 12"
HELD_OUT = (
    f"stereo --height 48 --unroll 8 {_FROZEN}",
    "stereo --width 320 --height 40 --disparities 16 --unroll 2 --preset accurate --color grey",
    f"flow --width 320 --height 60 --window 5 {_FROZEN}",
    f"patch-match --patch 4 --patches 300 --angles 2 {_FROZEN}",
    "sad --window 7x9 --width 900 --height 60",
    "conv2d --window 7x7 --fold 2 --height 60",
    f"correntropy --window 4x4 --border valid --height 60 {_FROZEN}",
    f"window --window 3x7 --width 1280 --height 60 --unroll 3 {_FROZEN}",
    f"examples/harris.py:harris --width 1280 --height 60 {_FROZEN}",
    "examples/pyramid.py:pyramid --height 61",
    "examples/demosaic.py:demosaic --width 1920 --height 60 --unroll 4",
    f"census {VOLUME} --unroll 1",
    f"cost {VOLUME} --unroll 2 {_FROZEN}",
    f"arms {VOLUME} --unroll 4",
    f"hor-sum {VOLUME} --unroll 12",
    f"hor-diff {VOLUME} --unroll 2",
    f"ver-diff {VOLUME} --unroll 4 {_FROZEN}",
    f"scan-avg {VOLUME} --unroll 2",
    "examples/unsharp.py:unsharp --height 60 --target ecp5-25f-6",
    "conv2d --window 1x7 --width 200 --height 60 --target ice40-up5k",
    "sad --window 5x5 --height 60 --target xc7z020",
    "examples/sobel.py:sobel --height 60 --unroll 4 --target xczu3eg",
    "examples/unsharp.py:unsharp --height 60 --unroll 2 --target gw2a-18",
)


def compared(words: str) -> dict[str, Any]:
    """Each figure as estimated, and then as measured."""
    core, given = keywords(words)
    began, guess = time.perf_counter(), rasterloom.estimate(core, **given)
    seconds = time.perf_counter() - began
    entry, found = find(core), rasterloom.synth(core, route=False, **given)
    built = entry.core(entry.parameters.resolve(given))
    cycles = entry.simulated_cycles(built, entry.verilog(built).text, MEMORIES["ideal"])
    pairs = {name: (getattr(guess, name), getattr(found, name)) for name in RESOURCES}
    return {**pairs, "cycles": (guess.cycles_per_frame, cycles), "seconds": seconds}


assert set(HELD_OUT).isdisjoint(DESIGNS)
FIGURES = tuple(Figure("designs", words, partial(compared, words), [words]) for words in HELD_OUT)
