"""What the catalogue knows of a core, and what its host code works with."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from operator import itemgetter
from pathlib import Path
from typing import Any, Literal, NamedTuple

from rasterloom.gen.atomic import Content
from rasterloom.gen.core import Core
from rasterloom.gen.errors import InputError
from rasterloom.gen.export.files import elaborate, verilog_of
from rasterloom.gen.export.verilog import Verilog
from rasterloom.gen.model.cycles import Memory
from rasterloom.gen.options import Options
from rasterloom.gen.parameters import ImageParameters, Parameters
from rasterloom.gen.progress import warn
from rasterloom.sim.bench.steps import Case
from rasterloom.sim.formats.images import Array, ArrayOrFile, size_of


class MismatchError(Exception):
    """The Verilog and the model disagree. The `evidence` is what a run gives all the same."""

    evidence: "Product | None" = None


class Device:
    """Whatever does a core's work for the host: the model alone, or with `rtl` the Verilog too.

    Attributes:
        chosen: the parameters that the user gave.
        checked: whether hardware, real or simulated, has given results to compare with the model's.
        parameters: those in use, with the size of the frames themselves.
        cycles: all that the Verilog has run, which took `seconds`; None if it has not.
        native_seconds: the time that native code has run, if any has.
        advises: whether a host looks for faults in the inputs. In scoring it does not.
    """

    parameters: Any
    checked = False
    cycles: int | None = None
    seconds: float | None = None
    native_seconds: float | None = None
    advises = False

    def __init__(self, kind: type[Parameters], chosen: Mapping[str, Any], *, rtl: bool) -> None:
        self._kind, self.chosen, self._rtl = kind, chosen, rtl
        self.at_work = ExitStack()  # Closing it stops whatever a failure has left running.

    @property
    def requested(self) -> Any:
        """The parameters before the size of the frames is known."""
        return self._kind.resolve(self.chosen)

    def suited(self, natural: Mapping[str, Any], name: str) -> dict[str, Any]:
        """Those of a file's `natural` parameters that the core has, and that were not chosen."""
        options = self._kind.options()
        own = {n: each for n, each in natural.items() if n in options and n not in self.chosen}
        if "bits" in own and (limits := options["bits"].limits) and own["bits"] > limits[1]:
            raise InputError(
                f"{name} has {own['bits']}-bit samples, and this core takes up to {limits[1]}; "
                "say with --bits how many are in use"
            )
        return own

    def advise(self, findings: Iterable[str]) -> None:
        """Warn of each, if that is wanted. If not, a generator of them does no work."""
        for each in findings if self.advises else ():
            warn(each)

    def adopt(self, **suggested: Any) -> Any:
        """The parameters from now on. The user's outrank the `suggested`."""
        self.parameters = self._kind.resolve({**suggested, **self.chosen})
        return self.parameters

    def configure(
        self, image: Array, name: str, *, planes: int | None = None, **suggested: Any
    ) -> Any:
        """The parameters for frames like `image`, or for volumes of so many `planes` like it.

        The user's outrank the `suggested`.
        """
        size = dict(zip(self._kind.SIDES, image.shape, strict=False))
        described = f"{name} is {size_of(image)}"
        if planes:
            size["disparities"], described = planes, f"{described} with {planes} planes"
        for side, pixels in size.items():
            least, limit = self._kind.options()[side].limits or (1, pixels)
            if not least <= pixels <= limit:
                bound = f"{least} or more" if pixels < least else f"{limit} or less"
                raise InputError(
                    f"{described}; use a {side.replace('disparities', 'depth')} of {bound}"
                )
        self.parameters = self._kind.resolve({**suggested, **self.chosen, **size})
        frozen = self.chosen.get("control") == "none"
        for side, pixels in size.items():
            most = self.chosen.get(side, pixels)
            if pixels > most or (pixels < most and (frozen or self._made_to_size())):
                raise InputError(
                    f"{described}, but --{side} is {most}{' and --control is none' * frozen}; "
                    f"leave --{side} out, or set it to {pixels}"
                )
        return self.parameters

    def _made_to_size(self) -> bool:
        """Whether the circuit for a larger frame would not serve this one."""
        return False

    def _generated(self) -> Any:
        """What can be set through registers is left at its default, so that runs share a build."""
        options = self.parameters.options()
        resets = {name: each.default for name, each in options.items() if each.register}
        fitted = self._made_to_size()
        for side in self.parameters.SIZES:
            size = getattr(self.parameters, side)
            usual = resets[side] if size <= resets[side] else 1 << (size - 1).bit_length()
            resets[side] = size if fitted else usual
        resets |= {side: self.chosen[side] for side in self._kind.SIDES if side in self.chosen}
        if self.parameters.control == "none":
            forms = self.parameters.forms()
            resets = {
                name: each for name, each in resets.items() if name in forms and forms[name].shape
            }
        return replace(self.parameters, **resets)

    def _retuned(self, core: Core) -> dict[str, Any]:
        """The settings that `core` must be given, to work as `parameters` say."""
        resets = {each.name: each.reset for each in core.settings}
        return {s.name: s.reset for s in self.parameters.settings() if s.reset != resets[s.name]}

    def _count(self, cycles: int, seconds: float) -> None:
        self.checked = True
        self.cycles, self.seconds = (self.cycles or 0) + cycles, (self.seconds or 0) + seconds


class Series(NamedTuple):
    """The frames of a recording that are done, and the `files` that have been written of them."""

    numbers: list[int]
    stamps: list[int | None]
    files: list[str]


@dataclass(frozen=True, kw_only=True)
class Product:
    """What host code makes of a run, or of one scene.

    A scene's `previews` make its pictures, which `outputs.gathered` turns into files or a video.
    """

    arrays: Mapping[str, Array]
    files: Mapping[Path, Content]
    figures: Mapping[str, Any] = field(default_factory=dict)
    probes: Mapping[str, Any] = field(default_factory=dict)
    previews: Mapping[Path, Callable[[], Array]] = field(default_factory=dict)
    series: Series | None = None

    def __or__(self, other: "Product") -> "Product":
        joined = {n: {**v, **getattr(other, n)} for n, v in vars(self).items() if n != "series"}
        return Product(**joined, series=self.series or other.series)


def pixel_rate(parameters: ImageParameters, fps: float) -> dict[str, float]:
    """The `throughput` of a core whose work goes by pixels."""
    return {"megapixels_per_second": parameters.width * parameters.height * fps / 1e6}


class Own(NamedTuple):
    """A kernel's `file`, and its graph as text, given its parameters."""

    file: str
    traced: Callable[[Any], str]


class Software(NamedTuple):
    name: str
    work: Callable[[], object]


class Forecast(NamedTuple):
    """What the performance model says of one frame of the largest size.

    Attributes:
        compute_cycles: those that it would take if nothing ever waited.
        latency: the longest from an input to its result.
        bandwidth: the bytes a second of off-chip memory that it would then need at its peak.
        kernel_changes: how often a job needs another kernel than the job before.
        limited_by: what sets the pace for most of the time; see `timing.Duration`.
    """

    cycles: int
    compute_cycles: int
    latency: int
    bandwidth: float = 0
    kernel_changes: int = 0
    limited_by: str = "datapath"


@dataclass(frozen=True, kw_only=True)
class Entry(ABC):
    """One core. Every command works from this, and none knows a core by name or by kind.

    Attributes:
        summary: what it does, in a line. The catalogue fills in those of its own cores.
        inputs: what `run` takes, in order. With `any_number`, it takes a series of its one input.
        run_options: the further options of `run`, among them `output`.
        host: prepares the inputs, drives a device, and finishes the outputs.
        throughput: rates in the field's own units, given the parameters and frames a second.
        own: where it comes from, if it is a user's kernel.
        peer: a well-known library at the same job, given the parameters, if there is one.
        task: what a data set can score it at, if anything.
        for_bench: defaults for `sim`, where the core's own would keep the bench busy for hours.
        as_built: from a manifest, the parameters that now give its core's registers.
    """

    name: str
    summary: str = ""
    parameters: type[Parameters]
    generate: Callable[[Any], Any]
    inputs: tuple[str, ...]
    run_options: type[Options]
    host: Callable[[Sequence[ArrayOrFile], Any, Any], Product]
    throughput: Callable[[Any, float], Mapping[str, float]]
    own: Own | None = None
    peer: Callable[[Any], Software] | None = None
    any_number: bool = False
    for_bench: Mapping[str, Any] = field(default_factory=dict)
    task: Literal["stereo", "flow"] | None = None
    as_built: Callable[[Mapping[str, Any]], Mapping[str, Any]] = itemgetter("parameters")

    def core(self, parameters: Parameters) -> Any:
        """What `generate` gives, with the ports that the parameters ask for."""
        return self.generate(parameters)

    def verilog(self, core: Core) -> Verilog:
        return elaborate(core) if self.own else verilog_of(core)

    @property
    def spelled(self) -> str:
        """As on the command line."""
        return f"{self.own.file}:{self.name}" if self.own else self.name

    def identity(self, parameters: Parameters) -> str:
        """Equal for equal circuits."""
        traced = self.own.traced(parameters) if self.own else ""
        return json.dumps([self.name, parameters.as_dict(), traced])

    def on_cpu(self, parameters: Any) -> Software | None:
        """The best software at hand for a frame of the largest size."""
        if self.peer:
            return self.peer(parameters)
        work = self.workload(parameters)
        return Software("the golden model in NumPy", work) if work else None

    @abstractmethod
    def device(self, chosen: Mapping[str, Any], *, rtl: bool) -> Device:
        """For `host`, given the parameters that the user has `chosen`."""

    def natively(self, chosen: Mapping[str, Any], threads: int | None) -> Device:
        """The same, for machine code on this computer."""
        raise InputError(
            f"{self.name} has no native code, since it is no kernel on video; use --backend model"
        )

    def native_workload(self, parameters: Any) -> Callable[[], object] | None:
        """As `workload`, through native code on all cores, if there is any."""
        return None

    def on_board(self, chosen: Mapping[str, Any], port: str, baud: int) -> Device:
        """The same, for a board on a serial `port`."""
        raise InputError(f"a board's link carries no endless streams, as {self.name} has; use rtl")

    @abstractmethod
    def bench_size(self, parameters: Any) -> dict[str, int]:
        """A size that the bench can afford, for when it cannot change the size at run time."""

    @abstractmethod
    def cases(self, core: Any, *, seed: int) -> list[Case]:
        """Every case of the bench that applies."""

    @abstractmethod
    def example(self, core: Any) -> Case:
        """A case that only sets the core up and lets it work, which plain Verilog can drive."""

    @abstractmethod
    def forecast(self, core: Any, memory: Memory) -> Forecast: ...

    @abstractmethod
    def simulated_cycles(self, core: Any, verilog: str, memory: Memory) -> int | None:
        """For a frame of the largest size, among others; None if that would take too long."""

    @abstractmethod
    def workload(self, parameters: Any) -> Callable[[], object] | None:
        """Puts a made-up frame of the largest size through the model; None if that is too large."""
