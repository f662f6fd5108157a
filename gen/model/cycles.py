"""The performance model: what a job asks of memory, and how long it takes."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from math import ceil, gcd, inf, prod
from operator import itemgetter
from typing import Any, NamedTuple

from rasterloom.gen.ir import Operand, Record, as_expr
from rasterloom.gen.job.circuit import Buffer, LoopNest
from rasterloom.gen.job.core import JobCore
from rasterloom.gen.job.layout import Job
from rasterloom.gen.options import Options, option
from rasterloom.hdl.memory import Master, MemoryBus
from rasterloom.hdl.memory.bursts import Bursts

# Cycles that a job spends outside its pipelines and outside memory: in ports, and in starting.
_OVERHEAD = 40
# Cycles, apart from memory's, from a beat leaving a reader's queue to the next in its place.
_ROUND_TRIP = 12


class Memory(NamedTuple):
    """Serves one command at a time, read or write, and answers each `latency` later.

    A command moves whole bursts, and takes as long as `extra` more; at the least, `least` of them.
    """

    burst: int  # bytes
    bandwidth: float  # GB/s
    latency: float  # ns
    extra: float = 0
    least: float = 0

    def nanoseconds(self, size: int) -> float:
        """For a command of `size` bytes."""
        return max(ceil(size / self.burst) + self.extra, self.least) * self.burst / self.bandwidth


MEMORIES = {
    "ideal": Memory(burst=1, bandwidth=inf, latency=100),
    # The paper gives no latency. Its efficiency is 11% at one burst a command, and 80% at eight.
    "paper": Memory(burst=384, bandwidth=38.4, latency=100, extra=8 / 0.8 - 8, least=1 / 0.11),
}


class MemoryOptions(Options):
    memory: str = option(
        "ideal",
        "the memory behind the port; ideal has a latency and no other limit",
        choices=tuple(MEMORIES),
    )
    memory_burst: int | None = option(
        None, "the bytes that it moves at the least", kind=int, limits=(1, 4096)
    )
    memory_latency: float | None = option(
        None, "its latency, in ns", kind=float, limits=(0, 100_000)
    )
    memory_bandwidth: float | None = option(
        None, "its peak, reads and writes together, in GB/s", kind=float, limits=(0.001, 100_000)
    )

    @property
    def memory_options(self) -> dict[str, Any]:
        """Without those that a subclass adds."""
        return {name: getattr(self, name) for name in MemoryOptions.options()}

    @property
    def memory_model(self) -> Memory:
        given = {name: getattr(self, f"memory_{name}") for name in Memory._fields[:3]}
        return MEMORIES[self.memory]._replace(**{k: v for k, v in given.items() if v is not None})


def bandwidth(kernel: LoopNest, clock_mhz: float) -> float:
    """The bytes a second that keep every lane busy."""
    return sum(kernel.bits_a_value) / 8 * kernel.lanes / kernel.cycles_a_beat * clock_mhz * 1e6


def compute_cycles(job: Job) -> int:
    """One for each step of the job's loops."""
    return prod(_lengths(job.kernel.loops(_settings(job))).values())


class Duration(NamedTuple):
    """The cycles from start to done, and what sets their number.

    Attributes:
        limit: `datapath`; `port`, for which `--axi-width` is too narrow; `latency`; `memory`, at
            over half of its peak; or `bursts`, which a wider `--strip` or `--max-burst` lengthens.
    """

    cycles: int
    limit: str


def duration(core: JobCore, job: Job, memory: Memory) -> Duration:
    """The time of the slowest part, and the time to fill them all."""
    bus, per_ns, kernel = core.parameters.bus, core.parameters.clock / 1000, job.kernel
    number = core.choosing(kernel).get("kernel", 0)
    loops = _lengths(kernel.loops(_settings(job)))
    outer = [*loops][: [*loops].index(kernel.carried) + 1] if kernel.carried else []
    bubbles = core.engine.bubbles[number] * prod(loops[name] for name in outer)
    sides = [[_Traffic.of(job, each, bus) for each in side] for side in (job.reads, job.writes)]
    ports = [each for side in sides for each in side]

    def serving(beats: int) -> float:
        return memory.nanoseconds(beats * bus.beat_bytes) * per_ns

    def waiting(side: list[_Traffic]) -> float:
        longest = max(max(each.bursts) for each in side)
        return memory.latency * per_ns + serving(longest) + longest

    busy = sum(count * serving(beats) for each in ports for beats, count in each.bursts.items())
    at_peak = sum(each.beats for each in ports) * bus.beat_bytes / memory.bandwidth * per_ns
    refill = (waiting(sides[0]) + _ROUND_TRIP) / bus.queue_beats
    limits = [
        (compute_cycles(job) + bubbles, "datapath"),
        *((sum(each.beats for each in side), "port") for side in sides),
        (compute_cycles(job) + sum(each.holdups for each in ports), "port"),
        (busy, "memory" if busy < 2 * at_peak else "bursts"),
        *((sum(e.commands for e in side) * Master.COMMAND_CYCLES, "bursts") for side in sides),
        *((each.commands * Bursts.CYCLES + each.runs, "bursts") for each in ports),
        *((each.beats * refill + each.pauses, "latency") for each in sides[0]),
    ]
    slowest, limit = max(limits, key=itemgetter(0))
    latency = core.engine.latency(number, width=job.settings["width"])
    filling = latency + _OVERHEAD + sum(map(waiting, sides))
    return Duration(round(slowest + filling), limit)


def timeout(core: JobCore, job: Job, memory: Memory = MEMORIES["ideal"]) -> int:
    """The cycles without a transfer after which a job has hung: well over all that it takes."""
    return 1000 + 4 * duration(core, job, memory).cycles


class _Traffic(NamedTuple):
    """What one port moves. `bursts` counts the commands of each length in beats.

    `pauses` are cycles in which it is not needed, and which cannot make up for a slow memory since
    its queue is too short for what comes next. `holdups` are cycles that the datapath waits, while
    it does need the port, because its lanes are wider than a beat.
    """

    runs: int
    bursts: Mapping[int, float]
    pauses: int
    holdups: int

    @classmethod
    def of(cls, job: Job, buffer: Buffer, bus: MemoryBus) -> "_Traffic":
        loops, strips = job.kernel.walk(buffer, _settings(job))
        runs, longest = prod(_lengths(loops).values()), bus.longest_burst
        beats = _length(strips) * job.kernel.strip * buffer.element.storage // bus.data_bits
        # Runs start at multiples of their length, and bursts end at multiples of the longest.
        starts = range(0, longest, gcd(beats, longest))
        pieces: Counter[int] = Counter()
        for start in starts:
            ends = [start, *range(longest, start + beats, longest), start + beats]
            pieces.update(b - a for a, b in pairwise(ends))
        pauses = holdups = 0
        if buffer.once:
            order, lengths = job.kernel.order, _lengths(job.kernel.loops(_settings(job)))
            place = order.index(job.kernel.repeats)
            needed = compute_cycles(job) // lengths[order[place]]
            holdups = max(runs * beats - needed, 0)
            if runs * beats > bus.queue_beats * prod(lengths[each] for each in order[:place]):
                pauses = compute_cycles(job) - needed
        bursts = {n: count * runs / len(starts) for n, count in pieces.items()}
        return cls(runs, bursts, pauses, holdups)

    @property
    def beats(self) -> float:
        return sum(length * count for length, count in self.bursts.items())

    @property
    def commands(self) -> float:
        return sum(self.bursts.values())


def _settings(job: Job) -> Record:
    return Record(**{name: as_expr(value) for name, value in job.settings.items()})


def _length(count: Operand) -> int:
    return as_expr(count).range.hi


def _lengths(loops: Mapping[str, Operand]) -> dict[str, int]:
    return {name: _length(count) for name, count in loops.items()}
