"""Kernels on buffers: their results against NumPy and SciPy, their speed, and their refusals."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import fft, signal

import rasterloom
from rasterloom import kernel as rk
from rasterloom.cores.loading import load
from rasterloom.gen.job.layout import Job
from rasterloom.kernel import Buffer, UInt, axis, i16, iterate, kernel, recur, u8, u16
from tests.pages import shell

EXAMPLES = Path(__file__).parents[2] / "examples"
RNG = np.random.default_rng(1)


def example(name):
    return f"{EXAMPLES / name}.py:{name}"


def samples(*shape):
    return RNG.integers(-32768, 32768, shape)


def jacobi(a, sweeps):
    for _ in range(sweeps):
        a, around = a.copy(), signal.convolve2d(a, [[0, 1, 0], [1, 1, 1], [0, 1, 0]], "valid")
        a[1:-1, 1:-1] = around // 5
    return a


def levenshtein(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (x != y)))
    return row[-1]


def block_dct(image):
    padded = np.pad(image, [(0, -n % 8) for n in image.shape], mode="edge").astype(float)
    blocks = padded.reshape(len(padded) // 8, 8, -1, 8)
    found = fft.dctn(blocks, axes=(1, 3), norm="ortho").reshape(padded.shape)
    return found[: len(image), : image.shape[1]]


@kernel
def correlate(x: Buffer[i16, "n"], taps: Buffer[i16, "k"]):
    i, k = axis("i", axis("n").length - axis("k").length + 1), axis("k")
    return (x[i + k] * taps).sum(k)


@kernel
def centred(a: Buffer[u8, "i", "j"]):
    return {"rest": a - a.min(("i", "j")), "sums": a.cumsum("i").cumsum("j")}


@kernel
def fill(a: Buffer[u8, "i", "j"], most: u16 = 500):
    def step(a):
        return rk.maximum(a, a.shift("i", -1), a.shift("j", -1))

    return iterate(step, a, times=most, until=lambda a, b: (b - a).max(("i", "j")) < 4)


def filled(a):
    while True:
        padded = np.pad(a, (1, 0))
        a, before = np.max([a, padded[:-1, 1:], padded[1:, :-1]], 0), a
        if (a - before).max() < 4:
            return a


@kernel
def batched(a: Buffer[i16, "b", "c", "i", "k"], x: Buffer[i16, "b", "k"]):
    return (a * x).sum("k")


@kernel
def swapped(colour: Buffer[u8[3], "y", "x"].stored(64)):
    y, x = axis("y"), axis("x")
    return colour[y.length - 1 - y, x][::-1] - colour[1]


@kernel
def sums_from_below(a: Buffer[u8, "i", "j"]):
    i = axis("i")
    return a.at(i, i.length - 1 - i).cumsum(i).at(i, i.length - 1 - i)


@kernel
def gated(a: Buffer[u8, "i", "j"], b: Buffer[u8, "i", "j"], both: UInt(1) = 1):
    return rk.where(both, a + b, a)


A, B, X, MANY = samples(13, 21), samples(21, 19), samples(21), samples(2, 3, 5, 21)
IMAGE, S, T = RNG.integers(256, size=(19, 27)), RNG.integers(4, size=23), RNG.integers(4, size=37)
RGB = RNG.integers(256, size=(5, 19, 3))
# The kernel, its inputs, its parameters and its result. No tile divides these sizes.
CASES = {
    "gemm": (None, (A, B), {"unroll": 4}, A @ B),
    "atax": (None, (A, X), {"unroll": 4}, A.T @ (A @ X)),
    "jacobi_2d": (None, (A,), {"unroll": 16, "steps": 3}, jacobi(A, 6)),
    "transpose": (None, (A,), {"unroll": 4}, A.T),
    "dct": (None, (IMAGE,), {"unroll": 2}, block_dct(IMAGE)),
    "edit_distance": (None, (S, T), {}, levenshtein(S, T)),
    "tiled": (example("gemm"), (A, B), {"order": "k,i,j", "tile": "i=8,j=8,k=8"}, A @ B),
    "affine": (correlate, (X, A[0, :5]), {}, np.correlate(X, A[0, :5])),
    "until": (fill, (IMAGE,), {"chain": 3}, filled(IMAGE)),
    "two passes": (centred, (IMAGE,), {"unroll": 2}, IMAGE - IMAGE.min()),
    "channels": (swapped, (RGB,), {}, RGB[::-1, :, ::-1] - RGB[..., 1:2]),
    "reversed": (sums_from_below, (IMAGE,), {"unroll": 2}, IMAGE[::-1].cumsum(0)[::-1]),
    "few terms": (example("gemm"), (A[:, :2], B[:2]), {"unroll": 16}, A[:, :2] @ B[:2]),
    "four axes": (batched, (MANY, A[:2]), {}, np.einsum("bcik,bk->bci", MANY, A[:2])),
}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("backend", ["model", pytest.param("rtl", marks=pytest.mark.full)])
def test_a_kernel_equals_numpy_or_scipy(name, backend):
    core, inputs, given, expected = CASES[name]
    ran = rasterloom.run(core or example(name), *inputs, backend=backend, **given)
    assert ran.matches_model is (backend == "rtl" or None)
    found = next(iter(ran.arrays.values()))
    assert np.shape(found) == np.shape(expected)
    assert abs(found - expected).max() < 1  # Only the DCT rounds; the others are integers.


def test_a_bare_unroll_is_along_the_result_and_never_along_no_loop():
    @kernel
    def halved(a: Buffer[u8, "y", "x"]):
        return a["y", 2 * axis("u", axis("x").length >> 1)]

    assert halved.parameters(unroll=2).design.nest.lanes == 2
    with pytest.raises(rasterloom.InputError, match="no loop runs along x; use y or u"):
        rasterloom.estimate(halved, unroll="x=2")


def test_a_position_that_was_found_is_an_index_and_a_number_sets_a_register():
    @kernel
    def peak(a: Buffer[i16, "i"], b: Buffer[i16, "i"], plus: i16 = 0):
        return b[a.argmin("i")] + plus

    assert peak([3, 1, 2], [7, 8, 9], plus=peak([1], [100])) == 108


def test_what_a_register_turns_off_is_not_fetched():
    on, off = (rasterloom.estimate(gated, unroll=16, both=each) for each in (1, 0))
    assert on.bandwidth_gib_s / off.bandwidth_gib_s == pytest.approx(4 / 3)


def test_the_schedule_says_what_is_held_and_how_buffers_are_padded():
    def built(**given):
        kind = load(EXAMPLES / "gemm.py", "gemm").parameters
        return kind.resolve({"order": "i,k,j", "tile": "none", **given}).design.nest

    def held(nest):
        return {each.route.access.array.name for each in nest.reads if each.route.held}

    assert (held(built(hold="B")), held(built(hold="none"))) == ({"b"}, set())
    nest = built(strip=24)
    assert Job(nest, (5, 25, 7)).layout(nest.operands[0]).padded == (24, 48)


def test_a_reversed_result_is_written_in_that_order_and_not_kept_on_the_chip():
    assert rasterloom.estimate(sums_from_below, i=4096, j=512).block_rams < 16


@pytest.mark.full
def test_the_pages_code_runs():
    page, names = (EXAMPLES.parent / "docs/buffers.md").read_text(), {}
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(block, names)
    assert names["correlate"]([1, 2, 4], [1, 10]).tolist() == [21, 42]
    assert names["spread"]([[3, 1], [0, 5]]).tolist() == [[3, 3], [3, 5]]
    assert names["ran"].figures["kernels"]["times"]["jobs"] == 3


def test_the_examples_are_short():
    for name in (each for each, (core, *_) in CASES.items() if core is None):
        assert len((EXAMPLES / f"{name}.py").read_text().splitlines()) < 20


@pytest.mark.full
def test_the_command_multiplies_two_files(cli, tmp_path):
    np.save(tmp_path / "a.npy", A.astype(np.int16))
    np.savetxt(tmp_path / "b.csv", B, "%d", ";")
    shell(f"rasterloom run {example('gemm')} a.npy b.csv --unroll 2 -o c.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "c.npy"), A @ B)


MEDIUM = {  # PolyBench's sizes, the unroll, and the operations
    "gemm": ({"i": 200, "k": 240, "j": 220}, 64, 200 * 240 * 220),
    "atax": ({"i": 390, "j": 410}, 16, 2 * 390 * 410),
    "jacobi_2d": ({"i": 250, "j": 250}, 16, 248 * 248 * 200),
}


@pytest.mark.parametrize("name", MEDIUM)
def test_the_loops_that_are_chosen_keep_the_lanes_busy(name):
    sizes, unroll, operations = MEDIUM[name]
    cycles = rasterloom.estimate(example(name), unroll=unroll, **sizes).cycles_per_frame
    assert cycles <= 1.25 * operations / unroll


@pytest.mark.full
def test_the_estimate_is_the_simulated_time():
    a, b, given = samples(150, 52), samples(52, 45), {"i": 150, "k": 52, "j": 45, "unroll": 16}
    estimated = rasterloom.estimate(example("gemm"), **given).cycles_per_frame
    ran = rasterloom.run(example("gemm"), a, b, **given)
    assert ran.cycles == pytest.approx(estimated, rel=0.05)


@pytest.mark.full
@pytest.mark.parametrize("core", [example("jacobi_2d"), correlate], ids=["trips", "affine"])
def test_the_whole_bench_passes(core):
    result = rasterloom.simulate(core, axi_width=64)
    assert [each for each in result.cases if each["failure"]] == []
    assert len(result.cases) > 8


@pytest.mark.full
def test_the_exported_core_describes_its_buffers_and_passes_its_own_testbench(cli, tmp_path):
    texts = rasterloom.generate(example("transpose"), tmp_path, testbench=True).texts
    manifest = json.loads(texts["manifest.json"])
    assert {"i", "j", "a_page", "result_page"} <= {each["name"] for each in manifest["registers"]}
    assert "PASS" in shell("iverilog -g2005 -o bench transpose_tb.v transpose.v && vvp bench")
    assert "%Warning" not in shell("verilator --lint-only -Wall -Wno-DECLFILENAME transpose.v")


@pytest.mark.full
def test_a_sweep_finds_that_twice_the_lanes_take_half_the_time():
    swept = rasterloom.sweep(example("gemm"), unroll=[1, 2], i=32, j=32, k=32)
    slow, fast = (each["cycles_per_frame"] for each in swept.points)
    assert slow / fast == pytest.approx(2, rel=0.05)


@pytest.mark.parametrize(("name", "skid_buffers"), [("transpose", 0), ("gemm", 2)])
def test_readers_that_wait_for_each_other_have_skid_buffers(name, skid_buffers, tmp_path):
    verilog = rasterloom.generate(example(name), tmp_path).texts[f"{name}.v"]
    assert len(set(re.findall(r"skid_\d", verilog))) == skid_buffers


def test_a_report_and_a_component_take_such_a_kernel():
    assert "--k" in rasterloom.report(example("gemm")).html
    assert "axi" in rasterloom.component(example("gemm")).signature.members


@pytest.mark.parametrize(
    ("body", "given", "message"),
    [
        (lambda a, i, j: a[i + 1, j], {}, "the index along i may lie beyond its end; use .clip"),
        (lambda a, i, j: a[i, j - 2], {}, "the index along j may be as low as -2"),
        (lambda a, i, j: a[j, i], {}, "the index along i may lie beyond"),
        (lambda a, i, j: a.at(j, a), {}, "the index along j may lie beyond"),
        (lambda a, i, j: a[i], {}, "give a number or an axis for each of i, j"),
        (
            lambda a, i, j: rk.stack([a + 1] * 8),
            {},
            "an element has 64 bits at most, and this has 72",
        ),
        (lambda a, i, j: a.astype(Buffer[u16, "i", "j"].stored(8)), {}, "stored in 16 or 32 or"),
        (lambda a, i, j: a.T, {}, "a buffer's axes go by name"),
        (lambda a, i, j: np.flip(a), {}, "a buffer's axes go by name"),
        (lambda a, i, j: a.sum(), {}, "a buffer's axes go by name"),
        (lambda a, i, j: a // a.size, {}, "a buffer's axes go by name"),
        (lambda a, i, j: a[-1, j], {}, "write i.length - 1"),
        (lambda a, i, j: a.cumsum(j), {"tile": "i=2,j=16", "order": "i,j"}, "j cannot be tiled"),
        (lambda a, i, j: a.sum("k"), {}, "'k' is no named axis"),
        (lambda a, i, j: rk.window(a, 3).sum(), {}, "not on buffers"),
        (lambda a, i, j: iterate(lambda s: s + s, a, times=3), {}, "this state grows"),
        (
            lambda a, i, j: recur(lambda p: rk.wrap(a + p, u8), along=j),
            {"unroll": "j=4"},
            "1 back along j, which forbids 4 lanes",
        ),
    ],
)
def test_a_mistake_is_refused_at_its_line(body, given, message):
    @kernel
    def mistaken(a: Buffer[u8, "i", "j"]):
        return body(a, axis("i"), axis("j"))

    place = f"test_buffers.py:{body.__code__.co_firstlineno}: "
    with pytest.raises(rasterloom.InputError, match=f"{place}.*{re.escape(message)}"):
        rasterloom.estimate(mistaken, **given)


@pytest.mark.parametrize(
    ("inputs", "given", "message"),
    [
        ((A, A), {}, "along k, the b array has 13 elements and the a array has 21"),
        ((A, X[None, None]), {}, "give it 2 axes"),
        ((A * 2, B), {}, "the a array holds values from"),
        ((A, B), {"i": 8}, "i is 13 long, but --i is 8"),
        ((A, B), {"order": "i,q"}, "no axis q"),
        ((A, B), {"tile": "j=5"}, "use a multiple of 8"),
        ((A, B), {"hold": "c"}, "no input c; use a or b"),
        ((A, B), {"chain": 2}, "--chain is for a kernel that calls iterate"),
        ((A, B), {"backend": "native"}, "no native code"),
    ],
)
def test_a_wrong_job_is_refused(inputs, given, message):
    with pytest.raises(rasterloom.InputError, match=message):
        rasterloom.run(example("gemm"), *inputs, **given)


def test_a_kernel_is_a_function_of_arrays():
    np.testing.assert_array_equal(load(EXAMPLES / "gemm.py", "gemm")(A, B), A @ B)
    np.testing.assert_array_equal(centred(IMAGE)["sums"], IMAGE.cumsum(0).cumsum(1))
