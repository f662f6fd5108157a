"""`recur` gives what a plain loop over the pixels does, on arrays and as a circuit."""

import re

import numpy as np
import pytest

import rasterloom
from rasterloom import kernel as rk
from rasterloom.gen.errors import InputError
from rasterloom.kernel import UInt, axis, recur, u8, where, window, wrap
from tests.gen.lang.circuit import check_circuit

RNG = np.random.default_rng(16)
SLOW = {"clock": 10}


def scenes(height, width):
    return [[RNG.integers(0, 256, (height, width, 1))] for _ in range(2)]


def by_loop(image, taps, step, initial):
    height, width = image.shape
    result = np.zeros_like(image)
    backward = any(dy == 0 and dx > 0 for dy, dx in taps)
    for y in range(height):
        for x in range(width)[:: -1 if backward else 1]:
            known = (
                result[y + dy, x + dx] if y + dy >= 0 and 0 <= x + dx < width else initial
                for dy, dx in taps
            )
            result[y, x] = step(image[y, x], *known)
    return result


def mixed(pixel, *taps):
    return (pixel + sum(tap * (2 * n + 3) for n, tap in enumerate(taps))) % 256


TAPS = [
    ([(0, -1)], 1),
    ([(0, -1)], 3),
    ([(0, -5)], 2),
    ([(0, 1)], 1),
    ([(0, 2), (0, 1)], 3),
    ([(-1, 0)], 4),
    ([(-1, 1)], 2),
    ([(-2, 3), (-1, -2)], 1),
    ([(0, -1), (-1, 1), (-1, 0), (-1, -1)], 2),
    ([(0, 1), (-1, -1), (-3, 2)], 2),
]


@pytest.mark.parametrize(("taps", "unroll"), TAPS)
def test_a_recurrence_follows_its_taps(taps, unroll):
    def kernel(a: u8):
        return recur(lambda *known: mixed(a, *known), taps=taps, initial=7)

    image = RNG.integers(0, 256, (6, 9))
    np.testing.assert_array_equal(rk.kernel(kernel)(image), by_loop(image, taps, mixed, 7))
    check_circuit(kernel, scenes(4, 7), unroll=unroll, idle=0.2, stall=0.2, **SLOW)


@pytest.mark.parametrize("fold", [1, 3])
def test_a_recurrence_between_windows_keeps_its_place(fold):
    def kernel(a: u8):
        b = window(a, 3).sum() >> 4
        back = recur(lambda right: mixed(b, right), dx=1, initial=a)
        return window(recur(lambda up: mixed(back, up), dy=-1, dx=1), 3).max() + a

    check_circuit(kernel, scenes(3, 4), fold=fold, idle=0.1, **SLOW)


@pytest.mark.parametrize("unroll", [1, 3])
def test_a_recurrence_runs_on_a_halved_image(unroll):
    def kernel(a: u8):
        half = rk.downsample(a)
        return recur(lambda *known: mixed(half, *known), taps=[(0, -1), (-1, 1)], initial=7)

    image = RNG.integers(0, 256, (7, 9))
    expected = by_loop(image[::2, ::2], [(0, -1), (-1, 1)], mixed, 7)
    np.testing.assert_array_equal(rk.kernel(kernel)(image), expected)
    check_circuit(kernel, scenes(5, 9), unroll=unroll, **SLOW)


def test_a_recurrence_starts_at_the_edge_of_a_valid_image():
    def kernel(a: u8):
        least = window(a, 3, border="valid").min()
        return recur(lambda *known: mixed(least, *known), taps=[(0, -1), (-1, 1)], initial=7)

    image = RNG.integers(0, 256, (7, 9))
    least = np.lib.stride_tricks.sliding_window_view(image, (3, 3)).min((2, 3))
    expected = by_loop(least, [(0, -1), (-1, 1)], mixed, 7)
    np.testing.assert_array_equal(rk.kernel(kernel)(image), expected)
    check_circuit(kernel, scenes(5, 7), **SLOW)


@pytest.mark.parametrize("tap", [(-1, 1), (0, -1), (0, 2)])
@pytest.mark.parametrize("unroll", ["d=1", "d=2", "d=4"])
def test_a_recurrence_may_reduce_and_shift_along_a_folded_axis(tap, unroll):
    def kernel(a: u8):
        d = axis("d", 4)

        def step(before):
            over = (before - before.min(d)).within(0, before)
            return ((a >> d) & 7) + rk.minimum(over, over.shift(d, 1) + 1, over.shift(d, -1) + 1, 5)

        return recur(step, taps=[tap])

    check_circuit(kernel, scenes(3, 4), unroll=unroll, idle=0.2, **SLOW)


def test_a_recurrence_from_above_takes_several_pixels_and_a_folded_axis():
    def kernel(a: u8):
        d = axis("d", 4)

        def step(before):
            over = (before - before.min(d)).within(0, before)
            return ((a >> d) & 7) + rk.minimum(over, over.shift(d, 1) + 1, 5)

        return recur(step, dy=-1, dx=1).argmin(d)

    check_circuit(kernel, scenes(3, 5), unroll="d=2,x=2", idle=0.2)


def test_the_range_of_a_recurrence_is_found():
    def kernel(a: u8):
        return {
            "average": recur(lambda last: (7 * last + a) >> 3, dx=-1),
            "run": recur(lambda last: where(a > 9, rk.minimum(last + 1, 1000), 0), dx=-1),
            "sum": recur(lambda last: wrap(last + a, UInt(20)), dy=-1),
        }

    traced = rk.kernel(kernel)
    ports = traced.design(traced.parameters.resolve({})).outputs
    assert [port.channels[0].bits for port in ports] == [8, 10, 20]


@pytest.mark.parametrize(
    ("width", "given"),
    [(4, {}), (7, {}), (5, {"fold": 2}), (4, {"unroll": 4}), (7, {"unroll": 3, "clock": 40})],
)
def test_a_line_may_be_shorter_than_a_recurrence_reaches(width, given):
    def kernel(a: u8):
        taps = [(-1, 6), (-2, 1), (-1, -1)]
        down = recur(lambda *known: mixed(window(a, 3).max(), *known), taps=taps)
        back = recur(lambda known: down ^ known, dx=1)
        return window(back, 3).min(), rk.downsample(back), rk.frame_sum(back)

    given = SLOW | {"idle": 0.2, "stall": 0.2, "control": "axi-lite"} | given
    core = check_circuit(kernel, scenes(4, width), **given)
    assert core.registers["width"].values[0] == 4


def test_a_recurrence_outside_a_kernel_is_refused():
    with pytest.raises(ValueError, match="only inside a kernel"):
        recur(lambda left: left ^ np.zeros((4, 4), int), dx=-1)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda a: recur(lambda s: s + a, dx=-1), "grows past 60 bits"),
        (lambda a: recur(lambda s: (s + a) / 2, dx=-1), "grows past 60 bits"),
        (lambda a: recur(lambda s: s ^ a), r"\(0, 0\) is not known yet"),
        (lambda a: recur(lambda s: s ^ a, dy=1), r"\(1, 0\) is not known yet"),
        (lambda a: recur(lambda s: s ^ a, taps=(0, -1)), r"list of \(dy, dx\)"),
        (lambda a: recur(lambda s, t: s ^ t ^ a, taps=[(0, -1), (0, 1)]), "left and its right"),
        (lambda a: recur(lambda s: window(s ^ a, 3).max(), dy=-2), "only through its taps"),
        (lambda a: recur(lambda s: rk.stack([s, a]), dx=-1), "the shape and the size"),
        (lambda a: recur(lambda s: rk.offset(s ^ a, 0, 1, border="valid"), dy=-1), "the size"),
        (lambda a: recur(lambda s: s[::-1] ^ a, dy=-1), "give initial= its shape"),
        (lambda a: recur(lambda s: np.eye(3, dtype=int) @ s, dy=-1), "give initial= its shape"),
        (lambda a: recur(lambda s: window(s, 3).max() ^ a, dy=-2), "add taps="),
        (lambda a: recur(lambda s: (), dx=-1, initial=()), "empty tuple"),
        (lambda a: recur(lambda s: a, dx=-1, initial=(0, 0)), "a tuple of 2"),
        (lambda a: recur(lambda s: (s + a).within(0, 300), dx=-1), "outside the declared"),
    ],
)
def test_a_mistake_in_a_recurrence_is_named_at_its_line(mistake, message):
    with pytest.raises(InputError, match=rf"test_recurrences\.py:\d+: .*{message}"):
        rk.kernel(mistake)(np.full((4, 4), 200, np.uint8))


@rk.kernel(unroll="d")
def path(a: u8):
    d = axis("d", 5)

    def step(p):
        least = rk.minimum(p, p.shift(d, 1) + 2, p.min(d) + 9)
        return ((a + d) >> 3) + (least - p.min(d)).within(0, 9)

    return recur(step, dx=-1).argmin(d)


@rk.kernel
def product(a: u8):
    return recur(lambda p: wrap(p * a + (p >> 3) + 1, u8), dx=-1)


@pytest.mark.parametrize(
    ("kernel", "given", "flags"),
    [
        (path, {"unroll": 1, "clock": 150}, ["clock", "fold"]),
        pytest.param(path, {"unroll": 2, "clock": 150}, ["clock", "fold"], marks=pytest.mark.full),
        (path, {"unroll": 5, "clock": 150}, ["clock", "fold"]),
        (path, {"unroll": "d=2,x=2", "clock": 20}, ["unroll"]),
        (product, {"unroll": 4, "clock": 50}, ["clock", "unroll", "fold"]),
        (product, {"fold": 64, "clock": 400}, ["clock"]),
    ],
)
def test_a_slow_recurrence_is_refused_with_only_cures_that_work(kernel, given, flags, tmp_path):
    def build(**changes):
        rasterloom.generate(kernel, tmp_path, width=16, height=4, **given | changes)

    with pytest.raises(InputError, match=r"ns a cycle|has too few") as refusal:
        build()
    cures = dict(re.findall(r"use --(\w+) ([\w=,]*\d)", str(refusal.value)))
    assert [*cures] == flags
    for flag, value in cures.items():
        build(**{flag: int(value) if value.isdigit() else value})
    if "fold" in cures:
        with pytest.raises(InputError, match="ns a cycle"):
            build(fold=int(cures["fold"]) - 1)
