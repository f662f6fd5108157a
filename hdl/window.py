"""Line buffers and sliding windows.

A window is two steps of one kind: `Rows` widens each pixel to a column, and `Columns` widens each
column to a block. Each must see past its centre, so its last results are still inside when the
input ends. If more input is waiting, that pushes them out, and no cycle is lost. If not, the
block pushes blanks through itself.

          line 0      line 1     (pause)
    in    a b c d     e f g h    . .
    out       a b     c d e f    g h
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from amaranth.hdl import Cat, Module, Mux, Shape, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from rasterloom.hdl.borders import Axis, Border, Reach
from rasterloom.hdl.datapath.records import range_of
from rasterloom.hdl.latency import Latency
from rasterloom.hdl.ram import Ram
from rasterloom.hdl.video import video


def _filled(name: str, shape: Any, constant: int) -> int:
    """The bits of a field in which every number is `constant`."""
    if isinstance(shape, data.Layout):
        return sum(_filled(name, each.shape, constant) << each.offset for _, each in shape)
    if constant not in range((bounds := range_of(shape)).lo, bounds.hi + 1):
        raise ValueError(
            f"the border constant {constant} is outside {name!r}, which holds {bounds}"
        )
    return constant % (1 << Shape.cast(shape).width)


class _Taps(wiring.Component):
    """What `Rows` and `Columns` share: turning named fields of a pixel into arrays of taps."""

    i: stream.Interface
    o: stream.Interface

    def __init__(
        self, layout: Any, offsets: Mapping[str, Sequence[int]], border: Border, constant: int
    ) -> None:
        fields = dict(layout["pixel"].shape.members)
        if unknown := offsets.keys() - fields.keys():
            raise ValueError(f"the pixel has no field {min(unknown)!r}, only {list(fields)}")
        self._offsets, self._border = offsets, border
        self._constants = {
            name: _filled(name, shape, constant) if border == "constant" and name in offsets else 0
            for name, shape in fields.items()
        }
        self._widths = {name: Shape.cast(shape).width for name, shape in fields.items()}
        reaches = {name: Reach.of(offsets.get(name, [0]), border) for name in fields}
        self._reach = Reach(
            max(each.before for each in reaches.values()),
            max(each.after for each in reaches.values()),
        )
        # Every field waits for the farthest look ahead, then stays as long as it is looked back at.
        self._ages = {name: self._reach.after + each.before for name, each in reaches.items()}
        for name, taps in offsets.items():
            fields[name] = data.ArrayLayout(fields[name], len(taps))
        output = video(data.StructLayout(fields))
        super().__init__({"i": In(stream.Signature(layout)), "o": Out(stream.Signature(output))})
        self._advance = self.o.ready | ~self.o.valid

    def _show(
        self,
        m: Module,
        held: Mapping[str, Sequence[Value]],
        edges: Sequence[Any],
        *,
        along: tuple[str, str],
        base: Any,
        valid: Value,
    ) -> None:
        """Drive the output from `held` fields and `edges`, each listed newest first."""
        centre, (first, last) = self._reach.after, along
        axis = Axis(
            lambda offset: edges[centre - offset][first],
            lambda offset: edges[centre - offset][last],
            self._border,
        )
        inside, is_first, is_last = axis.framing(self._reach)
        shown: Any = Signal(self.o.payload.shape(), reset_less=True)
        m.d.comb += self.o.payload.eq(shown)
        with m.If(self._advance):
            for name, ages in held.items():
                by_offset = {centre - age: value for age, value in enumerate(ages)}
                tap = partial(axis.tap, by_offset.__getitem__, constant=self._constants[name])
                taps = map(tap, self._offsets.get(name, [0]))
                m.d.sync += shown.pixel[name].eq(Cat(taps))
            m.d.sync += [
                shown.edges.eq(base),
                shown.edges[first].eq(is_first),
                shown.edges[last].eq(is_last),
                self.o.valid.eq(valid & inside),
            ]


class Rows(_Taps):
    """Line buffers: each field named in `offsets` becomes an array of those rows of its column.

    Other fields are delayed to match. Lines have up to `max_width` pixels, and at least the three
    in which a column is read and written back. The width may change only while the block is empty.
    For `mirror` and `valid`, the frame must be at least as tall as the window. One pixel a cycle.
    """

    def __init__(
        self,
        layout: Any,
        offsets: Mapping[str, Sequence[int]],
        *,
        max_width: int,
        border: Border,
        constant: int = 0,
    ) -> None:
        super().__init__(layout, offsets, border, constant)
        self._max_width = max_width
        self.latency = Latency(rows=self._reach.after, cycles=3 + self._reach.after)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        advance = self._advance
        slot = data.StructLayout(
            {"beat": self.i.payload.shape(), "x": range(self._max_width), "real": 1}
        )
        issued = Signal(slot, reset_less=True)
        fetched: Any = Signal(slot, reset_less=True)
        issued_valid, fetched_valid = Signal(), Signal()
        offered, offered_valid = self._issue(m, advance, slot)

        # One RAM word holds a column: reading it and writing it back moves each field down a row.
        widths = {
            f"{n}_{a}": self._widths[n] for n, ages in self._ages.items() for a in range(ages)
        }
        column: Any = Signal(data.StructLayout(widths), reset_less=True)
        held = {
            name: [Value.cast(fetched.beat.pixel[name]).as_unsigned()]
            + [column[f"{name}_{age}"] for age in range(ages)]
            for name, ages in self._ages.items()
        }
        if widths:
            m.submodules.lines = ram = Ram(sum(widths.values()), self._max_width)
            m.d.comb += [
                ram.read.eq(advance),
                ram.read_address.eq(offered.x),
                ram.write.eq(fetched_valid),  # A stall only repeats the same write.
                ram.write_address.eq(fetched.x),
                ram.write_data.eq(Cat(value for ages in held.values() for value in ages[:-1])),
            ]

        edges, real = [fetched.beat.edges], [fetched.real]
        with m.If(advance):
            m.d.sync += [issued.eq(offered), issued_valid.eq(offered_valid)]
            m.d.sync += [fetched.eq(issued), fetched_valid.eq(issued_valid)]
            if widths:
                m.d.sync += column.eq(ram.read_data)
            with m.If(fetched_valid & fetched.beat.edges.right):
                for age in range(max(self._ages.values())):
                    edges.append(Signal.like(edges[0], name=f"row_edges_{age}"))
                    real.append(Signal(name=f"row_real_{age}"))
                    m.d.sync += [edges[-1].eq(edges[-2]), real[-1].eq(real[-2])]
        valid = fetched_valid & real[self._reach.after]
        self._show(m, held, edges, along=("top", "bottom"), base=edges[0], valid=valid)
        return m

    def _issue(self, m: Module, advance: Value, slot: data.StructLayout) -> tuple[Any, Value]:
        """The next pixel to enter the buffers: from the input, or from a blank line."""
        offered: Any = Signal(slot)
        x, last_x = Signal.like(offered.x), Signal.like(offered.x)
        owed = Signal(range(self._reach.after + 2))  # lines to go until the last frame is out
        blank, between_frames = Signal(), Signal(init=1)

        m.d.comb += [offered.beat.eq(self.i.payload), offered.x.eq(x), offered.real.eq(~blank)]
        edges = offered.beat.edges
        with m.If(blank):
            m.d.comb += [edges.left.eq(x == 0), edges.right.eq(x == last_x)]
        m.d.comb += self.i.ready.eq(advance & ~blank)

        valid = blank | self.i.valid
        with m.If(advance & valid):
            m.d.sync += x.eq(Mux(edges.right, 0, x + 1))
            with m.If(blank & edges.right):
                m.d.sync += [blank.eq(0), owed.eq(owed - 1)]
            with m.If(~blank):
                m.d.sync += [last_x.eq(x), between_frames.eq(self.i.p.edges.right & edges.bottom)]
                m.d.sync += owed.eq(self._reach.after)
        with m.If(~valid & between_frames & owed.any()):
            m.d.sync += blank.eq(1)
        return offered, valid


class Columns(_Taps):
    """Each field named in `offsets` becomes an array of those columns of its row.

    Other fields are delayed to match. For `mirror` and `valid`, the frame must be at least as wide
    as the window. One pixel a cycle. After `Rows`, a field is indexed `[column][row]`.
    """

    def __init__(
        self,
        layout: Any,
        offsets: Mapping[str, Sequence[int]],
        *,
        border: Border,
        constant: int = 0,
    ) -> None:
        super().__init__(layout, offsets, border, constant)
        self.latency = Latency(pixels=self._reach.after, cycles=2)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        centre = self._reach.after

        def registers(name: str, shape: Any, count: int, **options: Any) -> list[Any]:
            return [Signal(shape, name=f"{name}_{age}", **options) for age in range(count + 1)]

        held = {
            name: registers(name, self._widths[name], ages, reset_less=True)
            for name, ages in self._ages.items()
        }
        edges = registers("edges", self.i.p.edges.shape(), max(self._ages.values()))
        real = registers("real", 1, centre)
        lines = [(self.i.p.pixel[name], line) for name, line in held.items()]
        lines += [(self.i.p.edges, edges), (self.i.valid, real)]

        # Blanks may go in only after a right edge, so each blank counts as one too.
        owed = edges[0].right & Cat(real[:centre]).any()
        shift = self.i.valid | owed
        moved = Signal()
        m.d.comb += self.i.ready.eq(self._advance)
        with m.If(self._advance):
            m.d.sync += moved.eq(shift)
            with m.If(shift):
                for newest, line in lines:
                    m.d.sync += [a.eq(b) for a, b in zip(line, [newest, *line], strict=False)]
                m.d.sync += edges[0].right.eq(self.i.p.edges.right | ~self.i.valid)
        valid = moved & real[centre]
        self._show(m, held, edges, along=("left", "right"), base=edges[centre], valid=valid)
        return m
