"""Compares a tool in the depth image with where the arm's kinematics put it."""

import numpy as np
from scipy.spatial import KDTree

from surgical_autonomy.perception.calibration.cloud import Cloud
from surgical_autonomy.perception.view import View
from surgical_autonomy.task import kinematics
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import Array, Pose, unit
from surgical_autonomy.task.robot import Tool

MAX_GAP = 0.010
"""Well over an arm's error with the camera's, and well under the distance between two pegs."""

_SHAFT_COMPARED = 0.04
_STEP = 0.002
_MIN_IN_VIEW = 3
_ABOVE_PEGS = 0.004
_FAR = 0.1


def jaw_tips(tool: Tool, pose: Pose) -> Array:
    """Where closed jaws end. An arm reports their hinge."""
    return pose.position + tool.jaw_length * pose.rotation[:, 2]


def centre_line(tool: Tool, board_from_base: Pose, base_from_tool: Pose) -> Array:
    """Points from the jaws' tips to the wrist and up the shaft, in the board frame."""
    wrist = kinematics.wrist_point(tool, base_from_tool)
    shaft = wrist - np.arange(0, _SHAFT_COMPARED, _STEP)[:, None] * unit(wrist)
    hinge, tips = base_from_tool.position, jaw_tips(tool, base_from_tool)
    links = [np.linspace(*ends, 5, endpoint=False) for ends in ((tips, hinge), (hinge, wrist))]
    return board_from_base.apply(np.concatenate([*links, shaft]))


def tool_gap(view: View, board: Board, tool: Tool, line: Array) -> float | None:
    """How far the nearest thing seen is from a tool's surface, or None if it is out of view."""
    floor = board.peg_size.height + _ABOVE_PEGS
    line = line[(line[:, 2] > floor) & (view.camera_from_board.apply(line)[:, 2] > 0.01)]
    line = line[view.contains(view.pixels_of(line))]
    if len(line) < _MIN_IN_VIEW:
        return None
    points = Cloud.of(view, stride=max(1, view.frame.intrinsics.width // 320)).points
    gaps = KDTree(points[points[:, 2] > floor]).query(line, distance_upper_bound=_FAR)[0]
    return max(float(np.quantile(np.minimum(gaps, _FAR), 0.85)) - tool.shaft_diameter / 2, 0)
