"""Cores in other people's projects, as the docs describe."""

import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from amaranth.hdl import Fragment, Module
from amaranth.lib import wiring

import rasterloom
from rasterloom import kernel as rk
from rasterloom.catalogue import CATALOGUE
from rasterloom.gen.errors import ToolError
from rasterloom.gen.toolchain import tools
from tests.circuits import stream_through
from tests.pages import follow, shell
from tests.tiny import tiny

JOB = {"unroll": 2, "strip": 4, "axi_width": 64, "width": 12, "height": 6, "disparities": 3}


def lint(*words):
    return tools.require("verilator").run("--lint-only", *words, cwd=Path.cwd())


@pytest.mark.parametrize("core", CATALOGUE)
@pytest.mark.full
def test_every_core_passes_all_of_verilators_lint(cli, core):
    rasterloom.generate(core, ".", top="linted", **tiny(core))
    assert "%Warning" not in lint("-Wall", "-Wno-DECLFILENAME", "linted.v")


def test_the_amaranth_page(cli):
    assert "module blur(" in follow("amaranth.md", cli)[1]["text"]


def test_components_chain_and_run_in_amaranths_simulator():
    size = {"width": 5, "height": 3, "control": "none"}

    def shifted(x) -> rk.u8:
        return rk.window(x, (1, 3))[0, 0]

    def inverted(x) -> rk.u8:
        return 255 - x

    m, first, second = Module(), *(rasterloom.component(f, **size) for f in (shifted, inverted))
    m.submodules += [first, second]
    wiring.connect(m, first.o, second.i)
    chain = Fragment.get(m, None)
    chain.i, chain.o = first.i, second.o
    image = np.arange(15).reshape(3, 5) * 7
    [channel] = dict(first.i.p.pixels[0].shape())
    beats = [
        {"pixels": [{channel: int(value)}], "user": n == 0, "last": n % 5 == 4}
        for n, value in enumerate(image.flat)
    ]
    found = stream_through(chain, beats, idle=0.3, stall=0.3)
    assert [[*b["pixels"][0].values()] for b in found] == (255 - image[:, [0, 0, 1, 2, 3]]).reshape(
        -1, 1
    ).tolist()
    assert [(b["user"], b["last"]) for b in found] == [(b["user"], b["last"]) for b in beats]


def test_a_component_has_an_interface_for_each_bus():
    stereo = rasterloom.component("stereo", disparities=2, unroll=1, width=8)
    assert [*stereo.signature.members] == ["i_left", "i_right", "o", "axil", "status", "irq"]
    job = rasterloom.component("ver-sum", **JOB)
    assert (len(job.axi.rdata), len(job.axil.rdata)) == (64, 32)
    assert Fragment.get(job, None).subfragments


@pytest.mark.full
def test_the_fusesoc_page(cli):
    assert "PASS" in follow("fusesoc.md", cli)[0]
    [generated, *_] = Path("build").rglob("smooth.v")
    assert "width = 320" in generated.read_text()


@pytest.mark.full
def test_the_vivado_page(cli):
    assert "of 53,200" in follow("vivado.md", cli)[0]
    yosys = tools.require("yosys")
    yosys.run("-q", "-p", "read_verilog -lib ip/conv2d.v; write_json v.json", cwd=Path.cwd())
    top = json.loads(Path("v.json").read_text())["modules"]["conv2d"]
    marks = {pin: top["netnames"][pin]["attributes"] for pin in top["ports"]}
    assert [pin for pin, each in marks.items() if "X_INTERFACE_INFO" not in each] == ["status"]
    assert marks["m_axis_tlast"]["X_INTERFACE_INFO"] == "xilinx.com:interface:axis:1.0 m_axis TLAST"
    assert "BUSIF s_axis:m_axis:s_axil," in marks["aclk"]["X_INTERFACE_PARAMETER"]

    Path("user.v").write_text(f"module user;\n{Path('ip/conv2d.veo').read_text()}endmodule\n")
    assert "%Warning" not in lint("-Wno-IMPLICIT", "-Wno-WIDTH", "user.v", "ip/conv2d.v")


@pytest.mark.parametrize("target", ["xczu3eg", "gw2a-18"])
@pytest.mark.full
def test_other_makers_parts_hold_lines_in_block_ram_and_multiply_in_dsp_blocks(target):
    def product(x):
        above, own = rk.window(x, (2, 1))[:, 0]
        return (above + 300) * (own + 300)

    found = rasterloom.synth(product, target=target, width=2048, control="none")
    assert (found.block_rams, found.multipliers) == (1, 1)
    assert found.fmax_mhz is None if target == "xczu3eg" else 60 < found.fmax_mhz < 1000 / 3.1
    assert 50 < found.logic_cells < 1000
    assert 50 < found.flip_flops < 1000


def test_the_plain_bench_passes_and_fails_on_a_wrong_vector(cli):
    assert "PASS" in follow("testbench.md", cli)[0]
    assert "%Warning" not in lint("--timing", "core/conv2d_tb.v", "core/conv2d.v")
    spoil(Path("core/conv2d_tb_m_axis.hex"), 7)
    with pytest.raises(ToolError):
        shell("cd core && vvp bench >said")
    assert "beat 7 of m_axis is" in Path("core/said").read_text()


def spoil(vectors, line):
    lines = vectors.read_text().splitlines()
    lines[line] = f"{lines[line][:-1]}{int(lines[line][-1], 16) ^ 1:x}"
    vectors.write_text("\n".join(lines))


def test_the_plain_bench_serves_memory_and_checks_a_jobs_result(cli):
    rasterloom.generate("ver-sum", ".", testbench=True, top="job", **JOB)
    assert "PASS" in shell("iverilog -g2005 -o bench job_tb.v job.v && vvp bench")
    spoil(Path("job_tb_result.hex"), 0)
    assert "FAIL: result differs from the model" in shell("vvp bench || true")


def test_the_plain_bench_serves_a_frame_store(cli):
    small = {"derivative": "1,0,-1", "crosswise": "1", "weighting": 1, "window": 3, "clock": 20}
    rasterloom.generate("flow", ".", testbench=True, history="memory", width=16, height=8, **small)
    assert "PASS" in shell("iverilog -g2005 -o bench flow_tb.v flow.v && vvp bench")


def test_different_cores_compile_together(cli):
    rasterloom.generate("ver-sum", ".", top="job", **JOB)
    rasterloom.generate("sad", ".", window=2, width=8)
    Path("both.v").write_text("module both; job a(); sad b(); endmodule\n")
    files = "both.v", "job.v", "sad.v"
    tools.require("iverilog").run("-g2005", *files, cwd=Path.cwd())
    assert "%Warning" not in lint("-Wno-PINMISSING", *files)
    script = f"read_verilog {' '.join(files)}; hierarchy -check -top both"
    tools.require("yosys").run("-q", "-p", script, cwd=Path.cwd())


# Stands in for Vivado: it notes each command, and knows one version of any IP core.
VIVADO = r"""
proc unknown {args} { lappend ::said [join $args " "]; return [lindex $args end] }
proc get_ipdefs {pattern} { return [string map {* 1.0} $pattern] }
set argv {part}
"""


def block_design(core, **given):
    """The commands that the script gives, and the core's manifest."""
    made = rasterloom.generate(core, ".", top="own", width=16, height=8, **given)
    said = pytest.importorskip("tkinter").Tcl().eval(f"{VIVADO}source own_zynq.tcl; join $said \\n")
    return said.splitlines(), json.loads(made.texts["manifest.json"])


@pytest.mark.parametrize(
    ("core", "given", "engines"),
    [
        ("sad", {"window": 2, "framing": "plain", "bus_width": 32}, {"axi_dma": 3}),
        ("sad", {"window": 2, "target": "xczu3eg", "bus_width": 32}, {"axi_vdma": 2, "axi_dma": 1}),
        ("sad", {"window": 2, "io": "memory"}, {}),
    ],
)
@pytest.mark.full
def test_the_block_design_joins_every_bus_of_the_core_once(cli, core, given, engines):
    lines, manifest = block_design(core, **given)
    made = Counter(re.findall(r"xilinx.com:ip:(axi_v?dma):1.0", "\n".join(lines)))
    ends = [end for line in lines if line.startswith("connect_bd_intf") for end in line.split()[1:]]
    pins = (each["name"] for each in manifest["ports"])
    buses = {f"core/{each.rpartition('_')[0]}" for each in pins if "_axi" in each}
    assert (made, {e for e in ends if e.startswith("core/")}) == (engines, buses)
    assert len(ends) == len(set(ends))
    for name in ("control", "data"):
        [settings] = (e for e in lines if e.startswith("set_property") and e.endswith(f" {name}"))
        sides = sum(map(int, re.findall(r"NUM_\w+ (\d+)", settings)))
        assert sum(each.startswith(f"{name}/") for each in ends) == sides
    assert "validate_bd_design" in lines


@pytest.mark.full
def test_the_block_design_refuses_a_width_that_the_dma_cannot_have(cli):
    with pytest.raises(
        pytest.importorskip("tkinter").TclError,
        match="24 bits of s_axis; generate it with --bus-width",
    ):
        block_design("window", window=1, color="rgb", framing="plain")
