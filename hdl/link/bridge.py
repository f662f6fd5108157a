"""Turns a pipe of bytes into a core's beats and register accesses, and back."""

import enum
from collections.abc import Mapping, Sequence
from typing import Any

from amaranth.hdl import Cat, Const, Module, Signal

from rasterloom.hdl.link.loader import WORD_BYTES, Loader, Order
from rasterloom.hdl.stream.block import StreamBlock
from rasterloom.hdl.video import VideoPort

VERSION = 1
ACCESS_BYTES, ANSWER_BYTES = 8, 4


class Kind(enum.IntEnum):
    """A message's first byte, above two bits that are `tuser` and `tlast`, or a response code."""

    HELLO = 0  # out, after reset, with the core's identity
    WRITE = 1  # in with an offset and a value; out with four bytes of no meaning
    READ = 2  # in the same; out with the value
    BEAT = 3  # in with `tdata` of every input; out, plus the output's number, with its `tdata`


class Bridge(StreamBlock):
    """Does the messages of `i` in order, on the core's `pins`. Numbers go low byte first.

    Those of the kinds in `Order` go to the `loader`.
    """

    def __init__(
        self,
        pins: Mapping[str, Signal],
        *,
        inputs: Sequence[VideoPort],
        outputs: Sequence[VideoPort],
        identity: int,
        loader: Loader | None = None,
    ) -> None:
        self._pins, self._inputs, self._outputs, self._identity = pins, inputs, outputs, identity
        self._has_bus, self._loader = "s_axil_awaddr" in pins, loader
        if loader:
            ends = {"order_": loader.i, "answer_": loader.o}
            both = ((n + each, getattr(ends[n], each)) for n in ends for each in ("valid", "ready"))
            self._pins = {**pins, **dict(both)}
        super().__init__(8, 8)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        self._obey(m)
        self._report(m)
        return m

    def _obey(self, m: Module) -> None:
        pins, beat_bits = self._pins, sum(port.data_bits for port in self._inputs)
        body = Signal(
            max(beat_bits, 8 * ACCESS_BYTES * bool(self._has_bus or self._loader)), reset_less=True
        )
        marks = Signal(2)
        kind = Signal(6)
        left = Signal(range(len(body) // 8 + 1))
        offers: dict[str, Sequence[int]] = {f"{p.prefix}_t": [Kind.BEAT] for p in self._inputs}
        m.d.comb += Cat(pins[f"{each}data"] for each in offers).eq(body[-beat_bits:])
        m.d.comb += [Cat(pins[f"{each}user"], pins[f"{each}last"]).eq(marks) for each in offers]
        if self._has_bus:
            offers |= {
                "s_axil_aw": [Kind.WRITE],
                "s_axil_w": [Kind.WRITE],
                "s_axil_ar": [Kind.READ],
            }
            m.d.comb += [pins[f"s_axil_{each}addr"].eq(body[-64:-32]) for each in ("aw", "ar")]
            m.d.comb += [pins["s_axil_wdata"].eq(body[-32:]), pins["s_axil_wstrb"].eq(-1)]
        if self._loader:
            offers["order_"] = [*Order]
            m.d.comb += self._loader.i.payload.eq(Cat(kind, body[-8 * WORD_BYTES :]))

        with m.FSM():
            with m.State("kind"):
                m.d.comb += self.i.ready.eq(1)
                m.d.sync += [Cat(marks, kind).eq(self.i.payload), left.eq(ACCESS_BYTES)]
                with m.If(self.i.payload[2:] == Kind.BEAT):
                    m.d.sync += left.eq(beat_bits // 8)
                with m.If(self.i.valid):
                    m.next = "body"
            with m.State("body"):
                m.d.comb += self.i.ready.eq(1)
                with m.If(self.i.valid):
                    m.d.sync += [body.eq(Cat(body[8:], self.i.payload)), left.eq(left - 1)]
                    with m.If(left == 1):
                        m.d.sync += [
                            pins[f"{n}valid"].eq(kind.matches(*k)) for n, k in offers.items()
                        ]
                        m.next = "offer"
            with m.State("offer"):
                for each in offers:
                    with m.If(pins[f"{each}ready"]):
                        m.d.sync += pins[f"{each}valid"].eq(0)
                with m.If(~Cat(pins[f"{each}valid"] for each in offers).any()):
                    m.next = "kind"

    def _report(self, m: Module) -> None:
        pins, messages = self._pins, {}
        if self._has_bus:
            messages["s_axil_b"] = Cat(pins["s_axil_bresp"], Const(Kind.WRITE, 6), Const(0, 32))
            messages["s_axil_r"] = Cat(
                pins["s_axil_rresp"], Const(Kind.READ, 6), pins["s_axil_rdata"]
            )
        if self._loader:
            messages["answer_"] = Cat(Const(0, 2), self._loader.o.payload)
        for number, port in enumerate(self._outputs):
            user, last, tdata = (
                pins[f"{port.prefix}_t{each}"] for each in ("user", "last", "data")
            )
            messages[f"{port.prefix}_t"] = Cat(user, last, Const(Kind.BEAT + number, 6), tdata)

        size = max(1 + ANSWER_BYTES, *(len(each) // 8 for each in messages.values()))
        unsent = Signal(8 * size, init=self._identity << 8 | Kind.HELLO << 2 | VERSION)
        left = Signal(range(size + 1), init=1 + ANSWER_BYTES)
        m.d.comb += [self.o.payload.eq(unsent), self.o.valid.eq(left != 0)]
        m.d.sync += [pins[f"{each}ready"].eq(0) for each in messages]
        with m.If(self.o.valid):
            with m.If(self.o.ready):
                m.d.sync += [unsent.eq(unsent >> 8), left.eq(left - 1)]
        for each, message in messages.items():  # It is copied now, and taken in the next cycle.
            with m.Elif(pins[f"{each}valid"]):
                m.d.sync += [
                    unsent.eq(message),
                    left.eq(len(message) // 8),
                    pins[f"{each}ready"].eq(1),
                ]
