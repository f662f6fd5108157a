"""Builds ulx3s.v round a top level, and reads what its monitor has shown."""

import re
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from litedram.phy.model import SDRAM_VERBOSE_STD, SDRAMPHYModel, get_sdram_phy_settings
from litex.build.generic_platform import GenericPlatform
from litex.gen.fhdl.verilog import convert
from migen import ClockDomain

from rasterloom.boards import link
from rasterloom.boards.board import boards
from tests.boards.serial_port import on_a_port, verilated

HERE = Path(__file__).parent
ULX3S = boards()["ulx3s-85f"]
CONTROL = [0b1101010100, 0b0010101011, 0b0101010100, 0b1010101011]
CYCLES_A_BIT = 6
BAUD = round(ULX3S.clock_mhz * 1e6 / CYCLES_A_BIT)  # faster than its USB bridge, to save time
_DFI = "cs_n ras_n cas_n we_n bank address wrdata wrdata_mask rddata rddata_valid"


def sdram_model():
    """LiteDRAM's, with its checks of timing. Its data come as a chip's do, CL cycles late."""
    sdram, hertz = ULX3S.sdram, ULX3S.sdram.mhz * 1e6
    settings = get_sdram_phy_settings("SDR", sdram.bits, hertz)
    settings.read_latency = settings.cl
    model = SDRAMPHYModel(sdram.module, settings, clk_freq=hertz, verbosity=SDRAM_VERBOSE_STD)
    model.clock_domains += (clock := ClockDomain("sys"))
    pins = {name: getattr(model.dfi.p0, name) for name in _DFI.split()}
    for name, pin in pins.items():
        pin.name_override = name
    platform = GenericPlatform("", [], name="model")
    made = convert(model, {clock.clk, clock.rst, *pins.values()}, "sdram_model", platform)
    # Its own check of refresh has the wrong sign, and reports too many. ulx3s.v has another.
    text = re.sub(r"\$display\(.*tREFI violation \(64ms.*", "", made.main_source)
    return text.replace("`timescale", "//")


def sources(folder, top, **macros):
    """Verilator's words for the board with `top` on it."""
    (folder / "top.v").write_text(top.verilog.text)
    (folder / "sdram.v").write_text(sdram_model() if "MEMORY" in macros else "")
    return (
        *("--timing", "--no-sched-zero-delay", "-MAKEFLAGS", "OPT_FAST=-O2"),
        *("-Wno-lint", "-Wno-UNOPTFLAT", "-Wno-COMBDLY", "-Wno-INITIALDLY"),
        *(f"-D{name}={value}" for name, value in {"TOP": top.name, "COLOUR": 0, **macros}.items()),
        *(HERE / "ulx3s.v", HERE / "ecp5.v", "top.v", "sdram.v"),
    )


@contextmanager
def powered(folder, top, cycles_a_bit=CYCLES_A_BIT, **macros):
    """Gives the name of its serial port. The SDRAM's rules must all be kept."""
    words = sources(folder, top, LINK=1, MEMORY=1, **macros)
    cycle = "-CFLAGS", f"-DCYCLE_PS={round(1e6 / top.clock_mhz)}"
    program, said = verilated("ulx3s", *cycle, *words, cwd=folder), folder / "said.txt"
    with (
        pytest.MonkeyPatch.context() as patch,
        said.open("w") as log,
        on_a_port(program, cycles_a_bit, cwd=folder, stderr=log) as port,
    ):
        patch.setattr(link, "_GRACE_SECONDS", 20)
        patch.setattr(link, "_HUNG_SECONDS", 60)
        yield port
    assert said.read_text()[:2000] == ""


def filming(folder, name, frames, **parameters):
    """The parameters of a camera that sends `frames` of 16-bit words."""
    np.savetxt(folder / f"{name}.hex", np.ravel(frames), fmt="%04x")
    parameters |= {"FILE": f'"{name}.hex"', "FRAMES": len(frames)}
    return ",".join(f".{key}({value})" for key, value in parameters.items())


def monitor(folder):
    """The picture, and the LEDs from the last to the first."""
    lanes = np.array([int(each, 16) for each in (folder / "lanes.hex").read_text().split()])
    leds = (folder / "leds.txt").read_text().strip()
    return decoded(lanes[:, None] >> np.arange(0, 40, 10) & 1023), leds


def decoded(lanes):
    """By DVI 1.0, checking the timing and the balance on the way."""
    assert (lanes[:, 3] == 0b0000011111).all()
    lanes = lanes[: 800 * 525, :3]
    blank = np.isin(lanes[:, 0], CONTROL)
    assert (lanes[blank, 1:] == CONTROL[0]).all()
    # The picture repeats, so the scan can be turned to start with it: 35 lines after the sync does.
    in_vsync = np.isin(lanes[:, 0], CONTROL[:2])
    [start] = np.flatnonzero(in_vsync & ~np.roll(in_vsync, 1))
    scan = np.roll(lanes, -start - 35 * 800, axis=0).reshape(525, 800, 3)
    y, x = np.indices((525, 800))
    syncs = np.take(CONTROL, 1 * ((x < 656) | (x >= 752)) + 2 * ((y < 490) | (y >= 492)))
    np.testing.assert_array_equal(scan[..., 0] == syncs, (x >= 640) | (y >= 480))

    words = scan[:480, :640, ::-1]
    balance = np.cumsum(2 * np.bitwise_count(words).astype(int) - 10, axis=1)
    seam = (-start // 800 - 35) % 525  # the row in which the record's two ends were joined
    assert abs(balance[np.arange(480) != seam]).max() <= 8
    calm = (words ^ 255 * (words >> 9)) & 255
    assert np.bitwise_count((calm ^ calm >> 1) & 127).max() <= 3
    return (calm ^ calm << 1 ^ 254 * (~words >> 8 & 1)) & 255
