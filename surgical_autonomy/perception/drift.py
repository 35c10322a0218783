"""Notices that the camera or the board has moved since the calibration.

Only positive evidence counts: the pegs seen elsewhere, or their places seen empty. Arms and a
blocked view merely hide them.
"""

import itertools
import math

import numpy as np

from surgical_autonomy.perception.calibration.cloud import UNMOVED, Cloud
from surgical_autonomy.perception.calibration.pattern import PegPattern, displacement
from surgical_autonomy.perception.view import View
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import UP, Array, Pose, frame_with_z, length
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.values import CameraFrame

LIMIT = 0.0095
"""Half a millimetre under the promised 10 mm, for the measurement's own error."""

_PERIOD = 0.25
_LOOKS_TO_AGREE = 3
_MARGIN = 0.005
_PLANE_POINTS, _PLANE_TRIES, _PLANE_THICKNESS = 400, 40, 0.0015
_WIDE_POINTS = 40_000


class DriftMonitor:
    def __init__(self, board: Board, robot: Robot) -> None:
        self._board_from_camera = robot.camera.board_from_camera
        self._size = board.peg_size
        self._pattern = PegPattern(board)
        self._feet = np.array([[*peg.at, 0.0] for peg in board.pegs.values()])
        self._half = np.array(board.size) / 2
        low, high = self._feet.min(axis=0) - _MARGIN, self._feet.max(axis=0) + _MARGIN
        low[2], high[2] = 0, board.peg_size.height
        margin = np.array([LIMIT, LIMIT, 0])
        self._box = np.array(
            list(itertools.product(*zip(low - margin, high + margin, strict=True)))
        )
        self._random = np.random.default_rng(0)
        self._looked_at = -math.inf
        self._suspicions = 0
        self._finding: str | None = None
        self._first: Pose | None = None
        self._last = UNMOVED

    def check(self, frame: CameraFrame) -> str | None:
        """What has moved, for as long as it is out of place. Most frames are not looked at."""
        undecided = 0 < self._suspicions < _LOOKS_TO_AGREE
        if undecided or not 0 <= frame.time - self._looked_at < _PERIOD:
            self._looked_at = frame.time
            self._look(View(frame, self._board_from_camera))
        return self._finding if self._suspicions >= _LOOKS_TO_AGREE else None

    def locate(self, frame: CameraFrame) -> Pose | None:
        """The board's pose in the calibrated board frame, if its pegs can be found."""
        return self._locate(View(frame, self._board_from_camera))

    def _look(self, view: View) -> None:
        pose = self._locate(view)
        if pose is not None:
            moved = max(map(self.distance, [pose, (self._first or pose).inverse() @ pose]))
            if moved <= LIMIT:
                self._first, self._last = self._first or pose, pose
                self._suspicions = 0
                return
            extent = f"by {1000 * moved:.0f} mm"
        elif self._seen_empty(view):
            extent = "and the pegs are not where they were"
        else:
            if self._suspicions < _LOOKS_TO_AGREE:
                self._suspicions = 0
            return
        self._suspicions += 1
        self._finding = f"the camera or the board has moved {extent}: put it back, or calibrate"

    def distance(self, pose: Pose) -> float:
        """How far a pose shifts the board's centre, or turns its furthest peg if that is more."""
        turned = displacement(Pose(np.zeros(3), pose.rotation), self._feet)
        return max(length(pose.position), turned)

    def _locate(self, view: View) -> Pose | None:
        lens, box = view.frame.intrinsics, self._last.apply(self._box)
        nearest = float(view.camera_from_board.apply(box)[:, 2].min())
        if nearest <= 0:
            return None
        depth = length(self._board_from_camera.position)
        stride = max(1, int(self._size.diameter * lens.fx / depth / 2.5))
        wide = max(stride, round(math.sqrt(lens.width * lens.height / _WIDE_POINTS)))
        return self._search(Cloud.of(view, stride, box)) or self._search(Cloud.of(view, wide))

    def _search(self, cloud: Cloud) -> Pose | None:
        if len(cloud.points) < _PLANE_POINTS:
            return None
        plane = self._plane(cloud.points, self._board_from_camera.position)
        camera = plane.inverse().apply(self._board_from_camera.position)
        cloud = cloud.moved(plane.inverse())
        # The slack lets one false peg pass, so that it cannot outvote the true fit.
        matches = self._pattern.matches(cloud, camera, slack=1.2, tries=5)
        if not matches:
            return None
        pose = min((plane @ match.plane_from_board for match in matches), key=self.distance)
        # The plane may have been the table's, so the base is measured by itself.
        base = (pose.inverse() @ plane).apply(cloud.points)
        base = base[(np.abs(base[:, :2]) < self._half).all(axis=1)]
        base = base[base[:, 2] < self._size.height / 2]
        if len(base) < _PLANE_POINTS / 4:
            return None
        level = self._plane(base, pose.inverse().apply(self._board_from_camera.position))
        return pose @ level

    def _plane(self, points: Array, camera: Array) -> Pose:
        """A frame on the plane that holds most of the points. Open3D is too heavy to load here."""
        points = points[self._random.integers(len(points), size=_PLANE_POINTS)]
        a, b, c = points[: 3 * _PLANE_TRIES].reshape(3, -1, 3)
        normals = np.cross(b - a, c - a)
        thickness = _PLANE_THICKNESS * np.linalg.norm(normals, axis=1) + 1e-18
        gaps = np.abs(points @ normals.T - np.sum(a * normals, axis=1)) / thickness
        gaps[:, ~normals.any(axis=1)] = 1
        inliers = points[gaps[:, np.minimum(gaps, 1).sum(axis=0).argmin()] <= 1]
        centre = inliers.mean(axis=0)
        normal = np.linalg.eigh((inliers - centre).T @ (inliers - centre))[1][:, 0]
        normal *= math.copysign(1, normal @ (camera - centre))
        return Pose((centre @ normal) * normal, frame_with_z(normal))

    def _seen_empty(self, view: View) -> bool:
        """Whether the camera sees straight through the places of most pegs."""
        middles = self._last.apply(self._feet + 0.7 * self._size.height * UP)
        behind = -self._size.diameter
        return view.share_in_plain_view(middles, behind) > 0.6
