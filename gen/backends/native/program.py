"""Compiles some images of a graph to machine code, and runs that."""

import ctypes
import os
from collections.abc import Callable, Mapping
from functools import cache
from math import ceil
from pathlib import Path
from threading import Thread
from typing import Any

import numpy as np

from rasterloom.gen.backends.native.forms import Beside, Copy, Skewed, for_vectors
from rasterloom.gen.backends.native.numbers import dtype, from_memory, to_memory
from rasterloom.gen.backends.native.plan import Plan, in_memory_order
from rasterloom.gen.backends.native.source import Source
from rasterloom.gen.backends.numpy.numbers import Array, Numbers, checked
from rasterloom.gen.errors import ToolError
from rasterloom.gen.ir.frames import COLUMNS, ROWS
from rasterloom.gen.ir.graph import DatapathError, Node, Op
from rasterloom.gen.passes.geometry import Extent, Geometry, Pair
from rasterloom.gen.progress import announce
from rasterloom.gen.toolchain import cache as stored
from rasterloom.gen.toolchain import tools

_FLAGS = (
    *("-std=c++17", "-O3", "-march=native", "-fwrapv", "-fno-exceptions", "-fPIC"),
    "-fno-tree-slp-vectorize",  # With it, GCC 12 gets the maximum of a few flags wrong.
)
# A thread's step writes about so many bytes: enough to be worth a wait, and little for a cache.
_STEP_BYTES, _LONGEST_STEP = 1 << 17, 32
_PROGRESS_WORDS = 16  # as in runtime.h


class Program:
    """The whole images of `roots`, which have no named axes. Nothing else is held whole."""

    def __init__(self, roots: list[Node]) -> None:
        self._outputs = for_vectors(roots)
        self._geometry = geometry = Geometry(self._outputs)
        self._plan = Plan(geometry)
        self._source = Source(self._plan)
        self._work = _compiled(self._source.text)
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
        """Each root, margins included, from the inputs and settings `given` by name."""
        plan, numbers = self._plan, Numbers(self._geometry, given, size)
        rows = {node: self._size(node, size)[COLUMNS] * node.lanes for node in plan.spans}
        written = sum(n * dtype(node.range).itemsize for node, n in rows.items()) + size[COLUMNS]
        step = min(ceil(_STEP_BYTES / written), _LONGEST_STEP) if threads > 1 else 1
        time = size[ROWS] * self._geometry.input_stride + max(task.lag for task in plan.tasks)
        threads = min(threads, steps := ceil(time / step))

        arrays: dict[Node, Array] = {}
        for node in self._source.arrays:
            if node in plan.spans:
                stride = plan.stride(self._geometry.extents[node].levels)
                depth = ceil((plan.spans[node] + step * threads) / stride)
                arrays[node] = self._ring(node, 1 << (depth - 1).bit_length(), rows[node])
            elif node.detail == Copy(output=True):
                arrays[node] = np.empty(self._size(node, size), dtype(node.range))
            elif node.op is Op.INPUT:
                plane = checked(node, given[node.detail])
                arrays[node] = to_memory(np.broadcast_to(plane, size), node.range)
            else:
                values = numbers.laid_along(node, in_memory_order(node.axes))
                arrays[node] = to_memory(values, node.range).reshape(1, -1)

        listed = np.array(
            [
                (each.ctypes.data, each.strides[0], len(each) - 1 if node in plan.spans else -1)
                for node, each in arrays.items()
            ]
        )
        progress = np.zeros((threads, _PROGRESS_WORDS), int)
        broken = np.zeros(len(self._source.checks), np.uint8)
        pointers = (each.ctypes.data for each in (listed, progress, broken))
        frame = np.array([*size, threads, step, steps, *pointers, 0])
        self._share_out(frame, threads, (arrays, listed, progress, broken))
        for number in np.flatnonzero(broken):
            check = self._source.checks[number]
            raise DatapathError(f"a value is outside the declared {check.range}", check.source)
        return [from_memory(arrays[each]) for each in self._outputs]

    def _share_out(self, frame: Array, threads: int, memory: object) -> None:
        """Each thread holds the `memory` that `frame` points to, as an interrupt may end this."""

        def work(thread: int, _: object) -> None:
            self._work(frame.ctypes.data, thread)

        others = [Thread(target=work, args=(number, memory)) for number in range(1, threads)]
        try:
            for each in others:
                each.start()
            work(0, memory)
            for each in others:
                each.join()
        except RuntimeError as error:
            raise ToolError(f"{error} for native code; use fewer --threads") from None
        finally:
            frame[-1] = 1  # No thread may go on waiting for one that has not started.

    def _size(self, node: Node, size: Pair) -> Pair:
        return Extent(self._geometry.extents[node].levels).size(*size)

    def _ring(self, node: Node, depth: int, length: int) -> Array:
        room = self._room[node]
        whole = np.zeros(depth * length + 2 * room, dtype(node.range))
        return whole[room : room + depth * length].reshape(depth, length)


@cache
def _compiled(text: str) -> Callable[[int, int], None]:
    compiler = tools.compiler()

    def build(folder: Path) -> None:
        announce("Compiling native code")
        (folder / "core.cpp").write_text(text)
        compiler.run(*_FLAGS, "-shared", "core.cpp", "-o", "core.so", cwd=folder)

    folder = stored.cached(stored.folder_for("native", text, *_FLAGS, _processor()), build)
    work = ctypes.CDLL(str(folder / "core.so")).work
    work.argtypes, work.restype = (ctypes.c_void_p, ctypes.c_long), None
    return work


@cache
def _processor() -> str:
    """The compiler's version and this machine's instructions, as machines may share a cache."""
    macros = tools.compiler().run(*_FLAGS, "-x", "c++", "-E", "-dM", os.devnull, cwd=Path())
    return "".join(sorted(macros.splitlines()))
