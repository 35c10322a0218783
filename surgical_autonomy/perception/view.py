"""One camera frame as points in the board frame."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Array, Pose
from surgical_autonomy.task.values import CameraFrame

Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


class View:
    def __init__(self, frame: CameraFrame, board_from_camera: Pose) -> None:
        lens = frame.intrinsics
        sizes = [frame.colour.shape[1::-1], frame.depth.shape[::-1], (lens.width, lens.height)]
        if len(set(sizes)) > 1:
            raise InputError(
                "colour is {}x{}, depth {}x{} and the camera info {}x{}: ".format(*sum(sizes, ()))
                + "use depth aligned to colour (align_depth.enable:=true on a RealSense)"
            )
        if not (lens.fx > 0 and lens.fy > 0):
            raise InputError("the camera info has no focal length: calibrate the camera")
        self.frame = frame
        self.board_from_camera = board_from_camera
        self.camera_from_board = board_from_camera.inverse()

    def depth_at(self, columns: Indices, rows: Indices) -> Array:
        """Depth in metres, with 0 where there is no reading."""
        depth = self.frame.depth[rows, columns]
        return depth * 0.001 if depth.dtype == np.uint16 else np.where(np.isfinite(depth), depth, 0)

    def points_at(self, columns: Indices, rows: Indices) -> Array:
        """The points seen at those pixels that have a depth."""
        lens, depth = self.frame.intrinsics, self.depth_at(columns, rows)
        x, y = (columns - lens.cx) / lens.fx * depth, (rows - lens.cy) / lens.fy * depth
        # NumPy is several times quicker on three long rows than on many short ones.
        pose, seen = self.board_from_camera, np.array([x, y, depth]).compress(depth > 0, 1)
        return np.asarray((pose.rotation @ seen + pose.position[:, None]).T)

    def pixels_of(self, points: Array) -> Indices:
        """The (column, row) of points, which may be outside the image."""
        pixels = self.frame.intrinsics.project(self.camera_from_board.apply(points))
        return np.asarray(np.rint(pixels), int)

    def contains(self, pixels: Indices, border: int = 0) -> Mask:
        (columns, rows), (width, height) = pixels.T, self.frame.intrinsics[:2]
        inside = (columns >= border) & (columns < width - border)
        return np.asarray(inside & (rows >= border) & (rows < height - border))

    def window(self, low: Array, high: Array) -> tuple[int, int, int, int]:
        """The left, top, right and bottom of the part of the image that shows a box."""
        corners = np.array(list(itertools.product(*zip(low, high, strict=True))))
        size = self.frame.intrinsics[:2]
        if self.camera_from_board.apply(corners)[:, 2].min() <= 0:
            return 0, 0, *size
        pixels = self.pixels_of(corners)
        bounds = np.clip([pixels.min(axis=0), pixels.max(axis=0) + 1], 0, size)
        left, top, right, bottom = bounds.ravel().tolist()
        return left, top, right, bottom

    def share_in_plain_view(self, points: Array, tolerance: float) -> float:
        """The share of points that are in the image with nothing in front of them."""
        pixels = self.pixels_of(points)
        inside = self.contains(pixels)
        depths = self.camera_from_board.apply(points[inside])[:, 2]
        return int(np.sum(self.depth_at(*pixels[inside].T) > depths - tolerance)) / len(points)
