"""Fits a ring of known size to points on the visible part of its surface."""

import math

import cv2
import numpy as np

from surgical_autonomy.task.board import RingSize
from surgical_autonomy.task.geometry import UP, Array, Pose, frame_with_z, unit

_MIN_POINTS = 25
_MAX_POINTS = 500
_ITERATIONS = 10
_CONVERGED = 1.5e-4
_SECTORS = 24
_MIN_SECTORS_SEEN = 8
_MIN_INLIER_SHARE = 0.65
_CLEAN_SHARE = 0.9
_DEPTH_NOISE = 0.001
_DAMPING = np.diag([0.5, 0.5, 0.5, 2, 2])
"""In points. What a short arc leaves open stays as it was guessed."""


def fit_ring(
    points: Array, size: RingSize, camera_position: Array, guess: Pose | None = None
) -> Pose | None:
    """The ring's pose with its normal upward, or None if the points don't show enough of one."""
    if len(points) < _MIN_POINTS:
        return None
    points = points[:: len(points) // _MAX_POINTS + 1]
    if guess is not None:
        return _settle(guess, points, size, camera_position)
    middle = np.median(points, axis=0)
    near = points[np.linalg.norm(points - middle, axis=1) < size.diameter]
    if len(near) < _MIN_POINTS:
        return None
    near_line = near + math.pi / 8 * size.section * unit(middle - camera_position)
    for normal in (_normal(near_line), UP):
        if pose := _settle(_circle(near_line, normal), near, size, camera_position):
            return pose
    return None


def lies_flat(points: Array, size: RingSize) -> bool:
    """A quick and strict test: whether nearly all the points are on most of one level ring."""
    local = points - _circle(points, UP).position
    on_ring = np.hypot(np.hypot(local[:, 0], local[:, 1]) - size.radius, local[:, 2])
    near = on_ring < size.section / 2 + _DEPTH_NOISE
    return bool(near.mean() > _CLEAN_SHARE) and _sectors_seen(local[near]) > _SECTORS / 2


def _sectors_seen(local: Array) -> int:
    sectors = np.arctan2(local[:, 1], local[:, 0]) / math.tau * _SECTORS % _SECTORS
    return int(np.count_nonzero(np.bincount(sectors.astype(int)) > 1))


def _normal(points: Array) -> Array:
    centred = points - points.mean(axis=0)
    return np.asarray(np.linalg.eigh(centred.T @ centred)[1][:, 0])


def _circle(points: Array, normal: Array) -> Pose:
    """The algebraic circle fit, in a plane of that normal."""
    mean, rotation = points.mean(axis=0), frame_with_z(normal)
    flat = (points - mean) @ rotation[:, :2]
    centre = np.linalg.lstsq(2 * flat.T @ flat, flat.T @ (flat**2).sum(axis=1), rcond=None)[0]
    return Pose(mean + rotation[:, :2] @ centre, rotation)


def _settle(start: Pose, points: Array, size: RingSize, camera_position: Array) -> Pose | None:
    pose, moved, reach = start, np.zeros(5), size.section / 2 + _DEPTH_NOISE
    for _ in range(_ITERATIONS):
        local = (points - pose.position) @ pose.rotation
        toward = unit(camera_position - pose.position) @ pose.rotation
        jacobian, residuals = _linearise(local, toward, size)
        gaps = np.hypot(*residuals.reshape(2, -1))
        weighted = jacobian * np.tile(1 / (1 + (gaps / reach) ** 4), 2)
        step = np.linalg.solve(
            weighted @ jacobian.T + _DAMPING, weighted @ residuals - _DAMPING @ moved
        )
        moved += step
        tilt = cv2.Rodrigues(np.array([step[3], step[4], 0.0]) / size.radius)[0]
        pose = pose @ Pose(step[:3], np.asarray(tilt, float))
        if np.abs(step).max() < _CONVERGED:
            break
    inliers = local[gaps < reach]
    if len(inliers) < _MIN_INLIER_SHARE * len(points) or _sectors_seen(inliers) < _MIN_SECTORS_SEEN:
        return None
    normal = pose.rotation[:, 2]
    return Pose(pose.position, frame_with_z(normal if normal @ UP >= 0 else -normal))


def _linearise(local: Array, toward_camera: Array, size: RingSize) -> tuple[Array, Array]:
    """Each point's outward, then upward, gap from the middle of the tube's visible side.

    The distance to the surface would be biased by noise that is not small beside the tube.
    """
    x, y, z = local.T
    radial = np.hypot(x, y) + 1e-9
    cos, sin = x / radial, y / radial
    outward, upward = cos * toward_camera[0] + sin * toward_camera[1], toward_camera[2]
    # On average the visible surface is π/4 of the tube's radius nearer than its centre line.
    bulge = math.pi / 8 * size.section / (np.hypot(outward, upward) + 1e-9)
    residuals = np.concatenate([radial - size.radius - bulge * outward, z - bulge * upward])
    # Tilts are scaled by the radius, so that all five unknowns are lengths.
    jacobian, count = np.zeros((5, 2 * len(x))), len(x)
    jacobian[0, :count], jacobian[1, :count] = cos, sin
    jacobian[2, count:], jacobian[3, count:], jacobian[4, count:] = 1, sin, -cos
    return jacobian, residuals
