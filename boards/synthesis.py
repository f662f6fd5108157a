"""Runs Yosys on exported Verilog."""

import re
from importlib.resources import files
from pathlib import Path

from rasterloom.boards import cells
from rasterloom.gen.export.files import without_comments
from rasterloom.gen.progress import announce
from rasterloom.gen.targets import Target
from rasterloom.gen.toolchain import cache, tools

# Getting on and off an ECP5 carry chain takes up to four cells, so narrow comparisons and sums are
# smaller as plain logic: by an eighth of the whole stereo core.
#
# Left alone, ABC saves area by slowing every path down to the longest that it sees. Its script
# here is Yosys's own, but for -t, which keeps each path at its least depth, and a longer wire.
#
# The last step, `check`, is left out: it would name each net after a neighbour, and so mislead.
#
# A core has more ports than a package has pins, so it is placed as a block with only its clock
# attached. nextpnr has a switch for that on the ECP5; on other parts the ports are taken off.
#
# Yosys 0.69 builds a wrong circuit if it moves the register after a product into an SB_MAC16
# when the next SB_MAC16 has taken it too, or when it is the first stage of a shift register. It
# moves no register across a wire that it must keep, which leaves it the operands' registers.
#
# Yosys 0.69 lists an UltraScale+ LUT RAM of 65,536 words that it cannot build, and would choose it
# for line buffers.
#
# Of Gowin's tables nextpnr times only those of four inputs, so all are made such.
_SYNTHESIS = {
    "ecp5": (
        "hierarchy -top {top}; proc; flatten; opt_expr; opt_clean; wreduce; "
        "techmap t:$lt r:A_WIDTH<=10 %i r:B_WIDTH<=10 %i; "
        "synth_ecp5 -nowidelut -top {top} -run :map_gates; "
        "techmap t:$alu r:Y_WIDTH<=5 %i; "
        "synth_ecp5 -nowidelut -run map_gates:map_luts; "
        "abc9 -maxlut 4 -script +&scorr;&sweep;&dc2;&dch,-f,-r;&if,-W,700,-t;&mfs; clean; "
        "synth_ecp5 -nowidelut -run map_cells:check"
    ),
    "ice40": (
        "synth_ice40 {dsp} -top {top} -run :coarse; opt_expr; opt_clean; "
        "setattr -set keep 1 t:$mul %co3:+$mul,$add[A,B,Y] w:* %i; "
        "synth_ice40 {dsp} -run coarse:check"
    ),
    "xc7": "synth_xilinx -family xc7 -flatten -noiopad -noclkbuf -top {top} -run :check",
    "xcup": (
        "synth_xilinx -family xcup -flatten -noiopad -noclkbuf -top {top} -run :map_memory; "
        'setattr -set ram_style "block" t:$mem_v2 r:SIZE>256 %i; '
        "synth_xilinx -family xcup -flatten -noiopad -noclkbuf -run map_memory:check"
    ),
    "gowin": (
        "synth_gowin -family gw2a -nowidelut -noiopads -top {top} -run :check; "
        "techmap -map gowin_tables.v"
    ),
}
# An older Yosys infers no Gowin multipliers, and would count them as logic.
_LEAST_YOSYS = {"gowin": "0.63"}
_ONLY_THE_CLOCK = "; delete -port {top}/x:* {top}/w:aclk %d"
_WITHOUT_PINS = {
    "ice40": _ONLY_THE_CLOCK,
    "gowin": _ONLY_THE_CLOCK + "; iopadmap -bits -inpad IBUF O:I {top}",
}


def synthesise(text: str, top: str, target: Target, *, alone: bool) -> Path:
    """The cached folder that has `netlist.json`. A core that is `alone` gets no pins."""
    yosys = tools.require("yosys", least=_LEAST_YOSYS.get(target.family))
    text = without_comments(text)  # Yosys names cells by their lines, and names sway its results.
    steps = _SYNTHESIS[target.family] + _WITHOUT_PINS.get(target.family, "") * alone
    command = steps.format(top=top, dsp="-dsp" * bool(target.multipliers.count))
    script = f"read_verilog core.v; {command}; blackbox =A:whitebox; write_json netlist.json"
    maps = {n: files(cells).joinpath(n).read_text() for n in re.findall(r"-map (\w+\.v)", script)}

    def build(folder: Path) -> None:
        announce(f"Synthesising for {target.name} with Yosys")
        (folder / "core.v").write_text(text)
        for name, content in maps.items():
            (folder / name).write_text(content)
        yosys.run("-q", "-l", "yosys.log", "-p", script, cwd=folder)

    return cache.cached(
        cache.folder_for("netlists", text, script, *maps.values(), yosys.version), build
    )


def plain_gates(text: str, top: str) -> Path:
    """A netlist of the Verilog as it is written, in single gates, with every wire's name."""
    yosys, text = tools.require("yosys"), without_comments(text)
    script = (
        f"read_verilog core.v; hierarchy -top {top}; proc; techmap t:* t:$mul %d; opt_expr; "
        "opt_clean; setattr -unset src; flatten; opt_clean; write_json gates.json"
    )

    def build(folder: Path) -> None:
        announce("Tracing the cells to their lines with Yosys")
        (folder / "core.v").write_text(text)
        yosys.run("-q", "-p", script, cwd=folder)

    folder = cache.cached(cache.folder_for("netlists", text, script, yosys.version), build)
    return folder / "gates.json"
