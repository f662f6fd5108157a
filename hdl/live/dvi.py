"""A DVI 1.0 transmitter for 640x480 at about 60 Hz."""

from typing import Any, NamedTuple

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out

PIXEL_MHZ = 25  # The standard's 25.175 is not to be had from common crystals.
SERIAL_MHZ = 5 * PIXEL_MHZ

# In the order of DVI's channels.
COLOUR = data.StructLayout({"blue": 8, "green": 8, "red": 8})

_CONTROL = (0b1101010100, 0b0010101011, 0b0101010100, 0b1010101011)
_CLOCK = 0b0000011111


class Timing(NamedTuple):
    """Along one side, in the order in which they come."""

    active: int
    front_porch: int
    sync: int
    back_porch: int

    def syncing(self, position: Value) -> Value:
        start = self.active + self.front_porch
        return (position >= start) & (position < start + self.sync)


ROWS, COLUMNS = Timing(480, 10, 2, 33), Timing(640, 16, 96, 48)


class Transmitter(wiring.Component):
    """Scans the screen in the domain `pixel`, and wants each `colour` `latency` cycles later.

    `line_ends` and `frame_ends` mark the scan's last place, blanking included. `bits` has two for
    each of the three channels and the clock, first in time lowest, in the domain `serial`. Both
    clocks must come from one crystal, in any phase, and `serial` must leave reset first.
    """

    line_ends: Signal
    frame_ends: Signal
    colour: Any
    bits: Any

    def __init__(self, *, latency: int) -> None:
        self._latency = latency
        super().__init__(
            {
                "line_ends": Out(1),
                "frame_ends": Out(1),
                "colour": In(COLOUR),
                "bits": Out(data.ArrayLayout(2, 4)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        x = Signal(range(sum(COLUMNS)))
        y = Signal(range(sum(ROWS)))
        m.d.comb += self.line_ends.eq(x == sum(COLUMNS) - 1)
        m.d.comb += self.frame_ends.eq(self.line_ends & (y == sum(ROWS) - 1))
        m.d.pixel += x.eq(Mux(self.line_ends, 0, x + 1))
        with m.If(self.line_ends):
            m.d.pixel += y.eq(Mux(self.frame_ends, 0, y + 1))

        # In this mode both syncs are active low.
        flags: Value = Cat(~COLUMNS.syncing(x), ~ROWS.syncing(y))
        flags = Cat(flags, (x < COLUMNS.active) & (y < ROWS.active))
        for _ in range(self._latency):
            earlier, flags = flags, Signal(3, name="flags")
            m.d.pixel += flags.eq(earlier)
        words = [
            _encode(m, self.colour[name], control=flags[:2] if n == 0 else 0, active=flags[2])
            for n, name in enumerate(COLOUR.members)
        ]
        self._serialise(m, [*words, Const(_CLOCK, 10)])
        return m

    def _serialise(self, m: Module, words: list[Value]) -> None:
        """The words hold for five fast cycles. They are taken in the middle of that time."""
        begun = Signal()
        seen = Signal()
        turn = Signal(4)
        # Taking the phase only once keeps a doubtful sample from making a word short or long.
        m.d.pixel += begun.eq(1)
        m.submodules.phase = FFSynchronizer(begun, seen, o_domain="serial")
        load = seen & ~turn.any()
        m.d.serial += turn.eq(Cat(load, turn))
        for word, bits in zip(words, self.bits, strict=True):
            shifting = Signal(10, reset_less=True)
            m.d.serial += shifting.eq(Mux(load, word, shifting >> 2))
            m.d.comb += bits.eq(shifting)


def _ones(word: Value) -> Any:
    return sum(word[bit] for bit in range(len(word)))


def _encode(m: Module, byte: Value, *, control: Any, active: Value) -> Signal:
    """TMDS, a cycle late: `byte` with fewer transitions, inverted if that helps the balance."""
    use_xor = Signal()
    m.d.comb += use_xor.eq(_ones(byte[1:]) < 4)
    calm = Signal(8)
    m.d.comb += calm.eq(Cat(byte[: n + 1].xor() ^ (~use_xor & n % 2) for n in range(8)))

    # Both count half of how many more ones than zeros there are.
    excess = Signal(signed(4))
    balance = Signal(signed(5))
    m.d.comb += excess.eq(_ones(calm) - 4)
    invert = Mux((balance == 0) | (excess == 0), ~use_xor, (balance < 0) == (excess < 0))

    word = Signal(10)
    with m.If(active):
        m.d.pixel += word.eq(Cat(Mux(invert, ~calm, calm), use_xor, invert))
        m.d.pixel += balance.eq(balance + Mux(invert, use_xor - excess, excess - ~use_xor))
    with m.Else():
        m.d.pixel += word.eq(Cat(Const(each, 10) for each in _CONTROL).word_select(control, 10))
        m.d.pixel += balance.eq(0)
    return word
