"""How a network's flows lie in wires, and in off-chip memory."""

from collections.abc import Sequence
from typing import Any

from amaranth.lib import data

from rasterloom.gen.backends.amaranth.chaining import needs_of, numbered
from rasterloom.gen.backends.amaranth.network import gather
from rasterloom.gen.backends.amaranth.offchip import Need
from rasterloom.gen.errors import InputError
from rasterloom.gen.ir import Expr, Range
from rasterloom.gen.ir.graph import Node, Op
from rasterloom.gen.ir.records import layout_of
from rasterloom.gen.passes.dataflow import Dataflow, Flow
from rasterloom.hdl.memory.frames import element_of
from rasterloom.hdl.video import beats_of, video


def pixel_for(ranges: Sequence[Range]) -> Any:
    """Each field also holds zero, as a lane beyond a line's end does, and has at least one bit."""
    wide = (Range(min(lo, 0), max(hi, 1)) for lo, hi in ranges or [Range(0, 1)])
    return layout_of(numbered([Expr(Node(Op.INPUT, (), each)) for each in wide]))


def flow_layout(flow: Flow) -> data.StructLayout:
    return video(pixel_for(flow.ranges), flow.lanes)


def needs(plan: Dataflow) -> list[Need]:
    """What it keeps in off-chip memory."""
    islands = (step.subject for step in plan.steps if step.kind == "island")
    found = [need for each in islands for need in needs_of(each.roots)]
    if len({(each.stage, bool(each.aside)) for each in found}) < len(found):
        raise InputError("two islands would each need this coarse_to_fine(); store its result once")
    for step in (each for each in plan.steps if each.off_chip):
        flow, taps = step.ins[-1], 4 if step.kind == "gather" and step.subject.square else 1
        pixel = pixel_for([each for each in flow.ranges for _ in range(taps)])
        height, width = flow.largest
        if step.kind == "gather":  # Its rows are whole lines of the cache.
            line = max(gather.LONGEST_LINE * 8 // element_of(pixel).storage, 1)
            width = beats_of(width, line) * line
        found.append(Need(step, 0, pixel, flow.lanes, (height, width)))
    return found
