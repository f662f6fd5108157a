"""The blocks at every core's edge keep their promises, whatever comes and for ever.

The queue is as short as it can be, and frames are 2x2. Where a proof follows data through the
shell, its queue is a stand-in of two words, since the real one makes that take many minutes.
"""

from amaranth.hdl import Cat, Mux, Signal

from rasterloom.hdl.axi.registers import RegisterFile
from rasterloom.hdl.axi.settings import Setting, register_map, settings_layout
from rasterloom.hdl.stream.queue import Queue
from rasterloom.hdl.video import framing
from rasterloom.hdl.video.framing import Framer
from rasterloom.hdl.video.shell import Shell
from tests.proofs.parts import SINK, SOURCE, Register, ShortQueue, holds
from tests.proofs.proving import proving

WIDTH, HEIGHT = 2, 2


def tagged(h, kind, name, moving, tag):
    """The beats are 0s, a 1, a 2, and 0s. Returns whether the 1 has passed, and the 2.

    A block that only moves data cannot tell which two are tagged. So if it keeps to this, it loses,
    repeats and reorders no beat at all.
    """
    first, second = (h.once(moving & (tag == n)) for n in (1, 2))
    h.state(kind, f"{name}_in_order", ~moving | Mux(first, tag == Mux(second, 0, 2), tag < 2))
    return first, second


def in_order(h, entering, entered, leaving, left):
    sent, _ = tagged(h, "assume", "input", entering, entered)
    came, both = tagged(h, "assert", "output", leaving, left)
    h.state("assert", "nothing_invented", sent | ~came)
    h.state("cover", "both_tags_come_out", both)


def place(h, moving, restart=0):
    """The number in its frame of the next beat, and the `tuser` and `tlast` that it should have."""
    count = Signal(range(WIDTH * HEIGHT))
    number = Mux(restart, 0, count)
    with h.m.If(moving):
        h.m.d.sync += count.eq(Mux(number == WIDTH * HEIGHT - 1, 0, number + 1))
    return number, Cat(number == 0, number.matches(*range(WIDTH - 1, WIDTH * HEIGHT, WIDTH)))


def queue(h):
    h.m.submodules.queue = block = Queue(2, reserve=2)
    i, o = block.i, block.o
    h.drive(i.valid, i.payload, o.ready)
    holds(h, "assert", "output", o.valid, o.ready, o.payload)
    in_order(h, i.valid & i.ready, i.payload, o.valid & o.ready, o.payload)

    promised = ~block.almost_full | h.past(~block.almost_full | h.past(~block.almost_full))
    h.state("assert", "no_overflow", i.ready | ~promised)
    h.state("cover", "fills", h.past(i.ready) & ~i.ready)


class Port:
    def __init__(self, shell, prefix):
        self.valid, self.ready, self.data, self.user, self.last = (
            getattr(shell, f"{prefix}_t{name}")
            for name in ("valid", "ready", "data", "user", "last")
        )
        self.moving, self.marks, self.tag = (
            self.valid & self.ready,
            Cat(self.user, self.last),
            self.data[:2],
        )
        self.payload = Cat(self.marks, self.tag)


def shell(h):
    """With any input at all, only whole frames come out, and they hold while stalled."""
    sides = {"height": HEIGHT, "width": WIDTH}
    settings = [Setting(name, range(n, n + 1), n, "") for name, n in sides.items()]
    ports = {"inputs": [SOURCE], "outputs": [SINK], "sides": (*sides,), "registers": [], "skew": 0}
    h.m.submodules.shell = block = Shell(
        Register(settings_layout(settings)), settings=settings, **ports
    )
    block.own_clock = False
    i, o = Port(block, "s_axis"), Port(block, "m_axis")
    h.drive(i.valid, i.data, i.user, i.last, o.ready)
    holds(h, "assert", "output", o.valid, o.ready, o.payload)
    h.state("assert", "whole_frames", ~o.valid | (o.marks == place(h, o.moving)[1]))
    return block, i, o


def any_input(h):
    h.patch.setattr(framing, "_STARTING", 1)
    block, _, o = shell(h)
    for bit, fault in enumerate(framing.FAULTS):
        h.state("cover", fault, block.status[bit] & o.moving)


def good_frames(h):
    h.patch.setattr(framing, "Queue", lambda layout, **_: ShortQueue(h, layout))
    block, i, o = shell(h)
    holds(h, "assume", "input", i.valid, i.ready, i.payload)
    h.state("assume", "frames", ~i.valid | (i.marks == place(h, i.moving)[1]))
    h.state("assert", "no_fault", block.status == 0)
    in_order(h, i.moving, i.tag, o.moving, o.tag)


def recovery(h):
    """After anything that a source can send, a good frame comes out with each beat in its place."""
    h.patch.setattr(framing, "Queue", lambda layout, **_: ShortQueue(h, layout))
    block, i, o = shell(h)
    holds(h, "assume", "input", i.valid, i.ready, i.payload)
    begins = i.moving & i.user & h.any()
    good = h.once(begins)
    number, marks = place(h, i.moving, restart=~good)
    h.state("assume", "good_from_then_on", ~(i.moving & (good | begins)) | (i.marks == marks))
    h.state("assume", "tags_are_on_good_beats", ~i.moving | (i.tag == 0) | good | begins)
    in_order(h, i.moving, i.tag, o.moving, o.tag)

    sent_at = Signal.like(number)
    with h.m.If(i.moving & (i.tag == 1)):
        h.m.d.sync += sent_at.eq(number)
    h.state("assert", "in_place", ~(o.moving & (o.tag == 1)) | (place(h, o.moving)[0] == sent_at))
    h.state("cover", "after_a_fault", o.moving & (o.tag == 2) & block.status.any())


def register_bus(h):
    setting = Setting("gain", range(1, 6), 2, "")
    registers = register_map([setting], 7, framing.FAULTS)
    h.m.submodules.registers = block = RegisterFile(registers, [setting])
    h.drive(block.apply, block.status, block.frame_done)

    def pin(name):
        return getattr(block.bus, name)

    took, kept = {}, {}
    channels = {
        "aw": ["addr"],
        "w": ["data", "strb"],
        "ar": ["addr"],
        "b": ["resp"],
        "r": ["data", "resp"],
    }
    for name, fields in channels.items():
        valid, ready, payload = (
            pin(f"{name}valid"),
            pin(f"{name}ready"),
            Cat(pin(name + f) for f in fields),
        )
        asks = name not in ("b", "r")
        h.drive(*([valid, payload] if asks else [ready]))
        holds(h, "assume" if asks else "assert", name, valid, ready, payload)
        took[name], kept[name] = valid & ready, Signal(len(payload))
        with h.m.If(took[name]):
            h.m.d.sync += kept[name].eq(payload)
    for request, response in (("aw", "b"), ("w", "b"), ("ar", "r")):
        owed = Signal()
        h.m.d.sync += owed.eq(took[request] | owed & ~took[response])
        h.state(
            "assert",
            f"{request}_gets_one_answer",
            Mux(owed, ~took[request], ~pin(f"{response}valid")),
        )

    shadow, word = Signal(3, init=setting.reset), registers[-1].offset >> 2
    with h.m.If(took["b"] & (pin("bresp") == 0) & (kept["aw"][2:] == word) & kept["w"][32]):
        h.m.d.sync += shadow.eq(kept["w"])
    reading = pin("rvalid") & (kept["ar"][2:] == word)
    h.state("assert", "reads_what_was_written", ~reading | (pin("rdata") == shadow))
    h.state("assert", "in_range", block.settings.gain.matches(*setting.values))
    h.state("cover", "a_write_is_read_back", reading & (shadow == 5))
    h.state("cover", "a_write_takes_effect", block.settings.gain == 5)


# Each with an assertion, and a fault that must break it: a method, a part of its source, and what
# takes its place.
PROOFS = {
    queue: (
        "no_overflow",
        Queue,
        "elaborate",
        "self.words - 2 - self._reserve",
        "self.words - 1 - self._reserve",
    ),
    any_input: ("whole_frames", framing, "position", "rows == 2", "rows == 3"),
    good_frames: (
        "output_in_order",
        Shell,
        "_join",
        "sink.valid & ~sink.ready",
        "all_valid & ~sink.ready",
    ),
    recovery: ("in_place", Framer, "elaborate", "free & ~early_start", "free"),
    register_bus: ("r_holds", RegisterFile, "_serve", "bus.bready, bus.rready", "bus.bready, 1"),
}


LONG = (good_frames, recovery, queue)
test_it_holds_and_is_not_vacuous, test_it_fails_on_a_broken_circuit = proving(PROOFS, LONG)
