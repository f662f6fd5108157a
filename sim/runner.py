"""Runs whole frames and jobs through a core's Verilog, compiled by Verilator with a C++ loop."""

import itertools
import os
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from amaranth.lib.wiring import In

from rasterloom.gen import cache, tools
from rasterloom.gen.core import Core, VideoCore
from rasterloom.gen.errors import ToolError
from rasterloom.gen.job.core import JobCore
from rasterloom.gen.job.layout import Job
from rasterloom.gen.job.timing import Memory
from rasterloom.gen.progress import advance, announce
from rasterloom.hdl.video import VideoPort, beats_of
from rasterloom.sim.beats import Beats, Frame, to_beats

_VERILATOR_OPTIONS = (
    *("--cc", "--exe", "--build", "--prefix", "Vcore", "-o", "runner"),
    *("-O3", "--x-assign", "fast", "--x-initial", "unique", "--no-assert"),
    *("-MAKEFLAGS", "OPT_FAST=-O1 OPT_GLOBAL=-O1"),
)


@dataclass(frozen=True)
class Streamed:
    """What came out of each output. `frame_ends` has the first's, in cycles from the start."""

    beats: list[Beats]
    frame_ends: list[int]
    cycles: int
    seconds: float


class Work(NamedTuple):
    """What one job took. The bytes are those through the memory port."""

    cycles: int
    bytes_read: int
    bytes_written: int
    seconds: float


def stream(
    core: VideoCore,
    verilog: str,
    frames: Sequence[Frame],
    *,
    registers: Mapping[str, Any],
    repeats: int = 1,
) -> Streamed:
    """Write `registers`, then send one frame to each input, `repeats` times with no gap.

    A core that hangs gives fewer beats than it should.
    """
    ports = {"INPUT_PORTS": core.inputs, "OUTPUT_PORTS": core.outputs}
    listed = {
        name: [f"{port.prefix}, {port.data_bits // 8}" for port in each]
        for name, each in ports.items()
    }
    program = _build(core, verilog, "streams.h", listed)
    height, width, _ = frames[0].shape
    sizes = zip(core.output_sizes(height, width), core.outputs, strict=True)
    due = [rows * beats_of(columns, port.lanes) for (rows, columns), port in sizes]
    patience = 4 * core.frame_blanking(width)
    arguments = [patience, repeats, *due, *itertools.chain(*core.writes(registers))]

    announce(f"Simulating {width}x{height} pixels")
    with tempfile.TemporaryDirectory(prefix="rasterloom-") as name:
        folder = Path(name)
        for port, frame in zip(core.inputs, frames, strict=True):
            beats = to_beats(frame, port)
            marks = beats.user + 2 * beats.last.astype(np.uint8)
            np.column_stack([beats.data, marks]).tofile(folder / f"{port.prefix}.beats")
        said, seconds = _run(program, arguments, folder, goal=repeats * due[0])
        received = [_read(folder / f"{port.prefix}.beats", port) for port in core.outputs]
    return Streamed(received, said["frame"], said["cycles"][0], seconds)


def work(
    core: JobCore,
    verilog: str,
    job: Job,
    memory: Memory,
    *,
    registers: Mapping[str, int] | None = None,
    file: Path | None = None,
) -> Work:
    """Do `job` on the memory in `file`, or without one on no data, to see how long it takes."""
    program, per_ns = _build(core, verilog, "memory.h", {}), core.parameters.clock / 1000
    settings = {**(registers or {}), **job.settings, **core.choosing(job.kernel)}
    writes = [*core.writes(settings), (core.registers["start"].offset, 1)]
    timing = [memory.burst, memory.burst / memory.bandwidth * per_ns, memory.extra, memory.least]
    timing.append(memory.latency * per_ns)
    arguments = [job.patience, file.absolute() if file else "", *timing, *itertools.chain(*writes)]

    announce(f"Simulating {job.name} on {'x'.join(map(str, job.shape[::-1]))} values")
    goal = sum(job.layout(each).bytes for each in job.writes)
    said, seconds = _run(program, arguments, program.parent, goal=goal)
    (status, *moved), [cycles] = said["job"], said["cycles"]
    if status != 1:
        faults = [name for bit, name in enumerate(core.STATUS) if bit and status >> bit & 1]
        cause = " and ".join(faults) or "a hang"
        raise ToolError(
            f"the Verilog of {job.name} ended in {cause}; `rasterloom sim` may show why"
        )
    return Work(cycles, moved[0], moved[1], seconds)


def _run(
    program: Path, arguments: Sequence[object], folder: Path, *, goal: int
) -> tuple[dict[str, list[int]], float]:
    """The numbers that the program printed after each word, and the seconds that it took."""
    said: dict[str, list[int]] = defaultdict(list)

    def follow(line: str) -> None:
        match line.split():
            case ["progress", done]:
                advance(int(done), goal)
            case ["frame" | "cycles" | "job" as word, *numbers]:
                said[word] += map(int, numbers)

    began = time.perf_counter()
    tools.run("the simulation", [program, *map(str, arguments)], cwd=folder, on_line=follow)
    return said, time.perf_counter() - began


def _read(path: Path, port: VideoPort) -> Beats:
    rows = np.fromfile(path, np.uint8).reshape(-1, port.data_bits // 8 + 1)
    return Beats(rows[:, :-1], rows[:, -1] & 1 > 0, rows[:, -1] > 1)


def _build(core: Core, verilog: str, traffic: str, lists: Mapping[str, Sequence[str]]) -> Path:
    verilator = tools.require("verilator")
    sources = {
        "core.v": verilog,
        "runner.cpp": resources.files(__package__).joinpath("runner.cpp").read_text(),
        "traffic.h": resources.files(__package__).joinpath(traffic).read_text(),
        "ports.h": _ports_header(core, lists),
    }

    def build(folder: Path) -> None:
        announce("Compiling the Verilog with Verilator (once for these parameters)")
        with tempfile.TemporaryDirectory(prefix="rasterloom-") as name:
            work = Path(name)
            for file, text in sources.items():
                (work / file).write_text(text)
            jobs, top = str(os.cpu_count() or 1), core.parameters.top
            options = (*_VERILATOR_OPTIONS, "-j", jobs, "--top-module", top, "--Mdir", ".")
            verilator.run(*options, "core.v", "runner.cpp", cwd=work)
            shutil.copy(work / "runner", folder)

    key = (*sources.values(), *_VERILATOR_OPTIONS, *verilator.command, verilator.version)
    return cache.cached(cache.folder_for("runners", *key), build) / "runner"


def _ports_header(core: Core, lists: Mapping[str, Sequence[str]]) -> str:
    pins = [name for name, member in core.signature.members.items() if member.flow == In]
    macros = (
        f"#define {name}(X) {' '.join(f'X({each})' for each in items)}\n"
        for name, items in {"INPUT_PINS": pins, **lists}.items()
    )
    return "".join(macros) + f"#define HAS_REGISTERS {int(bool(core.registers))}\n"
