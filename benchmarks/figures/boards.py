"""The measured figures of board builds and the timing of ports."""

from benchmarks.ledger import load
from benchmarks.markdown import ROUTED, mark, routed, table


def board_builds() -> str:
    builds = load("boards")["builds"].items()
    rows = (
        (f"`{words}`{mark(each)}", *routed(each), f"{each['clock_mhz']:g}")
        for words, each in builds
    )
    return table(("`rasterloom build`", *ROUTED, "its clock"), rows)


def port_budgets() -> str:
    rows = (
        (f"`{design}`{mark(each)}", f"{each['fmax_mhz']:.1f}", each["input_ns"], each["output_ns"])
        for design, each in load("ports")["ports"].items()
    )
    return table(("`rasterloom synth`", "MHz", "slowest input, ns", "slowest output, ns"), rows)


def edge_costs() -> str:
    keys = "logic_cells", "flip_flops", "block_rams", "cycles_per_frame"
    rows = (
        (f"`{flags}`{mark(each)}", *(f"{each[key]:,}" for key in keys), f"{each['fmax_mhz']:.1f}")
        for flags, each in load("ports")["edges"].items()
    )
    return table(("flags", "logic cells", "flip-flops", "block RAMs", "cycles", "MHz"), rows)


FIGURES = (board_builds, port_budgets, edge_costs)
