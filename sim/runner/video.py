"""Streams any number of scenes through one run of a video core, with a few in memory at a time."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen
from typing import Any, NamedTuple, Self

import numpy as np

from rasterloom.gen.core import VideoCore
from rasterloom.gen.edge_core import EdgeCore
from rasterloom.gen.model.cycles import MEMORIES, Memory
from rasterloom.gen.progress import advance, announce
from rasterloom.gen.toolchain import cache, tools
from rasterloom.gen.toolchain.processes import require_success, running, scratch_folder
from rasterloom.hdl.axi.settings import START
from rasterloom.hdl.dma.buffered import items_register
from rasterloom.hdl.dma.edge import Edge, buffer_names
from rasterloom.hdl.memory import PAGE_BYTES
from rasterloom.hdl.video import Channel, VideoPort, beats_of
from rasterloom.sim.beats import Beats, Frame, at_inputs
from rasterloom.sim.runner.program import built, memory_timing

_STORE, _NAME = "memory", "the simulation"


class Streamed(NamedTuple):
    """What came out of each output for a scene, and the time from the start of the run until then.

    `frame_end` is the cycle in which the first output ended its frame; None if it has not.
    """

    beats: list[Beats]
    frame_end: int | None
    cycles: int
    seconds: float


@dataclass(frozen=True)
class Simulation:
    """A built runner, and all that it needs to know of a video core for frames of one size.

    Attributes:
        due: the beats that each output gives for a frame; 0 for a list.
        arguments: the runner's, after the timeout.
        store: the address and the size of what the core has in memory, if anything.
        rows: for a core between frame buffers, each output's rows and the bytes in each.
    """

    program: str
    size: Sequence[int]
    inputs: Sequence[VideoPort]
    outputs: Sequence[VideoPort]
    due: Sequence[int]
    timeout: int
    arguments: Sequence[str]
    store: Sequence[int]
    views: int = 1
    rows: Sequence[Sequence[int]] = ()

    @classmethod
    def of(
        cls,
        core: VideoCore,
        verilog: str,
        size: Sequence[int],
        *,
        registers: Mapping[str, Any],
        memory: Memory = MEMORIES["ideal"],
    ) -> Self:
        edge = core.edge
        listed = {
            name: [f"{port.prefix}, {port.data_bits // 8}" for port in each]
            for name, each in zip(("INPUT_PORTS", "OUTPUT_PORTS"), core.streams, strict=True)
        }
        program = built(core, verilog, "buffers.h" if edge.in_memory else "streams.h", listed)
        core = core.with_registers(registers)
        due, served, store = [*map(int, core.output_beats(*size))], [], []
        if core.bus:
            own = core.parameters.as_dict()["memory_page"] if core.stores else 0
            page = registers.get("memory_page", own) if core.stores else 0
            served = [_STORE, *memory_timing(core, memory)]
            store = [int(page) * PAGE_BYTES, int(core.store_bytes)]
        traffic = [*(port.beats(size[0], edge.views * size[1]) for port in edge.inputs), *due]
        rows: Sequence[Sequence[int]] = ()
        if isinstance(core, EdgeCore) and edge.in_memory:
            traffic, places, store = _in_memory(core, size, store)
            registers, rows = {**registers, **places}, core.row_bytes(*size)[len(edge.inputs) :]
        arguments = [*map(str, itertools.chain(served, traffic, *core.writes(registers)))]
        longest_pause = 4 * int(core.drain_cycles(*size))
        ends, shapes = (edge.inputs, edge.outputs), [[*map(int, each)] for each in rows]
        return cls(
            str(program), size, *ends, due, longest_pause, arguments, store, edge.views, shapes
        )

    @classmethod
    def remembered(cls, make: Callable[[], Self], *key: str) -> Self:
        """What `make` gives, kept until `key`, our source or Verilator changes.

        This spares generating the core, which can take longer than simulating it.
        """
        verilator = tools.require("verilator")
        key += (
            cache.source_digest(without=()),
            str(cache.cache_root().absolute()),
            *verilator.command,
            verilator.version,
        )
        kept = cache.remembered(lambda: asdict(make()), "simulations", *key)
        if not cache.is_complete(Path(kept["program"]).parent):
            return make()
        for port in (*kept["inputs"], *kept["outputs"]):
            port["channels"] = tuple(Channel(**each) for each in port["channels"])
        ports = {way: [VideoPort(**each) for each in kept[way]] for way in ("inputs", "outputs")}
        return cls(**kept | ports)

    @contextmanager
    def started(
        self, scenes: Iterable[Sequence[Frame]], count: int = 0
    ) -> Iterator[Iterator[Streamed]]:
        """Write the registers, then send `scenes`, each a frame for each input, with no gap.

        The runner works from now on, also while the caller does. A core that hangs gives too few
        beats for a scene, and no more scenes. With their `count`, progress is shown.
        """
        frames = f"{self.size[1]}x{self.size[0]} pixels"
        announce(f"Simulating {'the stream' if self.inputs[0].endless else frames}")
        command, remaining = [self.program, str(self.timeout), *self.arguments], iter(scenes)
        pipes: dict[str, Any] = {"stdin": PIPE, "stdout": PIPE, "stderr": STDOUT}
        with scratch_folder() as folder, ThreadPoolExecutor(1) as sender:
            self._fill_store(folder)
            with running(_NAME, command, cwd=folder, **pipes) as runner:
                pipe = runner.stdin
                assert pipe

                def send() -> None:
                    if (scene := next(remaining, None)) is None:
                        sender.submit(pipe.close)
                        return
                    for beats in at_inputs(scene, Edge((*self.inputs,), (), self.views)):
                        sender.submit(pipe.write, (beats.data if self.rows else beats.rows).data)
                    sender.submit(pipe.flush)

                for _ in range(2):  # One waits, while the runner works on the other.
                    send()
                yield self._received(runner, send, count)

    def _fill_store(self, folder: Path) -> None:
        if self.store:
            address, size = self.store
            with (folder / _STORE).open("wb") as file:
                file.seek(address)
                file.write(np.random.default_rng(1).bytes(size))

    def _received(
        self, runner: Popen[bytes], send: Callable[[], None], count: int
    ) -> Iterator[Streamed]:
        """See streams.h for what the runner says."""
        assert runner.stdout
        messages, frame_ends = [], []
        for line in (each.decode(errors="replace") for each in runner.stdout):
            match line.split():
                case ["took"]:
                    send()
                case ["progress", done]:
                    if count and self.due[0]:
                        advance(int(done), count * self.due[0])
                case ["frame", cycle]:
                    frame_ends.append(int(cycle))
                case ["scene", cycle, nanoseconds, *sizes]:
                    data = [runner.stdout.read(int(each)) for each in sizes]
                    if [*map(len, data)] == [*map(int, sizes)]:  # or else it has died
                        beats = [*map(self._beats, data, itertools.count())]
                        end = frame_ends.pop(0) if frame_ends else None
                        yield Streamed(beats, end, int(cycle), int(nanoseconds) / 1e9)
                case _:
                    messages.append(line)
        require_success(_NAME, runner, messages)

    def _beats(self, data: bytes, output: int) -> Beats:
        port, flat = self.outputs[output], np.frombuffer(data, np.uint8)
        if not self.rows:
            size = port.data_bits // 8 + beats_of(port.word_bits, 64) + 1
            return Beats.of_rows(flat.reshape(-1, size), port)
        rows, length = self.rows[output]
        return Beats.of_packets(flat.reshape(rows, -1)[:, :length], port)


def _in_memory(
    core: EdgeCore, size: Sequence[int], store: Sequence[int]
) -> tuple[list[int], dict[str, int], list[int]]:
    """The arguments of buffers.h, the settings that place the buffers, and all memory in use.

    The buffers follow the core's `store`, or come before it if there is room.
    """
    assert core.bus is not None
    edge, step = core.edge, core.bus.beat_bytes
    shapes = [(rows, beats_of(length, step) * step) for rows, length in core.row_bytes(*size)]
    needed = sum(rows * stride for rows, stride in shapes)
    first = store[0] - needed if store[0] >= needed else store[0]
    address = first if first < store[0] else first + beats_of(store[1], step) * step
    [start] = (each for each in core.registers.values() if each.offset == START)
    arguments = [start.offset, core.registers["status"].offset, len(edge.inputs), len(edge.outputs)]
    places: dict[str, int] = {}
    names, ports = buffer_names(edge.inputs, edge.outputs), (*edge.inputs, *edge.outputs)
    for name, port, (rows, stride) in zip(names, ports, shapes, strict=True):
        arguments += [address, port.pixel_bits // 8 if port.limit else rows * stride]
        if name.startswith("out_"):
            arguments.append(core.registers[items_register(port)].offset if port.limit else 0)
        own = {"address": address % (1 << 32), "address_high": address >> 32, "stride": stride}
        places |= {f"{name}_{n}": v for n, v in own.items() if f"{name}_{n}" in core.registers}
        address += rows * stride
    return arguments, places, [first, max(address, sum(store)) - first]


def stream(
    core: VideoCore, verilog: str, scenes: Sequence[Sequence[Frame]], **conditions: Any
) -> list[Streamed]:
    """Put `scenes` of one size through the core. See `Simulation.of` for the `conditions`."""
    height, width, _ = scenes[0][0].shape
    simulation = Simulation.of(core, verilog, (height, width), **conditions)
    with simulation.started(scenes, len(scenes)) as results:
        return [*results]
