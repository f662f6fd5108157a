"""Carries out a plan's calls, and moves each volume only when the other side needs it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias
from weakref import WeakSet

import numpy as np

from rasterloom.gen.errors import InputError
from rasterloom.gen.ir import Range
from rasterloom.gen.job.circuit import Nest
from rasterloom.gen.job.layout import Job, Layout, Shape
from rasterloom.hdl.memory import PAGE_BYTES, Format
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
    element: Format = Format(64, 64)

    def hold(self, array: Array) -> Array:
        """Keep a copy in the least type for its `element`, whoever has made it."""
        bounds = Range.of_bits(self.element.bits, signed=self.element.signed)
        self.array = array.astype(np.min_scalar_type(bounds.lo or bounds.hi))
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

    def __init__(self, nests: Iterable[Nest]) -> None:
        self._nests = {each.name: each for each in nests}
        self._calls: Counter[str] = Counter()
        self.scope = ""
        self.jobs: list[Job] = []
        self.shapes: dict[str, Shape] = {}

    def put(self, name: str, array: Array) -> Volume:
        return Volume(self.scope + name, array.shape, array)

    def call(
        self, name: str | Nest, *operands: Volume, planes: int | None = None, **switches: bool
    ) -> list[Volume]:
        """Run a loop nest on operands that give it its size, unless that is so many `planes`."""
        nest = self._nests[name] if isinstance(name, str) else name
        on = frozenset(each for each in switches if switches[each])
        job = Job(nest, nest.shape_for([each.shape for each in operands], planes), on)
        stem = self.scope + job.kernel.family
        self._calls[stem] += 1
        stem = f"{stem}.{self._calls[stem]}"
        results = [
            Volume(
                f"{stem}.{each.name}" if number else stem,
                job.layout(each).shape,
                element=each.element,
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
        needed: the most bytes of the card that it has used.
    """

    def __init__(
        self,
        nests: Iterable[Nest],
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
        self.needed = 0

    def get(self, volume: Volume) -> Array:
        if volume.array is None:
            assert self._card is not None
            assert volume.slot is not None
            page, layout = volume.slot
            self.transfers.append(Transfer(volume.name, False, layout.bytes))
            return volume.hold(layout.elements(self._card.read(page * PAGE_BYTES, layout.bytes)))
        return volume.array

    @property
    def figures(self) -> dict[str, Any]:
        """What each kernel has taken on the card, and what has gone to and from it."""
        kernels: dict[str, Any] = {}
        for job, work in self.work:
            spent = np.array([1, work.cycles, work.bytes_read, work.bytes_written])
            kernels[job.kernel.family] = kernels.get(job.kernel.family, 0) + spent
        keys = ("jobs", "cycles", "bytes_read", "bytes_written")
        return {
            "kernels": {n: dict(zip(keys, s.tolist(), strict=True)) for n, s in kernels.items()},
            "bytes_to_card": sum(each.bytes for each in self.transfers if each.to_card),
            "bytes_from_card": sum(each.bytes for each in self.transfers if not each.to_card),
        }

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
        scratch = [Volume(each.name, ()) for each in job.kernel.scratch]
        buffers, pages = (*job.reads, *job.writes, *job.kernel.scratch), {}
        held = []  # so that no place is given out twice
        for buffer, volume in zip(buffers, (*operands, *results, *scratch), strict=True):
            layout = job.layout(buffer)
            if volume.slot and not _is_alike(volume.slot.layout, layout):
                volume = Volume(volume.name, volume.shape, self.get(volume))
            held.append(volume)
            if volume.slot is None:
                volume.slot = self._free_slot(layout, card.capacity)
                self._resident.add(volume)
                if volume.array is not None:
                    card.write(volume.slot.page * PAGE_BYTES, layout.encoded(volume.array))
                    self.transfers.append(Transfer(volume.name, True, layout.bytes))
            pages[buffer.register] = volume.slot.page
        self.work.append((job, card.run(job, pages)))

    def _free_slot(self, layout: Layout, capacity: int) -> Slot:
        """In the first gap that is large enough."""
        page = 0
        for start, taken in sorted(each.slot for each in self._resident if each.slot):
            if start - page >= layout.pages:
                break
            page = start + taken.pages
        self.needed = max(self.needed, (page + layout.pages) * PAGE_BYTES)
        if self.needed > capacity:
            raise InputError(
                f"the volumes do not fit the card's {capacity:,} bytes; raise --address-bits"
            )
        return Slot(page, layout)


def _is_alike(had: Layout, needed: Layout) -> bool:
    """Whether a job that needs the one can work on the other. If not, the host lays it out anew."""
    same = (had.storage, had.padded[1:]) == (needed.storage, needed.padded[1:])
    return same and had.pages >= needed.pages
