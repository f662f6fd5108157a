"""`build`: a bitstream, with a core behind a serial port or between a camera and a monitor."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from rasterloom.boards import bitstream
from rasterloom.boards.board import Board, boards
from rasterloom.boards.flow import Pinned, implement
from rasterloom.boards.harness import Harness
from rasterloom.boards.link import BaudOptions, require_streams
from rasterloom.boards.linked import Linked
from rasterloom.boards.live import Live, LiveOptions
from rasterloom.boards.report import Report
from rasterloom.boards.screen import Screen
from rasterloom.boards.top import board_top
from rasterloom.gen.atomic import check_writable, protecting_inputs, write_files
from rasterloom.gen.core import VideoCore
from rasterloom.gen.errors import InputError
from rasterloom.gen.options import flag, option
from rasterloom.gen.parameters import ImageParameters, Parameters
from rasterloom.gen.targets import TARGETS
from rasterloom.verbs.request import File, SynthOptions, request
from rasterloom.verbs.synth import Implemented

BOARDS = boards()
# The parameters that take each resource, in the order in which to try lowering them.
_ARITHMETIC = ("unroll", "window", "disparities", "angles", "patch", "bits")
_TAKING = {"block_rams": ("patches", "width", "disparities", "window")}
_BAUD_ERROR = 0.05  # Half a bit in the ten of a byte: past this, no receiver can follow.


class BuildOptions(LiveOptions, BaudOptions, SynthOptions):
    board: str | None = option(None, "the board to build for", kind=str, choices=tuple(BOARDS))
    input: str = option("serial", "what feeds the core", choices=("serial", "camera"))
    output: str = option("serial", "where its results go", choices=("serial", "dvi"))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.live != (self.output == "dvi"):
            raise InputError("--input camera and --output dvi go together; give both or neither")
        for name, each in (BaudOptions if self.live else LiveOptions).options().items():
            if getattr(self, name) != each.default:
                raise InputError(
                    f"{each.flag} does nothing with --input {self.input}; leave it out"
                )

    @property
    def live(self) -> bool:
        return self.input == "camera"


class Built(Implemented):
    """If there is a `problem`, nothing is written, and there is no `bitstream`."""

    bitstream: str | None
    files: list[str]
    clock_mhz: float
    board: str


@protecting_inputs()
def build(
    core: Any,
    folder: File = "out",
    *,
    program: bool = False,
    config: File | None = None,
    **given: Any,
) -> Built:
    """Make `core` a bitstream for a `board`, in `folder`; with `program`, load it.

    The other keywords are those of `rasterloom build --help`, and the core's parameters.
    """
    options = BuildOptions.taken_from(given)
    board, (entry, chosen) = _board(options), request(core, config, given)
    if chosen.get("target", board.target) != board.target:
        raise InputError(f"{board.name} has the target {board.target}; leave --target out")
    defaults: dict[str, Any] = {"clock": board.clock_mhz}
    harness: Callable[[VideoCore, float], Harness] = partial(Linked, baud=options.baud)
    if options.live:
        harness = partial(Live, options=options)
        defaults |= {"control": "none"} | _live_size(entry.parameters, chosen)
    p = entry.parameters.resolve({**defaults, **chosen, "target": board.target})
    made, target = require_streams(entry.core(p)), TARGETS[board.target]
    packed = Path(folder, p.top + bitstream.SUFFIXES[target.family])
    check_writable([packed])

    top = board_top(board, made, entry.verilog, harness)
    report = implement(
        top.verilog,
        top=top.name,
        target=target,
        clock_mhz=top.clock_mhz,
        route=True,
        seed=options.seed,
        pinned=Pinned(board.device, *top.constraints),
    )
    problem, files = _problem(report, p, board.name), {}
    if problem and packed.exists():
        problem += f" ({packed} is from an earlier build)"
    if not problem and report.layout:
        suffix, constraints = top.constraints
        files[packed] = bitstream.pack(report.layout, target.family)
        files[Path(folder, f"{top.name}.v")] = top.verilog.text.encode()
        files[Path(folder, f"{top.name}.{suffix}")] = constraints.encode()
        write_files(files)
        if program:
            bitstream.load(board, packed)
    return Built(
        bitstream=str(packed) if files else None,
        files=list(map(str, files)),
        problem=problem,
        clock_mhz=top.clock_mhz,
        **report.figures(),
        board=board.name,
        parameters=p.as_dict(),
    )


def _live_size(kind: type[Parameters], chosen: Mapping[str, Any]) -> dict[str, int]:
    """Unless a side is chosen, the frame that the monitor shows pixel for pixel."""
    if issubclass(kind, ImageParameters) and chosen.keys().isdisjoint(kind.SIDES):
        return dict(zip(kind.SIDES, Screen.BUFFER, strict=True))
    return {}


def _board(options: BuildOptions) -> Board:
    if options.board is None:
        raise InputError(f"`build` needs --board; use one of {', '.join(BOARDS)}")
    if options.live and not BOARDS[options.board].live:
        live = " or ".join(name for name, each in BOARDS.items() if each.live)
        raise InputError(f"{options.board} has no pins for a camera and DVI; use {live}")
    if options.baud > (most := BOARDS[options.board].most_baud):
        raise InputError(f"{options.board} cannot go faster than --baud {most}; lower it")
    if (
        abs((nearest := BOARDS[options.board].nearest_baud(options.baud)) / options.baud - 1)
        > _BAUD_ERROR
    ):
        raise InputError(
            f"{options.board}'s USB bridge cannot make --baud {options.baud}; use {nearest}"
        )
    return BOARDS[options.board]


def _problem(report: Report, p: Parameters, board: str) -> str | None:
    if report.unrouted:
        return report.obstacle
    if report.obstacle:
        fullest = max(
            report.usage, key=lambda n: report.usage[n].used / max(report.usage[n].available, 1)
        )
        values = p.as_dict()
        lower = [
            flag(n) for n in _TAKING.get(fullest, _ARITHMETIC) if values.get(n) not in (None, 1)
        ]
        cures = [f"lower {' or '.join(lower[:2])}"] * bool(lower)
        cures += ["raise --fold"] * ("fold" in values and fullest not in _TAKING)
        cure = ", or ".join(cures or ["use a larger board"])
        return f"the design does not fit {board}: {report.obstacle}; {cure}"
    cure = "lower --clock, or " * ("--clock" in (report.late or "")) + "try another --seed"
    return report.late and f"{report.late}; {cure}"
