"""Turns a command line into a call of a verb. The flags come from the core that it names."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import rasterloom
from rasterloom import catalogue
from rasterloom.gen.errors import InputError
from rasterloom.gen.options import TRUTHS, Options, offered, suggestion
from rasterloom.verbs.result import Result

if TYPE_CHECKING:
    from rasterloom.entry import Entry

_METAVARS = {int: "N", float: "X", Path: "FILE", tuple: "FILE", bool: "BOOL"}
_OPERANDS = {
    "run": " INPUT...",
    "report": " [INPUT...]",
    "evaluate": " FOLDER",
    "tune": " FOLDER...",
}


class _Parser(argparse.ArgumentParser):
    """Reports a mistake in one line, and passes on only what the user typed."""

    def __init__(self, parameters: Collection[str] = (), **settings: Any) -> None:
        super().__init__(
            allow_abbrev=False,
            argument_default=argparse.SUPPRESS,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            **settings,
        )
        self._parameters = parameters  # the core's
        self._switches: set[str] = set()  # flags that need no value
        self._outputs: list[str] = []  # options of which one must be given

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")

    def add_options(
        self,
        options: type[Options],
        title: str,
        *,
        any_output: bool = False,
        optional: bool = False,
    ) -> None:
        """With `any_output`, another output will do for -o. If `optional`, none is needed."""
        from rasterloom.gen.parameters import Parameters

        group = self.add_argument_group(title)
        beside = () if issubclass(options, Parameters) else self._parameters
        for name, each in offered(options, beside).items():
            if each.flag in self._option_string_actions:  # A run's option outranks a parameter.
                continue
            if each.python_only:
                continue
            self._outputs += [name] * (any_output and each.role == "output")
            default = (
                ""
                if each.default in (None, "") or each.kind is tuple
                else f"default {each.default}"
            )
            notes = "; ".join(filter(None, [each.allowed, default, "a register" * each.register]))
            self._switches |= {each.flag} if each.kind is bool else set()
            main_file = name == "output" and each.role == "output"
            group.add_argument(
                *["-o"] * main_file,
                each.flag,
                action="append" if each.gather else "store",
                metavar=each.metavar or _METAVARS.get(each.kind, "NAME"),
                required=main_file and not (any_output or optional),
                help=(f"{each.help} ({notes})" if notes else each.help).replace("%", "%%"),
            )

    def parse(self, words: Sequence[str]) -> dict[str, Any]:
        joined: list[str] = []
        for word in words:  # argparse would take a list such as -30,0,30 for a flag.
            if joined and re.fullmatch(r"--[\w-]+", joined[-1]) and re.match(r"-\.?\d", word):
                word = f"{joined.pop()}={word}"
            joined.append(word)
        for at, (word, following) in enumerate(pairwise([*joined, ""])):
            if word in self._switches and following.lower() not in TRUTHS:
                joined[at] += "=true"
        known, unknown = self.parse_known_intermixed_args(joined)
        if unknown:
            flags = [flag for action in self._actions for flag in action.option_strings]
            word = unknown[0].partition("=")[0]
            cure = suggestion(word, flags, f"see `{self.prog} --help`")
            raise InputError(f"`{self.prog}` does not take {word}; {cure}")
        if self._outputs and vars(known).keys().isdisjoint(self._outputs):
            self.error("the following arguments are required: -o/--output")
        return vars(known)


def _list_flags(parser: _Parser, entry: Entry | None) -> None:
    parser.add_argument("core", nargs="?", metavar="CORE", help="show this core's parameters")


def _generate_flags(parser: _Parser, entry: Entry | None) -> None:
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="where the files go")
    parser.add_argument("--testbench", action="store_true", help="add a bench in plain Verilog")


def _registers_flags(parser: _Parser, entry: Entry | None) -> None:
    parser.add_argument("--manifest", metavar="FILE", required=True, help="of the generated core")
    parser.add_argument("-o", "--output", metavar="FILE", help="the writes, as .csv or as .h for C")


def _sim_flags(parser: _Parser, entry: Entry | None) -> None:
    from rasterloom.verbs.simulate import SimOptions

    parser.add_argument("--waves", action="store_true", help="save every signal as TOP.fst or .vcd")
    parser.add_options(SimOptions, "bench")


def _run_flags(parser: _Parser, entry: Entry | None) -> None:
    from rasterloom.verbs.run import RunOptions

    named = " and ".join(entry.inputs) if entry else "the core's inputs"
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help=f"{named}; they set the size")
    parser.add_options(RunOptions, "device")
    if entry:
        parser.add_options(entry.run_options, "files", any_output=True)
        if "keep_arrays" in offered(entry.run_options, entry.parameters.options()):
            parser.set_defaults(keep_arrays=False)


def _calibrate_flags(parser: _Parser, entry: Entry | None) -> None:
    from rasterloom.verbs.calibrate import CalibrateOptions

    parser.usage = "%(prog)s LEFT RIGHT --pattern COLSxROWS --square LENGTH -o FILE [options]"
    parser.add_argument(
        "inputs", nargs="*", metavar="LEFT RIGHT", help="folders, patterns or videos, as for `run`"
    )
    parser.add_options(CalibrateOptions, "board and pictures")


def _evaluate_flags(parser: _Parser, entry: Entry | None) -> None:
    from rasterloom.verbs.evaluate import EvaluateOptions

    parser.add_argument("inputs", nargs=1, metavar="FOLDER", help="a data set, or one scene")
    parser.add_argument("-o", "--output", metavar="FILE", help="the table, as .csv")
    parser.add_options(EvaluateOptions, "scoring")


def _tune_flags(parser: _Parser, entry: Entry | None) -> None:
    from rasterloom.verbs.tune import TuneOptions

    usual = f"{entry.name if entry else 'CORE'}.tuned.toml"
    parser.add_argument("inputs", nargs="+", metavar="FOLDER", help="data sets, of equal weight")
    parser.add_argument(
        "-o", "--output", metavar="FILE", default=usual, help=f"for --config (default {usual})"
    )
    parser.add_options(TuneOptions, "the search")


def _synth_flags(parser: _Parser, entry: Entry | None) -> None:
    from rasterloom.verbs.synth import LineOptions, RoutingOptions

    parser.add_argument("--no-route", dest="route", action="store_false", help="area only; quick")
    parser.add_argument("-o", "--output", metavar="FILE", help="of --close; else TOP.closed.toml")
    parser.add_options(RoutingOptions, "routing")
    parser.add_options(LineOptions, "area")


def _build_flags(parser: _Parser, entry: Entry | None) -> None:
    from rasterloom.verbs.build import BuildOptions

    parser.add_argument("-o", "--folder", metavar="DIR", help="where the files go (default out)")
    parser.add_argument("--program", action="store_true", help="load the bitstream too")
    parser.add_options(BuildOptions, "board")


def _live_flags(parser: _Parser, entry: Entry | None) -> None:
    from rasterloom.verbs.live import LiveLinkOptions

    parser.add_argument("--manifest", metavar="FILE", required=True, help="that `build` wrote")
    parser.add_options(LiveLinkOptions, "board", optional=True)


def _estimate_flags(parser: _Parser, entry: Entry | None) -> None:
    from rasterloom.gen.model.cycles import MemoryOptions
    from rasterloom.verbs.board import BoardOptions
    from rasterloom.verbs.synth import LineOptions

    parser.add_options(BoardOptions, "board")
    parser.add_options(MemoryOptions, "off-chip memory")
    parser.add_options(LineOptions, "area")


def _report_flags(parser: _Parser, entry: Entry | None) -> None:
    from rasterloom.verbs.report import ReportOptions

    named = " and ".join(entry.inputs) if entry else "the core's inputs"
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help=f"{named}, for a run's pictures")
    parser.add_options(ReportOptions, "page")
    if entry:
        parser.add_options(entry.run_options, "files of the run")


def _sweep_flags(parser: _Parser, entry: Entry | None) -> None:
    from rasterloom.verbs.sweep import SweepOptions

    parser.add_argument("-o", "--output", metavar="DIR", help="where sweep.csv and sweep.png go")
    parser.add_argument("--route", action="store_true", help="route each point too; slow")
    parser.add_options(SweepOptions, "off-chip memory and workers")


def _explore_flags(parser: _Parser, entry: Entry | None) -> None:
    from rasterloom.verbs.board import BoardOptions
    from rasterloom.verbs.explore import ExploreOptions

    parser.add_argument("-o", "--output", metavar="DIR", help="where explore.png goes")
    parser.add_options(ExploreOptions, "the goal and the search")
    parser.add_options(BoardOptions, "board")


def _doctor_flags(parser: _Parser, entry: Entry | None) -> None:
    parser.add_argument("--install", action="store_true", help="install what is missing now")


@dataclass(frozen=True)
class _Command:
    verb: str  # its name in the API
    add_flags: Callable[[_Parser, Entry | None], None]
    summary: str
    example: str
    needs_core: bool = True


_COMMANDS = {
    "list": _Command(
        "list_cores", _list_flags, "show the cores, or one core's parameters", "stereo", False
    ),
    "generate": _Command(
        "generate",
        _generate_flags,
        "write a core's Verilog, and its descriptions for other tools",
        "stereo --preset general --width 1280 --height 720 --unroll 32 -o build/stereo",
    ),
    "registers": _Command(
        "registers",
        _registers_flags,
        "turn a new calibration, or other settings, into register writes",
        "rectify --manifest core/manifest.json --calibration new.yml -o writes.csv",
    ),
    "sim": _Command(
        "simulate",
        _sim_flags,
        "check the Verilog against the golden model, with stalls and faults",
        "stereo --preset general --width 32 --height 16 --disparities 8 --simulator icarus",
    ),
    "run": _Command(
        "run",
        _run_flags,
        "put real images through the Verilog",
        "stereo left.png right.png --preset general -o depth.pfm --preview depth.png",
    ),
    "calibrate": _Command(
        "calibrate",
        _calibrate_flags,
        "calibrate a pair of cameras from pictures of a chessboard",
        "left/ right/ --pattern 9x6 --square 0.025 -o rig.yml",
        False,
    ),
    "evaluate": _Command(
        "evaluate",
        _evaluate_flags,
        "score stereo or flow over a data set, with OpenCV beside it",
        "stereo kitti/training --preset general -o scores.csv --pictures errors",
    ),
    "tune": _Command(
        "tune",
        _tune_flags,
        "search a core's registers for the best score on your scenes",
        "stereo scenes --preset general --trials 300 -o tuned.toml",
    ),
    "synth": _Command(
        "synth",
        _synth_flags,
        "measure area, clock and frame rate with Yosys and nextpnr",
        "stereo --preset general --unroll 8 --control none --target ecp5-45f",
    ),
    "build": _Command(
        "build",
        _build_flags,
        "make a bitstream, with the core behind a serial port or a camera",
        "conv2d --window 3x3 --width 320 --height 240 --board icebreaker -o out",
    ),
    "live": _Command(
        "live",
        _live_flags,
        "change the registers of a board with two cameras, or fetch its frames",
        "stereo --manifest out/manifest.json --port /dev/ttyUSB0 --uniqueness 20 -o frames.npz",
    ),
    "estimate": _Command(
        "estimate",
        _estimate_flags,
        "predict area, cycles and memory bandwidth, with no tool run",
        "hor-diff --unroll 16 --clock 100 --value-bits 64 --memory paper",
    ),
    "report": _Command(
        "report",
        _report_flags,
        "write one page with the area of each line, the pipeline and a run",
        "stereo left.png right.png --preset general --disparities 32 -o report.html",
    ),
    "sweep": _Command(
        "sweep",
        _sweep_flags,
        "measure area and cycles for a list of unroll factors",
        "scan --unroll 1,2,4,8 -o study",
    ),
    "explore": _Command(
        "explore",
        _explore_flags,
        "find the smallest design that reaches a frame rate",
        "stereo --preset general --width 1280 --height 720 --disparities 64 --fps 30 -o study",
    ),
    "doctor": _Command(
        "doctor",
        _doctor_flags,
        "show which tools are found, and which are missing",
        "--install",
        False,
    ),
}


def parse(words: Sequence[str]) -> Callable[[], Result]:
    """The call that `words` ask for. `--help` and `--version` print and exit here."""
    name = _command(words)
    command, rest = _COMMANDS[name], words[1:]
    entry = _entry(name, rest) if command.needs_core else None
    more = "\n\nName a core before --help to see its parameters." * (
        command.needs_core and not entry
    )
    parser = _Parser(
        entry.parameters.options() if entry else (),
        prog=f"rasterloom {name}",
        description=command.summary[0].upper() + command.summary[1:] + ".",
        epilog=f"example:\n  rasterloom {name} {command.example}{more}",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object, and no more")
    if command.needs_core:
        parser.add_argument(
            "core", metavar="CORE", help=f"{', '.join(catalogue.CATALOGUE)}, or FILE.py:FUNCTION"
        )
        parser.add_argument("--config", metavar="FILE", help="parameters in TOML; flags outrank it")
    command.add_flags(parser, entry)
    if entry:
        parser.add_options(entry.parameters, f"parameters of {entry.name}")
        inputs = _OPERANDS.get(name, "")
        parser.usage = f"%(prog)s {entry.name}{inputs} [options]"

    arguments = parser.parse(rest)
    arguments.pop("json", None)
    leading = [arguments.pop("core")] if "core" in arguments else []
    verb = getattr(rasterloom, command.verb)
    return partial(
        verb, *([entry] if entry else leading), *arguments.pop("inputs", []), **arguments
    )


def _command(words: Sequence[str]) -> str:
    if words and words[0] in _COMMANDS:
        return words[0]
    listed = "".join(f"\n  {name:10}{each.summary}" for name, each in _COMMANDS.items())
    parser = _Parser(
        prog="rasterloom",
        usage="%(prog)s COMMAND [CORE] [options]",
        description=f"Python in, verified Verilog out, for real-time vision.\n\ncommands:{listed}",
        epilog="`rasterloom COMMAND CORE --help` shows every option.\n"
        "Exit status: 0 done, 1 a check failed, 2 bad input or a missing tool.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {rasterloom.__version__}")
    parser.parse_known_args(words[:1] or ["--help"])
    cure = suggestion(words[0], _COMMANDS, f"start with one of {', '.join(_COMMANDS)}")
    raise InputError(f"there is no command {words[0]!r}; {cure}")


def _entry(command: str, words: Sequence[str]) -> Entry | None:
    """The core comes first or, after flags, is known by its name. Only --help needs none."""
    named = [word for word in words if word.lower() in catalogue.CATALOGUE or ".py:" in word]
    if words and not words[0].startswith("-"):
        named = [words[0]]
    if named:
        return catalogue.find(named[0])
    if {"-h", "--help"}.isdisjoint(words):
        raise InputError(
            f"`rasterloom {command}` needs a core; use one of {', '.join(catalogue.CATALOGUE)}"
        )
    return None
