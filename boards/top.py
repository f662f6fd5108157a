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

from rasterloom.boards import dram
from rasterloom.boards.board import Board
from rasterloom.boards.harness import Harness
from rasterloom.boards.pll import Pll, pll
from rasterloom.gen.core import Core
from rasterloom.gen.export.verilog import Hardware, Verilog, to_verilog
from rasterloom.gen.targets import TARGETS
from rasterloom.hdl.axi.top import prefixed


class BoardTop(NamedTuple):
    """The whole design as the module `name`, and the file that puts its ports on pins."""

    name: str
    verilog: Verilog
    constraints: tuple[str, str]  # suffix and text
    clock_mhz: float


def board_top(
    board: Board,
    core: Core,
    export: Callable[[Core], Verilog],
    harness_for: Callable[[Any, float], Harness],
) -> BoardTop:
    """`harness_for` gets the core and the MHz that the board can really give it."""
    platform, top, family = board.platform(), core.parameters.top, TARGETS[board.target].family
    platform.add_resources([*board.resources, *board.held_high])
    crystal_mhz = platform.default_clk_frequency / 1e6
    plls = [pll(f"{top}__pll", family, crystal_mhz, {"sync": core.parameters.clock})]
    harness = harness_for(core, plls[0].mhz)
    if harness.clocks:
        plls.append(pll(f"{top}__harness_pll", family, crystal_mhz, harness.clocks))
    controller = []
    if harness.buses and (sdram := board.sdram):
        clocks = dict.fromkeys(("memory", "shifted"), sdram.mhz)
        plls.append(pll(f"{top}__memory_pll", family, crystal_mhz, clocks, lag=dram.CLOCK_PHASE))
        has = {each.name: len(each.ios[0]) for each in platform.lookup("sdram").ios}
        widths = {pin: has[ours] for pin, ours in dram.PINS.items() if ours in has}
        controller = [dram.controller(f"{top}__memory", sdram, widths, harness.buses)]

    name, inner, exported = f"{top}__board", to_verilog(harness, f"{top}__harness"), export(core)
    plan = platform.prepare(_Pins(top, harness, plls, board), name)
    suffix = {"ecp5": "lpf", "ice40": "pcf", "gowin": "cst"}[family]
    outer = Hardware(name).file(platform._design)
    parts = (outer.text, *(each.verilog for each in plls), inner.text, exported.text, *controller)
    sources = {f"harness.{path}": at for path, at in inner.sources.items()}
    sources |= {f"harness.core.{path}": at for path, at in exported.sources.items()}
    constraints = suffix, plan.files[f"{name}.{suffix}"]
    return BoardTop(name, Verilog("\n".join(parts), sources), constraints, plls[0].mhz)


class _Pins(Elaboratable):
    def __init__(self, top: str, harness: Harness, plls: list[Pll], board: Board) -> None:
        self._top, self._harness, self._plls, self._board = top, harness, plls, board

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        locked = Signal(len(self._plls))
        pin = platform.request(platform.default_clk, dir="-")
        crystal = pin.io  # An iCE40's PLL takes the pad itself.
        if TARGETS[self._board.target].family != "ice40":
            m.submodules.crystal = buffer = io.Buffer(io.Direction.Input, pin)
            crystal = buffer.i
        resets = {"memory": Signal(name="memory_reset")}
        for number, each in enumerate(self._plls):
            made = (("o", port, ClockSignal(domain)) for domain, port in each.outputs.items())
            m.submodules[f"pll_{number}"] = Instance(
                each.name, *made, i_clock_in=crystal, o_locked=locked[number]
            )
            for domain in each.outputs:
                m.domains += ClockDomain(domain)
                reset = ~locked.all() | resets[domain] if domain in resets else ~locked.all()
                m.submodules[f"{domain}_reset"] = ResetSynchronizer(reset, domain=domain)

        for held in self._board.held_high:
            port = platform.request(held.name, held.number, dir="-")
            m.submodules[f"{held.name}_{held.number}"] = high = io.Buffer(io.Direction.Output, port)
            m.d.comb += [high.o.eq(1), high.oe.eq(held.ios[0].dir == "o")]

        members, joined = self._harness.signature.members, self._harness.attach(m, platform)
        if self._harness.buses:
            joined = {**joined, **self._memory(m, platform), "memory_reset": resets["memory"]}
        ports = [("i" if members[n].flow == In else "o", n, each) for n, each in joined.items()]
        for domain in ("sync", *self._harness.domains):
            prefix = f"{domain}_" * (domain != "sync")
            ports += [("i", f"{prefix}clk", ClockSignal(domain))]
            ports += [("i", f"{prefix}rst", ResetSignal(domain))]
        m.submodules.harness = Instance(f"{self._top}__harness", *ports)
        return m

    def _memory(self, m: Module, platform: Any) -> dict[str, Signal]:
        """Add the controller. Returns its ports to the harness."""
        m.domains.user = ClockDomain()
        m.d.comb += ClockSignal("user").eq(ClockSignal())
        m.submodules.user_reset = ResetSynchronizer(ResetSignal("memory"), domain="user")
        buses = (prefixed(name, bus.signature) for name, bus in self._harness.buses.items())
        members = {name: member for bus in buses for name, member in bus.items()}
        joined = {name: Signal(each.shape, name=name) for name, each in members.items()}
        ports = [("o" if members[n].flow == In else "i", n, each) for n, each in joined.items()]
        chip = vars(platform.request("sdram", dir="-"))
        for pin, ours in {**dram.PINS, "clk": "clk"}.items():
            ports += [("io" if pin == "dq" else "o", pin, chip[ours].io)] if ours in chip else []
        m.submodules.memory = Instance(
            f"{self._top}__memory",
            *ports,
            i_sys_clk=ClockSignal("memory"),
            i_sys_rst=ResetSignal("memory"),
            i_shifted_clk=ClockSignal("shifted"),
            i_user_clk=ClockSignal("user"),
            i_user_rst=ResetSignal("user"),
        )
        return joined
