"""Finds how the board lies from its pattern of pegs, and then measures each peg."""

import itertools
import math
from collections import deque

import numpy as np

from surgical_autonomy.perception.calibration.cloud import Cloud
from surgical_autonomy.perception.calibration.pattern import PegPattern, displacement, laid_on
from surgical_autonomy.perception.view import View
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import Array, Pose, length

_LOWEST_SHARE = 0.4
"""Rings may lie against the part of a peg that is below this share of its height."""
_MIN_VISIBLE_SHARE = 0.45
_MEASUREMENTS_KEPT = 7
_REVISITS_PER_FRAME = 2
_PIXELS_ACROSS = 14
_PIXELS_ACROSS_FOR_PATTERN = 4
_MAX_DISPLACEMENT = 0.02
"""No further than this may a peg have gone with the board. More calls for a calibration."""


class PegTracker:
    """Pegs stand still, so each frame measures only a few, and those not yet found."""

    def __init__(self, board: Board, search_radius: float) -> None:
        self._board = board
        self._reach = search_radius + board.peg_size.diameter / 2
        self._turns = itertools.cycle(board.pegs)
        self._history: dict[str, deque[Array]] = {}
        self._pattern = PegPattern(board)
        height = board.peg_size.height
        self._nominal = np.array([[*peg.at, height] for peg in board.pegs.values()])
        self._misses = len(board.pegs)
        self.scene_from_board = Pose(np.zeros(3), np.eye(3))
        """How the board is shifted and turned from where the profile has it."""
        self.tops: dict[str, Array] = {}
        self.places = self._nominal
        """The top of each of the board's pegs, found or not."""

    def update(self, view: View, grippers: list[Array]) -> None:
        if self._misses >= len(self._board.pegs):
            self._register(view)
        revisited = list(itertools.islice(self._turns, _REVISITS_PER_FRAME))
        room = self._board.ring_size.diameter + self._reach
        for name, expected in zip(self._board.pegs, self.places[:, :2], strict=True):
            # A gripper or its ring beside a peg would be taken for part of it.
            crowded = (length(gripper[:2] - expected) < room for gripper in grippers)
            if name in self.tops and (name not in revisited or any(crowded)):
                continue
            place = self._measure(view, expected)
            self._misses = self._misses + 1 if place is None else 0
            if place is not None:
                history = self._history.setdefault(name, deque(maxlen=_MEASUREMENTS_KEPT))
                history.append(place)
                self.tops[name] = np.append(np.median(history, axis=0), self._board.peg_size.height)
        self._place()

    def _register(self, view: View) -> None:
        """Of the ways in which a symmetric board fits, the true one moves it least."""
        size, camera = self._board.peg_size, view.board_from_camera.position
        across = size.diameter * view.frame.intrinsics.fx / length(camera)
        stride = max(1, int(across / _PIXELS_ACROSS_FOR_PATTERN))
        half = np.array(self._board.size) / 2 + _MAX_DISPLACEMENT / 2
        corners = itertools.product((-half[0], half[0]), (-half[1], half[1]), (0, size.height))
        cloud = Cloud.of(view, stride, np.array(list(corners)))
        poses = [each.plane_from_board for each in self._pattern.matches(cloud, camera, 1.2, 8)]
        pose = min(poses, key=lambda pose: displacement(pose, self._nominal), default=None)
        if pose and displacement(pose, self._nominal) < _MAX_DISPLACEMENT:
            self.scene_from_board, self.places = pose, pose.apply(self._nominal)
            self.tops.clear()
            self._history.clear()

    def _place(self) -> None:
        """Lay the board on the pegs that were found, and the other pegs on the board."""
        found = np.array([name in self.tops for name in self._board.pegs])
        tops = np.array([self.tops[name] for name in self._board.pegs if name in self.tops])
        if len(tops) >= max(self._pattern.least, 2):
            seen, filed = (each[:, :2] @ np.array([1, 1j]) for each in (tops, self._nominal[found]))
            self.scene_from_board = laid_on(seen, filed)
        self.places = self.scene_from_board.apply(self._nominal)
        self.places[found] = tops.reshape(-1, 3)

    def _measure(self, view: View, nominal: Array) -> Array | None:
        size, lens = self._board.peg_size, view.frame.intrinsics
        lowest, radius = _LOWEST_SHARE * size.height, size.diameter / 2
        middle = np.append(nominal, (lowest + size.height) / 2)
        depth = view.camera_from_board.apply(middle)[2]
        if depth < size.height + self._reach:
            return None
        half_box = np.array([self._reach, self._reach, (size.height - lowest) / 2])
        left, top, right, bottom = view.window(middle - half_box, middle + half_box)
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
