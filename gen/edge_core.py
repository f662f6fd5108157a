"""A video core whose ports are not the usual ones. docs/dma.md describes them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from math import ceil
from typing import Any, Self

from amaranth.lib import wiring

from rasterloom.gen.core import VideoCore
from rasterloom.gen.edge_parameters import NARROWEST_BUS, WIDEST_BUS, edge_value
from rasterloom.gen.errors import InputError
from rasterloom.gen.memory_port import require_addressable, require_port
from rasterloom.gen.options import flag, names_in, suggestion
from rasterloom.hdl.axi.settings import START, Setting
from rasterloom.hdl.axi.top import prefixed
from rasterloom.hdl.dma.buffered import BufferedShell, items_register
from rasterloom.hdl.dma.edge import Edge, buffer_names, packed, without
from rasterloom.hdl.dma.packer import Packer
from rasterloom.hdl.dma.splitter import Splitter
from rasterloom.hdl.dma.streamed import EdgeShell, PlainShell
from rasterloom.hdl.dma.transfers import Transfers
from rasterloom.hdl.dma.unpacker import Unpacker
from rasterloom.hdl.memory import JOB_STATUS, MEMORY_PREFIX, FrameStore, MemoryBus
from rasterloom.hdl.memory.bursts import Bursts
from rasterloom.hdl.stream.latency import Latency, Rate
from rasterloom.hdl.video import VideoPort, beats_of
from rasterloom.hdl.video.shell import Shell, video_members

_WIDEST_ELEMENT = 64
_STRIDE_BITS = 24  # unless a row is longer
_MOST_PORTS = 16  # in each direction, since each has an AXI ID of its own
_JOB_CYCLES = 40  # in the ports' queues, and in starting and ending


@dataclass(frozen=True, kw_only=True)
class EdgeCore(VideoCore):
    """The `inner` core behind the ports of an `edge`. Its own `inputs` and `outputs` stay."""

    inner: VideoCore
    outside: Edge

    @property
    def edge(self) -> Edge:
        return self.outside

    @property
    def status(self) -> Mapping[str, str]:
        return JOB_STATUS if self.edge.in_memory else super().status

    @property
    def extra_registers(self) -> tuple[int, ...]:
        if self.edge.in_memory:
            return (START,)
        return super().extra_registers[self.edge.inputs[0].plain :]

    @property
    def counts(self) -> Mapping[str, str]:
        lists = (port for port in self.outputs if port.limit and self.edge.in_memory)
        return {items_register(port): f"items in the list `{port.name}`" for port in lists}

    @property
    def takes_cameras(self) -> bool:
        return not any(port.plain or port.word_bits for port in self.edge.inputs)

    def with_registers(self, raw: Mapping[str, Any]) -> Self:
        return replace(self, inner=self.inner.with_registers(raw))

    def sizes_out(self, height: int, width: int) -> list[tuple[int, int]]:
        return self.inner.sizes_out(height, width)

    @property
    def loading_cycles(self) -> int:
        return self.inner.loading_cycles

    @property
    def starting_cycles(self) -> int:
        return self.inner.starting_cycles

    @property
    def rate(self) -> Rate:
        return self._paced(self.inner.rate)

    def rate_for(self, height: int, width: int) -> Rate:
        return self._paced(self.inner.rate_for(height, width))

    def _paced(self, rate: Rate) -> Rate:
        """A beat of each input takes whole cycles on the slowest port, as many for each view."""
        lanes, views = rate.pixels_per_beat, self.edge.views
        words = [lanes * p.pixel_bits / p.word_bits if p.word_bits else 1 for p in self.edge.inputs]
        least = ceil(sum(words) if self.edge.in_memory else max(words))

        def slowed(cycles: int) -> int:
            return views * max(beats_of(cycles, views), least)

        narrow = slowed(rate.narrow_cycles_per_beat)
        return replace(
            rate, cycles_per_beat=slowed(rate.cycles_per_beat), narrow_cycles_per_beat=narrow
        )

    @cached_property
    def _added(self) -> Latency:
        """What its own blocks add when none of them is slower than the circuit."""
        edge, added = self.edge, Latency()
        if edge.inputs != self.inputs:
            added += Unpacker.latency + Latency(cycles=Unpacker.RESTART_CYCLES)
        if edge.views > 1:
            added += Splitter.latency
        if edge.outputs[0].word_bits:
            added += Packer.latency
        if self.bus and edge.in_memory:
            added += Latency(
                cycles=_JOB_CYCLES + 2 * (FrameStore.USUAL_WAIT + self.bus.longest_burst)
            )
        return added

    def _on_ports(self, ports: Sequence[VideoPort], sizes: Sequence[tuple[int, int]]) -> int:
        """The cycles that these need for frames of `sizes`. In memory they share a channel."""
        each = [port.beats(*size) for port, size in zip(ports, sizes, strict=True)]
        if not self.edge.in_memory:
            return max(each)
        return max(sum(each), *((Bursts.CYCLES + 2) * rows for rows, _ in sizes))

    def _taking(self, height: int, width: int) -> int:
        views, inputs = self.edge.views, self.edge.inputs
        beats = views * height * beats_of(width, self.inputs[0].lanes)
        return max(beats, self._on_ports(inputs, [(height, views * width)] * len(inputs)))

    def _giving(self, height: int, width: int) -> int:
        """A list is counted as full."""
        sizes = zip(self.outputs, self.sizes_out(height, width), strict=True)
        full = [(1, port.limit + 1) if port.limit else size for port, size in sizes]
        return self._on_ports(self.edge.outputs, full)

    def _holding_up(self, height: int, width: int) -> int:
        """The most cycles for which the outputs' words keep the circuit waiting."""
        total, sizes = 0, self.sizes_out(height, width)
        for own, port, size in zip(self.outputs, self.edge.outputs, sizes, strict=True):
            rows, columns = (1, own.limit + 1) if own.limit else size
            if port.word_bits:
                alone = not self.edge.in_memory or len(sizes) == 1
                total += max(port.beats(rows, columns) - alone * own.beats(rows, columns), 0)
                total += rows * (Bursts.CYCLES + 2 if self.edge.in_memory else 1)
        return total

    @property
    def latency(self) -> Latency:
        held = Latency(cycles=self._holding_up(*self.parameters.frame))
        return self.inner.latency + self._added + held

    def wait_cycles(self, height: int, width: int) -> int:
        added = self.rate_for(height, width).cycles(self._added, width)
        return self.inner.wait_cycles(height, width) + added + self._holding_up(height, width)

    def frame_cycles(self, height: int, width: int) -> int:
        return max(self.inner.frame_cycles(height, width), super().frame_cycles(height, width))

    def period(self, height: int, width: int) -> int:
        """A job is not overlapped with the next."""
        inner, taking = self.inner, self._taking(height, width)
        giving = self._giving(height, width) if not any(p.limit for p in self.outputs) else 0
        if self.edge.in_memory:
            streaming = inner.rate_for(height, width).cycles(Latency(rows=height), width)
            added = self.rate_for(height, width).cycles(self._added, width)
            return max(streaming, taking, giving) + inner.wait_cycles(height, width) + added
        if self.edge.inputs != self.inputs:
            taking += Unpacker.RESTART_CYCLES + Transfers.RESTART_CYCLES * self.edge.inputs[0].plain
        return max(inner.period(height, width), taking, giving)

    def frame_blanking(self, height: int, width: int) -> int:
        added = self.rate_for(height, width).cycles(self._added, width)
        return self.inner.frame_blanking(height, width) + added

    def row_bytes(self, height: int, width: int) -> list[tuple[int, int]]:
        """The rows of each frame buffer, and the bytes in each. A list is counted as full."""
        edge, sizes = self.edge, zip(self.outputs, self.sizes_out(height, width), strict=True)
        shapes = [(height, edge.views * width)] * len(edge.inputs)
        shapes += [(1, port.limit + 1) if port.limit else size for port, size in sizes]
        ports = zip((*edge.inputs, *edge.outputs), shapes, strict=True)
        return [(rows, columns * port.pixel_bits // 8) for port, (rows, columns) in ports]

    @property
    def peak_bytes(self) -> float:
        if not self.edge.in_memory:
            return super().peak_bytes
        size = self.parameters.frame
        moved = sum(rows * length for rows, length in self.row_bytes(*size))
        return super().peak_bytes + moved / self.period(*size)

    @property
    def ports(self) -> Mapping[str, wiring.Member]:
        if self.bus and self.edge.in_memory:
            return prefixed(MEMORY_PREFIX, self.bus.signature)
        return video_members(self.edge.inputs, self.edge.outputs, self.bus)

    def top(self) -> Shell:
        plain = PlainShell if self.edge.inputs[0].plain else EdgeShell
        kind = BufferedShell if self.edge.in_memory else plain
        return kind(self.circuit, self.edge, **self._shell())

    def warnings(self, given: Collection[str]) -> list[str]:
        return [*self.notes] if self.edge.in_memory else super().warnings(given)


def with_edge(core: VideoCore) -> VideoCore:
    """`core` with the ports that its parameters ask for."""
    p = core.parameters
    in_memory, plain = edge_value(p, "io") == "memory", edge_value(p, "framing") == "plain"
    inputs, outputs = _side_by_side(core), _omitting(core)
    _check_flags(core, in_memory=in_memory)
    bus = core.bus or (_bus(core, outputs) if in_memory else None)
    word_bits = bus.data_bits if bus and in_memory else edge_value(p, "bus_width")

    def outside(port: VideoPort) -> VideoPort:
        if word_bits and port.element_bits > _WIDEST_ELEMENT:
            raise InputError(f"no type of NumPy's holds every channel of {port.name}; narrow them")
        return replace(packed(port, word_bits) if word_bits else port, plain=plain)

    views = len(core.inputs) // len(inputs)
    edge = Edge(tuple(map(outside, inputs)), tuple(map(outside, outputs)), views, in_memory)
    if edge == core.edge:
        return core
    facts = {each.name: getattr(core, each.name) for each in fields(VideoCore)}
    facts |= {"bus": bus, "skew": core.skew * (views == 1), "inner": core, "outside": edge}
    made = EdgeCore(**facts)
    return replace(made, settings=(*core.settings, *_places(made))) if in_memory else made


def _check_flags(core: VideoCore, *, in_memory: bool) -> None:
    p, options = core.parameters, core.parameters.options()

    def refuse(names: Sequence[str], why: str) -> None:
        for name in names:
            if (
                name in options
                and options[name].added
                and getattr(p, name) != options[name].default
            ):
                raise InputError(f"{flag(name)} {why}; leave it out")

    if in_memory:
        refuse(["framing", "bus_width", "wait_for_enable"], "is for streams, not --io memory")
    elif not core.bus:
        refuse(["axi_width", "max_burst", "address_bits"], "is for a core with a memory port")


def _side_by_side(core: VideoCore) -> Sequence[VideoPort]:
    first, *others = core.inputs
    if not edge_value(core.parameters, "side_by_side"):
        return core.inputs
    if not others or any(each.channels != first.channels for each in others):
        raise InputError("--side-by-side needs several inputs of one type; leave it out")
    return [replace(first, name="_".join(each.name for each in core.inputs), prefix="s_axis")]


def _omitting(core: VideoCore) -> Sequence[VideoPort]:
    names = names_in(edge_value(core.parameters, "omit"))
    known = dict.fromkeys(c.name for port in core.outputs for c in port.channels)
    for name in (each for each in names if each not in known):
        cure = suggestion(name, known, f"use some of {', '.join([*known][:12])}")
        raise InputError(f"--omit {name} is no channel of an output; {cure}")
    for port in core.outputs:
        if all(c.name in names for c in port.channels):
            raise InputError(f"--omit leaves nothing of the output {port.name}; keep a channel")
    return [without(port, names) for port in core.outputs]


def _bus(core: VideoCore, outputs: Sequence[VideoPort]) -> MemoryBus:
    """Unless its width is given, it keeps up with the circuit."""
    p, pace = require_port(core.parameters), core.rate.cycles_per_beat
    sides = (core.inputs, [port for port in outputs if port.is_image])
    bits = max(sum(e.lanes * len(e.channels) * e.element_bits for e in side) for side in sides)
    enough = min(max(1 << (beats_of(bits, pace) - 1).bit_length(), 2 * NARROWEST_BUS), WIDEST_BUS)
    return MemoryBus(
        data_bits=p.axi_width or enough, address_bits=p.address_bits, max_burst=p.max_burst
    )


def _places(core: EdgeCore) -> Iterator[Setting]:
    """Each frame buffer's registers. A stride starts as that of the largest frame with no gaps."""
    edge, bus = core.edge, core.bus
    assert bus is not None
    for ports, kind in ((edge.inputs, "readers"), (edge.outputs, "writers")):
        if len(ports) + sum(len(getattr(each, kind)) for each in core.stores) > _MOST_PORTS:
            raise InputError(f"--io memory can have {_MOST_PORTS} {kind}; use fewer images")
    step, taken = bus.beat_bytes, {each.name for each in core.settings}
    shapes = [
        (rows, beats_of(n, step) * step) for rows, n in core.row_bytes(*core.parameters.frame)
    ]
    require_addressable(core.store_bytes + sum(rows * n for rows, n in shapes), bus.address_bits)
    names = buffer_names(edge.inputs, edge.outputs)
    for name, port, (_, stride) in zip(names, (*edge.inputs, *edge.outputs), shapes, strict=True):
        low, high = min(bus.address_bits, 32), max(bus.address_bits - 32, 0)
        own = [
            Setting(f"{name}_address", range(0, 1 << low, step), 0, f"where `{port.name}` starts")
        ]
        if high:
            own.append(Setting(f"{name}_address_high", range(1 << high), 0, "its bits from 32 up"))
        if not (port.limit or port.per_frame):
            strides = range(0, 1 << min(max(_STRIDE_BITS, stride.bit_length()), low), step)
            own.append(Setting(f"{name}_stride", strides, stride, "bytes from one row to the next"))
        if clash := taken & {each.name for each in own}:
            raise InputError(f"`{min(clash)}` is taken with --io memory; rename that argument")
        yield from own
