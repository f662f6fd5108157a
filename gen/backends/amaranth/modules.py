"""The modules of a datapath, which take statements in any order until they are closed."""

from collections.abc import Callable, Sequence
from typing import Any

from amaranth.hdl import Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from rasterloom.gen.backends.amaranth.naming import Names
from rasterloom.gen.ir.axes import Axes
from rasterloom.gen.ir.source import Source


class Block:
    """A module. If it has `axes` it is one lane of them, and reaches all else through ports.

    Attributes:
        inputs, outputs: by name, each port and what it is wired to in each lane.
    """

    def __init__(self, name: str, source: Source | None, m: Module, axes: Axes = ()) -> None:
        self.name, self.source, self.m, self.axes = name, source, m, axes
        self.comb: list[Any] = []
        self.sync: list[Any] = []
        self.inputs: dict[str, tuple[Signal, Sequence[Value]]] = {}
        self.outputs: dict[str, tuple[Signal, Sequence[Value]]] = {}

    def close(self, parent: Module, names: Names, repeated: Callable[[str, Any], Any]) -> None:
        """Add it to `parent`, once or in each lane."""
        self.m.d.comb += self.comb
        self.m.d.sync += self.sync
        if self.source is None:
            return
        at = (self.source.file, self.source.line)
        if not self.axes:
            # Amaranth has no public way to say which line a submodule comes from.
            parent._add_submodule(self.m, names.fresh(self.name), src_loc=at)
            return
        instance = repeated(self.name, _Lane(self))
        ports = self.inputs | self.outputs
        for lane, pins in enumerate(zip(*(lanes for _, lanes in ports.values()), strict=True)):
            made = instance(**dict(zip(ports, pins, strict=True)))
            made.src_loc = at
            parent.submodules[names.fresh(f"{self.name}{lane}")] = made


class _Lane(wiring.Component):
    def __init__(self, block: Block) -> None:
        self._m = block.m
        sides = ((In, block.inputs), (Out, block.outputs))
        super().__init__({n: way(p.shape()) for way, side in sides for n, (p, _) in side.items()})
        for name, (port, _) in (block.inputs | block.outputs).items():
            setattr(self, name, port)

    def elaborate(self, platform: Any) -> Module:
        return self._m
