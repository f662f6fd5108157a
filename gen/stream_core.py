"""A generated core between endless streams of samples."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

from rasterloom.gen.core import VideoCore
from rasterloom.hdl.stream.latency import Latency
from rasterloom.hdl.stream.shell import STREAM_STATUS, StreamShell


@dataclass(frozen=True, kw_only=True)
class StreamCore(VideoCore):
    """To the bench and the runner, a block of samples that ends in `tlast` is a frame of one row.

    Attributes:
        decimation: the inputs' samples for each of the outputs'.
    """

    decimation: int

    @property
    def group(self) -> int:
        """The inputs' beats for each of the outputs'."""
        return self.outputs[0].lanes * self.decimation // self.inputs[0].lanes

    @property
    def status(self) -> Mapping[str, str]:
        return STREAM_STATUS

    @property
    def extra_registers(self) -> tuple[int, ...]:
        return ()

    @property
    def latency(self) -> Latency:
        """From the last beat of a group, if that finds the core idle, to its result."""
        return Latency(cycles=StreamShell.LATENCY) + cast(Latency, self.circuit.latency)

    def period(self, height: int, width: int) -> int:
        return self.frame_cycles(height, width)

    def top(self) -> Any:
        return StreamShell(
            self.circuit,
            inputs=self.inputs,
            outputs=self.outputs,
            settings=self.settings,
            registers=[*self.registers.values()],
            group=self.group,
        )
