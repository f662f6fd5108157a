"""One job, and how its buffers lie in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rasterloom.gen.job.circuit import Buffer, Nest
from rasterloom.hdl.memory import PAGE_BYTES

Shape: TypeAlias = tuple[int, ...]


class Layout(NamedTuple):
    """Little-endian elements of `storage` bits, with each side padded to its own `multiples`."""

    shape: Shape
    storage: int
    multiples: Shape
    signed: bool = False

    @property
    def padded(self) -> Shape:
        return (*(n + -n % each for n, each in zip(self.shape, self.multiples, strict=True)),)

    @property
    def bytes(self) -> int:
        return prod(self.padded) * self.storage // 8

    @property
    def pages(self) -> int:
        return -(-self.bytes // PAGE_BYTES)

    @property
    def dtype(self) -> str:
        return f"<{'i' if self.signed else 'u'}{self.storage // 8}"

    def elements(self, memory: Any) -> NDArray[Any]:
        """A view of the elements in a buffer's `memory`, without the padding."""
        whole = np.frombuffer(memory, self.dtype, prod(self.padded))
        return whole.reshape(self.padded)[(*map(slice, self.shape),)]

    def encoded(self, array: NDArray[Any]) -> bytearray:
        memory = bytearray(self.bytes)
        self.elements(memory)[:] = array
        return memory


@dataclass(frozen=True)
class Job:
    """A loop nest, the values of its sizes as a `shape`, and its switches that are on."""

    kernel: Nest = field(compare=False)
    shape: Shape
    switches: frozenset[str] = frozenset()
    name: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.kernel.name)

    @property
    def reads(self) -> list[Buffer]:
        return [each for each in self.kernel.operands if each.switch in (None, *self.switches)]

    @property
    def writes(self) -> Sequence[Buffer]:
        return self.kernel.results

    @property
    def settings(self) -> Mapping[str, int]:
        sizes = dict(zip(self.kernel.sizes, self.shape, strict=True))
        return sizes | {name: int(name in self.switches) for name in self.kernel.switches}

    def layout(self, buffer: Buffer) -> Layout:
        shape, multiples = self.kernel.extent(buffer, self.settings)
        return Layout(shape, buffer.element.storage, multiples, buffer.element.signed)
