"""The steps that try every register of any core."""

from collections.abc import Iterator

import numpy as np

from rasterloom.gen.core import Core
from rasterloom.hdl.axi.results import WORD_BITS, Readable
from rasterloom.hdl.axi.settings import Register
from rasterloom.sim.beats import Frame
from rasterloom.sim.bench.steps import Read, Step, Write


def register_steps(core: Core) -> Iterator[Step]:
    """Each resets as the manifest says, takes its extremes, and refuses what lies beyond them."""
    registers, word = core.registers.values(), 1 << 32
    for each in registers:
        for index in sorted({0, len(each.resets) - 1}):
            offset, reset = each.offset + 4 * index, each.resets[index] % word
            yield Read(offset, reset)
            if each.access == "read-only":
                yield Write(offset, reset, refused=True)
            elif each.access == "read-write" and each.values[-1] + 1 < word:
                lo, hi = each.values[0], each.values[-1]
                yield from (Write(offset, lo % word), Read(offset, lo % word), Write(offset, hi))
                yield from (Write(offset, bad % word, refused=True) for bad in (lo - 1, hi + 1))
                yield from (Write(offset + 3, hi >> 24, size=1), Read(offset, hi))
    if registers:
        nowhere = max(each.offset for each in registers if len(each.resets) == 1) + 4
        yield from (Read(nowhere, None), Write(nowhere, 0, refused=True))


def result_steps(register: Register, readable: Readable, frame: Frame) -> Iterator[Step]:
    """The register has the first, the last and the fullest cells of what a port has given."""
    cells = frame.reshape(readable.cells, -1)
    for cell in sorted({0, len(cells) - 1, *np.abs(cells).sum(1).argsort()[-4:].tolist()}):
        parts = zip(cells[cell].tolist(), readable.channel_words, strict=True)
        words = [value >> WORD_BITS * n for value, count in parts for n in range(count)]
        for number, word in enumerate(words, cell * readable.cell_words):
            yield Read(register.offset + 4 * number, word % (1 << WORD_BITS))
