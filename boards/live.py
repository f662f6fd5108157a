"""A core between an OV7670 and a monitor."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any

import numpy as np
from amaranth.hdl import Cat, ClockDomain, ClockSignal, Module, Mux, ResetSignal, Signal, Value
from amaranth.lib import data, io
from amaranth.lib.cdc import ResetSynchronizer
from amaranth.lib.wiring import In, Member, Out

from rasterloom.boards import ov7670
from rasterloom.boards.harness import Harness
from rasterloom.boards.screen import Screen
from rasterloom.gen.core import VideoCore
from rasterloom.gen.errors import InputError
from rasterloom.gen.ir import Range
from rasterloom.gen.options import Options, option
from rasterloom.gen.parameters import ImageParameters
from rasterloom.gen.targets import TARGETS
from rasterloom.hdl.live import PIXEL_MHZ, SERIAL_MHZ, Camera, Sccb, Span
from rasterloom.hdl.live.rgb565 import BITS
from rasterloom.hdl.video import VideoPort

CAMERA_PINS = {"data": 8, "href": 1, "vsync": 1}
# What each LED shows, from the first on.
LEDS = data.StructLayout(dict.fromkeys(("set_up", "frames", "overflow", "short", "core_status"), 1))


class LiveOptions(Options):
    colormap: str = option(
        "grey",
        "for DVI, the colours of a result with one channel",
        choices=("grey", "turbo", "viridis", "inferno", "coolwarm"),
        aliases={"gray": "grey"},
    )
    dvi_black: float | None = option(
        None, "the value at the dark end; unless given, the type's least", kind=float
    )
    dvi_white: float | None = option(
        None, "and that at the bright end; unless given, the type's greatest", kind=float
    )
    camera_divider: int = option(
        1,
        f"divides the camera's {ov7670.frames_per_second(1):.0f} frames a second by this or more",
        limits=(1, ov7670.LARGEST_DIVIDER),
    )


class Live(Harness):
    """The core's register bus is tied off. Its first picture is shown, and the rest are dropped."""

    clocks = MappingProxyType({"serial": SERIAL_MHZ, "pixel": PIXEL_MHZ})
    domains = (*clocks, "camera")

    xclk: Signal
    scl: Signal
    sda: Signal
    bits: Signal
    leds: Any
    _core: VideoCore

    def __init__(self, core: VideoCore, clock_mhz: float, *, options: LiveOptions) -> None:
        p, [self._source] = core.parameters, fed(core, cameras=1)
        rows, columns = Span.centred(p.frame, ov7670.SIZE)
        depth = ov7670.queue_depth(core, clock_mhz, options.camera_divider)
        self._camera = Camera(self._source, rows=rows, columns=columns, depth=depth)
        self._set_up = set_up(self._source, options, clock_mhz)
        self._shown, size = picture(core)
        self._screen = Screen(
            self._shown,
            size=size,
            shown=black_and_white(self._shown, options),
            palette=palette(self._shown, options),
            technology=TARGETS[p.target].technology(clock_mhz),
        )
        super().__init__(members(["camera"], LEDS), core)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.camera = camera = self._camera
        m.submodules.set_up = script = self._set_up
        m.submodules.screen = screen = self._screen
        pins = self.instantiate(m)
        m.d.sync += pins["aresetn"].eq(1)
        for port in self._core.outputs:
            is_shown = port.name == self._shown.name
            m.d.comb += pins[f"{port.prefix}_tready"].eq(screen.i.ready if is_shown else 1)
        m.d.comb += camera.o.ready.eq(pins[f"{self._source.prefix}_tready"])
        m.d.comb += [pin.eq(own) for pin, own in paired(pins, self._source, camera.o)]
        m.d.comb += [own.eq(pin) for pin, own in paired(pins, self._shown, screen.i)]

        camera_clock(m, self.xclk)
        wire_camera(m, camera, {n: getattr(self, f"camera_{n}") for n in CAMERA_PINS}, script.done)
        frames = Signal(4)
        m.d.sync += frames.eq(frames + (screen.i.valid & screen.i.ready & screen.i.p.user))
        m.d.comb += [
            self.scl.eq(script.scl),
            self.sda.eq(script.sda),
            self.bits.eq(screen.bits),
            self.leds.set_up.eq(script.done),
            self.leds.frames.eq(frames[-1]),
            self.leds.overflow.eq(camera.overflow),
            self.leds.short.eq(camera.short),
            self.leds.core_status.eq(pins["status"].any()),
        ]
        return m

    def attach(self, m: Module, platform: Any) -> dict[str, Value]:
        return attach(m, platform, ["camera"], LEDS.size)


def members(cameras: Sequence[str], leds: data.StructLayout) -> dict[str, Member]:
    """The ports of a harness that `attach` joins to the pins."""
    pins = {f"{each}_{name}": In(bits) for each in cameras for name, bits in CAMERA_PINS.items()}
    return pins | {"xclk": Out(1), "scl": Out(1), "sda": Out(1), "bits": Out(8), "leds": Out(leds)}


def set_up(source: VideoPort, options: LiveOptions, clock_mhz: float) -> Sccb:
    script = ov7670.script(colour=len(source.channels) > 1, divider=options.camera_divider)
    return Sccb(ov7670.ADDRESS, script, clock_mhz=clock_mhz)


def camera_clock(m: Module, xclk: Signal) -> None:
    turn = Signal(range(ov7670.SERIAL_CYCLES))
    m.d.serial += turn.eq(Mux(turn == ov7670.SERIAL_CYCLES - 1, 0, turn + 1))
    m.d.serial += xclk.eq(turn < ov7670.SERIAL_CYCLES // 2)


def wire_camera(m: Module, camera: Camera, pins: Mapping[str, Value], enable: Value) -> None:
    m.d.comb += [camera.data.eq(pins["data"]), camera.line_valid.eq(pins["href"])]
    m.d.comb += [camera.frame_valid.eq(~pins["vsync"]), camera.enable.eq(enable)]


def attach(m: Module, platform: Any, cameras: Sequence[str], leds: int) -> dict[str, Value]:
    """The pins of the monitor, so many LEDs, and a camera for each of these clock domains.

    All cameras get the same clock and the same set-up, each on wires of its own.
    """

    def buffer(name: str, port: Any, kind: Any = io.Buffer, **domain: str) -> Any:
        m.submodules[f"{name}_pin"] = made = kind(port.direction, port, **domain)
        return made

    joined: dict[str, Value] = {name: Signal(name=name) for name in ("xclk", "scl", "sda")}
    for number, domain in enumerate(cameras):
        camera = platform.request("camera", number, dir="-")
        pins = {name: buffer(f"{domain}_{name}", port) for name, port in vars(camera).items()}
        m.domains += ClockDomain(domain)
        m.submodules[f"{domain}_reset"] = ResetSynchronizer(ResetSignal(), domain=domain)
        m.d.comb += [ClockSignal(domain).eq(pins["pclk"].i), pins["reset"].o.eq(ResetSignal())]
        m.d.comb += [pins[name].o.eq(joined[name]) for name in ("xclk", "scl")]
        m.d.comb += pins["sda"].oe.eq(~joined["sda"])
        joined |= {f"{domain}_{name}": pins[name].i for name in CAMERA_PINS}

    hdmi, bits = platform.request("hdmi", dir="-"), Signal(8)
    lanes = buffer("dvi", hdmi.d + hdmi.clk, io.DDRBuffer, o_domain="serial")
    m.d.comb += [lanes.o[edge].eq(bits[edge::2]) for edge in range(2)]
    lights = [buffer(f"led_{n}", platform.request("led", n, dir="-")) for n in range(leds)]
    return joined | {"bits": bits, "leds": Cat(each.o for each in lights)}


def fed(core: VideoCore, *, cameras: int) -> Sequence[VideoPort]:
    """The inputs that so many `cameras` feed."""
    p, ports = core.parameters, core.inputs
    kinds = {(c.bits, c.signed, c.fraction) for port in ports for c in port.channels}
    if not isinstance(p, ImageParameters) or len(ports) != cameras:
        cause = "does not work on one image or on two"
    elif {len(port.channels) for port in ports} not in ({1}, {3}) or kinds != {(8, False, 0)}:
        cause = "does not take 8-bit grey or RGB pixels"
    elif ports[0].lanes > 1:
        raise InputError("the camera gives less than a pixel a cycle; use --unroll 1")
    elif p.height > ov7670.SIZE[0] or p.width > ov7670.SIZE[1]:
        raise InputError("the camera's frames are 640x480; lower --width and --height to fit")
    elif core.enabling:
        raise InputError("no host enables a core behind a camera; leave --wait-for-enable out")
    else:
        return ports
    raise InputError(f"{core.name} {cause}, as --input camera needs; use --input serial")


def picture(core: VideoCore) -> tuple[VideoPort, tuple[int, int]]:
    """The output that the monitor shows, with the channels that it does, and its size."""
    for port, size in zip(core.outputs, core.sizes_out(*core.parameters.frame), strict=True):
        if port.is_image:
            is_measure = len({(c.bits, c.signed, c.fraction) for c in port.channels}) > 1
            return replace(port, channels=port.channels[: 1 if is_measure else None]), size
    raise InputError(f"{core.name} gives no picture for --output dvi; return an image")


def black_and_white(port: VideoPort, options: LiveOptions) -> tuple[int, int]:
    channel = port.channels[0]
    ends = Range.of_bits(channel.bits, signed=channel.signed)
    black, white = (
        end if given is None else round(given * (1 << channel.fraction))
        for given, end in zip((options.dvi_black, options.dvi_white), ends, strict=True)
    )
    if not ends.lo <= black < white <= ends.hi:
        least, most = (end / (1 << channel.fraction) for end in ends)
        raise InputError(
            f"--dvi-black must be below --dvi-white, both within {least:g} to {most:g}"
        )
    return black, white


def palette(port: VideoPort, options: LiveOptions) -> list[list[int]] | None:
    """None for a picture that has colours of its own."""
    if len(port.channels) == len(BITS):
        return None
    from matplotlib import colormaps  # It is slow to import, and few commands need it.

    colours: list[list[int]] = (
        np.rint(colormaps[options.colormap](np.arange(256))[:, :3] * 255).astype(int).tolist()
    )
    return colours


def paired(pins: dict[str, Signal], port: VideoPort, stream: Any) -> list[tuple[Value, Value]]:
    """What goes forward through a port of the core, each with its like in a `raw_video` stream."""
    tdata, beat = pins[f"{port.prefix}_tdata"], stream.payload
    flags = {"user": beat.user, "last": beat.last, "valid": stream.valid}
    return [
        *((tdata[c.offset :][: c.bits], beat.pixels[0][c.name]) for c in port.channels),
        *((pins[f"{port.prefix}_t{name}"], flag) for name, flag in flags.items()),
    ]
