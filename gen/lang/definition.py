"""`Kernel`: a user's function, and what its signature says of ports and parameters."""

import dataclasses
import functools
import inspect
import traceback
import typing
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from math import prod
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from rasterloom.gen.core import VideoCore
from rasterloom.gen.errors import InputError
from rasterloom.gen.identifiers import (
    check_comment_start,
    check_identifier,
    check_register_name,
    module_name,
)
from rasterloom.gen.ir import DatapathError, Record
from rasterloom.gen.ir.limits import WIDEST_VALUE
from rasterloom.gen.ir.source import Source, attributed_to
from rasterloom.gen.lang import display
from rasterloom.gen.lang.context import current, is_tracing, tracing
from rasterloom.gen.lang.design import Design
from rasterloom.gen.lang.elements import lift
from rasterloom.gen.lang.library import fixed
from rasterloom.gen.lang.parameters import KernelParameters, NativeOptions, OwnParameters
from rasterloom.gen.lang.pixels import Pixels
from rasterloom.gen.lang.samples import natural_format, require_real, to_frame, to_values
from rasterloom.gen.lang.types import Type
from rasterloom.gen.options import option
from rasterloom.gen.parameters import LEAST_WIDTH, Parameters
from rasterloom.gen.tracebacks import UserFramesOnly

_WIDEST_REGISTER = 31
_LARGEST_FRACTION = 960  # so that a float holds any value of a port or a register
# Names that the commands, or the registers of every core, have taken.
TAKEN = "output preview backend config json help seed simulator case waves route core inputs"
TAKEN += " port baud board program testbench id status irq_enable frames hold"
TAKEN += " folder input colormap dvi_black dvi_white camera_divider"
TAKEN += " fps verify jobs scheduler fpga_watts cpu_watts"
_GIVING_WAY = {name for name, each in KernelParameters.options().items() if each.added}


class Kernel:
    """An image algorithm. Call it on arrays to run it, or on pixels from another kernel.

    Arguments without a default are input images. Those with a default and a pixel type are run-time
    parameters; other numbers and words are fixed when generating. A `reference` is the same
    algorithm in NumPy, on whole images, against which `sim` and `run` then check the Verilog.
    `unroll` names the axis that a bare `--unroll N` splits, and `clock` is the default `--clock`.
    """

    # A subclass takes the functions that have an argument whose annotation is its `_ARGUMENT`.
    _ARGUMENT: ClassVar[type]
    _PARAMETERS: ClassVar[type[Parameters]] = OwnParameters
    _DESIGN: ClassVar[type[Design]] = Design

    def __new__(cls, function: Any = None, **options: Any) -> Any:
        """Without the function, as in `@kernel(reference=f)`, this is a decorator."""
        if function is None:
            return functools.partial(cls, **options)
        with suppress(TypeError, ValueError, NameError, SyntaxError):  # `__init__` says why.
            arguments = inspect.signature(function, eval_str=True).parameters.values()
            written = [each.annotation for each in arguments]
            for kind in cls.__subclasses__():
                if any(kind._ARGUMENT is each for each in (*written, *map(type, written))):
                    return super().__new__(kind)
        return super().__new__(cls)

    def __getnewargs__(self) -> tuple[bool]:
        return (True,)  # so that unpickling gets an instance from `__new__`

    @UserFramesOnly()
    def __init__(
        self,
        function: Any = None,
        *,
        reference: Callable[..., Any] | None = None,
        unroll: str = "x",
        clock: float | None = None,
    ) -> None:
        if not (code := getattr(inspect.unwrap(function), "__code__", None)):
            raise InputError(f"{function!r} is no Python function; write the kernel with `def`")
        if reference is not None and not callable(reference):
            raise InputError(f"the reference {reference!r} is no function; give one of images")
        if not isinstance(unroll, str):
            raise InputError(f'unroll={unroll!r} is no name of an axis; give one such as "d"')
        self._unrolled = unroll
        checked = KernelParameters.options()["clock"].checked
        self._usual = {} if clock is None else {"clock": checked(clock)}
        functools.update_wrapper(self, function)
        self._function: Callable[..., Any] = function
        self.name, self.reference = function.__name__.strip("<>"), reference
        self.file = code.co_filename
        self._source = Source(self.file, code.co_firstlineno, self.name)
        try:
            self._signature = inspect.signature(function, eval_str=True)
        except (NameError, SyntaxError) as error:
            raise self._mistake(f"an annotation cannot be read: {error}") from None
        arguments = self._signature.parameters
        self.types = {
            n: a.annotation for n, a in arguments.items() if isinstance(a.annotation, Type)
        }
        for each in (
            *(a.annotation for a in arguments.values()),
            self._signature.return_annotation,
        ):
            if isinstance(each, type) and issubclass(each, np.number):
                raise self._mistake(f"np.{each.__name__} is no pixel type; use u8, Int(12) or such")
        self.inputs = tuple(name for name, each in arguments.items() if each.default is each.empty)
        self.defaults = {n: each.default for n, each in arguments.items() if n not in self.inputs}

    @functools.cached_property
    def parameters(self) -> type[KernelParameters]:
        """The class of this kernel's parameters."""
        fields: dict[str, Any] = {"top": module_name(self.name), **self._usual}
        for name, each in self._signature.parameters.items():
            if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
                raise self._mistake(
                    f"`{each}` does not say how many ports there are; name each one"
                )
            if kind := self.types.get(name):
                self._check_type(name, kind, () if name in self.inputs else each.default)
            if name in self.inputs or (field := self._option(name, each.default)) is None:
                continue
            ours = hasattr(KernelParameters, name) and name not in _GIVING_WAY
            if ours or name in TAKEN.split() or name != name.lower():
                raise self._mistake(
                    f"`{name}` is taken, or not in lower case; rename that argument"
                )
            fields[name] = field
        if not self.inputs:
            raise self._mistake("a kernel needs an input image: an argument without a default")
        body = {**fields, "__annotations__": dict.fromkeys(fields, Any)}
        return type("KernelParameters", (self._PARAMETERS,), body)

    def _check_type(self, name: str, kind: Type, default: Any) -> None:
        if not 0 <= kind.fraction <= _LARGEST_FRACTION:
            raise self._mistake(f"`{name}` is a {kind}; use a fraction of 0 to {_LARGEST_FRACTION}")
        if max(prod(kind.shape), np.array(default, object).size) > WIDEST_VALUE:
            raise self._mistake(f"`{name}` may hold {WIDEST_VALUE:,} numbers; use fewer")

    def _option(self, name: str, default: Any) -> Any:
        help = f"the kernel's `{name}`"
        if (kind := self.types.get(name)) is None:
            return option(default, help) if type(default) in (bool, int, float, str) else None
        if kind.bits > _WIDEST_REGISTER:
            raise self._mistake(
                f"the register `{name}` may have {_WIDEST_REGISTER} bits; narrow it"
            )
        given = np.array(default, object)
        shape = kind.shape or given.shape
        numeric = given.size and all(isinstance(each, Real | np.bool_) for each in given.flat)
        if not numeric or given.shape not in ((), shape):
            raise self._mistake(
                f"`{name}` needs a number as its default, or an array of "
                + (f"shape {kind.shape}" if kind.shape else "numbers")
            )
        default = int(default) if isinstance(default, bool | np.bool_) else default
        scale = 1 << kind.fraction
        limits = tuple(end / scale if kind.fraction else end for end in kind.range)
        rules = {"limits": limits, "fraction": kind.fraction, "register": True}
        if shape:
            values = np.broadcast_to(default, shape).tolist()
            return option(_tuples(values), help, kind=tuple, **rules)
        return option(default, help, kind=float if kind.fraction else int, **rules)

    def design(self, parameters: KernelParameters, watched: Sequence[int] = ()) -> Design:
        """Trace the function. Whatever goes wrong in it is reported at its own file and line.

        With probes that are `watched` it is only ever simulated, and need not meet the clock.
        """
        types = {name: self.types.get(name) for name in self.inputs}
        options = parameters.options()
        own = {n for n in self._signature.parameters.keys() & options if not options[n].added}

        def body(traced: dict[str, Pixels]) -> dict[str, Pixels]:
            given = {name: getattr(parameters, name) for name in own} | traced
            bound = self._signature.bind_partial()
            bound.arguments.update((n, given[n]) for n in self._signature.parameters if n in given)
            return self._named(self._traced(bound))

        try:
            return self._DESIGN(
                parameters,
                types,
                body,
                unrolled=self._unrolled,
                strict=not watched,
                watched=watched,
            )
        except InputError:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            if not (ours := [each for each in frames if each.filename == self._source.file]):
                raise
            source = self._source._replace(line=ours[-1].lineno or 0)
            raise InputError(f"{source}: {type(error).__name__}: {error}") from error

    def core(self, parameters: KernelParameters) -> VideoCore:
        """The circuit. Only here must the kernel's names be ones that Verilog and C can have."""
        try:
            check_comment_start(self.name, "the kernel")
            for name in self.defaults.keys() & parameters.options():
                check_comment_start(name, "the argument")
            for name in parameters.forms():
                check_register_name(name, "the register")
            for name in self.inputs:
                check_identifier(f"s_axis_{name}", "the port")
        except InputError as error:
            raise self._mistake(str(error)) from None
        return self.design(parameters).core(self.name)

    def __call__(self, /, *arguments: Any, **options: Any) -> Any:
        if not is_tracing():
            with UserFramesOnly():
                return self._on_arrays(arguments, options)
        if "border" in options and "border" not in self._signature.parameters:
            with tracing(dataclasses.replace(current(), border=options.pop("border"))):
                return self(*arguments, **options)
        return self._traced(self._signature.bind(*arguments, **options))

    def _traced(self, bound: inspect.BoundArguments) -> Any:
        passed = set(bound.arguments)
        bound.apply_defaults()
        for name, kind in self.types.items():
            value = bound.arguments[name]
            is_number = name not in passed or not isinstance(value, Pixels | list | tuple)
            value = fixed(value, kind.fraction) if is_number and kind.fraction else value
            bound.arguments[name] = lift(value).astype(kind)
        result = self._function(*bound.args, **bound.kwargs)
        return self._checked(result, self._signature.return_annotation)

    def _checked(self, result: Any, declared: Any) -> Any:
        kinds = declared if isinstance(declared, tuple) else typing.get_args(declared)
        if isinstance(result, Mapping) and (kinds or isinstance(declared, Type)):
            kind = kinds[-1] if kinds else declared
            return {name: self._checked(each, kind) for name, each in result.items()}
        if isinstance(result, tuple) and not hasattr(result, "_asdict"):
            kinds = (declared,) * len(result) if isinstance(declared, Type) else kinds
            if kinds and len(kinds) != len(result):
                raise self._mistake(
                    f"the kernel declares {len(kinds)} results, and has {len(result)}"
                )
            return tuple(map(self._checked, result, kinds)) if kinds else result
        if isinstance(declared, Type) and result is not None:
            with attributed_to(self._return_of(result)):
                pixels = lift(result)
                if declared.shape not in ((), pixels.shape):
                    raise DatapathError(
                        f"the result has shape {pixels.shape}, not {declared.shape}"
                    )
                return pixels.astype(declared)
        return result

    def _return_of(self, result: Any) -> Source:
        """The line that made `result`, if it is in this function's file."""
        with attributed_to(self._source):
            (pixels := lift(result)).require_numbers()
        made = pixels.values.flat[0].node.source
        return made if made.file == self._source.file else self._source

    def _named(self, result: Any) -> dict[str, Pixels]:
        if result is None or (isinstance(result, tuple | Mapping) and not result):
            raise self._mistake("the kernel returns nothing; return an image")
        with attributed_to(self._source):
            outputs = {name: lift(each) for name, each in by_name(result).items()}
            for each in outputs.values():
                each.require_numbers()
        return outputs

    def _on_arrays(self, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
        """Keywords are the kernel's parameters, and those of every kernel, and `backend`."""
        if (backend := options.pop("backend", "model")) not in ("model", "native"):
            raise InputError(
                f'a call takes backend="model" or "native", not {backend!r}; '
                "for the Verilog, use rasterloom.run"
            )
        threads = None
        if backend == "native" and "threads" not in self._signature.parameters:
            threads = NativeOptions.taken_from(options).threads
        given = self._by_argument(arguments, options, "image")
        images = [np.asarray(given.pop(name)) for name in self.inputs]
        if any(
            each.ndim < 2 or not each.size or each.shape[:2] != images[0].shape[:2]
            for each in images
        ):
            raise InputError(
                f"{self.name} takes non-empty images of one size, not {[i.shape for i in images]}"
            )
        for name, image in zip(self.inputs, images, strict=True):
            require_real(image, f"`{name}`")
        height, width = images[0].shape[:2]
        size = {"height": height, "width": max(width, LEAST_WIDTH)}
        design = self.design(self.parameters.resolve({**natural_format(images), **size, **given}))
        design.require_size(height, width, "the image")
        frames = [
            to_frame(image.reshape(height, width, -1), port, f"`{port.name}`")
            for image, port in zip(images, design.inputs, strict=True)
        ]
        found = design.of_still(frames, design.native(threads) if backend == "native" else None)
        results = {
            port.name: to_values(frame, port, design.results[port.name].shape)
            for frame, port in zip(found, design.outputs, strict=True)
        }
        design.warn_of_overflow(found)
        return self._returned(results)

    def _by_argument(
        self, arguments: tuple[Any, ...], options: dict[str, Any], noun: str
    ) -> dict[str, Any]:
        if len(arguments) > (most := len(self._signature.parameters)):
            raise InputError(f"{self.name} has {most} arguments, not {len(arguments)}; pass fewer")
        given = dict(zip(self._signature.parameters, arguments, strict=False)) | options
        if missing := [name for name in self.inputs if name not in given]:
            raise InputError(f"{self.name} needs the {noun} `{missing[0]}`; pass an array")
        return given

    def _returned(self, results: dict[str, Any]) -> Any:
        if [*results] == ["result"]:
            return results["result"]
        return tuple(results.values()) if "out0" in results else results

    def __repr__(self) -> str:
        return display.kernel_text(self, self._signature, self._source)

    def _repr_html_(self) -> str:
        return display.kernel_html(self, self._signature, self._source)

    def _mistake(self, message: str) -> InputError:
        return InputError(f"{self._source}: {message}")


def by_name(result: Any) -> dict[str, Any]:
    """The outputs in what a kernel, or its reference, has returned."""
    if isinstance(result, Record):
        result = vars(result)
    elif hasattr(result, "_asdict"):
        result = result._asdict()
    elif isinstance(result, tuple):
        result = {f"out{index}": each for index, each in enumerate(result)}
    outputs = result if isinstance(result, Mapping) else {"result": result}
    return {str(name): each for name, each in outputs.items()}


def _tuples(values: Any) -> Any:
    return tuple(map(_tuples, values)) if isinstance(values, list) else values
