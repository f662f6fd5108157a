"""A kernel on cost volumes, and the loop nest that it becomes.

A volume is [disparity][row][column]. To the host, an image is a volume of one plane.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import Any

from rasterloom.gen.job import circuit
from rasterloom.gen.job.compiler.nest import CompiledNest
from rasterloom.gen.lang import Buffer, Pixels, Type, wrap
from rasterloom.gen.lang.buffer_design import BufferDesign
from rasterloom.gen.lang.buffer_schedule import Schedule
from rasterloom.hdl.memory import Format

D, Y, X = "disparities", "height", "width"  # The axes are named as their lengths' registers are.
Settings = SimpleNamespace  # the registers and the switches, by name


def volume(element: Type, storage: int) -> Buffer:
    return Buffer.__class_getitem__((element, D, Y, X)).stored(storage)


def image(element: Type, storage: int) -> Buffer:
    return Buffer.__class_getitem__((element, Y, X)).stored(storage)


def described(name: str, kind: Buffer) -> circuit.Buffer:
    """As the host and the manifest know it."""
    element = Format(kind.storage, kind.bits * len(kind.channels))
    return circuit.Buffer(name, element, flat=D not in kind.axes, turned=kind.axes[-1] == Y)


@dataclass(frozen=True)
class Kernel:
    """`function` takes the settings and what it `reads`, and gives what it `writes`, in order.

    Attributes:
        order: that of the loops, outermost first.
        tiled: the axes that it takes a strip at a time.
        switches: settings of one bit, with what each means.
    """

    name: str
    function: Callable[..., Any]
    reads: Mapping[str, Buffer]
    writes: Mapping[str, Buffer]
    order: Sequence[str]
    unrolled: str = X
    tiled: Sequence[str] = ()
    switches: Mapping[str, str] = field(default_factory=dict)

    @property
    def operands(self) -> list[circuit.Buffer]:
        return [described(*each) for each in self.reads.items()]

    @property
    def results(self) -> list[circuit.Buffer]:
        return [described(*each) for each in self.writes.items()]

    @property
    def is_flat(self) -> bool:
        """Whether it sees only images."""
        return D not in self.order

    @property
    def held(self) -> list[str]:
        """The images of which a row stays on the chip, while the loops go through the planes."""
        images = (
            name for name, each in {**self.reads, **self.writes}.items() if D not in each.axes
        )
        return [*images] if self.order[:2] == (Y, D) else []

    @property
    def bits_a_value(self) -> int:
        """The more of what it reads and what it writes."""
        return max(
            sum(each.element.storage for each in side if each.name not in self.held)
            for side in (self.operands, self.results)
        )

    def design(self, p: Any) -> BufferDesign:
        def body(given: dict[str, Pixels]) -> dict[str, Pixels]:
            found = self.function(Settings(**given), *(given[name] for name in self.reads))
            results = zip(
                self.writes.items(), found if isinstance(found, tuple) else [found], strict=True
            )
            return {name: wrap(each, kind) for (name, kind), each in results}

        tile = ",".join(f"{each}={p.strip}" for each in self.tiled) or "none"
        hold = ",".join(each for each in self.held if each in self.reads) or "none"
        schedule = Schedule(p.unroll, ",".join(self.order), tile, hold, strip=p.strip)
        return BufferDesign(
            p, self.reads, body, unrolled=self.unrolled, schedule=schedule, switches=self.switches
        )


class VolumeNest(CompiledNest):
    """Every job has the shape of a volume, even if its kernel sees only images."""

    def __init__(self, kernel: Kernel, p: Any) -> None:
        super().__init__(kernel.name, kernel.design(p).compiled)
        pairs = zip(kernel.operands, self.operands, strict=True)
        self.operands = [replace(own, switch=compiled.switch) for own, compiled in pairs]
        self.results, self.sizes = kernel.results, (D, Y, X)

    @property
    def usual(self) -> tuple[int, ...]:
        return 3, 5, self.strip + 3

    def shape_for(self, operands: Sequence[Sequence[int]], planes: int | None) -> tuple[int, ...]:
        return planes or operands[0][0], *operands[0][1:]

    def sides(self, buffer: circuit.Buffer, settings: Any) -> Sequence[Any]:
        return buffer.shape(*(getattr(settings, each) for each in self.sizes))

    def multiples(self, buffer: circuit.Buffer) -> Sequence[int]:
        return 1, self.strip, self.strip
