"""Native code gives the bits of NumPy and of the Verilog, on any number of threads."""

import random
import threading
import tracemalloc

import numpy as np
import pytest

import rasterloom
from benchmarks.axis_programs import AxisProgram
from benchmarks.kernel_programs import Program
from benchmarks.random_kernels import compiled, difference
from rasterloom import InputError
from rasterloom import kernel as rk
from rasterloom.catalogue import find
from rasterloom.gen.backends.native import program
from rasterloom.gen.errors import ToolError
from rasterloom.gen.toolchain.tools import Tool
from rasterloom.kernel import UInt, axis, offset, recur, u8, window

RNG = np.random.default_rng(5)
IMAGE = RNG.integers(0, 256, (23, 70), np.uint8)
full = pytest.mark.full


def seeds(quick, most):
    return [*range(quick), *(pytest.param(n, marks=full) for n in range(quick, most))]


@pytest.mark.parametrize("kind", [Program, AxisProgram])
@pytest.mark.parametrize("seed", seeds(3, 25))
def test_random_kernels_equal_numpy(kind, seed):
    assert difference(kind(seed), backend="native") is None


@pytest.mark.parametrize("seed", [53, 79], ids=["a constant position in a shift", "a few flags"])
def test_kernels_that_are_hard_on_the_compiler_equal_numpy(seed):
    assert difference(AxisProgram(seed), backend="native") is None


@full
@pytest.mark.parametrize("kind", [Program, AxisProgram])
@pytest.mark.parametrize("seed", range(2))
def test_random_kernels_equal_their_verilog(kind, seed):
    drawn = kind(seed, small=True)
    images = [each.astype(float) for each in drawn.images]
    given = {"clock": 1, "control": "none", **drawn.options}
    native, verilog = (
        rasterloom.run(compiled(drawn), *images, backend=backend, **given).arrays
        for backend in ("native", "rtl")
    )
    assert native.keys() == verilog.keys()
    assert all(np.array_equal(native[name], verilog[name]) for name in native)


def slow(*given):
    return pytest.param(*given, marks=full)


@pytest.mark.parametrize(
    ("core", "given"),
    [
        ("stereo", {"disparities": 16, "color": "grey", "fill": "none"}),
        slow("stereo", {"disparities": 24, "unroll": 8, "min_disparity": -5}),
        slow("stereo", {"disparities": 16, "unroll": 4, "preset": "accurate"}),
        slow("stereo", {"disparities": 64, "downsample": 4}),
        ("view", {}),
        ("rectify", {}),
        slow("flow", {"method": "tensor"}),
        slow("flow", {"method": "ridge"}),
        slow("flow", {"method": "pyramid"}),
        ("sad", {"window": "3x4", "border": "valid"}),
        slow("sad", {"window": "15x15", "border": "mirror"}),
        slow("conv2d", {"window": "5x5", "border": "constant", "border_value": 9}),
        slow("correntropy", {"window": "3x3"}),
        slow("window", {"window": "3x5"}),
    ],
    ids=str,
)
def test_the_catalogue_equals_its_golden_models(core, given):
    entry = find(core)
    p = entry.parameters.resolve({"width": 97, "height": 45, **given})
    frames = entry.stimulus(p, RNG, p.frame)
    expected = entry.model(p, frames)
    for threads in (1, 3):
        found = entry.native(p, threads)(frames)
        assert all(np.array_equal(*pair) for pair in zip(found, expected, strict=True))


def wide(a: u8):
    word = rk.packbits(window(a, 13) < a)
    product = word * (a - 100) + (word >> 70)
    return rk.stack([rk.popcount(word), rk.wrap(product >> 120, u8), product < -word])


def far(a: u8):
    d = axis("d", 200)
    return (offset(a, 0, 2 * d - 300, border="constant", value=7) ^ d).argmin(d)


def resampled(a: u8):
    small = recur(lambda above: (above + rk.downsample(a)) >> 1, dy=-2, dx=1)
    return window(rk.downsample(window(small, 5, border="mirror").sum()), 3).max()


def backward(a: u8):
    return recur(lambda right, above: (right + above + a) // 3, taps=[(0, 2), (-1, -1)])


@pytest.mark.parametrize("function", [slow(wide), far, resampled, backward])
def test_any_size_and_any_number_of_threads_give_the_same_bits(function, monkeypatch):
    monkeypatch.setattr(program, "_STEP_BYTES", 1)  # A row for each step, as on a wide frame.
    kernel, rng = rk.kernel(function), random.Random(1)
    design = kernel.design(kernel.parameters.resolve({"width": 70, "height": 23}))
    for threads in (1, 2, 5, 40):
        frames = [IMAGE[: rng.randint(7, 23), : rng.randint(7, 70), None]]
        pairs = zip(design.native(threads)(frames), design.evaluate(frames), strict=True)
        assert all(np.array_equal(*pair) for pair in pairs)


def test_new_settings_and_sizes_need_no_compiler(monkeypatch):
    @rk.kernel
    def scaled(a: u8, gain: u8 = 3) -> UInt(20):
        return gain * window(a, 3).sum()

    scaled(IMAGE, backend="native")
    monkeypatch.setattr(Tool, "run", None)
    found = scaled(IMAGE[:9, :31], gain=200, backend="native")
    assert np.array_equal(found, scaled(IMAGE[:9, :31], gain=200))


def test_memory_grows_with_rows_and_not_with_the_volume():
    @rk.kernel
    def matcher(a: u8):
        d = axis("d", 256)
        return recur(lambda above: (above + offset(a, 0, -d)) >> 1, dy=-1).argmin(d)

    image = np.zeros((1000, 400), np.uint8)
    matcher(image, backend="native")
    tracemalloc.start()
    rasterloom.run(matcher, image, backend="native", threads=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < image.size * 256 / 10


@pytest.mark.parametrize(
    ("fault", "raised"), [(KeyboardInterrupt, KeyboardInterrupt), (RuntimeError, ToolError)]
)
def test_no_thread_outlives_a_run_that_could_not_start_them_all(fault, raised, monkeypatch):
    started = []

    class Failing(threading.Thread):
        def start(self):
            if len(started) == 2:
                raise fault
            self.daemon = True
            super().start()
            started.append(self)

    monkeypatch.setattr(program, "_STEP_BYTES", 1)
    monkeypatch.setattr(program, "Thread", Failing)
    with pytest.raises(raised):
        rk.kernel(backward)(IMAGE, backend="native", threads=5)
    for each in started:
        each.join(60)
    assert [each.is_alive() for each in started] == [False, False]


def test_a_broken_bound_is_reported_at_its_line():
    with pytest.raises(InputError, match=r"test_native\.py:\d+: .*outside the declared 0\.\.300"):
        rk.kernel(lambda a: (a + window(a, 3).max()).within(0, 300))(IMAGE, backend="native")


def test_a_run_gives_its_time_and_claims_no_check():
    ran = rasterloom.run("examples/blur.py:blur", IMAGE, backend="native")
    assert (ran.backend, ran.matches_model, ran.cycles) == ("native", None, None)
    assert ran.native_seconds > 0
    assert rasterloom.run("examples/blur.py:blur", IMAGE, backend="model").native_seconds is None


def test_what_has_no_native_code_is_refused():
    with pytest.raises(InputError, match="fft is not written in the kernel language"):
        rasterloom.run("fft", np.zeros(64, complex), backend="native")
    with pytest.raises(InputError, match="--threads is for --backend native"):
        rasterloom.run("examples/blur.py:blur", IMAGE, backend="model", threads=2)
