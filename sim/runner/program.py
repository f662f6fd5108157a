"""Compiles a core's Verilog and the C++ loop into one program, with Verilator."""

import os
import shutil
from collections.abc import Mapping, Sequence
from importlib import resources
from pathlib import Path

from amaranth.lib.wiring import In

from rasterloom.gen.core import Core
from rasterloom.gen.export.files import without_comments
from rasterloom.gen.model.cycles import Memory
from rasterloom.gen.progress import announce
from rasterloom.gen.toolchain import cache, tools
from rasterloom.gen.toolchain.processes import scratch_folder
from rasterloom.hdl.memory import MEMORY_PREFIX
from rasterloom.sim.runner.rerolling import reroll

VERILATOR_OPTIONS = (
    *("--cc", "--exe", "--prefix", "Vcore", "-o", "runner"),
    *("-O3", "--x-assign", "fast", "--x-initial", "unique", "--no-assert"),
    *("--output-split-cfuncs", "100000"),  # Lanes are rerolled only within one function.
    "-fno-merge-cond",  # It turns multiplexers into branches, which image data make unpredictable.
)
# -O2 takes nearly twice as long to compile, for a twentieth more speed. These few of its passes
# turn the rerolled lanes into vectors, and choices into conditional moves. A cycle's code outgrows
# the instruction cache, so the passes that keep loaded values, only to spill them, are left out.
_GCC_PASSES = (
    "-fno-tree-sink -ftree-vrp -fpeephole2 -fexpensive-optimizations "
    "-fno-tree-fre -fno-tree-dominator-opts -freorder-blocks-algorithm=stc "
    "--param max-rtl-if-conversion-unpredictable-cost=200"
)
_MAKE_OPTIONS = (
    *("-f", "Vcore.mk", "OPT_GLOBAL=-O1"),
    f"OPT_FAST=-O1 $(if $(CFG_GCH_IF_CLANG),-fvectorize,-ftree-loop-vectorize {_GCC_PASSES})",
)


def memory_timing(core: Core, memory: Memory) -> list[float]:
    """As `Ram` in ram.h takes it."""
    per_ns = core.parameters.clock / 1000
    burst_cycles = memory.burst / memory.bandwidth * per_ns
    return [memory.burst, burst_cycles, memory.extra, memory.least, memory.latency * per_ns]


def built(core: Core, verilog: str, traffic: str, lists: Mapping[str, Sequence[str]]) -> Path:
    verilator = tools.require("verilator")
    sources = {
        "core.v": without_comments(verilog),
        **{name: _source(name) for name in ("runner.cpp", "ram.h")},
        "traffic.h": _source(traffic),
        "ports.h": _ports_header(core, lists),
    }

    def build(folder: Path) -> None:
        announce("Compiling the Verilog with Verilator (once for these parameters)")
        with scratch_folder() as work:
            for file, text in sources.items():
                (work / file).write_text(text)
            options = (*VERILATOR_OPTIONS, "--top-module", core.parameters.top, "--Mdir", ".")
            verilator.run(*options, "core.v", "runner.cpp", cwd=work)
            reroll(work, "Vcore")
            make = ["make", "-j", str(os.cpu_count() or 1), *_MAKE_OPTIONS]
            tools.run("verilator", make, cwd=work, environment=verilator.environment)
            shutil.copy(work / "runner", folder)

    recipe = (*VERILATOR_OPTIONS, *_MAKE_OPTIONS, _source("rerolling.py"))
    key = (*sources.values(), *recipe, *verilator.command, verilator.version)
    return cache.cached(cache.folder_for("runners", *key), build) / "runner"


def _source(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text()


def _ports_header(core: Core, lists: Mapping[str, Sequence[str]]) -> str:
    pins = [name for name, member in core.signature.members.items() if member.flow == In]
    macros = (
        f"#define {name}(X) {' '.join(f'X({each})' for each in items)}\n"
        for name, items in {"INPUT_PINS": pins, **lists}.items()
    )
    has = {"REGISTERS": bool(core.registers), "MEMORY": f"{MEMORY_PREFIX}_arready" in pins}
    has |= {pin.upper(): any(e.endswith(f"_{pin}") for e in pins) for pin in ("tuser", "tkeep")}
    return "".join([*macros, *(f"#define HAS_{name} {int(each)}\n" for name, each in has.items())])
