"""`synth`: area, clock and frame rate on a real part."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rasterloom import catalogue
from rasterloom.boards.lines import cells_by_line
from rasterloom.entry import Entry
from rasterloom.gen.atomic import check_writable, protecting_inputs, write_files
from rasterloom.gen.attribution import breakdown
from rasterloom.gen.config import LARGEST_BYTES, config_text
from rasterloom.gen.errors import InputError
from rasterloom.gen.model.cycles import MEMORIES
from rasterloom.gen.options import Options, option
from rasterloom.gen.parameters import Parameters, has_delay_factors
from rasterloom.gen.targets import TARGETS
from rasterloom.verbs import closing
from rasterloom.verbs.request import File, SynthOptions, configured, request
from rasterloom.verbs.result import Result


class _Unset(int):
    """A default that a configuration file outranks."""


_USUAL_SEED = _Unset(SynthOptions.seed)


class RoutingOptions(SynthOptions):
    seeds: int = option(
        1,
        "routes, with seeds from --seed up; Fmax is their median",
        limits=(1, 64),
        added=True,
    )
    close: bool = option(
        False, "pipeline again by what each route shows, until one meets --clock", added=True
    )
    jobs: int | None = option(
        None, "routes at a time; unless given, one for each core", kind=int, limits=(1, 1024)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        SynthOptions(seed=self.seed + self.seeds - 1)

    @property
    def each_seed(self) -> range:
        return range(self.seed, self.seed + self.seeds)


class LineOptions(Options):
    by_line: bool = option(False, "give the area of each source line and function", added=True)


class Implemented(Result):
    """Unless the design was routed, `fmax_mhz` is None and `critical_path` is empty.

    `problem` says why it does not fit, could not be routed or misses its clock.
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

    `seeds` has each `seed` that was routed and its `fmax_mhz`, and `median_mhz` their median. The
    other figures are of the route with `seed`: the middle one or, when closing, the best. Then
    `attempts` has the `delay_factors`, best `fmax_mhz` and `logic_cells` of each schedule.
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
    seed: int | None = None
    seeds: Sequence[dict[str, Any]] = ()
    median_mhz: float | None = None
    attempts: Sequence[dict[str, Any]] = ()
    files: Sequence[str] = ()


@protecting_inputs()
def synth(
    core: Any,
    *,
    route: bool = True,
    seed: int = _USUAL_SEED,
    config: File | None = None,
    output: File | None = None,
    **parameters: Any,
) -> Synthesised:
    """Synthesise `core` alone for its `target`; with `route`, also place and route it.

    `seeds=N` routes it N times. `close=True` pipelines it again until it meets its clock, and then
    saves a configuration file as `output`, or as TOP.closed.toml. Other keywords are `jobs`,
    `by_line` and its parameters.
    """
    entry = catalogue.find(core)
    stored, stored_seed = configured(entry, config)
    parameters["seed"] = stored_seed if seed is _USUAL_SEED and stored_seed is not None else seed
    options = RoutingOptions.taken_from(parameters, entry.parameters.options())
    by_line = LineOptions.taken_from(parameters, entry.parameters.options()).by_line
    _, chosen = request(entry, None, stored | parameters)
    p = entry.parameters.resolve(chosen)
    if options.close or options.seeds > 1:
        flag = "--close" if options.close else "--seeds"
        if not route:
            raise InputError(f"{flag} needs routes; leave out either it or --no-route")
        if not (target := TARGETS[p.target]).device:
            raise InputError(
                f"{target.name} is only counted, and {flag} needs routes; leave it out"
            )
    if options.close:
        path = Path(f"{p.top}.closed.toml" if output is None else output)
        return _closed(entry, p, chosen, options, path, by_line)
    if output is not None:
        raise InputError("--output is for what --close learns; give --close, or leave it out")
    routes = closing.attempt(entry, p, options.each_seed, route=route, jobs=options.jobs)
    return _typical(entry, routes, by_line)


def synthesised(
    entry: Entry, resolved: Parameters, *, route: bool, seed: int = 1, by_line: bool = False
) -> Synthesised:
    return _typical(entry, closing.attempt(entry, resolved, [seed], route=route), by_line)


def _typical(entry: Entry, attempt: closing.Attempt, by_line: bool) -> Synthesised:
    """With the median clock, and the rest from the middle seed; of two, the slower."""
    seed, clock = attempt.ranked[len(attempt.ranked) // 2], attempt.core.parameters.clock
    if len(attempt.ranked) == 1 or not attempt.mhz(seed):
        return _result(entry, attempt, seed, attempt.mhz(seed), by_line)
    mhz = attempt.median_mhz
    late = f"the seeds' median is {mhz:.1f} MHz, short of --clock {clock:.4g}"
    result = _result(entry, attempt, seed, mhz, by_line)
    return replace(result, problem=late if mhz < clock else None)


def _closed(
    entry: Entry,
    p: Parameters,
    chosen: Mapping[str, Any],
    options: RoutingOptions,
    path: Path,
    by_line: bool,
) -> Synthesised:
    def text(p: Parameters, seed: int) -> bytes:
        kept = {*chosen, "target", "clock", "delay_factors"}
        values = {name: each for name, each in p.as_dict().items() if name in kept}
        return config_text(entry.name, values, seed=seed).encode()

    if not has_delay_factors(p):
        raise InputError("--close needs the name `delay_factors`; rename the kernel's argument")
    if len(text(p, options.seed)) > LARGEST_BYTES:
        raise InputError("the parameters are too large for the file of --close; use smaller arrays")
    check_writable([path])
    attempts, obstacle = closing.close(entry, p, options.each_seed, options.jobs)
    best = max(attempts, key=lambda each: each.best_mhz)
    seed = best.ranked[0]
    result = _result(entry, best, seed, best.best_mhz, by_line)
    if result.ok:
        write_files({path: text(best.core.parameters, seed)})
    return replace(
        result,
        problem=f"{result.problem}: {obstacle}" if result.fits and obstacle else result.problem,
        files=[str(path)] * result.ok,
        attempts=[each.figures() for each in attempts],
    )


def _result(
    entry: Entry, attempt: closing.Attempt, seed: int, fmax: float, by_line: bool
) -> Synthesised:
    built, report = attempt.core, attempt.reports[seed]
    resolved, target = built.parameters, TARGETS[built.parameters.target]
    problem = report.obstacle
    if problem and not report.unrouted:
        problem = f"the design does not fit {target.name}: {problem}"
    cycles = counted = fps = None
    if fmax:
        counted = entry.simulated_cycles(built, attempt.verilog.text, MEMORIES["ideal"])
        cycles = counted or entry.forecast(built, MEMORIES["ideal"]).cycles
        fps = fmax * 1e6 / cycles
    seeds = [{"seed": n, "fmax_mhz": each.fmax_mhz} for n, each in attempt.reports.items()]
    figures: dict[str, Any] = report.figures() | {"fmax_mhz": fmax or None}
    if by_line:
        figures |= breakdown(cells_by_line(attempt.verilog, resolved.top, target), figures)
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
        seed=seed if fmax else None,
        seeds=seeds if attempt.best_mhz else [],
        median_mhz=attempt.median_mhz or None,
    )
