"""Sipeed's Tang Nano 20K. Its part has SDRAM inside the package, which no design here uses."""

from pathlib import Path

from rasterloom.boards.described import Described

BOARDS = [
    Described(
        name="tang-nano-20k",
        target="gw2a-18",
        package="GW2AR-LV18QN88C8/I7",
        crystal="4",
        crystal_mhz=27,
        rx="70",
        tx="69",
        clock=54,
        loader="tangnano20k",
    ).board(Path())
]
