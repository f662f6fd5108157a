"""A core's AXI4-Lite registers: identity, status, and the settings that it runs with."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.framing import FAULTS

ADDRESS_BITS = 12
_FIRST_SETTING = 0x40  # Below it is room for registers that every core has.
_SLVERR = 2

# As the subordinate sees it.
AXI_LITE = wiring.Signature(
    {
        "awaddr": In(ADDRESS_BITS),
        "awvalid": In(1),
        "awready": Out(1),
        "wdata": In(32),
        "wstrb": In(4),
        "wvalid": In(1),
        "wready": Out(1),
        "bresp": Out(2),
        "bvalid": Out(1),
        "bready": In(1),
        "araddr": In(ADDRESS_BITS),
        "arvalid": In(1),
        "arready": Out(1),
        "rdata": Out(32),
        "rresp": Out(2),
        "rvalid": Out(1),
        "rready": In(1),
    }
)


@dataclass(frozen=True)
class Setting:
    """An unsigned value that a circuit runs with. It is a constant if `values` has only one."""

    name: str
    values: range
    reset: int
    help: str


def settings_layout(settings: Sequence[Setting]) -> data.StructLayout:
    """The layout of a `settings` port, from which a datapath learns each setting's range."""
    return data.StructLayout({setting.name: setting.values for setting in settings})


@dataclass(frozen=True)
class Register:
    """One 32-bit word of the map. A write outside `values` is refused."""

    name: str
    offset: int
    access: Literal["read-only", "read-write", "write-1-to-clear"]
    reset: int
    values: range
    help: str


def register_map(settings: Sequence[Setting], identity: int) -> list[Register]:
    """The registers that every core has, then one for each setting."""
    word, faults = range(1 << 32), range(1 << len(FAULTS))
    return [
        Register("id", 0x00, "read-only", identity, word, "checksum of the core's parameters"),
        Register("status", 0x04, "write-1-to-clear", 0, word, "faults seen on the inputs"),
        Register("irq_enable", 0x08, "read-write", faults[-1], word, "status bits that raise irq"),
        Register("frames", 0x0C, "read-only", 0, word, "frames that have come out whole"),
        Register("hold", 0x10, "read-write", 0, range(2), "while 1, new settings wait"),
        *(
            Register(s.name, _FIRST_SETTING + 4 * index, "read-write", s.reset, s.values, s.help)
            for index, s in enumerate(settings)
        ),
    ]


class RegisterFile(wiring.Component):
    """Serves `register_map`, one access at a time.

    Written settings raise `pending`, and reach `settings` together on `apply`. An access to no
    register, or a write that a register cannot take, gets SLVERR and changes nothing.
    """

    bus: Any
    settings: Any
    pending: Signal
    apply: Signal
    status: Signal
    clear: Signal
    irq_enable: Signal
    frame_done: Signal

    def __init__(self, settings: Sequence[Setting], *, identity: int) -> None:
        self._settings, self._map = settings, register_map(settings, identity)
        resets = {setting.name: setting.reset for setting in settings}
        super().__init__(
            {
                "bus": Out(AXI_LITE),
                "settings": Out(settings_layout(settings), init=resets),
                "pending": Out(1),
                "apply": In(1),
                "status": In(len(FAULTS)),
                "clear": Out(len(FAULTS)),
                "irq_enable": Out(len(FAULTS), init=(1 << len(FAULTS)) - 1),
                "frame_done": In(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        frames, hold, changed = Signal(32), Signal(), Signal()
        staged = {
            s.name: Signal(range(s.values.stop), name=f"next_{s.name}", init=s.reset)
            for s in self._settings
        }
        values: dict[str, Value] = {
            "id": Const(self._map[0].reset, 32),
            "status": self.status,
            "irq_enable": self.irq_enable,
            "frames": frames,
            "hold": hold,
            **staged,
        }
        with m.If(self.frame_done):
            m.d.sync += frames.eq(frames + 1)
        with m.If(self.apply & self.pending):
            m.d.sync += [self.settings[name].eq(value) for name, value in staged.items()]
            m.d.sync += changed.eq(0)
        m.d.comb += self.pending.eq(changed & ~hold)

        word, written = self._serve(m, values)
        m.d.sync += self.clear.eq(Mux(written["status"], word, 0))
        for register in self._map:
            if register.access == "read-write":
                with m.If(written[register.name]):
                    m.d.sync += values[register.name].eq(word)
        with m.If(Cat(written[name] for name in staged).any()):
            m.d.sync += changed.eq(1)
        return m

    def _serve(self, m: Module, values: dict[str, Value]) -> tuple[Value, dict[str, Value]]:
        """Run the bus. Returns the word being written, and a strobe for each register."""
        bus = self.bus
        address, writing, word = Signal(ADDRESS_BITS - 2), Signal(), Signal(32)
        selected, written = Signal(len(self._map)), Signal(len(self._map))
        m.d.comb += bus.rdata.eq(word)
        m.d.sync += written.eq(0)
        with m.FSM():
            with m.State("idle"):
                write = bus.awvalid & bus.wvalid
                with m.If(bus.arvalid & (writing | ~write)):  # Reads and writes take turns.
                    m.d.sync += [address.eq(bus.araddr[2:]), writing.eq(0), bus.arready.eq(1)]
                    m.next = "decode"
                with m.Elif(write):
                    m.d.sync += [address.eq(bus.awaddr[2:]), writing.eq(1), bus.awready.eq(1)]
                    m.next = "decode"
            with m.State("decode"):
                m.d.sync += [bus.arready.eq(0), bus.awready.eq(0)]
                m.d.sync += selected.eq(Cat(address == each.offset // 4 for each in self._map))
                m.next = "fetch"
            with m.State("fetch"):
                present: Any = 0
                for chosen, register in zip(selected, self._map, strict=True):
                    if register.access == "write-1-to-clear":  # Bytes not written clear nothing.
                        chosen = chosen & ~writing
                    present |= Mux(chosen, values[register.name], 0)
                m.d.sync += [word.eq(present), bus.wready.eq(writing), bus.rvalid.eq(~writing)]
                m.d.sync += bus.rresp.eq(Mux(selected.any(), 0, _SLVERR))
                with m.If(writing):
                    m.next = "merge"
                with m.Else():
                    m.next = "respond"
            with m.State("merge"):
                m.d.sync += bus.wready.eq(0)
                for lane, strobe in enumerate(bus.wstrb):
                    with m.If(strobe):
                        m.d.sync += word.word_select(lane, 8).eq(bus.wdata.word_select(lane, 8))
                m.next = "check"
            with m.State("check"):
                m.d.sync += written.eq(selected & Cat(_takes(each, word) for each in self._map))
                m.next = "commit"
            with m.State("commit"):
                m.d.sync += [bus.bvalid.eq(1), bus.bresp.eq(Mux(written.any(), 0, _SLVERR))]
                m.next = "respond"
            with m.State("respond"):
                with m.If(Mux(writing, bus.bready, bus.rready)):
                    m.d.sync += [bus.bvalid.eq(0), bus.rvalid.eq(0)]
                    m.next = "idle"
        return word, {each.name: written[index] for index, each in enumerate(self._map)}


def _takes(register: Register, word: Value) -> Value:
    if register.access == "read-only":
        return Const(0)
    lo, hi = register.values[0], register.values[-1]
    width = max(hi.bit_length(), 1)
    checks = [word[width:] == 0] if width < len(word) else []
    checks += [word[:width] >= lo] if lo else []
    checks += [word[:width] <= hi] if hi < (1 << width) - 1 else []
    return Cat(checks).all()
