"""A core between an OV7670 and a monitor."""

from types import MappingProxyType
from typing import Any

import numpy as np
from amaranth.hdl import Cat, ClockDomain, ClockSignal, Module, Mux, ResetSignal, Signal, Value
from amaranth.lib import data, io
from amaranth.lib.cdc import ResetSynchronizer
from amaranth.lib.wiring import In, Out

from rasterloom.boards import ov7670
from rasterloom.boards.harness import Harness, instantiate
from rasterloom.boards.screen import Screen
from rasterloom.gen.core import VideoCore
from rasterloom.gen.errors import InputError
from rasterloom.gen.ir import Range
from rasterloom.gen.options import Options, option
from rasterloom.gen.parameters import ImageParameters
from rasterloom.gen.targets import TARGETS
from rasterloom.hdl.live import PIXEL_MHZ, SERIAL_MHZ, Camera, Sccb, Span
from rasterloom.hdl.video import VideoPort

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

    data: Signal
    href: Signal
    vsync: Signal
    xclk: Signal
    scl: Signal
    sda: Signal
    bits: Signal
    leds: Any

    def __init__(self, core: VideoCore, clock_mhz: float, *, options: LiveOptions) -> None:
        p, divider = core.parameters, options.camera_divider
        self._core, self._source = core, _fed(core)
        rows, columns = Span.centred(p.frame, ov7670.SIZE)
        depth = ov7670.queue_depth(core, clock_mhz, divider)
        self._camera = Camera(self._source, rows=rows, columns=columns, depth=depth)
        script = ov7670.script(colour=len(self._source.channels) > 1, divider=divider)
        self._set_up = Sccb(ov7670.ADDRESS, script, clock_mhz=clock_mhz)

        outputs = zip(core.outputs, core.sizes_out(*p.frame), strict=True)
        if not (pictures := [each for each in outputs if each[0].is_image]):
            raise InputError(f"{core.name} gives no picture for --output dvi; return an image")
        self._shown, size = pictures[0]
        self._screen = Screen(
            self._shown,
            size=size,
            shown=_black_and_white(self._shown, options),
            palette=_palette(options.colormap),
            technology=TARGETS[p.target].technology(clock_mhz),
        )
        super().__init__(
            {
                "data": In(8),
                "href": In(1),
                "vsync": In(1),
                "xclk": Out(1),
                "scl": Out(1),
                "sda": Out(1),
                "bits": Out(8),
                "leds": Out(LEDS),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.camera = camera = self._camera
        m.submodules.set_up = set_up = self._set_up
        m.submodules.screen = screen = self._screen
        pins = instantiate(m, self._core)
        m.d.sync += pins["aresetn"].eq(1)
        for port in self._core.outputs:
            m.d.comb += pins[f"{port.prefix}_tready"].eq(
                screen.i.ready if port is self._shown else 1
            )
        m.d.comb += camera.o.ready.eq(pins[f"{self._source.prefix}_tready"])
        m.d.comb += [pin.eq(own) for pin, own in _paired(pins, self._source, camera.o)]
        m.d.comb += [own.eq(pin) for pin, own in _paired(pins, self._shown, screen.i)]

        turn = Signal(range(ov7670.SERIAL_CYCLES))
        m.d.serial += turn.eq(Mux(turn == ov7670.SERIAL_CYCLES - 1, 0, turn + 1))
        m.d.serial += self.xclk.eq(turn < ov7670.SERIAL_CYCLES // 2)
        frames = Signal(4)
        m.d.sync += frames.eq(frames + (screen.i.valid & screen.i.ready & screen.i.p.user))
        m.d.comb += [
            camera.data.eq(self.data),
            camera.line_valid.eq(self.href),
            camera.frame_valid.eq(~self.vsync),
            camera.enable.eq(set_up.done),
            self.scl.eq(set_up.scl),
            self.sda.eq(set_up.sda),
            self.bits.eq(screen.bits),
            self.leds.set_up.eq(set_up.done),
            self.leds.frames.eq(frames[-1]),
            self.leds.overflow.eq(camera.overflow),
            self.leds.short.eq(camera.short),
            self.leds.core_status.eq(pins["status"].any()),
        ]
        return m

    def attach(self, m: Module, platform: Any) -> dict[str, Value]:
        def buffer(name: str, port: Any, kind: Any = io.Buffer, **domain: str) -> Any:
            m.submodules[f"{name}_pin"] = made = kind(port.direction, port, **domain)
            return made

        camera, hdmi = (platform.request(name, dir="-") for name in ("camera", "hdmi"))
        pins = {name: buffer(name, port) for name, port in vars(camera).items()}
        m.domains.camera = ClockDomain()
        m.submodules.camera_reset = ResetSynchronizer(ResetSignal(), domain="camera")
        sda = Signal()
        bits = Signal(8)
        m.d.comb += [
            ClockSignal("camera").eq(pins["pclk"].i),
            pins["reset"].o.eq(ResetSignal()),
            pins["sda"].oe.eq(~sda),
        ]
        lanes = buffer("dvi", hdmi.d + hdmi.clk, io.DDRBuffer, o_domain="serial")
        m.d.comb += [lanes.o[edge].eq(bits[edge::2]) for edge in range(2)]
        leds = [buffer(f"led_{n}", platform.request("led", n, dir="-")) for n in range(LEDS.size)]
        return {
            **{name: pins[name].i for name in ("data", "href", "vsync")},
            **{name: pins[name].o for name in ("xclk", "scl")},
            "sda": sda,
            "bits": bits,
            "leds": Cat(each.o for each in leds),
        }


def _fed(core: VideoCore) -> VideoPort:
    """The input that the camera feeds."""
    p, port = core.parameters, core.inputs[0]
    kinds = {(each.bits, each.signed, each.fraction) for each in port.channels}
    if not isinstance(p, ImageParameters) or len(core.inputs) > 1:
        cause = "does not work on one image"
    elif len(port.channels) not in (1, 3) or kinds != {(8, False, 0)}:
        cause = "does not take 8-bit grey or RGB pixels"
    elif port.lanes > 1:
        raise InputError("the camera gives less than a pixel a cycle; use --unroll 1")
    elif p.height > ov7670.SIZE[0] or p.width > ov7670.SIZE[1]:
        raise InputError("the camera's frames are 640x480; lower --width and --height to fit")
    else:
        return port
    raise InputError(f"{core.name} {cause}, as --input camera needs; use --input serial")


def _black_and_white(port: VideoPort, options: LiveOptions) -> tuple[int, int]:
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


def _palette(name: str) -> list[list[int]]:
    from matplotlib import colormaps  # It is slow to import, and few commands need it.

    colours: list[list[int]] = (
        np.rint(colormaps[name](np.arange(256))[:, :3] * 255).astype(int).tolist()
    )
    return colours


def _paired(pins: dict[str, Signal], port: VideoPort, stream: Any) -> list[tuple[Value, Value]]:
    """What goes forward through a port of the core, each with its like in a `raw_video` stream."""
    tdata, beat = pins[f"{port.prefix}_tdata"], stream.payload
    flags = {"user": beat.user, "last": beat.last, "valid": stream.valid}
    return [
        *((tdata[c.offset :][: c.bits], beat.pixels[0][c.name]) for c in port.channels),
        *((pins[f"{port.prefix}_t{name}"], flag) for name, flag in flags.items()),
    ]
