"""LiteDRAM's controller for a board's SDRAM, as a Verilog module with AXI4 ports."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rasterloom.gen.model.cycles import MEMORIES, Memory
from rasterloom.hdl.memory import MemoryBus
from rasterloom.hdl.memory.bus import ID_BITS

# The chip's clock is so many degrees behind the controller's, as in LiteX's own board files.
CLOCK_PHASE = 90
# LiteDRAM's name for each pin, and that in amaranth-boards.
PINS = {"a": "a", "ba": "ba", "dq": "dq", "dm": "dqm", "cke": "clk_en"}
PINS |= {f"{each}_n": each for each in ("cs", "ras", "cas", "we")}
_CHANNELS = ("aw", "w", "b", "ar", "r")
_LEAST_WAIT = 16  # cycles after each command of the set-up
_USUAL_MHZ, _USUAL_BITS = 50, 16


@dataclass(frozen=True, kw_only=True)
class Sdram:
    """A `chip`, as LiteDRAM names it, on the resource `sdram` of an ECP5 board."""

    chip: str
    bits: int = _USUAL_BITS
    mhz: float = _USUAL_MHZ

    @property
    def module(self) -> Any:
        from litedram import modules  # LiteX is slow to import, and few commands need it.

        return getattr(modules, self.chip)(self.mhz * 1e6, "1:1")

    @property
    def capacity(self) -> int:
        """In bytes."""
        module = self.module
        return int(module.nbanks * module.nrows * module.ncols * self.bits // 8)

    @property
    def timing(self) -> Memory:
        """The measured one, scaled from its own width and clock."""
        usual, pace = MEMORIES["sdram"], self.mhz / _USUAL_MHZ
        rate = usual.bandwidth * pace * self.bits / _USUAL_BITS
        return usual._replace(burst=self.bits // 8, bandwidth=rate, latency=usual.latency / pace)


def controller(
    name: str, sdram: Sdram, pins: Mapping[str, int], ports: Mapping[str, MemoryBus]
) -> str:
    """The module `name`, for `pins` of so many bits, with an AXI4 subordinate for each prefix.

    The subordinates are on `user_clk`, and all else on `sys_clk`. `shifted_clk` goes to the chip on
    the pin `clk`. After `sys_rst` it sets the chip up, and commands wait meanwhile.
    """
    from litedram.core import LiteDRAMCore
    from litedram.phy import GENSDRPHY
    from litex.build.generic_platform import GenericPlatform
    from litex.build.io import DDROutput
    from litex.build.lattice.common import lattice_ecp5_trellis_special_overrides
    from litex.gen.fhdl.verilog import convert
    from migen import ClockDomain, ClockSignal, Module, Record, Signal

    m, module = Module(), sdram.module
    module.timing_settings.tREFI -= 1  # LiteDRAM rounds this up, though it is a maximum.
    domains = [ClockDomain("sys"), ClockDomain("user"), ClockDomain("shifted", reset_less=True)]
    m.clock_domains += domains
    pads, clock = Record([*pins.items()]), Signal(name_override="clk")
    for pin in pins:
        getattr(pads, pin).name_override = pin
    phy = GENSDRPHY(pads, sdram.mhz * 1e6)
    core = LiteDRAMCore(phy, module.geom_settings, module.timing_settings, sdram.mhz * 1e6)
    m.submodules += phy, core
    m.specials += DDROutput(1, 0, clock, ClockSignal("shifted"))

    ready = _set_up(m, core.dfii, phy.settings, module.timing_settings)
    ios = {clock, *pads.flatten(), *(d.clk for d in domains), *(d.rst for d in domains[:2])}
    for prefix, bus in ports.items():
        ios |= _port(m, prefix, bus, _widened(m, core.crossbar.get_port(), bus.data_bits), ready)
    overrides = lattice_ecp5_trellis_special_overrides
    made = convert(m, ios, name, GenericPlatform("", [], name=name), overrides, attr_translate={})
    code = re.sub(r"/\*.*?\*/|^\s*(//|`timescale).*?$", "", made.main_source, flags=re.S | re.M)
    code = re.sub(r"input( +wire +\S+ dq,)", r"inout\1", code)  # LiteX takes it for an input.
    waivers = "// verilator lint_save\n// verilator lint_off WIDTH\n// verilator lint_off COMBDLY\n"
    heading = "// From LiteDRAM, which is under the BSD 2-Clause License.\n"
    lines = "".join(f"{each}\n" for each in code.splitlines() if each.strip())
    return f"{heading}{waivers}{lines}// verilator lint_restore\n"


def _set_up(m: Any, injector: Any, settings: Any, timing: Any) -> Any:
    """Give the chip LiteDRAM's commands for power-up, as a processor would. Returns when done."""
    from litedram.init import get_sdram_phy_init_sequence
    from migen import Case, If, Signal

    sequence, _ = get_sdram_phy_init_sequence(settings, timing)
    waits = [max(wait, _LEAST_WAIT) for *_, wait in sequence]
    step, left = Signal(max=len(sequence) + 1), Signal(max=max(waits) + 1)
    ready, phase = Signal(), injector.ext_dfi.p0
    due: dict[int | str, list[Any]] = {}
    for number, (_, address, bank, command, _) in enumerate(sequence):
        low = (each for each in ("cs", "ras", "cas", "we") if f"COMMAND_{each.upper()}" in command)
        due[number] = [phase.address.eq(address), phase.bank.eq(bank), left.eq(waits[number])]
        due[number] += [getattr(phase, f"{each}_n").eq(0) for each in low] + [step.eq(step + 1)]
    m.comb += [injector.ext_dfi_sel.eq(~ready), phase.cke.eq(1)]
    m.sync += [getattr(phase, f"{each}_n").eq(1) for each in ("cs", "ras", "cas", "we")]
    m.sync += If(left != 0, left.eq(left - 1)).Else(Case(step, due | {"default": [ready.eq(1)]}))
    return ready


def _widened(m: Any, narrow: Any, bits: int) -> Any:
    """A native port of so many `bits`. LiteDRAM's own converter would idle once for each word."""
    from litedram.common import LiteDRAMNativePort
    from litex.soc.interconnect import stream
    from migen import Cat, If, Signal

    if not (shift := (bits // narrow.data_width).bit_length() - 1):
        return narrow
    wide, part = LiteDRAMNativePort("both", narrow.address_width - shift, bits), Signal(shift)
    m.comb += wide.cmd.connect(narrow.cmd, omit={"addr", "ready"})
    m.comb += narrow.cmd.addr.eq(Cat(part, wide.cmd.addr))
    m.comb += wide.cmd.ready.eq(narrow.cmd.ready & (part == (1 << shift) - 1))
    m.sync += If(narrow.cmd.valid & narrow.cmd.ready, part.eq(part + 1))
    for source, sink in ((wide.wdata, narrow.wdata), (narrow.rdata, wide.rdata)):
        converter = stream.StrideConverter(source.description, sink.description)
        m.submodules += converter, stream.Pipeline(source, converter, sink)
    return wide


def _port(m: Any, prefix: str, bus: MemoryBus, native: Any, ready: Any) -> set[Any]:
    """Join a `native` port to AXI4 pins on the other clock. Returns those."""
    from litedram.frontend.axi import LiteDRAMAXI2Native
    from litex.soc.interconnect import axi, stream
    from migen import Signal

    reach = native.address_width + bus.beat_bytes.bit_length() - 1
    inner = axi.AXIInterface(bus.data_bits, reach, id_width=ID_BITS)
    m.submodules += LiteDRAMAXI2Native(inner, native)
    members = bus.signature.members
    pins = {n: Signal(e.shape, name_override=f"{prefix}_{n}") for n, e in members.items()}
    for name in _CHANNELS:
        own, inward = getattr(inner, name), name not in ("b", "r")
        fields = [
            n.removeprefix(name) for n in pins if re.fullmatch(f"{name}(?!.*(ready|valid)).*", n)
        ]
        fields = [each for each in fields if hasattr(own, each)]
        layout = [(each, len(getattr(own, each))) for each in fields if each != "last"]
        domains = ("user", "sys") if inward else ("sys", "user")
        crossing = stream.ClockDomainCrossing(layout, *domains, depth=8, buffered=True)
        m.submodules += crossing
        near, far = (crossing.source, crossing.sink) if inward else (crossing.sink, crossing.source)
        for each in (*fields, "valid", "ready"):
            pairs = (
                (getattr(own, each), getattr(near, each)),
                (getattr(far, each), pins[name + each]),
            )
            for inside, outside in pairs:
                sink, source = (
                    (inside, outside) if inward != (each == "ready") else (outside, inside)
                )
                held = each in ("valid", "ready") and inside is getattr(own, each)
                m.comb += sink.eq(source & ready if held else source)
    return {*pins.values()}
