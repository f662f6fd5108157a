"""A core's AXI4-Lite registers: identity, status, and the settings that it runs with."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import pairwise
from operator import or_
from typing import Any, NamedTuple

from amaranth.hdl import Cat, Const, Module, Mux, Shape, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.axi import SLVERR, axi_lite
from rasterloom.hdl.axi.bank import Bank
from rasterloom.hdl.axi.results import Result
from rasterloom.hdl.axi.settings import (
    DROPPED_BEATS,
    ENABLE,
    FIRST_SETTING,
    START,
    Register,
    Setting,
    address_bits,
    settings_layout,
)


class _Access(NamedTuple):
    """The access in hand. By register, a write is `accepted` until it is `written`, in one cycle.

    While it `leaves_shadows` alone, they may be copied.
    """

    address: Value
    word: Value
    accepted: dict[str, Value]
    written: dict[str, Value]
    leaves_shadows: Value


class RegisterFile(wiring.Component):
    """Serves the `register_map` of some settings, one access at a time.

    The bus writes shadow registers, and `settings` has the active ones. New values are `pending`
    from the cycle after the write's response. When `apply` allows, all are copied together: the
    file `applies` them, and is then `loading`, for a cycle or for a cycle a word of an array.

        cycle               1      2        3       4        5
        bus                     response
        changing          ####   #####    #####   #####
        pending                           #####   #####
        applies                                   #####
        loading                                            #####

    A setting's shadow changes only after the response. So earlier writes can be applied alone,
    however long the master leaves that response waiting.

    An access to no register, or a write that a register cannot take, gets SLVERR and changes
    nothing. `started` and `enabled` are the values of the registers `start` and `enable`, and
    `dropped_beats` adds up `dropped`, which has at most one beat a cycle from each of the `inputs`.
    The `results` and the `counts` serve the read-only registers of their names.
    """

    bus: Any
    settings: Any
    changing: Signal
    pending: Signal
    applies: Signal
    loading: Signal
    apply: Signal
    status: Signal
    clear: Signal
    irq_enable: Signal
    frame_done: Signal
    dropped: Signal
    started: Signal
    enabled: Signal

    def __init__(
        self,
        registers: Sequence[Register],
        settings: Sequence[Setting],
        *,
        inputs: int = 0,
        results: Mapping[str, Result] = {},
        counts: Mapping[str, Value] = {},
    ) -> None:
        self._results, self._counts = results, counts
        self._map, by_name = registers, {each.name: each for each in registers}
        [faults] = by_name["irq_enable"].resets
        self._banks = {s.name: Bank(s) for s in settings if isinstance(s.reset, tuple)}
        self._singles = [s for s in settings if s.name not in self._banks]
        super().__init__(
            {
                "bus": Out(axi_lite(address_bits(self._map))),
                "settings": Out(settings_layout(settings)),
                "changing": Out(1),
                "pending": Out(1),
                "applies": Out(1),
                "loading": Out(1),
                "apply": In(1),
                "status": In(faults.bit_length()),
                "clear": Out(faults.bit_length()),
                "irq_enable": Out(faults.bit_length(), init=faults),
                "frame_done": In(1),
                "dropped": In(range(inputs + 1)),
                "started": Out(1),
                "enabled": Out(1, init=all(each.offset != ENABLE for each in registers)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        hold = Signal()
        changed = Signal()
        applying = Signal()
        events = {"frames": self.frame_done}
        events |= {each.name: self.dropped for each in self._map if each.offset == DROPPED_BEATS}
        count, absent = _counters(m, events)
        values: dict[str, Value] = {
            "id": Const(self._map[0].resets[0], 32),
            "status": self.status,
            "irq_enable": self.irq_enable,
            **dict.fromkeys(events, count),
            "hold": hold,
            **self._counts,
        }
        extras = {START: self.started, ENABLE: self.enabled}
        values |= {each.name: extras[each.offset] for each in self._map if each.offset in extras}
        for each in self._singles:
            values[each.name], active = _staged(m, each, applying)
            m.d.comb += self.settings[each.name].eq(active)
        values |= {name: bank.read_data for name, bank in self._banks.items()}
        values |= {name: result.read_data for name, result in self._results.items()}

        busy = applying | Cat(bank.busy for bank in self._banks.values()).any()
        m.d.comb += [self.pending.eq(changed & ~hold), self.loading.eq(busy)]
        due = self.pending & self.apply
        access = self._serve(m, values, absent, busy=busy, stay_idle=due)
        address, word, written = access.address, access.word, access.written
        m.d.comb += self.applies.eq(access.leaves_shadows & due & ~busy)
        m.d.sync += applying.eq(self.applies)

        changes = Cat(access.accepted[name] for name, _ in self.settings.shape()).any()
        holds = Mux(access.accepted["hold"], word[0], hold)
        m.d.comb += self.changing.eq(self.pending | (changed | changes) & ~holds)
        responded = self.bus.bvalid & self.bus.bready
        m.d.sync += changed.eq(changed & ~self.applies | changes & responded)
        with m.If(responded):
            m.d.sync += hold.eq(holds)

        m.d.sync += self.clear.eq(Mux(written["status"], word, 0))
        for register in self._map:
            name = register.name
            if result := self._results.get(name):
                m.d.comb += result.index.eq(address[: register.index_bits])
            elif bank := self._banks.get(name):
                m.submodules[f"{name}_bank"] = bank
                m.d.comb += [bank.index.eq(address), bank.write.eq(written[name])]
                m.d.comb += [bank.write_data.eq(word), bank.load.eq(applying)]
                m.d.comb += self.settings[name].eq(bank.values)
            elif register.access == "read-write" and len(register.values) > 1 and name != "hold":
                with m.If(written[name]):
                    m.d.sync += values[name].eq(word)
            elif register.access == "write-1-to-set":
                m.d.sync += self.started.eq(
                    ~self.frame_done & (self.started | written[name] & word[0])
                )
        return m

    def _serve(
        self,
        m: Module,
        values: dict[str, Value],
        absent: dict[str, Value],
        *,
        busy: Value,
        stay_idle: Value,
    ) -> _Access:
        """Run the bus. The shadows may not be touched while they are `busy`.

        A read waits while its value will be `absent` in the next cycle.
        """
        bus = self.bus
        address = Signal(len(bus.awaddr) - 2)
        writing = Signal()
        word = Signal(32)
        selected = Signal(len(self._map))
        accepted = Signal(len(self._map))
        written = Signal.like(accepted)  # common ones
        committed = Signal.like(accepted)  # settings
        chosen = {each.name: selected[index] for index, each in enumerate(self._map)}
        shadows = Cat(Const(each.offset >= FIRST_SETTING) for each in self._map)
        m.d.comb += bus.rdata.eq(word)
        m.d.sync += committed.eq(0)
        latency = max((bank.latency for bank in self._banks.values()), default=2)
        waits = ["wait", "wait longer"][: latency - 1]  # for a bank's RAM
        with m.FSM() as fsm:
            with m.State("idle"):
                write, free = bus.awvalid & bus.wvalid, ~(busy | stay_idle)
                with m.If(free & bus.arvalid & (writing | ~write)):  # Reads and writes take turns.
                    m.d.sync += [writing.eq(0), bus.arready.eq(1)]
                    m.next = "accept"
                with m.Elif(free & write):
                    m.d.sync += [writing.eq(1), bus.awready.eq(1)]
                    m.next = "accept"
            with m.State("accept"):
                m.d.sync += [bus.arready.eq(0), bus.awready.eq(0)]
                m.d.sync += address.eq(Mux(writing, bus.awaddr, bus.araddr)[2:])
                m.next = "decode"
            with m.State("decode"):
                m.d.sync += selected.eq(Cat(_selects(each, address) for each in self._map))
                m.next = waits[0]
            for state, following in pairwise([*waits, "fetch"]):
                with m.State(state), m.If(~Cat(chosen[n] & absent[n] for n in absent).any()):
                    m.next = following
            with m.State("fetch"):
                sources: dict[int, tuple[Value, Any]] = {}  # Counters share one.
                for register in self._map:
                    value, wanted = values[register.name], chosen[register.name]
                    if register.access.startswith("write-1"):  # Bytes not written do nothing.
                        wanted = wanted & ~writing
                    sources[id(value)] = value, sources.get(id(value), (value, 0))[1] | wanted
                present = reduce(or_, (Mux(wanted, value, 0) for value, wanted in sources.values()))
                m.d.sync += [word.eq(present), bus.wready.eq(writing), bus.rvalid.eq(~writing)]
                m.d.sync += bus.rresp.eq(Mux(selected.any(), 0, SLVERR))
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
                m.d.sync += accepted.eq(selected & Cat(_takes(each, word) for each in self._map))
                m.next = "answer"
            with m.State("answer"):
                m.d.comb += written.eq(accepted & ~shadows)
                m.d.sync += [bus.bvalid.eq(1), bus.bresp.eq(Mux(accepted.any(), 0, SLVERR))]
                m.next = "respond"
            with m.State("respond"):
                with m.If(Mux(writing, bus.bready, bus.rready)):
                    m.d.sync += [bus.bvalid.eq(0), bus.rvalid.eq(0)]
                    m.next = "commit"
            with m.State("commit"):
                with m.If(~busy):
                    m.d.sync += [committed.eq(accepted & shadows), accepted.eq(0)]
                    m.next = "idle"
        names = [each.name for each in self._map]
        return _Access(
            address,
            word,
            accepted=dict(zip(names, accepted, strict=True)),
            written=dict(zip(names, written | committed, strict=True)),
            leaves_shadows=fsm.ongoing("idle") | fsm.ongoing("respond"),
        )


def _counters(m: Module, events: dict[str, Signal]) -> tuple[Value, dict[str, Value]]:
    """The sums of one or two `events`. Two take turns at one adder, and at the one output.

    Returns that output, and for each name whether the other will be there in the next cycle.
    """
    count = Signal(32)
    if len(events) == 1:
        m.d.sync += count.eq(count + sum(events.values()))
        return count, {}
    (first, a), (second, b) = events.items()
    resting = Signal(32)
    second_rests = Signal()
    missed = Signal.like(b if len(b) > len(a) else a)  # an event in its counter's other cycle
    gain = Signal(len(missed) + 1)
    m.d.sync += [second_rests.eq(~second_rests), missed.eq(Mux(second_rests, b, a))]
    m.d.sync += gain.eq(missed + Mux(second_rests, a, b))
    m.d.sync += [count.eq(resting + gain), resting.eq(count)]
    return count, {first: second_rests, second: ~second_rests}


def _staged(m: Module, setting: Setting, applying: Value) -> tuple[Value, Value]:
    """The shadow register, which the bus sees, and the active one."""
    assert isinstance(setting.reset, int)
    if len(setting.values) == 1:
        return Const(setting.reset, setting.values), Const(setting.reset, setting.values)
    written = Signal(setting.values, name=f"next_{setting.name}", init=setting.reset)
    active = Signal.like(written, name=setting.name)
    with m.If(applying):
        m.d.sync += active.eq(written)
    return written, active


def _selects(register: Register, address: Value) -> Value:
    bits, count = register.index_bits, len(register.resets)
    inside = address[:bits] < count if count < 1 << bits else 1
    return (address[bits:] == register.offset >> 2 + bits) & inside


def _takes(register: Register, word: Value) -> Value:
    if register.access == "read-only":
        return Const(0)
    lo, hi = register.values[0], register.values[-1]
    shape = Shape.cast(range(lo, hi + 1))
    low, high = word[: max(shape.width, 1)], word[max(shape.width, 1) :]
    least = -(1 << len(low) - 1) if shape.signed else 0
    value, extension = (low.as_signed(), low[-1].replicate(len(high))) if shape.signed else (low, 0)
    checks = [high == extension] if len(high) else []
    if (step := register.values.step) > 1:  # a power of two
        checks.append(word[: step.bit_length() - 1] == 0)
        hi += step - 1
    checks += [value >= lo] if lo > least else []
    checks += [value <= hi] if hi < least + (1 << len(low)) - 1 else []
    return Cat(checks).all()
