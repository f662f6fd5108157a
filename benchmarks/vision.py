"""Measures the vision library's cores, and draws their gallery with the Verilog."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np
from skimage import data

import rasterloom
from benchmarks import matches
from benchmarks.ledger import Figure, routed
from benchmarks.record import FULL_HD, ROOT, simulated, workspace
from rasterloom.gen.atomic import write_files
from rasterloom.sim.formats.images import encode_image

VGA = "--width 640 --height 480"
ROUTED = {
    **dict.fromkeys(("histogram", "equalize", "otsu", "integral", "clahe", "fast"), FULL_HD),
    **dict.fromkeys(("resize", "warp", "canny", "components", "distance", "background"), FULL_HD),
    "isp": f"{FULL_HD} --bits 12",
    "orb": VGA,
    "hough": VGA,
    "examples/camera.py:camera": FULL_HD,
}
# Vitis Vision's function, our design, and its published LUTs, block RAMs and multipliers.
VITIS = {
    "Bilinear resize": ("resize", 1340, 2, 8),
    "Histogram": ("histogram", 240, 2, 0),
    "Integral image": ("integral", 378, 4, 0),
    "Equalisation": ("equalize", 1807, 4, 5),
    "Otsu": ("otsu", 3353, 8, 49),
    "Canny up to suppression": ("canny --hysteresis false", 2626, 22, 2),
    "Canny with its tracing": ("canny", 2626 + 15764, 22 + 84, 2 + 3),
    "Harris": ("benchmarks/vision_kernels.py:harris", 5695, 45, 10),
    "Median 3x3": ("benchmarks/vision_kernels.py:median", 1197, 3, 0),
    "FAST, 8 pixels a clock": ("fast --unroll 8", 20437, 10, 0),
    "ISP, 4 pixels a clock": ("isp --unroll 4 --bits 12", 19254, 19, 88),
}
_PICTURES = ("camera", "astronaut", "brick", "coffee", "rocket")
_RED, _WIDTH = (255, 40, 40), 240


def _inputs() -> dict[str, Any]:
    """Pictures that come with scikit-image, and that are in the public domain."""
    photo, colour = data.camera()[40:400:], data.astronaut()[:360]
    light = (colour / 255) ** 2.2 * (0.35, 0.6, 0.25)
    channel = np.array([[0, 1], [1, 2]])[*np.indices(light.shape[:2]) % 2]
    video = np.array([photo] * 3)
    video[-1, 60:200, 330:470] = data.camera()[60:200, 160:300]
    return {
        "photo.png": photo,
        "dull.png": photo // 3 + 60,
        "coins.png": data.coins(),
        "mask.png": cv2.medianBlur(np.uint8(255 * (data.coins() > 120)), 7),
        "edges.png": cv2.Canny(photo, 300, 600),
        "raw.png": np.uint8(255 * np.take_along_axis(light, channel[..., None], -1)[..., 0]),
        "video.npy": video,
        "turn.npy": cv2.getRotationMatrix2D((256, 180), 25, 0.9),
    }


def _bars(counts: Any, _: Any) -> Any:
    return np.uint8(255 * (np.linspace(counts.max(), 0, 170)[:, None] >= counts))


def _stretched(values: Any, _: Any) -> Any:
    return np.uint8(255 * (values / values.max()))


def _marked(draw: Callable[[Any, Any], object]) -> Callable[[Any, Any], Any]:
    def picture(items: Any, image: Any) -> Any:
        canvas = np.dstack([image] * 3)
        for item in items:
            draw(canvas, item)
        return canvas

    return picture


def _feature(canvas: Any, item: Any) -> None:
    centre, radius, angle = item[:2] / 4, 8 * 1.3 ** item[2], np.radians(item[4] / 4)
    tip = centre + radius * np.array([np.cos(angle), np.sin(angle)])
    cv2.circle(canvas, centre.astype(int), int(radius), _RED, 1, cv2.LINE_AA)
    cv2.line(canvas, centre.astype(int), tip.astype(int), _RED, 1, cv2.LINE_AA)


def _line(canvas: Any, item: Any) -> None:
    normal = np.exp(1j * np.radians(item[1] / 256))
    ends = ((item[0] + 1j * far) * normal for far in (-999, 999))
    start, end = ((round(each.real), round(each.imag)) for each in ends)
    cv2.line(canvas, start, end, _RED, 2, cv2.LINE_AA)


# The words after `rasterloom run`, and how the result becomes a picture, if it is none.
GALLERY: dict[str, Callable[[Any, Any], Any] | None] = {
    "resize photo.png --size 300x140": None,
    "warp photo.png --matrix turn.npy": None,
    "histogram photo.png": _bars,
    "equalize dull.png": None,
    "otsu coins.png": None,
    "integral photo.png": _stretched,
    "clahe photo.png --grid 8x8 --clip 4": None,
    "canny photo.png --low 80 --high 300": None,
    "fast photo.png --threshold 50": _marked(lambda on, e: cv2.circle(on, e[:2], 4, _RED, 2)),
    "orb photo.png --features 80": _marked(_feature),
    "components mask.png": _marked(lambda on, e: cv2.rectangle(on, e[:4], _RED, 2)),
    "hough edges.png --threshold 60": _marked(_line),
    "distance mask.png": _stretched,
    "background video.npy": None,
    "isp raw.png": None,
}


def drawn(words: str) -> dict[str, Any]:
    (core, file, *_), inputs = words.split(), _inputs()
    with workspace() as work:
        write_files({work / n: encode_image(e, n[n.index(".") :]) for n, e in inputs.items()})
        ran = simulated(f"{words} -o o.npy", cwd=work)
        last = max(each for each in work.glob("o*.npy") if not each.stem[2:3].isalpha())
        found = np.load(last)
    picture = draw(found, inputs[file]) if (draw := GALLERY[words]) else found
    size = _WIDTH, round(_WIDTH * picture.shape[0] / picture.shape[1])
    small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    write_files({ROOT / f"docs/gallery/{core}.jpg": encode_image(small, ".jpg")})
    return {"command": f"rasterloom run {words}", "cycles": ran.answer["cycles"]}


def matched(picture: str) -> dict[str, Any]:
    image = getattr(data, picture)()
    grey = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)

    def ours(each: Any) -> Any:
        return rasterloom.run("orb", each, backend="model").arrays["features"]

    return {"ours": matches.turned(ours, grey), "opencv": matches.turned(matches.opencvs, grey)}


FIGURES = (
    *(Figure("orb", each, partial(matched, each)) for each in _PICTURES),
    *(routed("routed", core, f"{core} {flags}") for core, flags in ROUTED.items()),
    *(
        routed("vitis", name, f"{design} {FULL_HD} --target xczu3eg")
        for name, (design, *_) in VITIS.items()
    ),
    *(Figure("gallery", each.split()[0], partial(drawn, each)) for each in GALLERY),
)
