"""A kernel on buffers: its parameters, and calling it on arrays."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ClassVar, TypeAlias

import numpy as np

from rasterloom.gen.edge_parameters import NARROWEST_BUS, WIDEST_BUS
from rasterloom.gen.errors import InputError
from rasterloom.gen.job.compiler.nest import CompiledNest
from rasterloom.gen.lang.buffer_design import BufferDesign, sizes_of
from rasterloom.gen.lang.buffer_schedule import Schedule
from rasterloom.gen.lang.buffers import LONGEST, Buffer
from rasterloom.gen.lang.definition import TAKEN, Kernel
from rasterloom.gen.lang.samples import integers_of, values_of
from rasterloom.gen.options import option
from rasterloom.gen.parameters import Parameters
from rasterloom.hdl.memory import MemoryBus

_USUAL_LENGTH, _USUAL_POSITION_BITS = 256, 24  # of an axis, and of all of them together

# Given a kernel and its arguments by name, gives its results by name.
Caller: TypeAlias = Callable[["BufferKernel", dict[str, Any]], Any]
_caller: ContextVar[Caller | None] = ContextVar("caller", default=None)


@contextmanager
def calling(caller: Caller | None) -> Iterator[None]:
    """Within this context, a kernel that is called on arrays hands the call to `caller`."""
    token = _caller.set(caller)
    try:
        yield
    finally:
        _caller.reset(token)


class BufferParameters(Parameters):
    """A kernel's class adds the largest length of each axis, under the axis's name."""

    SIDES: ClassVar[Any] = ()
    KERNEL: ClassVar[Any]

    clock: float = 125.0

    unroll: int | str = option(
        1,
        "positions a cycle, along the kernel's own axis or as in j=16",
        limits=(1, 256),
        by_axis=True,
    )
    order: str = option(
        "", "axes of the loops, outermost first, as in i,k,j; unless given, the best"
    )
    tile: str = option("", "positions of a tile along some axes, as in j=64,k=128, or none")
    hold: str = option("", "inputs that stay on the chip until their last use, as in a,b, or none")
    chain: int | None = option(
        None,
        "steps of iterate() in a trip through memory; unless given, enough for the port",
        kind=int,
        limits=(1, 32),
    )
    strip: int | None = option(
        None,
        "positions to a multiple of which the last two axes of each buffer are padded",
        kind=int,
        limits=(2, LONGEST),
    )
    axi_width: int = option(
        128, "bits of the memory port", limits=(NARROWEST_BUS, WIDEST_BUS), power_of_two=True
    )
    max_burst: int = option(64, "beats in the longest burst", limits=(2, 256), power_of_two=True)
    address_bits: int = option(32, "bits of a memory address", limits=(16, 44))

    @property
    def frame(self) -> Any:
        return ()

    @property
    def largest(self) -> tuple[int, ...]:
        return (*(getattr(self, each) for each in self.SIZES),)

    @property
    def bus(self) -> MemoryBus:
        return MemoryBus(
            data_bits=self.axi_width, address_bits=self.address_bits, max_burst=self.max_burst
        )

    @property
    def schedule(self) -> Schedule:
        return Schedule(*(getattr(self, each) for each in Schedule._fields))

    @functools.cached_property
    def design(self) -> BufferDesign:
        design: BufferDesign = self.KERNEL.design(self)
        return design

    def nests(self) -> list[CompiledNest]:
        return [self.design.nest]


class BufferKernel(Kernel):
    """A kernel whose arguments are `Buffer`s. It becomes a core that works in off-chip memory."""

    _ARGUMENT = Buffer

    def __init__(self, function: Any = None, *, unroll: str = "", **options: Any) -> None:
        super().__init__(function, unroll=unroll, **options)

    @property
    def _DESIGN(self) -> Any:  # type: ignore[override]  # noqa: N802
        return functools.partial(BufferDesign, source=self._source)

    @functools.cached_property
    def buffers(self) -> dict[str, Buffer]:
        kinds = {name: self.types.get(name) for name in self.inputs}
        if other := [name for name, kind in kinds.items() if not isinstance(kind, Buffer)]:
            raise self._mistake(f"`{other[0]}` is no Buffer; make it one, or give it a default")
        if given := [name for name in self.defaults if isinstance(self.types.get(name), Buffer)]:
            raise self._mistake(f"`{given[0]}` is a Buffer, which has no default; remove that")
        return {name: kind for name, kind in kinds.items() if isinstance(kind, Buffer)}

    @functools.cached_property
    def _PARAMETERS(self) -> type[Parameters]:  # type: ignore[override]  # noqa: N802
        axes = [*dict.fromkeys(axis for each in self.buffers.values() for axis in each.axes)]
        for name in (*axes, *self.defaults):
            if hasattr(BufferParameters, name) or (name in axes and self._is_taken(name)):
                raise self._mistake(f"`{name}` is taken; use another name")
        usual = min(_USUAL_LENGTH, 1 << _USUAL_POSITION_BITS // len(axes))
        fields = {
            name: option(usual, f"largest length of {name}", limits=(1, LONGEST), register=True)
            for name in axes
        }
        body = {"SIZES": (*axes,), "KERNEL": self, "__annotations__": dict.fromkeys(fields, Any)}
        return type("BufferParameters", (BufferParameters,), {**fields, **body})

    def _is_taken(self, name: str) -> bool:
        return name in self.defaults or name in TAKEN.split()

    def _on_arrays(self, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
        """Keywords are the kernel's parameters."""
        if (backend := options.pop("backend", "model")) != "model":
            raise InputError(
                f'on buffers a call takes backend="model", not {backend!r}; for the Verilog, use '
                "rasterloom.run or rasterloom.offload"
            )
        given = self._by_argument(arguments, options, "buffer")
        for name, each in given.items():  # Another kernel's single number may set a register.
            if name not in self.inputs and getattr(each, "ndim", None) == 0:
                given[name] = each.item()
        if caller := _caller.get():
            with calling(None):  # A reference may call kernels too.
                return self._returned(caller(self, given))
        arrays = {name: np.asarray(given.pop(name)) for name in self.inputs}
        names = {name: f"`{name}`" for name in arrays}
        sizes = sizes_of(self.buffers, {n: each.shape for n, each in arrays.items()}, names)
        design = self.parameters.resolve(sizes | given).design  # type: ignore[attr-defined]
        raw = {n: integers_of(each, self.buffers[n], names[n]) for n, each in arrays.items()}
        results = zip(design.results.items(), design.evaluate(raw), strict=True)
        return self._returned({name: values_of(each, kind) for (name, kind), each in results})
