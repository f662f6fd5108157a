"""The Verilog writer, against Amaranth's simulator, Yosys's reading of RTLIL, and lint."""

import operator
import random
import re
from itertools import pairwise
from pathlib import Path

import pytest
from amaranth.back import rtlil
from amaranth.hdl import (
    Array,
    Cat,
    ClockDomain,
    Const,
    Module,
    Mux,
    Shape,
    Signal,
    signed,
)
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out
from amaranth.sim import Simulator

from rasterloom.catalogue import find
from rasterloom.gen.export.verilog import to_verilog
from rasterloom.gen.toolchain import tools

EXAMPLES = Path(__file__).parents[2] / "examples"
BINARY = "add sub mul and_ or_ xor eq ne lt le gt ge".split()  # noqa: SIM905
UNARY = "__neg__ __invert__ __abs__ bool any all xor as_signed as_unsigned".split()  # noqa: SIM905


def lint(text, folder):
    (folder / "linted.v").write_text(text)
    options = "--lint-only", "-Wall", "-Wno-DECLFILENAME", "-Wno-fatal"
    said = tools.require("verilator").run(*options, "linted.v", cwd=folder)
    return re.findall(r"^%Warning.*", said, re.M)


class Built(wiring.Component):
    def __init__(self, build, width):
        super().__init__({"clk": In(1), "rst": In(1), "i": In(16), "o": Out(width)})
        self._build = build

    def elaborate(self, platform):
        m = Module()
        m.domains.sync = domain = ClockDomain()
        domain.clk, domain.rst = self.clk, self.rst
        self._build(m, self, platform)
        return m


class Drawn:
    """Random expressions and statements, in nested modules that read each other's signals."""

    def __init__(self, seed, m, top):
        self.random, inputs = random.Random(seed), top.i
        self.values = [inputs[:1], inputs[1:4], inputs[4:9].as_signed(), inputs[9:]]
        m.domains.quick = quick = ClockDomain(async_reset=True, local=True)
        quick.clk = top.clk
        m.d.sync += quick.rst.eq(inputs[:3] == 0)
        self.module(m, 2)

    def shape(self):
        return Shape(self.random.randint(1, 9), self.random.random() < 0.4)

    def value(self, depth=3):
        pick, number = self.random.choice, self.random.randint
        if depth == 0 or self.random.random() < 0.15:
            constant = Const(pick([0, 1, -1, number(0, 511)]), self.shape())
            return pick(self.values) if self.random.random() < 0.8 else constant
        a, b, cut = self.value(depth - 1), self.value(depth - 1), number(0, 3)
        index = b.as_unsigned()[: number(0, 3)]
        # Past the top of an operator's result, Amaranth's simulator and its netlist disagree.
        whole = a if isinstance(a, Signal) else a[:]
        made = pick(
            [
                *[lambda: getattr(operator, pick(BINARY))(a, b)] * 8,
                *[lambda: getattr(a, pick(UNARY))()] * 3,
                lambda: pick([operator.lshift, operator.rshift])(a, pick([index, cut])),
                lambda: a[min(cut, len(a) - 1) :][: number(1, 6)],
                lambda: Cat(a, b[-1].replicate(cut), b[::-1]),
                lambda: Mux(self.value(1), a, b),
                lambda: pick([whole.bit_select, whole.word_select])(index, number(1, 5)),
                lambda: Array([a, b, self.value(1), 5])[index] + 0,
                lambda: a.matches(*self.patterns(len(a))),
            ]
        )()
        return made[:12] if len(made) > 12 else made

    def patterns(self, width):
        digits = self.random.choice(["01", "01--"])
        count = self.random.randint(0, 2)
        return ["".join(self.random.choices(digits, k=width)) for _ in range(count)]

    def statements(self, m, domain, targets, depth):
        for _ in range(self.random.randint(1, 2)):
            kind, target = self.random.randrange(6 if depth else 3), self.random.choice(targets)
            if kind < 3:
                part = target.bit_select(self.value(1).as_unsigned()[:2], 2)
                place = self.random.choice([target, target, target[len(target) // 2 :], part])
                m.d[domain] += place.eq(self.value())
            elif kind < 5:
                arms = [m.If, *[m.Elif] * self.random.randint(0, 2), lambda _: m.Else()]
                for arm in arms[: self.random.randint(1, len(arms))]:
                    with arm(self.value(2).bool()):
                        if self.random.random() < 0.8:
                            self.statements(m, domain, targets, depth - 1)
            else:
                with m.Switch(Cat(self.value(1), 0, 0)[:2]):
                    for _ in range(3):
                        with m.Case(*self.patterns(2)):
                            self.statements(m, domain, targets, depth - 1)
                    with m.Default():
                        if self.random.random() < 0.5:
                            self.statements(m, domain, targets, depth - 1)

    def module(self, m, depth):
        for domain in self.random.choices(["comb", "comb", "sync", "quick"], k=3):
            fields = data.StructLayout({"a": self.shape(), "b": data.ArrayLayout(2, 2)})
            # Amaranth's simulator clocks a reset-less register on an asynchronous reset too.
            init, reset_less = self.random.getrandbits(1), self.random.random() < 0.3
            reset_less &= domain == "sync"
            plain = Signal(self.random.choice([1, 3, signed(6)]), init=init, reset_less=reset_less)
            targets = [plain, Signal(fields).as_value()]
            self.values += targets * (domain != "comb")
            self.statements(m, domain, targets, 2)
            self.values += targets
            if depth and self.random.random() < 0.6:
                m.submodules += (inner := Module())
                self.module(inner, depth - 1)


def drawn(seeds):
    def build(m, top, _):
        for at, seed in enumerate(seeds):
            m.submodules += (inner := Module())
            values = Drawn(seed, inner, top).values[4:]
            shown = Cat(
                each[len(each) // 3 * (n % 4 == 0) :] for n, each in enumerate(values[::-2])
            )
            m.d.comb += top.o.word_select(at, 128).eq(shown)

    return Built(build, 128 * len(seeds))


def simulated(design, inputs):
    found = []

    async def bench(context):
        for each in inputs:
            context.set(design.i, each & 0xFFFF)
            context.set(design.rst, each >> 16)
            found.append(context.get(design.o))
            context.set(design.clk, 1)
            context.set(design.clk, 0)

    simulator = Simulator(design)
    simulator.add_testbench(bench)
    simulator.run()
    return found


def under_icarus(text, width, inputs, folder):
    steps = "".join(
        f'{{rst, i}} = {n}; #1 $display("%h", o); clk = 1; #1 clk = 0;\n' for n in inputs
    )
    (folder / "bench.v").write_text(
        f"{text}module bench; reg clk = 0, rst; reg [15:0] i; wire [{width - 1}:0] o;\n"
        f"top top(.clk(clk), .rst(rst), .i(i), .o(o)); initial begin {steps} end endmodule\n"
    )
    icarus = tools.require("iverilog")
    assert icarus.run("-g2005", "-o", "bench", "bench.v", cwd=folder) == ""
    said = tools.run("vvp", ["vvp", "bench"], cwd=folder, environment=icarus.environment)
    return [int(each, 16) for each in said.split()]


def check(make, folder):
    draw = random.Random(1)
    inputs = [draw.getrandbits(16) | (draw.random() < 0.05) << 16 for _ in range(60)]
    text = to_verilog(design := make(), "top").text
    assert under_icarus(text, len(design.o), inputs, folder) == simulated(make(), inputs)
    return text


@pytest.mark.parametrize(
    "first", [0, *(pytest.param(n, marks=pytest.mark.full) for n in (4, 8, 12))]
)
def test_random_circuits_do_what_amaranth_simulates_and_pass_lint(first, tmp_path):
    text = check(lambda: drawn(range(first, first + 4)), tmp_path)
    assert lint(text, tmp_path) == []


def test_tables_kept_wires_and_a_word_that_feeds_itself(tmp_path):
    def build(m, top, _):
        m.submodules.table = table = Memory(shape=signed(7), depth=32, init=range(-16, 16))
        port, ripple = table.read_port(), Signal(8)
        kept = Signal(4, attrs={"keep": 'a "b"'})
        m.d.comb += [port.addr.eq(top.i), port.en.eq(1), kept.eq(top.i[3:])]
        m.d.comb += ripple.eq(top.i[8:] ^ Cat(0, ripple[:-1]))
        m.d.sync += (read := Signal(reset_less=True)).eq(1)
        m.d.comb += top.o.eq(Cat(Mux(read, port.data, 0), ripple, kept))

    assert r'(* keep = "a \042b\042" *) wire [3:0] kept' in check(
        lambda: Built(build, 20), tmp_path
    )


def test_a_state_machine_has_the_names_of_its_states(tmp_path):
    def build(m, top, _):
        with m.FSM():
            for at, (state, after) in enumerate(pairwise(["idle", "in a row", "end", "idle"])):
                with m.State(state), m.If(top.i[at]):
                    m.d.comb += top.o.eq(top.i + at)
                    m.next = after

    text = check(lambda: Built(build, 4), tmp_path)
    assert "if ((fsm_state == END) & i[2]) fsm_state <= IDLE;" in text
    assert "localparam [1:0] IN_A_ROW = 2'd1;" in text
    assert lint(text, tmp_path) == []


def test_a_state_machines_register_has_a_line_of_its_author():
    def build(m, top, _):
        with m.FSM():
            for state, after in (("even", "odd"), ("odd", "even")):
                with m.State(state):
                    m.d.comb += top.o.eq(state == "odd")
                    m.next = after

    assert to_verilog(Built(build, 1), "top").sources["fsm_state"].startswith(__file__)


class Lane(wiring.Component):
    a: In(6)
    spare: In(2)
    total: Out(8)
    odd: Out(1)

    def elaborate(self, platform):
        m = Module()
        m.d.sync += self.total.eq(self.total + self.a)
        m.d.comb += self.odd.eq(self.a[0])
        return m


def test_a_repeated_component_and_equal_modules_are_written_once(tmp_path):
    def build(m, top, platform):
        repeated = platform and platform.get_repeated("lane", Lane())
        for at in range(4):
            a, total = top.i.word_select(at, 4).as_signed(), top.o.word_select(at, 8)
            if repeated and at < 2:
                m.submodules[f"lane_{at}"] = repeated(a=a, spare=0, total=total)
            else:
                m.submodules[f"copy_{at}"] = lane = Lane()
                m.d.comb += [lane.a.eq(a), total.eq(lane.total)]

    text = check(lambda: Built(build, 32), tmp_path)
    assert re.findall(r"^module (\w+)", text, re.M) == ["top", "top__copy", "top__lane"]
    assert text.count("  top__copy ") == text.count("  top__lane ") == 2
    assert lint(text, tmp_path) == []


@pytest.mark.parametrize(
    "word",
    ["verilator lint_off X", "synopsys_x", "a\n`error */", "wire", "top", "o", "1st", "größe", "$"],
)
def test_no_name_of_a_file_or_a_variable_becomes_anything_else(word, tmp_path):
    def build(m, top, _):
        first, second = Signal(8, name=word), Signal(8, name=word)
        first.src_loc = second.src_loc = f"/home/someone/{word}.py", 12
        m.submodules[word] = inner = Module()
        m.d.sync += first.eq(top.i)
        inner.d.sync += second.eq(first + top.i[8:])
        m.d.comb += top.o.eq(second)

    text = to_verilog(Built(build, 8), "top").text
    assert text.isascii()
    assert "someone" not in text
    assert len(re.findall(r"^  // (?:in )?[\w.]+:12$", text, re.M)) == 2
    assert lint(text, tmp_path) == []


def equivalent(component, text, folder):
    """Whether `text` is proved to do for ever what Yosys makes of Amaranth's own output."""
    (folder / "theirs.il").write_text(rtlil.convert(component, name="top", platform=object()))
    (folder / "ours.v").write_text(text)
    flat = (
        "hierarchy -top top; proc -norom; flatten; wreduce; memory_collect; memory_map; "
        "setundef -undriven -zero -init; techmap; opt_clean; dffunmap; aigmap; "
        "write_aiger -zinit -symbols"
    )
    script = f"read_rtlil theirs.il; {flat} a.aig; design -reset; read_verilog ours.v; {flat} b.aig"
    (yosys := tools.require("yosys")).run("-q", "-p", script, cwd=folder)
    command = ["yosys-abc", "-c", "miter a.aig b.aig; lcorr; dprove -T 60"]
    said = tools.run("ABC", command, cwd=folder, environment=yosys.environment)
    [verdict] = {*re.findall(r"UNSATISFIABLE|was asserted", said)}
    return verdict == "UNSATISFIABLE"


SOBEL = {"width": 8, "height": 4, "control": "none"}
SMALL = {"width": 8, "height": 4, "bits": 3}
STEREO = {"width": 8, "height": 4, "disparities": 2, "unroll": 2, "color": "grey"}


@pytest.mark.parametrize(
    ("name", "chosen"),
    [
        pytest.param(f"{EXAMPLES}/sobel.py:sobel", SOBEL, id="sobel"),
        pytest.param("conv2d", SMALL, marks=pytest.mark.full),
        pytest.param("stereo", STEREO, marks=pytest.mark.full),
    ],
)
def test_a_core_is_equivalent_to_what_yosys_makes_of_it(name, chosen, tmp_path):
    def top():
        entry = find(name)
        return entry.generate(entry.parameters.resolve(chosen)).top()

    text = to_verilog(top(), "top").text
    assert equivalent(top(), text, tmp_path)
    if chosen is SOBEL:
        assert not equivalent(top(), text.replace("irq <= |", "irq <= ~|"), tmp_path)
