"""`estimate`: area, time and memory traffic from the circuit's structure, with no tool run."""

from collections.abc import Mapping
from math import ceil, isfinite, prod
from typing import Any

from rasterloom import catalogue
from rasterloom.boards.report import Report, Usage
from rasterloom.entry import Entry
from rasterloom.gen.attribution import breakdown
from rasterloom.gen.model.area import area, area_by_line, structure_of
from rasterloom.gen.model.clock import predicted_mhz
from rasterloom.gen.model.cycles import Memory, MemoryOptions
from rasterloom.gen.options import lanes_of_axes
from rasterloom.gen.targets import TARGETS
from rasterloom.verbs.board import request_on, taken_board
from rasterloom.verbs.request import File
from rasterloom.verbs.synth import LineOptions, Synthesised

GIB = 1 << 30


class Estimated(Synthesised):
    """For a frame of the largest size. `fmax_mhz` is the `clock` that it is pipelined for.

    Attributes:
        predicted_mhz: the clock that a route would reach, on a part that is routed.
        compute_cycles: those of a frame if nothing ever waited.
        latency_cycles: the longest from an input to its result.
        bandwidth_gib_s: what off-chip memory must give at the peak for nothing to wait.
        saturating_unroll: the least that would then ask for all of the memory's peak bandwidth.
        limited_by: what sets the pace in fact, which may be the port or short bursts well before.
    """

    cycles_per_frame: int
    fps: float
    throughput: Mapping[str, float]
    predicted_mhz: float | None
    compute_cycles: int
    latency_cycles: int
    limited_by: str
    seconds_per_frame: float
    bandwidth_gib_s: float
    saturating_unroll: int | None

    @property
    def ok(self) -> bool:
        """A prediction checks nothing, even if it is that the design will not fit."""
        return True


def estimate(core: Any, *, config: File | None = None, **given: Any) -> Estimated:
    """Predict `core`'s area and speed. Keywords are its parameters, the memory's and `by_line`.

    A `board` gives the target, the clock and the memory.
    """
    _, board = taken_board(given)
    memory = MemoryOptions.taken_from(given).memory_model
    entry = catalogue.find(core)
    by_line = LineOptions.taken_from(given, entry.parameters.options()).by_line
    entry, chosen = request_on(board, entry, config, given)
    if board:
        chosen.setdefault("clock", board.clock_mhz)
    return estimated(entry, entry.parameters.resolve(chosen), memory, by_line=by_line)


def estimated(entry: Entry, p: Any, memory: Memory, *, by_line: bool = False) -> Estimated:
    built, target = entry.core(p), TARGETS[p.target]
    forecast = entry.forecast(built, memory)
    found, predicted = structure_of(built), None
    totals, shares = area_by_line(built) if by_line else (area(built, found), None)
    if target.device:
        predicted = predicted_mhz(found.census, target, totals["logic_cells"], totals["block_rams"])
    report = Report.of({n: Usage(used, target.capacity[n]) for n, used in totals.items()})
    fps = p.clock * 1e6 / forecast.cycles
    saturating = None
    if forecast.bandwidth and isfinite(memory.bandwidth):
        lanes = prod(lanes_of_axes(p.unroll, "").values())
        saturating = ceil(round(lanes * memory.bandwidth * 1e9 / forecast.bandwidth, 6))
    return Estimated(
        **report.figures() | {"fmax_mhz": p.clock} | (breakdown(shares, totals) if shares else {}),
        fits=report.obstacle is None,
        problem=report.obstacle,
        part=target.part,
        predicted_mhz=predicted,
        cycles_per_frame=forecast.cycles,
        cycles_estimated=True,
        compute_cycles=forecast.compute_cycles,
        latency_cycles=forecast.latency,
        limited_by=forecast.limited_by,
        seconds_per_frame=1 / fps,
        fps=fps,
        throughput=entry.throughput(p, fps),
        bandwidth_gib_s=forecast.bandwidth / GIB,
        saturating_unroll=saturating,
        parameters=p.as_dict(),
    )
