"""The vision library's cores against OpenCV: the golden models at once, and the Verilog in full."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage import data

import rasterloom
from benchmarks import matches
from rasterloom import InputError
from rasterloom.catalogue import find
from rasterloom.gen.cores.vision import design

PICTURE = np.ascontiguousarray(data.camera()[90:191, 150:283])
COLOUR = np.ascontiguousarray(data.astronaut()[60:141, 150:257])
EDGES = cv2.Canny(PICTURE, 50, 150)
TURN = cv2.getRotationMatrix2D((60, 50), 30, 1.1)
TILT = np.array([[1.1, 0.2, -5], [-0.1, 0.9, 8], [1e-3, -5e-4, 1]])
CAMERA = f"{Path(__file__).parents[2] / 'examples/camera.py'}:camera"
BACKENDS = [("model", 1), *(pytest.param("rtl", n, marks=pytest.mark.full) for n in (1, 4))]


def result(core, image, backend="model", **flags):
    ran = rasterloom.run(core, image, backend=backend, **flags)
    assert ran.mismatch is None
    return next(iter(ran.arrays.values()))


def corners(image, threshold=10):
    found = cv2.FastFeatureDetector_create(threshold).detect(image)
    return np.array([(*each.pt, each.response) for each in found]).reshape(-1, 3)


def regions(mask):
    return sorted(cv2.connectedComponentsWithStats(mask)[2][1:].tolist())


def resized(size, how):
    return partial(cv2.resize, dsize=size, interpolation=how)


# The core, its picture and flags, OpenCV's call, and how far the two may differ.
COLUMNS = [
    ("resize", COLOUR, {"size": "71x133"}, resized((71, 133), cv2.INTER_LINEAR), 1),
    (
        "resize",
        PICTURE,
        {"size": "57x31", "interpolation": "area"},
        resized((57, 31), cv2.INTER_AREA),
        1,
    ),
    ("resize", PICTURE, {"size": "201x64", "interpolation": "nearest"}, resized((201, 64), 0), 0),
    ("warp", PICTURE, {"matrix": TURN}, lambda e: cv2.warpAffine(e, TURN, (133, 101)), 1),
    (
        "warp",
        COLOUR,
        {"matrix": TILT, "size": "91x75"},
        lambda e: cv2.warpPerspective(e, TILT, (91, 75)),
        1,
    ),
    ("histogram", PICTURE, {}, lambda e: cv2.calcHist([e], [0], None, [256], [0, 256]).ravel(), 0),
    ("equalize", PICTURE, {}, cv2.equalizeHist, 0),
    ("otsu", PICTURE, {}, lambda e: cv2.threshold(e, 0, 255, cv2.THRESH_OTSU)[1], 0),
    ("integral", PICTURE, {}, lambda e: cv2.integral(e)[1:, 1:], 0),
    ("clahe", PICTURE, {"grid": "8x8", "clip": 40}, cv2.createCLAHE(40, (8, 8)).apply, 1),
    ("canny", PICTURE, {"low": 30, "high": 200}, lambda e: cv2.Canny(e, 30, 200), 0),
    ("fast", PICTURE, {"threshold": 12}, partial(corners, threshold=12), 0),
]


@pytest.mark.parametrize(("backend", "unroll"), BACKENDS)
@pytest.mark.parametrize(
    ("core", "image", "flags", "peer", "most"), COLUMNS, ids=[e[0] for e in COLUMNS]
)
def test_a_core_gives_what_opencv_does(core, image, flags, peer, most, backend, unroll):
    found, expected = result(core, image, backend, unroll=unroll, **flags), peer(image)
    assert found.shape == expected.shape
    assert abs(found - expected.astype(float)).max() <= most


@pytest.mark.parametrize(
    "core",
    sorted({each[0] for each in COLUMNS} | {"components", "hough", "distance", "background"}),
)
def test_a_kernel_equals_its_independent_model_frame_after_frame(core):
    entry, rng = find(core), np.random.default_rng(2)
    given = {"size": "23x17"} if core == "resize" else {"matrix": TILT} if core == "warp" else {}
    p = entry.parameters.resolve({**entry.for_bench, "width": 29, "height": 19, **given})
    traced, states = design(p), ({}, {})
    for _ in range(3):
        frames = entry.stimulus(p, rng, p.frame)
        pairs = zip(
            traced.evaluate(frames, states[0]), entry.model.step(p, frames, states[1]), strict=True
        )
        assert all(np.array_equal(*each) for each in pairs)


@pytest.mark.parametrize("seed", range(6))
def test_equalize_and_otsu_round_as_opencv_does_at_any_size(seed):
    rng = np.random.default_rng(seed)
    shape, levels = rng.integers(4, 60, 2) * (1, 2), rng.choice(256, rng.choice([1, 2, 9, 200]))
    image = rng.choice(levels, shape).astype(np.uint8)
    for core, _, _, peer, _ in (each for each in COLUMNS if each[0] in ("equalize", "otsu")):
        p = find(core).parameters.resolve(dict(zip(("height", "width"), image.shape, strict=True)))
        assert np.array_equal(design(p).of_still([image[..., None]])[0][..., 0], peer(image))


@pytest.mark.parametrize("shape", [(9, 17), (40, 57), (64, 48), (64, 45)])
def test_clahe_mirrors_a_frame_out_to_whole_tiles_as_opencv_does(shape):
    image = np.ascontiguousarray(PICTURE[: shape[0], : shape[1]])
    p = find("clahe").parameters.resolve({"height": shape[0], "width": shape[1], "clip": 3})
    [found] = design(p).of_still([image[..., None]])
    assert abs(found[..., 0] - cv2.createCLAHE(3).apply(image).astype(int)).max() <= 1


def spiral(side, gap):
    mask, at, way = np.zeros((side, side + 4), np.uint8), np.array([1, 1]), np.array([1, 0])
    for length in [side - 3, *np.repeat(np.arange(side - 3, 0, -gap), 2)]:
        cv2.line(mask, at.tolist(), (at := at + way * length).tolist(), 1, max(gap // 4, 1))
        way = way[::-1] * (-1, 1)
    return mask


def comb(side, gap):
    mask = np.zeros((side, side + 4), np.uint8)
    mask[2:-2, ::gap], mask[-3], mask[2, ::3] = 1, 1, 1
    return mask


BOARD = np.indices((45, 49)).sum(0).astype(np.uint8) % 2
NESTED = (np.abs(np.indices((45, 49)) - 22).max(0) % 2).astype(np.uint8)
NOISE = np.random.default_rng(1).random((4, 45, 49)) < np.reshape([0.2, 0.35, 0.45, 0.6], (4, 1, 1))
MASKS = [spiral(45, 2), spiral(45, 2)[::-1], comb(45, 2), comb(45, 2)[::-1], BOARD, NESTED]
MASKS += [BOARD * (np.arange(45) % 2)[:, None], BOARD * 0, BOARD * 0 + 1, *NOISE]
MASKS = [np.ascontiguousarray(each, np.uint8) for each in MASKS]
BOTH = ["model", pytest.param("rtl", marks=pytest.mark.full)]


def through(core, frames, backend, **flags):
    """For each frame of a video. Without the Verilog it is the kernel itself, and not its model."""
    if backend == "rtl":
        return result(core, np.array(frames), backend, **flags)
    size = dict(zip(("height", "width"), frames[0].shape, strict=True))
    traced = design(find(core).parameters.resolve(flags | size))
    found = [traced.evaluate([each[..., None]])[0] for each in frames]
    return [each[0, :-1] if traced.outputs[0].limit else each[..., 0] for each in found]


@pytest.mark.parametrize("backend", BOTH)
def test_components_follows_spirals_combs_and_checkerboards(backend):
    for found, mask in zip(through("components", MASKS, backend), MASKS, strict=True):
        assert sorted(found.tolist()) == regions(mask)


@pytest.mark.parametrize("backend", BOTH)
def test_canny_follows_a_weak_edge_to_its_far_end(backend):
    shapes = (
        spiral(61, 8),
        spiral(61, 8)[::-1],
        comb(61, 6),
        np.kron(BOARD, np.ones((5, 5)))[:61, :65],
    )
    contrast = np.maximum(15, 70 - 4 * np.indices((61, 65)).sum(0))  # strong in one corner only
    frames = [np.uint8(100 + contrast * each) for each in shapes]
    for found, frame in zip(
        through("canny", frames, backend, low=20, high=200), frames, strict=True
    ):
        assert np.array_equal(found, cv2.Canny(frame, 20, 200))
    strong, chained = (np.count_nonzero(cv2.Canny(frames[0], low, 200)) for low in (200, 20))
    assert chained > 20 * strong


@pytest.mark.parametrize("backend", BOTH)
def test_hough_and_distance_keep_to_their_bounds(backend):
    peers = cv2.HoughLinesWithAccumulator(EDGES, 1, np.pi / 180, 30).reshape(-1, 3)
    peers = {(round(rho), round(np.degrees(theta)), votes) for rho, theta, votes in peers.tolist()}
    found = {*map(tuple, result("hough", EDGES, backend, threshold=30).tolist())}
    assert len(found & peers) >= 0.97 * max(len(found), len(peers)) > 100

    peer = cv2.distanceTransform(~EDGES, cv2.DIST_L2, 3)
    assert (abs(result("distance", ~EDGES, backend) - peer) <= 0.002 * peer).all()


@pytest.mark.parametrize("backend", ["model", pytest.param("rtl", marks=pytest.mark.full)])
def test_hough_gives_distances_in_pixels_at_any_step(backend):
    line = np.zeros((8, 128), np.uint8)
    line[:, 100] = 255
    [(rho, _, _)] = result("hough", line, backend, threshold=5, rho=0.3, angles=2)
    assert abs(rho - 100) < 0.15


def test_equalize_changes_nothing_after_a_flat_frame():
    traced, state = design(find("equalize").parameters.resolve({})), {}
    traced.evaluate([np.full((*PICTURE.shape, 1), 255)], state)
    assert np.array_equal(traced.evaluate([PICTURE[..., None]], state)[0][..., 0], PICTURE)


def test_clahe_takes_a_single_tile():
    peer = cv2.createCLAHE(40, (1, 1)).apply(PICTURE)
    found = design(find("clahe").parameters.resolve({"grid": "1x1"})).of_still([PICTURE[..., None]])
    assert abs(found[0][..., 0] - peer).max() <= 1


@pytest.mark.parametrize("backend", ["model", pytest.param("rtl", marks=pytest.mark.full)])
def test_histogram_puts_deep_pixels_in_bins(backend):
    deep = PICTURE.astype(np.uint16) * 257
    peer = cv2.calcHist([deep], [0], None, [100], [0, 65536]).ravel()
    assert np.array_equal(result("histogram", deep, backend, bits=16, bins=100), peer)


@pytest.mark.parametrize(("backend", "unroll"), BACKENDS)
def test_background_is_opencvs_running_mean(backend, unroll):
    video = np.array([np.roll(PICTURE[:31, :45], n // 4, 1) for n in range(24)])
    ran = rasterloom.run("background", video, backend=backend, unroll=unroll, alpha=1 / 16)
    mean = video[0].astype(np.float32)
    for frame, mask, found in zip(video, *ran.arrays.values(), strict=True):
        cv2.accumulateWeighted(frame, mean, 1 / 16)
        assert abs(found - mean).max() <= 0.5 + 16 / 512
        is_clear = abs(abs(frame - mean) - 25) > 16 / 512
        assert ((mask > 0) == (abs(frame - mean) > 25))[is_clear].all()
    assert mask.any()


@pytest.mark.parametrize(
    "backend", [pytest.param(e, marks=pytest.mark.full) for e in ("model", "rtl")]
)
def test_orb_matches_a_turned_picture_as_well_as_opencvs(backend):
    image = cv2.cvtColor(data.astronaut(), cv2.COLOR_RGB2GRAY)[20:301, 60:375]
    ours = matches.turned(partial(result, "orb", backend=backend, features=200), image)
    peer = matches.turned(partial(matches.opencvs, features=200), image)
    for whole in ("matches", "features"):
        assert ours["correct"] / ours[whole] >= 0.9 * peer["correct"] / peer[whole]


def mosaic(scene, pattern="rggb"):
    channel = np.reshape([*map("rgb".index, pattern)], (2, 2))[*np.indices(scene.shape[:2]) % 2]
    return np.take_along_axis(scene, channel[..., None], -1)[..., 0], channel


def isp_in_floats(raw, channel, bits, black, matrix):
    """With the default settings, once its gains have settled."""
    ring = np.zeros((5, 5), bool)
    ring[::2, ::2], ring[2, 2] = True, False
    least, most = (
        f(raw, footprint=ring, mode="mirror")
        for f in (ndimage.minimum_filter, ndimage.maximum_filter)
    )
    raw = np.where(raw > most + 2**bits / 8, most, np.where(raw < least - 2**bits / 8, least, raw))
    light = (raw - black).clip(0)
    means = np.array([light[(channel == c) & (raw < 2**bits - 1)].mean() for c in range(3)])
    light = (light * 0.18 / means[channel]).clip(0, 1)

    def spread(*quarter):
        return ndimage.correlate(light, np.pad(quarter, (0, 2), "reflect") / 8, mode="mirror")

    green = spread([0, 0, -1], [0, 0, 2], [-1, 2, 4])
    diagonal = spread([0, 0, -1.5], [0, 2, 0], [-1.5, 0, 6])
    beside = spread([0, 0, 0.5], [0, -1, 0], [-1, 4, 5])
    upright = spread([0, 0, -1], [0, -1, 4], [0.5, 0, 5])
    planes = [np.where(channel == 1, light, green)] * 3
    for c in (0, 2):
        ways = [
            channel == c,
            channel == 2 - c,
            (channel == c).any(1, keepdims=True) & (channel == 1),
        ]
        planes[c] = np.select(ways, [light, diagonal, beside], upright)
    rgb = (np.dstack(planes).clip(0, 1) @ matrix.T).clip(0, 1)
    return 255 * np.where(rgb < 0.0031308, 12.92 * rgb, 1.055 * rgb ** (1 / 2.4) - 0.055)


@pytest.mark.parametrize(("backend", "unroll"), BACKENDS)
def test_isp_is_within_two_levels_of_float64(backend, unroll):
    matrix = np.array([[1.5, -0.375, -0.125], [-0.25, 1.375, -0.125], [0, -0.5, 1.5]])
    for bits, pattern in [(12, "grbg")] + [(8, "bggr"), (14, "gbrg")] * (backend == "model"):
        light, channel = mosaic((COLOUR / 255) ** 2.2 * (0.5, 0.9, 0.6), pattern)
        raw = np.rint(light * (2**bits - 17) + 16)
        raw[20, 30], raw[41, 51] = 2**bits - 1, 0
        flags = {"bits": bits, "pattern": pattern, "black_level": 16, "matrix": matrix}
        found = result("isp", raw.astype(np.uint16), backend, unroll=unroll, **flags)
        error = abs(found - isp_in_floats(raw, channel, bits, 16, matrix))
        assert error.max() < 2
        assert error.mean() < 0.4


@pytest.mark.parametrize("backend", BOTH)
def test_the_cameras_white_balance_settles_when_the_light_changes(backend):
    scene = np.dstack([0.1 + 0.9 * (PICTURE[:48, :64] / 255) ** 2.2] * 3)
    lights = [(0.9, 0.7, 0.4)] * 3 + [(0.3, 0.5, 0.6)] * 17
    video = np.array([mosaic(scene * each)[0] * 950 + 64.5 for each in lights], np.uint16)
    ran = rasterloom.run(CAMERA, video, backend=backend, rows=32, columns=48, tiles=2)
    cast = np.ptp(ran.arrays["colour"].mean((1, 2)), axis=1)
    assert max(cast[2], cast[-1]) < cast[3] / 20 > 1.5
    assert min(ran.figures["corners_count"]) > 0


def test_a_list_is_saved_under_its_columns_names(cli):
    cv2.imwrite("in.png", PICTURE)
    ran = cli("run", "fast", "in.png", "--backend", "model", "-o", "out.csv", "--json")
    assert Path("out.csv").read_text().startswith("x,y,score\n")
    assert np.array_equal(np.loadtxt("out.csv", delimiter=",", skiprows=1), corners(PICTURE))
    assert ran.json["figures"] == {
        "corners_count": len(corners(PICTURE)),
        "corners_overflow": False,
    }
    assert "cannot hold" in cli("run", "fast", "in.png", "--backend", "model", "-o", "out.png").err


def test_a_list_may_be_empty_and_says_when_it_has_overflowed(cli):
    np.save("flat.npy", PICTURE * 0)
    np.save("busy.npy", PICTURE)
    assert cli("run", "fast", "flat.npy", "--backend", "model", "-o", "none.csv").status == 0
    assert Path("none.csv").read_text() == "x,y,score\n"
    ran = cli(
        "run", "fast", "busy.npy", "--backend", "model", "--limit", 7, "-o", "o.npy", "--json"
    )
    assert ran.json["figures"] == {"corners_count": 7, "corners_overflow": True}
    assert np.array_equal(np.load("o.npy"), corners(PICTURE)[:7])


@pytest.mark.parametrize("size", ["30x20", "30X20", " 30 x 20 ", "30,20", "30\u00d720", (30, 20)])
def test_a_size_may_be_typed_in_several_ways(size):
    assert result("resize", PICTURE, size=size).shape == (20, 30)


@pytest.mark.parametrize(
    ("core", "flags", "cause"),
    [
        ("resize", {"size": "0x20"}, "--size 0x20 is out of range"),
        ("resize", {"size": "9000x20"}, "--size 9000x20 is out of range"),
        ("resize", {"size": "720p"}, "is not WIDTHxHEIGHT"),
        ("resize", {"size": "30x20", "output_width": 31}, "disagree"),
        ("warp", {"matrix": np.ones((2, 3))}, "has no inverse"),
        ("warp", {"matrix": np.eye(2)}, "give 2x3 or 3x3"),
        ("warp", {"matrix": np.diag([0.01, 1, 1])}, "shrinks over 32 times"),
        ("clahe", {"grid": "0x8"}, "--grid 0x8 is out of range"),
        ("isp", {"curve": np.arange(256)}, "give 4,096"),
        ("fast", {"unroll": 3}, "not a power of two"),
    ],
)
def test_a_bad_flag_is_refused_with_its_cause(core, flags, cause):
    with pytest.raises(InputError, match=cause):
        result(core, PICTURE, **flags)


def test_isp_takes_a_mosaic_as_it_is():
    by_pattern, by_bayer = (result("isp", PICTURE, **{n: "gbrg"}) for n in ("pattern", "bayer"))
    assert np.array_equal(by_pattern, by_bayer)
    with pytest.raises(InputError, match="is in colour"):
        result("isp", COLOUR)
    with pytest.raises(InputError, match="say with --bits"):
        result("isp", PICTURE.astype(np.uint16))
