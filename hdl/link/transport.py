"""Makes a reliable pipe in each direction of a serial line on which bytes are spoilt and lost."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.crc.catalog import CRC32_ISO_HDLC
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.link.uart import Receiver, Transmitter
from rasterloom.hdl.ram import Ram

END, ESCAPE, ESCAPED = 0xC0, 0xDB, {0xC0: 0xDC, 0xDB: 0xDD}  # SLIP, of RFC 1055
RESET = 0x80  # in a packet's number
PACKET_BYTES = 1024
LARGEST_REQUEST = PACKET_BYTES - 8
_CRC_BYTES, _TRAILER_BYTES = 4, 3
_QUIET_BITS = 8  # An exchange ends when nothing has moved for 2 ** this cycles.


class Transport(wiring.Component):
    """Answers each sound packet, and ignores the line meanwhile.

    A request is a number, bytes for `o`, and a CRC. Its answer is bytes from `i`, how many `o`
    took, the same number, and a CRC. A request that comes twice running is done only once. With
    `RESET` in its number it first raises `reset`. `o` may withdraw a byte, to offer it again.
    """

    rx: Signal
    tx: Signal
    i: stream.Interface
    o: stream.Interface
    reset: Signal

    def __init__(self, divisor: int) -> None:
        self._receiver, self._transmitter = Receiver(divisor), Transmitter(divisor)
        self._request, self._answer = Ram(8, PACKET_BYTES), Ram(8, PACKET_BYTES)
        self._crc: Any = CRC32_ISO_HDLC(data_width=8).create()
        pipe, line = stream.Signature(8), {"rx": In(1, init=1), "tx": Out(1, init=1)}
        super().__init__({**line, "i": In(pipe), "o": Out(pipe), "reset": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m, request, answer, crc = Module(), self._request, self._answer, self._crc
        for name in ("receiver", "transmitter", "request", "answer", "crc"):
            m.submodules[name] = getattr(self, f"_{name}")
        m.d.comb += [self._receiver.rx.eq(self.rx), self.tx.eq(self._transmitter.tx)]
        byte, arrived, ended = self._unescape(m)
        send, closing = self._escape(m)

        length, taken, filled, sent = (
            Signal(range(PACKET_BYTES), name=n) for n in ("length", "taken", "filled", "sent")
        )
        number = Signal(8)
        previous = Signal(8, init=RESET)
        fetched = Signal()
        quiet = Signal(_QUIET_BITS + 1)
        trailer = Signal(8 * _TRAILER_BYTES)
        count = Signal(2)
        m.d.comb += [request.read.eq(1), request.read_address.eq(taken + 1), answer.read.eq(1)]
        m.d.comb += [request.write_address.eq(length), request.write_data.eq(byte)]
        m.d.comb += [answer.write_address.eq(filled), answer.read_address.eq(sent)]
        m.d.sync += [crc.start.eq(0), crc.valid.eq(0), fetched.eq(1), quiet.eq(quiet + 1)]
        with m.If(answer.write):
            m.d.sync += filled.eq(filled + 1)

        with m.FSM():
            with m.State("clear"):
                m.d.sync += [length.eq(0), taken.eq(0), sent.eq(0), crc.start.eq(1)]
                m.next = "receive"
            with m.State("receive"):
                m.d.comb += request.write.eq(arrived)
                m.d.sync += [crc.valid.eq(arrived), crc.data.eq(byte), quiet.eq(0)]
                with m.If(arrived):
                    m.d.sync += length.eq(length + 1)
                    with m.If(length == 0):
                        m.d.sync += number.eq(byte)
                with m.If(ended):
                    m.d.sync += length.eq(length - 1 - _CRC_BYTES)
                    with m.If(~crc.match_detected | (length <= _CRC_BYTES)):
                        m.next = "clear"
                    with m.Elif((number == previous) & ~number[-1]):
                        m.next = "open"
                    with m.Else():
                        m.d.sync += [previous.eq(number), filled.eq(0), self.reset.eq(number[-1])]
                        m.next = "reset"
            with m.State("reset"):
                with m.If(quiet[3]):
                    m.d.sync += self.reset.eq(0)
                    m.next = "exchange"
            with m.State("exchange"):
                with m.If(self.o.valid & self.o.ready):
                    m.d.sync += [
                        self.o.valid.eq(0),
                        taken.eq(taken + 1),
                        fetched.eq(0),
                        quiet.eq(0),
                    ]
                with m.Elif(fetched):
                    m.d.sync += [
                        self.o.valid.eq(taken != length),
                        self.o.payload.eq(request.read_data),
                    ]
                m.d.comb += answer.write.eq(self.i.valid & self.i.ready)
                m.d.comb += answer.write_data.eq(self.i.payload)
                m.d.sync += self.i.ready.eq(filled < LARGEST_REQUEST)
                with m.If(answer.write):
                    m.d.sync += quiet.eq(0)
                with m.If(quiet[-1]):
                    m.d.sync += [self.o.valid.eq(0), self.i.ready.eq(0)]
                    m.next = "count"
            with m.State("count"):
                m.d.sync += [trailer[:16].eq(taken), trailer[16:].eq(number), count.eq(1)]
                m.next = "finish"
            with m.State("finish"):
                m.d.comb += [answer.write.eq(1), answer.write_data.eq(trailer)]
                m.d.sync += [trailer.eq(trailer >> 8), count.eq(count + 1)]
                with m.If(count == _TRAILER_BYTES):
                    m.next = "open"
            with m.State("open"):
                m.d.sync += [send.valid.eq(1), closing.eq(1), crc.start.eq(1), count.eq(0)]
                m.next = "send"
            with m.State("send"):  # A byte takes long enough for the RAM and the CRC to settle.
                with m.If(send.ready):
                    m.d.sync += closing.eq(0)
                    m.next = "next"
            with m.State("next"):
                m.d.sync += [send.valid.eq(1), crc.data.eq(answer.read_data)]
                with m.If(sent != filled):
                    m.d.sync += [
                        send.payload.eq(answer.read_data),
                        crc.valid.eq(1),
                        sent.eq(sent + 1),
                    ]
                    m.next = "send"
                with m.Else():
                    m.d.sync += [
                        send.payload.eq(crc.crc.word_select(count, 8)),
                        count.eq(count + 1),
                    ]
                    with m.If(count == _CRC_BYTES - 1):
                        m.next = "last"
                    with m.Else():
                        m.next = "send"
            with m.State("last"):
                with m.If(~send.valid):
                    m.d.sync += [send.valid.eq(1), closing.eq(1)]
                    m.next = "clear"
        return m

    def _unescape(self, m: Module) -> tuple[Signal, Signal, Signal]:
        """A packet's bytes, a pulse with each, and a pulse at its end."""
        raw = self._receiver.byte
        byte = Signal(8)
        arrived = Signal()
        ended = Signal()
        escaped = Signal()
        m.d.sync += byte.eq(Mux(escaped, Mux(raw == ESCAPED[END], END, ESCAPE), raw))
        m.d.sync += arrived.eq(self._receiver.valid & ~raw.matches(END, ESCAPE))
        m.d.sync += ended.eq(self._receiver.valid & (raw == END))
        with m.If(self._receiver.valid):
            m.d.sync += escaped.eq(raw == ESCAPE)
        return byte, arrived, ended

    def _escape(self, m: Module) -> tuple[Any, Signal]:
        """Bytes to send, as a stream that lowers its own `valid`. The flag sends `END`."""
        send: Any = stream.Signature(8).create()
        line = self._transmitter.i
        closing = Signal()
        escaped = Signal()
        special = send.payload.matches(END, ESCAPE) & ~closing
        second = Mux(send.payload == END, ESCAPED[END], ESCAPED[ESCAPE])
        m.d.comb += [line.valid.eq(send.valid), send.ready.eq(line.ready & (escaped | ~special))]
        m.d.comb += line.payload.eq(
            Mux(closing, END, Mux(special, Mux(escaped, second, ESCAPE), send.payload))
        )
        with m.If(line.valid & line.ready):
            m.d.sync += [escaped.eq(~send.ready), send.valid.eq(~send.ready)]
        return send, closing
