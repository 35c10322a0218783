"""Closed-form kinematics of a PSM, in its base frame at the remote centre.

Joints are in the order of `robot.JOINTS`. The tool frame is on the jaw hinge: the jaws point along
z, hinge about x and open along y.
"""

import math
from collections.abc import Sequence

import numpy as np

from surgical_autonomy.task.geometry import Array, Pose, length, unit
from surgical_autonomy.task.robot import Tool


def forward(tool: Tool, joints: Sequence[float]) -> Pose:
    yaw, pitch, insertion, roll, wrist_pitch, wrist_yaw = joints
    shaft = _shaft_rotation(yaw, pitch)
    cr, sr = math.cos(roll), math.sin(roll)
    cp, sp = math.cos(wrist_pitch), math.sin(wrist_pitch)
    cy, sy = math.cos(wrist_yaw), math.sin(wrist_yaw)
    wrist = shaft @ [[cr * cp, -sr, -cr * sp], [sr * cp, cr, -sr * sp], [sp, 0.0, cp]]
    position = (insertion + tool.insertion_offset) * shaft[:, 2] + tool.wrist_length * wrist[:, 2]
    return Pose(position, wrist @ [[1.0, 0.0, 0.0], [0.0, cy, sy], [0.0, -sy, cy]])


def inverse(tool: Tool, base_from_tool: Pose) -> list[float]:
    """The joints for a pose, with the roll within ±π. They may be outside their limits."""
    wrist = wrist_point(tool, base_from_tool)
    x, y, z = wrist.tolist()
    yaw, pitch = math.atan2(x, -z), math.atan2(-y, math.hypot(x, z))
    local = _shaft_rotation(yaw, pitch).T @ base_from_tool.rotation
    roll = math.atan2(local[1, 0], local[0, 0])
    wrist_pitch = math.atan2(local[2, 0], math.hypot(local[0, 0], local[1, 0]))
    wrist_yaw = math.atan2(-local[2, 1], local[2, 2])
    return [yaw, pitch, length(wrist) - tool.insertion_offset, roll, wrist_pitch, wrist_yaw]


def wrist_point(tool: Tool, pose: Pose, remote_centre: Array | float = 0.0) -> Array:
    """The end of the shaft. It shares a plane with the remote centre and the jaws' hinge axis."""
    hinge_axis = pose.rotation[:, 0]
    reach = pose.position - remote_centre
    return pose.position - tool.wrist_length * unit(reach - (reach @ hinge_axis) * hinge_axis)


def _shaft_rotation(yaw: float, pitch: float) -> Array:
    cy, sy, cp, sp = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
    return np.array([[sy * sp, cy, sy * cp], [cp, 0.0, -sp], [-cy * sp, sy, -cy * cp]])
