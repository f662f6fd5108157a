"""Tables, earlier frames, sampling, lists and memories: their meaning, and their circuits."""

import numpy as np
import pytest
from scipy import ndimage

import rasterloom
from rasterloom import InputError
from rasterloom import kernel as rk
from rasterloom.kernel import UInt, u8

RNG = np.random.default_rng(1)
VIDEO = RNG.integers(0, 256, (4, 9, 14), np.uint8)
IMAGE = VIDEO[0]
FRAME = {"width": 20, "height": 12}


def table_by_hand(image):
    sums, least = np.zeros((3, 4), int), np.full(8, 255)
    for (y, _), value in np.ndenumerate(image.astype(int)):
        sums[y % 3, value % 4] += (value - 100) * (value > 30)
        if value < 128:
            least[value >> 4] = min(least[value >> 4], value)
    return sums, least


@rk.kernel(reference=table_by_hand)
def tables(image: u8):
    y, _ = rk.coordinates()
    sums = rk.accumulate((y % 3, image & 3), image - 100, (3, 4), when=image > 30)
    return sums, rk.accumulate(image >> 4, image, 8, combine="min")


def spread_by_hand(image, state):
    below = np.bincount(image.ravel() >> 4, minlength=16).cumsum()
    curve, state["curve"] = state.get("curve", np.arange(16) * 17), 255 * below // below[-1]
    return curve[image >> 4]


@rk.kernel(reference=spread_by_hand)
def spread(image: u8) -> u8:
    below = rk.cumsum(rk.histogram(image >> 4, 16))
    curve = rk.divide(255 * below, below[-1], to=u8)
    return rk.previous_frame(curve, initial=np.arange(16) * 17)[image >> 4]


def trail_by_hand(image, state):
    before, last = state.get("trail", image), state.get("last", 7)
    blurred = ndimage.maximum_filter(before, 3, mode="nearest").astype(int)
    state |= {"trail": (3 * blurred + image) >> 2, "last": image.astype(int)}
    return state["trail"], image.astype(int) - last


@rk.kernel(reference=trail_by_hand)
def trail(image: u8):
    def step(before):
        return (3 * rk.window(before, 3, border="replicate").max() + image) >> 2

    return rk.recur(step, frames=-1, initial=image), image - rk.previous_frame(image, initial=7)


def level_by_hand(image, gain, state):
    mean, before = int(image.sum()) // image.size, state.get("mean", 3)
    state["mean"] = (before + mean) >> 1
    scale = 1000 // gain if gain else 0
    return (
        state["mean"],
        image.astype(int) * scale - before,
        int(np.square(image, dtype=int).sum() ** 0.5),
    )


@rk.kernel(reference=level_by_hand)
def level(image: u8, gain: UInt(4) = 3):
    height, width = rk.frame_size()
    mean = rk.divide(rk.frame_sum(image), height * width, to=u8)
    smoothed = rk.recur(lambda before: (before + mean) >> 1, frames=-1, initial=3)
    moved = image * (1000 // gain) - rk.previous_frame(smoothed, initial=3)
    return smoothed, moved, rk.sqrt(rk.frame_sum(image * image))


def framed_by_hand(image, rows, columns):
    rows, columns = max(rows, 1), max(columns, 1)
    part = np.pad(image, ((0, 99), (0, 99)), "edge")[1:, 2:][:rows, :columns]
    return np.pad(part, ((1, 2), (3, 0)), constant_values=7)


@rk.kernel(reference=framed_by_hand)
def framed(image: u8, rows: UInt(5) = 4, columns: UInt(5) = 6):
    return rk.pad(rk.crop(image, 1, 2, (rows, columns)), (1, 2, 3, 0), value=7)


@rk.kernel(reference=lambda image: image[::-1, ::-1].astype(int) - image)
def turned(image: u8):
    return rk.flip(rk.flip(image, "y"), "x") - image


def displaced_by_hand(image):
    y, x = np.indices(image.shape)
    places = [y + (image & 7) / 2 - 2, x - y / 4]
    return ndimage.map_coordinates(image / 1, places, order=1, mode="grid-constant", cval=9) + image


@rk.kernel(reference=displaced_by_hand)
def displaced(image: u8):
    y, x = rk.coordinates()
    return rk.sample(image, y + (image & 7) / 2 - 2, x - y / 4, border="constant", value=9) + image


def bright_by_hand(image, threshold):
    y, x = np.nonzero(image > threshold)
    return np.column_stack([x, y, image[y, x]]), image


@rk.kernel(reference=bright_by_hand)
def bright(image: u8, threshold: u8 = 200):
    y, x = rk.coordinates()
    return rk.emit(rk.record(x=x, y=y, value=image), when=image > threshold, limit=12), image


def beside_by_hand(image):
    padded = np.pad(image.astype(int), ((0, 0), (0, 2)), "edge")
    return np.array([padded[y, x : x + 3].sum() for y, x in np.argwhere(image > 230)], int)


@rk.kernel(reference=beside_by_hand)
def beside(image: u8):
    """For each item of one list, a few steps that read the frame."""
    y, x = rk.emit(rk.stack(rk.coordinates()), when=image > 230, limit=9, repeat=3)
    step = rk.coordinates(x)[1]
    return rk.emit(rk.cumsum(rk.sample(image, y, x + step), "x"), when=step == 2, limit=9)


def seen_by_hand(image):
    counts, found = [0] * 16, np.zeros(image.shape, int)
    for place, value in np.ndenumerate(image):
        found[place] = counts[value & 15]
        counts[value & 15] = (found[place] + (value > 9)) % 64
    return found


@rk.kernel(reference=seen_by_hand, clock=120)
def seen(image: u8):
    counts = rk.Memory(16, UInt(6))
    before = counts.read(image & 15)
    counts.write(image & 15, rk.wrap(before + 1, UInt(6)), when=image > 9)
    return before


def smoothed_by_hand(image, state):
    counts = np.bincount(image.ravel() >> 6, minlength=4)
    before = state.get("counts", np.zeros(4, int))
    state["counts"] = (before + counts) >> 1
    return state["counts"], counts[image >> 6]


@rk.kernel(reference=smoothed_by_hand)
def smoothed(image: u8):
    """A table that follows its own past, and one that this very frame indexes."""
    counts = rk.histogram(image >> 6, 4)
    return rk.recur(lambda before: (before + counts) >> 1, frames=-1), counts[image >> 6]


def changed_by_hand(image, state):
    counts = np.bincount(image.ravel() >> 5, minlength=8)
    before, state["counts"] = state.get("counts", np.zeros(8, int)), counts
    return (counts - before)[image >> 5]


@rk.kernel(reference=changed_by_hand)
def changed(image: u8):
    """The reader of the earlier table waits for this frame's too."""
    counts = rk.histogram(image >> 5, 8)
    return counts[image >> 5] - rk.previous_frame(counts)[image >> 5]


def recalled_by_hand(image, state):
    before, state["image"] = state.get("image", 0 * image), image.astype(int)
    state["wide"] = (
        ndimage.maximum_filter(state.get("wide", 0 * state["image"]), (1, 3)) + image
    ) // 2
    return before[::-1].astype(int) - image, state["wide"]


@rk.kernel(reference=recalled_by_hand)
def recalled(image: u8):
    """An island that reads only the frame before, and a window on a constant `initial`."""
    wide = rk.recur(
        lambda b: (rk.window(b, (1, 3), border="replicate").max() + image) >> 1, frames=-1
    )
    return rk.flip(rk.previous_frame(image), "y") - image, wide


KERNELS = [tables, spread, trail, level, framed, turned, displaced, bright, beside, seen, smoothed]
KERNELS += [changed, recalled]
each_kernel = pytest.mark.parametrize("kernel", KERNELS, ids=lambda each: each.name)


def outputs(kernel, backend):
    found = rasterloom.run(kernel, VIDEO, backend=backend).arrays
    return [np.asarray(frame).tolist() for each in found.values() for frame in each]


@each_kernel
def test_the_graph_means_what_plain_numpy_does(kernel):
    alone = rk.kernel(kernel.__wrapped__)
    assert outputs(alone, "model") == outputs(kernel, "model")


@pytest.mark.full
@pytest.mark.parametrize("kernel", [tables, spread, level, displaced, bright], ids=lambda e: e.name)
def test_native_code_means_the_same(kernel):
    assert outputs(kernel, "native") == outputs(kernel, "model")


def failures(kernel, **given):
    cases = rasterloom.simulate(kernel, **FRAME | given).cases
    return {case["name"]: case["failure"] for case in cases if case["failure"]}


@each_kernel
def test_the_circuit_passes_a_case_with_stalls(kernel):
    assert failures(kernel, simulator="icarus", case="random_input_and_stalls") == {}


@pytest.mark.full
@pytest.mark.parametrize(
    ("kernel", "given"),
    [
        *((each, {}) for each in (tables, level, framed, beside, smoothed)),
        *((each, {"unroll": 4}) for each in (tables, framed, bright, seen)),
        *((each, {"unroll": 2, "frame_store": "off-chip"}) for each in (trail, turned)),
        (level, {"readable": True, "fold": 2}),
        (tables, {"readable": True}),
    ],
    ids=lambda each: getattr(each, "name", None) or " ".join(each),
)
def test_the_circuit_passes_the_whole_bench(kernel, given):
    assert failures(kernel, simulator="verilator", **given) == {}


def random_network(seed):
    """Images that part, wait in stores and tables, and meet again."""

    def network(image: u8):
        rng, images = np.random.default_rng(seed), [image]

        def pick(among):
            return among[rng.integers(len(among))]

        tables = [rk.histogram(image >> 3, 32)]
        ways = [
            lambda: pick(images) ^ pick(images),
            lambda: rk.flip(pick(images), "y"),
            lambda: rk.crop(pick(images), 1, 1, rk.frame_size()),
            lambda: rk.previous_frame(pick(images)),
            lambda: pick(tables)[pick(images) & 31],
            lambda: rk.previous_frame(pick(tables))[pick(images) & 31],
            lambda: rk.previous_frame(rk.frame_sum(pick(images))) + pick(images),
        ]
        for _ in range(5):
            images.append(rk.wrap(pick(ways)(), u8))
            tables.append(
                rk.histogram(pick(images) & 31, 32) if rng.integers(2) else pick(tables) + 1
            )
        return images[-1] + images[-2] + images[-3], pick(images) + image, tables[-1]

    return rk.kernel(network, clock=40)


@pytest.mark.full
@pytest.mark.parametrize("seed", range(6))
def test_a_random_network_does_not_deadlock(seed):
    given = {"width": 9, "height": 7, "simulator": "icarus", "case": "random_input_and_stalls"}
    assert failures(random_network(seed), **given) == {}


def test_one_picture_is_shown_as_often_as_the_kernel_needs():
    below = np.bincount(IMAGE.ravel() >> 4).cumsum()
    expected = (255 * below // IMAGE.size)[IMAGE >> 4]
    assert np.array_equal(spread(IMAGE), expected)
    assert np.array_equal(rasterloom.run(spread, IMAGE, backend="model").arrays["result"], expected)


def test_the_runner_takes_lists_of_any_length_from_the_verilog():
    video = np.array([IMAGE * 0, IMAGE, IMAGE // 255 + IMAGE // 250 * 201, IMAGE * 0])
    ran = rasterloom.run(bright, video, backend="rtl", **FRAME)
    counts = [min(np.count_nonzero(each > 200), 12) for each in video]
    assert ran.figures == {"out0_count": counts, "out0_overflow": [False, True, False, False]}


def test_images_that_are_resized_alike_share_a_store_and_can_meet():
    @rk.kernel
    def both(left: u8, right: u8):
        return rk.resize(left, (5, 6), "nearest") - rk.resize(right, (5, 6), "nearest")

    places = np.ix_(np.arange(5) * 9 // 5, np.arange(6) * 14 // 6)
    assert np.array_equal(both(*VIDEO[:2]), VIDEO[0][places] - VIDEO[1][places].astype(int))
    blocks = both.core(both.parameters.resolve({})).circuit.blocks
    assert [name for name in blocks if name.startswith(("store", "buffer"))] == ["store_0"]


def test_a_stage_runs_on_a_resized_image():
    @rk.kernel
    def staged(image: u8):
        small = rk.crop(image, 0, 0, (6, 8))
        return rk.separately(lambda own: own + rk.frame_size()[1], small) + small

    assert np.array_equal(staged(IMAGE), 2 * IMAGE[:6, :8].astype(int) + 8)
    assert failures(staged, simulator="icarus", case="back_to_back") == {}


def test_a_divider_that_runs_once_a_frame_takes_one_adder():
    def mean(image: u8, pixels: UInt(20) = 9):
        return rk.frame_sum(image) // pixels

    def each_pixel(image: u8, pixels: UInt(20) = 9):
        return (image << 19) // pixels

    folded, unrolled = (rasterloom.estimate(each).logic_cells for each in (mean, each_pixel))
    assert folded < 0.7 * unrolled


def test_a_store_lies_on_the_chip_if_it_is_small():
    def has_port(**given):
        return turned.core(turned.parameters.resolve(given)).bus is not None

    assert [has_port(**FRAME), has_port(), has_port(frame_store="on-chip")] == [False, True, False]


def test_a_loadable_table_is_a_block_ram():
    def gamma(image: UInt(10), curve: UInt(10)[1024] = 0):
        return curve[image]

    cost = rasterloom.estimate(gamma)
    assert cost.block_rams >= 1
    assert cost.logic_cells < 1500


def read_early(image: u8):
    words = rk.Memory(4, u8, distance=3)
    words.write(0, image)
    return words.read(0)


def read_unwritten(image: u8):
    words = rk.Memory(4, u8, cleared=False)
    words.write(1, image)
    return words.read(image & 3)


def written_twice(image: u8):
    words = rk.Memory(4, u8)
    words.write(0, image)
    words.write(1, image)


def backwards(image: u8):
    y, x = rk.canvas((4, 4))
    return rk.sample(image, 3 - y, x, in_order=True)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda a: a + rk.resize(a, (4, 4)), "a 4x4 image and an image of the inputs' size"),
        (lambda a: a + rk.histogram(a, 4), "a 4x1 table"),
        (lambda a: a - rk.frame_sum(a), "use previous_frame"),
        (lambda a: rk.resize(a, (0, 4)), "leaves no pixels"),
        (lambda a: rk.resize(a, (4, 9000)), "8,192 is the limit"),
        (lambda a: rk.resize(a, (a, 4)), "not of pixels"),
        (lambda a: rk.resize(a, 4), r"a size is \(height, width\)"),
        (lambda a: rk.resize(a, (4, 4), "cubic"), "'cubic' is unknown"),
        (lambda a: rk.window(rk.resize(a, (2, 9)), 5, border="mirror"), "at least 3x3"),
        (lambda a: rk.sample(a, 1, 2), "make them with canvas"),
        (lambda a: rk.sample(a, a, a, in_order=True), "must follow from a canvas"),
        (backwards, "never fall"),
        (lambda a: rk.histogram(a, 1 << 21), "1 to 1,048,576 cells"),
        (lambda a: rk.accumulate(a, 1, (4, 4)), "takes 2 indices"),
        (lambda a: rk.histogram(a, 16)[a], r"must be in 0..15"),
        (lambda a: rk.emit(a, when=a, limit=0), "limit is 1 to"),
        (lambda a: rk.emit(a, when=a, repeat=2), "one pixel for each item"),
        (lambda a: rk.previous_frame(rk.emit(a, when=a)), "and no list"),
        (lambda a: rk.previous_frame(rk.downsample(a)), "only a whole image"),
        (lambda a: rk.recur(lambda b: b + a, frames=-1), "grows past 60 bits"),
        (lambda a: rk.recur(lambda b: a, frames=-2), "takes frames=-1"),
        (lambda a: rk.recur(lambda b: rk.flip(a ^ b, "y"), dx=-1), "a whole frame of its own"),
        (lambda a: rk.window(rk.emit(a, when=a), (3, 1)).min(), "only earlier items"),
        (lambda a: rk.accumulate((a, a), 1, (2, 2))[1, 0], "an image, or one constant column"),
        (lambda a: rk.previous_frame(rk.histogram(a, 4), initial=[1, 2, 3]), r"give \(4,\)"),
        (read_early, "written 1 pixels before, under its distance"),
        (read_unwritten, "was not written"),
        (written_twice, "has one write"),
    ],
)
def test_a_mistake_is_refused_at_its_line(function, cause):
    with pytest.raises(InputError, match=rf"test_links.py:\d+: .*{cause}"):
        rk.kernel(function)(IMAGE)
