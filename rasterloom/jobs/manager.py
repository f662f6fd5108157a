"""Carries out a plan's calls, and moves each volume only when the other side needs it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias
from weakref import WeakSet

import numpy as np

from rasterloom.gen.errors import InputError
from rasterloom.gen.job.circuit import LoopNest
from rasterloom.gen.job.layout import Job, Layout, Shape
from rasterloom.hdl.memory import PAGE_BYTES
from rasterloom.jobs.card import Card
from rasterloom.sim.formats.images import Array
from rasterloom.sim.runner import Work

# The golden model of a job: from an array for each buffer that it reads, one for each it writes.
JobModel: TypeAlias = Callable[[Job, Sequence[Array]], Sequence[Array]]


class Slot(NamedTuple):
    page: int
    layout: Layout


@dataclass(eq=False)
class Volume:
    """An array that never changes. The host has it as `array`, the card in a `slot`, or both.

    Its place on the card is free once nothing refers to it.
    """

    name: str
    shape: Shape
    array: Array | None = None
    slot: Slot | None = None
    bits: int = 64

    def hold(self, array: Array) -> Array:
        """Keep a copy in the least type for its `bits`, whoever has made it."""
        self.array = array.astype(np.min_scalar_type((1 << self.bits) - 1))
        return self.array


class Transfer(NamedTuple):
    volume: str
    to_card: bool
    bytes: int


class Planner:
    """Notes the `jobs` that a plan asks for, and the `shapes` of their results, by name.

    A result is called after the `scope`, the kernel and the number of its call there, as in
    `left.scan.2`. A kernel's further results add their buffer's name.
    """

    def __init__(self, nests: Iterable[LoopNest]) -> None:
        self._nests = {each.name: each for each in nests}
        self._calls: Counter[str] = Counter()
        self.scope = ""
        self.jobs: list[Job] = []
        self.shapes: dict[str, Shape] = {}

    def put(self, name: str, array: Array) -> Volume:
        planes, rows, columns = array.shape
        return Volume(self.scope + name, (planes, rows, columns), array)

    def call(
        self, name: str, *operands: Volume, planes: int | None = None, **switches: bool
    ) -> list[Volume]:
        """Run a loop nest over a volume of the first operand's size, or of so many `planes`."""
        shape, on = operands[0].shape, frozenset(each for each in switches if switches[each])
        job = Job(self._nests[name], (planes or shape[0], *shape[1:]), on)
        stem = self.scope + job.kernel.family
        self._calls[stem] += 1
        stem = f"{stem}.{self._calls[stem]}"
        results = [
            Volume(
                f"{stem}.{each.name}" if number else stem,
                job.layout(each).shape,
                bits=each.element.bits,
            )
            for number, each in enumerate(job.writes)
        ]
        self.jobs.append(job)
        self.shapes |= {each.name: each.shape for each in results}
        self._perform(job, operands, results)
        return results

    def _perform(self, job: Job, operands: Sequence[Volume], results: Sequence[Volume]) -> None:
        pass


class Manager(Planner):
    """The kernels in `offload` run on the `card`, and the others in the `model`.

    Attributes:
        saved: the results whose names are in `save`.
        work: each job that the card did, and what it took.
        transfers: all that went between host and card.
    """

    def __init__(
        self,
        nests: Iterable[LoopNest],
        model: JobModel,
        *,
        card: Card | None = None,
        offload: Collection[str] = (),
        save: Collection[str] = (),
    ) -> None:
        super().__init__(nests)
        self._model, self._card, self._offload, self._save = model, card, offload, save
        self._resident: WeakSet[Volume] = WeakSet()
        self.saved: dict[str, Array] = {}
        self.work: list[tuple[Job, Work]] = []
        self.transfers: list[Transfer] = []

    def get(self, volume: Volume) -> Array:
        if volume.array is None:
            assert self._card is not None
            assert volume.slot is not None
            page, layout = volume.slot
            self.transfers.append(Transfer(volume.name, False, layout.bytes))
            return volume.hold(layout.elements(self._card.read(page * PAGE_BYTES, layout.bytes)))
        return volume.array

    def _perform(self, job: Job, operands: Sequence[Volume], results: Sequence[Volume]) -> None:
        if self._card is not None and job.kernel.family in self._offload:
            self._on_card(self._card, job, operands, results)
        else:
            arrays = self._model(job, list(map(self.get, operands)))
            for volume, array in zip(results, arrays, strict=True):
                volume.hold(array)
        self.saved |= {each.name: self.get(each) for each in results if each.name in self._save}

    def _on_card(
        self, card: Card, job: Job, operands: Sequence[Volume], results: Sequence[Volume]
    ) -> None:
        pages = {}
        for buffer, volume in zip((*job.reads, *job.writes), (*operands, *results), strict=True):
            layout = job.layout(buffer)
            if volume.slot is None:
                volume.slot = self._free_slot(layout, card.capacity)
                self._resident.add(volume)
                if volume.array is not None:
                    card.write(volume.slot.page * PAGE_BYTES, layout.encoded(volume.array))
                    self.transfers.append(Transfer(volume.name, True, layout.bytes))
            if volume.slot.layout != layout:
                raise ValueError(f"{job.name} needs {volume.name} as {layout}")
            pages[buffer.register] = volume.slot.page
        self.work.append((job, card.run(job, pages)))

    def _free_slot(self, layout: Layout, capacity: int) -> Slot:
        """In the first gap that is large enough."""
        page = 0
        for start, taken in sorted(each.slot for each in self._resident if each.slot):
            if start - page >= layout.pages:
                break
            page = start + taken.pages
        if (page + layout.pages) * PAGE_BYTES > capacity:
            raise InputError(
                f"the volumes do not fit the card's {capacity:,} bytes; raise --address-bits"
            )
        return Slot(page, layout)
