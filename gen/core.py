"""What a generator returns: a circuit, and the facts that export, bench and runner work from."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from amaranth.hdl import Fragment, UnusedElaboratable
from amaranth.lib import wiring

from rasterloom.gen.backends.amaranth.pipeline import elaborated_schedules
from rasterloom.gen.errors import InputError
from rasterloom.gen.model.factors import warn_of_unmatched
from rasterloom.gen.parameters import Parameters, technology_for
from rasterloom.gen.passes.schedule import Schedule
from rasterloom.hdl.axi.results import Readable
from rasterloom.hdl.axi.settings import (
    DROPPED_BEATS,
    ENABLE,
    Register,
    Setting,
    register_map,
    settings_layout,
)
from rasterloom.hdl.axi.top import Top, top_signature
from rasterloom.hdl.dma.edge import Edge
from rasterloom.hdl.memory import FrameStore, MemoryBus
from rasterloom.hdl.stream.chain import Chain
from rasterloom.hdl.stream.latency import Latency, Rate
from rasterloom.hdl.stream.queue import Queue
from rasterloom.hdl.video import VideoPort
from rasterloom.hdl.video.framing import FAULTS, Framer
from rasterloom.hdl.video.sequencer import RasterSequencer
from rasterloom.hdl.video.shell import STORING_STATUS, Shell, video_members

# A core is often made only for its facts, while its Verilog comes from the cache.
warnings.filterwarnings("ignore", r"<rasterloom\.", UnusedElaboratable)

_APPLYING = 16  # cycles, for an access under way and for the handshake


@dataclass(frozen=True, kw_only=True)
class Core(ABC):
    """A generated core, before export."""

    name: str
    parameters: Parameters
    settings: tuple[Setting, ...]

    def __post_init__(self) -> None:
        if (top := self.parameters.top) in self.signature.members:
            raise InputError(f"--top {top!r} is the name of a port; use another name")
        if factors := technology_for(self.parameters).factors:
            warn_of_unmatched(factors, (node for each in self.schedules for node in each.nodes))

    @property
    @abstractmethod
    def ports(self) -> Mapping[str, wiring.Member]:
        """Those that its data goes through."""

    @property
    @abstractmethod
    def status(self) -> Mapping[str, str]:
        """What each sticky status bit means, from bit 0 upward."""

    @property
    def streams(self) -> tuple[Sequence[VideoPort], Sequence[VideoPort]]:
        """Those that come in at its pins, and those that go out."""
        return (), ()

    @property
    @abstractmethod
    def extra_registers(self) -> tuple[int, ...]:
        """The offsets of those that it has beyond every core's and its settings."""

    @property
    def results(self) -> Mapping[str, Readable]:
        """The outputs that the register bus can read too, by their registers' names."""
        return {}

    @property
    @abstractmethod
    def memory_bus(self) -> MemoryBus | None:
        """Its port to off-chip memory, if it has one."""

    @property
    def counts(self) -> Mapping[str, str]:
        """Its further read-only registers, and what each counts."""
        return {}

    @abstractmethod
    def top(self) -> Top:
        """The circuit with its AXI edge."""

    @cached_property
    def schedules(self) -> list[Schedule]:
        """Those of all its pipelines."""
        with elaborated_schedules() as found:
            Fragment.get(self.top(), None)
        return found

    @property
    def signature(self) -> wiring.Signature:
        """The top module's ports."""
        return top_signature(self.ports, [*self.registers.values()], self.status)

    @property
    def loading_cycles(self) -> int:
        """How long new settings take to apply."""
        own = (each for each in self.registers.values() if each.name not in self.results)
        return max((len(each.resets) for each in own), default=0) + _APPLYING

    @property
    def starting_cycles(self) -> int:
        """How long after reset it is ready for a source that cannot wait."""
        return 2 * self.loading_cycles

    @cached_property
    def registers(self) -> dict[str, Register]:
        """The register map by name; empty if the core has no bus."""
        if (
            self.parameters.control == "none"
            and not self.results
            and all(len(s.values) == 1 for s in self.settings)
        ):
            return {}
        identity = self.parameters.checksum
        results = {name: each.cells * each.cell_words for name, each in self.results.items()}
        registers = register_map(
            self.settings, identity, self.status, self.extra_registers, results, self.counts
        )
        return {each.name: each for each in registers}

    def warnings(self, given: Collection[str]) -> list[str]:
        """What to tell a user who exports this core, and who chose only the parameters `given`."""
        return []

    def writes(self, values: Mapping[str, Any]) -> list[tuple[int, int]]:
        """The offsets and words that set these settings together."""
        words = [w for name, v in values.items() for w in self.registers[name].writes(np.ravel(v))]
        hold = self.registers["hold"].offset if words else 0
        return [(hold, 1), *words, (hold, 0)] if len(words) > 1 else words


@dataclass(frozen=True, kw_only=True)
class VideoCore(Core):
    """A core between video streams. `circuit` is a `Chain` or a `Network`, as `Shell` describes.

    Attributes:
        output_sizes: each output's height and width, given the inputs'.
        skew: the lines by which one input may lead another, from sources that cannot stall.
        passes: the cycles that it works on a frame of a height and width after storing all of it.
        buffered: whether it can store all of the next frame meanwhile.
        gap: the idle cycles that will do between frames, if a queue lets them overlap.
        stores: the blocks anywhere in its circuit that use its `bus`.
        store_bytes: what it keeps in memory through its `bus`, from the setting `memory_page` on.
        waits_for_enable: it takes no frame until its register `enable` is set.
        rectification: the figures of its rectified view, if it has a calibration.
        sizing: the registers, beside the frame's sides, from which the size of an image follows.
        history: how many frames its outputs reach back, and whether some never forget one.
        notes: what whoever exports it must know.
    """

    circuit: Any
    inputs: tuple[VideoPort, ...]
    outputs: tuple[VideoPort, ...]
    output_sizes: Callable[[int, int], list[tuple[int, int]]] = lambda *size: [size]
    skew: int = 0
    passes: Callable[[int, int], int] = lambda *_: 0
    buffered: bool = False
    gap: int | None = None
    bus: MemoryBus | None = None
    stores: tuple[FrameStore, ...] = ()
    store_bytes: int = 0
    waits_for_enable: bool = False
    rectification: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    sizing: tuple[str, ...] = ()
    history: tuple[int, bool] = 0, False

    @classmethod
    def of(cls, name: str, p: Parameters, stages: Mapping[str, Any], **facts: Any) -> Self:
        """With `stages` in a chain, and the settings of `p`."""
        circuit = Chain(stages, settings=settings_layout(p.settings()))
        return cls(name=name, parameters=p, settings=p.settings(), circuit=circuit, **facts)

    @property
    def edge(self) -> Edge:
        """Its inputs and outputs as they are outside it."""
        return Edge(self.inputs, self.outputs)

    @property
    def memory_bus(self) -> MemoryBus | None:
        return self.bus

    @property
    def takes_cameras(self) -> bool:
        """Whether its sources may be unable to stall."""
        return True

    @property
    def peak_bytes(self) -> float:
        """The most that it moves in a cycle, to and from memory."""
        return sum(each.peak_bytes for each in self.stores)

    @property
    def status(self) -> Mapping[str, str]:
        return STORING_STATUS if self.bus else FAULTS

    @property
    def extra_registers(self) -> tuple[int, ...]:
        return DROPPED_BEATS, *[ENABLE] * self.waits_for_enable

    @cached_property
    def results(self) -> Mapping[str, Readable]:
        p, found = self.parameters, {}
        if not ((own := p.options().get("readable")) and own.added and p.as_dict()["readable"]):
            return {}
        taken = {each.name for each in register_map(self.settings, 0, {}, self.extra_registers)}
        for port, (rows, columns) in zip(self.outputs, self.sizes_out(*p.frame), strict=True):
            if port.per_frame or port.is_table:
                name = f"{port.name}_result" if port.name.lower() in taken else port.name
                found[name] = Readable(name, port, rows * columns)
        if not found or p.control == "none":
            raise InputError(
                "--readable needs the register bus, and an output that is a table or a result of "
                "the frame; leave it out"
            )
        return found

    @property
    def enabling(self) -> dict[str, int]:
        """What a host must write, last of all, before the core takes frames."""
        return {each.name: 1 for each in self.registers.values() if each.offset == ENABLE}

    @property
    def rate(self) -> Rate:
        rate: Rate = self.circuit.rate
        return rate

    @property
    def latency(self) -> Latency:
        latency: Latency = Framer.latency + self.circuit.latency
        return latency

    def with_registers(self, raw: Mapping[str, Any]) -> Self:
        """It, for its times and sizes once these values have been written."""
        return self

    def rate_for(self, height: int, width: int) -> Rate:
        return self.rate

    def sizes_out(self, height: int, width: int) -> list[tuple[int, int]]:
        return self.output_sizes(height, width)

    def output_beats(self, height: int, width: int) -> list[int]:
        """How many each output gives for a frame. A list has 0 here, and ends in `tlast`."""
        sizes = zip(self.sizes_out(height, width), self.edge.outputs, strict=True)
        return [0 if port.limit else port.beats(*size) for size, port in sizes]

    def wait_cycles(self, height: int, width: int) -> int:
        """The most from a frame's last beat until its last result."""
        return self.rate.cycles(self.latency, width) + self.passes(height, width)

    def frame_cycles(self, height: int, width: int) -> int:
        """The least time from one frame's start to the next."""
        streaming = self.rate_for(height, width).cycles(Latency(rows=height), width)
        return max(streaming, self.passes(height, width))

    def period(self, height: int, width: int) -> int:
        """The same, with the pause after which a source that can wait gets its next frame in."""
        stages, pace = self.circuit.leaves(), self.rate.at(width)
        # The shell holds two beats, whose time hides as much of the pause. A queue hides it all,
        # if the core is slow enough to fill it.
        hidden = isinstance(stages[0], Queue) and pace > 1
        pause = 0 if hidden else max(Framer.RESTART_CYCLES - 2 * pace, 0)
        sequencers = (
            each
            for each in stages
            if isinstance(each, RasterSequencer) and each.rate.at(width) == pace
        )
        plain = self.rate.cycles(Latency(rows=height, cycles=pause), width)
        streaming = next((each.period(height, width, pause=pause) for each in sequencers), plain)
        return max(streaming, self.passes(height, width))

    def frame_blanking(self, height: int, width: int) -> int:
        """The idle cycles that a camera must leave between frames of this size."""
        if self.gap is not None:
            return self.gap
        return self.drain_cycles(height, width) - self.buffered * self.passes(height, width)

    def drain_cycles(self, height: int, width: int) -> int:
        """Those in which a frame leaves, the later camera catches up, and new settings apply."""
        more = Latency(rows=self.skew, cycles=self.loading_cycles)
        return self.wait_cycles(height, width) + self.rate_for(height, width).cycles(more, width)

    @property
    def ports(self) -> Mapping[str, wiring.Member]:
        return video_members(self.inputs, self.outputs, self.bus)

    @property
    def streams(self) -> tuple[Sequence[VideoPort], Sequence[VideoPort]]:
        return ((), ()) if self.edge.in_memory else (self.edge.inputs, self.edge.outputs)

    def top(self) -> Shell:
        return Shell(self.circuit, **self._shell())

    def _shell(self) -> dict[str, Any]:
        return {
            "inputs": self.inputs,
            "outputs": self.outputs,
            "settings": self.settings,
            "sides": self.parameters.SIDES,
            "registers": [*self.registers.values()],
            "skew": self.skew,
            "memory": self.bus,
            "stores": self.stores,
            "readable": [*self.results.values()],
        }

    def warnings(self, given: Collection[str]) -> list[str]:
        if not self.bus or self.waits_for_enable or "memory_page" in given:
            return [*self.notes]
        return [
            *self.notes,
            f"this core writes up to {self.store_bytes:,} bytes from address 0 as soon as video "
            "arrives, and a processor may have its program there; give --memory-page, or "
            "--wait-for-enable",
        ]
