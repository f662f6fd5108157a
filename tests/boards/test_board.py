"""A board's own top level under Verilator, on a pseudo-terminal, with the host's code unchanged."""

import json
import re
from collections import Counter
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import serial
from PIL import Image
from skimage.data import camera

import rasterloom
from rasterloom.boards import bitstream, link
from rasterloom.boards.board import boards
from rasterloom.boards.linked import Linked
from rasterloom.boards.top import board_top
from rasterloom.catalogue import find
from rasterloom.cli.arguments import parse
from rasterloom.gen.toolchain import tools
from tests.boards.serial_port import on_a_port, terminal, verilated
from tests.pages import follow

HERE = Path(__file__).parent
PICTURE = camera()[100:220, 180:340]
BUILT = {"window": "2x2", "width": 200, "height": 120}
GIVEN = {"window": "2x2", "load": PICTURE[50:52, 70:72]}
BAUD = 4_000_000


def top_of(board, core="sad", **given):
    entry, board = find(core), boards()[board]
    made = entry.generate(
        entry.parameters.resolve({"target": board.target, "clock": board.clock_mhz, **given})
    )
    linked = partial(Linked, baud=BAUD if board.clock_mhz < 50 else 115200)
    return made, board_top(board, made, entry.verilog, linked)


def compiled(top):
    return verilated("icebreaker", f"-DTOP={top.stem}", top, HERE / "icebreaker.v", cwd=top.parent)


@contextmanager
def powered(program, spoil_every=0, cycles_a_bit=6):
    with on_a_port(program, cycles_a_bit, spoil_every) as port:
        yield {"backend": "board", "port": port, "baud": 24_000_000 // cycles_a_bit}


@pytest.fixture(scope="module")
def icebreaker(tmp_path_factory):
    """Its core, and the program that simulates it."""
    core, top = top_of("icebreaker", **BUILT)
    (source := tmp_path_factory.mktemp("icebreaker") / f"{top.name}.v").write_text(top.verilog.text)
    return core, compiled(source)


@pytest.fixture
def requests(monkeypatch):
    """How many times each request was sent."""
    counts, last, write = [], [None], serial.Serial.write

    def counted(port, packet):
        counts.append(counts.pop() + 1 if packet == last[0] else 1)
        last[0] = packet
        return write(port, packet)

    monkeypatch.setattr(serial.Serial, "write", counted)
    return counts


def round_trip(program, spoil_every, picture):
    expected = rasterloom.run("sad", picture, **GIVEN, backend="model").arrays
    with powered(program, spoil_every) as board:
        ran = rasterloom.run("sad", picture, **GIVEN, **board)
    assert ran.matches_model
    np.testing.assert_equal(dict(ran.arrays), dict(expected))


@pytest.mark.full
def test_on_a_clean_line_no_request_is_sent_twice(icebreaker, requests, monkeypatch):
    monkeypatch.setattr(link, "_GRACE_SECONDS", 30)  # so that a busy machine causes none
    round_trip(icebreaker[1], 0, PICTURE[:40])
    assert set(requests) == {1}


@pytest.mark.full
def test_on_a_noisy_line_each_spoilt_byte_costs_a_retry(icebreaker, requests, capfd):
    round_trip(icebreaker[1], 2999, PICTURE[:40])
    spoilt = Counter(re.findall(r"^(in|out)$", capfd.readouterr().err, re.MULTILINE))
    # Three in a row are one of each kind of fault.
    assert min(spoilt["in"], spoilt["out"]) >= 3
    assert sum(requests) - len(requests) >= spoilt.total()


@pytest.mark.full
def test_on_a_hopeless_line_a_request_is_sent_eight_times(icebreaker, requests):
    with powered(icebreaker[1], 3) as board, pytest.raises(rasterloom.ToolError, match="check"):
        rasterloom.run("sad", PICTURE, **GIVEN, **board)
    assert requests == [8]


@pytest.mark.full
def test_a_board_takes_only_its_own_core_and_sizes(icebreaker):
    core, program = icebreaker
    with powered(program) as board:
        with pytest.raises(rasterloom.InputError, match="does not have this sad"):
            rasterloom.run("sad", PICTURE, window=3, **board)
        with pytest.raises(rasterloom.InputError, match="refuses a height of 160"):
            rasterloom.run("sad", PICTURE.T, **GIVEN, **board)
        assert rasterloom.run("sad", PICTURE[:4, :9], **GIVEN, **board).matches_model
        with link.connect(board["port"], BAUD, core) as connected:
            connected.write({"width": 77})
            assert connected.read("width") == 77


@pytest.mark.full
def test_a_stereo_pair_comes_back_with_its_confidence(tmp_path):
    given = {"preset": "general", "disparities": 4, "color": "grey", "with_confidence": True}
    _, top = top_of("icebreaker", "stereo", width=24, height=12, **given)
    (source := tmp_path / f"{top.name}.v").write_text(top.verilog.text)
    with powered(compiled(source)) as board:
        ran = rasterloom.run("stereo", PICTURE[:12, :24], PICTURE[:12, 2:26], **given, **board)
    assert ran.matches_model
    assert ran.arrays["measured"].any()


@pytest.mark.full
def test_lists_of_any_length_come_back(tmp_path):
    _, top = top_of("icebreaker", "fast", width=24, height=12, limit=3)
    (source := tmp_path / f"{top.name}.v").write_text(top.verilog.text)
    video = np.zeros((3, 12, 24), np.uint8)
    video[1, 5, 9] = video[2, 4::3, 4::4] = 200
    with powered(compiled(source)) as board:
        ran = rasterloom.run("fast", video, limit=3, **board)
    assert ran.matches_model
    assert ran.figures == {"corners_count": [0, 1, 3], "corners_overflow": [False, False, True]}


def test_a_silent_board_or_a_missing_port_is_an_error(cli, monkeypatch):
    monkeypatch.setattr(link, "_GRACE_SECONDS", 0.01)
    Image.fromarray(PICTURE).save("a.png")
    words = "run", "sad", "a.png", "-o", "o.npy", "--backend", "board"
    with terminal() as (_, port):
        assert "does not answer" in cli(*words, "--port", port).err
    assert "cannot use --port none" in cli(*words, "--port", "none").err
    assert "go together" in cli(*words).err
    assert not Path("o.npy").exists()


@pytest.mark.parametrize(
    ("board", "mhz", "pin"), [("ulx3s-45f", 90, "M1"), ("ecpix5-85f", 120, "R26")]
)
def test_each_board_has_its_clock_and_its_pins(board, mhz, pin):
    _, top = top_of(board, **BUILT)
    assert top.clock_mhz == mhz
    assert f'"uart_0__rx__io" SITE "{pin}"' in top.constraints[1]
    assert "FREQUENCY" in top.constraints[1]


def test_a_serial_build_holds_the_esp32s_gpio0_high_on_every_revision_of_the_ulx3s(tmp_path):
    _, top = top_of("ulx3s-85f", **BUILT)
    (tmp_path / "top.v").write_text(top.verilog.text)
    script = (
        f"read_verilog top.v; read_verilog -lib +/ecp5/cells_sim.v; hierarchy -top {top.name}; "
        "blackbox *__harness =A:whitebox; hierarchy; proc; flatten; opt; write_json top.json"
    )
    tools.require("yosys").run("-q", "-p", script, cwd=tmp_path)
    module = json.loads((tmp_path / "top.json").read_text())["modules"][top.name]
    for site, floating in (("L2", "0"), ("F1", "1")):
        [port] = re.findall(rf'COMP "(\w+)" SITE "{site}"', top.constraints[1])
        assert re.search(rf'PORT "{port}".* PULLMODE=UP', top.constraints[1])
        wired = [each["connections"] for each in module["cells"].values()]
        [buffer] = [each for each in wired if each.get("O") == module["ports"][port]["bits"]]
        assert (buffer["I"], buffer["T"]) == (["1"], [floating])


@pytest.mark.parametrize(
    ("board", "cable", "other"),
    [("ecpix5-85f", "ft2232", "ecpix5-85f-r03"), ("ecpix5-85f-r03", "ft4232", "ecpix5-85f")],
)
def test_each_revision_of_the_ecpix5_is_loaded_by_its_own_cable(
    board, cable, other, tmp_path, monkeypatch
):
    (loader := tmp_path / "loader").write_text(
        '#!/bin/sh\ntest "$1 $2 $3 $(cat "$4")" = "-c $PLUGGED_IN -m bits"\n'
    )
    loader.chmod(0o755)
    (built := tmp_path / "core.bit").write_text("bits")
    monkeypatch.setenv("OPENFPGALOADER", str(loader))
    monkeypatch.setenv("PLUGGED_IN", cable)
    bitstream.load(boards()[board], built)
    with pytest.raises(rasterloom.ToolError, match=f"use --board {board}$"):
        bitstream.load(boards()[other], built)


def test_a_baud_rate_that_the_usb_bridge_cannot_make_is_refused(cli):
    done = cli("build", "sad", "--board", "ulx3s-85f", "--baud", 2_250_000)
    assert (done.status, "use 2000000" in done.err) == (2, True)
    for board in boards().values():
        for baud in (9600, 115_200, 921_600, 1_000_000, 2_000_000, 3_000_000):
            assert board.nearest_baud(baud) == pytest.approx(baud, rel=0.005)


def test_the_links_rams_have_the_form_of_the_cores():
    _, top = top_of("icebreaker", **BUILT)
    modules = re.findall(r"^module \w+(.*?)^endmodule", top.verilog.text, re.MULTILINE | re.DOTALL)
    [of_the_link, of_the_core] = [each for each in modules if re.search(r"reg .*\] *\w+ *\[", each)]
    assert of_the_link == of_the_core


@pytest.mark.full
def test_the_boards_page(cli, monkeypatch):
    """A simulated board stands at the port, with the very Verilog that was built and loaded."""

    def on_the_bench(*words):
        if words[1] in ("stereo", "examples/gemm.py:gemm"):  # Their routes are for `make bench`.
            parse(words)
            return cli("list")
        if "--port" not in words:
            return cli(*words)
        with powered(compiled(Path("out/conv2d__board.v").resolve()), cycles_a_bit=24) as board:
            return cli(*(board["port"] if each.startswith("/dev/") else each for each in words))

    Path("examples").symlink_to(HERE.parents[1] / "examples")
    Image.fromarray(PICTURE[:9, :12]).save("photo.png")
    Path("weights.csv").write_text("0,0,0\n0,3,0\n0,0,0\n")
    Path("loader").write_text('#!/bin/sh\ncp "$1" loaded\n')
    Path("loader").chmod(0o755)
    monkeypatch.setenv("ICEPROG", "./loader")
    follow("boards.md", on_the_bench)
    np.testing.assert_array_equal(np.load("result.npy"), 3 * PICTURE[:9, :12].astype(int))
    assert Path("loaded").read_bytes() == Path("out/conv2d.bin").read_bytes()
    # Each family's bitstream has its own preamble.
    assert b"\x7e\xaa\x99\x7e" in Path("loaded").read_bytes()[:64]
    assert b"\xff\xff\xbd\xb3" in Path("live/sobel.bit").read_bytes()[:64]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["scan"], 2, "scan needs off-chip memory, and icebreaker serves none; use ulx3s"),
        (["flow", "--history", "memory", "--window", "3"], 2, "flow needs off-chip memory"),
        (["sad", "--target", "ecp5-85f"], 2, "leave --target out"),
        (["sad", "--colormap", "turbo"], 2, "--colormap does nothing with --input serial"),
        (["sad", "--clock", "5"], 2, "use 16 to 275"),
        (["sad", "--baud", "3500000"], 2, "cannot make --baud"),
        pytest.param(
            ["window", "--window", "1x2", "--bits", "16", "--width", "8192", "--control", "none"],
            1,
            "block RAMs of 30; lower --width",
            marks=pytest.mark.full,
        ),
    ],
)
def test_a_build_that_cannot_work_gives_no_bitstream(cli, words, status, message):
    done = cli("build", *words, "--board", "icebreaker", "-o", "out")
    assert (done.status, [*Path().glob("out/*")]) == (status, [])
    assert message in done.out + done.err
