"""Puts a Verilated design, whose ports are `clock`, `rx` and `tx`, on a pseudo-terminal."""

import os
import pty
import subprocess
import tty
from contextlib import contextmanager
from pathlib import Path

from rasterloom.gen.toolchain import tools


@contextmanager
def terminal():
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    try:
        yield ours, os.ttyname(theirs)
    finally:
        os.close(ours)
        os.close(theirs)


def verilated(module, *words, cwd):
    options = "--cc", "--exe", "--build", "-Wno-PINMISSING", "--prefix", "Vboard"
    pins = Path(__file__).with_name("serial_pins.cpp")
    tools.require("verilator").run(*options, "--top-module", module, *words, pins, cwd=cwd)
    return cwd / "obj_dir" / "Vboard"


@contextmanager
def on_a_port(program, cycles_a_bit, spoil_every=0, **process):
    """Gives the port's name. What the design displays goes to standard error."""
    with terminal() as (pins, port):
        command = [program, str(cycles_a_bit), str(spoil_every)]
        board = subprocess.Popen(command, stdin=pins, stdout=pins, **process)
        try:
            yield port
        finally:
            board.kill()
            board.wait()
