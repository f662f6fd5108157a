"""A module that makes clocks of the board's."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import count, takewhile
from typing import Any, NamedTuple

from rasterloom.gen.errors import InputError
from rasterloom.gen.toolchain import tools
from rasterloom.gen.toolchain.processes import scratch_folder

LIMITS_MHZ = {"ecp5": (10, 400), "ice40": (16, 275), "gowin": (4, 400)}
_LEAST_SOURCE_MHZ = {"ecp5": 10, "ice40": 10, "gowin": 3}  # at the phase detector

_ECP5_OSCILLATOR_MHZ = 400, 800
_ECP5_OUTPUTS = ("CLKOS", "CLKOS2")
_ECP5 = """\
module {name}(input clock_in, {ports}output locked);
  wire feedback;
  (* ICP_CURRENT = "12", LPF_RESISTOR = "8", MFG_ENABLE_FILTEROPAMP = "1", MFG_GMCREF_SEL = "2" *)
  EHXPLLL #(
{dividers}    .CLKI_DIV({below}), .CLKFB_DIV(1), .FEEDBK_PATH("CLKOP")
  ) pll (.CLKI(clock_in), .CLKFB(feedback), .CLKOP(feedback), {wires}.RST(1'b0), .LOCK(locked));
endmodule
"""

_GOWIN_OSCILLATOR_MHZ = 500, 1250
_GOWIN_OUTPUT_DIVIDERS = (2, 4, 8, 16, 32, 48, 64, 80, 96, 112, 128)
_GOWIN = """\
module {name}(input clock_in, output clock_out, output locked);
  rPLL #(.FCLKIN("{source}"), .IDIV_SEL({below}), .FBDIV_SEL({above}), .ODIV_SEL({times})) pll (
    .CLKIN(clock_in), .CLKOUT(clock_out), .LOCK(locked), .RESET(1'b0), .RESET_P(1'b0), .CLKFB(1'b0),
    .FBDSEL(6'b0), .IDSEL(6'b0), .ODSEL(6'b0), .PSDA(4'b0), .DUTYDA(4'b0), .FDLY(4'b0));
endmodule
"""


class Pll(NamedTuple):
    """Its ports are `clock_in`, `locked`, and `outputs` by domain, the first of them at `mhz`."""

    name: str
    verilog: str
    outputs: Mapping[str, str]
    mhz: float


def pll(
    name: str, family: str, source_mhz: float, wanted: Mapping[str, float], *, lag: float = 0
) -> Pll:
    """As near to the `wanted` MHz of each domain as the part can come.

    On an ECP5, the second clock may `lag` by some degrees.
    """
    (least, most), clocks = LIMITS_MHZ[family], [*wanted.values()]
    if not least <= clocks[0] <= most:
        raise InputError(f"the board cannot make --clock {clocks[0]:g}; use {least} to {most}")
    if source_mhz < (slowest := _LEAST_SOURCE_MHZ[family]):
        raise InputError(f"the PLL needs a crystal of {slowest} MHz or more, not {source_mhz:g}")
    makers: Any = {"ecp5": partial(_ecp5, lag=lag), "ice40": _ice40, "gowin": _gowin}
    verilog, ports, mhz = makers[family](name, source_mhz, clocks)
    return Pll(name, verilog, dict(zip(wanted, ports, strict=True)), mhz)


def _ice40(name: str, source_mhz: float, wanted: Sequence[float]) -> tuple[str, list[str], float]:
    with scratch_folder() as folder:
        flags = ("-i", f"{source_mhz:g}", "-o", f"{wanted[0]:g}", "-m", "-p", "-n", name)
        said = tools.require("icepll").run(*flags, "-f", "pll.v", cwd=folder)
        verilog = (folder / "pll.v").read_text()
    [mhz] = re.findall(r"([\d.]+) MHz \(achieved", said)
    return verilog, ["clock_out"], float(mhz)


def _gowin(name: str, source_mhz: float, wanted: Sequence[float]) -> tuple[str, list[str], float]:
    """The output itself feeds back, and the oscillator runs at a multiple of it."""
    slowest, fastest = _GOWIN_OSCILLATOR_MHZ
    choices = [
        (round(abs(mhz - wanted[0]), 6), below, above, times, mhz)
        for below in range(1, min(int(source_mhz / _LEAST_SOURCE_MHZ["gowin"]), 64) + 1)
        for above in range(1, 65)
        for mhz in [source_mhz / below * above]
        for times in _GOWIN_OUTPUT_DIVIDERS
        if slowest <= mhz * times <= fastest
    ]
    _, below, above, times, mhz = min(choices)
    dividers = {"below": below - 1, "above": above - 1, "times": times}
    return _GOWIN.format(name=name, source=f"{source_mhz:g}", **dividers), ["clock_out"], mhz


def _ecp5(
    name: str, source_mhz: float, wanted: Sequence[float], *, lag: float
) -> tuple[str, list[str], float]:
    """The first output only feeds back, which leaves the others free to divide the oscillator.

    ecppll makes the clock of that output, and so runs the phase detector too slowly for 90 MHz.
    """
    slowest, fastest = _ECP5_OSCILLATOR_MHZ
    choices = {
        (below, above): source_mhz / below * above
        for below in takewhile(lambda n: source_mhz / n >= _LEAST_SOURCE_MHZ["ecp5"], count(1))
        for above in range(1, 129)
        if slowest <= source_mhz / below * above <= fastest
    }

    def error(oscillator: float) -> float:
        return round(sum(abs(oscillator / round(oscillator / mhz) - mhz) for mhz in wanted), 6)

    below, above = min(choices, key=lambda c: (error(choices[c]), c[0], abs(choices[c] - 600)))
    oscillator = choices[below, above]
    made = {port: round(oscillator / mhz) for port, mhz in zip(_ECP5_OUTPUTS, wanted, strict=False)}
    verilog = _ECP5.format(
        name=name,
        below=below,
        ports="".join(f"output {port}, " for port in made),
        wires="".join(f".{port}({port}), " for port in made),
        dividers="".join(
            _ecp5_output(port, by, lag * (port == _ECP5_OUTPUTS[1]))
            for port, by in {"CLKOP": above, **made}.items()
        ),
    )
    return verilog, [*made], oscillator / made[_ECP5_OUTPUTS[0]]


def _ecp5_output(port: str, divider: int, lag: float) -> str:
    """A phase is in cycles of the oscillator, and in eighths of one."""
    coarse, fine = divmod(round(lag / 45 * divider), 8)
    values = {"ENABLE": '"ENABLED"', "DIV": divider, "CPHASE": divider - 1 + coarse}
    values |= {"FPHASE": fine} if fine else {}
    return "    " + " ".join(f".{port}_{name}({each})," for name, each in values.items()) + "\n"
