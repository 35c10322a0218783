"""An instrument as four rods, shaft, wrist and jaws, and how its joints move them."""

import math

import numpy as np

from surgical_autonomy.perception.view import Indices
from surgical_autonomy.task import kinematics
from surgical_autonomy.task.geometry import Array, Pose, cross, unit
from surgical_autonomy.task.robot import Tool

SHAFT, WRIST, JAWS = 0, 1, (2, 3)
UNKNOWNS = 9
"""The six joints, then a shift of the whole arm in the board frame."""

_SHAFT_LENGTH = 0.04
_JAW_HALF_WIDTH = np.array([0.0015, 0.0007])
_JAW_HALF_THICKNESS = np.array([0.001, 0.0004])
"""A Large Needle Driver's, at the hinge and at the tip."""
_MOVED_BY = np.array([[1, 1, 1, 0, 0, 0, 1, 1, 1], [1, 1, 1, 1, 1, 0, 1, 1, 1], *[[1] * 9] * 2])


class ToolShape:
    """In the board frame. Each rod runs toward the jaws' tips, and has a radius at each end."""

    def __init__(self, tool: Tool, board_from_base: Pose, values: Array, jaw: float) -> None:
        centre = board_from_base.position + values[6:]
        base = Pose(centre, board_from_base.rotation)
        self.pose = pose = base @ kinematics.forward(tool, values[:6].tolist())
        self.pinch_point = tool.pinch_point(pose)
        hinge, (hinge_axis, opening, along) = pose.position, pose.rotation.T
        wrist = kinematics.wrist_point(tool, pose, centre)
        shaft, link = unit(wrist - centre), unit(hinge - wrist)

        cos, sin = math.cos(jaw / 2), math.sin(jaw / 2)
        sides = np.array([[1], [-1]])
        self._jaw_backs = sides * cos * opening - sin * along
        jaw_tips = hinge + tool.jaw_length * (cos * along + sides * sin * opening)
        shaft_radius, wrist_radius = tool.shaft_diameter / 2, tool.wrist_diameter / 2
        self.starts = np.array(
            [
                wrist - _SHAFT_LENGTH * shaft,
                wrist,
                *(hinge + _JAW_HALF_THICKNESS[0] * self._jaw_backs),
            ]
        )
        ends = [wrist - shaft_radius / 2 * shaft, hinge - wrist_radius / 2 * link]
        ends += [*(jaw_tips + _JAW_HALF_THICKNESS[1] * self._jaw_backs)]
        self.spans = np.array(ends) - self.starts
        self.lengths = np.linalg.norm(self.spans, axis=1)
        self.axes = self.spans / self.lengths[:, None]
        jaw_radii = _JAW_HALF_WIDTH
        self._radii = np.array([[shaft_radius] * 2, [wrist_radius] * 2, jaw_radii, jaw_radii])

        yaw = -base.rotation[:, 1]
        turns = np.array(
            [yaw, unit(cross(shaft, yaw)), 0 * yaw, shaft, cross(hinge_axis, link), -hinge_axis]
        )
        self._twists = np.zeros((6, UNKNOWNS))
        self._twists[:3, :6] = turns.T
        self._twists[3:, :6] = crossed(np.array([*[centre] * 4, wrist, hinge]), turns).T
        self._twists[3:, 2], self._twists[3:, 6:] = shaft, np.eye(3)

    def points(self, rods: Indices, shares: Array) -> Array:
        """Points on the rods' axes, those shares of the way along."""
        return np.asarray(self.starts[rods] + shares[:, None] * self.spans[rods])

    def radii(self, rods: Indices, shares: Array) -> Array:
        first, last = self._radii[rods].T
        return np.asarray(first + shares * (last - first))

    def extents(self, rods: Indices, shares: Array, directions: Array) -> Array:
        """How far the rods' sections reach in those directions. A jaw's is a rectangle."""
        width, thickness = (
            np.interp(shares, (0, 1), sizes) for sizes in (_JAW_HALF_WIDTH, _JAW_HALF_THICKNESS)
        )
        backs = self._jaw_backs[rods % 2]
        jaws = width * np.abs(directions @ self.pose.rotation[:, 0])
        jaws += thickness * np.abs(dot(directions, backs))
        return np.where(rods > WRIST, jaws, self.radii(rods, shares))

    def nearest(self, points: Array) -> tuple[Indices, Array]:
        """For each point, the rod whose surface is nearest, and the share of the way along it."""
        along = points @ self.axes.T - dot(self.starts, self.axes)
        within = np.minimum(np.maximum(along, 0), self.lengths)
        squares = dot(points, points)[:, None] - 2 * points @ self.starts.T
        squares += dot(self.starts, self.starts) + within * (within - 2 * along)
        shares = within / self.lengths
        first, last = self._radii.T
        rods = np.argmin(np.sqrt(np.abs(squares)) - first - shares * (last - first), axis=1)
        return rods, shares[np.arange(len(points)), rods]

    def jacobian(self, rods: Indices, points: Array, directions: Array) -> Array:
        """How far each unknown moves each point of a rod in its direction."""
        lines = np.concatenate([crossed(points, directions), directions], axis=1)
        return np.asarray(lines @ self._twists * _MOVED_BY[rods])

    def pinch_jacobian(self) -> Array:
        return self.jacobian(np.full(3, JAWS[0]), np.tile(self.pinch_point, (3, 1)), np.eye(3))


def dot(a: Array, b: Array) -> Array:
    """Row by row."""
    return np.asarray(np.einsum("ij,ij->i", a, b))


def crossed(a: Array, b: Array) -> Array:
    """Row by row, in a third of the time of `numpy.cross`."""
    (ax, ay, az), (bx, by, bz) = a.T, b.T
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]).T


def units(rows: Array) -> Array:
    return np.asarray(rows / np.sqrt(dot(rows, rows) + 1e-18)[:, None])
