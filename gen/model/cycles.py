"""The performance model: what a job asks of memory, and how long it takes."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from math import ceil, gcd, inf
from operator import itemgetter
from typing import Any, NamedTuple

from rasterloom.gen.job.circuit import Transfers, Trip
from rasterloom.gen.job.core import JobCore
from rasterloom.gen.job.layout import Job
from rasterloom.gen.options import Options, option
from rasterloom.hdl.memory import Master, MemoryBus
from rasterloom.hdl.memory.bursts import Bursts

# Cycles that a job spends outside its pipelines and outside memory: in ports, and in starting.
_OVERHEAD = 40
# Cycles, apart from memory's, from a beat leaving a reader's queue to the next in its place.
_ROUND_TRIP = 12
_NOTABLE = 0.02  # of a job's steps; fewer stalls are not what limits it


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

    def sustained(self, size: int) -> float:
        """The GB/s of commands of `size` bytes."""
        return size / self.nanoseconds(size) if self.bandwidth < inf else inf


MEMORIES = {
    "ideal": Memory(burst=1, bandwidth=inf, latency=100),
    # The paper gives no latency. Its efficiency is 11% at one burst a command, and 80% at eight.
    "paper": Memory(burst=384, bandwidth=38.4, latency=100, extra=8 / 0.8 - 8, least=1 / 0.11),
    # The ULX3S's, fitted to LiteDRAM and its model in tests/boards/test_memory.py.
    "sdram": Memory(burst=2, bandwidth=0.096, latency=400, extra=4),
}


class MemoryOptions(Options):
    memory: str = option(
        "ideal",
        "the memory behind the port; ideal has only a latency, and sdram is the ULX3S's",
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


def _trips(job: Job, bus: MemoryBus, bubbles: int = 0) -> list[Trip]:
    return [each for each in job.kernel.trips(job.settings, bus, bubbles) if each.times]


def bandwidth(job: Job, bus: MemoryBus, clock_mhz: float) -> float:
    """The bytes a second that keep every lane busy.

    Beside ports that move all the time, those that only now and then fill a memory do not count.
    """

    def beats_a_step(trip: Trip) -> float:
        ports = [*trip.reads, *trip.writes]
        return sum(e.runs * e.beats for e in [e for e in ports if e.steady] or ports) / trip.beats

    return max(map(beats_a_step, _trips(job, bus))) * bus.beat_bytes * clock_mhz * 1e6


def compute_cycles(job: Job, bus: MemoryBus) -> int:
    """One for each step of the job's loops."""
    return sum(each.times * each.beats for each in _trips(job, bus))


class Duration(NamedTuple):
    """The cycles from start to done, and what sets their number.

    Attributes:
        limit: `datapath`; `port`, for which `--axi-width` is too narrow; `latency`; `memory`, at
            over half of its peak; or `bursts`, which a wider `--strip` or `--max-burst` lengthens.
    """

    cycles: int
    limit: str


def duration(core: JobCore, job: Job, memory: Memory) -> Duration:
    number = core.choosing(job.kernel).get("kernel", 0)
    latency = core.engine.latency(number)
    spent: Counter[str] = Counter()
    for trip in _trips(job, core.parameters.bus, core.engine.bubbles[number]):
        cycles, limit = _of_trip(trip, core.parameters.bus, memory, core.parameters.clock / 1000)
        spent[limit] += trip.times * (cycles + latency)
    return Duration(spent.total(), spent.most_common(1)[0][0])


def _of_trip(trip: Trip, bus: MemoryBus, memory: Memory, per_ns: float) -> Duration:
    """The time of the slowest part, and the time to fill them all."""
    sides = [[_Traffic.of(each, bus) for each in side] for side in (trip.reads, trip.writes)]
    ports = [each for side in sides for each in side]

    def serving(beats: int) -> float:
        return memory.nanoseconds(beats * bus.beat_bytes) * per_ns

    def waiting(side: list[_Traffic]) -> float:
        longest = max((max(each.bursts) for each in side), default=0)
        return memory.latency * per_ns + serving(longest) + longest

    busy = sum(count * serving(beats) for each in ports for beats, count in each.bursts.items())
    at_peak = sum(each.beats for each in ports) * bus.beat_bytes / memory.bandwidth * per_ns
    refill = (waiting(sides[0]) + _ROUND_TRIP) / bus.queue_beats
    stalls = sum(each.stalls for each in ports)
    limits = [
        (trip.beats + trip.bubbles, "datapath"),
        *((sum(each.beats for each in side), "port") for side in sides),
        (trip.beats + stalls, "port" if stalls > _NOTABLE * trip.beats else "datapath"),
        (busy, "memory" if busy < 2 * at_peak else "bursts"),
        *((sum(e.commands for e in side) * Master.COMMAND_CYCLES, "bursts") for side in sides),
        *((each.commands * Bursts.CYCLES + each.runs, "bursts") for each in ports),
        *((each.beats * refill + each.pauses, "latency") for each in sides[0]),
    ]
    slowest, limit = max(limits, key=itemgetter(0))
    return Duration(round(slowest + trip.lag + _OVERHEAD + sum(map(waiting, sides))), limit)


def timeout(core: JobCore, job: Job, memory: Memory = MEMORIES["ideal"]) -> int:
    """The cycles without a transfer after which a job has hung: well over all that it takes."""
    return 1000 + 4 * duration(core, job, memory).cycles


class _Traffic(NamedTuple):
    """`Transfers`, whose `bursts` count the commands of each length in beats."""

    runs: int
    bursts: Mapping[int, float]
    pauses: int
    stalls: int

    @classmethod
    def of(cls, moved: Transfers, bus: MemoryBus) -> "_Traffic":
        # Runs start at multiples of their pitch, and bursts end at multiples of the longest.
        longest, pieces = bus.longest_burst, Counter[int]()
        starts = range(0, longest, gcd(moved.pitch or moved.beats, longest))
        for start in starts:
            ends = [start, *range(longest, start + moved.beats, longest), start + moved.beats]
            pieces.update(b - a for a, b in pairwise(ends))
        bursts = {n: count * moved.runs / len(starts) for n, count in pieces.items()}
        return cls(moved.runs, bursts, moved.pauses, moved.stalls)

    @property
    def beats(self) -> float:
        return sum(length * count for length, count in self.bursts.items())

    @property
    def commands(self) -> float:
        return sum(self.bursts.values())
