"""Compiles exported Verilog for cocotb, and runs cases on it."""

import json
import pickle
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import find_libpython
from amaranth.lib.wiring import Out

from rasterloom.gen.atomic import write_files
from rasterloom.gen.core import Core
from rasterloom.gen.errors import ToolError
from rasterloom.gen.export.files import without_comments
from rasterloom.gen.progress import advance, announce
from rasterloom.gen.toolchain import cache, tools
from rasterloom.gen.toolchain.processes import scratch_folder
from rasterloom.hdl.memory import MEMORY_PREFIX
from rasterloom.sim.bench.steps import Case, Plan


@dataclass(frozen=True)
class Simulator:
    """A simulator's tool, and the files that cocotb has it make. `{top}` is the module's name."""

    tool: str
    program: str
    waves: str

    @property
    def waves_suffix(self) -> str:
        return Path(self.waves).suffix


SIMULATORS = {
    "icarus": Simulator("iverilog", "sim.vvp", "{top}.fst"),
    "verilator": Simulator("verilator", "{top}", "dump.vcd"),
}

# Variables by which a surrounding test run or cocotb project would steer ours.
_FOREIGN = ("PYTEST_CURRENT_TEST", "COCOTB_", "WAVES", "GUI", "SIM_CMD_", "MAKEFLAGS")


@dataclass(frozen=True)
class Outcome:
    """One case's result. `failure` is None if it passed."""

    name: str
    failure: str | None
    cycles: int


def run_bench(
    core: Core,
    verilog: str,
    cases: Sequence[Case],
    *,
    simulator: str,
    seed: int,
    waves: Path | None = None,
) -> list[Outcome]:
    """Run `cases` on `verilog`, which has the ports of `core`."""
    if find_libpython.find_libpython() is None:
        raise ToolError("cocotb needs Python's shared library; install libpython (python3-dev)")
    verilog = without_comments(verilog)  # so that equal circuits share a build
    kind, top = SIMULATORS[simulator], core.parameters.top
    tool = tools.require(kind.tool)
    environment = {k: v for k, v in tool.environment.items() if not k.startswith(_FOREIGN)}

    def cocotb(
        action: str, built: Path, work: Path, on_line: Callable[[str], None] | None = None
    ) -> None:
        arguments = [action, simulator, top, "waves" if waves else "", built]
        command = [sys.executable, "-m", "rasterloom.sim.bench", *arguments]
        tools.run(simulator, command, cwd=work, environment=environment, on_line=on_line)

    def build(folder: Path) -> None:
        announce(f"Compiling the Verilog with {simulator.title()}")
        with scratch_folder() as work:
            (work / "core.v").write_text(verilog)
            cocotb("build", work / "built", work)
            shutil.copy(work / "built" / kind.program.format(top=top), folder)

    # A Verilated program is linked against this very installation of cocotb.
    linked = (
        sys.prefix,
        metadata.version("cocotb"),
        Path(__file__).with_name("__main__.py").read_text(),
    )
    key = (verilog, *tool.command, tool.version, str(bool(waves)), *linked)
    built = cache.cached(cache.folder_for("benches", *key), build)

    outcomes: list[Outcome] = []

    def follow(line: str) -> None:
        if line.startswith("outcome "):
            outcomes.append(Outcome(**json.loads(line.removeprefix("outcome "))))
            advance(len(outcomes), len(cases))

    pins = [name for name, member in core.signature.members.items() if member.flow == Out]
    memory = MEMORY_PREFIX if f"{MEMORY_PREFIX}_arvalid" in pins else None
    registers, starting = [*core.registers.values()], core.starting_cycles
    plan = Plan(*core.streams, memory, [*core.status], registers, starting, pins, cases, seed)
    announce(f"Running {len(cases)} cases under {simulator.title()}")
    with scratch_folder() as work:
        (work / "plan.pickle").write_bytes(pickle.dumps(plan))
        cocotb("test", built, work, follow)
        if waves:
            write_files({waves: (work / kind.waves.format(top=top)).read_bytes()})
    unplayed = cases[len(outcomes) :]
    return outcomes + [Outcome(each.name, "the simulator stopped early", 0) for each in unplayed]
