"""Whatever users call things, the kernel runs, and its Verilog and C are valid or are refused."""

import re
from pathlib import Path

import numpy as np
import pytest

import rasterloom
from rasterloom import InputError
from rasterloom import kernel as rk
from rasterloom.gen.toolchain import tools

A = np.arange(32, dtype=np.uint8).reshape(4, 8)
SIZE = {"width": 8, "height": 4}


def defined(source):
    names = {name: getattr(rk, name) for name in rk.__all__}
    exec(source, names)
    return rk.kernel([*names.values()][-1])


@pytest.mark.parametrize(
    ("name", "top"),
    [
        ("edge", "edge_core"),
        ("bool", "bool_core"),
        ("std", "std_core"),
        ("status", "status_core"),
        ("_inner__blur_", "inner_blur_core"),
        ("größe", "groe_core"),
        ("模糊", "core"),
        ("x" * 70, "x" * 59 + "_core"),
        ("flow", "flow"),
        ("double", "double"),
    ],
)
def test_a_kernel_of_any_name_runs_and_gets_a_valid_top(name, top):
    ran = rasterloom.run(defined(f"def {name}(a): return a"), A, backend="model")
    assert np.array_equal(ran.arrays["result"], A)
    assert ran.parameters["top"] == top


@pytest.mark.parametrize("top", ["std", "randomize", "TOP", "bool", "wone", "wreal", "edge"])
def test_a_top_that_a_simulator_reserves_is_refused(top, tmp_path):
    with pytest.raises(InputError, match=f"--top '{top}' is .*; use another name"):
        rasterloom.generate("sad", tmp_path, top=top, **SIZE)


@pytest.mark.parametrize(
    "source",
    [
        *(
            f"def f(a, {name}: u8 = 0): return a + {name}"
            for name in ("stärke", "bool", "wone", "wreal", "this", "super", "verilator")
        ),
        "def f(a, verilator_mode=0): return a",
        "def verilator_demo(a): return a",
        "def f(größe): return größe",
        "def f(a): return record(**{'two words': a})",
        "def f(a): return record(**{'': a})",
    ],
)
def test_a_name_that_verilog_cannot_have_is_refused_only_there(source, tmp_path):
    assert np.array_equal(defined(source)(A).reshape(A.shape), A)
    with pytest.raises(InputError, match=r"the [\w' ]+ '.*' is .*; (use|start)"):
        rasterloom.generate(defined(source), tmp_path, **SIZE)


@pytest.mark.full
def test_other_languages_words_give_valid_verilog_and_c(tmp_path):
    """Those of Verilog, SystemVerilog, Verilog-AMS, C, C++, Python and Amaranth."""
    words = "self reg edge logic int std process analog flow double new _1 a__b x_".split()  # noqa: SIM905
    registers = ", ".join(f"{each}: u8 = 1" for each in words)
    function = defined(
        f"def edge(wire, bool, {registers}):\n"
        f"    total = wire + bool + {' + '.join(words)}\n"
        "    return {'this': total, 'wreal': record(super=wire, self=bool, größe=wire)}"
    )
    made = rasterloom.generate(function, tmp_path, **SIZE)
    verilog, header = (Path(tmp_path, f"edge_core.{suffix}") for suffix in "vh")
    assert made.top == "edge_core"
    assert (verilog.read_text() + header.read_text()).isascii()
    tools.require("iverilog").run("-g2012", "-o", "compiled", verilog, cwd=tmp_path)
    assert "%Warning" not in tools.require("verilator").run("--lint-only", verilog, cwd=tmp_path)


DOCS = Path(__file__).parents[3] / "docs"
MANUAL = (DOCS / "kernels.md").read_text()
PAGES = MANUAL + "".join((DOCS / f"{name}.md").read_text() for name in ("frames", "vision"))


@pytest.mark.full
@pytest.mark.parametrize("code", re.findall(r"```python\n(.*?)```", PAGES, re.DOTALL), ids=len)
def test_each_kernel_of_the_manual_generates_as_written(code, tmp_path):
    (source := tmp_path / "manual.py").write_text(code)
    name = re.findall(r"^def (\w+)", code, re.MULTILINE)[-1]
    assert rasterloom.generate(f"{source}:{name}", tmp_path / "out", width=96).top == name


def test_the_manual_has_every_name_that_the_language_exports():
    code = " ".join(re.findall(r"`+([^`]+)`+", MANUAL))
    assert set(rk.__all__) - set(re.findall(r"\w+", code)) == set()


def test_the_compilers_own_logic_has_its_own_names_and_subtracts_no_zero(tmp_path):
    @rk.kernel
    def match(a, b):
        d = rk.axis("d", 5)
        best = abs(a - rk.offset(b, 0, -d)).argmin(d)
        return best  # noqa: RET504

    rasterloom.generate(match, tmp_path, unroll="d=2,x=2", **SIZE)
    text = (tmp_path / "match.v").read_text()
    assert re.search(r"beat_ends_s\d", text)
    assert re.search(r"in_range_\w*s\d", text)
    assert not re.search(r"best_(unpack|equal)|output_equal_s\d+_enable|[-+] \d+'[bd]0\b", text)
