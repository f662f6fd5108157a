"""Runs whole frames through a core's Verilog, compiled by Verilator with a C++ loop."""

import itertools
import os
import shutil
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np
from amaranth.lib.wiring import In

from rasterloom.gen import cache, tools
from rasterloom.gen.core import Core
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


def stream(
    core: Core,
    verilog: str,
    frames: Sequence[Frame],
    *,
    registers: Mapping[str, Any],
    repeats: int = 1,
) -> Streamed:
    """Write `registers`, then send one frame to each input, `repeats` times with no gap.

    A core that hangs gives fewer beats than it should.
    """
    program = _build(core, verilog)
    height, width, _ = frames[0].shape
    sizes = zip(core.output_sizes(height, width), core.outputs, strict=True)
    due = [rows * beats_of(columns, port.lanes) for (rows, columns), port in sizes]
    patience = 4 * core.frame_blanking(width)
    arguments = [repeats, patience, *due, *itertools.chain(*core.writes(registers))]
    frame_ends, cycles = [], 0

    def follow(line: str) -> None:
        nonlocal cycles
        match line.split():
            case ["cycles", count]:
                cycles = int(count)
            case ["frame", cycle]:
                frame_ends.append(int(cycle))
            case ["progress", beats]:
                advance(int(beats), repeats * due[0])

    announce(f"Simulating {width}x{height} pixels")
    with tempfile.TemporaryDirectory(prefix="rasterloom-") as name:
        folder = Path(name)
        for port, frame in zip(core.inputs, frames, strict=True):
            beats = to_beats(frame, port)
            marks = beats.user + 2 * beats.last.astype(np.uint8)
            np.column_stack([beats.data, marks]).tofile(folder / f"{port.prefix}.beats")
        began = time.perf_counter()
        tools.run("the simulation", [program, *map(str, arguments)], cwd=folder, on_line=follow)
        seconds = time.perf_counter() - began
        received = [_read(folder / f"{port.prefix}.beats", port) for port in core.outputs]
    return Streamed(received, frame_ends, cycles, seconds)


def _read(path: Path, port: VideoPort) -> Beats:
    rows = np.fromfile(path, np.uint8).reshape(-1, port.data_bits // 8 + 1)
    return Beats(rows[:, :-1], rows[:, -1] & 1 > 0, rows[:, -1] > 1)


def _build(core: Core, verilog: str) -> Path:
    verilator = tools.require("verilator")
    sources = {
        "core.v": verilog,
        "runner.cpp": resources.files(__package__).joinpath("runner.cpp").read_text(),
        "ports.h": _ports_header(core),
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


def _ports_header(core: Core) -> str:
    def listed(ports: Sequence[VideoPort]) -> str:
        return " ".join(f"X({port.prefix}, {port.data_bits // 8})" for port in ports)

    pins = (f"X({name})" for name, member in core.signature.members.items() if member.flow == In)
    return (
        f"#define INPUT_PINS(X) {' '.join(pins)}\n"
        f"#define INPUT_PORTS(X) {listed(core.inputs)}\n"
        f"#define OUTPUT_PORTS(X) {listed(core.outputs)}\n"
        f"#define HAS_REGISTERS {int(bool(core.registers))}\n"
    )
