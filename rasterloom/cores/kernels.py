"""The catalogue entry of any core that is written as a kernel, and its host code."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from rasterloom.cores.probes import ProbeOptions, Probing
from rasterloom.entry import MismatchError, Own, Product, pixel_rate
from rasterloom.gen.errors import InputError
from rasterloom.gen.ir import Range
from rasterloom.gen.lang.definition import Kernel
from rasterloom.gen.lang.design import Design, retuned
from rasterloom.gen.lang.parameters import KernelParameters
from rasterloom.gen.lang.reference import UnreachableError, reference_frames
from rasterloom.gen.lang.samples import (
    as_decimal,
    natural_format,
    require_real,
    to_frame,
    to_integers,
    to_values,
)
from rasterloom.gen.options import option, output_file
from rasterloom.hdl.video import VideoPort
from rasterloom.outputs import Products, SeriesOptions, gathered, preview_option
from rasterloom.sim.beats import Frame
from rasterloom.sim.bench.sequences import Remembering
from rasterloom.sim.formats.footage import Scene, read_scenes
from rasterloom.sim.formats.footage.tracks import is_stack
from rasterloom.sim.formats.images import (
    Array,
    ArrayOrFile,
    array_of,
    name_of,
    read_samples,
    require_same_size,
    with_channels,
)
from rasterloom.sim.formats.matrices import Contrast, encode_values
from rasterloom.video import VideoDevice, VideoEntry

Designer = Callable[[Any], Design]

# A run holds each output a few times over, as 64-bit integers.
LARGEST_OUTPUT = 1 << 28


class KernelRunOptions(SeriesOptions):
    output: Path | None = output_file(
        "the result; further images go beside it, with their names added",
        (".npy", ".csv", ".pfm", ".png", ".tif", ".tiff", ".pgm", ".ppm", ".bmp"),
    )
    preview: Path | None = preview_option("a picture of it, stretched to full contrast")
    raw_inputs: bool = option(
        False,
        "fixed-point inputs hold the integers on their ports, as a .npy output does",
        added=True,
    )


class _OwnRunOptions(ProbeOptions, KernelRunOptions):
    """Those of a user's kernel."""


def kernel_entry(
    name: str,
    design: Designer,
    inputs: tuple[str, ...],
    *,
    shapes: Mapping[str, tuple[int, ...]] | None = None,
    probing: Callable[[Sequence[int]], tuple[Designer, VideoEntry]] | None = None,
    is_raw: bool = False,
    **rest: Any,
) -> VideoEntry:
    """An entry from `design(parameters)`. Unless given a model, the design on NumPy is its own."""
    for_arrays = _once_a_run(design) if "own" in rest else partial(retuned, design)
    defaults: dict[str, Any] = {
        "model": Remembering(lambda p, frames, state: for_arrays(p).evaluate(frames, state)),
        "native": lambda parameters, threads: for_arrays(parameters).native(threads),
        "generate": lambda parameters: design(parameters).core(name),
        "stimulus": partial(_stimulus, design),
        "telling_width": lambda parameters: design(parameters).least_size[1] + 16,
        "run_options": KernelRunOptions,
        "host": partial(
            _host, for_arrays, shapes or dict.fromkeys(inputs, ()), probing=probing, is_raw=is_raw
        ),
        "throughput": pixel_rate,
    }
    return VideoEntry(name=name, inputs=inputs, **defaults | rest)


def _once_a_run(design: Designer) -> Designer:
    """A user's function may read anything, so only the very same `parameters` share a trace."""
    last: Design | None = None

    def traced(parameters: Any) -> Design:
        nonlocal last
        found = last
        if found is None or found.parameters is not parameters:
            found = last = design(parameters)
        return found

    return traced


def entry_of(kernel: Kernel) -> VideoEntry:
    shapes = {
        name: kernel.types[name].shape if name in kernel.types else () for name in kernel.inputs
    }
    golden: dict[str, Any] = (
        {"model": Remembering(partial(reference_frames, kernel, kernel.reference))}
        if kernel.reference
        else {}
    )
    return kernel_entry(
        kernel.name,
        kernel.design,
        kernel.inputs,
        # Signals are named after the nearest function outside the compiler: this, not a caller.
        generate=lambda parameters: kernel.core(parameters),
        run_options=_OwnRunOptions,
        shapes=shapes,
        probing=partial(_probing, kernel),
        inline=lambda parameters, images: kernel(*images),
        task="stereo" if kernel.inputs == ("left", "right") else None,
        **_facts(kernel, kernel.design),
        **golden,
    )


def _facts(kernel: Kernel, design: Designer) -> dict[str, Any]:
    return {
        "summary": ((kernel.__doc__ or "").strip() or "a kernel").splitlines()[0],
        "parameters": kernel.parameters,
        "made_to_size": lambda parameters: design(parameters).made_to_size,
        "own": Own(kernel.file, lambda parameters: design(parameters).traced()),
    }


def _probing(kernel: Kernel, watched: Sequence[int]) -> tuple[Designer, VideoEntry]:
    """The kernel as a core that has these probes for further outputs."""
    design = partial(kernel.design, watched=watched)
    return design, kernel_entry(kernel.name, design, kernel.inputs, **_facts(kernel, design))


def _stimulus(
    design: Designer, parameters: KernelParameters, rng: np.random.Generator, size: tuple[int, int]
) -> list[Frame]:
    """Noise over the whole range, with runs of like values in which small differences tell."""
    frames = []
    for port in design(parameters).inputs:
        lo, hi = Range.of_bits(port.channels[0].bits, signed=port.channels[0].signed)
        noise = rng.integers(lo, hi + 1, (*size, len(port.channels)))
        calm = np.clip(noise[:1, :1] + noise % 5, lo, hi)
        frames.append(np.where(np.indices(size).sum(axis=0)[..., None] % 11 < 4, calm, noise))
    return frames


def _host(
    designer: Designer,
    shapes: Mapping[str, tuple[int, ...]],
    inputs: Sequence[ArrayOrFile],
    options: KernelRunOptions,
    device: VideoDevice,
    probing: Callable[[Sequence[int]], tuple[Designer, VideoEntry]] | None = None,
    is_raw: bool = False,
) -> Product:
    """`shapes` has each input's name, and the shape of a pixel if the kernel declares one.

    A core that `is_raw` takes a mosaic as it is, and `--bayer` names its `pattern`.
    """
    if is_raw and options.bayer:
        device.chosen = {"pattern": options.bayer, **device.chosen}
        options = replace(options, bayer=None)
    footage = read_scenes(inputs, [*shapes], options, stacked=partial(_is_stack, shapes))
    first, name = _images(footage.first, shapes), footage.first.frames[0].name
    natural = device.suited(natural_format(first), name)
    design = designer(device.configure(first[0], name, **natural))
    height, width = first[0].shape[:2]
    design.require_size(height, width, name)

    def frames(scene: Scene) -> list[Frame]:
        if is_raw and first[0].shape[2] > 1:
            raise InputError(f"{name} is in colour, and so is no mosaic; give the raw samples")
        parts = zip(_images(scene, shapes), design.inputs, scene.frames, strict=True)
        return [
            to_frame(
                with_channels(image, len(port.channels)), port, each.name, raw=options.raw_inputs
            )
            for image, port, each in parts
        ]

    given = frames(footage.first)
    for port in design.outputs:
        numbers = np.prod(design.size_of(port.name, height, width)) * len(port.channels)
        if numbers > LARGEST_OUTPUT:
            raise InputError(
                f"{port.name} would be {numbers:,} numbers; stay under {LARGEST_OUTPUT:,}"
            )
    probes = Probing(design, probing, options, device, given, most=LARGEST_OUTPUT)

    def products() -> Products:
        scenes = ((each, given if each is footage.first else frames(each)) for each in footage)
        # A core that uses the frame before sees one picture as often as it needs to.
        earlier = [(None, given)] * (design.showings - 1 if footage.still else 0)
        contrast, count = Contrast(), footage.still + len(earlier)
        try:
            for scene, results in device.streaming(chain(earlier, scenes), count):
                if scene:
                    yield scene, _product(design, results, options, contrast)
        except (UnreachableError, MismatchError) as error:
            raise probes.explained(str(error), device.latest) from error

    return gathered(products(), footage, options) | probes.product()


def _product(
    design: Design, results: Sequence[Frame], options: KernelRunOptions, contrast: Contrast
) -> Product:
    arrays, raw, figures = {}, {}, {}
    for frame, port in zip(results, design.outputs, strict=True):
        shape = design.results[port.name].shape
        arrays[port.name], raw[port] = (
            to_values(frame, port, shape),
            to_integers(frame, port, shape),
        )
        if port.per_frame:
            figures[port.name] = _described(arrays[port.name], port)
        if port.limit:
            figures[f"{port.name}_count"] = len(arrays[port.name])
            figures[f"{port.name}_overflow"] = bool(frame[0, -1, 0])
    design.warn_of_overflow(results)

    saved = [port for port in design.outputs if not port.per_frame] or design.outputs
    files, previews = {}, {}
    if path := options.output:
        for port in saved:
            own = path if port is saved[0] else path.with_stem(f"{path.stem}_{port.name}")
            if port.limit:
                files[own] = _encoded_list(raw[port], arrays[port.name], port, own)
            else:
                files[own] = encoded(raw[port], arrays[port.name], own)
    if path := options.preview:
        if saved[0].limit:
            raise InputError(f"{saved[0].name} is a list, and has no picture; leave --preview out")
        previews[path] = partial(contrast.stretched, np.atleast_2d(arrays[saved[0].name]))
    return Product(arrays=arrays, files=files, figures=figures, previews=previews)


def _is_stack(shapes: Mapping[str, tuple[int, ...]], role: str, shape: tuple[int, ...]) -> bool:
    pixel = shapes.get(role, ())
    return is_stack(role, shape) if pixel in ((), (3,)) else shape[2:] != pixel == shape[3:]


def _images(scene: Scene, shapes: Mapping[str, tuple[int, ...]]) -> list[Array]:
    images = [_read(each, *role) for each, role in zip(scene.frames, shapes.items(), strict=True)]
    for image, each in zip(images, scene.frames, strict=True):
        require_same_size(image, each.name, images[0], scene.frames[0].name)
    return images


def _read(source: ArrayOrFile, role: str, shape: tuple[int, ...]) -> Array:
    """An image, shaped (height, width, channels). Pixels of the declared `shape` have no alpha."""
    if shape not in ((), (3,)) and (stored := array_of(source, role)).shape[2:] == shape:
        require_real(stored, name_of(source, role))
        return stored.reshape(*stored.shape[:2], prod(shape))
    return read_samples(source, role)


def encoded(integers: Array, values: Array, path: Path) -> bytes:
    """The file of an output. In a table, numbers that no float holds have all their digits."""
    if path.suffix.lower() == ".csv" and np.asarray(values).dtype == object:
        rows = (",".join(map(as_decimal, row.flat)) for row in np.atleast_2d(values))
        return "".join(f"{row}\n" for row in rows).encode()
    return encode_values(integers, values, path)


def _encoded_list(integers: Array, values: Array, port: VideoPort, path: Path) -> bytes:
    """A row for each item. A table has the channels' names above them."""
    if path.suffix.lower() == ".npy":
        return encoded(integers, values, path)
    if path.suffix.lower() != ".csv":
        raise InputError(f"{port.name} is a list, which {path} cannot hold; use .csv or .npy")
    items = values.reshape(len(values), len(port.channels)).tolist()
    rows = [[each.name for each in port.channels], *(map(as_decimal, each) for each in items)]
    return "".join(f"{','.join(row)}\n" for row in rows).encode()


def _described(values: Array, port: VideoPort) -> Any:
    """A result of the whole frame, for JSON. What no float holds is a string of its digits."""
    values = np.asarray(values)
    numbers = np.vectorize(as_decimal)(values) if values.dtype == object else values
    if values.ndim == 2 and port.channels[0].name == "value0":
        return [{"value": value, "x": int(x), "y": int(y)} for value, x, y in numbers.tolist()]
    return numbers.tolist()
