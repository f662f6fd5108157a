"""Which frame a register write reaches, to the cycle, in Amaranth's simulator."""

import random
from bisect import bisect_left

import pytest
from amaranth.hdl import Module
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.sim import Simulator

from rasterloom.hdl.axi.settings import (
    DROPPED_BEATS,
    ENABLE,
    Setting,
    register_map,
    settings_layout,
)
from rasterloom.hdl.video import Channel, VideoPort, video
from rasterloom.hdl.video.framing import FAULTS
from rasterloom.hdl.video.shell import Shell, joined

OUTPUT = VideoPort("result", "m_axis", (Channel("grey", 0, 8),))


class ShowsLevel(wiring.Component):
    """Every pixel of its output is the setting `level`."""

    def __init__(self, inputs, settings):
        i, o = stream.Signature(joined(inputs)), stream.Signature(video(OUTPUT.pixel))
        super().__init__({"i": In(i), "o": Out(o), "settings": In(settings_layout(settings))})

    def elaborate(self, platform):
        m = Module()
        m.d.comb += self.i.ready.eq(self.o.ready | ~self.o.valid)
        with m.If(self.i.ready):
            m.d.sync += [self.o.valid.eq(self.i.valid), self.o.p.edges.eq(self.i.p.edges)]
            m.d.sync += self.o.p.pixels[0].grey.eq(self.settings.level)
        return m


class Rig:
    """Sources, a sink and a bus master, which note the cycle of everything that they do."""

    def __init__(self, inputs, height, width, *, seed=0, extras=(), bus=True):
        self.rng, self.size = random.Random(seed), (height, width)
        self.inputs = [
            VideoPort(f"in{n}", f"s_axis_in{n}", (Channel("grey", 0, 8),)) for n in range(inputs)
        ]
        settings = [
            Setting("height", range(1, 9), height, ""),
            Setting("width", range(1, 9), width, ""),
            Setting("level", range(256), 0, ""),
        ]
        registers = register_map(settings, 0, FAULTS, [DROPPED_BEATS, *extras])
        self.offsets = {each.name: each.offset for each in registers}
        self.shell = Shell(
            ShowsLevel(self.inputs, settings),
            inputs=self.inputs,
            outputs=[OUTPUT],
            settings=settings,
            sides=("height", "width"),
            registers=registers if bus else [],
            skew=2,
        )
        self.shell.own_clock = False
        self.cycle, self.readiness, self.frames = 0, 1.0, []
        self.begun = [[] for _ in self.inputs]

    def run(self, *actors):
        simulator = Simulator(self.shell)
        simulator.add_clock(1e-8)
        simulator.add_testbench(self._sink, background=True)
        for actor in actors:
            simulator.add_testbench(actor)
        simulator.run()

    async def _sink(self, ctx):
        s = self.shell
        while True:
            ctx.set(s.m_axis_tready, ready := self.rng.random() < self.readiness)
            *_, valid, user, level = await ctx.tick().sample(
                s.m_axis_tvalid, s.m_axis_tuser, s.m_axis_tdata
            )
            self.cycle += 1
            assert self.cycle < 20_000, "the shell has hung"
            if valid and ready:
                self.frames += [[]] * user
                self.frames[-1].append(level)

    async def send(self, ctx, number, size=None, *, starts=True, interval=None):
        """With an `interval` it is a camera, which offers a beat that often, ready or not."""
        data, valid, ready, user, last = (
            getattr(self.shell, f"{self.inputs[number].prefix}_t{pin}")
            for pin in ("data", "valid", "ready", "user", "last")
        )
        height, width = size or self.size
        for beat in range(height * width):
            ctx.set(valid, 1)
            ctx.set(user, starts and beat == 0)
            ctx.set(last, beat % width == width - 1)
            ctx.set(data, beat)
            await (ctx.tick() if interval else ctx.tick().until(ready))
            self.begun[number] += [self.cycle] * (starts and beat == 0)
            ctx.set(valid, 0)
            await idle(ctx, (interval or 1) - 1)

    async def write(self, ctx, name, value, *, dawdle=0):
        """Returns the cycle of the response."""
        s = self.shell
        for pin, each in {"awaddr": self.offsets[name], "wdata": value, "wstrb": 15}.items():
            ctx.set(getattr(s, f"s_axil_{pin}"), each)
        ctx.set(s.s_axil_awvalid, 1)
        ctx.set(s.s_axil_wvalid, 1)
        await ctx.tick().until(s.s_axil_awready)
        ctx.set(s.s_axil_awvalid, 0)
        await ctx.tick().until(s.s_axil_wready)
        ctx.set(s.s_axil_wvalid, 0)
        await idle(ctx, dawdle)
        ctx.set(s.s_axil_bready, 1)
        await ctx.tick().until(s.s_axil_bvalid)
        ctx.set(s.s_axil_bready, 0)
        return self.cycle

    async def read(self, ctx, name):
        s = self.shell
        ctx.set(s.s_axil_araddr, self.offsets[name])
        ctx.set(s.s_axil_arvalid, 1)
        await ctx.tick().until(s.s_axil_arready)
        ctx.set(s.s_axil_arvalid, 0)
        ctx.set(s.s_axil_rready, 1)
        [word] = await ctx.tick().sample(s.s_axil_rdata).until(s.s_axil_rvalid)
        ctx.set(s.s_axil_rready, 0)
        return word


async def idle(ctx, cycles):
    for _ in range(cycles):
        await ctx.tick()


@pytest.mark.parametrize("readiness", [1, 0.25])
@pytest.mark.parametrize(
    ("inputs", "height", "width"), [(1, 1, 1), (1, 3, 2), (2, 1, 1), (2, 2, 3), (3, 1, 2)]
)
def test_a_write_reaches_the_first_frame_accepted_after_its_response(
    inputs, height, width, readiness
):
    rig, answered, count = Rig(inputs, height, width), [], 100
    rig.readiness, choice = readiness, rig.rng.choice

    def source(number):
        async def actor(ctx):
            for _ in range(count):
                await idle(ctx, choice((0, 0, 0, 0, 1, 2, 5, 17, 40)))
                await rig.send(ctx, number)

        return actor

    async def software(ctx):
        while len(rig.frames) < count:
            await idle(ctx, choice((0, 0, 1, 3, 20, 50)))
            level = len(answered) + 1
            answered.append(await rig.write(ctx, "level", level, dawdle=choice((0, 0, 5, 12))))
        await idle(ctx, 100)

    rig.run(*map(source, range(inputs)), software)
    levels = [bisect_left(answered, min(cycles)) for cycles in zip(*rig.begun, strict=True)]
    assert len(set(levels)) > 10
    assert rig.frames == [[level] * height * width for level in levels]


def test_the_bus_answers_while_the_output_is_blocked_and_frames_wait():
    rig = Rig(1, 2, 2)
    rig.readiness = 0

    async def software(ctx):
        await rig.send(ctx, 0)
        await rig.send(ctx, 0)
        for level in (1, 2, 3):
            await rig.write(ctx, "level", level)
        assert await rig.read(ctx, "level") == 3
        rig.readiness = 1
        await rig.send(ctx, 0)
        await idle(ctx, 50)

    rig.run(software)
    assert rig.frames == [[0] * 4, [0] * 4, [3] * 4]


def test_a_source_whose_frames_are_all_too_short_can_be_cured_by_a_write():
    rig = Rig(1, 8, 4)

    async def source(ctx):
        for _ in range(12):
            await rig.send(ctx, 0, (3, 4))
        await idle(ctx, 200)

    async def software(ctx):
        await idle(ctx, 30)
        await rig.write(ctx, "height", 3)

    rig.run(source, software)
    lengths = [len(each) for each in rig.frames]
    assert lengths[0] == 32
    assert lengths[-6:] == [12] * 6


def test_beats_before_a_first_tuser_are_counted_over_all_inputs():
    rig = Rig(2, 2, 2)

    def source(number, lines):
        async def actor(ctx):
            await rig.send(ctx, number, (lines, 5), starts=False)
            await rig.send(ctx, number)

        return actor

    async def software(ctx):
        await idle(ctx, 100)
        assert await rig.read(ctx, "dropped_beats") == 35

    rig.run(source(0, 3), source(1, 4), software)
    assert rig.frames == [[0] * 4]


@pytest.mark.parametrize("offset", range(28, 36))
def test_an_overrun_leaves_no_frame_counted_that_was_lost(offset):
    """The second camera's first beat comes about when the first one overruns."""
    rig = Rig(2, 8, 2)

    def source(number, delay):
        async def actor(ctx):
            await idle(ctx, delay)
            await rig.send(ctx, number, interval=4)
            for start in (200, 300):
                await idle(ctx, start - rig.cycle)
                await rig.send(ctx, number)
            await idle(ctx, 50)

        return actor

    async def software(ctx):
        await idle(ctx, 280)
        await rig.write(ctx, "level", 7)

    rig.run(source(0, 5), source(1, 5 + offset), software)
    assert rig.frames[-1] == [7] * 16


@pytest.mark.parametrize("bus", [True, False])
@pytest.mark.parametrize("width", [1, 2, 4, 8])
def test_cameras_may_be_the_whole_skew_apart_however_short_their_lines(width, bus):
    rig = Rig(2, 8, width, bus=bus)

    def camera(number):
        async def actor(ctx):
            await idle(ctx, 30 + number * 2 * width)
            await rig.send(ctx, number, interval=1)
            await idle(ctx, 50)
            assert ctx.get(rig.shell.status) == 0

        return actor

    rig.run(camera(0), camera(1))
    assert rig.frames == [[0] * 8 * width]


@pytest.mark.parametrize("bus", [True, False])
def test_a_lone_frame_is_dropped_though_it_fits_the_queue_behind_a_blocked_one(bus):
    rig = Rig(2, 5, 2, bus=bus)
    rig.readiness = 0

    async def cameras(ctx):
        await idle(ctx, 30)
        await rig.send(ctx, 0, (2, 2))
        await rig.send(ctx, 1)
        await rig.send(ctx, 1, interval=1)
        rig.readiness = 1
        await idle(ctx, 50)
        await rig.send(ctx, 0, (2, 2))
        await idle(ctx, 50)

    rig.run(cameras)
    assert [len(each) for each in rig.frames] == [10]


def test_a_write_does_not_overrun_a_camera_that_is_taller_than_the_frame():
    rig = Rig(1, 4, 8)

    async def camera(ctx):
        await idle(ctx, 5)
        await rig.send(ctx, 0, (8, 8), interval=1)
        await idle(ctx, 50)
        assert await rig.read(ctx, "status") == 1 << [*FAULTS].index("long_frame")

    async def software(ctx):
        await rig.write(ctx, "level", 7)

    rig.run(camera, software)


@pytest.mark.parametrize("dawdle", [0, 12, 60])
def test_a_slow_bus_master_does_not_keep_a_camera_out(dawdle):
    rig, count = Rig(1, 2, 8), 20

    async def camera(ctx):
        await idle(ctx, 5)
        for _ in range(count):
            await rig.send(ctx, 0, interval=1)
            await idle(ctx, 20)
        assert ctx.get(rig.shell.status) == 0

    async def software(ctx):
        while len(rig.frames) < count and rig.cycle < 1000:
            await rig.write(ctx, "level", len(rig.frames), dawdle=dawdle)

    rig.run(camera, software)
    assert len(rig.frames) == count


def test_frames_accepted_before_a_core_is_disabled_finish_with_their_settings():
    rig = Rig(1, 2, 2, extras=[ENABLE])
    rig.readiness = 0

    async def software(ctx):
        await rig.write(ctx, "enable", 1)
        for _ in range(3):
            await rig.send(ctx, 0)
        for name, value in (("enable", 0), ("level", 7), ("width", 1)):
            await rig.write(ctx, name, value)
        rig.readiness = 1
        await idle(ctx, 100)
        assert not ctx.get(rig.shell.s_axis_in0_tready)
        await rig.write(ctx, "enable", 1)
        await rig.send(ctx, 0, (2, 1))
        await idle(ctx, 50)

    rig.run(software)
    assert rig.frames == [[0] * 4] * 3 + [[7] * 2]
