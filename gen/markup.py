"""Pieces of HTML for notebooks. Every string that goes in is escaped, unless it is `Markup`."""

import html
from base64 import b64encode
from collections.abc import Iterable, Sequence


class Markup(str):
    """Text that is HTML already."""


def tag(name: str, /, *children: object, **attributes: object) -> Markup:
    inner = "".join(c if isinstance(c, Markup) else html.escape(str(c)) for c in children)
    own = (f' {k.replace("_", "-")}="{html.escape(str(v))}"' for k, v in attributes.items())
    return Markup(f"<{name}{''.join(own)}>" + ("" if name == "img" else f"{inner}</{name}>"))


def table(rows: Iterable[Sequence[object]], header: Sequence[object] = ()) -> Markup:
    def row(kind: str, cells: Sequence[object]) -> Markup:
        return tag("tr", *(tag(kind, each, style="text-align:left") for each in cells))

    return tag("table", *[row("th", header)] * bool(header), *(row("td", each) for each in rows))


def notebook(*children: object) -> str:
    """A whole output. Its classes keep MathJax from taking text between dollars for a formula."""
    return str(tag("div", *children, **{"class": "tex2jax_ignore mathjax_ignore"}))


def figure(png: bytes, caption: str, width: int | None = None) -> Markup:
    style = "image-rendering:pixelated;max-width:100%" + f";width:{width}px" * bool(width)
    source = f"data:image/png;base64,{b64encode(png).decode()}"
    return tag(
        "figure",
        tag("img", src=source, alt=caption, style=style),
        tag("figcaption", caption),
        style="display:inline-block;vertical-align:top;margin:4px 12px 4px 0",
    )


def bit_fields(bits: int, signed: bool, fraction: int) -> Markup:
    """A picture of a number: a box for each bit, with the highest on the left."""
    side, boxes = 14, []
    for place in range(bits):
        behind, is_sign = bits - place <= fraction, signed and not place
        fill = "#e15759" if is_sign else "#f2c14e" if behind else "#4e79a7"
        weight = tag("title", f"{'-' * is_sign}2^{bits - 1 - place - fraction}")
        boxes.append(tag("rect", weight, x=place * side, width=side - 2, height=side, fill=fill))
    return tag("svg", *boxes, width=bits * side, height=side, role="img")


def block(name: str, inputs: Sequence[str], outputs: Sequence[str]) -> Markup:
    """A picture of a box with labelled arrows into it and out of it."""
    letter, pitch = 8, 24
    left, box, right = (letter * max(map(len, each)) + 40 for each in (inputs, [name], outputs))
    height = pitch * max(len(inputs), len(outputs)) + 8

    def text(words: str, x: float, y: float, anchor: str) -> Markup:
        return tag("text", words, x=x, y=y + 4, text_anchor=anchor, fill="currentColor")

    def column(labels: Sequence[str]) -> list[tuple[str, float]]:
        return [(each, height * (n + 0.5) / len(labels)) for n, each in enumerate(labels)]

    return tag(
        "svg",
        tag("rect", x=left, width=box, height=height, rx=6, fill="#4e79a7", fill_opacity=0.3),
        text(name, left + box / 2, height / 2, "middle"),
        *(text(f"{each} \N{RIGHTWARDS ARROW}", left - 2, y, "end") for each, y in column(inputs)),
        *(
            text(f"\N{RIGHTWARDS ARROW} {o}", left + box + 2, y, "start")
            for o, y in column(outputs)
        ),
        width=left + box + right,
        height=height,
        role="img",
        style="display:block;font:13px monospace",
    )
