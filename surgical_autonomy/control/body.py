"""A tool and its ring as spheres, for measuring gaps. A sphere is a row of x, y, z and radius."""

import math

import numpy as np
from scipy.spatial.distance import cdist

from surgical_autonomy.task import kinematics
from surgical_autonomy.task.board import Board, RingSize
from surgical_autonomy.task.geometry import Array, Pose, distance_to_circle, unit, unit_circle
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.values import Scene

_ALONG_SHAFT = np.arange(0.002, 0.05, 0.005)[:, None]
_ALONG_JAW = np.array([[1.0], [0.75], [0.5]])
_JAW_RADII = (0.0008, 0.001, 0.0013)
_RING_OUTLINE = unit_circle(18)


class ToolBody:
    def __init__(self, robot: Robot, arm: str) -> None:
        self._tool = tool = robot.tool
        self._remote_centre = robot.arms[arm].board_from_base.position
        shaft, wrist = tool.shaft_diameter / 2, tool.wrist_diameter / 2
        self._radii = np.array([*_JAW_RADII * 2, wrist, wrist, *[shaft] * len(_ALONG_SHAFT)])

    def spheres(self, pose: Pose, jaw: float) -> Array:
        half = max(jaw, 0.0) / 2
        along = self._tool.jaw_length * math.cos(half) * pose.rotation[:, 2]
        across = (self._tool.jaw_length * math.sin(half) + _JAW_RADII[0] / 2) * pose.rotation[:, 1]
        wrist = kinematics.wrist_point(self._tool, pose, self._remote_centre)
        spheres = np.empty((len(self._radii), 4))
        spheres[:3, :3] = pose.position + _ALONG_JAW * (along + across)
        spheres[3:6, :3] = pose.position + _ALONG_JAW * (along - across)
        spheres[6, :3] = 0.85 * pose.position + 0.15 * wrist
        spheres[7, :3] = 0.45 * pose.position + 0.55 * wrist
        spheres[8:, :3] = wrist + _ALONG_SHAFT * unit(self._remote_centre - wrist)
        spheres[:, 3] = self._radii
        return spheres


def ring_spheres(pose: Pose, size: RingSize) -> Array:
    centres = pose.apply(size.radius * _RING_OUTLINE)
    return np.column_stack([centres, np.full(len(centres), size.section / 2)])


def gap(one: Array, other: Array) -> float:
    """The least distance between two sets of spheres; negative where they overlap."""
    return float((cdist(one[:, :3], other[:, :3]) - one[:, 3:] - other[:, 3]).min())


def gap_to_pegs(spheres: Array, scene: Scene, board: Board) -> float:
    """A peg that the camera has not found is avoided at its place in the board file."""
    places = [scene.pegs.get(name, peg.at)[:2] for name, peg in board.pegs.items()]
    beside = cdist(spheres[:, :2], np.array(places)).min(axis=1) - board.peg_size.diameter / 2
    above = np.maximum(spheres[:, 2] - board.peg_size.height, 0)
    return float((np.hypot(np.maximum(beside, 0), above) - spheres[:, 3]).min())


def gap_to_ring(spheres: Array, ring: Pose, size: RingSize) -> float:
    distances = distance_to_circle(spheres[:, :3], ring, size.radius)
    return float((distances - spheres[:, 3]).min()) - size.section / 2
