"""Checks `estimate`'s clock on designs that took no part in its fit, and `synth --close`."""

from functools import partial
from typing import Any

import rasterloom
from benchmarks import clocks
from benchmarks.costs import keywords
from benchmarks.ledger import Figure
from rasterloom.verbs.closing import close
from rasterloom.verbs.request import request

_FROZEN = "--control none"
HELD_OUT = (
    f"examples/block_matcher.py:block_matcher --disparities 4 --block 3 --clock 70 {_FROZEN}",
    "examples/unsharp.py:unsharp --target ecp5-25f --clock 50",
    f"examples/pyramid.py:pyramid --target ecp5-45f-6 --clock 65 {_FROZEN}",
    "conv2d --window 2x4 --target ecp5-85f --clock 160",
    f"correntropy --window 1x3 --target ecp5-25f --clock 55 {_FROZEN}",
    "hor-diff --width 64 --height 48 --disparities 8 --unroll 1 --target ecp5-25f",
    f"fft --points 32 --bits 8 --target ecp5-45f --clock 60 {_FROZEN}",
    f"examples/iir.py:iir --target ice40-hx8k --clock 45 {_FROZEN}",
    f"examples/median.py:median --target ice40-hx8k --unroll 2 --clock 35 {_FROZEN}",
    "sad --window 3x3 --target ice40-hx8k --clock 70",
    "examples/demosaic.py:demosaic --target ice40-up5k",
    f"examples/dither.py:dither --target ice40-up5k --clock 16 {_FROZEN}",
)
LATE = tuple(
    f"benchmarks/timed_kernels.py:{name} --target ice40-hx8k {_FROZEN} --clock {clock}"
    for name, clock in (("checksum", 84), ("automaton", 93), ("glow", 70))
)


def predicted(words: str) -> dict[str, Any]:
    core, given = keywords(words)
    guess, (_, mhz) = rasterloom.estimate(core, **given), clocks.routed(core, given)
    return {"predicted_mhz": guess.predicted_mhz, "fmax_mhz": mhz, "clock": guess.fmax_mhz}


def closed(words: str) -> dict[str, Any]:
    core, given = keywords(words)
    entry, chosen = request(core, None, given)
    p = entry.parameters.resolve(chosen)
    attempts, obstacle = close(entry, p, seeds=[1], jobs=1)
    return {
        "clock": p.clock,
        "attempts": [each.figures() for each in attempts],
        "met": not obstacle,
    }


def _schedules(words: str, values: dict[str, Any]) -> list[str]:
    return [words, f"{words} --delay-factors '{values['attempts'][-1]['delay_factors']}'"]


assert set(HELD_OUT).isdisjoint(clocks.DESIGNS)
FIGURES = (
    *(Figure("closed", each, partial(closed, each), partial(_schedules, each)) for each in LATE),
    *(Figure("predicted", words, partial(predicted, words), [words]) for words in HELD_OUT),
)
