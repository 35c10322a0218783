"""Takes a lens's distortion out of a frame, so that perception sees a pinhole camera."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.task.values import CameraFrame, Intrinsics


def rectified(frame: CameraFrame) -> CameraFrame:
    lens = frame.intrinsics
    fits = frame.colour.shape[:2] == frame.depth.shape == (lens.height, lens.width)
    # Perception refuses a frame whose sizes differ, and says why.
    if not (lens.distortion and fits):
        return frame
    return _remapped(frame, _rectifying(lens), lens._replace(distortion=()))


def distorted(frame: CameraFrame, coefficients: tuple[float, ...]) -> CameraFrame:
    """What a lens with that distortion would have shown, for emulations."""
    lens = frame.intrinsics._replace(distortion=coefficients)
    return _remapped(frame, _distorting(lens), lens)


def _remapped(frame: CameraFrame, sources: Any, lens: Intrinsics) -> CameraFrame:
    """Each pixel is taken from one source: blending would invent depths at edges."""
    images: list[Any] = [
        cv2.remap(image, sources[0], sources[1], cv2.INTER_NEAREST)
        for image in (frame.colour, frame.depth)
    ]
    return replace(frame, colour=images[0], depth=images[1], intrinsics=lens)


def camera_matrix(lens: Intrinsics) -> NDArray[np.float64]:
    return np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]], float)


@lru_cache(maxsize=1)
def _rectifying(lens: Intrinsics) -> Any:
    matrix, coefficients = camera_matrix(lens), np.array(lens.distortion)
    return cv2.initUndistortRectifyMap(
        matrix, coefficients, np.eye(3), matrix, lens[:2], cv2.CV_32FC1
    )


@lru_cache(maxsize=1)
def _distorting(lens: Intrinsics) -> Any:
    matrix, coefficients = camera_matrix(lens), np.array(lens.distortion)
    return cv2.initInverseRectificationMap(
        matrix, coefficients, np.eye(3), matrix, lens[:2], cv2.CV_32FC1
    )
