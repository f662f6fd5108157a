"""Runs a plan for `run`: on the simulated card as far as asked, and checked against the model."""

import fnmatch
import functools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from math import prod
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from rasterloom.boards.link import connect
from rasterloom.entry import Device, Entry, MismatchError, Product
from rasterloom.gen.errors import InputError
from rasterloom.gen.job.core import JobCore
from rasterloom.gen.job.layout import Job
from rasterloom.gen.model.cycles import MemoryOptions
from rasterloom.gen.options import flag, names_in, option, output_file, suggestion
from rasterloom.gen.progress import announce
from rasterloom.gen.toolchain.processes import scratch_folder
from rasterloom.jobs.card import BoardCard, Card, NoCard, Program, SimulatedCard
from rasterloom.jobs.manager import Manager, Planner, Volume
from rasterloom.sim.formats.images import Array
from rasterloom.sim.formats.volumes import encode_volumes
from rasterloom.sim.metrics.mismatches import first_wrong

# Given the parameters and an array for each input, calls kernels and names the results.
Plan: TypeAlias = Callable[[Planner, Any, Sequence[Array]], Mapping[str, Volume]]
# A `JobModel`, once it is given the parameters.
Models: TypeAlias = Callable[[Any, Job, Sequence[Array]], Sequence[Array]]

LARGEST_VOLUME = 1 << 30  # values with padding: about twice 1920x1080 with 256 disparities
LARGEST_SAVE = 1 << 30  # values in all
_NAMES_SHOWN = 12


class JobOptions(MemoryOptions):
    """How a plan is run. A core's class adds its `output`."""

    offload: str = option("all", "the kernels that run as Verilog: all, none, or a list of names")
    simulate: str = option(
        "kernels",
        "each kernel as a module of its own, which is quicker, or the one that `generate` writes",
        choices=("kernels", "module"),
    )
    save: str | None = option(
        None, "intermediate volumes to keep, such as left.cost.1,left.scan.*", kind=str
    )
    save_to: Path | None = output_file("where they go; unless given, beside the output", (".npz",))

    def __post_init__(self) -> None:
        for name in ("offload", "save"):
            if isinstance(given := getattr(self, name), list | tuple | set):
                object.__setattr__(self, name, ",".join(map(str, given)) or "none")
        super().__post_init__()
        if self.save_to and not self.save:
            raise InputError("--save-to holds the volumes that --save names; give that too")
        if self.save and not self.save_to and (output := getattr(self, "output", None)):
            object.__setattr__(self, "save_to", output.with_name(f"{output.stem}_volumes.npz"))


def _matching(text: str, known: Collection[str], given: str) -> set[str]:
    """The names that a list of names, parts of names and patterns picks out."""
    chosen: set[str] = set()
    for word in names_in(text.lower().replace("_", "-")) or [text]:
        found = fnmatch.filter(known, "*" if word == "all" else word)
        found = found or [each for each in known if word in each.split(".")]
        if not found and word != "none":
            some = ", ".join(list(known)[:_NAMES_SHOWN])
            cure = suggestion(word, known, f"use all, none, or names such as {some}")
            raise InputError(f"{given} {word!r} names nothing in this run; {cure}")
        chosen.update(found)
    return chosen


def largest_volume(jobs: Sequence[Job]) -> int:
    return max(prod(job.layout(each).padded) for job in jobs for each in job.kernel.buffers)


def _check_size(planned: Planner, save: Collection[str]) -> None:
    if (values := largest_volume(planned.jobs)) > LARGEST_VOLUME:
        raise InputError(
            f"a volume would have {values:,} values with its padding, over the limit of "
            f"{LARGEST_VOLUME:,}; use smaller images, fewer --disparities or a narrower --strip"
        )
    if (values := sum(prod(planned.shapes[name]) for name in save)) > LARGEST_SAVE:
        raise InputError(
            f"--save names {values:,} values, over the limit of {LARGEST_SAVE:,}; name fewer"
        )


class JobDevice(Device):
    """Performs plans. `product` then has the saved volumes, and the cycles and bytes spent."""

    _MEMORY, _CURE = "the card", "raise --address-bits"

    def __init__(
        self, entry: Entry, models: Models, chosen: Mapping[str, Any], *, rtl: bool
    ) -> None:
        super().__init__(entry.parameters, chosen, rtl=rtl)
        self._entry, self._name, self._models = entry, entry.name, models
        self.product = Product(arrays={}, files={})

    def perform(self, plan: Plan, arrays: Sequence[Array], options: JobOptions) -> dict[str, Array]:
        """The results that `plan` names."""
        p = self.parameters
        planned = Planner(p.nests())
        plan(planned, p, arrays)
        families = list(dict.fromkeys(job.kernel.family for job in planned.jobs))
        offload = _matching(options.offload, families, "--offload")
        save = _matching(options.save or "none", planned.shapes, "--save")
        _check_size(planned, save)
        manager = functools.partial(
            Manager, p.nests(), functools.partial(self._models, p), save=save
        )

        def follow(host: Manager) -> dict[str, Array]:
            named = {name: host.get(each) for name, each in plan(host, p, arrays).items()}
            return named | host.saved

        found, figures = {}, {}
        if self._rtl and offload:
            with self._card(options) as card:
                dry = Manager(p.nests(), _zeros, card=NoCard(), offload=offload)
                plan(dry, p, arrays)
                if dry.needed > card.capacity:
                    raise InputError(
                        f"this job needs {dry.needed:,} bytes of memory, and {self._MEMORY} has "
                        f"{card.capacity:,}; {self._CURE}"
                    )
                found = follow(host := manager(card=card, offload=offload))
            figures = self._figures(host)
        announce("Running the golden model")
        expected = follow(manager())
        for name, array in found.items():
            if wrong := first_wrong(array, expected[name]):
                raise MismatchError(f"{name}: {wrong}")
        results = found or expected
        saved = {name: results.pop(name) for name in planned.shapes if name in save}
        files = {options.save_to: encode_volumes(saved)} if options.save_to else {}
        self.product = Product(arrays=saved, files=files, figures=figures)
        return results

    @contextmanager
    def _card(self, options: JobOptions) -> Iterator[Card]:
        program = self.program(whole=options.simulate == "module")
        with scratch_folder() as folder:
            capacity, memory = 1 << self.parameters.address_bits, options.memory_model
            yield SimulatedCard(folder / "memory", program, capacity=capacity, memory=memory)

    def _figures(self, host: Manager) -> dict[str, Any]:
        for _, work in host.work:
            self._count(work.cycles, work.seconds)
        return host.figures

    def _generated(self) -> Any:
        """A user's kernel is planned for its largest lengths, so those stay as they are."""
        sizes = {name: getattr(self.parameters, name) for name in self.parameters.SIZES}
        return replace(super()._generated(), **sizes) if self._entry.own else super()._generated()

    def program(self, *, whole: bool) -> Program:
        """Unless it is the `whole` module, each kernel is one of its own."""
        generated = self._generated()
        nests = {each.name: each for each in generated.nests()}

        @functools.cache
        def built(name: str | None) -> tuple[JobCore, str, Mapping[str, int]]:
            if name and len(nests) > 1:
                core = JobCore.of(f"{self._name} {name}", generated, [nests[name]])
            else:
                core = self._entry.core(generated)
            return core, self._entry.verilog(core).text, self._retuned(core)

        return lambda job: built(None if whole else job.name)


def _zeros(job: Job, _: Sequence[Array]) -> list[Array]:
    return [np.broadcast_to(0, job.layout(each).shape) for each in job.writes]


class BoardJobDevice(JobDevice):
    """Its card is the board on a serial port."""

    _MEMORY, _CURE = "the board", "make the job smaller"

    def __init__(
        self, entry: Entry, models: Models, chosen: Mapping[str, Any], port: str, baud: int
    ) -> None:
        super().__init__(entry, models, chosen, rtl=True)
        self._line, self._largest = (port, baud), dict[str, int]()

    def perform(self, plan: Plan, arrays: Sequence[Array], options: JobOptions) -> dict[str, Array]:
        """With the board's own largest sizes, on which the layouts of buffers may depend."""
        with connect(*self._line, self._entry.core(self._generated())) as link:
            self._largest = {name: link.read(name) for name in self.parameters.SIZES}
        planned = Planner(self.parameters.nests())
        plan(planned, self.parameters, arrays)
        for name, size in (e for job in planned.jobs for e in job.settings.items()):
            if size > self._largest.get(name, size):
                raise InputError(
                    f"this job has a {name} of {size}, and the board's {self._name} takes up to "
                    f"{self._largest[name]}; build it with a larger {flag(name)}"
                )
        if self._entry.own:
            self.parameters = replace(self.parameters, **self._largest)
        return super().perform(plan, arrays, options)

    def _generated(self) -> Any:
        return replace(super()._generated(), **self._largest)

    @contextmanager
    def _card(self, options: JobOptions) -> Iterator[Card]:
        core = self._entry.core(self._generated())
        settings = {each.name: each.reset for each in self.parameters.settings()}
        with connect(*self._line, core) as link:
            yield BoardCard(
                link, core, {n: v for n, v in settings.items() if n not in self._largest}
            )

    def _figures(self, host: Manager) -> dict[str, Any]:
        self.checked = True
        return {name: each for name, each in host.figures.items() if name != "kernels"}
