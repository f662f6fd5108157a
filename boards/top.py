"""A board's top level: pins, PLLs and resets, round a core in its harness."""

from collections.abc import Callable
from typing import Any, NamedTuple

from amaranth.hdl import (
    ClockDomain,
    ClockSignal,
    Elaboratable,
    Instance,
    Module,
    ResetSignal,
    Signal,
)
from amaranth.lib import io
from amaranth.lib.cdc import ResetSynchronizer
from amaranth.lib.wiring import In

from rasterloom.boards.board import Board
from rasterloom.boards.harness import Harness
from rasterloom.boards.pll import Pll, pll
from rasterloom.gen.core import VideoCore
from rasterloom.gen.export.verilog import Hardware, Verilog, to_verilog
from rasterloom.gen.targets import TARGETS


class BoardTop(NamedTuple):
    """The whole design as the module `name`, and the file that puts its ports on pins."""

    name: str
    verilog: Verilog
    constraints: tuple[str, str]  # suffix and text
    clock_mhz: float


def board_top(
    board: Board,
    core: VideoCore,
    export: Callable[[VideoCore], Verilog],
    harness_for: Callable[[VideoCore, float], Harness],
) -> BoardTop:
    """`harness_for` gets the core and the MHz that the board can really give it."""
    platform, top, family = board.platform(), core.parameters.top, TARGETS[board.target].family
    platform.add_resources([*board.resources, *board.held_high])
    crystal_mhz = platform.default_clk_frequency / 1e6
    plls = [pll(f"{top}__pll", family, crystal_mhz, {"sync": core.parameters.clock})]
    harness = harness_for(core, plls[0].mhz)
    if harness.clocks:
        plls.append(pll(f"{top}__harness_pll", family, crystal_mhz, harness.clocks))

    name, inner, exported = f"{top}__board", to_verilog(harness, f"{top}__harness"), export(core)
    plan = platform.prepare(_Pins(f"{top}__harness", harness, plls, board), name)
    suffix = {"ecp5": "lpf", "ice40": "pcf"}[family]
    outer = Hardware(name).file(platform._design)
    parts = (outer.text, *(each.verilog for each in plls), inner.text, exported.text)
    sources = {f"harness.{path}": at for path, at in inner.sources.items()}
    sources |= {f"harness.core.{path}": at for path, at in exported.sources.items()}
    constraints = suffix, plan.files[f"{name}.{suffix}"]
    return BoardTop(name, Verilog("\n".join(parts), sources), constraints, plls[0].mhz)


class _Pins(Elaboratable):
    def __init__(self, module: str, harness: Harness, plls: list[Pll], board: Board) -> None:
        self._module, self._harness, self._plls, self._board = module, harness, plls, board

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        locked = Signal(len(self._plls))
        pin = platform.request(platform.default_clk, dir="-")
        crystal = pin.io  # An iCE40's PLL takes the pad itself, which only one cell can have.
        if len(self._plls) > 1:
            m.submodules.crystal = buffer = io.Buffer(io.Direction.Input, pin)
            crystal = buffer.i
        for number, each in enumerate(self._plls):
            made = (("o", port, ClockSignal(domain)) for domain, port in each.outputs.items())
            m.submodules[f"pll_{number}"] = Instance(
                each.name, *made, i_clock_in=crystal, o_locked=locked[number]
            )
            for domain in each.outputs:
                m.domains += ClockDomain(domain)
                m.submodules[f"{domain}_reset"] = ResetSynchronizer(~locked.all(), domain=domain)

        for held in self._board.held_high:
            port = platform.request(held.name, held.number, dir="-")
            m.submodules[f"{held.name}_{held.number}"] = high = io.Buffer(io.Direction.Output, port)
            m.d.comb += [high.o.eq(1), high.oe.eq(held.ios[0].dir == "o")]

        members, joined = self._harness.signature.members, self._harness.attach(m, platform)
        ports = [("i" if members[n].flow == In else "o", n, each) for n, each in joined.items()]
        for domain in ("sync", *self._harness.domains):
            prefix = f"{domain}_" * (domain != "sync")
            ports += [("i", f"{prefix}clk", ClockSignal(domain))]
            ports += [("i", f"{prefix}rst", ResetSignal(domain))]
        m.submodules.harness = Instance(self._module, *ports)
        return m
