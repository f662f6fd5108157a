"""Live video: the ULX3S's own top level from the camera's pins to the monitor's, and its parts."""

import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from amaranth.hdl import ClockDomain, Module
from amaranth.sim import Simulator
from matplotlib import colormaps
from skimage.data import stereo_motorcycle

import rasterloom
from rasterloom.boards.live import Live, LiveOptions
from rasterloom.boards.screen import level
from rasterloom.boards.top import board_top
from rasterloom.catalogue import find
from rasterloom.gen.ir import Range, variable
from rasterloom.gen.toolchain import tools
from rasterloom.hdl.live import Camera, Span
from rasterloom.hdl.live.frame_buffer import FrameBuffer
from rasterloom.hdl.video import Channel, VideoPort
from rasterloom.kernel import correlate, u8
from tests.boards.ulx3s import ULX3S, filming, monitor, sources
from tests.datapaths import evaluate

SCENE = stereo_motorcycle()[0][:480, :640].astype(int)


def edges(image: u8):
    return correlate(image, np.array([[-1, 0, 1]]))


def negative(image: u8[3]) -> u8[3]:
    return 255 - image


def watched(folder, kernel, words, *, pclk_ps, options, **given):
    """What the monitor shows of a camera that sends these 16-bit `words`, and the LEDs."""
    entry = find(kernel)
    core = entry.core(entry.parameters.resolve({"target": ULX3S.target, **given}))
    top = board_top(ULX3S, core, entry.verilog, partial(Live, options=options))
    macros = {"CAMERA": filming(folder, "scene", [words], PCLK_PS=pclk_ps), "SETTLE": "1e9"}
    macros["COLOUR"] = int(len(core.inputs[0].channels) > 1)
    flags = "--binary", "--top-module", "ulx3s", *sources(folder, top, **macros)
    tools.require("verilator").run(*flags, cwd=folder)
    subprocess.run(["obj_dir/Vulx3s"], cwd=folder, check=True)
    return monitor(folder)


@pytest.mark.full
def test_a_grey_result_reaches_the_monitor_through_its_colour_map(tmp_path):
    grey, size = SCENE[..., 1], {"width": 200, "height": 150}
    options = LiveOptions(colormap="turbo", dvi_black=-128, dvi_white=127)
    picture, leds = watched(
        tmp_path, edges, grey << 8 | 128, pclk_ps=48106, options=options, clock=30, **size
    )
    [result] = rasterloom.run(edges, grey[15:465:3, 20:620:3], backend="model").arrays.values()
    colours = np.rint(255 * colormaps["turbo"](np.clip(result + 128, 0, 255).astype(int))[..., :3])
    expected = np.pad(colours.repeat(3, 0).repeat(3, 1), ((15, 15), (20, 20), (0, 0)))
    np.testing.assert_array_equal(picture, expected)
    assert leds == "000001"


@pytest.mark.full
def test_colour_is_exact_through_a_core_that_is_slower_than_the_cameras_lines(tmp_path):
    fields = SCENE >> [3, 2, 3]
    words = (fields << [11, 5, 0]).sum(axis=2)
    picture, leds = watched(
        tmp_path, negative, words, pclk_ps=48002, options=LiveOptions(), clock=10, color="rgb"
    )
    expected = 255 - (fields << [3, 2, 3] | fields >> [2, 4, 2])
    np.testing.assert_array_equal(picture, expected[::2, ::2].repeat(2, 0).repeat(2, 1))
    assert leds == "000001"


@pytest.mark.parametrize(("fault", "kept"), [("overflow", 9), ("short", 12)])
def test_a_spoiled_frame_is_padded_and_flagged_and_the_next_is_exact(fault, kept):
    m, beats, flags = Module(), [], {}
    m.domains += [ClockDomain("sync"), ClockDomain("camera")]
    m.submodules.camera = camera = Camera(
        VideoPort("image", "", (Channel("grey", 0, 8),)),
        rows=Span(0, 1, 4),
        columns=Span(0, 1, 6),
        depth=9,
    )

    async def sensor(ctx):
        ctx.set(camera.enable, 1)
        for frame in range(2):
            await ctx.tick("camera").repeat(60)
            ctx.set(camera.frame_valid, 1)
            for y in range(2 if (fault, frame) == ("short", 0) else 4):
                await ctx.tick("camera").repeat(3)
                for byte in range(12):
                    ctx.set(camera.line_valid, 1)
                    ctx.set(camera.data, 1 + y * 6 + byte // 2)
                    await ctx.tick("camera")
                ctx.set(camera.line_valid, 0)
            ctx.set(camera.frame_valid, 0)
        await ctx.tick("camera").repeat(20)
        flags.update(overflow=ctx.get(camera.overflow), short=ctx.get(camera.short))

    async def core(ctx):
        if fault == "overflow":
            await ctx.tick("camera").repeat(120)
        ctx.set(camera.o.ready, 1)
        async for *_, valid, beat in ctx.tick().sample(camera.o.valid, camera.o.payload):
            beats.extend([(beat.pixels[0].grey, beat.user, beat.last)] * valid)

    simulator = Simulator(m)
    simulator.add_clock(13e-9)
    simulator.add_clock(48e-9, domain="camera")
    simulator.add_testbench(sensor)
    simulator.add_testbench(core, background=True)
    simulator.run()
    whole = [(n + 1, n == 0, n % 6 == 5) for n in range(24)]
    assert beats == [(n * (n <= kept), *marks) for n, *marks in whole] + whole
    assert flags == {"overflow": 0, "short": 0, fault: 1}


def test_the_frame_buffer_loses_no_write_of_a_burst_and_shows_only_old_or_new_words():
    m, words, shown, stalls = Module(), 1200, [], []
    m.domains += [ClockDomain("sync"), ClockDomain("pixel")]
    m.submodules.buffer = buffer = FrameBuffer(16, words)

    async def core(ctx):
        """Word 0 is written again and again; then all are, as late as `RESERVE` allows."""
        addresses, allowed = [0] * 50 + [*range(words)], [False] * buffer.RESERVE
        while addresses:
            allowed.append(not ctx.get(buffer.almost_full))
            stalls.append(not (writing := allowed.pop(0)))
            ctx.set(buffer.write, writing)
            if writing:
                ctx.set(buffer.write_address, addresses[0])
                ctx.set(buffer.write_data, 1000 + addresses.pop(0))
            await ctx.tick()
        ctx.set(buffer.write, 0)

    async def scan(ctx):
        for address in [0] * (words + 100) + [*range(words)]:
            ctx.set(buffer.read_address, address)
            await ctx.tick("pixel")
            shown.append(ctx.get(buffer.read_data))

    simulator = Simulator(m)
    simulator.add_clock(7e-9)
    simulator.add_clock(40e-9, domain="pixel")
    simulator.add_testbench(core)
    simulator.add_testbench(scan)
    simulator.run()
    assert sum(stalls) > words
    assert set(shown[:-words]) == {0, 1000}
    assert shown[-words:] == [*range(1000, 1000 + words)]


@pytest.mark.parametrize("ends", [(0, 1), (0, 255), (-700, 300), (5, 70_000), (-(2**30), 2**30)])
def test_levels_rise_evenly_from_black_to_white(ends):
    values = np.linspace(ends[0] - 9, ends[1] + 9, 2000).round().astype(int)
    [levels] = evaluate(
        [level(variable("v", Range.of_bits(32, signed=True)), *ends)], {"v": values}
    )
    assert abs(levels - np.interp(values, ends, (0, 255))).max() < 1.5
    assert (levels[0], levels[-1]) == (0, 255)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("sad --board icebreaker", "use ulx3s-85f or ulx3s-45f"),
        ("sad --output serial", "go together"),
        ("view", "does not work on one image or on two"),
        ("stereo --disparities 2 --color rgb", "the memory cannot keep up"),
        ("stereo --unroll 2", "stereo cannot keep up with the cameras"),
        ("patch-match --patch 3 --angles 1", "does not work on one image"),
        ("window --bits 10", "8-bit grey or RGB"),
        ("window --unroll 2", "use --unroll 1"),
        ("window --width 800", "640x480"),
        ("window --dvi-white 256", "within 0 to 255"),
        ("sad --window 4x4 --fold 16 --width 640 --height 480", "use --camera-divider 2"),
    ],
)
def test_live_video_that_cannot_work_is_refused(cli, words, message):
    core, *flags = words.split()
    done = cli(
        "build", core, "--board", "ulx3s-85f", "--input", "camera", "--output", "dvi", *flags
    )
    assert (done.status, [*Path().glob("out/*")]) == (2, [])
    assert message in done.err
