"""Each function of `rasterloom.vision`, in a kernel on arrays, against OpenCV or plain NumPy."""

import ast
import inspect
import re
from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage import data, feature

from rasterloom import InputError
from rasterloom import kernel as rk
from rasterloom import vision as v
from rasterloom.kernel import Buffer, Fixed, i16, u8

RNG = np.random.default_rng(1)
RGB = np.ascontiguousarray(data.astronaut()[60:190:3, 150:310:3])
A = cv2.cvtColor(RGB, cv2.COLOR_RGB2GRAY)
B = RNG.integers(0, 256, A.shape, np.uint8)
X, Y = (each.astype(np.float32) - 128 for each in (A, B))
CURVE, TEMPLATE = RNG.integers(0, 256, 256, np.uint8), B[:3, :5]
WEIGHTS, CROSS = RNG.normal(0.1, 0.2, (3, 5)), cv2.getStructuringElement(cv2.MORPH_CROSS, (5, 3))
TURN = cv2.getRotationMatrix2D((20, 25), 100, 0.8)
TILT = np.array([[1.1, 0.2, -5], [-0.1, 0.9, 8], [4e-3, -2e-3, 1]])
SIZE, OPERATIONS = A.shape[::-1], ("open", "close", "gradient", "tophat", "blackhat")
KINDS = ("binary", "binary_inv", "trunc", "tozero", "tozero_inv")


def of(function, *images, **flags):
    """What a kernel that only calls `function` makes of these arrays."""
    wrapped = {1: lambda a: function(a), 2: lambda a, b: function(a, b)}[len(images)]
    return rk.kernel(wrapped)(*images, **flags)


def pyr_up_of_down(image):
    return cv2.pyrUp(cv2.pyrDown(image))[: len(image), : image.shape[1]]


def yuyv(image):
    return cv2.cvtColor(image, cv2.COLOR_RGB2YUV_YUY2)


def places(a, b):
    y, x = rk.coordinates()
    return x + (b - 128) / 16, y + (a - 100) / 8


GRID = np.indices(A.shape, np.float32)
MAPS = GRID[1] + Y / 16, GRID[0] + (X + 28) / 8
RING = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)]

# The function's name, its call, what it must give, and how far it may be from that.
OF_GREY = [
    ("absdiff", v.absdiff, cv2.absdiff(A, B), 0),
    ("add", v.add, cv2.add(A, B), 0),
    ("add", lambda a, b: v.add(a, b, to=i16), cv2.add(A, B, dtype=cv2.CV_16S), 0),
    ("subtract", v.subtract, cv2.subtract(A, B), 0),
    ("multiply", lambda a, b: v.multiply(a, b, 1 / 255), cv2.multiply(A, B, scale=1 / 255), 0),
    (
        "add_weighted",
        lambda a, b: v.add_weighted(a, 0.3, b, 0.9, -7),
        cv2.addWeighted(A, 0.3, B, 0.9, -7),
        1,
    ),
    ("bitwise_and", v.bitwise_and, A & B, 0),
    ("bitwise_or", v.bitwise_or, A | B, 0),
    ("bitwise_xor", v.bitwise_xor, A ^ B, 0),
    ("bitwise_not", lambda a, _: v.bitwise_not(a), ~A, 0),
    ("minimum", v.minimum, cv2.min(A, B), 0),
    ("maximum", v.maximum, cv2.max(A, B), 0),
    ("copy_to", lambda a, b: v.copy_to(a, b > 99), cv2.copyTo(A, (B > 99).astype(np.uint8)), 0),
    ("copy_to", lambda a, b: v.copy_to(a, a < b, b), np.minimum(A, B), 0),
    (
        "convert_to",
        lambda a, _: v.convert_to(a, u8, 1.5, -20),
        np.rint(1.5 * A - 20).clip(0, 255),
        0,
    ),
    ("lut", lambda a, _: v.lut(a, CURVE), cv2.LUT(A, CURVE), 0),
    *(
        (
            "threshold",
            lambda a, _, k=k: v.threshold(a, 99, 200, k),
            cv2.threshold(A, 99, 200, n)[1],
            0,
        )
        for n, k in enumerate(KINDS)
    ),
    (
        "adaptive_threshold",
        lambda a, _: v.adaptive_threshold(a, 5, 3),
        cv2.adaptiveThreshold(A, 255, 0, 0, 5, 3),
        0,
    ),
    ("magnitude", lambda a, b: v.magnitude(a - 128, b - 128), cv2.magnitude(X, Y), 0.5),
    ("phase", lambda a, b: v.phase(a - 128, b - 128), np.degrees(np.arctan2(Y, X)) % 360, 0.25),
    ("filter2d", lambda a, _: v.filter2d(a, WEIGHTS), cv2.filter2D(A, -1, WEIGHTS), 1),
    ("blur", lambda a, _: v.blur(a, 5), cv2.blur(A, (5, 5)), 0),
    *(
        (
            "gaussian_blur",
            lambda a, _, n=n: v.gaussian_blur(a, n),
            cv2.GaussianBlur(A, (n, n), 0),
            0,
        )
        for n in (3, 5)
    ),
    ("gaussian_blur", lambda a, _: v.gaussian_blur(a, 7, 2), cv2.GaussianBlur(A, (7, 7), 2), 1),
    *(
        (
            "sobel",
            lambda a, _, how=how: v.sobel(a, *how),
            cv2.Sobel(A, cv2.CV_16S, *how[:2], ksize=how[2]),
            0,
        )
        for how in ((1, 0, 3), (0, 1, 3), (1, 2, 5))
    ),
    ("scharr", lambda a, _: v.scharr(a, 0, 1), cv2.Scharr(A, cv2.CV_16S, 0, 1), 0),
    ("laplacian", lambda a, _: v.laplacian(a), cv2.Laplacian(A, cv2.CV_16S), 0),
    *(
        ("median_blur", lambda _, b, n=n: v.median_blur(b, n), cv2.medianBlur(B, n), 0)
        for n in (3, 5)
    ),
    (
        "rank_filter",
        lambda _, b: v.rank_filter(b, CROSS, 2),
        ndimage.rank_filter(B, 2, footprint=CROSS, mode="nearest"),
        0,
    ),
    ("erode", lambda _, b: v.erode(b), cv2.erode(B, None), 0),
    ("erode", lambda _, b: v.erode(b, CROSS), cv2.erode(B, CROSS), 0),
    ("dilate", lambda _, b: v.dilate(b, CROSS), cv2.dilate(B, CROSS), 0),
    *(
        (
            "morphology",
            lambda a, _, o=o: v.morphology(a, o, CROSS),
            cv2.morphologyEx(A, n, CROSS),
            0,
        )
        for n, o in enumerate(OPERATIONS, cv2.MORPH_OPEN)
    ),
    (
        "bilateral_filter",
        lambda a, _: v.bilateral_filter(a, 5, 30, 2),
        cv2.bilateralFilter(A, 5, 30, 2),
        1,
    ),
    *(
        (
            "match_template",
            lambda a, _, m=m: v.match_template(a, TEMPLATE, m),
            cv2.matchTemplate(A, TEMPLATE, n),
            0.5,
        )
        for m, n in (("sqdiff", cv2.TM_SQDIFF), ("ccorr", cv2.TM_CCORR))
    ),
    ("integral", lambda a, _: v.integral(a), cv2.integral(A)[1:, 1:], 0),
    (
        "calc_hist",
        lambda a, b: v.calc_hist(a, 10, mask=b & 1),
        cv2.calcHist([A], [0], B & 1, [10], [0, 256]).ravel(),
        0,
    ),
    ("equalize_hist", lambda a, _: v.equalize_hist(a), cv2.equalizeHist(A), 0),
    ("clahe", lambda a, _: v.clahe(a, 2.5, (3, 4)), cv2.createCLAHE(2.5, (4, 3)).apply(A), 1),
    ("otsu", lambda a, _: v.otsu(a), cv2.threshold(A, 0, 1, cv2.THRESH_OTSU)[0], 0),
    ("mean_std_dev", lambda a, _: rk.stack(v.mean_std_dev(a)), np.ravel(cv2.meanStdDev(A)), 2**-8),
    ("pyr_down", lambda a, _: v.pyr_down(a), cv2.pyrDown(A), 0),
    ("pyr_up", lambda a, _: v.pyr_up(v.pyr_down(a)), pyr_up_of_down(A), 0),
    ("gaussian_pyramid", lambda a, _: v.gaussian_pyramid(a, 2)[2], cv2.pyrDown(cv2.pyrDown(A)), 0),
    (
        "laplacian_pyramid",
        lambda a, _: v.laplacian_pyramid(a, 2)[0],
        A - pyr_up_of_down(A).astype(int),
        0,
    ),
    (
        "laplacian_reconstruct",
        lambda _, b: v.laplacian_reconstruct(v.laplacian_pyramid(b, 2), u8),
        B,
        0,
    ),
    ("resize", lambda a, _: v.resize(a, (31, 77)), cv2.resize(A, (77, 31)), 1),
    ("warp_affine", lambda a, _: v.warp_affine(a, TURN), cv2.warpAffine(A, TURN, SIZE), 1),
    (
        "warp_perspective",
        lambda a, _: v.warp_perspective(a, TILT, (33, 70)),
        cv2.warpPerspective(A, TILT, (70, 33)),
        1,
    ),
    ("remap", lambda a, b: v.remap(a, *places(a, b)), cv2.remap(A, *MAPS, cv2.INTER_LINEAR), 1),
    ("canny", lambda a, _: v.canny(a, 60, 250), cv2.Canny(A, 60, 250), 0),
    (
        "canny_candidates",
        lambda a, _: v.canny_candidates(a, 60, 60)[0],
        cv2.Canny(A, 60, 60) > 0,
        0,
    ),
    (
        "hysteresis",
        lambda a, b: v.hysteresis(b > 150, a > 215),
        ndimage.binary_propagation((B > 150) & (A > 215), np.ones((3, 3)), B > 150),
        0,
    ),
    *(
        (
            "distance_transform",
            lambda _, b, m=m: v.distance_transform(b > 3, m),
            cv2.distanceTransform(np.uint8(B > 3), n, 3),
            most,
        )
        for m, n, most in (("l1", cv2.DIST_L1, 0), ("c", cv2.DIST_C, 0), ("l2", cv2.DIST_L2, 0.04))
    ),
    (
        "corner_harris",
        lambda a, _: v.corner_harris(a),
        (HARRIS := cv2.cornerHarris(A, 3, 3, 0.04) * (12 * 255.0) ** 4 / 2**20),
        np.abs(HARRIS).max() / 500,
    ),
    (
        "non_max_suppression",
        lambda _, b: v.non_max_suppression(b),
        ndimage.maximum_filter(B, footprint=np.arange(9).reshape(3, 3) != 4, mode="constant") < B,
        0,
    ),
    (
        "lbp",
        lambda a, _: v.lbp(a),
        sum(
            (ndimage.shift(A, np.negative(e), order=0, mode="nearest") >= A) << n
            for n, e in enumerate(RING)
        ),
        0,
    ),
    ("merge", v.merge, cv2.merge([A, B]), 0),
]
OF_COLOUR = [
    ("split", lambda c: v.split(c)[1], RGB[..., 1], 0),
    ("rgb_to_gray", v.rgb_to_gray, A, 1),
    ("rgb_to_ycrcb", v.rgb_to_ycrcb, cv2.cvtColor(RGB, cv2.COLOR_RGB2YCrCb), 1),
    ("ycrcb_to_rgb", v.ycrcb_to_rgb, cv2.cvtColor(RGB, cv2.COLOR_YCrCb2RGB), 1),
    ("rgb_to_yuv422", v.rgb_to_yuv422, yuyv(RGB), 1),
    ("rgb_to_hsv", v.rgb_to_hsv, cv2.cvtColor(RGB, cv2.COLOR_RGB2HSV), 1),
    (
        "in_range",
        lambda c: v.in_range(c, (90, 50, 0), (220, 200, 150)),
        cv2.inRange(RGB, (90, 50, 0), (220, 200, 150)),
        0,
    ),
    ("median_blur", v.median_blur, cv2.medianBlur(RGB, 3), 0),
    ("gaussian_blur", v.gaussian_blur, cv2.GaussianBlur(RGB, (3, 3), 0), 0),
    ("dilate", v.dilate, cv2.dilate(RGB, None), 0),
]
CASES = [(*each, (A, B)) for each in OF_GREY] + [(*each, (RGB,)) for each in OF_COLOUR]


@pytest.mark.parametrize(
    ("call", "expected", "most", "images"), [e[1:] for e in CASES], ids=[e[0] for e in CASES]
)
def test_a_function_gives_what_its_peer_does(call, expected, most, images):
    found = np.asarray(of(call, *images), float)
    assert found.shape == np.shape(expected)
    error = abs(found - expected)
    if call is v.rgb_to_hsv:
        error[..., 0] = np.minimum(error[..., 0], 180 - error[..., 0])
    assert error.max() <= most
    assert np.any(expected)


def test_min_max_loc_gives_the_first_of_each():
    least, most, at_least, at_most = cv2.minMaxLoc(B)
    found = of(v.min_max_loc, B)
    assert [each.tolist() for each in found] == [[least, *at_least], [most, *at_most]]


def test_fast_lists_opencvs_corners_and_fast_score_has_their_scores():
    peers = cv2.FastFeatureDetector_create(15).detect(A)
    found = of(lambda a: v.fast(a, 15), A)
    assert found.tolist() == [[*each.pt, each.response] for each in peers]
    assert (of(lambda a: v.fast_score(a, 15), A)[found[:, 1], found[:, 0]] == found[:, 2]).all()


def test_harris_finds_a_squares_corners():
    square = np.pad(np.full((12, 15), 200, np.uint8), 8)
    found = of(lambda a: v.harris(a, 1000), square)
    assert sorted(found[:, :2].tolist()) == [[8, 8], [8, 19], [22, 8], [22, 19]]


def test_connected_components_are_opencvs():
    found = of(lambda b: v.connected_components(b > 160), B)
    peers = cv2.connectedComponentsWithStats(np.uint8(B > 160))[2][1:]
    assert sorted(found.tolist()) == sorted(peers.tolist())


def test_hough_lines_finds_the_lines_that_were_drawn():
    edges = np.zeros((50, 60), np.uint8)
    edges[:, 17] = edges[31] = 1
    assert of(lambda e: v.hough_lines(e, 40, angles=36), edges).tolist() == [
        [17, 0, 50],
        [31, 90, 60],
    ]


def test_hog_cells_are_scikit_images_but_for_rounding_and_the_frames_edge():
    image = np.ascontiguousarray(data.camera()[100:164, 200:264])
    cells = of(v.hog_cells, image)
    peers = feature.hog(image, cells_per_block=(1, 1), block_norm="L1", feature_vector=False)
    shares = cells / cells.sum(-1, keepdims=True)
    assert abs(shares - peers[:, :, 0, 0])[1:-1, 1:-1].mean() < 0.01

    blocks = np.lib.stride_tricks.sliding_window_view(cells.astype(float), (2, 2), (0, 1))
    blocks = np.moveaxis(blocks, 2, -1).reshape(7, 7, 36)
    for most in (0.2, 1):
        blocks = (blocks / np.linalg.norm(blocks, axis=-1, keepdims=True)).clip(0, most)
    assert abs(of(lambda a: v.hog_features(v.hog_cells(a)), image)[:7, :7] - blocks).max() < 0.005


def test_optical_flow_pyr_lk_follows_a_shift():
    before = cv2.GaussianBlur(data.gravel()[:64, :80], (5, 5), 0)
    after = ndimage.shift(before, (-2.5, 4), order=1, mode="nearest")
    flow = of(v.optical_flow_pyr_lk, before, after)[12:-12, 12:-12]
    assert np.median(abs(flow - (4, -2.5))) < 0.15


def test_demosaic_is_nearer_the_scene_than_opencvs_bilinear_one():
    scene = np.ascontiguousarray(data.astronaut()[60:160, 150:270])
    for pattern in ("rggb", "bggr", "grbg", "gbrg"):
        channel = np.tile(np.reshape([*map("rgb".index, pattern)], (2, 2)), (50, 60))
        raw = np.take_along_axis(scene, channel[..., None], -1)[..., 0]
        found = of(lambda a, pattern=pattern: v.demosaic(a, pattern), raw)
        peer = cv2.cvtColor(raw, getattr(cv2, f"COLOR_Bayer{pattern.upper()}2RGB"))
        assert cv2.PSNR(found, scene) > cv2.PSNR(peer, scene) + 3


def test_correct_bad_pixels_mends_only_the_outliers():
    raw = np.full((9, 9), 100, np.uint8)
    raw[2, 3], raw[6, 6], raw[5, 1] = 255, 0, 110
    expected = np.where(raw == 110, 110, 100)
    assert (of(lambda a: v.correct_bad_pixels(a, 20), raw) == expected).all()


def test_the_arithmetic_works_on_buffers():
    @rk.kernel
    def tensors(a: Buffer[u8, "i", "j"], b: Buffer[u8, "i", "j"]):
        plain = v.add(a, b), v.subtract(a, b), v.multiply(a, b, 1 / 64), v.lut(a, CURVE)
        return *plain, v.convert_to(a, Fixed(8, 1), 0.5, -30), v.transpose(a, "j", "i")

    @rk.kernel
    def product(a: Buffer[u8, "i", "k"], b: Buffer[u8, "k", "j"]):
        return v.gemm(a, b, 5, over="k")

    plain = cv2.add(A, B), cv2.subtract(A, B), cv2.multiply(A, B, scale=1 / 64), CURVE[A]
    for found, expected in zip(
        tensors(A, B), (*plain, (A / 2 - 30).clip(-64, 63.5), A.T), strict=True
    ):
        assert np.array_equal(found, expected)
    assert np.array_equal(product(A, B.T), A.astype(int) @ B.T + 5)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda a: v.otsu(a * 4), r"in otsu\(\): this takes whole numbers in 0..255, not 0..1020"),
        (lambda a: v.calc_hist(a - 128), r"in calc_hist\(\): .*not -128..127"),
        (lambda a: v.clahe(a / 2), r"in clahe\(\): this takes whole numbers"),
        (lambda a: v.fast(v.merge(a, a, a)), r"in fast\(\): this takes one channel"),
        (lambda a: v.canny(v.merge(a, a, a), 1, 2), r"in canny\(\): this takes one channel"),
        (lambda a: v.warp_affine(a, np.eye(2, 3), interpolation="cubic"), "'cubic' is unknown"),
        (lambda a: v.match_template(a, A[:2, :2], "ccoeff"), "'ccoeff' is unknown"),
        (lambda a: v.threshold(a, 3, kind="otsu"), "'otsu' is unknown"),
        (lambda a: v.morphology(a, "shut"), "'shut' is unknown"),
        (lambda a: v.distance_transform(a, "l3"), "'l3' is unknown"),
        (lambda a: v.demosaic(a, "rgbg"), "'rgbg' is unknown"),
        (lambda a: v.threshold(a, v.otsu(a)), r"in threshold\(\): .*use previous_frame"),
    ],
)
def test_a_mistake_is_refused_at_the_line_that_called_the_library(function, cause):
    with pytest.raises(InputError, match=rf"test_vision_library.py:\d+: .*{cause}"):
        rk.kernel(function)(A)


TESTED_AS_CORES = {"accumulate_weighted", "background", "gamma_curve", "isp", "orb"}


def test_every_function_is_tested():
    text = Path(__file__).read_text()
    assert {name for name in v.__all__ if not re.search(rf"\bv\.{name}\b", text)} == TESTED_AS_CORES


def test_the_page_has_a_function_for_at_least_58_of_openvxs_61_kernels():
    page = (Path(__file__).parents[2] / "docs/vision.md").read_text()
    rows = re.findall(
        r"^\| `([A-Z_0-9x]+)` \| (.*) \|$", page.partition("## OpenVX")[2], re.MULTILINE
    )
    named = [re.findall(r"`(\w+)`", functions) for _, functions in rows]
    assert len(dict(rows)) == 61
    assert sum(not functions.startswith("None") for _, functions in rows) >= 58
    assert {name for each in named for name in each} <= {*v.__all__, *rk.__all__}
    assert [name for name in v.__all__ if f"`{name}" not in page] == []


def test_most_functions_are_under_25_lines():
    sources = (inspect.getsource(inspect.unwrap(getattr(v, name))) for name in v.__all__)
    lengths = [ast.parse(each).body[0].end_lineno for each in sources]
    assert np.mean(np.less(lengths, 25)) > 0.9
