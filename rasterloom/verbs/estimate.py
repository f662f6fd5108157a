"""`estimate`: time and memory traffic from the performance model, with no tool run."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil, isfinite
from typing import Any

from rasterloom.gen.job.timing import MemoryOptions
from rasterloom.verbs.request import File, Result, request

GIB = 1 << 30


@dataclass(frozen=True, kw_only=True)
class Estimated(Result):
    """For a frame of the largest size, at `clock`.

    Attributes:
        compute_cycles: those of a frame if nothing ever waited.
        bandwidth_gib_s: what off-chip memory would then have to give, at the peak.
        saturating_unroll: the least that would then ask for all of the memory's peak bandwidth.
        limited_by: what sets the pace in fact, which may be the port or short bursts well before.
    """

    cycles_per_frame: int
    compute_cycles: int
    limited_by: str
    seconds_per_frame: float
    fps: float
    throughput: Mapping[str, float]
    bandwidth_gib_s: float
    saturating_unroll: int | None
    parameters: dict[str, Any]


def estimate(core: Any, *, config: File | None = None, **given: Any) -> Estimated:
    """Predict `core`'s speed. Keywords are its parameters, and those that describe the memory."""
    memory = MemoryOptions.taken_from(given).memory_model
    entry, chosen = request(core, config, given)
    resolved: Any = entry.parameters.resolve(chosen)
    forecast = entry.forecast(entry.generate(resolved), memory)
    fps = resolved.clock * 1e6 / forecast.cycles
    saturating = None
    if forecast.bandwidth and isfinite(memory.bandwidth):
        saturating = ceil(round(resolved.unroll * memory.bandwidth * 1e9 / forecast.bandwidth, 6))
    return Estimated(
        cycles_per_frame=forecast.cycles,
        compute_cycles=forecast.compute_cycles,
        limited_by=forecast.limited_by,
        seconds_per_frame=1 / fps,
        fps=fps,
        throughput=entry.throughput(resolved, fps),
        bandwidth_gib_s=forecast.bandwidth / GIB,
        saturating_unroll=saturating,
        parameters=resolved.as_dict(),
    )
