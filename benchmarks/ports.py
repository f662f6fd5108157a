"""Measures the time that small cores use at their ports, and what ports for DMA cost."""

from functools import partial
from typing import Any

from benchmarks.ledger import Figure
from benchmarks.record import synthesised, timed

DESIGNS = (
    "conv2d --window 3x3",
    "stereo --width 64 --height 48 --disparities 8 --unroll 1 --color grey",
    "ver-sum --width 64 --height 48 --disparities 8 --unroll 1",
    "conv2d --window 1x3 --target ice40-up5k",
    "examples/sobel.py:sobel --target gw2a-18",
)
SOBEL = "examples/sobel.py:sobel --width 1920 --height 1080"
EDGES = (
    "--framing video",
    "--framing plain",
    "--framing plain --bus-width 64",
    "--io memory --max-burst 16",
)


def budget(design: str) -> dict[str, Any]:
    answer = timed(f"synth {design}").answer
    return {"fmax_mhz": answer["fmax_mhz"], **answer["port_timing"]}


FIGURES = (
    *(Figure("ports", design, partial(budget, design), [design]) for design in DESIGNS),
    *(Figure("edges", e, partial(synthesised, f"{SOBEL} {e}"), [f"{SOBEL} {e}"]) for e in EDGES),
)
