"""What an emulated lab hides from the robot: where its arms and camera really stand."""

import numpy as np
from scipy.spatial.transform import Rotation

from surgical_autonomy.task.geometry import Pose, unit
from surgical_autonomy.task.robot import Placement, Robot

REALSENSE_DISTORTION = (-0.055, 0.06, 0.0005, -0.0005, -0.02)

_SHIFT = 0.012
_BASE_TURN = np.radians(6)
_CAMERA_TURN = np.radians(1.5)
_FRAME_SHIFT, _FRAME_TURN = 0.2, np.radians(60)


def emulated_truth(robot: Robot, seed: int) -> Robot:
    """The robot to simulate. Its jaws can squeeze, even if the protocol's commands cannot."""
    tool = {} if robot.protocol.jaw_feedback else {"jaw_limits": (-1.0, robot.tool.jaw_limits[1])}
    return displaced(robot, seed).changed({"tool": tool})


def displaced(robot: Robot, seed: int) -> Robot:
    """The robot with its camera and bases moved, and on a dVRK, a base frame set for each arm."""
    random = np.random.default_rng(seed)

    def offset(shift: float, turn: float) -> Pose:
        direction, axis = map(unit, random.standard_normal((2, 3)))
        return Pose(shift * direction, Rotation.from_rotvec(turn * axis).as_matrix())

    arms = {
        name: {
            "base": Placement.of(arm.board_from_base @ offset(_SHIFT, _BASE_TURN)),
            "frame": Placement.of(offset(_FRAME_SHIFT, _FRAME_TURN))
            if robot.protocol.operating_state
            else None,
        }
        for name, arm in robot.arms.items()
    }
    # The camera swings about the board, which stays in view.
    swing = Rotation.from_rotvec(_BASE_TURN * unit(random.standard_normal(3))).as_matrix()
    camera = Pose(np.zeros(3), swing) @ robot.camera.board_from_camera @ offset(0.005, _CAMERA_TURN)
    return robot.changed({"arms": arms, "camera": {"pose": Placement.of(camera)}})
