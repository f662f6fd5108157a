"""The measured figures of the compiler, its kernels and its estimates."""

import statistics
from collections.abc import Iterable
from typing import Any

from benchmarks.estimates import VOLUME
from benchmarks.ledger import Recorded, load
from benchmarks.loops import DEVICES, LOOPS
from benchmarks.markdown import ROUTED, mark, routed, table, timed_on
from benchmarks.waiting import RELEASE
from benchmarks.windows import CLOCK, RESOLUTIONS
from rasterloom.gen.targets import RESOURCES


def compile_times() -> str:
    runs = load("compiling")["compiled"].values()
    rows = (
        (f"`{each['command']}`{mark(each)}", f"{each['seconds']:.1f}", f"{each['megabytes']:,.0f}")
        for each in runs
    )
    return table(("`rasterloom`", "seconds", "peak memory, MB"), rows) + timed_on(*runs)


def native_times() -> str:
    runs = load("native")["times"]
    keys = ("one_thread_ms", "opencv_ms", "all_cores_ms", "whole_call_ms")
    rows = (
        (
            name + mark(each),
            *(f"{each[key]:.3g}" for key in keys),
            f"{each[keys[0]] / each[keys[1]]:.2f}",
        )
        for name, each in runs.items()
    )
    header = ("", "one thread", "OpenCV", "all cores", "all of `run`", "one thread over OpenCV")
    return table(header, rows) + timed_on(*runs.values())


def recording_times() -> str:
    runs = load("recordings")["streamed"].values()
    keys = ("seconds", "native_seconds", "matcher_alone_seconds")
    rows = (
        (
            f"{each['frames']:,}{mark(each)}",
            f"{each['megabytes']:.0f}",
            *(f"{each[key]:.1f}" for key in keys),
            f"{each[keys[0]] / each[keys[2]]:.2f}",
        )
        for each in runs
    )
    times = ("the command, seconds", "its `native_seconds`", "the matcher alone")
    header = ("frames", "peak memory, MB", *times, "the command over the matcher alone")
    return table(header, rows) + timed_on(*runs)


def waiting_times() -> str:
    runs = load("waiting")["waited"].values()
    measures = {
        "seconds": "seconds",
        "cpu_seconds": "CPU seconds",
        "simulator_cpu_seconds": "CPU seconds of the simulator alone",
    }

    def rows(run: Recorded) -> Iterable[tuple[str, ...]]:
        for n, (key, now) in enumerate(run["now"].items()):
            before = run["release"][key]
            command = "" if n else f"`{run['command']}`{mark(run)}"
            yield command, measures[key], f"{before:.2f}", f"{now:.2f}", f"{before / now:.1f}"

    heading = ("`rasterloom`", "measure", f"at {RELEASE}", "now", "times as fast")
    return table(heading, (row for run in runs for row in rows(run))) + timed_on(*runs)


def kernels_routed() -> str:
    record = load("kernels")

    def row(name: str, each: Recorded) -> list[str]:
        return [name + mark(each), *routed(each), f"{each['fps']:.1f}"]

    rows = []
    for name, one in record["examples"].items():
        four = record["unrolled"][name]
        cells = f"{four['logic_cells']:,} ({four['logic_cells'] / one['logic_cells']:.1f}x)"
        rows.append([*row(f"`{name}`", one), cells + mark(four), four["block_rams"]])
    rows.append([*row("`conv2d`", record["catalogue"]["conv2d"]), "", ""])
    return table(("", *ROUTED, "fps", "cells at `--unroll 4`", "its block RAMs"), rows)


def streams_routed() -> str:
    rows = (
        [f"`{name}`{mark(each)}", *routed(each), f"{each['fps']:.1f}"]
        for name, each in load("kernels")["streams"].items()
    )
    return table(("", *ROUTED, "million samples a second"), rows)


def buffer_cycles() -> str:
    rows = (
        [
            f"`{name}`{mark(each)}",
            each["loops"]["values_per_cycle"],
            *(f"{each[key]:,}" for key in ("cycles", "estimated", "bound")),
            f"{each['cycles'] / each['bound']:.2f}",
        ]
        for name, each in load("buffers")["medium"].items()
    )
    return table(("", "unroll", "cycles", "estimated", "bound", "cycles over bound"), rows)


def buffers_routed() -> str:
    each = load("buffers")["routed"]["gemm"]
    return table(("", *ROUTED), [[f"`gemm --unroll 64`{mark(each)}", *routed(each)]])


def window_grid() -> str:
    rows, record = [], load("windows")
    for point, each in record["grid"].items():
        rates = []
        for name, (width, height) in RESOLUTIONS.items():
            fps = (each["fmax_mhz"] or CLOCK) * 1e6 / (width * height * each["fold"])
            ours = f"**{each['fps']:.1f}**" if each["fps"] and name == "1080p" else f"{fps:.0f}"
            theirs = float(f"{record['opencv_fps'][point][name]:.3g}")
            rates.append(f"{ours} / {theirs:,g}")
        clock = f"**{each['fmax_mhz']:.1f}**" if each["fmax_mhz"] else f"({CLOCK})"
        area = (f"{each[key]:,}" for key in ("logic_cells", "multipliers"))
        core, window = point.split()
        rows.append((f"`{core}`{mark(each)}", window, each["fold"], *area, clock, *rates))
    header = ("core", "window", "`--fold`", "logic cells", "multipliers", "MHz", *RESOLUTIONS)
    return table(header, rows) + timed_on(*record["opencv_fps"].values())


def estimates() -> str:
    designs = load("estimates")["designs"]

    def errors(name: str, among: Iterable[Any]) -> tuple[object, ...]:
        pairs = [each[name] for each in among]
        off = [abs(guess / found - 1) if guess != found else 0 for guess, found in pairs]
        return len(off), off.count(0), f"{statistics.mean(off):.1%}", f"{max(off):.1%}"

    kinds = {
        "streaming": [each for words, each in designs.items() if VOLUME not in words],
        "on memory": [each for words, each in designs.items() if VOLUME in words],
    }
    rows = [
        (label + mark(*designs.values()), *errors(name, designs.values()))
        for name, label in zip(RESOURCES, ROUTED, strict=False)
    ]
    rows += [
        (f"cycles, {kind}{mark(*among)}", *errors("cycles", among)) for kind, among in kinds.items()
    ]
    slowest = max(each["seconds"] for each in designs.values())
    header = ("", "designs", "exact", "mean error", "largest error")
    return f"{table(header, rows)}\n\nThe slowest took {slowest:.1f} s."


def predicted_clocks() -> str:
    def row(words: str, each: Recorded) -> tuple[object, ...]:
        guess, found = each["predicted_mhz"], each["fmax_mhz"]
        clocks = f"{each['clock']:g}", f"{guess:.1f}", f"{found:.1f}"
        return f"`{words}`{mark(each)}", *clocks, f"{guess / found - 1:+.1%}"

    rows = (row(*each) for each in load("closing")["predicted"].items())
    return table(("design", "`--clock`", "predicted MHz", "routed MHz", "error"), rows)


def closed_clocks() -> str:
    def row(words: str, each: Recorded) -> tuple[object, ...]:
        first, last = each["attempts"][0], each["attempts"][-1]
        return (
            f"`{words}`{mark(each)}",
            f"{1 - first['fmax_mhz'] / each['clock']:.1%}",
            ", ".join(f"{attempt['fmax_mhz']:.1f}" for attempt in each["attempts"]),
            f"{first['logic_cells']:,} to {last['logic_cells']:,}",
            "yes" if each["met"] else "no",
        )

    rows = (row(*each) for each in load("closing")["closed"].items())
    return table(("design", "missed by", "MHz of each schedule", "logic cells", "closed"), rows)


def loop_clocks() -> str:
    record = load("loops")

    def row(name: str) -> tuple[str, ...]:
        found = [record[device][name] for device in DEVICES]
        clocks = (f"{each[key]:.0f}" for each in found for key in ("accepted_mhz", "fmax_mhz"))
        return name + mark(*found), *clocks

    header = (text for label in DEVICES.values() for text in (f"{label} accepts", "routed"))
    return table(("loop", *header), map(row, LOOPS))


FIGURES = (
    compile_times,
    waiting_times,
    native_times,
    recording_times,
    kernels_routed,
    streams_routed,
    buffer_cycles,
    buffers_routed,
    window_grid,
    predicted_clocks,
    closed_clocks,
    loop_clocks,
    estimates,
)
