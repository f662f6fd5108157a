"""What a generator returns: a circuit, and the facts that export, bench and runner work from."""

import warnings
from dataclasses import dataclass
from typing import Any

from amaranth.hdl import UnusedElaboratable
from amaranth.lib import wiring

from rasterloom.gen.errors import InputError
from rasterloom.gen.parameters import Parameters
from rasterloom.hdl.framing import Framer
from rasterloom.hdl.latency import Latency
from rasterloom.hdl.registers import Register, register_map
from rasterloom.hdl.shell import Shell, shell_signature
from rasterloom.hdl.video import VideoPort

# A core is often made only for its facts, while its Verilog comes from the cache.
warnings.filterwarnings("ignore", r"<rasterloom\.", UnusedElaboratable)


@dataclass(frozen=True, kw_only=True)
class Rate:
    """How fast a core takes pixels."""

    cycles_per_pixel: int
    full_rate_width: int  # Narrower frames take `narrow_cycles_per_pixel`.
    narrow_cycles_per_pixel: int

    def at(self, width: int) -> int:
        """Cycles for each pixel of a frame `width` wide."""
        narrow = width < self.full_rate_width
        return self.narrow_cycles_per_pixel if narrow else self.cycles_per_pixel


@dataclass(frozen=True, kw_only=True)
class Core:
    """A generated core, before export. `circuit` is as `Shell` describes."""

    name: str
    parameters: Parameters
    circuit: Any
    inputs: tuple[VideoPort, ...]
    output: VideoPort
    rate: Rate
    skew: int  # lines by which one input may lead another, from sources that cannot stall

    def __post_init__(self) -> None:
        if (top := self.parameters.top) in self.signature.members:
            raise InputError(f"--top {top!r} is the name of a port; use another name")

    @property
    def latency(self) -> Latency:
        latency: Latency = self.circuit.latency
        return Framer.latency + latency

    def frame_blanking(self, width: int) -> int:
        """The idle cycles that a camera must leave between frames `width` wide.

        It lets a frame leave, and the later camera catch up, before the next frame arrives.
        """
        wait = self.latency + Latency(rows=self.skew)
        return wait.in_cycles(width=width, cycles_per_pixel=self.rate.at(width))

    @property
    def registers(self) -> dict[str, Register]:
        """The register map by name; empty if the core has no bus."""
        parameters = self.parameters
        if parameters.control == "none":
            return {}
        return {
            each.name: each for each in register_map(parameters.settings(), parameters.checksum)
        }

    @property
    def signature(self) -> wiring.Signature:
        """The top module's ports."""
        return shell_signature(self.inputs, self.output, bus=bool(self.registers))

    def top(self) -> Shell:
        """The circuit with its AXI edge."""
        return Shell(
            self.circuit,
            inputs=self.inputs,
            output=self.output,
            settings=self.parameters.settings(),
            skew=self.skew,
            identity=self.parameters.checksum if self.registers else None,
        )
