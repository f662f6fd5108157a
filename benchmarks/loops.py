"""Routes small recurrences alone, each at the highest clock that the scheduler accepts for it."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from amaranth.hdl import Cat, ClockDomain, ClockSignal, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from benchmarks.ledger import Figure, verilog_hash
from rasterloom.boards.flow import implement
from rasterloom.gen import ir
from rasterloom.gen.backends.amaranth.pipeline import Pipeline
from rasterloom.gen.export.verilog import Verilog, to_verilog
from rasterloom.gen.ir import Expr, Range
from rasterloom.gen.ir.graph import Axis
from rasterloom.gen.ir.lanes import as_lanes, gather, lane_of
from rasterloom.gen.passes.retiming import SlowLoopError
from rasterloom.gen.targets import TARGETS, Target

BITS = 32
DEVICES = {"ecp5-25f": "ECP5-25F", "ice40-hx8k": "iCE40HX8K"}


def recurrence(step: Callable[[Expr, Expr], Expr], bits: int, interval: int, x: Expr) -> Expr:
    loop = ir.Loop(Range.of_bits(bits), interval=interval, strict=True)
    before = ir.where(x.bits(BITS - 3, 3) == 0, 0, loop.previous)
    return loop.close(step(before, x.wrap(bits)).wrap(bits))


def diffused(error: Expr, x: Expr) -> Expr:
    wanted = x.wrap(8) + (7 * error.wrap(9, signed=True) >> 4)
    return wanted - ir.where(wanted > 127, 255, 0)


def path(lanes: int, interval: int, x: Expr) -> Expr:
    """Semi-global matching along a row."""
    d = Axis("d", lanes)
    loop = ir.Loop(Range(0, 63), interval=interval, axes=(d,), strict=True)
    stay = loop.previous
    floor = ir.minimum(*(lane_of(stay, d, n) for n in range(lanes)))
    lower, upper = (
        gather([(stay, (n + by) % lanes) for n in range(lanes)], along=d, onto=d) for by in (-1, 1)
    )
    best = ir.minimum(stay, ir.minimum(lower, upper) + 3, floor + 20)
    loop.close((as_lanes([x.bits(n, 4) for n in range(lanes)], d) + best - floor).wrap(6))
    return floor


LOOPS: dict[str, Callable[[Expr], Expr]] = {
    "sum, 8 bits": partial(recurrence, lambda s, x: s + x, 8, 1),
    "sum, 32 bits": partial(recurrence, lambda s, x: s + x, 32, 1),
    "maximum, 8 bits": partial(recurrence, ir.maximum, 8, 1),
    "maximum, 32 bits": partial(recurrence, ir.maximum, 32, 1),
    "saturating sum": partial(recurrence, lambda s, x: (s + x).saturate(0, 50000), 16, 1),
    "blur": partial(recurrence, lambda s, x: s + (x - s >> 3), 16, 1),
    "blur by 11/16": partial(recurrence, lambda s, x: 11 * s + 5 * x >> 4, 12, 1),
    "product": partial(recurrence, lambda s, x: (s * x >> 12) + x, 12, 1),
    "product, distance 3": partial(recurrence, lambda s, x: (s * x >> 12) + x, 12, 3),
    "error diffusion": partial(recurrence, diffused, 9, 1),
    "error diffusion, distance 2": partial(recurrence, diffused, 9, 2),
    "path of 4": partial(path, 4, 1),
    "path of 4, distance 3": partial(path, 4, 3),
    "path of 8, distance 3": partial(path, 8, 3),
    "path of 16": partial(path, 16, 1),
    "path of 16, distance 2": partial(path, 16, 2),
    "path of 16, distance 4": partial(path, 16, 4),
}


class Probe(wiring.Component):
    """A pipeline whose beats, bubbles and reset come from a scrambled shift register."""

    aclk: Signal
    result: Signal

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        super().__init__({"aclk": In(1), "result": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.domains.sync = domain = ClockDomain(local=True)
        m.submodules.pipeline = pipeline = self._pipeline
        state = Signal(BITS + 2, reset_less=True)
        m.d.sync += state.eq(Cat(~state[-1], state))
        m.d.comb += [ClockSignal().eq(self.aclk), pipeline.o.ready.eq(1)]
        m.d.comb += Cat(pipeline.i.payload, pipeline.i.valid, domain.rst).eq(state)
        m.d.sync += self.result.eq(pipeline.o.payload.xor())
        return m


def fastest(function: Callable[[Expr], Expr], target: Target) -> tuple[int, Pipeline]:
    """The highest clock that the scheduler accepts, and what it builds for that."""

    def built(clock: int) -> Pipeline:
        return Pipeline(lambda x, _: function(x), BITS, technology=target.technology(clock))

    try:
        return 999, built(999)
    except SlowLoopError as refusal:
        clock = int(str(refusal).rpartition(" ")[2])
    return clock, built(clock)


@cache
def scheduled(name: str, target: str) -> tuple[int, Verilog]:
    """The clock of `fastest`, and the Verilog of its probe."""
    clock, pipeline = fastest(LOOPS[name], TARGETS[target])
    return clock, to_verilog(Probe(pipeline), "probe")


def routed(name: str, target: str) -> dict[str, Any]:
    clock, verilog = scheduled(name, target)
    report = implement(verilog, top="probe", target=TARGETS[target], clock_mhz=clock, route=True)
    return {"accepted_mhz": clock, "fmax_mhz": report.fmax_mhz}


def hash_of_probe(name: str, target: str) -> str:
    """With the clock, which may move while the registers stay."""
    clock, verilog = scheduled(name, target)
    return verilog_hash(f"{clock} {verilog.text}")


FIGURES = tuple(
    Figure(part, name, partial(routed, name, part), [name], partial(hash_of_probe, target=part))
    for part in DEVICES
    for name in LOOPS
)
