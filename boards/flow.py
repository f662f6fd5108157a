"""Takes exported Verilog through synthesis, placement and routing."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import NamedTuple

from amaranth.lib import wiring

from rasterloom.boards.counting import count_cells, is_counted
from rasterloom.boards.origins import Origins
from rasterloom.boards.report import LatePath, Report, read_report, with_path
from rasterloom.boards.routed import FILES, Routed
from rasterloom.boards.synthesis import synthesise
from rasterloom.gen.errors import ToolError
from rasterloom.gen.export.verilog import Verilog
from rasterloom.gen.progress import announce
from rasterloom.gen.targets import Target
from rasterloom.gen.toolchain import cache, tools

ROUTERS = {"ecp5": "nextpnr-ecp5", "ice40": "nextpnr-ice40", "gowin": "nextpnr-himbaechel-gowin"}
_PLACEMENT = {"ecp5": ("--out-of-context",), "ice40": (), "gowin": ()}
_LAYOUT = {"ecp5": "--textcfg", "ice40": "--asc"}

# On a large core the static placer is quicker than the default one, but it does not always
# converge, and never gives up. The cores that it suits need under a thousand iterations.
_STATIC_FROM_CELLS = 8000
_STATIC_GIVE_UP = "iter=3000 "
# The router never gives up either. It mostly routes each arc twice or so, ripping some up.
_MOST_ROUTES_OF_AN_ARC = 100

_PHASES = {
    "Running simulated annealing placer": "Refining the placement",
    "Routing..": "Routing",
}


class Pinned(NamedTuple):
    """A board's part, as nextpnr's arguments, and its constraints, in a file of this `kind`."""

    device: tuple[str, ...]
    kind: str
    constraints: str


class _DivergedError(Exception):
    pass


def implement(
    verilog: Verilog,
    *,
    top: str,
    target: Target,
    clock_mhz: float,
    route: bool,
    seed: int = 1,
    pinned: Pinned | None = None,
    ports: wiring.Signature | None = None,
    late_paths: bool = False,
) -> Report:
    """Synthesise, and on a part that nextpnr knows, pack; then, if asked to and it fits, route.

    Unless it is `pinned` to a board, it is a block by itself, and its `ports` are timed if they are
    given. With `late_paths`, all that miss the clock are traced. Each step is cached by its inputs.
    """
    netlist = synthesise(verilog.text, top, target, alone=not pinned)
    options = ("--freq", f"{clock_mhz:g}", "--seed", str(seed), "--timing-allow-fail")
    module = json.loads((netlist / "netlist.json").read_text())["modules"][top]
    counted = Report.of(count_cells(module, target)) if is_counted(target) else None
    if counted and (counted.obstacle or not (route and target.device)):
        return counted
    flip_flops = sum(cell["type"].startswith("SB_DFF") for cell in module["cells"].values())
    origins = Origins(module, verilog.sources)
    untimed = target.family == "gowin"  # See gowin.py.
    mistimed = untimed or any(cell["type"] == "SB_MAC16" for cell in module["cells"].values())

    def run(*options: str) -> Report:
        folder = _nextpnr(netlist, target, pinned, "Placing", *options)
        written, port_timing = json.loads((folder / "report.json").read_text()), None
        late: tuple[LatePath, ...] = ()
        if mistimed or ports or late_paths:
            routed = Routed(folder, module, target.family)
            if mistimed and (
                path := routed.critical_path() if untimed else routed.multiplier_path()
            ):
                written = with_path(written, path, clock_mhz)
            port_timing = routed.port_timing(ports) if ports else None
            if late_paths:
                late = tuple(LatePath.of(e, origins) for e in routed.paths_over(1000 / clock_mhz))
        report = read_report(written, origins, flip_flops, clock_mhz)
        report = replace(report, usage=counted.usage) if counted else report
        kept = "layout" if target.family in _LAYOUT else FILES["--write"]
        layout = folder / kept if pinned and report.fmax_mhz else None
        return replace(report, layout=layout, port_timing=port_timing, late_paths=late)

    if not (report := counted):
        packed = _nextpnr(netlist, target, pinned, "Packing", "--pack-only") / "report.json"
        report = read_report(json.loads(packed.read_text()), origins, flip_flops, clock_mhz)
    if not route or report.obstacle:
        return report
    try:
        if report.usage["logic_cells"].used >= _STATIC_FROM_CELLS and not counted:
            with suppress(_DivergedError):
                return run(*options, "--placer", "static")
        return run(*options)
    except ToolError as error:
        if re.search(r"[Ff]ailed to (route|find a route)", str(error)):
            cause = f"nextpnr placed the design with seed {seed} but could not route it"
            return replace(report, obstacle=f"{cause}; try another --seed", unrouted=True)
        # Cells can be too many to place before they are too many to count.
        if not re.search(r"legal placement|[Uu]nable to place|[Ff]ailed to expand", str(error)):
            raise
        return replace(report, obstacle=str(error))


def packed_netlist(netlist: Path, target: Target) -> Path:
    """The cells that nextpnr makes of a block's `netlist`, and counts, in Yosys's JSON."""
    folder = _nextpnr(netlist, target, None, "Packing", "--pack-only", written=True)
    return folder / FILES["--write"]


def _nextpnr(
    netlist: Path,
    target: Target,
    pinned: Pinned | None,
    doing: str,
    *options: str,
    written: bool = False,
) -> Path:
    nextpnr = tools.require(ROUTERS[target.family])
    if target.clock_pin and not pinned:
        pinned = Pinned(target.device, "cst", f'IO_LOC "aclk" {target.clock_pin};\n')
    arguments = (
        *(pinned.device if pinned else target.device + _PLACEMENT[target.family]),
        *options,
    )

    outputs = {"--report": "report.json", "--log": "nextpnr.log"}
    outputs |= {"--write": FILES["--write"]} if written else {}
    if "--pack-only" not in options:
        layout = _LAYOUT.get(target.family) if pinned else None
        outputs |= FILES | ({layout: "layout"} if layout else {})

    arcs = inf

    def follow(line: str) -> None:
        nonlocal arcs
        if _STATIC_GIVE_UP in line:
            raise _DivergedError
        if found := re.search(r"Routing (\d+) arcs", line):
            arcs = int(found[1])
        elif (found := re.match(r"Info: +(\d+) \|", line)) and int(
            found[1]
        ) > _MOST_ROUTES_OF_AN_ARC * arcs:
            raise ToolError("nextpnr failed to route this placement")
        for sign, phase in _PHASES.items():
            if sign in line:
                announce(f"{phase} with nextpnr")

    def build(folder: Path) -> None:
        announce(f"{doing} with nextpnr")
        # YoWASP's tools see only what is under their working folder.
        files = [word for flag, name in outputs.items() for word in (flag, f"{folder.name}/{name}")]
        if pinned:
            (folder / "pins").write_text(pinned.constraints)
            pins = f"{folder.name}/pins"
            files += (
                ["--vopt", f"cst={pins}"] if pinned.kind == "cst" else [f"--{pinned.kind}", pins]
            )
        nextpnr.run("--json", "netlist.json", *arguments, *files, cwd=netlist, on_line=follow)

    # Each run is kept inside its netlist's folder.
    key = (*arguments, *outputs, nextpnr.version, *(pinned[1:] if pinned else ()))
    return cache.cached(netlist / cache.folder_for("nextpnr", *key).name, build)
