"""What a kernel is being traced for. Its own code says nothing of that."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from rasterloom.gen.kernel.parameters import KernelParameters
from rasterloom.hdl.datapath import DatapathError

_current: ContextVar[KernelParameters | None] = ContextVar("tracing", default=None)


def is_tracing() -> bool:
    return _current.get() is not None


def current() -> KernelParameters:
    if parameters := _current.get():
        return parameters
    raise DatapathError("this works only inside a kernel; mark the function with @kernel")


@contextmanager
def tracing(parameters: KernelParameters) -> Iterator[None]:
    token = _current.set(parameters)
    try:
        yield
    finally:
        _current.reset(token)
