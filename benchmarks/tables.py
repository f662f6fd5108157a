"""Rewrites the generated parts of the docs, from the code and from benchmarks/results/.

A part lies between `<!-- generated: NAME -->` and `<!-- end -->`.
"""

import json
import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from benchmarks.figures import FIGURES
from benchmarks.markdown import table
from benchmarks.record import ROOT
from rasterloom.boards.described import Described
from rasterloom.boards.known.ulx3s import CAMERAS
from rasterloom.boards.live import LiveOptions
from rasterloom.catalogue import CATALOGUE, find
from rasterloom.cores import radio, windows
from rasterloom.gen.atomic import write_files
from rasterloom.gen.cores.flow.parameters import METHODS, ONLY_FOR, PAPER, FlowParameters
from rasterloom.gen.edge_parameters import EdgeParameters
from rasterloom.gen.lang.parameters import KernelParameters
from rasterloom.gen.options import Options, flag
from rasterloom.gen.parameters import ImageParameters, Parameters
from rasterloom.gen.parts import Description, Part
from rasterloom.gen.targets import TARGETS
from rasterloom.hdl.axi.settings import register_map
from rasterloom.hdl.memory import JOB_STATUS
from rasterloom.hdl.video.framing import FAULTS
from rasterloom.jobs.device import JobOptions
from rasterloom.outputs import SeriesOptions
from rasterloom.sim.formats.footage import FootageOptions
from rasterloom.verbs.board import BOARDS


def options(*kinds: type[Options], beyond: type[Options] = Options) -> str:
    """Those that most cores share, as for recordings and for DMA, have tables of their own."""
    listed = {n: o for kind in kinds for n, o in kind.options().items()}
    shared = {*beyond.options(), *(() if kinds == (FootageOptions,) else SeriesOptions.options())}
    shared |= Parameters.options().keys() - {"clock"}  # whose default is each core's own
    if kinds != (EdgeParameters,):
        edge = EdgeParameters.options().keys() - Parameters.options().keys()
        shared |= {n for n in edge & listed.keys() if listed[n].added}
    return table(
        ("flag", "default", "values", "meaning"),
        (
            (f"`{o.flag}`", "" if o.default is None else o.default, o.allowed, o.help)
            for n, o in listed.items()
            if n not in shared
        ),
    )


def keys(kind: type[Description]) -> str:
    rows = (
        (f"`{o.flag.removeprefix('--')}`", "" if o.default is None else o.default, o.help)
        for n, o in kind.options().items()
        if n not in Description.options()
    )
    return table(("key", "default", "meaning"), rows)


def _settings(p: Parameters) -> dict[str, str]:
    registers = register_map(p.settings(), 0, {})[-len(p.settings()) :]
    return {f"0x{each.offset:02X}": f"`{each.name}`" for each in registers}


def common_registers() -> str:
    rows = (
        (f"0x{r.offset:02X}", f"`{r.name}`", r.access, r.help) for r in register_map([], 0, FAULTS)
    )
    return table(("offset", "register", "access", "meaning"), rows)


def status(bits: Mapping[str, str]) -> str:
    rows = ((bit, f"`{name}`", help) for bit, (name, help) in enumerate(bits.items()))
    return table(("bit", "name", "meaning"), rows)


def targets() -> str:
    return table(("`--target`", "part"), ((f"`{t.name}`", t.part) for t in TARGETS.values()))


def boards() -> str:
    rows = (
        (
            f"`{b.name}`",
            f"`{b.target}`",
            int(b.clock_mhz),
            b.sdram.capacity >> 20 if b.sdram else "",
        )
        for b in BOARDS.values()
    )
    return table(("`--board`", "its target", "`--clock`, unless given", "MiB for cores"), rows)


def camera_pins() -> str:
    names = {"scl": ["SIOC"], "sda": ["SIOD"], "data": [f"D{bit}" for bit in range(8)]}
    rows = []
    for label, camera in zip(("Left, or the only one", "Right"), CAMERAS, strict=True):
        wires = {
            name: f"G{'P' if pin[-1] == '+' else 'N'}{pin.partition(':')[2][:-1]}"
            for each in camera.ios
            for name, pin in zip(
                names.get(each.name, [each.name.upper()]), each.ios[0].names, strict=True
            )
        }
        rows.append((label, *wires.values()))
    return table(("OV7670", *wires), rows)


def wires() -> str:
    fits = json.loads((ROOT / "gen" / "model" / "wires.json").read_text())["wires"]
    header = (*(f"`{name}`" for name in fits["ecp5"]["fitted"]), "routes", "rms error", "slowest")
    rows = (
        (
            name,
            *fit["fitted"].values(),
            fit["routes"],
            f"{fit['rms_percent']}%",
            f"{fit['slowest_percent']:+}%",
        )
        for name, fit in fits.items()
    )
    return table(("family", *header), rows)


def delays() -> str:
    measured = json.loads((ROOT / "gen" / "model" / "delays.json").read_text())["delays"]
    header = ("register", "logic", "8-bit add", "8-bit compare", "multiply", "memory")
    rows = (
        (
            name,
            d["register"],
            d["logic"],
            dict(d["add"])[8],
            dict(d["compare"])[8],
            d["multiply"],
            d["memory"],
        )
        for name, d in measured.items()
    )
    return table(("parts", *header), rows)


def stereo_presets() -> str:
    kind = CATALOGUE["stereo"].parameters
    presets = {name: kind.resolve({"preset": name}) for name in kind.PRESETS}
    varied = [n for n in kind.options() if any(n in each for each in kind.PRESETS.values())]
    rows = (
        (f"`{flag(n)}`", *("" if n in p.unused else getattr(p, n) for p in presets.values()))
        for n in varied
    )
    return table(("", *(f"`{name}`" for name in presets)), rows)


def stereo_settings() -> str:
    kind = CATALOGUE["stereo"].parameters
    maps = [_settings(kind.resolve({"preset": name})) for name in kind.PRESETS]
    offsets = sorted({offset for each in maps for offset in each})
    rows = ((offset, *(each.get(offset, "") for each in maps)) for offset in offsets)
    return table(("offset", *(f"`{name}`" for name in kind.PRESETS)), rows)


def flow_defaults() -> str:
    kinds = [*((method, "tuned") for method in METHODS), *((method, "paper") for method in PAPER)]
    sets = [FlowParameters.resolve({"method": m, "preset": p}).as_dict() for m, p in kinds]
    varied = {name for each in (*METHODS.values(), *PAPER.values()) for name in each}
    rows = (
        (f"`{flag(n)}`", *(e[n] if e["method"] in ONLY_FOR.get(n, METHODS) else "" for e in sets))
        for n in sets[0]
        if n in varied
    )
    return table(("", *(f"`{method}`, {preset}" for method, preset in kinds)), rows)


def sobel_verilog() -> str:
    source = ROOT / "examples" / "sobel.py"
    entry = find(f"{source}:sobel")
    text = entry.verilog(entry.core(entry.parameters.resolve({"control": "none"}))).text
    numbered = [
        f"{at:2}  {line}".rstrip() for at, line in enumerate(source.read_text().split("\n"), 1)
    ]
    lines = text.splitlines()
    start = next(at for at, line in enumerate(lines) if line.startswith("  // sobel.py:"))
    return "\n".join(
        [
            *("```text", *numbered[:-1], "```", ""),
            f"With `--control none` that is {len(lines)} lines of Verilog, with the shell.",
            f"These are lines {start + 1} to {start + 50}:",
            *("", "```verilog", *lines[start : start + 50], "```"),
        ]
    )


PARTS: dict[str, Callable[[], str]] = {
    "stereo_parameters": partial(options, CATALOGUE["stereo"].parameters),
    "stereo_run_options": partial(options, CATALOGUE["stereo"].run_options),
    "ad_census_parameters": partial(options, CATALOGUE["ad-census"].parameters),
    "flow_parameters": partial(options, CATALOGUE["flow"].parameters),
    "flow_run_options": partial(options, CATALOGUE["flow"].run_options),
    "patch_match_parameters": partial(options, CATALOGUE["patch-match"].parameters),
    "patch_match_run_options": partial(options, CATALOGUE["patch-match"].run_options),
    "rectify_parameters": partial(options, CATALOGUE["rectify"].parameters, beyond=ImageParameters),
    "view_parameters": partial(options, CATALOGUE["view"].parameters, beyond=ImageParameters),
    "isp_parameters": partial(options, CATALOGUE["isp"].parameters, beyond=ImageParameters),
    "view_run_options": partial(options, CATALOGUE["view"].run_options),
    **{
        f"{e.name}_parameters": partial(options, e.parameters, e.run_options, beyond=Parameters)
        for e in radio.ENTRIES
    },
    "footage_options": partial(options, FootageOptions),
    "job_options": partial(options, JobOptions),
    "live_options": partial(options, LiveOptions),
    "edge_options": partial(options, EdgeParameters, beyond=Parameters),
    "part_keys": partial(keys, Part),
    "board_keys": partial(keys, Described),
    "faults": partial(status, FAULTS),
    "job_status": partial(status, JOB_STATUS),
    "kernel_parameters": partial(options, KernelParameters),
    "window_parameters": partial(
        options, *(each.parameters for each in windows.ENTRIES), beyond=KernelParameters
    ),
    **{
        part.__name__: part
        for part in (
            common_registers,
            targets,
            boards,
            camera_pins,
            stereo_presets,
            stereo_settings,
            flow_defaults,
            delays,
            wires,
            sobel_verilog,
            *FIGURES,
        )
    },
}


def pages() -> dict[Path, str]:
    """What each page should hold."""
    marked = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return {
        path: marked.sub(
            lambda found: f"{found[1]}{PARTS[found[2]]()}\n{found[3]}", path.read_text()
        )
        for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
    }


def rewrite() -> None:
    write_files({path: text.encode() for path, text in pages().items()})


if __name__ == "__main__":
    rewrite()
