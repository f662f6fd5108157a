"""`sweep`: area and speed for each of several unroll factors."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from rasterloom import catalogue
from rasterloom.boards.flow import implement
from rasterloom.entry import Entry
from rasterloom.gen.atomic import check_writable, protecting_inputs, write_files
from rasterloom.gen.errors import InputError
from rasterloom.gen.lang.parameters import lanes_by_axis
from rasterloom.gen.model.cycles import MemoryOptions
from rasterloom.gen.options import option, split_axes
from rasterloom.gen.progress import announce, without_repeats
from rasterloom.gen.targets import TARGETS
from rasterloom.sim.formats.charts import Panel, encode_chart
from rasterloom.sim.metrics.timing import median_seconds
from rasterloom.verbs.batch import BatchOptions, Point, work_out
from rasterloom.verbs.estimate import GIB
from rasterloom.verbs.request import File, request
from rasterloom.verbs.result import Result

FORMAT_VERSION = 1
MOST_POINTS = 256


class SweepOptions(BatchOptions, MemoryOptions):
    reconfiguration: float = option(
        0.35,
        "seconds to load a bitstream, for a card that holds one kernel at a time",
        limits=(0, 3600),
    )


class Swept(Result):
    """Each of `points` is a row of the CSV file; docs/commands.md lists the columns.

    `parameters` are those of the first point.
    """

    points: list[dict[str, Any]]
    files: list[str]
    parameters: dict[str, Any]


@protecting_inputs()
def sweep(
    core: Any,
    output: File | None = None,
    *,
    unroll: str | int | Iterable[Any] = (),
    route: bool = False,
    config: File | None = None,
    **given: Any,
) -> Swept:
    """Synthesise and simulate `core` at each `unroll`; with `route`, also route it.

    Lists for named axes, as in "d=4,8,x=2" or {"d": [4, 8], "x": 2}, give every combination.
    The table and the chart go into the folder `output`, if there is one.
    """
    options = SweepOptions.taken_from(given)
    entry = catalogue.find(core)
    with without_repeats():
        choices = [request(entry, config, {**given, "unroll": n})[1] for n in _listed(unroll)]
    designs = {each["unroll"]: entry.parameters.resolve(each) for each in choices}
    ordered: list[Any] = [designs[n] for n in sorted(designs, key=lambda n: [*_lanes(n).items()])]
    first = ordered[0]
    paths = [] if output is None else [Path(output, f"sweep.{each}") for each in ("csv", "png")]
    check_writable(paths)
    for p in ordered if entry.own else ():  # Before any slow work, and where its file is known.
        try:
            entry.core(p)
        except InputError as error:
            raise InputError(f"at --unroll {p.unroll}, {error}") from None

    announce("Timing the golden model")
    workload = entry.workload(first)
    cpu_seconds = median_seconds(workload, runs=1) if workload else None
    points = work_out(_point, entry, ordered, options, memory=options.memory_options, route=route)
    for each in points:
        each["cpu_seconds"] = cpu_seconds
        each["speedup"] = cpu_seconds and cpu_seconds / each["seconds"]
        changing = each["kernel_changes"] * options.reconfiguration
        each["seconds_reconfigured"] = each["seconds"] + changing
    if paths:
        write_files(dict(zip(paths, (_table(points), _chart(points)), strict=True)))
    return Swept(points=points, files=list(map(str, paths)), parameters=first.as_dict())


def _listed(unroll: Any) -> list[Any]:
    if axes := split_axes(unroll, "--unroll"):
        _require_count(prod(map(len, axes.values())))
        return [dict(zip(axes, each, strict=True)) for each in product(*axes.values())]
    if isinstance(unroll, str):
        unroll = re.findall(r"[^,;\s]+", unroll)
    values = list(unroll) if isinstance(unroll, Iterable) else [unroll]
    _require_count(len(values))
    return values


def _require_count(points: int) -> None:
    if not 1 <= points <= MOST_POINTS:
        raise InputError(
            f"a sweep takes 1 to {MOST_POINTS} unroll factors, not {points}; "
            "list them as in --unroll 1,2,4"
        )


def _lanes(unroll: int | str) -> dict[str, int]:
    """A bare number's axis is nameless."""
    return lanes_by_axis(unroll, "")


def _point(entry: Entry, p: Any, *, memory: dict[str, Any], route: bool) -> Point:
    built, model = entry.core(p), MemoryOptions(**memory).memory_model
    verilog = entry.verilog(built)
    report = implement(verilog, top=p.top, target=TARGETS[p.target], clock_mhz=p.clock, route=route)
    forecast = entry.forecast(built, model)
    counted = entry.simulated_cycles(built, verilog.text, model)
    cycles = counted or forecast.cycles
    # Memory keeps its own time, so cycles that it decides hold only at the clock that was assumed.
    clock = min(p.clock, report.fmax_mhz or p.clock)
    seconds = cycles / clock / 1e6
    return {
        "version": FORMAT_VERSION,
        "core": entry.name,
        "unroll": p.unroll,
        **{f"unroll_{axis}": count for axis, count in _lanes(p.unroll).items() if axis},
        **{resource: usage.used for resource, usage in report.usage.items()},
        "fits": report.obstacle is None,
        "fmax_mhz": report.fmax_mhz,
        "clock_mhz": clock,
        "cycles_per_frame": cycles,
        "cycles_estimated": counted is None,
        "model_cycles": forecast.cycles,
        "compute_cycles": forecast.compute_cycles,
        "gap": cycles / forecast.compute_cycles,
        "limited_by": forecast.limited_by,
        "bandwidth_gib_s": forecast.bandwidth / GIB,
        "seconds": seconds,
        "fps": 1 / seconds,
        "kernel_changes": forecast.kernel_changes,
    }


def _table(points: Sequence[dict[str, Any]]) -> bytes:
    file = io.StringIO()
    writer = csv.DictWriter(file, {key: None for each in points for key in each})
    writer.writeheader()
    writer.writerows(points)
    return file.getvalue().encode()


def _chart(points: Sequence[dict[str, Any]]) -> bytes:
    """Against the axis that takes the most values, with lines for each setting of the others."""
    lanes = [_lanes(each["unroll"]) for each in points]
    names = sorted({name for each in lanes for name in each})
    across = max(names, key=lambda name: len({each.get(name) for each in lanes}))

    def lines(label: str, key: str) -> Mapping[str, Mapping[float, float]]:
        found: dict[str, dict[float, float]] = {}
        for point, own in zip(points, lanes, strict=True):
            if across in own and not (key == "fps" and point["cycles_estimated"]):
                rest = "".join(f", {n or 'unroll'}={own[n]}" for n in own if n != across)
                y = point["clock_mhz"] * 1e6 / point[key] if "cycles" in key else point[key]
                found.setdefault(label + rest, {})[own[across]] = y
        return found

    speeds = {
        **lines("simulated", "fps"),
        **lines("model", "model_cycles"),
        **lines("with no waiting", "compute_cycles"),
    }
    area = {**lines("logic cells", "logic_cells"), **lines("flip-flops", "flip_flops")}
    panels = [Panel("area", area), Panel("frames a second", speeds)]
    x_name = f"lanes along {across}" if across else "unroll factor"
    return encode_chart(points[0]["core"], x_name, panels)
