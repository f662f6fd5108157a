"""The paths that nextpnr leaves out: through the UP5K's multipliers, and at a core's ports."""

import re

import pytest
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

import rasterloom
from rasterloom.boards.flow import implement
from rasterloom.boards.mac16 import time_multiplier
from rasterloom.boards.timing import Pin, TimingGraph, duration
from rasterloom.catalogue import CATALOGUE
from rasterloom.gen.export.verilog import Verilog
from rasterloom.gen.targets import TARGETS
from rasterloom.gen.toolchain import tools
from tests.tiny import tiny

# Registers with a synchronous reset stay outside a multiplier.
PRODUCTS = """
module products(input aclk, input clear, input [15:0] a, b, c, output reg [15:0] y);
  reg [15:0] ra, rb, rc;
  wire [31:0] first = ra * rb, second = first[23:8] * rc;
  always @(posedge aclk) {ra, rb, rc, y} <= clear ? 0 : {a, b, c, %s[23:8]};
endmodule
"""
PORTS = """
module ports(input aclk, input quick, input [15:0] deep, output reg direct, output late, early);
  reg [15:0] held;
  always @(posedge aclk) {direct, held} <= {quick, held * 16'd3 + deep};
  assign {late, early} = {^held, %s};
endmodule
"""


def routed(text, target, *, clock_mhz=50, **more):
    top, target = re.search(r"module (\w+)", text)[1], TARGETS[target]
    verilog = Verilog(text, {"ra": "a.py:1", "rb": "a.py:1", "y": "a.py:2"})
    return implement(verilog, top=top, target=target, clock_mhz=clock_mhz, route=True, **more)


@pytest.mark.parametrize(("result", "count"), [("first", 1), ("second", 2)])
@pytest.mark.full
def test_the_clock_counts_each_unregistered_multiplier_of_the_up5k(result, count):
    report = routed(PRODUCTS % result, "ice40-up5k", clock_mhz=75)
    assert report.usage["multipliers"].used == count
    # IceStorm gives 9.05 ns for one. The flip-flops and the wires to the block add several more.
    assert 9.05 * count + 2 < 1000 / report.fmax_mhz < 9.05 * count + 14
    assert "short of --clock 75" in report.late
    assert sum(step.ns for step in report.critical_path) == pytest.approx(
        1000 / report.fmax_mhz, abs=0.02
    )


@pytest.mark.full
def test_nextpnr_itself_times_the_multipliers_of_the_ecp5():
    one, two = (1000 / routed(PRODUCTS % n, "ecp5-25f").fmax_mhz for n in ("first", "second"))
    assert two - one > 3


PLAIN = {"OUTPUT_SELECT": 3, "ADDSUB_UPPERINPUT": 1}
PARTIAL = {"TOP_8x8_MULT_REG": 1, "BOT_8x8_MULT_REG": 1, "PIPELINE_16x16_MULT_REG1": 1}
ADDING, ACCUMULATOR = ({"TOPOUTPUT_SELECT": n, "BOTOUTPUT_SELECT": n} for n in (0, 1))


@pytest.mark.parametrize(
    ("settings", "pin", "through", "into", "out_of"),
    [
        ({}, "A_0", 9.05, 0, 0),
        (ADDING, "B_3", 11.23, 0, 0),
        (ADDING, "D_3", 5.26, 0, 0),
        ({"A_REG": 1}, "A_0", 0, 0, 2.12 + 9.05),
        ({"A_REG": 1}, "B_0", 9.05, 0, 2.12 + 9.05),
        (PARTIAL, "B_0", 0, 5.96, 2.12 + 9.05 - 5.96),
        (PARTIAL | {"PIPELINE_16x16_MULT_REG2": 1}, "B_0", 0, 5.96, 2.12),
        (ACCUMULATOR, "B_0", 0, 11.23, 2.12),
        ({"BOTOUTPUT_SELECT": 1}, "B_0", 9.05, 11.23, 0),
    ],
)
def test_a_multiplier_is_timed_by_the_registers_that_it_uses(settings, pin, through, into, out_of):
    unused = dict.fromkeys([*(f"{n}_REG" for n in "ABCD"), *PARTIAL, "PIPELINE_16x16_MULT_REG2"], 0)
    plain = {f"{half}{n}": value for half in ("TOP", "BOT") for n, value in PLAIN.items()}
    graph = TimingGraph("")
    time_multiplier(graph, "m", {n: f"{v:b}" for n, v in (unused | plain | settings).items()})
    start, end = {Pin("m", pin): 0}, {Pin("m", "O_31"): 0}
    paths = (start, end), (start, graph.setup), (graph.clock_to_out, end)
    found = [duration(graph.longest(*each)) for each in paths]
    assert found == pytest.approx([through, into, out_of])


@pytest.mark.parametrize("target", ["ice40-hx8k", pytest.param("ecp5-25f", marks=pytest.mark.full)])
@pytest.mark.full
def test_the_ports_are_timed_as_nextpnr_times_the_rest(target, monkeypatch):
    graphs, read = [], TimingGraph.__init__
    monkeypatch.setattr(TimingGraph, "__init__", lambda *a: (read(*a), graphs.append(a[0]))[0])
    ports = {"aclk": In(1), "quick": In(1), "deep": In(16)}
    ports = wiring.Signature(ports | dict.fromkeys(("direct", "late", "early"), Out(1)))
    report = routed(PORTS % "direct", target, ports=ports)
    [graph], timing, period = graphs, report.port_timing, 1000 / report.fmax_mhz
    assert duration(graph.longest(graph.clock_to_out, graph.setup)) == pytest.approx(period, 0.001)
    assert (timing.input, timing.output, timing.combinational) == ("deep", "late", False)
    # A carry of 16 bits, and two levels of tables: neither is free, and `held` has more to pass.
    assert period / 8 < timing.input_ns < period
    assert period / 8 < timing.output_ns < period
    for leak in ("quick ^ direct", "quick"):
        assert routed(PORTS % leak, target, ports=ports).port_timing.combinational


@pytest.mark.full
def test_synth_states_the_budget_at_the_ports(cli):
    words = "synth", "window", "--window", "1x2", "--width", 8, "--height", 2
    words += "--target", "ice40-hx8k"
    answer = cli(*words, "--json").json
    timing = answer["port_timing"]
    assert 0 < timing["output_ns"] < timing["input_ns"] < 1000 / answer["fmax_mhz"]
    assert not timing["combinational"]
    text = cli(*words).out
    assert re.search(rf"input to register, ns +{timing['input_ns']:.2f} \({timing['input']}", text)
    assert re.search(r"input to output +no path", text)
    assert cli(*words, "--no-route", "--json").json["port_timing"] is None


def combinational_outputs(folder, top):
    script = f"read_verilog {top}.v; hierarchy -top {top}; proc; flatten; opt_clean; "
    script += "tee -q -o found select -list i:* %coe* o:* %i"
    tools.require("yosys").run("-q", "-p", script, cwd=folder)
    return (folder / "found").read_text().split()


@pytest.mark.parametrize(
    "core",
    [pytest.param(n, marks=[pytest.mark.full] * (n not in ("sad", "scan"))) for n in CATALOGUE],
)
def test_no_input_reaches_an_output_without_a_register(core, tmp_path):
    rasterloom.generate(core, tmp_path, top="core", **tiny(core))
    assert combinational_outputs(tmp_path, "core") == []


def test_an_input_that_does_reach_an_output_is_found(tmp_path):
    (tmp_path / "ports.v").write_text(PORTS % "quick ^ direct")
    assert combinational_outputs(tmp_path, "ports") == ["ports/early"]
