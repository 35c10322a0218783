"""Fits a ring of known size to points on the visible part of its surface."""

import math

import cv2
import numpy as np

from surgical_autonomy.task.board import RingSize
from surgical_autonomy.task.geometry import UP, Array, Pose, frame_with_z, unit

_MIN_POINTS = 25
_MAX_POINTS = 400
_ITERATIONS = 8
_CONVERGED = 2e-5
_SECTORS = 24
_MIN_SECTORS_SEEN = 8
_MIN_INLIER_SHARE = 0.6


def fit_ring(points: Array, size: RingSize, camera_position: Array) -> Pose | None:
    """The ring's pose with its normal upward, or None if the points don't show enough of one."""
    if len(points) < _MIN_POINTS:
        return None
    points = points[:: len(points) // _MAX_POINTS + 1]
    middle = np.median(points, axis=0)
    points = points[np.linalg.norm(points - middle, axis=1) < size.diameter]
    if len(points) < _MIN_POINTS:
        return None
    tube = size.section / 2
    # On average the visible surface is π/4 of the tube's radius nearer than its centre line.
    pose = _fit_circle(points + math.pi / 4 * tube * unit(middle - camera_position))
    for _ in range(_ITERATIONS):
        pose, step, local, residuals = _refine(pose, points, size)
        if step < _CONVERGED:
            break
    inliers = local[np.abs(residuals) < 0.7 * tube]
    sectors = (np.arctan2(inliers[:, 1], inliers[:, 0]) / math.tau * _SECTORS % _SECTORS).astype(
        int
    )
    seen = np.count_nonzero(np.bincount(sectors) > 1)
    if len(inliers) < _MIN_INLIER_SHARE * len(points) or seen < _MIN_SECTORS_SEEN:
        return None
    normal = pose.rotation[:, 2]
    return Pose(pose.position, frame_with_z(normal if normal @ UP >= 0 else -normal))


def _fit_circle(points: Array) -> Pose:
    """The best plane, then the algebraic circle fit in it."""
    mean = points.mean(axis=0)
    centred = points - mean
    rotation = frame_with_z(np.linalg.eigh(centred.T @ centred)[1][:, 0])
    flat = centred @ rotation[:, :2]
    centre = np.linalg.lstsq(2 * flat.T @ flat, flat.T @ (flat**2).sum(axis=1), rcond=None)[0]
    return Pose(mean + rotation[:, :2] @ centre, rotation)


def _refine(pose: Pose, points: Array, size: RingSize) -> tuple[Pose, float, Array, Array]:
    """One robust Gauss-Newton step on the distance to the surface."""
    local = (points - pose.position) @ pose.rotation
    x, y, z = local.T
    radial = np.hypot(x, y) + 1e-9
    distance = np.hypot(radial - size.radius, z) + 1e-9
    residuals = distance - size.section / 2
    outward, upward = (1 - size.radius / radial) / distance, z / distance
    # Tilts are scaled by the radius, so that all five unknowns are lengths.
    jacobian = np.array([x * outward, y * outward, upward, y * upward, -x * upward])
    jacobian[3:] /= radial
    weighted = jacobian / (1 + (4 * residuals / size.section) ** 2)
    step = np.linalg.solve(weighted @ jacobian.T + 0.01 * np.eye(5), weighted @ residuals)
    tilt = cv2.Rodrigues(np.array([step[3], step[4], 0.0]) / size.radius)[0]
    return pose @ Pose(step[:3], np.asarray(tilt, float)), np.abs(step).max(), local, residuals
