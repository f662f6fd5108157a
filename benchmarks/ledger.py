"""The recorded figures in benchmarks/results/, and which of them are stale."""

import functools
import hashlib
import json
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.record import (
    FORMAT_VERSION,
    RESULTS,
    stamped,
    synthesised,
    timed,
    workspace,
    write_results,
)

# A string or an escaped identifier may hold what looks like the start of a comment.
_COMMENT = re.compile(r'("(?:\\.|[^"\\])*"|\\\S+)|//[^\n]*|/\*.*?\*/', re.DOTALL)


def verilog_hash(text: str) -> str:
    """Comments and the amount of white space do not count."""
    code = _COMMENT.sub(lambda found: found[1] or " ", text)
    return hashlib.sha256(" ".join(code.split()).encode()).hexdigest()[:16]


@functools.cache
def hash_of_generated(design: str) -> str:
    """Of what `rasterloom generate DESIGN` writes."""
    with workspace() as folder:
        top = timed(f"generate {design} -o {shlex.quote(str(folder))}").answer["top"]
        return verilog_hash((folder / f"{top}.v").read_text())


@dataclass(frozen=True)
class Figure:
    """What is measured in one go, and saved as one.

    Attributes:
        designs: the cores that it depends on, each with its flags; none, if it is of software
            alone. If the measurement chooses them, a function of its values.
        hash_of: gives a design's hash as it is now.
    """

    group: str
    name: str
    measure: Callable[[], dict[str, Any]]
    designs: Sequence[str] | Callable[[dict[str, Any]], Sequence[str]] = ()
    hash_of: Callable[[str], str] = hash_of_generated

    def hashes(self, values: dict[str, Any]) -> dict[str, str]:
        designs = self.designs(values) if callable(self.designs) else self.designs
        return {design: self.hash_of(design) for design in designs}


def routed(group: str, name: str, design: str, *, route: bool = True) -> Figure:
    """The figures of `synth`, with settings frozen."""
    design += " --control none"
    measure = functools.partial(synthesised, design if route else f"{design} --no-route")
    return Figure(group, name, measure, [re.sub(r" --seeds? \d+", "", design)])


class Recorded(dict[str, Any]):
    """A figure's values, with the facts of its record as attributes."""

    def __init__(self, record: dict[str, Any]) -> None:
        super().__init__(record["values"])
        self.stale, self.machine, self.tools = (record[k] for k in ("stale", "machine", "tools"))


class Ledger:
    """The file of one part, such as `stereo`. Each change is saved at once."""

    def __init__(self, part: str, figures: Iterable[Figure] = (), folder: Path = RESULTS) -> None:
        self._path, self._figures = folder / f"{part}.json", list(figures)
        stored = {"version": FORMAT_VERSION}
        if self._path.exists():
            stored = json.loads(self._path.read_text())
        if (version := stored.pop("version")) != FORMAT_VERSION:
            sys.exit(f"{self._path} has format version {version}, not {FORMAT_VERSION}; delete it")
        self._records: dict[tuple[str, str], Any] = {
            (group, name): record
            for group, records in dict[str, Any](stored).items()
            for name, record in records.items()
        }

    def recorded(self) -> dict[str, dict[str, Recorded]]:
        """By group and name."""
        groups: dict[str, dict[str, Recorded]] = {}
        for (group, name), record in self._records.items():
            groups.setdefault(group, {})[name] = Recorded(record)
        return groups

    def claims_fresh(self, figure: Figure) -> bool:
        record = self._records.get((figure.group, figure.name))
        return record is not None and not record["stale"]

    def is_fresh(self, figure: Figure) -> bool:
        """This generates its designs, unless it has no hashes to compare."""
        record = self._records.get((figure.group, figure.name))
        if record is None or record["verilog"] is None:
            return False
        return bool(record["verilog"] == figure.hashes(record["values"]))

    def mark(self) -> list[Figure]:
        """Check the figures that claim to be fresh. Returns all that are stale or missing."""
        for figure in filter(self.claims_fresh, self._figures):
            if not self.is_fresh(figure):
                self._set(figure, stale=True)
        return [figure for figure in self._figures if not self.claims_fresh(figure)]

    def refresh(self, *, again: bool = False) -> Iterator[Figure]:
        """Measure the stale figures, or with `again` all. Each is yielded before it is measured."""
        for figure in self._figures:
            if not again and self.is_fresh(figure):
                if not self.claims_fresh(figure):  # The change to its Verilog has been undone.
                    self._set(figure, stale=False)
                continue
            yield figure
            record = stamped(figure.measure())
            self._set(figure, verilog=figure.hashes(record["values"]), stale=False, **record)

    def _set(self, figure: Figure, **fields: Any) -> None:
        self._records.setdefault((figure.group, figure.name), {}).update(fields)
        groups: dict[str, Any] = {}
        for each in self._figures:  # in their order, and without any that are no longer measured
            if record := self._records.get((each.group, each.name)):
                groups.setdefault(each.group, {})[each.name] = record
        write_results(self._path, groups)


def load(part: str) -> dict[str, dict[str, Recorded]]:
    return Ledger(part).recorded()
