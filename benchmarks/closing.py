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
    "examples/demosaic.py:demosaic --target ecp5-25f",
    f"examples/blur.py:blur --target ecp5-25f --unroll 2 --clock 60 {_FROZEN}",
    "examples/iir.py:iir --target ecp5-25f-6 --clock 90",
    f"examples/demosaic.py:demosaic --target ice40-hx8k --clock 50 {_FROZEN}",
    "examples/integral.py:integral --target ice40-up5k",
    "conv2d --window 3x3 --target ecp5-45f --clock 200",
    f"sad --window 2x2 --target ice40-up5k {_FROZEN}",
    f"sad --window 3x5 --target ecp5-25f --clock 40 {_FROZEN}",
    "correntropy --window 2x3 --target ice40-hx8k --clock 90",
    "hor-sum --width 128 --height 48 --disparities 16 --unroll 2 --target ecp5-25f",
    f"fft --points 16 --bits 12 --target ecp5-25f {_FROZEN}",
    f"stereo --width 96 --height 48 --disparities 8 --unroll 2 --color grey {_FROZEN}",
)
LATE = tuple(
    f"benchmarks/timed_kernels.py:{name} --target ice40-hx8k {_FROZEN} --clock {clock}"
    for name, clock in (("checksum", 81), ("automaton", 87), ("glow", 70))
)


def predicted(words: str) -> dict[str, Any]:
    core, given = keywords(words)
    guess, (_, mhz) = rasterloom.estimate(core, **given), clocks.routed(core, given, (1,))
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
