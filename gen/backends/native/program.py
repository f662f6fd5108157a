"""Compiles some images of a graph to machine code, and runs that."""

import ctypes
import os
from collections.abc import Callable, Mapping
from functools import cache
from itertools import product
from math import ceil, prod
from pathlib import Path
from typing import Any

import numpy as np

from rasterloom.gen.backends.native.forms import Beside, Copy, Skewed, Summary, for_vectors
from rasterloom.gen.backends.native.numbers import dtype, from_memory, to_memory
from rasterloom.gen.backends.native.plan import Plan, in_memory_order
from rasterloom.gen.backends.native.source import Source
from rasterloom.gen.backends.numpy.numbers import Array, Numbers, checked
from rasterloom.gen.errors import ToolError
from rasterloom.gen.ir.frames import COLUMNS, ROWS
from rasterloom.gen.ir.graph import Node, Op
from rasterloom.gen.passes.geometry import Extent, Geometry, Pair
from rasterloom.gen.progress import announce
from rasterloom.gen.toolchain import cache as stored
from rasterloom.gen.toolchain import tools

_FLAGS = (
    *("-std=c++17", "-O3", "-march=native", "-fwrapv", "-fno-exceptions", "-fPIC", "-pthread"),
    "-fno-tree-slp-vectorize",  # With it, GCC 12 gets the maximum of a few flags wrong.
)
# A thread's step writes about so many bytes: enough to be worth a wait, and little for a cache.
_STEP_BYTES, _LONGEST_STEP = 1 << 17, 32
_HUGE_PAGE = 1 << 21
_PROGRESS_WORDS = 16  # as in runtime.h


class Program:
    """Each of `roots` is a `Summary`, or an image with no named axes. Only those are held whole."""

    def __init__(self, roots: list[Node]) -> None:
        self._outputs = for_vectors(roots)
        self._geometry = geometry = Geometry(self._outputs)
        self._plan = Plan(geometry)
        self._source = Source(self._plan)
        _compiled(self._source.text)  # Not kept here, since a loaded library cannot be pickled.
        self._room = dict.fromkeys(self._source.arrays, 0)  # for the taps that read past a row
        for tap in (n for n in geometry.nodes if isinstance(n.detail, Beside | Skewed)):
            [source], how = tap.operands, tap.detail
            far = (
                abs(how.offset)
                if isinstance(how, Beside)
                else max(map(abs, (how.by.start, how.by.end)))
            )
            self._room[source] = max(self._room[source], far * source.lanes)

    def run(self, given: Mapping[str, Any], size: Pair, threads: int) -> list[Array]:
        """Each root, from the inputs and settings `given` by name.

        An image includes its margins. A `Summary` has a row for each thread.
        """
        plan, numbers = self._plan, Numbers(self._geometry, given, size)
        rows = {node: self._size(node, size)[COLUMNS] * node.lanes for node in plan.spans}
        time = size[ROWS] * self._geometry.input_stride + max(task.lag for task in plan.tasks)
        # A band has rings of its own, so that no row passes from one core's cache to another's.
        lead = max(task.lead for task in plan.tasks)
        bands = min(threads, ceil(time / max(lead, 1))) if plan.in_bands else 1
        team = 1 if plan.in_bands else threads
        written = sum(n * dtype(node.range).itemsize for node, n in rows.items()) + size[COLUMNS]
        step = min(ceil(_STEP_BYTES / written), _LONGEST_STEP) if team > 1 else 1
        team = min(team, ceil(time / step))
        threads = bands * team

        def ring(node: Node) -> Array:
            stride = plan.stride(self._geometry.extents[node].levels)
            depth = ceil((plan.spans[node] + step * team) / stride)
            return self._ring(node, 1 << (depth - 1).bit_length(), rows[node])

        checks = {extremes: check for check, extremes in self._source.checks.items()}
        arrays: dict[Node, list[Array]] = {}  # One for each thread, for each band, or for all.
        for node in self._source.arrays:
            if node in plan.spans:
                arrays[node] = [ring(node) for _ in range(bands)]
            elif node in checks or isinstance(node.detail, Summary):
                first = checks[node].range if node in checks else [-1] * 3 * node.detail.places
                start = to_memory([first or [0]], node.range)
                arrays[node] = [start.copy() for _ in range(threads)]
            elif node.detail == Copy(output=True):
                arrays[node] = [_image(self._size(node, size), dtype(node.range))]
            elif node.op is Op.INPUT:
                plane = checked(node, given[node.detail])
                arrays[node] = [to_memory(np.broadcast_to(plane, size), node.range)]
            else:
                values = numbers.laid_along(node, in_memory_order(node.axes))
                arrays[node] = [to_memory(values, node.range).reshape(1, -1)]

        listed = np.empty((threads, len(arrays), 3), int)
        for number, (node, own) in enumerate(arrays.items()):
            mask = len(own[0]) - 1 if node in plan.spans else -1
            listed[:, number] = [(each.ctypes.data, each.strides[0], mask) for each in own]
        progress = np.zeros((bands, team, _PROGRESS_WORDS), int)
        frames = []
        for table, (band, member) in zip(listed, product(range(bands), range(team)), strict=True):
            ends = time * band // bands, time * (band + 1) // bands
            pointers = table.ctypes.data, progress[band].ctypes.data
            frames.append([*size, member, team, step, *ends, *pointers, 0, 0])
        if error := _compiled(self._source.text)(np.array(frames).ctypes, threads):
            raise ToolError(f"no thread for native code: {os.strerror(error)}; use fewer --threads")

        def gathered(node: Node) -> Array:
            first, *rest = arrays[node]
            return from_memory(np.concatenate([first, *rest]) if rest else first)

        for node in sorted(checks.keys() & arrays, key=lambda n: self._source.numbers[checks[n]]):
            checked(checks[node], gathered(node))
        return [*map(gathered, self._outputs)]

    def _size(self, node: Node, size: Pair) -> Pair:
        return Extent(self._geometry.extents[node].levels).size(*size)

    def _ring(self, node: Node, depth: int, length: int) -> Array:
        room = self._room[node]
        whole = np.zeros(depth * length + 2 * room, dtype(node.range))
        return whole[room : room + depth * length].reshape(depth, length)


def _image(size: Pair, kind: np.dtype[Any]) -> Array:
    """A large one lies wholly in huge pages, as faults on small ones cost more than a filter.

    NumPy asks for them from 4 MiB on, but gets none at an array's unaligned ends.
    """
    if (length := prod(size) * kind.itemsize) < _HUGE_PAGE // 2:
        return np.empty(size, kind)
    room = np.empty(length + 2 * _HUGE_PAGE, np.uint8)
    return room[-room.ctypes.data % _HUGE_PAGE :][:length].view(kind).reshape(size)


@cache
def _compiled(text: str) -> Callable[[Any, int], int]:
    compiler = tools.compiler()

    def build(folder: Path) -> None:
        announce("Compiling native code")
        (folder / "core.cpp").write_text(text)
        compiler.run(*_FLAGS, "-shared", "core.cpp", "-o", "core.so", cwd=folder)

    folder = stored.cached(stored.folder_for("native", text, *_FLAGS, _processor()), build)
    work = ctypes.CDLL(str(folder / "core.so")).work
    work.argtypes, work.restype = (ctypes.c_void_p, ctypes.c_long), ctypes.c_int
    return work


@cache
def _processor() -> str:
    """The compiler's version and this machine's instructions, as machines may share a cache."""
    macros = tools.compiler().run(*_FLAGS, "-x", "c++", "-E", "-dM", os.devnull, cwd=Path())
    return "".join(sorted(macros.splitlines()))
