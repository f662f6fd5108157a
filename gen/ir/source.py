"""Which line of Python made a node, and errors that are reported at such a line."""

from __future__ import annotations

import dis
import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from itertools import islice
from types import CodeType, FrameType
from typing import Any, NamedTuple

from rasterloom.gen.errors import InputError

# Packages that make nodes on their callers' behalf. A front end adds its own.
LIBRARIES = {
    f"rasterloom.gen.{each}" for each in ("ir", "passes", "passes.lanes", "backends.amaranth")
}
_VISION = "rasterloom.gen.vision"
_ANONYMOUS = ("<lambda>", "<genexpr>", "<listcomp>", "<dictcomp>")


def _outside_libraries(frame: FrameType) -> FrameType:
    while frame.f_back:
        names = frame.f_globals
        if (names.get("__package__") or names.get("__name__")) not in LIBRARIES:
            break
        frame = frame.f_back
    return frame


@lru_cache(maxsize=4096)
def _names_at(code: CodeType, offset: int) -> tuple[str, str]:
    """The function, and the variable that the statement at `offset` assigns to, if any.

    That is the first to be stored afterwards that is written further up or further left.
    """
    function = next((n for n in code.co_qualname.split(".")[::-1] if not n.startswith("<")), "")
    line, _, column, _ = next(islice(code.co_positions(), offset // 2, None))
    here = (line or 0, column or 0)
    for each in dis.get_instructions(code):
        if (
            each.offset > offset
            and each.opname.startswith("STORE_")
            and each.argval not in (None, "_")
        ):
            line, end_line, column, end_column = each.positions or (0, 0, 0, 0)
            if (line and here >= (end_line or 0, end_column or 0)) or here == (line, column):
                return function, each.argval if isinstance(each.argval, str) else each.argval[0]
    return function, ""


class Source(NamedTuple):
    """The line of Python that made a node, and the `variable` that the line assigns to, if any."""

    file: str
    line: int
    function: str
    variable: str = ""

    @classmethod
    def of_caller(cls) -> Source:
        """The innermost frame outside the `LIBRARIES`, unless a pass has said otherwise."""
        if source := _attributed.get():
            return source
        frame = inspect.currentframe()
        assert frame is not None
        outer = frame = _outside_libraries(frame)
        function, variable = _names_at(frame.f_code, frame.f_lasti)
        while not variable and outer.f_back and outer.f_code.co_name in _ANONYMOUS:
            outer = _outside_libraries(outer.f_back)
            variable = _names_at(outer.f_code, outer.f_lasti)[1]
        return cls(frame.f_code.co_filename, frame.f_lineno, function, variable)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


_attributed: ContextVar[Source | None] = ContextVar("attributed", default=None)


@contextmanager
def attributed_to(source: Source) -> Iterator[None]:
    """Credit the nodes made meanwhile to `source`, as a pass does with what replaces a node."""
    token = _attributed.set(source)
    try:
        yield
    finally:
        _attributed.reset(token)


@contextmanager
def named(variable: str) -> Iterator[None]:
    """Name the nodes made meanwhile for what the compiler does with them. It can decorate, too."""
    with attributed_to(Source.of_caller()._replace(variable=variable)):
        yield


def _place_of_mistake() -> str:
    """The caller's line. One in the vision library gives way to the line that called that."""
    frame, called = inspect.currentframe(), ""
    assert frame is not None
    while (frame := _outside_libraries(frame)).f_globals.get("__package__") == _VISION:
        assert frame.f_back
        frame, called = frame.f_back, f": in {frame.f_code.co_name}()"
    return f"{frame.f_code.co_filename}:{frame.f_lineno}{called}"


class DatapathError(InputError):
    """A mistake in a datapath, reported at the line that made it."""

    def __init__(self, message: str, source: Source | None = None) -> None:
        super().__init__(f"{source or _attributed.get() or _place_of_mistake()}: {message}")

    def __reduce__(self) -> tuple[Any, ...]:
        return InputError, self.args  # A worker's message has its line already.
