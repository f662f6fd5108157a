"""Compares 10,000 random kernels with NumPy code that is written apart from the compiler."""

import sys
import time
from typing import Any

import numpy as np

from benchmarks.axis_programs import AxisProgram
from benchmarks.kernel_programs import Program
from benchmarks.record import save
from rasterloom import InputError
from rasterloom import kernel as language

KERNELS = 10_000
WITH_AXES = 3_000  # of those; they have recurrences and stages too
NATIVE_EVERY = 20  # Of so many, one is also compiled to native code.


def compiled(program: Program, *, wrapped: bool = False) -> Any:
    names = {name: getattr(language, name) for name in language.__all__} | {"np": np}
    exec(program.source(wrapped=wrapped), names)
    return language.kernel(names["drawn"])


def difference(program: Program, *, wrapped: bool = False, backend: str = "model") -> str | None:
    """How the kernel departs from NumPy, with its source, or None if it is exactly that."""
    # Floats are what users pass, but only Python's own numbers hold 54 bits or more.
    images = [
        each if (each.astype(float) != each).any() else each.astype(float)
        for each in program.images
    ]
    about = f"with {program.options}, in\n{program.source(wrapped=wrapped)}"
    try:
        results = compiled(program, wrapped=wrapped)(*images, backend=backend, **program.options)
    except InputError as error:
        if not wrapped and "this output needs" in str(error):
            return difference(program, wrapped=True, backend=backend)
        return f"refused ({error}) {about}"
    expected = program.expected(wrapped=wrapped)
    for number, (found, wanted) in enumerate(zip(results, expected, strict=True)):
        if np.shape(found) != wanted.shape:
            return f"output {number} has shape {np.shape(found)}, not {wanted.shape}, {about}"
        # Python compares its integers, floats and fractions exactly.
        for got, right in zip(np.ravel(found).tolist(), wanted.flat, strict=True):
            if got != right:
                return f"output {number} has {got}, not {right}, {about}"
    return None


def main() -> None:
    began, different = time.process_time(), []
    for seed in range(KERNELS):
        program = (AxisProgram if seed < WITH_AXES else Program)(seed)
        backends = ["model", *["native"] * (seed % NATIVE_EVERY == 0)]
        if found := next(filter(None, (difference(program, backend=e) for e in backends)), None):
            print(f"seed {seed}: {found}", flush=True)
            different.append(seed)
    figures = {
        "command": "python -m benchmarks.random_kernels",
        "kernels": KERNELS,
        "with_axes": WITH_AXES,
        "native": KERNELS // NATIVE_EVERY,
        "equal": KERNELS - len(different),
        "different_seeds": different,
        "cpu_seconds": time.process_time() - began,
    }
    save("random_kernels", figures)
    print(f"{figures['equal']:,} of {KERNELS:,} kernels equal NumPy; {WITH_AXES:,} have named axes")
    sys.exit(bool(different))


if __name__ == "__main__":
    main()
