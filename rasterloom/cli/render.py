"""Each verb's result as lines for people."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rasterloom.verbs.build import Built
    from rasterloom.verbs.calibrate import Calibrated
    from rasterloom.verbs.doctor import Checkup
    from rasterloom.verbs.estimate import Estimated
    from rasterloom.verbs.evaluate import Evaluated
    from rasterloom.verbs.explore import Explored
    from rasterloom.verbs.listing import Listing
    from rasterloom.verbs.live import Fetched
    from rasterloom.verbs.registers import Writes
    from rasterloom.verbs.report import Reported
    from rasterloom.verbs.result import Result
    from rasterloom.verbs.run import Ran
    from rasterloom.verbs.simulate import Simulated
    from rasterloom.verbs.sweep import Swept
    from rasterloom.verbs.synth import Implemented, Synthesised
    from rasterloom.verbs.tune import Tuned

_LABELS = {
    "pixels": "pixels with truth",
    "measured_percent": "measured, not filled, %",
    "bad_1_percent": "off by over 1 pixel, %",
    "bad_2_percent": "off by over 2 pixels, %",
    "mean_error_pixels": "mean error, pixels",
    "angular_error_degrees": "angular error, degrees",
    "endpoint_error_pixels": "end-point error, pixels",
    "reprojection_error_pixels": "reprojection error, pixels",
    "row_error_pixels": "rows apart, pixels",
    "covered_percent": "frame covered, %",
    "mde_per_second": "MDE/s",
    "block_rams": "block RAMs",
    "flip_flops": "flip-flops",
    "fmax_mhz": "Fmax, MHz",
    "predicted_mhz": "predicted Fmax, MHz",
    "cycles_per_frame": "cycles a frame",
    "fps": "frames a second",
    "clock": "MHz",
    "latency_cycles": "latency, cycles",
    "joules_per_frame": "joules a frame",
    "bandwidth_gib_s": "memory bandwidth, GiB/s",
}
_OF_VIEW = {
    "focal_length": "focal length, pixels",
    "focal_length_y": "down a column",
    "principal_point": "principal point",
    "rotation": "rotation",
    "baseline": "baseline, m",
    "centre_offset": "centre offset, pixels",
    "Q": "Q",
    "field_of_view": "field of view, degrees",
    "transposed": "core takes frames transposed",
}
_COLUMNS = {
    "score": "score",
    "bad_1_percent": "bad-1 %",
    "bad_2_percent": "bad-2 %",
    "d1_percent": "D1 %",
    "mean_error_pixels": "mean error",
    "median_signed_error_pixels": "median signed",
    "nonocc_percent": "nonocc %",
    "all_percent": "all %",
    "disc_percent": "disc %",
    "endpoint_error_pixels": "end-point",
    "angular_error_degrees": "degrees",
    "fl_percent": "Fl %",
    "density_percent": "density %",
    "errors_in_least_confident_fifth_percent": "errors in least sure fifth %",
}
_FRAMES_SHOWN = 12
_MOST_NAMES = 4  # in a list on one line
_RENDERERS: dict[str, Callable[[Any], Iterator[str]]] = {}


def _label(key: str) -> str:
    return _LABELS.get(key, key.replace("_", " "))


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(_cell, value))
    if isinstance(value, dict):
        return ", ".join(f"{key}={each}" for key, each in value.items())
    if isinstance(value, int | float):
        small = 0 < abs(value) < 0.01
        return f"{value:,}" if isinstance(value, int) else f"{value:{'.2g' if small else ',.2f'}}"
    return "-" if value is None else str(value)


def _table(rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    cells = [[_cell(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()


def _figures(figures: Mapping[str, Any]) -> Iterator[str]:
    return _table(
        (_OF_VIEW[key], _precise(value)) if key in _OF_VIEW else (_label(key), value)
        for key, value in figures.items()
    )


def _precise(value: Any) -> str:
    """To six figures. A matrix has semicolons between its rows."""
    if isinstance(value, list):
        return ("; " if isinstance(value[0], list) else " ").join(map(_precise, value))
    return ("no", "yes")[value] if isinstance(value, bool) else f"{value:z.6g}"


def _records(records: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    return _table([[*map(_label, records[0])], *([*each.values()] for each in records)])


def render(result: Result) -> list[str]:
    return [*_findings(result), *_written(result)]


def _written(result: Result) -> Iterator[str]:
    """A recording's numbered files take a line for each output."""
    is_series, outputs = bool(getattr(result, "frames", None)), defaultdict(list)
    for number, file in enumerate(getattr(result, "files", ())):
        outputs[re.sub(r"\d+", "", file) if is_series else number].append(file)
    for first, *rest in outputs.values():
        yield f"wrote {first}" + (f" to {rest[-1]} ({len(rest) + 1:,} files)" if rest else "")


def _findings(result: Result) -> Iterator[str]:
    kinds = (each.__name__ for each in type(result).__mro__ if each.__name__ in _RENDERERS)
    return next((_RENDERERS[kind](result) for kind in kinds), iter(()))


def _renders(renderer: Callable[[Any], Iterator[str]]) -> Callable[[Any], Iterator[str]]:
    """Like `singledispatch`, but by the name of the class, so that no other verb is imported."""
    _RENDERERS[renderer.__annotations__["result"]] = renderer
    return renderer


@_renders
def _listing(result: Listing) -> Iterator[str]:
    yield from _table(result.summaries.items())
    if result.parameters:
        yield ""
        for each in result.parameters.values():
            default = "none" if each["default"] == "" else each["default"]
            notes = [f"default {default}", each["allowed"], "a register" * each["register"]]
            yield f"{each['flag']}  ({'; '.join(filter(None, notes))})"
            yield f"    {each['help']}"


@_renders
def _writes(result: Writes) -> Iterator[str]:
    if not result.files:
        yield from (f"0x{offset:03X} 0x{value:08X}" for offset, value in result.writes)
    yield from _figures(result.figures)


@_renders
def _fetched(result: Fetched) -> Iterator[str]:
    yield from _table([("frames", result.frames), ("faults", ", ".join(result.faults) or "none")])
    if result.matches_model is not None:
        yield f"FAILED: {result.mismatch}" if result.mismatch else "The frame equals the model's."


def _part(parameters: Mapping[str, Any]) -> str:
    from rasterloom.gen.targets import TARGETS

    return TARGETS[parameters["target"]].name


@_renders
def _simulated(result: Simulated) -> Iterator[str]:
    yield from _table(
        ("FAIL" if case["failure"] else "pass", case["name"], case["failure"] or "")
        for case in result.cases
    )
    netlist = f"netlist for {_part(result.parameters)}, " * result.netlist
    how = f"{netlist}{result.simulator}, seed {result.seed}"
    yield f"{result.passed} passed, {result.failed} failed ({how})"
    if result.waves:
        yield f"wrote {result.waves}"


@_renders
def _ran(result: Ran) -> Iterator[str]:
    if result.mismatch:
        what = "no more" if result.frames else "only the probes" if result.files else "nothing"
        yield f"FAILED, and {what} written. The Verilog differs from the model: {result.mismatch}"
    elif result.backend == "board":
        yield "The board's result equals the golden model on every pixel."
    elif result.matches_model:
        unit = "sample" if "output_samples" in result.figures else "pixel"
        yield f"The Verilog equals the golden model on every {unit}, in {result.cycles:,} cycles."
    elif result.native_seconds:
        yield f"Native code took {1000 * result.native_seconds:,.1f} ms."
    figures = dict(result.figures)
    if result.frames:
        first, *rest = result.frames
        yield f"Frames {first:,} to {rest[-1]:,} are done." if rest else f"Frame {first:,} is done."
        for name, each in figures.items():
            if isinstance(each, list) and len(each) == len(result.frames) > _FRAMES_SHOWN:
                figures[name] = [*each[:_FRAMES_SHOWN], "and so on, in --json"]
    if kernels := figures.pop("kernels", None):
        yield from _records([{"kernel": name, **spent} for name, spent in kernels.items()])
    yield from _figures(figures)
    if result.probes:
        yield from _records([_probe(*each) for each in result.probes.items()])


def _probe(name: str, facts: Mapping[str, Any]) -> dict[str, Any]:
    verdict = {None: {}, True: {"Verilog": "right"}, False: {"Verilog": "WRONG"}}
    shown = {key: facts[key] for key in ("type", "least", "most", "where")}
    return {
        "probe": name,
        "shape": tuple(facts["shape"]),
        **verdict[facts["matches_model"]],
        **shown,
    }


@_renders
def _calibrated(result: Calibrated) -> Iterator[str]:
    keys = ("reprojection_error_pixels", "row_error_pixels")
    rows = [{"pair": each["left"], **{key: each[key] for key in keys}} for each in result.pairs]
    overall = {"pair": f"all {len(rows)}", **{key: getattr(result, key) for key in keys}}
    yield from _records([*rows, overall])
    for reason in dict.fromkeys(each["reason"] for each in result.left_out):
        names = [each["left"] for each in result.left_out if each["reason"] == reason]
        more = f" and {len(names) - _MOST_NAMES} more" * (len(names) > _MOST_NAMES)
        yield f"left out {', '.join(names[:_MOST_NAMES])}{more}: {reason}"
    if result.problem:
        yield f"FAILED, and nothing written: {result.problem}"
        return
    yield from ("", *_records(result.cameras), "")
    yield from _table(
        [
            ("frame", "{}x{}".format(*result.size)),
            ("lens", f"{result.distortion_model}, with {' '.join(result.terms) or 'no terms'}"),
            ("baseline, mm", 1000 * result.baseline_metres),
            ("rotation, degrees", result.rotation_degrees),
        ]
    )


@_renders
def _evaluated(result: Evaluated) -> Iterator[str]:
    yield from result.notes
    if result.mismatch:
        yield f"FAILED, and nothing written. The Verilog differs from the model: {result.mismatch}"
        return
    if result.matches_model:
        yield "The Verilog equals the golden model on every pixel."
    keys, peer = [key for key in _COLUMNS if key in result.overall], result.overall["opencv"]

    def row(name: str, part: str, figures: Mapping[str, Any]) -> list[Any]:
        beside = [(figures.get("opencv") or {}).get("score", "")] if peer else []
        score, *rest = (figures.get(key) for key in keys)
        return [name, part.replace("_", " "), score, *beside, *rest]

    header = [_COLUMNS[key] for key in keys]
    rows = [["scene", "part", header[0], *["OpenCV's"] * bool(peer), *header[1:]]]
    rows += [row(each["name"], each["part"], each) for each in result.scenes]
    if all(result.parts.values()):
        rows += [row("mean", part, each) for part, each in result.parts.items() if each]
    rows += [row("mean", "all", result.overall), *([row("OpenCV", "all", peer)] if peer else [])]
    yield from ("", *_table(rows), "")
    against = f" (OpenCV: {peer['score']:.2f})" if peer else ""
    yield f"The set's score is {result.score_meaning}: {result.score:.2f}{against}"


@_renders
def _tuned(result: Tuned) -> Iterator[str]:
    for each in result.sets:
        yield from (f"{each['folder']}: {note}" for note in each["notes"])
        yield f"{each['folder']}: The score is {each['score_meaning']}."
    changes = [{"register": name.replace("_", "-"), **v} for name, v in result.registers.items()]
    yield from ("", *_records(changes), "")
    means = [{"folder": "mean", "before": result.before, "after": result.after}]
    rows = [
        (each["folder"], *(each[at][part] for part in result.before for at in ("before", "after")))
        for each in result.sets + means * (len(result.sets) > 1)
    ]
    yield from _table([("set", "tuning: before", "after", "held out: before", "after"), *rows])
    if result.held_out_worse:
        yield "The held-out scenes got worse, so these values may suit no others."


@_renders
def _synthesised(result: Synthesised) -> Iterator[str]:
    if len(result.attempts) > 1:
        tried = [e | {"delay_factors": e["delay_factors"] or None} for e in result.attempts]
        yield from (*_records(tried), "")
    if len(result.seeds) > 1:
        seeds = [{**each, "seed": str(each["seed"])} for each in result.seeds]
        yield from (*_records([*seeds, {"seed": "median", "fmax_mhz": result.median_mhz}]), "")
    rows = [("part", result.part), *_usage(result)]
    if result.fmax_mhz:
        cycles = "cycles a frame" + ", estimated" * result.cycles_estimated
        rows += [("seed", str(result.seed))] * bool(result.attempts)
        rows += [("Fmax, MHz", result.fmax_mhz), (cycles, result.cycles_per_frame)]
        rows += [("frames a second", result.fps)]
        rows += [(_label(key), value) for key, value in result.throughput.items()]
    if ports := result.port_timing:
        rows += [
            ("input to register, ns", f"{ports['input_ns']:.2f} ({ports['input']})"),
            ("register to output, ns", f"{ports['output_ns']:.2f} ({ports['output']})"),
            ("input to output", "combinational" if ports["combinational"] else "no path"),
        ]
    yield from _table(rows)
    yield from _by_line(result)
    yield from _verdict(result)


def _by_line(result: Synthesised) -> Iterator[str]:
    from rasterloom.gen.attribution import shortened

    for title, rows in (("line", result.lines), ("function at", result.functions)):
        if rows:
            named = ({title: shortened(each["where"]), **each} for each in rows)
            yield ""
            yield from _records([{k: v for k, v in r.items() if k != "where"} for r in named])


@_renders
def _built(result: Built) -> Iterator[str]:
    clocks = [("clock, MHz", result.clock_mhz), ("Fmax, MHz", result.fmax_mhz)]
    yield from _table([("board", result.board), *_usage(result), *clocks])
    yield from () if result.ok else _verdict(result)


def _usage(result: Implemented) -> list[tuple[str, Any]]:
    available = result.available.items()
    return [(_label(name), f"{getattr(result, name):,} of {most:,}") for name, most in available]


def _verdict(result: Implemented) -> Iterator[str]:
    if result.critical_path:
        yield "critical path:"
        steps = result.critical_path
        yield from _table((f"{s['ns']:6.2f} ns", s["source"], s["signal"]) for s in steps)
    if result.problem:
        yield f"FAILED: {result.problem}"


@_renders
def _estimated(result: Estimated) -> Iterator[str]:
    keys = ["predicted_mhz"] * bool(result.predicted_mhz)
    keys += ["cycles_per_frame", "latency_cycles", "fps"]
    keys += ["compute_cycles", "limited_by", "bandwidth_gib_s", "saturating_unroll"] * bool(
        result.bandwidth_gib_s
    )
    figures = {key: getattr(result, key) for key in keys} | {**result.throughput}
    yield f"Estimated at {result.parameters['clock']:g} MHz:"
    yield from _table([*_usage(result), *((_label(key), value) for key, value in figures.items())])
    yield from _by_line(result)
    if result.problem:
        yield f"It would not fit {_part(result.parameters)}: {result.problem}."


@_renders
def _reported(result: Reported) -> Iterator[str]:
    if result.problem:
        yield f"FAILED: {result.problem}"


@_renders
def _explored(result: Explored) -> Iterator[str]:
    from rasterloom.gen.targets import RESOURCES

    def row(point: Mapping[str, Any]) -> dict[str, Any]:
        shape = {n: v for n, v in point["parameters"].items() if n in ("unroll", "fold", "clock")}
        figures = {key: point[key] for key in (*RESOURCES, "cycles_per_frame", "fps")}
        basis = (
            f"routed at {point['fmax_mhz']:.0f} MHz"
            if point["routed"] and point["fmax_mhz"]
            else "estimated"
        )
        verdict = "best" if point is result.best else point["obstacle"] or "meets the goal"
        return {**shape, **figures, "figures": basis, "verdict": verdict}

    yield from _records([*map(row, result.points)])
    if result.devices:
        yield from ("", *_records(result.devices))
    yield from ("", result.command or f"FAILED: {result.problem}")


@_renders
def _swept(result: Swept) -> Iterator[str]:
    from rasterloom.gen.targets import TARGETS

    target = TARGETS[result.parameters["target"]]
    keys = (
        "unroll",
        "logic_cells",
        "block_rams",
        "fmax_mhz",
        "cycles_per_frame",
        "fps",
        "limited_by",
    )
    yield from _records([{key: each[key] for key in keys} for each in result.points])
    for each in result.points:
        if each["cycles_estimated"]:
            yield f"--unroll {each['unroll']}: too long to simulate, so the cycles are estimated"
        if not each["fits"]:
            large = any(each[name] > most for name, most in target.capacity.items())
            cause = "does not fit" if large else "nextpnr could not place and route it on"
            yield f"--unroll {each['unroll']}: {cause} {target.name}"


@_renders
def _checkup(result: Checkup) -> Iterator[str]:
    from rasterloom.gen.toolchain.tools import NO_INSTALL

    cure = (
        "installed when first needed" if result.installs else f"not installed: {NO_INSTALL} is set"
    )
    yield from _table(
        (name, tool["version"], f"from {tool['origin']}")
        if tool["found"]
        else (name, "missing", f"needs {tool['needed']}; {cure}")
        for name, tool in result.tools.items()
    )
    yield f"cache: {result.cache}"
