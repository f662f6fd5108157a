"""Finds the board that a verb is asked about."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rasterloom.boards.board import Board, boards
from rasterloom.boards.described import read_board
from rasterloom.entry import Entry
from rasterloom.gen.errors import InputError
from rasterloom.gen.options import Options, option
from rasterloom.gen.parts import is_file
from rasterloom.gen.targets import TARGETS
from rasterloom.hdl.memory import PAGE_BYTES
from rasterloom.verbs.request import File, request

BOARDS = boards()


def board_option(help: str) -> Any:
    def checked(given: Any) -> str:
        name = str(given[-1] if isinstance(given, list) else given).strip()
        if not is_file(name) and name.lower() not in BOARDS:
            raise InputError(
                f"--board {name!r} is unknown; use one of {', '.join(BOARDS)}, or a .toml file"
            )
        return name if is_file(name) else name.lower()

    return option(None, f"{help}, or a .toml file", kind=str, choices=tuple(BOARDS), gather=checked)


def board_named(name: str) -> Board:
    return read_board(Path(name)) if is_file(name) else BOARDS[name]


def for_board(board: Board, chosen: dict[str, Any]) -> dict[str, Any]:
    """The parameters that were `chosen`, with the board's target."""
    if chosen.get("target", board.target) != board.target:
        name = TARGETS[board.target].name
        raise InputError(f"{board.name} has the target {name}; leave --target out")
    return {**chosen, "target": board.target}


class BoardOptions(Options):
    board: str | None = board_option("take the target, the clock and the memory from this board")


def taken_board(given: dict[str, Any]) -> tuple[str | None, Board | None]:
    """Any board in the keywords `given`, as named and as found. Its memory's options replace it."""
    name = BoardOptions.taken_from(given).board
    board = board_named(name) if name else None
    if board and board.sdram and "memory" not in given:
        given["memory"] = "sdram"
        for each in ("burst", "bandwidth", "latency"):
            given.setdefault(f"memory_{each}", getattr(board.sdram.timing, each))
    return name, board


def request_on(
    board: Board | None, core: Any, config: File | None, given: Mapping[str, Any]
) -> tuple[Entry, dict[str, Any]]:
    """As `request`, for the target and within the memory of any `board`."""
    entry, chosen = request(core, config, given)
    if board:
        chosen = for_board(board, chosen)
        p = entry.parameters.resolve({"clock": board.clock_mhz} | chosen)
        require_memory(board, entry.core(p))
    return entry, chosen


def require_memory(board: Board, core: Any) -> None:
    """The board must have as much as a core keeps there by itself."""
    if not core.memory_bus:
        return
    if not board.sdram:
        served = " or ".join(name for name, each in BOARDS.items() if each.sdram)
        raise InputError(
            f"{core.name} needs off-chip memory, and {board.name} serves none; use {served}"
        )
    if needed := getattr(core, "store_bytes", 0):
        needed += core.parameters.memory_page * PAGE_BYTES
    if needed > board.sdram.capacity:
        raise InputError(
            f"{core.name} needs {needed:,} bytes of memory, and {board.name} has "
            f"{board.sdram.capacity:,}; lower --width and --height"
        )
