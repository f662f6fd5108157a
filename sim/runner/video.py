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
from rasterloom.gen.model.cycles import MEMORIES, Memory
from rasterloom.gen.progress import advance, announce
from rasterloom.gen.toolchain import cache, tools
from rasterloom.gen.toolchain.processes import require_success, running, scratch_folder
from rasterloom.hdl.memory import PAGE_BYTES
from rasterloom.hdl.video import Channel, VideoPort, beats_of
from rasterloom.sim.beats import Beats, Frame, to_beats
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
        store: the address and the size of what the core keeps in memory, if anything.
    """

    program: str
    size: Sequence[int]
    inputs: Sequence[VideoPort]
    outputs: Sequence[VideoPort]
    due: Sequence[int]
    timeout: int
    arguments: Sequence[str]
    store: Sequence[int]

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
        ports = {"INPUT_PORTS": core.inputs, "OUTPUT_PORTS": core.outputs}
        listed = {
            name: [f"{port.prefix}, {port.data_bits // 8}" for port in each]
            for name, each in ports.items()
        }
        program = built(core, verilog, "streams.h", listed)
        core = core.with_registers(registers)
        due, served, store = [*map(int, core.output_beats(*size))], [], []
        if core.bus:
            page = registers.get("memory_page", core.parameters.as_dict()["memory_page"])
            served = [_STORE, *memory_timing(core, memory)]
            store = [int(page) * PAGE_BYTES, int(core.store_bytes)]
        sent = [size[0] * beats_of(size[1], port.lanes) for port in core.inputs]
        arguments = [*map(str, itertools.chain(served, sent, due, *core.writes(registers)))]
        longest_pause = 4 * int(core.drain_cycles(*size))
        ends = core.inputs, core.outputs
        return cls(str(program), size, *ends, due, longest_pause, arguments, store)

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
                    for beats in itertools.starmap(to_beats, zip(scene, self.inputs, strict=True)):
                        sender.submit(pipe.write, np.column_stack([beats.data, beats.marks]).data)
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
                        beats = [*map(_beats, data, self.outputs)]
                        end = frame_ends.pop(0) if frame_ends else None
                        yield Streamed(beats, end, int(cycle), int(nanoseconds) / 1e9)
                case _:
                    messages.append(line)
        require_success(_NAME, runner, messages)


def stream(
    core: VideoCore, verilog: str, scenes: Sequence[Sequence[Frame]], **conditions: Any
) -> list[Streamed]:
    """Put `scenes` of one size through the core. See `Simulation.of` for the `conditions`."""
    height, width, _ = scenes[0][0].shape
    simulation = Simulation.of(core, verilog, (height, width), **conditions)
    with simulation.started(scenes, len(scenes)) as results:
        return [*results]


def _beats(data: bytes, port: VideoPort) -> Beats:
    rows = np.frombuffer(data, np.uint8).reshape(-1, port.data_bits // 8 + 1)
    return Beats.marked(rows[:, :-1], rows[:, -1])
