"""Parts and boards that users describe in files."""

import json
from pathlib import Path

import pytest

import rasterloom
from rasterloom.boards.known.ulx3s import BOARDS
from rasterloom.gen.targets import TARGETS, checked_target
from rasterloom.verbs.board import board_named
from tests.pages import follow

EXAMPLES = Path(__file__).parents[2] / "examples"
SOBEL = f"{EXAMPLES}/sobel.py:sobel"
BOARD = 'target = "ecp5-85f-6"\ncrystal = "G2"\ncrystal-mhz = 25\nrx = "M1"\ntx = "L4"\n'
SDRAM = """
sdram = "mt48lc16m16"
sdram-clk = "F19"
sdram-ras-n = "R20"
sdram-cas-n = "T19"
sdram-we-n = "T20"
sdram-ba = ["P19", "N20"]
sdram-a = "M20 M19 L20 L19 K20 K19 K18 J20 J19 H20 N19 G20 G19"
sdram-dq = "J16 L18 M18 N18 P18 T18 T17 U20 E19 D20 D19 C20 E18 F18 J18 J17"
"""


def saved(name, text):
    Path(name).write_text(text)
    return name


@pytest.mark.usefixtures("cli")
def test_a_parts_capacity_decides_what_fits():
    tiny = saved("tiny.toml", 'Like = "ECP5-25F"\nblock_rams = 1\n')
    fits = [rasterloom.estimate(SOBEL, width=1920, target=t).fits for t in (tiny, "ecp5-25f")]
    assert fits == [False, True]


@pytest.mark.usefixtures("cli")
def test_a_slower_part_has_slower_logic_and_a_grade_has_its_own_delays():
    def delays(keys):
        target = checked_target(saved("part.toml", f'like = "ecp5-85f"\n{keys}'))
        return TARGETS[target].technology(100).delays

    usual = TARGETS["ecp5-85f"].technology(100).delays
    assert delays("slower = 2").logic == pytest.approx(2 * usual.logic)
    assert delays("speed = 7") == TARGETS["ecp5-85f-6"].technology(100).delays != usual


def test_a_manifest_needs_its_parts_file_no_longer(cli):
    part = saved("my part.toml", 'like = "ecp5-25f"\nslower = 1.5\n')
    assert cli("generate", "sad", "--window", "2x2", "--target", part, "-o", ".").status == 0
    Path(part).unlink()
    assert "my-part" in json.loads(Path("manifest.json").read_text())["parameters"]["target"]
    assert rasterloom.registers("sad", "manifest.json", width=100).writes


@pytest.mark.usefixtures("cli")
def test_a_boards_sdram_is_known_from_its_chip_and_its_pins():
    board = board_named(saved("mine.toml", BOARD + SDRAM))
    assert (board.device, board.sdram) == (BOARDS[0].device, BOARDS[0].sdram)
    gemm = f"{EXAMPLES}/gemm.py:gemm"
    own, listed = (rasterloom.estimate(gemm, board=b, clock=90) for b in ("mine.toml", "ulx3s-85f"))
    ideal = rasterloom.estimate(gemm, target="ecp5-85f-6", clock=90)
    assert own.cycles_per_frame == listed.cycles_per_frame > ideal.cycles_per_frame


@pytest.mark.parametrize(
    ("flag", "text", "message"),
    [
        ("--target", "die = '12k'", "it has no like"),
        ("--target", "like = 'ecp5-85f'\nblockrams = 3", "did you mean block_rams?"),
        ("--target", "like = 'ecp5-85f'\ndie = '13k'", "knows no ecp5 die 13k"),
        ("--target", "like = 'ecp5-85f'\npackage = 'A; rm x'", "use letters, digits"),
        ("--target", "like = 'xc7z020'\ndie = '85k'", "is only counted"),
        ("--target", "like = 'gw2a-18'\nspeed = 8", "only an ECP5 has a speed"),
        ("--target", "like = 'virtex'", "no listed target is called virtex"),
        ("--target", "version = 2\nlike = 'ecp5-85f'", "version"),
        ("--board", BOARD.replace("L4", "M1"), "the pin M1 is named twice"),
        ("--board", BOARD.replace('"G2"', '"G2 G3"'), "name one pin"),
        ("--board", BOARD.replace('rx = "M1"', ""), "it has no rx"),
        ("--board", BOARD.replace("ecp5-85f-6", "xc7z020"), "a board needs routes"),
        ("--board", BOARD + SDRAM.replace(" G19", ""), "sdram_a has 12 pins"),
        ("--board", BOARD + SDRAM.replace("16m16", "16m17"), "did you mean MT48LC16M16?"),
        ("--board", BOARD.replace("ecp5-85f-6", "gw2a-18") + SDRAM, "only an ECP5's SDRAM"),
    ],
    ids=lambda each: each[:30].replace("\n", " "),
)
def test_a_wrong_file_is_refused_by_its_name_and_its_fault(cli, flag, text, message):
    done = cli("estimate", "sad", flag, saved("own.toml", text))
    assert (done.status, message in done.err, "own.toml" in done.err) == (2, True, True), done.err


def test_a_boards_clocks_are_those_that_its_pll_can_have(cli):
    done = cli("build", "sad", "--board", saved("slow.toml", BOARD.replace("25", "8")))
    assert (done.status, "a crystal of 10 MHz or more" in done.err) == (2, True)
    assert board_named(saved("ice.toml", BOARD.replace("ecp5-85f-6", "ice40-up5k"))).clock_mhz == 16


def test_a_part_is_called_by_its_name(cli):
    part = saved("tiny.toml", 'like = "ecp5-25f"\nblock-rams = 0')
    assert "would not fit tiny:" in cli("estimate", SOBEL, "--target", part).out


@pytest.mark.full
def test_the_page_builds_a_bitstream_for_its_board(cli):
    Path("examples").symlink_to(EXAMPLES)
    follow("parts.md", cli)
    assert b"LFE5U-12F" in Path("out/sobel.bit").read_bytes()[:200]
    assert 'SITE "M1"' in Path("out/sobel__board.lpf").read_text()


@pytest.mark.full
def test_a_bitstream_for_gowins_board(cli):
    built = rasterloom.build(SOBEL, width=320, board="tang-nano-20k")
    assert built.fmax_mhz > built.clock_mhz == 54
    assert set(Path(built.bitstream).read_text().splitlines()[-1]) <= {"0", "1"}
