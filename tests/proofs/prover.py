"""Proves properties of exported Verilog with SymbiYosys."""

import inspect
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

from amaranth.hdl import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from rasterloom.gen.export.verilog import to_verilog
from rasterloom.gen.toolchain import tools

# ABC's PDR finds its own invariants, so a proof holds for ever and properties stay at the ports.
_JOB = """\
[options]
mode {mode}
depth 100
timeout 600
[engines]
{engine}
[script]
read -formal harness.v properties.sv
prep -flatten -top properties
memory_map
opt -fast -keepdc
[files]
harness.v
properties.sv
"""
_ENGINES = {"prove": "abc pdr", "cover": "smtbmc yices"}


class Harness(wiring.Component):
    """Has `m`, and properties of each cycle. The prover chooses `any` values, and when to reset."""

    def __init__(self, patch):
        super().__init__({"free": In(256), "properties": Out(64)})
        self.m, self.patch, self._used, self.stated = Module(), patch, 0, []

    def any(self, bits=1):
        self._used += bits
        return self.free[self._used - bits : self._used]

    def drive(self, *signals):
        self.m.d.comb += [each.eq(self.any(len(each))) for each in signals]

    def past(self, value):
        earlier = Signal(len(value))
        self.m.d.sync += earlier.eq(value)
        return earlier

    def once(self, flag):
        """Whether it has been set in an earlier cycle."""
        seen = Signal()
        self.m.d.sync += seen.eq(seen | flag)
        return seen

    def state(self, kind, name, flag):
        """`kind` is assume, assert or cover."""
        self.m.d.comb += self.properties[len(self.stated)].eq(flag)
        self.stated.append((kind, name))

    def elaborate(self, platform):
        return self.m

    def check(self, mode, folder, *, only=None):
        """The names of the assertions that fail, or of the covers that are not reached.

        The prover stops at the first failure, so it can be given `only` one assertion.
        """
        (folder / "harness.v").write_text(with_any_collision(to_verilog(self, "harness").text))
        stated = "".join(
            f"  always @* {name}: {kind}(p[{at}]);\n"
            for at, (kind, name) in enumerate(self.stated)
            if kind != "assert" or only in (None, name)
        )
        (folder / "properties.sv").write_text(
            "module properties(input clk, input rst, input [255:0] free);\n  wire [63:0] p;\n"
            f"  harness harness(.clk, .rst, .free, .properties(p));\n{stated}endmodule\n"
        )
        (folder / f"{mode}.sby").write_text(_JOB.format(mode=mode, engine=_ENGINES[mode]))
        ours, environment = Path(sys.executable).parent, tools.require("yosys").environment
        environment["PATH"] += os.pathsep + str(ours)
        environment |= {"YOSYS": "yosys", "ABC": "yosys-abc", "SMTBMC": "yosys-smtbmc"}
        environment |= {"WITNESS": "yosys-witness"}
        command = [ours / "yowasp-sby", "-f", f"{mode}.sby"]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        failed = re.findall(
            r"(?:Assert failed in|Unreached cover statement at) \S+ (\w+)", done.stdout
        )
        assert f"DONE ({'FAIL' if failed else 'PASS'}," in done.stdout, done.stdout + done.stderr
        return set(failed)


def with_any_collision(verilog):
    """The prover chooses what a RAM reads in a collision. Yosys would skip the simulators' X."""
    verilog = re.sub(r"// synthesis translate_\w+", "", verilog)
    return verilog.replace("{WIDTH{1'bx}}", "$anyseq")


def break_method(monkeypatch, owner, name, sound, broken):
    """Give a class or a module a copy of one of its functions, with a part replaced."""
    function = getattr(owner, name)
    source, names = inspect.getsource(function), dict(function.__globals__)
    assert source.count(sound) == 1
    exec(textwrap.dedent(source.replace(sound, broken)), names)
    monkeypatch.setattr(owner, name, names[name])
