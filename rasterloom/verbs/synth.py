"""`synth`: area, clock and frame rate on a real part."""

from collections.abc import Mapping
from typing import Any

from rasterloom import catalogue
from rasterloom.boards.flow import implement
from rasterloom.boards.lines import cells_by_line
from rasterloom.entry import Entry
from rasterloom.gen.attribution import breakdown
from rasterloom.gen.model.cycles import MEMORIES
from rasterloom.gen.options import Options, option
from rasterloom.gen.parameters import Parameters
from rasterloom.gen.targets import TARGETS
from rasterloom.verbs.request import File, request
from rasterloom.verbs.result import Result


class SynthOptions(Options):
    seed: int = option(1, "nextpnr's seed", limits=(0, (1 << 31) - 1))


class LineOptions(Options):
    by_line: bool = option(False, "give the area of each source line and function", added=True)


class Implemented(Result):
    """Unless the design was routed, `fmax_mhz` is None and `critical_path` is empty.

    `problem` says why it does not fit or misses its clock.
    """

    logic_cells: int
    flip_flops: int
    block_rams: int
    multipliers: int
    available: dict[str, int]
    fmax_mhz: float | None
    critical_path: list[dict[str, Any]]
    problem: str | None
    parameters: dict[str, Any]

    @property
    def ok(self) -> bool:
        return self.problem is None


class Synthesised(Implemented):
    """A routed design's cycles are counted in simulation, with an ideal memory.

    If a frame is too long for that, `cycles_estimated` is set. `fmax_mhz` is from register to
    register. A routed design's `port_timing` has the rest: `input_ns` for the slowest `input`,
    `output_ns` for the slowest `output`, and whether any path between them is `combinational`.

    With `by_line`, `lines` and `functions` have the area of each, largest first.
    """

    fits: bool
    cycles_per_frame: int | None
    cycles_estimated: bool
    fps: float | None
    throughput: Mapping[str, float]
    part: str
    port_timing: Mapping[str, Any] | None = None
    lines: list[dict[str, Any]] | None = None
    functions: list[dict[str, Any]] | None = None


def synth(
    core: Any,
    *,
    route: bool = True,
    seed: int = SynthOptions.seed,
    config: File | None = None,
    **parameters: Any,
) -> Synthesised:
    """Synthesise `core` alone for its `target`; with `route`, also place and route it.

    Other keywords are its parameters, and `by_line`.
    """
    seed = SynthOptions(seed=seed).seed
    entry = catalogue.find(core)
    by_line = LineOptions.taken_from(parameters, entry.parameters.options()).by_line
    entry, chosen = request(entry, config, parameters)
    resolved = entry.parameters.resolve(chosen)
    return synthesised(entry, resolved, route=route, seed=seed, by_line=by_line)


def synthesised(
    entry: Entry, resolved: Parameters, *, route: bool, seed: int = 1, by_line: bool = False
) -> Synthesised:
    built, target = entry.generate(resolved), TARGETS[resolved.target]
    verilog = entry.verilog(built)
    report = implement(
        verilog,
        top=resolved.top,
        target=target,
        clock_mhz=resolved.clock,
        route=route,
        seed=seed,
        ports=built.signature,
    )

    problem = report.obstacle and f"the design does not fit {target.name}: {report.obstacle}"
    cycles = counted = fps = None
    if fmax := report.fmax_mhz:
        counted = entry.simulated_cycles(built, verilog.text, MEMORIES["ideal"])
        cycles = counted or entry.forecast(built, MEMORIES["ideal"]).cycles
        fps = fmax * 1e6 / cycles
    figures = report.figures()
    if by_line:
        figures |= breakdown(cells_by_line(verilog, resolved.top, target), figures)
    return Synthesised(
        **figures,
        fits=report.obstacle is None,
        cycles_per_frame=cycles,
        cycles_estimated=cycles != counted,
        fps=fps,
        throughput=entry.throughput(resolved, fps) if fps else {},
        problem=problem or report.late,
        part=target.part,
        port_timing=report.port_timing._asdict() if report.port_timing else None,
        parameters=resolved.as_dict(),
    )
