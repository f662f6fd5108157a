"""Named axes mean what NumPy's do, however they are split into lanes and cycles."""

import numpy as np
import pytest

from rasterloom import kernel as rk
from rasterloom.gen.errors import InputError
from rasterloom.kernel import along, axis, inside, offset, u8, unstack, where, window
from tests.gen.lang.circuit import check_circuit

RNG = np.random.default_rng(15)
GAINS = np.array([3, -1, 4, 1, -5, 9])
MIX = RNG.integers(-8, 8, (4, 6))
PADS = {"replicate": "edge", "mirror": "reflect", "constant": "constant"}


def pictures(count, height, width, top=256):
    return [RNG.integers(0, top, (height, width)) for _ in range(count)]


def scenes(count, height, width, top=256):
    return [[each[..., None] for each in pictures(count, height, width, top)] for _ in range(2)]


def moved(image, dx, border="replicate"):
    """`image[y, x + dx[y, x, ...], ...]`."""
    rest = [(0, 0)] * (image.ndim - 2)
    padded = np.pad(image, [(0, 0), (600, 600), *rest], PADS[border])
    x = np.arange(image.shape[1]).reshape(1, -1, *[1] * len(rest))
    return np.take_along_axis(padded, x + dx + 600, 1)


def reductions(a: u8, b: u8):
    c = axis("c", 6)
    v = (a * along(GAINS, c) + b) % 7
    return rk.stack(
        [
            *(v.sum(c), v.min(c), v.max(c), v.argmin(c), v.argmax(c)),
            *((v == 0).any(c), (v > 0).all(c), v.at(c, b % 6), v.at(c, 2), (c < a % 8).sum(c)),
            *((v - v.min(c)).sum(c), (a % 8 - c >= 0).sum(c), along(GAINS, c).max(c)),
        ]
    )


def reductions_in_numpy(a, b):
    v = (a[..., None] * GAINS + b[..., None]) % 7
    chosen = np.take_along_axis(v, b[..., None] % 6, 2)[..., 0]
    return np.dstack(
        [
            *(v.sum(2), v.min(2), v.max(2), v.argmin(2), v.argmax(2)),
            *((v == 0).any(2), (v > 0).all(2), chosen, v[..., 2], np.minimum(a % 8, 6)),
            *(v.sum(2) - 6 * v.min(2), np.minimum(a % 8 + 1, 6), 0 * a + 9),
        ]
    )


def shifts(a: u8, b: u8):
    c = axis("c", 6)
    v = a * along(GAINS, c) % 16
    return v.shift(c, 1) + 16 * v.shift(c, -3, fill=b) + v.shift(c, 4, fill=0) + rk.cumsum(v, c)


def shifts_in_numpy(a, b):
    v = a[..., None] * GAINS % 16
    far = np.dstack([v[..., 4:], 0 * v[..., :4]])
    return v[..., [1, 2, 3, 4, 5, 5]] + 16 * np.dstack([b, b, b, v[..., :3]]) + far + v.cumsum(2)


def layers(a: u8, b: u8):
    c, k = axis("c", 6), axis("k", 4)
    first = (window(a * along(GAINS, c) + b, (2, 1)).sum() >> 4).clip(0, 63)
    second = (offset(first, 0, 1) * along(MIX, k, c)).sum(c)
    return rk.stack([second.max(k), (second * along(MIX.T, c, k)).sum(k).argmin(c)])


def layers_in_numpy(a, b):
    v = a[..., None] * GAINS + b[..., None]
    first = ((v + np.vstack([v[:1], v[:-1]])) >> 4).clip(0, 63)
    second = moved(first, 1) @ MIX.T
    return np.dstack([second.max(2), (second @ MIX).argmin(2)])


CASES = [(reductions, reductions_in_numpy), (shifts, shifts_in_numpy), (layers, layers_in_numpy)]


@pytest.mark.parametrize(("kernel", "in_numpy"), CASES)
def test_axes_mean_what_numpy_means(kernel, in_numpy):
    images = pictures(2, 5, 9)
    np.testing.assert_array_equal(rk.kernel(kernel)(*images), in_numpy(*images))


@pytest.mark.parametrize("kernel", [reductions, shifts])
@pytest.mark.parametrize("unroll", [1, "c=1", "c=4", "c=3,x=2"])
def test_any_split_of_an_axis_gives_the_same_bits(kernel, unroll):
    check_circuit(kernel, scenes(2, 2, 5), unroll=unroll, idle=0.3, stall=0.3)


@pytest.mark.parametrize(
    ("unroll", "cycles"), [("c=2,k=2", 6), ("c=4,k=1", 8), ("k=3", 2), ("c=1,k=1,x=2", 24)]
)
def test_folded_axes_that_meet_take_a_digit_each(unroll, cycles):
    core = check_circuit(layers, scenes(2, 2, 4), unroll=unroll, idle=0.2)
    assert core.rate.cycles_per_beat == cycles


def test_folded_axes_that_never_meet_share_their_cycles():
    def apart(a: u8):
        c, k = axis("c", 6), axis("k", 4)
        return (a ^ c).sum(c) + (a ^ k).max(k)

    assert check_circuit(apart, scenes(1, 2, 4), unroll="c=2,k=1").rate.cycles_per_beat == 4


@pytest.mark.parametrize("border", PADS)
@pytest.mark.parametrize(
    ("step", "start", "unroll"), [(-1, 0, "d=2"), (1, -2, "d=3,x=2"), (-2, 3, 1)]
)
def test_an_offset_along_an_axis_keeps_its_border(border, step, start, unroll):
    def skewed(a: u8):
        return offset(a, 0, step * axis("d", 4) + start, border=border)

    [image] = pictures(1, 3, 7)
    expected = moved(image[..., None], step * np.arange(4) + start, border)
    np.testing.assert_array_equal(rk.kernel(skewed)(image), expected)
    check_circuit(skewed, scenes(1, 2, 5), unroll=unroll, idle=0.2)


@pytest.mark.parametrize(
    ("method", "start", "value", "unroll"),
    [
        ("argmin", 0, 3, "d=2"),
        ("argmin", -3, 2, "d=3,x=2"),
        ("min", 2, 3, 1),
        ("min", -5, 2, 1),
        ("min", -7, 1, "d=2,x=2"),
        ("max", -1, 0, "d=1"),
        ("sum", -2, 1, "d=4,x=3"),
    ],
)
def test_a_reduction_along_a_skew_stays_in_its_row(method, start, value, unroll):
    """The search is wider than the frame, and most values tie."""

    def partner(a: u8):
        d = axis("d", 6)
        skewed = offset((a >> d) & 3, 0, d + start, border="constant", value=value)
        return getattr(skewed, method)(d)

    [image] = pictures(1, 3, 5)
    volume = moved((image[..., None] >> np.arange(6) & 3) - value, np.arange(6) + start, "constant")
    expected = getattr(volume + value, method)(2)
    np.testing.assert_array_equal(rk.kernel(partner)(image), expected)
    check_circuit(partner, scenes(1, 3, 5), unroll=unroll, idle=0.2)


@pytest.mark.parametrize(("border", "unroll"), [("replicate", 1), ("mirror", 3), ("constant", 2)])
def test_an_offset_may_change_from_pixel_to_pixel(border, unroll):
    def fetched(a: u8, b: u8):
        return offset(a, 0, b % 8 - 5, border=border)

    a, b = pictures(2, 3, 7)
    np.testing.assert_array_equal(rk.kernel(fetched)(a, b), moved(a, b % 8 - 5, border))
    check_circuit(fetched, scenes(2, 2, 7), unroll=unroll, stall=0.2)


@pytest.mark.parametrize(("border", "dx"), [("replicate", 512), ("constant", -512), ("mirror", 70)])
def test_an_offset_reaches_512_pixels(border, dx):
    def far(a: u8):
        return offset(a, 0, dx, border=border)

    [image] = pictures(1, 2, 530)
    np.testing.assert_array_equal(rk.kernel(far)(image), moved(image, dx, border))
    check_circuit(far, scenes(1, 1, abs(dx) + 9), unroll=8)


def test_rows_may_be_offset_along_an_axis():
    def column(a: u8):
        r = axis("r", 3)
        return where(inside(r - 1, 0), offset(a, r - 1, 0), 0).sum(r)

    [image] = pictures(1, 4, 5)
    padded = np.pad(image, ((1, 1), (0, 0)))
    np.testing.assert_array_equal(rk.kernel(column)(image), padded[:-2] + image + padded[2:])
    check_circuit(column, scenes(1, 3, 4), unroll="r=1")


@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize(
    "flat",
    [
        lambda a, d: a + 0 * d,
        lambda a, d: where(d >= 0, a, 0),
        lambda a, d: offset(a, d * 0, d * 0),
        lambda a, d: along(rk.stack([a * 0] * len(d)), d) + a,
        lambda a, d: window(a + d // 8, 3)[1, 1].astype(u8),
        lambda a, d: rk.recur(lambda before: a + d // 8, dx=-1),
    ],
)
def test_an_output_keeps_an_axis_along_which_it_cannot_change(flat, size):
    @rk.kernel
    def both(a: u8):
        d = axis("d", size)
        return flat(a, d), flat(a, d).max(d)

    image = np.arange(12, dtype=np.uint8).reshape(3, 4)
    kept, reduced = both(image)
    assert np.array_equal(kept, np.dstack([image] * size))
    assert np.array_equal(reduced, image)


def test_unstack_undoes_along():
    @rk.kernel
    def same(a: u8[3]) -> u8:
        c = axis("c", 3)
        return unstack(along(a, c), c)

    image = RNG.integers(0, 256, (3, 4, 3))
    np.testing.assert_array_equal(same(image), image)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda a: axis("x", 4), "image's own axis"),
        (lambda a: axis(4, 4), "needs a name"),
        (lambda a: axis(64), r'as in axis\("d", 64\)'),
        (lambda a: axis("d"), "and a size"),
        (lambda a: a.sum("d"), "'d' is no named axis"),
        (lambda a: rk.sort(a + axis("d", 6), "d"), "along <axis d of 6>; unstack"),
        (lambda a: rk.packbits(a > axis("d", 6)), r"packbits\(\) takes no value with the axis d"),
        (lambda a: rk.dot(a + axis("d", 6), a), r"dot\(\) takes no value with the axis d"),
        (lambda a: axis("d", 0), "1 to 4,096 positions"),
        (lambda a: axis("d", 4) + axis("d", 5), "already has 4 positions"),
        (lambda a: along([1, 2], axis("d", 3)), "does not start with"),
        (lambda a: a.shift(0, 1), "no named axis"),
        (lambda a: a.at(axis("d", 4), a), r"in 0\.\.3; clip"),
        (lambda a: offset(a, a, 0), "use warp"),
        (lambda a: offset(a, 0, 5000), "4,096 columns"),
        (lambda a: GAINS[axis("d", 6)], r"along\(array, d\)"),
        (lambda a: [*axis("d", 6)], "all of its positions at once"),
        (lambda a: rk.sort(a, axis("d", 6)), "along <axis d of 6>; unstack"),
        (lambda a: rk.median(a, axis("d", 6)), "along <axis d of 6>; unstack"),
        (lambda a: (a + axis("d", 4096) + (e := axis("e", 4096))).sum(e), "operations"),
        (lambda a: rk.smallest(a + axis("d", 4)), "unstack"),
    ],
)
def test_a_mistake_with_an_axis_is_named_at_its_line(mistake, message):
    with pytest.raises(InputError, match=rf"test_axes\.py:\d+: .*{message}"):
        rk.kernel(mistake)(np.zeros((4, 4), np.uint8))


def test_unrolling_an_axis_that_is_not_there_lists_those_that_are():
    with pytest.raises(InputError, match="no axis d to unroll; use x or c"):
        rk.kernel(shifts)(*pictures(2, 4, 4), unroll="d=2")


@pytest.mark.parametrize(("halvings", "cycles"), [(0, 4), (1, 2), (2, 1)])
def test_a_separate_stage_has_the_time_of_all_the_pixels_that_it_stands_for(halvings, cycles):
    def search(image):
        d = axis("d", 4)
        return (image ^ offset(image, 0, -d)).max(d)

    def kernel(a: u8):
        small = a
        for _ in range(halvings):
            small = rk.downsample(small)
        return a + rk.separately(search, small)

    [image], step = pictures(1, 7, 18), 1 << halvings
    small = image[::step, ::step, None]
    found = np.kron((small ^ moved(small, -np.arange(4))).max(2), np.ones((step, step), int))
    np.testing.assert_array_equal(rk.kernel(kernel)(image), image + found[:7, :18])
    core = check_circuit(kernel, scenes(1, 5, 17), unroll="d=1", stall=0.1)
    assert core.rate.cycles_per_beat == cycles


def test_a_value_that_lacks_an_axis_is_the_same_all_along_it():
    def kernel(a: u8):
        c, one = axis("c", 5), axis("one", 1)
        running = rk.cumsum(along(a[None], one), "y")
        return rk.stack([a.sum(c), a.max(c), a.argmin(c), a.at(c, a % 5), running.min(one)])

    [a] = pictures(1, 3, 4)
    expected = np.dstack([5 * a, a, 0 * a, a, a.cumsum(0)])
    np.testing.assert_array_equal(rk.kernel(kernel)(a), expected)
    check_circuit(kernel, scenes(1, 2, 4), unroll="c=2", clock=20)


def test_named_axes_pass_into_a_separate_stage_and_out_of_it():
    def kernel(a: u8):
        c, k = axis("c", 3), axis("k", 2)
        return rk.separately(lambda v: v.max(c) * (k + 1), rk.stack([a, -a]) + c).sum(k)

    [a] = pictures(1, 3, 4)
    np.testing.assert_array_equal(rk.kernel(kernel)(a), 3 * np.dstack([a + 2, 2 - a]))
    check_circuit(kernel, scenes(1, 2, 4), unroll="c=2,k=1")


def test_a_separate_stage_refuses_several_pixels_a_beat():
    def kernel(a: u8):
        return rk.separately(lambda p: p + 1, a)

    with pytest.raises(InputError, match="one pixel at a time; do not --unroll x"):
        check_circuit(kernel, scenes(1, 3, 4), unroll=2)


def test_a_separate_stage_has_its_say_in_the_least_size():
    @rk.kernel
    def kernel(a: u8):
        return rk.separately(lambda half: offset(half, 0, 3, border="mirror"), rk.downsample(a))

    assert kernel(*pictures(1, 2, 7)).shape == (2, 7)
    with pytest.raises(InputError, match="needs at least 7x1"):
        kernel(*pictures(1, 2, 6))


def test_inside_knows_the_margins_of_a_valid_image():
    @rk.kernel
    def kernel(a: u8):
        return inside(-1, 1, window(a, 3, border="valid").max())

    np.testing.assert_array_equal(kernel(*pictures(1, 4, 5)), [[0, 0, 0], [1, 1, 0]])


@pytest.mark.parametrize(
    "use",
    [
        lambda v, d: v.sum(d),
        lambda v, d: v.mean(d),
        lambda v, d: np.argmax(v, axis=d),
        lambda v, d: rk.stack([v, v]).min((0, d)),
        lambda v, d: v.shift(d, 1),
        lambda v, d: v.at(d, 2),
        lambda v, d: v * along([1, 2, 3, 4], d),
        lambda v, d: v.cumsum(d),
        rk.cumsum,
        unstack,
    ],
)
def test_an_axis_may_be_given_by_its_name(use):
    [image] = pictures(1, 3, 4)
    by_name = rk.kernel(lambda a: use(a ^ axis("d", 4), "d"))
    itself = rk.kernel(lambda a: use(a ^ (d := axis("d", 4)), d))
    np.testing.assert_array_equal(by_name(image), itself(image))
