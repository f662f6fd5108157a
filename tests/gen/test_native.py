"""Native code gives the bits of NumPy and of the Verilog, on any number of threads."""

import errno
import random
import tracemalloc

import numpy as np
import pytest
from cloudpickle import dumps, loads

import rasterloom
from benchmarks.axis_programs import AxisProgram
from benchmarks.kernel_programs import Program
from benchmarks.random_kernels import compiled, difference
from rasterloom import InputError
from rasterloom import kernel as rk
from rasterloom.catalogue import find
from rasterloom.gen.backends.native import program
from rasterloom.gen.errors import ToolError
from rasterloom.gen.lang.design import Design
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
        slow("stereo", {"disparities": 64, "downsample": 4, "coarse": "variational"}),
        slow("stereo", {"disparities": 24, "unroll": 8, "preset": "general"}),
        slow("stereo", {"disparities": 16, "preset": "best", "with_confidence": True}),
        ("view", {}),
        ("rectify", {}),
        slow("flow", {"method": "tensor"}),
        slow("flow", {"method": "ridge"}),
        slow("flow", {"method": "pyramid"}),
        slow("flow", {"method": "variational"}),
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


def tall(a: u8):
    """Each thread's band must start early enough for all of these windows."""
    small = window(rk.downsample(window(a, (5, 1), border="mirror").sum()), 3).max()
    return abs(window(rk.upsample(small), 3).min() - 5 * a) + abs(a % 9 * -3 + 4)


def summaries(a: u8):
    cropped = window(a >> 6, (2, 4), border="valid").sum() - 7
    return {
        "ties": rk.largest(cropped, 16),
        "least": rk.smallest(rk.downsample(a), 16),
        "wide": rk.largest((a * 1234567) ** 2, 2),
        "sums": rk.frame_sum(cropped) + rk.frame_sum(a > 9),
    }


@pytest.mark.parametrize("function", [slow(wide), far, resampled, backward, tall, summaries])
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


def traces(monkeypatch):
    made, init = [], Design.__init__
    monkeypatch.setattr(Design, "__init__", lambda *a, **k: made.append(init(*a, **k)))
    return made


@pytest.mark.parametrize(
    ("core", "images", "first", "second"),
    [
        ("sad", [IMAGE], {"load": [[1, 2]]}, {"load": [[200, 9]]}),
        slow("stereo", [IMAGE, IMAGE[::-1]], {"uniqueness": 0}, {"uniqueness": 30}),
    ],
)
def test_a_catalogue_core_is_not_traced_again_for_a_register(
    core, images, first, second, monkeypatch
):
    def results(given, backend="native"):
        return next(iter(rasterloom.run(core, *images, backend=backend, **given).arrays.values()))

    expected, before = results(second, "model"), results(first)
    made = traces(monkeypatch)
    assert np.array_equal(results(second), expected, equal_nan=True)
    assert not np.array_equal(before, expected, equal_nan=True)
    assert not made


def test_a_register_out_of_range_is_refused_after_a_good_run():
    rasterloom.run("sad", IMAGE, backend="native", load=[[1, 2]])
    with pytest.raises(InputError, match="--load holds values from 1 to 256"):
        rasterloom.run("sad", IMAGE, backend="native", load=[[1, 256]])


def test_a_users_kernel_is_traced_once_for_each_run(monkeypatch):
    made, gains = traces(monkeypatch), []
    scaled = rk.kernel(lambda a: gains[-1] * a)
    for gain in (2, 3):
        gains.append(gain)
        found = rasterloom.run(scaled, IMAGE, backend="native").arrays["result"]
        assert np.array_equal(found, gain * IMAGE.astype(int))
    assert len(made) == 2


def test_the_results_of_a_frame_need_no_whole_image():
    ranked = rk.kernel(lambda a: (rk.largest(a * a * a, 3), rk.frame_sum(a * a)))
    image = np.resize(IMAGE, (500, 600, 1))
    design = ranked.design(ranked.parameters.resolve({"width": 600, "height": 500}))
    run = design.native(2)
    tracemalloc.start()
    found = run([image])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < image.size / 2
    assert all(map(np.array_equal, found, design.evaluate([image])))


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


def test_no_thread_outlives_a_run_that_could_not_start_them_all(tmp_path, monkeypatch):
    """Those that did start wait for rows that will never come, and the run waits for them."""
    (header := tmp_path / "two_threads.h").write_text(
        "#include <pthread.h>\nstatic int made;\n"
        f"#define pthread_create(...) (++made > 2 ? {errno.EAGAIN} : pthread_create(__VA_ARGS__))\n"
    )
    monkeypatch.setattr(program, "_FLAGS", (*program._FLAGS, "-include", str(header)))
    monkeypatch.setattr(program, "_processor", lambda: "")
    monkeypatch.setattr(program, "_compiled", program._compiled.__wrapped__)
    monkeypatch.setattr(program, "_STEP_BYTES", 1)
    downward = rk.kernel(lambda a: recur(lambda above: (above + a) >> 1, dy=-1))
    with pytest.raises(ToolError, match="use fewer --threads"):
        downward(IMAGE, backend="native", threads=5)


@pytest.mark.parametrize(("pixel", "value"), [(200, 400), (1, 2)])
def test_a_broken_bound_is_reported_with_its_line_and_value(pixel, value):
    image = np.full_like(IMAGE, 100)
    image[0, 0], image[20, 40] = 255, pixel  # The first is only in the margin's results.

    def doubled(a: u8):
        return (2 * window(a, 3, border="valid")[1, 1]).within(10, 300)

    with pytest.raises(InputError, match=rf"native\.py:\d+: {value} is outside the declared 10\."):
        rk.kernel(doubled)(image, backend="native", threads=2)


def test_a_run_gives_its_time_and_claims_no_check():
    ran = rasterloom.run("examples/blur.py:blur", IMAGE, backend="native")
    assert (ran.backend, ran.matches_model, ran.cycles) == ("native", None, None)
    assert ran.native_seconds > 0
    assert rasterloom.run("examples/blur.py:blur", IMAGE, backend="model").native_seconds is None


def test_what_has_no_native_code_is_refused():
    with pytest.raises(InputError, match="fft has no native code"):
        rasterloom.run("fft", np.zeros(64, complex), backend="native")
    with pytest.raises(InputError, match="--threads is for --backend native"):
        rasterloom.run("examples/blur.py:blur", IMAGE, backend="model", threads=2)


def test_a_kernel_that_has_run_natively_can_still_go_to_a_worker():
    entry = find("examples/blur.py:blur")
    parameters = entry.parameters.resolve({"width": 16, "height": 8})
    entry.native_workload(parameters)()
    assert loads(dumps(entry)).name == "blur"
