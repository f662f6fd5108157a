"""A user's own NumPy function, as the golden model of their kernel."""

import inspect
import traceback
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from rasterloom.gen.backends.numpy.numbers import Array
from rasterloom.gen.errors import InputError
from rasterloom.gen.ir import Range
from rasterloom.gen.lang.definition import Kernel, by_name
from rasterloom.gen.lang.design import Design
from rasterloom.gen.lang.parameters import KernelParameters
from rasterloom.gen.lang.samples import (
    as_decimal,
    as_list,
    require_real,
    scaled_up,
    sides_of,
    to_values,
    values_of,
    words_of,
)
from rasterloom.hdl.video import Channel, VideoPort

# The parameters of every kernel that can change its result.
_COMMON = ("border", "border_value", "bits", "color")


class UnreachableError(InputError):
    """The reference gives a value that the kernel's port cannot carry, so the two disagree."""


def reference_frames(
    kernel: Kernel,
    reference: Callable[..., Any],
    parameters: KernelParameters,
    frames: Sequence[Array],
    state: dict[str, Any],
) -> list[Array]:
    """What `Design.evaluate` should give, according to `reference`."""
    design = kernel.design(parameters)
    images = {
        port.name: to_values(frame, port, design.types[port.name].shape)
        for frame, port in zip(frames, design.inputs, strict=True)
    }
    own, size = _own_arguments(kernel, parameters), frames[0].shape[:2]
    common = {name: getattr(parameters, name) for name in _COMMON}
    common |= {"state": state} if design.network.history()[0] else {}
    results = _matched(_called(reference, images, own, common), design)
    expected = []
    for port, result in zip(design.outputs, results, strict=True):
        name = f"the reference's `{port.name}`"
        rows, columns = (1, len(result)) if port.limit else design.size_of(port.name, *size)
        shape = (*sides_of(port, (rows, columns)), *design.results[port.name].shape)
        values = _shaped(result, shape, name) if columns else np.zeros(0, int)
        frame = _integers(values.reshape(rows, columns, len(port.channels)), port, name)
        expected.append(as_list(frame[0], port.limit) if port.limit else frame)
    return expected


def reference_buffers(
    kernel: Kernel, p: Any, integers: Mapping[str, Array], shapes: Sequence[tuple[int, ...]]
) -> list[Array]:
    """The same for a kernel on buffers, whose outputs have these `shapes`."""
    assert kernel.reference
    design, expected = p.design, []
    given = {name: values_of(each, design.types[name]) for name, each in integers.items()}
    results = _matched(_called(kernel.reference, given, _own_arguments(kernel, p), {}), design)
    for (own, kind), result, shape in zip(design.results.items(), results, shapes, strict=True):
        name, port = f"the reference's `{own}`", VideoPort("", "", kind.channels, per_frame=True)
        values = _shaped(result, (*shape, *kind.shape), name)
        found = _integers(values.reshape(1, -1, len(kind.channels)), port, name)
        expected.append(words_of(found.reshape(values.shape), kind))
    return expected


def _own_arguments(kernel: Kernel, parameters: KernelParameters) -> dict[str, Any]:
    """A register has the value that it holds, which is its flag's, rounded to its type."""
    flags = kernel.defaults.keys() & parameters.options()
    own = kernel.defaults | {name: getattr(parameters, name) for name in flags}
    forms = parameters.forms()
    for setting in (each for each in parameters.settings() if each.name in flags):
        form = forms[setting.name]
        held: Array = np.reshape(setting.reset, form.shape)
        held = np.ldexp(held, -form.fraction) if form.fraction else held
        own[setting.name] = held if form.shape else held.item()
    return own


def _called(
    reference: Callable[..., Any],
    images: Mapping[str, Array],
    own: Mapping[str, Any],
    common: Mapping[str, Any],
) -> Any:
    """It gets the images, and those of the `own` and `common` arguments that it names."""
    try:
        signature = inspect.signature(reference)
    except ValueError:  # as of OpenCV's functions
        signature = inspect.signature(lambda *images: None)
    named = signature.parameters
    keywords = {name: each for name, each in {**common, **own}.items() if name in named}
    if any(each.kind is each.VAR_KEYWORD for each in named.values()) and not isinstance(
        reference, np.ufunc
    ):
        keywords |= own
    by_keyword = all(n in named and named[n].kind is not named[n].POSITIONAL_ONLY for n in images)
    leading, keywords = ((), {**keywords, **images}) if by_keyword else (images.values(), keywords)
    try:
        signature.bind(*leading, **keywords)
    except TypeError:
        raise InputError(
            f"the reference takes {signature}; let it take {', '.join(images)}, "
            f"and then any of {', '.join([*own, *common])}"
        ) from None

    try:
        return reference(*leading, **keywords)
    except Exception as error:
        _, *inside = traceback.extract_tb(error.__traceback__)
        lines = [
            f"{at.filename}:{at.lineno}: " for at in inside if at.filename == inside[0].filename
        ]
        first = next(iter(images.values()))
        raise InputError(
            f"{''.join(lines[-1:])}the reference fails on {first.dtype} images of "
            f"{'x'.join(map(str, first.shape[1::-1]))}: {type(error).__name__}: {error}"
        ) from error


def _matched(result: Any, design: Design) -> list[Any]:
    """The reference's results in the order of the outputs: by name if it names them."""
    names, found = [*design.results], by_name(result)
    if result is None:
        raise InputError("the reference returns nothing; return what the kernel should give")
    if found.keys() == set(names):
        return [found[name] for name in names]
    if len(found) == len(names) and next(iter(found)) in ("result", "out0"):
        return [*found.values()]
    raise InputError(
        f"the reference returns {', '.join(found) or 'nothing'}, and the kernel "
        f"{', '.join(names)}; return the same outputs"
    )


def _shaped(result: Any, shape: tuple[int, ...], name: str) -> Array:
    # NumPy would make floats of a list that mixes them with integers, and round the large ones.
    values = np.array(result, object) if isinstance(result, list) else np.asarray(result)
    require_real(values, name)
    if values.shape != shape:
        raise InputError(
            f"{name} has shape {values.shape}, and the kernel's {shape}; "
            "put channels last, and crop or pad as the kernel's border does"
        )
    return values


def _integers(values: Array, port: VideoPort, name: str) -> Array:
    """The port's integers for `values`, which are shaped (height, width, channels)."""
    planes = []
    for plane, channel in zip(np.moveaxis(values, -1, 0), port.channels, strict=True):
        lo, hi = Range.of_bits(channel.bits, signed=channel.signed)
        # Python's numbers neither overflow nor round, whatever the reference has returned.
        raw = scaled_up(plane if plane.dtype.kind == "f" else _python(plane), channel.fraction)
        with np.errstate(invalid="ignore"):
            held = (raw >= lo) & (raw < hi + 1) & (raw % 1 == 0)
        if not held.all():
            y, x = np.argwhere(~held)[0]
            place = "" if port.per_frame else f" at x={x}, y={y}"
            raise UnreachableError(
                f"{name} is {plane[y, x]}{place}, but the kernel gives only {_values_of(channel)}; "
                "round, saturate or wrap both alike"
            )
        planes.append(raw.astype(np.int64))
    return np.stack(planes, axis=-1)


def _python(plane: Array) -> Array:
    plain = np.frompyfunc(lambda each: each.item() if isinstance(each, np.generic) else each, 1, 1)
    return plain(plane) if plane.dtype == object else plane.astype(object)


def _values_of(channel: Channel) -> str:
    raw = (*Range.of_bits(channel.bits, signed=channel.signed), 1)
    lo, hi, step = (as_decimal(Fraction(each, 1 << channel.fraction)) for each in raw)
    return f"{lo} to {hi} in steps of {step}"
