"""What a kernel is being traced for. Its own code says nothing of that."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from rasterloom.gen.ir import DatapathError
from rasterloom.gen.lang.parameters import KernelParameters


@dataclass
class Trace:
    """One run of a kernel's function, and what that has shown beside its graph."""

    masks_narrow: bool = True  # whether `&` with a mask narrows the range of a signed value
    masked: bool = False  # whether there was such a value
    made_to_size: bool = False  # It depends on the frame's size, and would serve no other.
    endless: bool = False  # Its values are streams of samples, and no images.
    on_buffers: bool = False  # Its values are arrays in memory.
    iterates: bool = False  # It has called `iterate`.
    axes: dict[str, Any] = field(default_factory=dict)  # what `axis` gave, by name
    arguments: dict[str, Any] = field(default_factory=dict)  # each buffer's array and values
    links: list[Any] = field(default_factory=list)  # between its graphs, in the order of making
    probes: list[Any] = field(default_factory=list)  # each call of `probe`
    watched: frozenset[int] = frozenset()  # the numbers of those that are to become outputs


_current: ContextVar[tuple[KernelParameters, Trace] | None] = ContextVar("tracing", default=None)


@contextmanager
def tracing(parameters: KernelParameters, anew: Trace | None = None) -> Iterator[None]:
    """Go on with the same trace under other `parameters`, or start one `anew`."""
    token = _current.set((parameters, anew or trace()))
    try:
        yield
    finally:
        _current.reset(token)


def is_tracing() -> bool:
    return _current.get() is not None


def current() -> KernelParameters:
    if found := _current.get():
        return found[0]
    raise DatapathError("this works only inside a kernel; mark the function with @kernel")


def trace() -> Trace:
    """Outside a kernel, it is one that nothing reads."""
    return found[1] if (found := _current.get()) else Trace()
