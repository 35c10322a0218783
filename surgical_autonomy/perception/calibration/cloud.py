"""Frames as coloured point clouds."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from surgical_autonomy.perception.view import Indices, View
from surgical_autonomy.task.geometry import Array, Pose
from surgical_autonomy.task.values import CameraFrame

UNMOVED = Pose(np.zeros(3), np.eye(3))
"""As a view's pose, this leaves its points in the camera's frame."""


class Cloud(NamedTuple):
    points: Array
    colours: Array

    @classmethod
    def of(cls, view: View, stride: int = 1, around: Array | None = None) -> "Cloud":
        """From every `stride`th pixel of the image, or of the part that shows `around`."""
        low, high = np.zeros(2, int), np.array(view.frame.intrinsics[:2])
        if around is not None:
            pixels = view.pixels_of(around)
            low, high = np.maximum(pixels.min(axis=0), low), np.minimum(pixels.max(axis=0), high)
        grid = np.meshgrid(np.arange(low[0], high[0], stride), np.arange(low[1], high[1], stride))
        return cls.at(view, grid[0].ravel(), grid[1].ravel())

    @classmethod
    def at(cls, view: View, columns: Indices, rows: Indices) -> "Cloud":
        read = view.depth_at(columns, rows) > 0
        columns, rows = columns[read], rows[read]
        return cls(view.points_at(columns, rows), view.frame.colour[rows, columns].astype(float))

    def where(self, chosen: Indices) -> "Cloud":
        return Cloud(self.points[chosen], self.colours[chosen])

    def moved(self, pose: Pose) -> "Cloud":
        return Cloud(pose.apply(self.points), self.colours)


def averaged(frames: Sequence[CameraFrame]) -> CameraFrame:
    """One frame of a still scene, with less noise and finer than whole millimetres."""
    columns, rows = np.meshgrid(*map(np.arange, frames[0].depth.shape[::-1]))
    depths = np.array(
        [View(frame, UNMOVED).depth_at(columns, rows) for frame in frames], np.float32
    )
    depths[depths <= 0] = np.nan
    counts = np.isfinite(depths).sum(axis=0)
    middle = np.take_along_axis(np.sort(depths, axis=0), counts[None] // 2, axis=0)
    # At an edge the readings jump between two surfaces, and their mean would lie on neither.
    near = np.abs(depths - middle) < 0.01 * middle
    depth = np.where(near, depths, 0).sum(axis=0) / np.maximum(near.sum(axis=0), 1)
    depth[2 * near.sum(axis=0) < len(frames)] = 0
    colour = np.mean([frame.colour for frame in frames], axis=0, dtype=np.float32)
    return replace(frames[-1], colour=np.rint(colour).astype(np.uint8), depth=depth.astype("f4"))
