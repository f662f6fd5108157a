"""A core between two OV7670s and a monitor, with the frames of all three in the board's memory.

    camera --> Recorder --> FrameReader --+
                                          +--> core --> Recorder --> Replay --> monitor
    camera --> Recorder --> FrameReader --+

On the host's request, the next pair and its results are stored once more, as a snapshot.
"""

from collections.abc import Sequence
from types import MappingProxyType
from typing import Any

from amaranth.hdl import Cat, Const, DomainRenamer, Module, Mux, Signal, Value
from amaranth.lib import data

from rasterloom.boards import live, ov7670, screen
from rasterloom.boards.dram import Sdram
from rasterloom.boards.link import identity
from rasterloom.boards.linked import Linked
from rasterloom.boards.snapshot import BUS, Frames
from rasterloom.gen.core import VideoCore
from rasterloom.gen.errors import InputError
from rasterloom.gen.targets import TARGETS
from rasterloom.hdl.live import Camera, Span, Transmitter
from rasterloom.hdl.live.dvi import COLUMNS, ROWS
from rasterloom.hdl.live.ruler import Ruler
from rasterloom.hdl.live.stored import Recorder, Replay, whole
from rasterloom.hdl.memory import FrameReader, FrameWriter, Master

_CAMERAS = ("camera", "second_camera")
_QUEUE = 16  # pixels, since each writer has a queue of its own
# Frames that end within this share of a period of each other are a pair.
_NEAREST = 0.51
_MONITOR_FPS = 25e6 / (sum(ROWS) * sum(COLUMNS))
_MOST_BUSY = 0.9  # of memory's time
LEDS = data.StructLayout({**live.LEDS.members, "underrun": 1})


class TwoCameras(Linked):
    """The host has the core's registers and the memory. Its reset leaves the video running."""

    clocks = MappingProxyType(dict(live.Live.clocks))
    domains = (*clocks, *_CAMERAS)

    xclk: Signal
    scl: Signal
    sda: Signal
    bits: Signal
    leds: Any
    _core: VideoCore

    def __init__(
        self,
        core: VideoCore,
        clock_mhz: float,
        *,
        options: live.LiveOptions,
        baud: int,
        sdram: Sdram,
    ) -> None:
        p, divider = core.parameters, options.camera_divider
        sources = live.fed(core, cameras=len(_CAMERAS))
        self._shown, size = live.picture(core)
        self._frames = frames = Frames.of(core, self._shown, sdram.capacity)
        _require_time(core, frames, clock_mhz, divider, sdram)
        if size[0] > ROWS.active or size[1] > COLUMNS.active:
            raise InputError(f"the monitor has 640x480, and {core.name} gives more; make that less")

        rows, columns = Span.centred(p.frame, ov7670.SIZE)
        self._cameras = [Camera(each, rows=rows, columns=columns, depth=_QUEUE) for each in sources]
        self._set_up = live.set_up(sources[0], options, clock_mhz)
        nearest = round(_NEAREST * clock_mhz * 1e6 / ov7670.frames_per_second(divider))
        self._recorders = [Recorder(*each, cycles=nearest) for each in frames.cameras]
        self._result = Recorder(*frames.monitor)
        self._palette = live.palette(self._shown, options)
        technology = TARGETS[p.target].technology(clock_mhz)
        self._shade = screen.shading(
            self._shown, live.black_and_white(self._shown, options), technology
        )
        pins = live.members(_CAMERAS, LEDS)
        super().__init__(
            core, clock_mhz, baud=baud, capacity=sdram.capacity, members=pins, frames=BUS
        )

    def elaborate(self, platform: Any) -> Module:
        m, loader, frames = Module(), self._loader, self._frames
        assert loader is not None
        pins = self.instantiate(m)
        m.submodules.loader, m.submodules.set_up = loader, self._set_up
        reset = self._link(m, pins, inputs=(), outputs=(), identity=identity(self._core, live=True))
        m.d.comb += loader.abort.eq(reset)
        m.d.sync += pins["aresetn"].eq(1)

        readers = [FrameReader(plane) for plane, _ in frames.cameras]
        copies = [FrameWriter(plane) for plane, _ in frames.snapshot]
        copying = self._pair(m, readers, copies)
        self._film(m)
        self._feed(m, pins, readers, copies[: len(readers)], copying)
        self._take(m, pins, copies[len(readers) :], copying)
        replay = self._show(m)

        # Those that cannot wait come first.
        writers = [*(each.writer for each in (*self._recorders, self._result)), *copies]
        ports = [e.port for e in (replay.reader, *readers)], [each.port for each in writers]
        m.submodules.master = master = Master(BUS, *ports, apart=True)
        m.d.comb += Cat(each.settled for each in writers).eq(master.settled)
        self.to_memory(m, "frames", master.axi)

        count = Signal(4)
        m.d.sync += count.eq(count + self._result.slots.written)
        live.camera_clock(m, self.xclk)
        m.d.comb += [
            self.scl.eq(self._set_up.scl),
            self.sda.eq(self._set_up.sda),
            self.leds.set_up.eq(self._set_up.done),
            self.leds.frames.eq(count[-1]),
            self.leds.overflow.eq(Cat(each.overflow for each in self._cameras).any()),
            self.leds.short.eq(Cat(each.short for each in self._cameras).any()),
            self.leds.core_status.eq(pins["status"].any()),
            self.leds.underrun.eq(replay.underrun),
        ]
        m.d.comb += loader.state[8:].eq(self.leds)
        return m

    def _film(self, m: Module) -> None:
        for name, camera, recorder in zip(_CAMERAS, self._cameras, self._recorders, strict=True):
            m.submodules[name] = DomainRenamer({"camera": name})(camera)
            m.submodules[f"{name}_recorder"] = recorder
            own = {pin: getattr(self, f"{name}_{pin}") for pin in live.CAMERA_PINS}
            live.wire_camera(m, camera, own, self._set_up.done)
            _store(m, recorder.writer, camera.o.p.pixels, camera.o.p.last, camera.o.valid)
            m.d.comb += camera.o.ready.eq(recorder.writer.i.ready)

    def _pair(
        self, m: Module, readers: Sequence[FrameReader], copies: Sequence[FrameWriter]
    ) -> Value:
        """Put each pair through the core, one at a time. Returns whether it is the snapshot."""
        assert self._loader is not None
        slots, frames = [each.slots for each in self._recorders], self._frames
        for number, (reader, own) in enumerate(zip(readers, slots, strict=True)):
            m.submodules[f"reader_{number}"] = reader
            m.d.comb += whole(reader, frames.cameras[number][0], own.reading)
        for number, (copy, place) in enumerate(zip(copies, frames.snapshot, strict=True)):
            m.submodules[f"copy_{number}"] = copy
            m.d.comb += whole(copy, *place)

        changed, paired, asked, copying, shown = (
            Signal(name=name) for name in ("changed", "paired", "asked", "copying", "shown")
        )
        written = Cat(each.written for each in slots).any()
        m.d.sync += changed.eq(written)
        with m.If(written | changed):
            near = Cat(each.recent & each.slots.fresh for each in self._recorders).all()
            m.d.sync += paired.eq(near & ~written)
        m.d.sync += shown.eq(shown | self._result.slots.written)
        with m.FSM():
            with m.State("wait"), m.If(paired & ~written):
                m.d.comb += [each.take.eq(1) for each in slots]
                m.d.sync += [paired.eq(0), shown.eq(0), copying.eq(asked), asked.eq(0)]
                m.next = "start"
            with m.State("start"):
                m.d.comb += [each.start.eq(1) for each in readers]
                m.d.comb += [each.start.eq(copying) for each in copies]
                m.next = "read"
            with m.State("read"):
                last = readers[0].o
                with m.If(last.valid & last.ready & last.p.edges.right & last.p.edges.bottom):
                    m.next = "finish"
            with m.State("finish"), m.If(shown & ~Cat(each.busy for each in copies).any()):
                m.d.sync += copying.eq(0)
                m.next = "wait"
        with m.If(self._loader.request):
            m.d.sync += asked.eq(1)
        m.d.comb += self._loader.state[0].eq(asked | copying)
        return copying

    def _feed(
        self,
        m: Module,
        pins: dict[str, Signal],
        readers: Sequence[FrameReader],
        copies: Sequence[FrameWriter],
        copying: Value,
    ) -> None:
        """Both inputs move together, from a register. A beat takes two cycles or more."""
        ports, full, moving = self._core.inputs, Signal(), Signal()
        ready = Cat(pins[f"{port.prefix}_tready"] for port in ports).all()
        room = Cat(each.i.ready for each in copies).all() | ~copying
        m.d.comb += moving.eq(Cat(each.o.valid for each in readers).all() & room & ~full)
        m.d.sync += full.eq(moving | full & ~ready)
        for port, reader, copy in zip(ports, readers, copies, strict=True):
            beat, edges = reader.o.payload, reader.o.p.edges
            _store(m, copy, beat.pixels, edges.right, moving & copying)
            m.d.comb += [reader.o.ready.eq(moving), pins[f"{port.prefix}_tvalid"].eq(full & ready)]
            with m.If(~full):
                tdata = pins[f"{port.prefix}_tdata"]
                m.d.sync += [
                    tdata[c.offset :][: c.bits].eq(beat.pixels[0][c.name]) for c in port.channels
                ]
                m.d.sync += pins[f"{port.prefix}_tuser"].eq(edges.left & edges.top)
                m.d.sync += pins[f"{port.prefix}_tlast"].eq(edges.right)

    def _take(
        self, m: Module, pins: dict[str, Signal], copies: Sequence[FrameWriter], copying: Value
    ) -> None:
        """The picture goes to the monitor and to the snapshot. Other outputs are dropped."""
        m.submodules.shade, m.submodules.result = self._shade, self._result
        [copy], port, shade = copies, self._shown, self._shade
        for each in self._core.outputs:
            m.d.comb += pins[f"{each.prefix}_tready"].eq(1)
        m.d.comb += [own.eq(pin) for pin, own in live.paired(pins, port, shade.i)]
        valid, room = pins[f"{port.prefix}_tvalid"], copy.i.ready | ~copying
        m.d.comb += [
            shade.i.valid.eq(valid & room),
            pins[f"{port.prefix}_tready"].eq(shade.i.ready & room),
        ]
        raw, last = pins[f"{port.prefix}_tdata"], pins[f"{port.prefix}_tlast"]
        _store(m, copy, raw, last, valid & shade.i.ready & copying)
        _store(m, self._result.writer, shade.o.p.word, shade.o.p.last, shade.o.valid)
        m.d.comb += shade.o.ready.eq(self._result.writer.i.ready)

    def _show(self, m: Module) -> Replay:
        """Pixel for pixel, in the middle of the monitor."""
        plane, _ = self._frames.monitor
        m.submodules.replay = replay = Replay(plane, self._result.slots)
        m.submodules.transmitter = scan = Transmitter(latency=2)
        sides = (ROWS.active, plane.height), (COLUMNS.active, plane.width)
        rows, columns = (Span((room - side) // 2, 1, side) for room, side in sides)
        across = Ruler(m, "pixel", columns, restart=scan.line_ends, advance=Const(1))
        down = Ruler(m, "pixel", rows, restart=scan.frame_ends, advance=scan.line_ends)
        word = Signal.like(replay.word)
        lit = Signal(2)
        m.d.comb += [
            replay.inside.eq(across.inside & down.inside),
            replay.scan_ends.eq(scan.frame_ends),
        ]
        m.d.pixel += [word.eq(replay.word), lit.eq(Cat(replay.inside & replay.showing, lit))]
        m.d.comb += scan.colour.eq(Mux(lit[-1], screen.coloured(m, word, self._palette), 0))
        m.d.comb += self.bits.eq(scan.bits)
        return replay

    def attach(self, m: Module, platform: Any) -> dict[str, Value]:
        joined = live.attach(m, platform, _CAMERAS, LEDS.size)
        return super().attach(m, platform) | joined


def _store(m: Module, writer: FrameWriter, pixel: Any, last: Value, valid: Value) -> None:
    beat = writer.i.payload
    m.d.comb += [
        beat.pixels.eq(Value.cast(pixel)),
        beat.edges.right.eq(last),
        writer.i.valid.eq(valid),
    ]


def _require_time(
    core: VideoCore, frames: Frames, clock_mhz: float, divider: int, sdram: Sdram
) -> None:
    """The core and the memory must each get through a pair before the next."""
    size = core.parameters.frame
    cycles = max(core.period(*size), 2 * size[0] * size[1]) + core.wait_cycles(*size)
    filmed = sum(2 * plane.beats() for plane, _ in frames.cameras) + frames.monitor[0].beats()
    moved = filmed * BUS.beat_bytes + core.peak_bytes * core.period(*size)
    rate = sdram.timing.sustained(BUS.longest_burst * BUS.beat_bytes) * 1e9 * _MOST_BUSY
    left = rate - frames.monitor[0].beats() * BUS.beat_bytes * _MONITOR_FPS
    limits = {
        f"at {clock_mhz:g} MHz {core.name}": clock_mhz * 1e6 / cycles,
        "the memory": left / moved,
    }
    for what, fps in limits.items():
        if fps < ov7670.frames_per_second(divider):
            dividers = range(divider, ov7670.LARGEST_DIVIDER + 1)
            slower = [n for n in dividers if ov7670.frames_per_second(n) <= fps]
            cures = [
                *(f"use --camera-divider {n}" for n in slower[:1]),
                "lower --width and --height",
            ]
            raise InputError(
                f"{what} cannot keep up with the cameras' {ov7670.frames_per_second(divider):.1f} "
                f"frames a second; {', or '.join(cures)}"
            )
