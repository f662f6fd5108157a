"""What the host needs of an accelerator, and the simulator and a board in that role."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Protocol, TypeAlias

from rasterloom.boards.link import Link
from rasterloom.gen.errors import ToolError
from rasterloom.gen.job.core import JobCore
from rasterloom.gen.job.layout import Job
from rasterloom.gen.model.cycles import MEMORIES, Memory, timeout
from rasterloom.gen.progress import announce
from rasterloom.hdl.memory import PAGE_BYTES
from rasterloom.sim import runner
from rasterloom.sim.runner import Work

_SLOWER = 10  # times; the board's clock and memory may not be those that the host assumes
# Gives the core that does a job, its Verilog, and the settings that it always needs.
Program: TypeAlias = Callable[[Job], tuple[JobCore, str, Mapping[str, int]]]


class Card(Protocol):
    """Kernels, and a memory of `capacity` bytes."""

    capacity: int

    def write(self, address: int, content: bytes | bytearray) -> None: ...

    def read(self, address: int, size: int) -> bytes: ...

    def run(self, job: Job, pages: Mapping[str, int]) -> Work:
        """Set the registers, of which `pages` has those for addresses; start; and wait."""


class NoCard:
    """Does nothing, for finding how much memory a plan needs."""

    capacity = 1 << 64

    def write(self, address: int, content: bytes | bytearray) -> None:
        pass

    def read(self, address: int, size: int) -> bytes:
        return bytes(size)

    def run(self, job: Job, pages: Mapping[str, int]) -> Work:
        return Work(0, 0, 0, 0)


class BoardCard:
    """A board with this `core`, and these settings. It does not count what a job takes."""

    def __init__(self, link: Link, core: JobCore, settings: Mapping[str, int]) -> None:
        self._link, self._core = link, core
        self.capacity = min(link.seek(0).capacity, 1 << core.parameters.address_bits)
        self._set(settings)

    def _set(self, settings: Mapping[str, int]) -> None:
        self._link.write(
            {n: v for n, v in settings.items() if len(self._core.registers[n].values) > 1}
        )

    def write(self, address: int, content: bytes | bytearray) -> None:
        announce(f"Sending {len(content):,} bytes")
        self._link.store(address, content)

    def read(self, address: int, size: int) -> bytes:
        announce(f"Fetching {size:,} bytes")
        return self._link.fetch(address, size)

    def run(self, job: Job, pages: Mapping[str, int]) -> Work:
        core, link = self._core, self._link
        announce(f"Running {job.name} on the board")
        self._set({**pages, **job.settings, **core.choosing(job.kernel)})
        link.start()
        seconds = timeout(core, job, MEMORIES["sdram"]) / (core.parameters.clock * 1e6)
        if not link.until(lambda: link.read("status") & 1, _SLOWER * seconds):
            raise ToolError(
                f"{job.name} does not end on the board; check its memory, and build it again"
            )
        return Work(0, 0, 0, 0)


class SimulatedCard:
    """Verilated cores round a memory in a file."""

    def __init__(
        self,
        file: Path,
        program: Program,
        *,
        capacity: int,
        memory: Memory,
    ) -> None:
        self.capacity, self._file, self._program, self._memory = capacity, file, program, memory
        file.touch()

    def write(self, address: int, content: bytes | bytearray) -> None:
        with self._file.open("r+b") as file:
            file.seek(address)
            file.write(content)

    def read(self, address: int, size: int) -> bytes:
        with self._file.open("rb") as file:
            file.seek(address)
            return file.read(size)

    def run(self, job: Job, pages: Mapping[str, int]) -> Work:
        core, verilog, tuning = self._program(job)
        written = (*job.writes, *job.kernel.scratch)
        end = max(pages[each.register] + job.layout(each).pages for each in written) * PAGE_BYTES
        if self._file.stat().st_size < end:
            self.write(end - 1, b"\0")
        registers = {**tuning, **pages}
        return runner.work(core, verilog, job, self._memory, registers=registers, file=self._file)
