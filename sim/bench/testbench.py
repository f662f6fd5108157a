"""A self-checking bench in plain Verilog, with its vectors, from one simple case of the full bench.

The case sets the core up, and then either sends frames or does one job.
"""

from collections.abc import Iterable, Iterator, Sequence
from importlib import resources
from itertools import takewhile
from string import Template
from typing import Any

import numpy as np
from amaranth.hdl import Shape
from amaranth.lib.wiring import In

from rasterloom.gen.core import Core
from rasterloom.gen.export.vivado import instance
from rasterloom.hdl.memory import MEMORY_PREFIX
from rasterloom.sim.beats import Beats, to_beats
from rasterloom.sim.bench.steps import Case, Compare, Expect, Load, Send, Wait, Write


def bench_files(core: Core, case: Case) -> dict[str, str]:
    """The text of each file by its name, the Verilog first."""
    return _Writer(core, case).files()


class _Writer:
    def __init__(self, core: Core, case: Case) -> None:
        self._core, self._case, self._name = core, case, f"{core.parameters.top}_tb"
        self._widths = {n: Shape.cast(m.shape).width for n, m in core.signature.members.items()}
        self._vectors: dict[str, str] = {}
        text = resources.files(__package__).joinpath("testbench.v.in").read_text()
        sections = (each.partition("\n") for each in text.split("//// ")[1:])
        self._templates = {
            name: Template(body.replace("$", "$$").replace("@{", "${"))
            for name, _, body in sections
        }

    def files(self) -> dict[str, str]:
        core, (inputs, outputs) = self._core, self._core.streams
        pins = [
            f"{'reg' if member.flow == In else 'wire'} [{self._widths[pin] - 1}:0] {pin}"
            f"{' = 0' * (member.flow == In)};"
            for pin, member in core.signature.members.items()
        ]
        pins += [
            f"reg {port.prefix}_tuser = 0;  // The core has no such pin."
            for port in (*inputs, *outputs)
            if not port.has_user
        ]
        parts = [*self._registers(), *self._streams(), *self._memory()]
        moving = [f"{p.prefix}_t" for p in (*inputs, *outputs)]
        moving += [
            each for each in ("s_axil_b", "m_axi_r", "m_axi_w") if f"{each}valid" in self._widths
        ]
        verilog = self._filled(
            "bench",
            name=self._name,
            top=core.parameters.top,
            pins="\n  ".join([*pins, "", *instance(core).splitlines()]),
            parts="".join(parts),
            moving=" || ".join(f"{each}valid && {each}ready" for each in moving),
            finished=" && ".join(f"{p.prefix}_done" for p in outputs) or "status[0]",
            status=int(not outputs),
            timeout=self._case.timeout + core.starting_cycles,
            silence=self._case.silence,
        )
        return {f"{self._name}.v": verilog, **self._vectors}

    def _filled(self, section: str, **values: object) -> str:
        return self._templates[section].substitute(values)

    def _steps(self, kind: type) -> list[Any]:
        return [step for step in self._case.steps if isinstance(step, kind)]

    def _vector(self, name: str, rows: np.ndarray) -> str:
        """The name of a new file with a line for each row of bytes, whose first byte is lowest."""
        file = f"{self._name}_{name}.hex"
        self._vectors[file] = rows[:, ::-1].tobytes().hex("\n", rows.shape[1]) + "\n"
        return file

    def _registers(self) -> Iterator[str]:
        setting_up = takewhile(lambda step: not isinstance(step, Wait), self._case.steps)
        writes = [(step.value, step.offset) for step in setting_up if isinstance(step, Write)]
        if not writes:
            yield "  wire set_up = aresetn;\n\n"
            return
        file = self._vector("registers", np.array(writes, "<u4").view(np.uint8))
        yield self._filled("registers", file=file, count=len(writes))

    def _streams(self) -> Iterator[str]:
        inputs, outputs = self._core.streams
        sent = zip(*(step.feeds for step in self._steps(Send)), strict=True)
        for port, feeds in zip(inputs, sent, strict=True):
            yield self._port("source", port.prefix, [beats for feed in feeds for beats in feed])
        scenes = (scene for step in self._steps(Expect) for scene in step.frames)
        for port, frames in zip(outputs, zip(*scenes, strict=True), strict=True):
            yield self._port("sink", port.prefix, [to_beats(frame, port) for frame in frames])

    def _port(self, section: str, prefix: str, parts: Iterable[Beats]) -> str:
        rows, pins = np.vstack([each.rows for each in parts]), [f"{prefix}_tdata"]
        if keep := self._widths.get(f"{prefix}_tkeep"):
            pins = [*[f"{prefix}_spare"] * bool(keep % 8), f"{prefix}_tkeep", *pins]
        file, bits = self._vector(prefix, rows), 8 * rows.shape[1]
        spare = f"  reg [{-keep % 8 - 1}:0] {prefix}_spare = 0;\n" if keep and keep % 8 else ""
        values = {"file": file, "count": len(rows), "bits": bits, "data": ", ".join(pins)}
        return spare + self._filled(section, port=prefix, **values)

    def _memory(self) -> Iterator[str]:
        loads: Sequence[Load] = self._steps(Load)
        if not loads:
            return
        bits = self._widths[f"{MEMORY_PREFIX}_wdata"]

        def words(content: bytes) -> np.ndarray:
            padded = content + bytes(-len(content) % (bits // 8))
            return np.frombuffer(padded, np.uint8).reshape(-1, bits // 8)

        starts, regions, loading, size = {}, [], [], 0
        for number, load in enumerate(loads):
            rows, starts[load.address] = words(load.content), size
            first, end = f"64'h{load.address:x}", f"64'h{load.address + rows.size:x}"
            regions.append(
                self._filled("region", first=first, end=end, start=size, bytes=bits // 8)
            )
            if not load.writable:
                file = self._vector(f"operand{number}", rows)
                loading.append(
                    f'    $readmemh("{file}", memory, {size}, {size + len(rows) - 1});\n'
                )
            size += len(rows)
        yield self._filled(
            "memory", bits=bits, size=size, regions="".join(regions), loading="".join(loading)
        )

        for step in self._steps(Compare):
            ones = -1 if step.layout.signed else 2**step.layout.storage - 1
            arrays = (step.expected, np.full(step.layout.shape, ones))
            rows = np.hstack([words(bytes(step.layout.encoded(each))) for each in arrays])
            file, start = self._vector(step.name, rows), starts[step.address]
            yield self._filled(
                "result", name=step.name, file=file, start=start, count=len(rows), bits=bits
            )
