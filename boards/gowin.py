"""The timing of the Gowin cells that nextpnr leaves untimed.

nextpnr 0.11 has no delay for a table of under four inputs, for the tables that it puts in front of
flip-flops after routing, for a block RAM's second port, or for a multiplier. It ignores every path
through one of those. The delays here are Apicula's for a GW2A-18 of grade C8, as are nextpnr's own.
"""

import re
from collections.abc import Collection

from rasterloom.boards.timing import Pin, TimingGraph

_TABLE_NS = {"I0": 0.549, "I1": 0.57, "I2": 0.462, "I3": 0.371}
_RAM_CLOCK_TO_OUT, _RAM_SETUP = 2.26, 0.087
# Apicula has none, so this is an ECP5's of the fastest grade. Yosys leaves its registers unused.
_MULTIPLIER_NS = 3.1


def time_cell(graph: TimingGraph, cell: str, kind: str, pins: Collection[str]) -> None:
    """Put the paths between the `pins` of `cell` into `graph`, unless they are there."""

    def matching(pattern: str) -> list[Pin]:
        return [Pin(cell, each) for each in pins if re.fullmatch(pattern, each)]

    if re.fullmatch(r"LUT\d", kind):
        for pin in matching(r"I\d"):
            graph.arcs[Pin(cell, "F")].setdefault(pin, _TABLE_NS[pin.name])
    elif re.fullmatch(r"(SP|SDP|DP|pROM|ROM)(X9)?B?", kind):
        for pin in matching(r"DO[AB]?\d+"):
            graph.clock_to_out.setdefault(pin, _RAM_CLOCK_TO_OUT)
        for pin in matching(r"(DI|AD|CE|WRE|BLKSEL)[AB]?\d*"):
            graph.setup.setdefault(pin, _RAM_SETUP)
    elif kind.startswith("MULT"):
        product = Pin(cell, "product")
        graph.arcs[product] |= dict.fromkeys(matching(r"[AB]\d+"), _MULTIPLIER_NS)
        for pin in matching(r"DOUT\d+"):
            graph.arcs[pin][product] = 0.0
