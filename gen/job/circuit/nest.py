"""What an `Engine`, the performance model and the host need to know of a loop nest."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rasterloom.gen.ir import Expr, Record
from rasterloom.gen.job.circuit.loops import Step
from rasterloom.hdl.memory import Format, MemoryBus


@dataclass(frozen=True)
class Buffer:
    """An array in memory. Unless it has `axes` of its own, they are [plane][row][column].

    Attributes:
        flat: it has one plane, not one for each disparity.
        turned: its rows are the job's columns.
        switch: it moves only if this setting is 1.
    """

    name: str
    element: Format
    flat: bool = False
    turned: bool = False
    switch: str | None = None
    axes: tuple[str, ...] | None = None

    @property
    def register(self) -> str:
        """The setting that holds its address, in pages."""
        return f"{self.name}_page"

    def shape(self, planes: int, height: int, width: int) -> tuple[int, int, int]:
        """Without padding, in a job of this size."""
        rows, columns = (width, height) if self.turned else (height, width)
        return 1 if self.flat else planes, rows, columns


class Run(NamedTuple):
    """Beats that lie side by side in the buffer that starts at `page`.

    Attributes:
        places: for each axis, the position of the first beat and the padded length. Those of the
            last axis count beats.
        length: the beats, less one.
        moves: whether the port has any runs in this trip.
    """

    page: Expr
    places: Sequence[tuple[Expr, Expr]]
    length: Expr
    moves: Expr


class Demand(NamedTuple):
    """What one beat of the loops asks for.

    Attributes:
        ports: whether it needs each reader; and whether each writer has any work in this trip.
        bubbles: the idle cycles that must follow it.
    """

    ports: Mapping[Any, Expr]
    bubbles: Expr


class Transfers(NamedTuple):
    """What a port moves in a trip: `runs` of so many `beats`, which start a `pitch` apart.

    `pauses` are cycles in which it is not needed, and which cannot make up for a slow memory since
    its queue is too short for what comes next. `stalls` are cycles that the datapath waits, while
    it does need the port, because its lanes are wider than a beat. A `steady` port is needed in
    every step of the loops.
    """

    runs: int
    beats: int
    pauses: int = 0
    stalls: int = 0
    pitch: int = 0
    steady: bool = False


class Trip(NamedTuple):
    """So many `times`, the loops take so many `beats` and `bubbles`, and results `lag` behind."""

    times: int
    beats: int
    bubbles: int
    lag: int
    reads: Sequence[Transfers]
    writes: Sequence[Transfers]


class Nest(ABC):
    """Loops round a datapath of some `lanes`. A port has a `name`, `element` and `lanes`.

    Attributes:
        name: that of a kernel; or, if it has several nests, `kernel:nest`.
        sizes: the settings that give a job's shape.
        strip: the elements of which a row in memory has a multiple.
        switches: settings of one bit, with what each means.
        trip: the shapes of the settings that the core itself changes between a job's trips.
        reads: its ports from memory, and `writes` those to it.
        operands: the buffers that a job is given, and `results` those that it makes.
        scratch: those that it needs meanwhile.
    """

    name: str
    sizes: tuple[str, ...]
    lanes: int
    strip: int
    switches: Mapping[str, str]
    trip: Mapping[str, Any]
    reads: Sequence[Any]
    writes: Sequence[Any]
    operands: Sequence[Buffer]
    results: Sequence[Buffer]
    scratch: Sequence[Buffer]

    @property
    def family(self) -> str:
        """The name of its kernel."""
        return self.name.partition(":")[0]

    @property
    def buffers(self) -> tuple[Buffer, ...]:
        return *self.operands, *self.results, *self.scratch

    @property
    def repeating(self) -> set[str]:
        """The settings that say how often a job repeats its work."""
        return set()

    def suits(self, settings: Mapping[str, int]) -> bool:
        """Whether these `sizes` go together."""
        return True

    @property
    @abstractmethod
    def usual(self) -> tuple[int, ...]:
        """A small shape of job, which ends in the middle of a beat."""

    @abstractmethod
    def shape_for(self, operands: Sequence[Sequence[int]], planes: int | None) -> tuple[int, ...]:
        """That of a job on operands of these shapes, which may be asked for so many `planes`."""

    @abstractmethod
    def sides(self, buffer: Buffer, settings: Record) -> Sequence[Any]:
        """A buffer's shape, as it follows from the `settings`."""

    @abstractmethod
    def extent(
        self, buffer: Buffer, settings: Mapping[str, int]
    ) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """A buffer's shape in a job, and what each side is padded to a multiple of."""

    @abstractmethod
    def counts(self, settings: Record) -> Sequence[Expr]:
        """The steps of each loop, outermost first."""

    @abstractmethod
    def demand(self, steps: Sequence[Step], bubbles: int, settings: Record) -> Demand:
        """That of the beat at which the loops are. The datapath needs at most so many `bubbles`."""

    @abstractmethod
    def walk(self, port: Any, settings: Record) -> Sequence[Expr]:
        """The steps of each loop that leads from one of the port's runs to the next."""

    @abstractmethod
    def run(self, port: Any, steps: Sequence[Step], settings: Record) -> Run:
        """The one at which those loops are."""

    @abstractmethod
    def datapath(self, beat: Record, settings: Record) -> Record:
        """From each reader's lanes, each writer's `values` and whether to `keep` them.

        It may also give a `report`, whose `word` asks for another trip, and sets that up.
        """

    @abstractmethod
    def trips(self, settings: Mapping[str, int], bus: MemoryBus, bubbles: int) -> Iterable[Trip]:
        """Those of a job."""

    @abstractmethod
    def described(self) -> dict[str, Any]:
        """What the manifest says of its loops."""
