"""Finds the board in the camera's point cloud, with no guess of where the camera stands."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import open3d

from surgical_autonomy.perception.calibration.cloud import UNMOVED, Cloud
from surgical_autonomy.perception.calibration.errors import PoorFitError
from surgical_autonomy.perception.calibration.pattern import LOWEST_SHARE, Match, PegPattern
from surgical_autonomy.perception.view import View
from surgical_autonomy.task.board import Board, PegSize
from surgical_autonomy.task.geometry import UP, Array, Pose, frame_with_z, length, unit_circle
from surgical_autonomy.task.values import CameraFrame

MAX_PEG_RESIDUAL = 0.0025
MAX_HEIGHT_ERROR = 0.0025
MAX_UNEVENNESS = 0.0015
MAX_RANGE = 0.8

_PLANES = 6
_PLANE_POINTS = 20_000
_PLANE_THICKNESS = 0.0015
_EDGE = 0.003
_PEG_SKIN = 0.003
_MIN_PEG_POINTS = 12
_COLOUR_SLACK = 0.4
_registration = open3d.pipelines.registration


@dataclass(frozen=True)
class BoardFit:
    board_from_camera: Pose
    peg_offsets: dict[str, Array]
    """From each visible peg's place in the board file to where it stands, as x and y."""
    unevenness: float
    """The scatter of the base's points about its plane."""
    ambiguous: bool
    """Whether the board looks the same when turned, so that the expected camera pose decided."""

    @property
    def residual(self) -> float:
        return math.sqrt(np.mean([offset @ offset for offset in self.peg_offsets.values()]))


def find_board(frame: CameraFrame, board: Board, expected: Pose) -> BoardFit:
    """`expected` is the profile's camera pose. It only chooses among fits that look alike."""
    cloud = Cloud.of(View(frame, UNMOVED))
    cloud = cloud.where(np.flatnonzero(cloud.points[:, 2] < MAX_RANGE))
    pattern, matches = PegPattern(board), list[Match]()
    for plane in _planes(cloud.points):
        above, camera = cloud.moved(plane.inverse()), plane.inverse().position
        found = [
            Match(plane @ match.plane_from_board, match.score)
            for match in pattern.matches(above, camera, _COLOUR_SLACK, tries=40)
        ]
        if found and (not matches or found[0].score > matches[0].score + _COLOUR_SLACK):
            matches = found
    if not matches:
        raise PoorFitError(
            f"the board was not found: at least {pattern.least} of its {len(board.pegs)} pegs must "
            f"show in the depth image, beyond the camera's nearest range and within {MAX_RANGE} m; "
            "move the arms aside, and check the board file's sizes"
        )
    poses = [match.plane_from_board.inverse() for match in matches]
    pose = max(poses, key=lambda pose: float(np.trace(pose.rotation @ expected.rotation.T)))
    pose = _register(cloud.points, board, pose)
    return _judge(pose.apply(cloud.points), board, pose, ambiguous=len(matches) > 1)


def _planes(points: Array) -> Iterator[Pose]:
    """Frames on the largest planes, with z toward the camera. The table is usually the first."""
    open3d.utility.random.seed(0)
    rest = _open3d_cloud(points[:: len(points) // _PLANE_POINTS + 1])
    for _ in range(_PLANES):
        if len(rest.points) < 100:
            return
        plane = rest.segment_plane(_PLANE_THICKNESS, 3, 300)[0]
        *normal, height = plane * math.copysign(1, plane[3])
        yield Pose(-height * np.array(normal), frame_with_z(np.array(normal)))
        gaps = np.abs(np.asarray(rest.points) @ normal + height)
        rest = rest.select_by_index(np.flatnonzero(gaps > 2 * _PLANE_THICKNESS))


def _register(points: Array, board: Board, pose: Pose) -> Pose:
    """Refine the camera's pose by fitting the points to the base and to the pegs' upper parts."""
    base = _base(pose.apply(points), board)
    pose = Pose(pose.position - np.median(base[:, 2]) * UP, pose.rotation)
    model = _model(board)
    for reach in (0.003, 0.0015):
        seen = pose.apply(points)
        base = _base(seen, board)
        pegs = [_near_peg(seen, peg.at, board.peg_size) for peg in board.pegs.values()]
        chosen = np.concatenate([base[:: len(base) // _PLANE_POINTS + 1], *pegs])
        matrix = _registration.registration_icp(
            _open3d_cloud(chosen),
            model,
            reach,
            estimation_method=_registration.TransformationEstimationPointToPlane(
                _registration.TukeyLoss(reach)
            ),
            criteria=_registration.ICPConvergenceCriteria(max_iteration=12),
        ).transformation
        pose = Pose(matrix[:3, 3], matrix[:3, :3]) @ pose
    return pose


def _model(board: Board) -> Any:
    """The base and the pegs' sides. The tops are left out, since the pegs' height is checked."""
    size, around = board.peg_size, unit_circle(48)
    x, y = np.meshgrid(*(np.arange(-side / 2, side / 2, 0.001) for side in board.size))
    points = [np.column_stack([x.ravel(), y.ravel(), np.zeros(x.size)])]
    normals = [np.tile(UP, (x.size, 1))]
    for peg in board.pegs.values():
        for z in np.arange(LOWEST_SHARE * size.height, size.height, 0.0005):
            points.append(size.diameter / 2 * around + np.array([*peg.at, z]))
            normals.append(around)
    model = _open3d_cloud(np.concatenate(points))
    model.normals = open3d.utility.Vector3dVector(np.concatenate(normals))
    return model


def _judge(points: Array, board: Board, pose: Pose, *, ambiguous: bool) -> BoardFit:
    size = board.peg_size
    unevenness = 1.48 * float(np.median(np.abs(_base(points, board)[:, 2])))
    if unevenness > MAX_UNEVENNESS:
        raise PoorFitError(
            f"the base's depth scatters by {1000 * unevenness:.1f} mm, over the limit of "
            f"{1000 * MAX_UNEVENNESS:g} mm: bring the camera nearer, or use a matt, flat board"
        )
    offsets, heights = {}, []
    for name, peg in board.pegs.items():
        if len(side := _near_peg(points, peg.at, size)) >= _MIN_PEG_POINTS:
            offsets[name] = _axis(side[:, :2] - peg.at, size.diameter / 2)
            column = points[
                np.hypot(*(points[:, :2] - peg.at - offsets[name]).T) < size.diameter / 2
            ]
            heights.append(np.quantile(column[:, 2], 0.9) if len(column) else 0)
    if missing := [name for name in board.pegs if name not in offsets]:
        raise PoorFitError(
            f"no peg shows at the place of {', '.join(missing)}: move the arms aside, bring the "
            "whole board into view, and check the board file"
        )
    worst = max(offsets, key=lambda name: length(offsets[name]))
    if length(offsets[worst]) > MAX_PEG_RESIDUAL:
        raise PoorFitError(
            f"peg {worst} stands {1000 * length(offsets[worst]):.1f} mm from its place in the "
            f"board file, over the limit of {1000 * MAX_PEG_RESIDUAL:g} mm: measure the board"
        )
    if abs((height := float(np.median(heights))) - size.height) > MAX_HEIGHT_ERROR:
        raise PoorFitError(
            f"the pegs are {1000 * height:.0f} mm tall, but the board file says "
            f"{1000 * size.height:g} mm: correct its peg_size"
        )
    return BoardFit(pose, offsets, unevenness, ambiguous)


def _axis(points: Array, radius: float) -> Array:
    """The centre of a circle of known radius. False depths at the edges count for little."""
    from scipy.optimize import least_squares

    def gaps(centre: Array) -> Array:
        return np.asarray(np.hypot(*(points - centre).T) - radius)

    return np.asarray(least_squares(gaps, np.zeros(2), loss="cauchy", f_scale=radius / 4).x)


def _base(points: Array, board: Board) -> Array:
    inside = (np.abs(points[:, :2]) < np.array(board.size) / 2 - _EDGE).all(axis=1)
    return np.asarray(points[inside & (points[:, 2] < LOWEST_SHARE * board.peg_size.height)])


def _near_peg(points: Array, at: tuple[float, float], size: PegSize) -> Array:
    """The points on or near a peg's side, above any ring and below the top."""
    points = points[
        (points[:, 2] > LOWEST_SHARE * size.height) & (points[:, 2] < size.height - 0.0015)
    ]
    return np.asarray(points[np.hypot(*(points[:, :2] - at).T) < size.diameter / 2 + _PEG_SKIN])


def _open3d_cloud(points: Array) -> Any:
    return open3d.geometry.PointCloud(open3d.utility.Vector3dVector(np.array(points, float)))
