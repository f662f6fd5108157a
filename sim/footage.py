"""Reads a run of frames, from pictures or from a video file."""

import itertools
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from rasterloom.gen.errors import InputError
from rasterloom.sim.images import (
    Array,
    ArrayOrFile,
    check_size,
    name_of,
    read_image,
    require_same_size,
    with_channels,
)

VIDEO_SUFFIXES = (".avi", ".gif", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".webm", ".y4m")
MOST_FRAMES, MOST_PIXELS = 100_000, 1 << 33


def is_video(source: ArrayOrFile) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in VIDEO_SUFFIXES


def read_footage(sources: Sequence[ArrayOrFile], *, bits: int | None) -> Array:
    """Grey frames of one size, shaped (count, height, width), in a temporary file."""
    frames = (
        frame for n, each in enumerate(sources) for frame in _frames(each, f"frame {n}", bits)
    )
    first_name, first = next(frames)
    with tempfile.TemporaryFile(prefix="rasterloom-") as file:
        for count, (name, frame) in enumerate(itertools.chain([(first_name, first)], frames), 1):
            require_same_size(frame, name, first, first_name)
            _check_length(name, count, *frame.shape[:2])
            file.write(with_channels(frame, 1).tobytes())
        file.flush()
        return np.memmap(file, np.uint8, "r", shape=(count, *first.shape[:2]))


def _check_length(name: str, count: int, height: int, width: int) -> None:
    if count > (most := min(MOST_FRAMES, MOST_PIXELS // (height * width))):
        raise InputError(
            f"{name} goes past {most:,} frames, the most at {width}x{height}; cut it into parts"
        )


def _frames(source: ArrayOrFile, role: str, bits: int | None) -> Iterator[tuple[str, Array]]:
    name = name_of(source, role)
    if not is_video(source):
        yield name, read_image(source, role, bits=bits)
        return
    if not Path(name).is_file():
        raise InputError(f"cannot read {name}: there is no such file")
    # OpenCV and FFmpeg would each print their own account of a bad file.
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    video = cv2.VideoCapture(str(Path(name).absolute()), cv2.CAP_FFMPEG)
    try:
        found, frame = video.read()
        if not found:
            raise InputError(f"{name} is empty, damaged or of an unknown codec; convert it to MP4")
        check_size(name, frame.shape[1], frame.shape[0])
        _check_length(name, int(video.get(cv2.CAP_PROP_FRAME_COUNT)), *frame.shape[:2])
        while found:
            yield name, frame[..., ::-1]
            found, frame = video.read()
    finally:
        video.release()
