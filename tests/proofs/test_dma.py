"""The blocks for DMA keep their promises, whatever comes and for ever.

Frames are 3x3 or 3x1 bytes in words of two: lines start anywhere, and the last is short. No block
looks at the pixels, so one frame of known pixels stands for all. Queues are stand-ins of two words.
"""

from dataclasses import replace

import numpy as np
from amaranth.hdl import Array, Cat, Const, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.axi.settings import Setting, settings_layout
from rasterloom.hdl.dma import rows, splitter, transfers
from rasterloom.hdl.dma.edge import Edge, packed
from rasterloom.hdl.dma.packer import Packer
from rasterloom.hdl.dma.streamed import PlainShell
from rasterloom.hdl.dma.unpacker import Unpacker
from rasterloom.hdl.memory import MemoryBus
from rasterloom.hdl.video import video
from rasterloom.sim.beats import to_beats
from tests.proofs.parts import SINK, SOURCE, Register, ShortQueue, holds
from tests.proofs.proving import proving

OUTSIDE = [replace(packed(port, 16), plain=True) for port in (SOURCE, SINK)]
SQUARE = np.array([[1, 2, 3], [3, 1, 2], [2, 1, 3]])
COLUMN = SQUARE[:, :1]  # for the proofs that follow pixels through, which take far longer


def words_of(frame):
    beats = to_beats(frame[..., None], OUTSIDE[0])
    marks = beats.keep @ [1, 2] + 4 * beats.last
    return [word | int(each) << 16 for word, each in zip(beats.words(), marks, strict=True)]


def in_turn(h, moving, values, bits):
    """The one of `values` that is due, going round."""
    count = Signal(range(len(values)))
    with h.m.If(moving):
        h.m.d.sync += count.eq(Mux(count == len(values) - 1, 0, count + 1))
    due = Signal(bits)
    h.m.d.comb += due.eq(Array(Const(each, bits) for each in values)[count])
    return due


class Port:
    def __init__(self, shell, prefix):
        names = "valid", "ready", "data", "keep", "last"
        self.valid, self.ready, self.data, *marks = (
            getattr(shell, f"{prefix}_t{n}") for n in names
        )
        self.moving, self.word = self.valid & self.ready, Cat(self.data, *marks)


def shell(h, frame):
    """With any input at all, only whole frames come out, and they hold while stalled."""
    h.patch.setattr(transfers, "Queue", lambda layout, **_: ShortQueue(h, layout))
    settings = [
        Setting(s, range(n, n + 1), n, "")
        for s, n in zip(("height", "width"), frame.shape, strict=True)
    ]
    h.m.submodules.shell = block = PlainShell(
        Register(settings_layout(settings)),
        Edge(OUTSIDE[:1], OUTSIDE[1:]),
        inputs=[SOURCE],
        outputs=[SINK],
        settings=settings,
        sides=("height", "width"),
        registers=[],
        skew=0,
    )
    block.own_clock = False
    i, o = Port(block, "s_axis"), Port(block, "m_axis")
    h.drive(i.valid, i.word, o.ready)
    holds(h, "assert", "output", o.valid, o.ready, o.word)
    due = in_turn(h, o.moving, words_of(frame), len(o.word))
    h.state("assert", "whole_frames", ~o.valid | (o.word[16:] == due[16:]))
    return block, i, o, due


def any_transfers(h):
    block, _, o, _ = shell(h, SQUARE)
    h.state("cover", "a_short_one_comes_out", block.status.any() & o.moving & o.word[-1])


def good_transfers(h):
    """A frame may also go without its `tlast`."""
    block, i, o, due = shell(h, COLUMN)
    sent = in_turn(h, i.moving, words_of(COLUMN), len(i.word))
    holds(h, "assume", "input", i.valid, i.ready, i.word)
    h.state("assume", "frames", ~i.valid | (i.word == sent) | (i.word == sent[:-1]))
    h.state("assert", "exact", ~o.valid | (o.word == due))
    h.state("assert", "no_fault", block.status == 0)
    h.state("cover", "two_frames", h.once(o.moving & o.word[-1]) & o.moving & o.word[-1])


def recovery(h):
    """After any transfers of zeros, each good frame comes out exact."""
    block, i, o, due = shell(h, COLUMN)
    holds(h, "assume", "input", i.valid, i.ready, i.word)
    good = h.once(i.moving & i.word[-1] & h.any())
    sent = in_turn(h, i.moving & good, words_of(COLUMN), len(i.word))
    h.state("assume", "frames", ~i.valid | Mux(good, i.word == sent, i.data == 0))
    recovered = h.once(o.moving & (o.data != 0))
    h.state("assert", "exact", ~(o.valid & (recovered | (o.data != 0))) | (o.word == due))
    h.state("cover", "after_a_fault", recovered & o.moving & o.word[-1] & block.status.any())


def halves(h):
    """Lines of two beats, of which two pairs make a frame."""
    h.patch.setattr(splitter, "Queue", lambda layout, **_: ReadyQueue(h, layout))
    h.m.submodules.splitter = block = splitter.Splitter(video(3), views=2, beats=2)

    def beat(n, top, bottom):
        return n | (1 - n % 2 | n % 2 << 1 | top << 2 | bottom << 3) << 3

    sent = [beat(n, n < 2, n > 5) for n in range(8)]
    h.drive(block.i.valid)
    h.m.d.comb += block.i.payload.eq(in_turn(h, block.i.valid & block.i.ready, sent, 7))
    moving = h.any() & block.o[0].valid & block.o[1].valid
    for view, output in enumerate(block.o):
        h.m.d.comb += output.ready.eq(moving)
        due = in_turn(h, moving, [beat(n + 2 * view, n < 2, n > 2) for n in (0, 1, 4, 5)], 7)
        h.state("assert", f"view_{view}", ~moving | (output.payload.as_value() == due))
    h.state("cover", "a_frame_ends", moving & block.o[0].p.edges.bottom & block.o[0].p.edges.right)


class ReadyQueue(wiring.Component):
    """Two words, for a source that follows `ready`."""

    def __init__(self, h, layout):
        self._inner, beats = ShortQueue(h, layout), stream.Signature(layout)
        super().__init__({"i": In(beats), "o": Out(beats)})

    def elaborate(self, platform):
        m, count = Module(), Signal(2)
        m.submodules.inner = inner = self._inner
        taken = self.i.valid & self.i.ready
        m.d.sync += count.eq(count + taken - (self.o.valid & self.o.ready))
        m.d.comb += [self.i.ready.eq(count < 2), inner.i.valid.eq(taken)]
        m.d.comb += inner.i.payload.eq(self.i.payload)
        wiring.connect(m, inner.o, wiring.flipped(self.o))
        return m


class AnyPort(wiring.Component):
    """A memory port that takes runs and values whenever the prover likes."""

    def __init__(self, h, run, values, *, takes=True):
        self._free, self._takes = h.any(2), takes
        streams = {"runs": run, "values": values, "bursts": 1}
        members = {name: In(stream.Signature(each)) for name, each in streams.items()}
        super().__init__({**members, "finished": Out(1)})

    def elaborate(self, platform):
        m = Module()
        m.d.comb += Cat(self.runs.ready, [self.values.ready] * self._takes).eq(self._free)
        return m


BUS = MemoryBus(data_bits=16, address_bits=6, max_burst=4)


def constant(h, bits):
    value = h.any(bits)
    h.state("assume", f"constant_{len(h.stated)}", ~h.once(1) | (value == h.past(value)))
    return value


def written_rows(h):
    """Wherever a frame of two rows of three words lies, its runs are just those words, in order."""
    h.patch.setattr(rows, "StrobedWriter", lambda _, run: AnyPort(h, run, 18))
    h.m.submodules.writer = block = rows.RowWriter(BUS, OUTSIDE[1])
    address, stride, started = constant(h, 5), constant(h, 5), h.once(1)
    sent, asked, runs = Signal(3), Signal(3), block.port.runs
    h.m.d.comb += [block.address.eq(address), block.stride.eq(stride), block.start.eq(~started)]
    h.m.d.comb += [block.i.p.last.eq(sent.matches(2, 5)), block.i.p.ends.eq(sent == 5)]
    h.m.d.comb += block.i.valid.eq(h.any() & started & (sent < 6))
    h.m.d.sync += sent.eq(sent + (block.i.valid & block.i.ready))
    with h.m.If(runs.valid & runs.ready):
        h.m.d.sync += asked.eq(asked + runs.p.length + 1)
    end, due = (
        asked + runs.p.length + 1,
        Mux(asked < 3, address + asked, address + stride + asked - 3),
    )
    holds(h, "assert", "runs", runs.valid, runs.ready, runs.payload.as_value())
    h.state("assert", "in_place", ~runs.valid | (runs.p.address == due[:5]))
    h.state("assert", "within_a_row", ~runs.valid | (end <= Mux(asked < 3, 3, 6)))
    h.state("assert", "after_its_words", ~runs.valid | (end <= sent))
    h.state("assert", "marks_the_last", ~runs.valid | (runs.p.last == (end == 6)))
    h.state("cover", "all_are_asked_for", asked == 6)


def read_rows(h):
    h.patch.setattr(rows, "Reader", lambda _, run, *__: AnyPort(h, run, 16, takes=False))
    h.m.submodules.reader = block = rows.RowReader(BUS, max_words=4, max_rows=4)
    address, stride, last, runs = constant(h, 5), constant(h, 5), constant(h, 2), block.port.runs
    h.m.d.comb += [block.address.eq(address), block.stride.eq(stride), block.rows.eq(last)]
    h.m.d.comb += block.start.eq(~h.once(1))
    row = Signal(3)
    h.m.d.sync += row.eq(row + (runs.valid & runs.ready))
    h.state("assert", "in_place", ~runs.valid | (runs.p.address == (address + row * stride)[:5]))
    h.state("assert", "no_more_rows", ~runs.valid | (row <= last) & (runs.p.last == (row == last)))
    h.state("cover", "four_rows", row == 4)


# As in test_protocols.py: an assertion, and a fault that must break it.
PROOFS = {
    any_transfers: ("whole_frames", Packer, "elaborate", "Mux(closing, 0, total)", "total"),
    good_transfers: (
        "exact",
        Unpacker,
        "_plan",
        "frame_ends if self._port.dense else",
        "0 if 1 else",
    ),
    recovery: ("exact", transfers.Transfers, "elaborate", "head.ready & head.p.last", "0"),
    halves: ("view_0", splitter.Splitter, "elaborate", "queues[-1]", "queues[0]"),
    written_rows: ("in_place", rows.RowWriter, "elaborate", "room.eq(~next_row)", "room.eq(0)"),
    read_rows: ("no_more_rows", rows.RowReader, "elaborate", "left == 1", "left == 0"),
}
LONG = (any_transfers, good_transfers, recovery, written_rows)
test_it_holds_and_is_not_vacuous, test_it_fails_on_a_broken_circuit = proving(PROOFS, LONG)
