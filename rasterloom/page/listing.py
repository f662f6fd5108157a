"""Source files as lines of coloured tokens."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, String

from rasterloom.gen.attribution import source_lines

_STYLES = {Comment: "c", String: "s", Keyword: "k", Number: "n", Name.Function: "f"}
_CONTEXT = 6  # lines on each side of one that matters
_LONGEST_WHOLE = 500  # lines


class Line(NamedTuple):
    """Each of its `tokens` is a style and a text."""

    where: str
    number: int
    tokens: list[tuple[str, str]]

    @property
    def text(self) -> str:
        return "".join(text for _, text in self.tokens).strip()


def listings(places: Iterable[str], own: str | None) -> dict[str, list[Line]]:
    """The lines round these `file:line`, by file. The kernel's `own` file is first, and whole."""
    marked: dict[str, set[int]] = defaultdict(set, {own: set()} if own else {})
    for file, _, line in (each.rpartition(":") for each in places):
        if file:
            marked[file].add(int(line))
    found = {}
    for file, numbers in marked.items():
        lines = _lexed("".join(source_lines(file)))
        shown = {n + by for n in numbers for by in range(-_CONTEXT, _CONTEXT // 2 + 1)}
        if file == own and len(lines) <= _LONGEST_WHOLE:
            shown = {*range(len(lines) + 1)}
        # A line whose text is not kept, as at Python's prompt, still has its figures.
        shown = shown & lines.keys() | numbers
        found[file] = [Line(f"{file}:{n}", n, lines.get(n, [])) for n in sorted(shown)]
    return found


def _lexed(source: str) -> dict[int, list[tuple[str, str]]]:
    lines: list[list[tuple[str, str]]] = [[]]
    for _, kind, text in PythonLexer().get_tokens_unprocessed(source):
        style = next((style for each, style in _STYLES.items() if kind in each), "")
        for index, part in enumerate(text.split("\n")):
            lines += [[]] * bool(index)
            lines[-1] += [(style, part)] * bool(part)
    return dict(enumerate(lines if lines[-1] else lines[:-1], 1))
