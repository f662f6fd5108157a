"""Parts of a kernel that keep their own pace: catalogue cores, and functions that are set apart."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rasterloom.gen.backends.amaranth.chaining import numbered
from rasterloom.gen.ir import DatapathError, Expr, Record, leaves, symbols
from rasterloom.gen.ir.frames import WHOLE, Anchor, Called, Stage, frame_op
from rasterloom.gen.ir.graph import Op
from rasterloom.gen.ir.records import layout_of
from rasterloom.gen.ir.source import attributed_to
from rasterloom.gen.lang.anchoring import anchored, anchored_outputs
from rasterloom.gen.lang.axes import NamedAxis, along, named_axes, unstack
from rasterloom.gen.lang.context import current, trace, tracing
from rasterloom.gen.lang.design import Design
from rasterloom.gen.lang.elements import lift
from rasterloom.gen.lang.pixels import Pixels
from rasterloom.gen.lang.probes import Probe
from rasterloom.gen.lang.promotion import common_grid, common_level
from rasterloom.gen.lang.spatial import downsample, largest_size, upsample
from rasterloom.gen.lang.types import Type
from rasterloom.gen.parameters import LEAST_WIDTH
from rasterloom.gen.passes.geometry import Geometry

_WHOLE = Anchor(0, WHOLE)


def call(name: str, design: Design, images: Sequence[Any]) -> Record:
    """The channels of a design's one output, by name, for `images` on its inputs."""
    if len(images) != len(design.inputs):
        raise DatapathError(f"{name} takes {len(design.inputs)} images, not {len(images)}")
    operands: list[Expr] = []
    for port, image in zip(design.inputs, images, strict=True):
        first = port.channels[0]
        pixels = unstack(image).astype(Type(first.bits, first.signed, first.fraction))
        if pixels.values.size != len(port.channels):
            raise DatapathError(f"{name}'s {port.name} input has {len(port.channels)} channels")
        operands += pixels.values.flat
    grid, sizes = common_grid([*map(lift, images)]), map(lift, images)
    if {each.anchor for each in sizes if each.level is not None} != {Anchor(0, WHOLE, grid)}:
        raise DatapathError(f"{name} takes images of the inputs' size, not resampled or cropped")

    operands[0] = anchored(operands[0], _WHOLE)
    stage, channels = design.stage(name), {}
    for each in design.outputs[0].channels:
        value = frame_op(Called(stage, each.name), operands, vars(stage.result)[each.name].range)
        bits = Type(each.bits, each.signed, each.fraction).unsigned_bits
        channels[each.name] = Pixels(value.scaled(each.fraction), 0, bits=bits, grid=grid)
    return Record(**channels)


def separately(function: Callable[..., Any], *images: Any) -> Any:
    """`function(*images)`, as a stage with a pace of its own. It returns an image, or a tuple.

    If the images have been halved, `function` sees frames of their size, and has all the time that
    the inputs take over one of their pixels. Each pixel of its results then becomes a square.
    """
    outside, given = current(), [unstack(each) for each in images]
    level = common_level(given)
    if not isinstance(level, int) or level < 0 or any(each.margins != WHOLE for each in given):
        raise DatapathError("separately() takes whole images, of the inputs' size or halved")
    operands = [
        anchored(value, Anchor(level, WHOLE)) for each in given for value in each.values.flat
    ]
    inputs = leaves(symbols(pixel := layout_of(numbered(operands)), "pixel"))
    remaining = iter(inputs)
    inner = [like(each, remaining) for each in images]

    height, width = largest_size(next(each for each in given if each.level is not None))
    first_probe = len(trace().probes)
    with tracing(replace(outside, height=height, width=max(width, LEAST_WIDTH))):
        returned = function(*inner)
        watched = watched_since(first_probe)
    parts = returned if isinstance(returned, tuple) else [returned]
    results = [*map(unstack, parts)]
    if not results or any(each.anchor != _WHOLE for each in results):
        raise DatapathError("the function must return images of the size that it was given")
    flat = [value for each in (*results, *watched.values()) for value in each.values.flat]
    [values], geometry = sealed([(flat, _WHOLE)], inputs)
    stage = Stage("stage", level, geometry.least_size, pixel, numbered(values))
    outer = results_of(stage, operands, parts, watched, first_probe)
    for each in outer:
        each.grid = common_grid(given)
    return (*outer,) if isinstance(returned, tuple) else outer[0]


def watched_since(first_probe: int) -> dict[Probe, Pixels]:
    """The probes of a stage that must leave it, each as one more result."""
    probes = trace().probes[first_probe:]
    return {each: _enlarged(each) for each in probes if each.number in trace().watched}


def sealed(
    outputs: Sequence[tuple[Sequence[Expr], Anchor]], inputs: Sequence[Expr]
) -> tuple[list[list[Expr]], Geometry]:
    """As `anchored_outputs`, for a stage, which has no images but its `inputs`."""
    values, geometry = anchored_outputs(outputs)
    if read := next((each for each in geometry.nodes if each.op is Op.READ), None):
        raise DatapathError("a stage or a step cannot hold a Memory; use it outside", read.source)
    if {n for n in geometry.nodes if n.op is Op.INPUT} - {each.node for each in inputs}:
        raise DatapathError("the function uses an image that it was not given; pass it one more")
    return values, geometry


def results_of(
    stage: Stage,
    operands: Sequence[Expr],
    parts: Sequence[Any],
    watched: Mapping[Probe, Pixels],
    first_probe: int,
) -> list[Pixels]:
    """The `parts` that a stage returns, as the kernel around it sees them, and so its probes."""
    probes, fields = trace().probes, vars(stage.result).items()
    called = (frame_op(Called(stage, name), operands, value.range) for name, value in fields)
    outer = [like(each, called) for each in parts]
    for each in probes[first_probe:]:
        probes[each.number] = replace(each, feeds=(*each.feeds, *(v.node for v in operands)))
    for each, image in watched.items():
        with attributed_to(each.source):
            pixels = like(image, called)
            for _ in range(stage.level + (each.pixels.anchor or _WHOLE).level):
                pixels = downsample(pixels)
        probes[each.number] = replace(each, pixels=_typed_like(pixels, each.output()))
    return outer


def _enlarged(probe: Probe) -> Pixels:
    """A probe inside a stage as one more result of it, which must have the stage's size."""
    pixels = probe.output()
    if (anchor := pixels.anchor) is None or anchor.level < 0 or anchor.margins != WHOLE:
        cause = "is inside separately(), or a step, which only whole or halved images can leave"
        raise probe.refusal(cause, "probe it outside")
    with attributed_to(probe.source):
        for _ in range(anchor.level):
            pixels = upsample(pixels)
    return pixels


def _typed_like(pixels: Pixels, model: Pixels) -> Pixels:
    return pixels.beside(pixels.values, declared=model.declared, fields=model.fields)


def like(image: Any, integers: Iterator[Expr]) -> Pixels:
    """An image of level 0, of the next `integers`, with the shape, axes and types of `image`."""
    pixels, axes = unstack(image), [*map(NamedAxis, named_axes(lift(image)))]
    values = [next(integers).scaled(old.fraction) for old in pixels.values.flat]
    shaped = np.array(values, object).reshape(pixels.shape)
    if not axes:
        return Pixels(shaped, 0, declared=pixels.declared, bits=pixels.bits)
    shaped = np.moveaxis(shaped, range(-len(axes), 0), range(len(axes)))
    return along(Pixels(shaped, 0, bits=pixels.bits), *axes)
