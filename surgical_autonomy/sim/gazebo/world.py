"""Two PSMs and the rings in a running Gazebo, commanded and read as a dVRK is."""

import math
import tempfile
from pathlib import Path

import numpy as np

from surgical_autonomy.sim.gazebo.description import (
    DRIVES,
    STEPS_PER_TICK,
    TICK,
    WORLD_FILE,
    parked_joints,
    ticks_per_frame,
    world_files,
)
from surgical_autonomy.sim.gazebo.grips import Gripper, Grips
from surgical_autonomy.sim.gazebo.process import ServerProcess
from surgical_autonomy.task import kinematics
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import Array, Pose
from surgical_autonomy.task.layout import Layout
from surgical_autonomy.task.robot import JOINTS, Robot
from surgical_autonomy.task.settings import SimulatorSettings
from surgical_autonomy.task.values import ArmState, CameraFrame

Contact = tuple[str, str, float]
"""The scoped names of a tool's shape and of what it touches, and the force in newtons."""

_ARM = len(JOINTS)


class GazeboWorld:
    """`rings`, `contacts` and `grips` are the truth, which is not for the robot."""

    def __init__(
        self, board: Board, robot: Robot, layout: Layout, settings: SimulatorSettings
    ) -> None:
        self.board, self._robot = board, robot
        self.grips = Grips(board.ring_size, robot.tool.jaw_length)
        self.rings: dict[str, Pose] = {}
        self.contacts: list[list[Contact]] = []
        """For each step of the physics in which a tool touched something since the last tick."""
        self._ring_names = list(layout)
        # Gazebo's own camera info puts the principal point half a pixel off.
        self._lens = settings.intrinsics()
        self._ticks, self._ticks_per_frame = 0, ticks_per_frame(settings)
        self._parked = np.array([parked_joints(robot, arm) for arm in robot.arms])
        self._targets = dict(zip(robot.arms, self._parked.copy(), strict=True))
        self._joints = dict(zip(robot.arms, self._parked.copy(), strict=True))
        self._requests: list[str] = []
        self.server = ServerProcess()
        try:
            with tempfile.TemporaryDirectory() as folder:
                for name, text in world_files(board, robot, layout, settings, paced=False).items():
                    Path(folder, name).write_text(text)
                self._load(Path(folder, WORLD_FILE))
        except BaseException:
            self.close()
            raise

    @property
    def time(self) -> float:
        return self._ticks / round(1 / TICK)

    def step(self) -> CameraFrame | None:
        self._ticks += 1
        targets = np.array(list(self._targets.values()))
        for row, arm in zip(targets, self._targets, strict=True):
            row[_ARM:] = self.grips.stopped_at.get(arm, row[_ARM:])
        frame_due = self._ticks % self._ticks_per_frame == 0
        offsets = (targets - self._parked).ravel().tolist()
        joints, rings, self.contacts, images = self.server.ask(offsets, self._requests, frame_due)
        self._take_state(joints, rings)
        changes = self.grips.update({arm: self._gripper(arm) for arm in self._joints}, self.rings)
        self._requests = ["/" + "/".join(change) for change in changes]
        if not frame_due:
            return None
        shape = (self._lens.height, self._lens.width)
        colour = np.frombuffer(images[0], np.uint8).reshape(*shape, 3)
        depth = np.frombuffer(images[1], np.float32).reshape(shape)
        return CameraFrame(self.time, colour, depth, self._lens)

    def servo_cp(self, arm: str, base_from_tool: Pose) -> None:
        tool, targets = self._robot.tool_of(arm), self._targets[arm]
        joints = kinematics.inverse(tool, base_from_tool)
        roll = JOINTS.index("roll")
        joints[roll] = targets[roll] + math.remainder(joints[roll] - targets[roll], math.tau)
        targets[:_ARM] = np.clip(joints, *np.array(list(tool.joint_limits.values())).T)

    def servo_jaw(self, arm: str, opening: float) -> None:
        lowest, highest = self._robot.tool_of(arm).jaw_limits
        self._targets[arm][_ARM:] = min(max(opening, lowest), highest) / 2

    def joints(self, arm: str) -> list[float]:
        return list(self._joints[arm][:_ARM].tolist())

    def measured(self, arm: str) -> ArmState:
        return self._state(arm, self._joints[arm])

    def setpoint(self, arm: str) -> ArmState:
        return self._state(arm, self._targets[arm])

    def close(self) -> None:
        self.server.close()

    def _load(self, world: Path) -> None:
        arms, rings = self._robot.arms, self._ring_names
        drives = [
            (arm, joint, drive.stiffness, drive.damping)
            for arm in arms
            for joint, drive in DRIVES.items()
        ]
        models = [f"{ring}_ring" for ring in rings]
        holds = [f"/{arm}/{ring}" for arm in arms for ring in rings]
        steps = (STEPS_PER_TICK, self._ticks_per_frame)
        self._take_state(*self.server.ask(str(world), *steps, drives, models, holds))

    def _take_state(self, joints: list[float], rings: list[list[float]]) -> None:
        positions = np.reshape(joints, self._parked.shape) + self._parked
        self._joints = dict(zip(self._joints, positions, strict=True))
        self.rings = {
            name: Pose.from_quaternion(ring[:3], ring[3:])
            for name, ring in zip(self._ring_names, rings, strict=True)
        }

    def _gripper(self, arm: str) -> Gripper:
        pose = self._robot.arms[arm].board_from_base @ self.measured(arm).base_from_tool
        return Gripper(pose, self._joints[arm][_ARM:].tolist(), self._targets[arm][_ARM:].sum())

    def _state(self, arm: str, values: Array) -> ArmState:
        *joints, one_jaw, other_jaw = values.tolist()
        pose = kinematics.forward(self._robot.tool_of(arm), joints)
        return ArmState(self.time, pose, one_jaw + other_jaw)
