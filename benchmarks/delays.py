"""Measures each operator's delay on each family of parts, and writes gen/model/delays.json.

An operator is chained several times between two registers and routed. Its delay is that circuit's
period, less the period of a bare register, over the length of the chain.
Arguments name the classes to measure, such as gowin-8; without any, it measures all.
"""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from amaranth.hdl import Cat, ClockDomain, ClockSignal, Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from rasterloom.boards.flow import implement
from rasterloom.gen.atomic import write_files
from rasterloom.gen.export.verilog import to_verilog
from rasterloom.gen.model.technology import Delays
from rasterloom.gen.targets import TARGETS, Target
from rasterloom.gen.toolchain import tools
from rasterloom.hdl.ram import Ram

RESULTS = Path(__file__).parent.parent / "gen" / "model" / "delays.json"
CHAIN = 4
WIDTHS = (3, 5, 8, 12, 32)

Logic = Callable[[Module, list[Signal]], Value]


class Probe(wiring.Component):
    """`logic` between registers. A scrambled shift register keeps its operands from being known."""

    aclk: Signal
    result: Signal

    def __init__(self, logic: Logic, width: int) -> None:
        self._logic, self._width = logic, width
        super().__init__({"aclk": In(1), "result": Out(2 * width)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.domains.sync = ClockDomain(local=True, reset_less=True)
        m.d.comb += ClockSignal().eq(self.aclk)
        operands = [Signal(self._width, name=f"operand_{index}") for index in range(CHAIN + 1)]
        state = Cat(operands)
        m.d.sync += state.eq(Cat(~state[-1], state))
        m.d.sync += self.result.eq(self._logic(m, operands))
        return m


def register(m: Module, operands: list[Signal]) -> Value:
    return operands[0]


def tables(m: Module, operands: list[Signal]) -> Value:
    """The parity of 256 bits takes four levels of four-input tables."""
    return Cat(operands)[:256].xor()


def chained(link: Callable[[Value, Value], Value], m: Module, operands: list[Signal]) -> Value:
    value = operands[0]
    for each in operands[1:]:
        before, value = value, Signal.like(each)
        m.d.comb += value.eq(link(before, each))
    return value


# Reversed, the last bit of a sum to settle starts the next carry.
adders = partial(chained, lambda a, b: (a + b)[1:][::-1])
minima = partial(chained, lambda a, b: Mux(a < b, a, b))


def multiplier(m: Module, operands: list[Signal]) -> Value:
    """Synthesis moves no register into a multiplier if it must keep the wire between them."""
    a, b, product = (Signal(signed(n * len(operands[0])), attrs={"keep": 1}) for n in (1, 1, 2))
    m.d.comb += [a.eq(operands[0]), b.eq(operands[1]), product.eq(a * b)]
    return product


def memory(m: Module, operands: list[Signal]) -> Value:
    m.submodules.ram = ram = Ram(8, 512)
    ports = (ram.write_data, ram.write_address, ram.read_address, ram.write)
    m.d.comb += [port.eq(each) for port, each in zip(ports, operands, strict=False)]
    m.d.comb += ram.read.eq(1)
    return ram.read_data


def period(target: Target, logic: Logic, width: int) -> float:
    verilog = to_verilog(Probe(logic, width), "probe")
    report = implement(verilog, top="probe", target=target, clock_mhz=500, route=True)
    assert report.fmax_mhz is not None
    return 1000 / report.fmax_mhz


def measure(target: Target) -> Delays:
    timed = partial(period, target)
    bare = timed(register, 32)

    def each(logic: Logic, width: int, chain: int = CHAIN) -> float:
        return round((timed(logic, width) - bare) / chain, 2)

    logic = each(tables, 64)
    return Delays(
        register=round(bare, 2),
        logic=logic,
        add=[(width, each(adders, width)) for width in WIDTHS],
        # A minimum is a comparison, and then a multiplexer.
        compare=[(width, round(each(minima, width) - logic, 2)) for width in WIDTHS],
        multiply=each(multiplier, target.multipliers.width, chain=1),
        memory=each(memory, 9, chain=1),
    )


def main() -> None:
    # The last target of each timing class is its smallest part, which is the quickest to load.
    classes = {target.timing: target for target in TARGETS.values() if target.device}
    delays = json.loads(RESULTS.read_text())["delays"]
    for timing in sys.argv[1:] or classes:
        target = classes[timing]
        delays[timing] = asdict(measure(target))
        print(timing, delays[timing], flush=True)
    versions = {name: tools.require(name).version for name in ("yosys", "nextpnr-ecp5")}
    lines = ",\n".join(f"    {json.dumps(k)}: {json.dumps(v)}" for k, v in delays.items())
    head = f'"command": "make delays",\n  "tools": {json.dumps(versions)}'
    write_files({RESULTS: f'{{\n  {head},\n  "delays": {{\n{lines}\n  }}\n}}\n'.encode()})


if __name__ == "__main__":
    main()
