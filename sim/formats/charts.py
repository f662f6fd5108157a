"""Line charts as PNG files, and tables of pictures as JPEG files."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from math import inf
from typing import Any, NamedTuple

from rasterloom.sim.formats.images import saved

_STYLES = ("o-", "s--", "^:")


class Panel(NamedTuple):
    """What the y axis shows, and each line's y for each x. `stars` are points in their colours."""

    quantity: str
    lines: Mapping[str, Mapping[float, float]]
    stars: Mapping[str, tuple[float, float]] = {}
    log: bool = False


def encode_chart(title: str, x_name: str, panels: Sequence[Panel]) -> bytes:
    """The `panels` side by side."""
    figure = _figure(5.5 * len(panels), 4.2)
    figure.suptitle(title)
    for axes, (quantity, lines, stars, log) in zip(
        figure.subplots(1, len(panels), squeeze=False).flat, panels, strict=True
    ):
        for (label, line), style in zip(lines.items(), cycle(_STYLES), strict=False):
            if line:
                [drawn] = axes.plot([*line], [*line.values()], style, label=label, markersize=4)
                if label in stars:
                    axes.plot(*stars[label], "*", color=drawn.get_color(), markersize=11)
        ticks = sorted({x for line in lines.values() for x in line})
        axes.set(xlabel=x_name, ylabel=quantity, xticks=ticks)
        axes.set(**{"yscale": "log"} if log else {"ylim": (0, None)})
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small")
    return saved(figure.savefig, format="png")


def encode_tradeoff(
    title: str,
    names: tuple[str, str],
    spots: Mapping[str, tuple[float, float]],
    marks: Sequence[str],
    *,
    limit: float,
) -> bytes:
    """Labelled `spots`, each `best`, `meets` or `fails`, and a `limit` on their height."""
    figure = _figure(7, 4.5)
    axes, front = figure.subplots(), [(0.0, inf)]
    for spot, mark in sorted(zip(spots.values(), marks, strict=True)):
        front += [spot] * (mark != "fails" and spot[1] < front[-1][1])
    axes.axhline(limit, color="r", linestyle=":", label="counted on")
    axes.plot(*zip(*front[1:], strict=True), color="0.7", label="Pareto front")
    for mark, style in {"best": "g*", "meets": "bo", "fails": "rx"}.items():
        if own := [spot for spot, each in zip(spots.values(), marks, strict=True) if each == mark]:
            axes.plot(*zip(*own, strict=True), style, label=mark, markersize=9)
    for label, spot in spots.items():
        axes.annotate(label, spot, xytext=(6, 6), textcoords="offset points", fontsize="small")
    axes.margins(0.25)
    axes.set(title=title, xlabel=names[0], ylabel=names[1], xlim=(0, None), ylim=(0, None))
    axes.grid(alpha=0.3)
    axes.legend(fontsize="small")
    return saved(figure.savefig, format="png")


def encode_gallery(rows: Sequence[Mapping[str, Any]]) -> bytes:
    """Each of `rows` has RGB pictures under the same titles."""
    figure = _figure(2.4 * len(rows[0]), 1.9 * len(rows))
    for line, row in zip(
        figure.subplots(len(rows), len(rows[0]), squeeze=False), rows, strict=True
    ):
        for axes, (title, picture) in zip(line, row.items(), strict=True):
            axes.imshow(picture)
            axes.set(title=title if row is rows[0] else "", xticks=(), yticks=())
    return saved(figure.savefig, format="jpeg")


def _figure(width: float, height: float) -> Any:
    from matplotlib.figure import Figure  # It is slow to import, and few commands need it.

    return Figure(figsize=(width, height), layout="constrained")
