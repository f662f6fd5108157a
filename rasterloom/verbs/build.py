"""`build`: a bitstream, with a core behind a serial port or between a camera and a monitor."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rasterloom.boards import bitstream
from rasterloom.boards.board import Board
from rasterloom.boards.flow import Pinned, implement
from rasterloom.boards.harness import Harness
from rasterloom.boards.link import BaudOptions, require_linkable
from rasterloom.boards.linked import Linked
from rasterloom.boards.live import Live, LiveOptions
from rasterloom.boards.report import Report
from rasterloom.boards.screen import Screen
from rasterloom.boards.top import board_top
from rasterloom.boards.two_cameras import TwoCameras
from rasterloom.entry import Entry
from rasterloom.gen.atomic import check_writable, protecting_inputs, write_files
from rasterloom.gen.errors import InputError
from rasterloom.gen.export.manifest import manifest_text
from rasterloom.gen.options import flag, option
from rasterloom.gen.parameters import ImageParameters, Parameters
from rasterloom.gen.targets import TARGETS
from rasterloom.verbs.board import BOARDS, board_named, board_option, for_board, require_memory
from rasterloom.verbs.request import File, SynthOptions, request
from rasterloom.verbs.synth import Implemented
from rasterloom.video import VideoEntry

# The parameters that take each resource, in the order in which to try lowering them.
_ARITHMETIC = ("unroll", "window", "disparities", "angles", "patch", "bits")
_TAKING = {"block_rams": ("patches", "width", "disparities", "window")}
_BAUD_ERROR = 0.05  # Half a bit in the ten of a byte: past this, no receiver can follow.


class BuildOptions(LiveOptions, BaudOptions, SynthOptions):
    board: str | None = board_option("the board to build for")
    input: str = option("serial", "what feeds the core", choices=("serial", "camera"))
    output: str = option("serial", "where its results go", choices=("serial", "dvi"))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.live != (self.output == "dvi"):
            raise InputError("--input camera and --output dvi go together; give both or neither")
        for name, each in LiveOptions.options().items():
            if getattr(self, name) != each.default and not self.live:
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
    chosen, cameras = for_board(board, chosen), _cameras(entry) * options.live
    defaults = {"clock": board.clock_mhz} | _live_defaults(entry.parameters, chosen, cameras)
    p = entry.parameters.resolve(defaults | chosen)
    made, target = require_linkable(entry.core(p)), TARGETS[board.target]
    require_memory(board, made)
    harness = harness_for(entry, p, board, options, cameras)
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
        files[packed] = bitstream.pack(report.layout, target.family, board.device)
        files[Path(folder, f"{top.name}.v")] = top.verilog.text.encode()
        files[Path(folder, f"{top.name}.{suffix}")] = constraints.encode()
        if cameras > 1:  # for `live`
            files[Path(folder, "manifest.json")] = manifest_text(made).encode()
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


def _cameras(entry: Entry) -> int:
    """How many would feed it. One that takes a series of frames has a single input."""
    return 2 if len(entry.inputs) == 2 and not entry.any_number else 1


def _live_defaults(
    kind: type[Parameters], chosen: Mapping[str, Any], cameras: int
) -> dict[str, Any]:
    """With one camera there is no link, and the frame is one that the monitor's buffer holds."""
    if cameras != 1:
        return {"color": "grey"} if cameras and "color" in kind.options() else {}
    sized = issubclass(kind, ImageParameters) and chosen.keys().isdisjoint(kind.SIDES)
    return {"control": "none"} | (
        dict(zip(kind.SIDES, Screen.BUFFER, strict=True)) if sized else {}
    )


def harness_for(
    entry: Entry, p: Parameters, board: Board, options: BuildOptions, cameras: int
) -> Callable[[Any, float], Harness]:
    if not cameras:
        capacity = board.sdram.capacity if board.sdram else 0
        return partial(Linked, baud=options.baud, capacity=capacity)
    if not isinstance(entry, VideoEntry):
        raise InputError(
            f"{entry.name} takes no video, as --input camera needs; use --input serial"
        )
    if entry.on_a_monitor:
        black, white = entry.on_a_monitor(p)
        options = replace(
            options,
            dvi_black=black if options.dvi_black is None else options.dvi_black,
            dvi_white=white if options.dvi_white is None else options.dvi_white,
        )
    if cameras == 1:
        if options.baud != BaudOptions.baud:
            raise InputError("--baud does nothing with one camera; leave it out")
        return partial(Live, options=options)
    assert board.sdram is not None  # as every board with pins for cameras has
    return partial(TwoCameras, options=options, baud=options.baud, sdram=board.sdram)


def _board(options: BuildOptions) -> Board:
    if options.board is None:
        raise InputError(f"`build` needs --board; use one of {', '.join(BOARDS)}")
    board = board_named(options.board)
    if options.live and not board.cameras:
        live = " or ".join(name for name, each in BOARDS.items() if each.cameras)
        raise InputError(f"{board.name} has no pins for a camera and DVI; use {live}")
    if options.baud > board.most_baud:
        raise InputError(f"{board.name} cannot go faster than --baud {board.most_baud}; lower it")
    if abs((nearest := board.nearest_baud(options.baud)) / options.baud - 1) > _BAUD_ERROR:
        raise InputError(
            f"{board.name}'s USB bridge cannot make --baud {options.baud}; use {nearest}"
        )
    return board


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
