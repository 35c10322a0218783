"""Finds each peg in the depth image, near its place in the board file."""

import itertools
import math
from collections import deque

import numpy as np

from surgical_autonomy.perception.view import View
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import Array, length

_LOWEST_SHARE = 0.4
"""Rings may lie against the part of a peg that is below this share of its height."""
_MIN_VISIBLE_SHARE = 0.5
_MEASUREMENTS_KEPT = 7
_REVISITS_PER_FRAME = 2
_PIXELS_ACROSS = 14


class PegTracker:
    """Pegs stand still, so each frame measures only a few, and those not yet found."""

    def __init__(self, board: Board, search_radius: float) -> None:
        self._board = board
        self._reach = search_radius + board.peg_size.diameter / 2
        self._turns = itertools.cycle(board.pegs)
        self._history: dict[str, deque[Array]] = {}
        self._nominal = {name: np.array(peg.at) for name, peg in board.pegs.items()}
        self.tops: dict[str, Array] = {}

    def update(self, view: View, grippers: list[Array]) -> None:
        revisited = list(itertools.islice(self._turns, _REVISITS_PER_FRAME))
        height = self._board.peg_size.height
        for name, nominal in self._nominal.items():
            # A gripper or its ring beside a peg would be taken for part of it.
            crowded = (
                length(gripper[:2] - nominal) < self._board.ring_size.diameter + self._reach
                for gripper in grippers
            )
            if name in self.tops and (name not in revisited or any(crowded)):
                continue
            if (place := self._measure(view, nominal)) is not None:
                history = self._history.setdefault(name, deque(maxlen=_MEASUREMENTS_KEPT))
                history.append(place)
                self.tops[name] = np.append(np.median(history, axis=0), height)

    def without_pegs(self, points: Array) -> Array:
        """The points that are not on a peg, which may have the colour of a ring."""
        size = self._board.peg_size
        places = np.array([self.tops.get(name, at)[:2] for name, at in self._nominal.items()])
        squared = (points[:, :1] - places[:, 0]) ** 2 + (points[:, 1:2] - places[:, 1]) ** 2
        beside = squared.min(axis=1) > (size.diameter / 2 + 0.001) ** 2
        return np.asarray(points[beside | (points[:, 2] > size.height + 0.0015)])

    def _measure(self, view: View, nominal: Array) -> Array | None:
        size, lens = self._board.peg_size, view.frame.intrinsics
        lowest, radius = _LOWEST_SHARE * size.height, size.diameter / 2
        middle = np.append(nominal, (lowest + size.height) / 2)
        depth = view.camera_from_board.apply(middle)[2]
        if depth < size.height + self._reach:
            return None
        half_box = np.array([self._reach, self._reach, (size.height - lowest) / 2])
        corners = view.pixels_of(middle + half_box * list(itertools.product((-1, 1), repeat=3)))
        left, top = np.maximum(corners.min(axis=0), 0)
        right, bottom = np.minimum(corners.max(axis=0) + 1, lens[:2])
        stride = max(1, round(size.diameter * lens.fx / depth / _PIXELS_ACROSS))
        columns, rows = np.meshgrid(np.arange(left, right, stride), np.arange(top, bottom, stride))
        points = view.points_at(columns.ravel(), rows.ravel())
        points = points[(points[:, 2] > lowest) & (points[:, 2] < size.height + 0.001), :2]
        points = points[np.hypot(*(points - nominal).T) < self._reach]

        to_camera = view.board_from_camera.position - middle
        to_camera /= length(to_camera)
        side_per_sine = size.diameter * (size.height - lowest)
        area = side_per_sine * length(to_camera[:2]) + math.pi * radius**2 * to_camera[2]
        if len(points) < _MIN_VISIBLE_SHARE * area * lens.fx * lens.fy / (depth * stride) ** 2:
            return None
        points = points[np.hypot(*(points - np.median(points, axis=0)).T) < 2 * radius]
        # Points on the side are on average π/4 of the radius nearer to the camera than the axis.
        offset = math.pi / 4 * radius * side_per_sine / area * to_camera[:2]
        return points.mean(axis=0) - offset if len(points) else None
