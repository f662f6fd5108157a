"""Leaves only the user's own frames above an error that is theirs to cure."""

import ast
import linecache
import os
import re
import sys
import sysconfig
import traceback
from collections.abc import Callable
from contextlib import ContextDecorator
from pathlib import Path
from types import FrameType, TracebackType
from typing import Any, TypeVar

from rasterloom.gen.errors import InputError, ToolError

SWITCH = "RASTERLOOM_TRACEBACK"
_Function = TypeVar("_Function", bound=Callable[..., Any])

_LIBRARIES = {"rasterloom", "amaranth", "cv2", "distributed", "loky", "numpy", "PIL", "scipy"}
# Raised inside the language, these come of a bad argument. Any other is a fault in the language.
_OF_ARGUMENTS = (ValueError, TypeError, IndexError, ArithmeticError, RecursionError, OSError)


def in_full() -> bool:
    return os.environ.get(SWITCH, "").lower() == "full"


class UserFramesOnly(ContextDecorator):
    """Goes around an entry to the library. As a decorator, its only frame is `contextlib`'s."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, last: TracebackType | None) -> None:
        if isinstance(error, InputError | ToolError) and last and not in_full():
            _trim(error, last.tb_frame)


def public(function: _Function, module: str) -> _Function:
    """`function` as `module` offers it to users, and as `pickle` will find it there."""
    wrapped = UserFramesOnly()(function)
    wrapped.__module__ = module
    return wrapped


def _trim(error: BaseException, entry: FrameType) -> None:
    """The errors that the library turned into this one give it their frames, and are hidden."""
    steps, link = _steps(error), error
    while (cause := link.__cause__ or link.__context__) and _was_caught_in(cause, link):
        if _is_our_fault(cause) and link.__cause__:
            return
        steps += _steps(cause)[1:]
        link = cause
        if not isinstance(cause, InputError | ToolError) or any(map(_is_users, _steps(cause))):
            break
    kept = [*filter(_is_users, steps)] or _named_line(error, entry)
    trimmed = None
    for each in reversed(kept):
        trimmed = TracebackType(trimmed, each.tb_frame, each.tb_lasti, each.tb_lineno)
    error.__traceback__, error.__cause__, error.__suppress_context__ = trimmed, None, True


def _steps(error: BaseException) -> list[TracebackType]:
    steps, step = [], error.__traceback__
    while step:
        steps.append(step)
        step = step.tb_next
    return steps


def _was_caught_in(cause: BaseException, error: BaseException) -> bool:
    """Whether the library caught `cause` on the way to raising `error`."""
    first = cause.__traceback__
    frames = (each.tb_frame for each in _steps(error))
    return first is not None and not _is_users(first) and first.tb_frame in frames


def _is_our_fault(cause: BaseException) -> bool:
    """Python's own error, from code of ours that the user's called."""
    homes = [_package(s) for s in _steps(cause) if _is_users(s) or _package(s) == "rasterloom"]
    return homes[-1:] == ["rasterloom"] and not isinstance(cause, (*_OF_ARGUMENTS, ToolError))


def _package(step: TracebackType) -> str:
    return str(step.tb_frame.f_globals.get("__name__")).partition(".")[0]


def _is_users(step: TracebackType) -> bool:
    if _package(step) in sys.stdlib_module_names:  # A kernel's file may have such a name, too.
        file = step.tb_frame.f_code.co_filename
        return not file.startswith(("<frozen ", sysconfig.get_path("stdlib")))
    return _package(step) not in _LIBRARIES


def _named_line(error: BaseException, entry: FrameType) -> list[TracebackType]:
    """A frame for the line that the message starts with. The compiler finds some mistakes late."""
    if not (named := re.match(r"(.+?):(\d+): ", str(error))):
        return []
    file, line = named[1], int(named[2])
    shown = {(frame.f_code.co_filename, at) for frame, at in traceback.walk_stack(entry)}
    ours = Path(file).resolve().is_relative_to(Path(__file__).resolve().parent)
    text = linecache.getline(file, line).encode()
    if ours or (file, line) in shown or not text.strip():
        return []
    call = ast.parse("here()", mode="eval")
    for node in ast.walk(call.body):  # It spans the whole line, so that no part is underlined.
        vars(node).update(lineno=line, col_offset=len(text) - len(text.lstrip()))
        vars(node).update(end_lineno=line, end_col_offset=len(text.rstrip()))
    code = compile(call, file, "eval").replace(co_name="<kernel>")
    frame = eval(code, {"__name__": "<kernel>", "here": sys._getframe})
    return [TracebackType(None, frame, frame.f_lasti, line)]
