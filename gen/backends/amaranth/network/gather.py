"""The datapaths that read a stored image anywhere: in RAM on the chip, or through a cache.

On the chip each lane has a copy. A square's four pixels come from four banks, which have the even
and the odd rows and beats. Off the chip, each pixel is stored with the other three of its square.
"""

from functools import partial
from itertools import product
from typing import Any

from rasterloom.gen.backends.amaranth.chaining import numbered
from rasterloom.gen.backends.amaranth.pipeline import Kept, Pipeline
from rasterloom.gen.ir import Expr, Range, Record, Store, leaves, pack, pick, unpack, where
from rasterloom.gen.ir.expr import confine
from rasterloom.gen.ir.links import Gather
from rasterloom.gen.model.technology import Technology
from rasterloom.gen.passes.dataflow import Flow
from rasterloom.hdl.memory import Plane
from rasterloom.hdl.memory.cache import Cache, with_line
from rasterloom.hdl.network.store import BAND_ROWS, StoreSequencer
from rasterloom.hdl.network.sweep import Sweep
from rasterloom.hdl.stream.chain import Chain, output_of
from rasterloom.hdl.video import beats_of

_LINE_BYTES = 32  # or a beat of the port, if that is more
LONGEST_LINE = 128  # bytes
_FEWEST_LINES, _MOST_LINES = 16, 2048


def on_chip(
    link: Gather, stored: Flow, asked: Any, kept: Any, technology: Technology
) -> tuple[StoreSequencer, Pipeline]:
    """Two stages, for requests and an image that are video of the layouts `asked` and `kept`."""
    sequencer = StoreSequencer(asked, kept, stored.largest, in_order=link.in_order)
    function = partial(_from_ram, link, stored)
    return sequencer, Pipeline(function, output_of(sequencer), technology=technology)


def _from_ram(link: Gather, stored: Flow, beat: Record, _: Record) -> Kept:
    write, lanes, halves = beat.write, stored.lanes, int(link.square)
    height, width = stored.largest
    rows = beats_of(BAND_ROWS if link.in_order else height, 1 << halves)
    pitch = beats_of(beats_of(width, lanes), 1 << halves)
    pitch = 1 << (pitch - 1).bit_length() if link.in_order else pitch
    word = pack([pack(leaves(each)) for each in write.pixels])
    fields = [each.range for each in leaves(write.pixels[0])]
    pixel = Range.of_bits(sum(each.width for each in fields))

    def address(bank: Expr, row: Expr, column: Expr) -> Expr:
        row = row.wrap(BAND_ROWS.bit_length() - 1) if link.in_order else row
        row, column = (
            confine(at >> halves, Range(0, n - 1)) for at, n in ((row, rows), (column, pitch))
        )
        return (row if link.in_order else where(bank, rows, 0) + row) * pitch + column

    def answer(request: Record) -> Record:
        y, x, down, across, *passed = leaves(request)
        ys, xs = [y, y + down][: halves + 1], [x, x + across][: halves + 1]
        columns = [each >> lanes.bit_length() - 1 for each in xs]
        words = {}
        for odd in product(range(halves + 1), repeat=2):
            ram = Store([word.range], depth=max(rows * pitch * (2 - link.in_order), 2))
            own = (write.row.bits(0) == odd[0]) & (write.column.bits(0) == odd[1]) if halves else 1
            ram.write(address(write.bank, write.row, write.column), [word], when=beat.writes & own)
            pairs = zip((ys, columns), odd, strict=True)
            places = (where(at[0].bits(0) == n, at[0], at[-1]) for at, n in pairs)
            [words[odd]] = ram.read(address(beat.bank, *(places if halves else (y, columns[0]))))
        taps = []
        for row in ys:
            pair = [
                pick(row.bits(0), [words[n, odd] for n in range(halves + 1)])
                for odd in range(halves + 1)
            ]
            for at, column in zip(xs, columns, strict=True):
                found = pick(at, unpack(pick(column.bits(0), pair), [pixel] * lanes))
                taps.append(unpack(found, fields))
        return numbered([*passed, *(tap for own in zip(*taps, strict=True) for tap in own)])

    read = beat.read
    answers = Record(pixels=[*map(answer, read.pixels)], edges=read.edges, last_lane=read.last_lane)
    return Kept(answers, when=beat.reads)


def cached(link: Gather, plane: Plane, asked: Any, technology: Technology, **place: Any) -> Cache:
    """For requests that are video of the layout `asked`, with one lane."""
    pixels = max(_LINE_BYTES * 8 // plane.element.storage, plane.pixels_a_beat)
    # There is a line for each row, so that a walk down a column finds them all again.
    lines = min(max(1 << (plane.height - 1).bit_length(), _FEWEST_LINES), _MOST_LINES)
    sweep = Sweep(asked, (1, lines), idle=1)
    check = partial(_checked, plane.width // pixels, pixels, lines)
    stages = {"sweep": sweep, "tags": Pipeline(check, output_of(sweep), technology=technology)}
    tags = Chain(stages, settings=place["settings"])
    layout = with_line(output_of(tags), plane.pixel, pixels)
    data = Pipeline(partial(_from_lines, link, lines), layout, technology=technology)
    return Cache(plane, tags, data, pixels=pixels, **place)


def _checked(pitch: int, pixels: int, lines: int, beat: Record, _: Record) -> Kept:
    [request], bits = beat.pixels, lines.bit_length() - 1
    y, x, *_rest = leaves(request)
    line = y * pitch + (x >> pixels.bit_length() - 1)
    tag, slot = (line >> bits) + 1, (line ^ line >> bits).wrap(bits)
    tags, address = Store([Range(0, tag.range.hi)], depth=lines), where(beat.real, slot, beat.cell)
    [held] = tags.read(address)
    tags.write(address, [where(beat.real, tag, 0)])
    checked = Record(misses=held != tag, line=line, slot=slot, pixel=request, edges=beat.edges)
    return Kept(checked, when=beat.real)


def _from_lines(link: Gather, lines: int, beat: Record, _: Record) -> Record:
    request, fresh = beat.request, [pack(leaves(each)) for each in beat.fresh]
    ram = Store([each.range for each in fresh], depth=lines)
    ram.write(request.slot, fresh, when=request.misses)
    _y, x, down, across, *passed = leaves(request.pixel)
    word = where(request.misses, pick(x, fresh), pick(x, ram.read(request.slot)))
    found = unpack(word, [each.range for each in leaves(beat.fresh[0])])
    if link.square:
        squares, found = zip(*[iter(found)] * 4, strict=True), []
        for a, b, c, d in squares:
            c, d = where(down, c, a), where(down, d, b)
            found += [a, where(across, b, a), c, where(across, d, c)]
    return Record(pixels=[numbered([*passed, *found])], edges=request.edges, last_lane=0)
