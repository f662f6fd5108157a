"""Shows the verbs' progress on standard error: a live line on a terminal, plain lines otherwise."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TimeElapsedColumn

from rasterloom.gen.progress import log

_MARKS = 4  # how many times a step's progress is printed to a log


class _Display(logging.Handler):
    def __init__(self, live: Progress) -> None:
        super().__init__()
        self._live, self._task, self._marks = live, live.add_task("", total=None), 0

    def emit(self, record: logging.LogRecord) -> None:
        fraction: float | None = getattr(record, "fraction", None)
        if fraction is None:
            print(record.getMessage(), file=sys.stderr, flush=True)
            self._live.remove_task(self._task)
            self._task, self._marks = self._live.add_task("", total=None), 0
        elif not self._live.disable:
            self._live.update(self._task, total=1, completed=fraction)
        elif self._marks < int(fraction * _MARKS) < _MARKS:
            self._marks = int(fraction * _MARKS)
            print(f"  {fraction:.0%}", file=sys.stderr, flush=True)


@contextmanager
def showing_progress() -> Iterator[None]:
    columns = (SpinnerColumn(), BarColumn(), TimeElapsedColumn())
    console, level = Console(stderr=True), log.level
    live = Progress(*columns, console=console, transient=True, disable=not sys.stderr.isatty())
    display = _Display(live)
    log.addHandler(display)
    log.setLevel(logging.DEBUG)
    if not live.disable:
        live.start()
    try:
        yield
    finally:
        if not live.disable:
            live.stop()
        log.removeHandler(display)
        log.setLevel(level)
