"""The measured figures of the vision library's cores."""

from benchmarks.ledger import load
from benchmarks.markdown import ROUTED, explained, mark, routed, table
from benchmarks.vision import VITIS


def vision_gallery() -> str:
    known = load("vision")
    rows = (
        (
            f"![{core}](gallery/{core}.jpg)",
            f"`{drawn['command']}`",
            f"{cost['logic_cells']:,} cells and {cost['block_rams']} block "
            f"RAM{'s' * (cost['block_rams'] != 1)}; "
            f"{cost['fps']:.0f} frames a second at {_size(cost['command'])}{mark(cost)}",
        )
        for core, drawn in known["gallery"].items()
        for cost in [known["routed"][core]]
    )
    return explained(table(("result", "call", "cost"), rows), *known["routed"].values())


def _size(command: str) -> str:
    words = command.split()
    return "x".join(words[words.index(flag) + 1] for flag in ("--width", "--height"))


def vision_routed() -> str:
    rows = (
        (f"`{core}`{mark(e)}", _size(e["command"]), *routed(e), f"{e['fps']:.1f}")
        for core, e in load("vision")["routed"].items()
    )
    return table(("core", "frame", *ROUTED, "frames a second"), rows)


def vision_beside_vitis() -> str:
    keys = ("logic_cells", "block_rams", "multipliers")
    rows = (
        (
            name,
            f"`{VITIS[name][0]}`{mark(each)}",
            *(f"{each[k]:,} ({theirs:,})" for k, theirs in zip(keys, VITIS[name][1:], strict=True)),
        )
        for name, each in load("vision")["vitis"].items()
    )
    return table(("function", "ours", "LUTs", "block RAMs", "multipliers"), rows)


def orb_matches() -> str:
    def cell(each: dict[str, int]) -> str:
        return f"{each['correct']} of {each['matches']} ({each['correct'] / each['matches']:.1%})"

    found = load("vision")["orb"].items()
    rows = ((f"`{name}`{mark(e)}", cell(e["ours"]), cell(e["opencv"])) for name, e in found)
    return table(("scikit-image's", "ours", "OpenCV's"), rows)


FIGURES = (orb_matches, vision_gallery, vision_routed, vision_beside_vitis)
