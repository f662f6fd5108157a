"""Packs a routed design into a bitstream, and loads that onto a board."""

import subprocess
from collections.abc import Sequence
from pathlib import Path
from shutil import copy

from amaranth.build.run import LocalBuildProducts

from rasterloom.boards.board import Board
from rasterloom.gen.errors import ToolError
from rasterloom.gen.toolchain import tools
from rasterloom.gen.toolchain.processes import scratch_folder

SUFFIXES = {"ecp5": ".bit", "ice40": ".bin", "gowin": ".fs"}
_PACKERS = {"ecp5": ("ecppack", "--compress"), "ice40": ("icepack",), "gowin": ("gowin_pack",)}


def pack(layout: Path, family: str, device: Sequence[str]) -> bytes:
    """`layout` is what nextpnr wrote of the configuration, with the arguments `device`."""
    tool, *flags = _PACKERS[family]
    files = ["layout", "packed"]
    if family == "gowin":
        files = ["-d", device[-1].removeprefix("family="), "-o", "packed", "layout"]
    with scratch_folder() as folder:
        copy(layout, folder / "layout")
        tools.require(tool).run(*flags, *files, cwd=folder)
        return (folder / "packed").read_bytes()


def load(board: Board, bitstream: Path) -> None:
    """With the program that the board's platform uses."""
    try:
        board.platform().toolchain_program(LocalBuildProducts(bitstream.parent), bitstream.stem)
    except FileNotFoundError as error:
        raise ToolError(
            f"wrote {bitstream}, but {error.filename} is not on PATH to load it; install it"
        ) from None
    except subprocess.CalledProcessError as error:
        cure = ", or ".join(filter(None, ["check the cable", board.other_revision]))
        raise ToolError(
            f"wrote {bitstream}, but {error.cmd[0]} could not load it; {cure}"
        ) from None
