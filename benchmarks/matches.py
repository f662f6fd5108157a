"""Scores a detector of features by how many it matches between a picture and a turned copy."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

_DEGREES, _PIXELS = 30, 3


def opencvs(image: Any, features: int = 500) -> Any:
    """Its ORB's features in the columns that ours have. Only places and descriptors are filled."""
    points, descriptors = cv2.ORB.create(features).detectAndCompute(image, None)
    places = np.array([(*each.pt, 0, 0, 0) for each in points])
    return np.hstack([places, np.asarray(descriptors).view("<u4")])


def turned(detect: Callable[[Any], Any], image: Any) -> dict[str, int]:
    height, width = image.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), _DEGREES, 1)
    first, second = map(detect, (image, cv2.warpAffine(image, turn, (width, height))))
    codes = [np.ascontiguousarray(each[:, 5:], "<u4").view(np.uint8) for each in (first, second)]
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(codes[0], codes[1])
    errors = (turn @ [*first[e.queryIdx, :2], 1] - second[e.trainIdx, :2] for e in pairs)
    correct = sum(float(np.hypot(*each)) < _PIXELS for each in errors)
    return {"features": len(first), "matches": len(pairs), "correct": correct}
