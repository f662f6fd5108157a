"""What every command does with a user's kernel on endless streams, and its host code."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from rasterloom.cores.kernels import encoded
from rasterloom.cores.radio.entry import SampleOptions
from rasterloom.entry import Device, Entry, Forecast, MismatchError, Own, Product
from rasterloom.gen.errors import InputError, ToolError
from rasterloom.gen.lang.samples import to_integers, to_values
from rasterloom.gen.lang.stream_kernel import StreamDesign, StreamKernel, require_one_length
from rasterloom.gen.model.cycles import Memory
from rasterloom.gen.options import option, output_file
from rasterloom.gen.progress import announce
from rasterloom.gen.stream_core import StreamCore
from rasterloom.hdl.video import VideoPort
from rasterloom.sim import runner
from rasterloom.sim.beats import Beats, Frame, to_pixels
from rasterloom.sim.bench import stream_cases
from rasterloom.sim.bench.steps import Case
from rasterloom.sim.formats.images import Array, ArrayOrFile
from rasterloom.sim.formats.streams import Samples, encode_wav, read_stream
from rasterloom.sim.metrics.mismatches import first_difference

BLOCK = 1 << 16  # samples, which a run works on at a time
_TIMED_GROUPS = 256


class StreamRunOptions(SampleOptions):
    output: Path | None = output_file(
        "the result; further outputs go beside it, with their names added", (".npy", ".csv", ".wav")
    )
    raw_inputs: bool = option(
        False, "fixed-point inputs hold the integers on their ports, as a .wav does", added=True
    )
    sample_rate: int | None = option(
        None,
        "the inputs' samples a second, for a .wav output; unless given, that of a .wav input",
        kind=int,
        limits=(1, 100_000_000),
        added=True,
    )


@dataclass(frozen=True, kw_only=True)
class StreamEntry(Entry):
    """Its `host` gets a `StreamDevice`. A frame of its figures is a million samples."""

    design: Callable[[Any], StreamDesign]

    def device(self, chosen: Mapping[str, Any], *, rtl: bool) -> "StreamDevice":
        return StreamDevice(self, chosen, rtl=rtl)

    def natively(self, chosen: Mapping[str, Any], threads: int | None) -> NoReturn:
        raise InputError("a kernel on streams has no native code; use --backend model")

    def on_board(self, chosen: Mapping[str, Any], port: str, baud: int) -> NoReturn:
        raise InputError("a board's link carries frames, and no endless stream; use --backend rtl")

    def bench_size(self, parameters: Any) -> dict[str, int]:
        return {}

    def cases(self, core: StreamCore, *, seed: int) -> list[Case]:
        design = self.design(core.parameters)
        return stream_cases.cases(core, design.started, memory=design.memory, seed=seed)

    def example(self, core: StreamCore) -> Case:
        design = self.design(core.parameters)
        return stream_cases.example(core, design.started, memory=design.memory)

    def forecast(self, core: StreamCore, memory: Memory) -> Forecast:
        cycles = core.frame_cycles(*core.parameters.frame)
        return Forecast(cycles, cycles, core.latency.cycles)

    def simulated_cycles(self, core: StreamCore, verilog: str, memory: Memory) -> int:
        """The pace does not depend on the samples, so a short block's is scaled up."""
        samples = _TIMED_GROUPS * core.group * core.inputs[0].lanes
        blocks = [stream_cases.noise(core.inputs, np.random.default_rng(1), samples)] * 3
        ends = [each.frame_end for each in runner.stream(core, verilog, blocks, registers={})]
        if len(ends) < len(blocks) or not (ends[-1] and ends[-2]):
            raise ToolError("the Verilog hung; `rasterloom sim` may show why")
        return -(-(ends[-1] - ends[-2]) * core.parameters.frame[1] // samples)

    def workload(self, parameters: Any) -> Callable[[], object] | None:
        design = self.design(parameters)
        if design.is_recurrent:  # The model takes a loop's samples one by one, in Python.
            return None
        blocks = stream_cases.noise(design.inputs, np.random.default_rng(1), parameters.frame[1])
        return partial(design.evaluate, blocks)


class StreamDevice(Device):
    def __init__(self, entry: StreamEntry, chosen: Mapping[str, Any], *, rtl: bool) -> None:
        super().__init__(entry.parameters, chosen, rtl=rtl)
        self._entry = entry

    def process(
        self, design: StreamDesign, blocks: Iterable[Sequence[Frame]], size: int, count: int
    ) -> Iterator[Sequence[Frame]]:
        """What each of `count` blocks gives. They have `size` samples, but the last may have fewer.

        The Verilog gets zeros after those, which no result depends on.
        """
        model = design.started()
        if not self._rtl:
            announce("Running the golden model")
            yield from map(model, blocks)
            return
        sent = deque[Sequence[Frame]]()

        def padded() -> Iterator[Sequence[Frame]]:
            for block in blocks:
                sent.append(block)
                yield [np.pad(each, ((0, 0), (0, size - each.shape[1]), (0, 0))) for each in block]

        core = self._entry.core(self._generated())
        verilog, settings = self._entry.verilog(core).text, self._retuned(core)
        simulation = runner.Simulation.of(core, verilog, (1, size), registers=settings)
        with simulation.started(padded(), count) as results:
            for number in range(count):
                expected, found = model(sent.popleft()), next(results)
                self.checked, self.cycles, self.seconds = True, found.cycles, found.seconds
                for each in zip(found.beats, expected, core.outputs, simulation.due, strict=True):
                    _require_equal(*each, first=number * size // design.decimation)
                yield expected


def _require_equal(got: Beats, expected: Frame, port: VideoPort, due: int, *, first: int) -> None:
    whole = np.zeros((1, due * port.lanes, len(port.channels)), np.int64)
    found = to_pixels(got[:due], port).reshape(-1, len(port.channels))
    whole[0, : len(found)] = found  # What the padding gives is not compared.
    whole[:, : expected.shape[1]] = expected
    if wrong := first_difference(got, whole, port, first=first):
        raise MismatchError(f"{port.name}: {wrong}" if port.prefix != "m_axis" else wrong)


def stream_entry(kernel: StreamKernel) -> StreamEntry:
    return StreamEntry(
        name=kernel.name,
        summary=((kernel.__doc__ or "").strip() or "a kernel").splitlines()[0],
        parameters=kernel.parameters,
        design=kernel.design,
        # Signals are named after the nearest function outside the compiler: this, not a caller.
        generate=lambda parameters: kernel.core(parameters),
        inputs=kernel.inputs,
        run_options=StreamRunOptions,
        host=partial(_host, kernel),
        throughput=lambda p, fps: {"million_samples_per_second": p.frame[1] * fps / 1e6},
        own=Own(kernel.file, lambda parameters: kernel.design(parameters).traced()),
    )


def _host(
    kernel: StreamKernel,
    inputs: Sequence[ArrayOrFile],
    options: StreamRunOptions,
    device: StreamDevice,
) -> Product:
    design = kernel.design(device.adopt())
    if design.probes:
        device.advise(["a run shows no probes of a stream; return those values as outputs"])
    pairs = zip(inputs, kernel.inputs, strict=True)
    streams = [read_stream(each, role, options.sample_format) for each, role in pairs]
    for each, port in zip(streams, design.inputs, strict=True):
        design.require_shape(each.values, port, each.name)
    require_one_length([each.values for each in streams], [each.name for each in streams])
    length, rate = len(streams[0].values), _output_rate(streams, options, design.decimation)
    count = -(-length // BLOCK)
    size = -(-length // (count * design.group)) * design.group
    starts = range(0, length, size)

    def blocks() -> Iterator[list[Frame]]:
        for at in starts:
            yield [
                _quantised(design, each.values[at : at + size], port, each.name, options)
                for each, port in zip(streams, design.inputs, strict=True)
            ]

    deque(blocks(), maxlen=0)  # Bad samples are refused before any long work.
    shapes = {port: design.results[port.name].shape for port in design.outputs}
    parts = [
        [to_integers(each, port, shapes[port])[0] for each, port in zip(own, shapes, strict=True)]
        for own in device.process(design, blocks(), size, len(starts))
    ]
    arrays, files = {}, dict[Path, bytes]()
    for (port, shape), own in zip(shapes.items(), zip(*parts, strict=True), strict=True):
        integers = np.concatenate(own)
        arrays[port.name] = values = to_values(integers[None], port, shape)[0]
        if path := options.output:
            path = path.with_stem(f"{path.stem}_{port.name}") if files else path
            if path.suffix.lower() == ".wav":
                files[path] = encode_wav(integers, path, rate)
            else:
                files[path] = encoded(integers, values.reshape(len(values), -1), path)
    figures: dict[str, Any] = {"samples": length, "output_samples": len(integers)}
    if streams[0].sample_format:
        figures["sample_format"] = streams[0].sample_format
    return Product(arrays=arrays, files=files, figures=figures)


def _quantised(
    design: StreamDesign, values: Array, port: VideoPort, name: str, options: StreamRunOptions
) -> Frame:
    """Floats go to the nearest step of a fixed-point input, as a converter would take them."""
    fraction = 0 if options.raw_inputs else port.channels[0].fraction
    if fraction and values.dtype.kind in "fc":
        wide = values.astype(np.promote_types(values.dtype, float))
        values = np.rint(wide * 2.0**fraction) / 2.0**fraction
    return design.block(values, port, name, raw=options.raw_inputs)


def _output_rate(streams: Sequence[Samples], options: StreamRunOptions, decimation: int) -> int:
    rate = options.sample_rate or max(each.rate or 0 for each in streams)
    if options.output and options.output.suffix.lower() == ".wav" and not rate:
        raise InputError(f"{options.output} must say its rate; give --sample-rate, or use .npy")
    return max(round(rate / decimation), 1)
