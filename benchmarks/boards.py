"""Builds bitstreams."""

from contextlib import chdir, suppress
from functools import partial
from typing import Any
from unittest import mock

from benchmarks.ledger import Figure, verilog_hash
from benchmarks.record import ROOT, timed, words_of
from rasterloom.cli.arguments import parse
from rasterloom.gen.targets import RESOURCES

ULX3S = "--board ulx3s-85f"
BUILDS = (
    f"stereo {ULX3S} --width 640 --height 480 --disparities 64 --unroll 16",
    f"sad {ULX3S}",
    f"flow {ULX3S}",
    f"patch-match {ULX3S}",
    f"examples/sobel.py:sobel {ULX3S} --input camera --output dvi",
    f"flow --history memory {ULX3S}",
    f"examples/gemm.py:gemm {ULX3S}",
    f"ad-census {ULX3S} --width 128 --height 96 --disparities 16 --unroll 2 --strip 16",
    f"stereo {ULX3S} --calibration benchmarks/rigs/vga.yml --input camera --output dvi",
    "stereo --board tang-nano-20k --disparities 24 --unroll 8 --color grey",
    "conv2d --board icebreaker --window 3x3 --width 320 --height 240",
)


def built(words: str) -> dict[str, Any]:
    answer = timed(f"build {words}").answer
    return {key: answer[key] for key in (*RESOURCES, "clock_mhz", "fmax_mhz", "problem")}


class _ReadyError(Exception):
    """Ends a build at the point where its Verilog would go to Yosys."""


def hash_of_top(words: str) -> str:
    """Of the core together with its harness and pins, which no command writes short of routing."""
    stop = mock.patch("rasterloom.verbs.build.implement", side_effect=_ReadyError)
    with chdir(ROOT), stop as implement, suppress(_ReadyError):
        parse(["build", *words_of(words)])()
    return verilog_hash(implement.call_args.args[0].text)


FIGURES = tuple(
    Figure("builds", words, partial(built, words), [words], hash_of_top) for words in BUILDS
)
