"""One arm behind the dVRK's controller: its states, its moves, and the commands that it drops."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surgical_autonomy.sim.world import TICK, World
from surgical_autonomy.task import kinematics
from surgical_autonomy.task.geometry import Array, Pose

_HOMING_SECONDS = 0.5
_MOVE_RATES = np.array([*[math.pi / 2] * 2, 0.2, *[math.tau] * 4]) / 2
"""The mean speed of each joint in a move, and of the jaw."""
_TRANSITIONS = {
    ("DISABLED", "enable"): "ENABLED",
    ("ENABLED", "pause"): "PAUSED",
    ("PAUSED", "resume"): "ENABLED",
    **{(state, "disable"): "DISABLED" for state in ("ENABLED", "PAUSED", "FAULT")},
}


@dataclass
class _Move:
    start: Array
    goal: Array
    seconds: float
    elapsed: float = 0.0


class DvrkArm:
    """Begins disabled and not homed."""

    def __init__(self, world: World, arm: str) -> None:
        self.state, self.is_homed = "DISABLED", False
        self.clips_grip = False
        """As releases before 2.4 do."""
        self.goals_reached: list[bool] = []
        self._world, self._arm, self._tool = world, arm, world.robot.tool_of(arm)
        self._move: _Move | None = None
        self._homed_at: float | None = None

    @property
    def is_busy(self) -> bool:
        return self._move is not None or self._homed_at is not None

    @property
    def is_ready(self) -> bool:
        return self.state == "ENABLED" and self.is_homed

    def command(self, word: str) -> None:
        self.state = _TRANSITIONS.get((self.state, word), self.state)
        if word == "home" and self.state == "ENABLED" and not self.is_homed:
            self._homed_at = self._world.time + _HOMING_SECONDS
        self.is_homed &= word != "unhome"

    def setpoint_joints(self) -> Array:
        """The six joints and the jaw."""
        setpoint = self._world.setpoint(self._arm)
        return np.array([*kinematics.inverse(self._tool, setpoint.base_from_tool), setpoint.jaw])

    def servo_cp(self, base_from_tool: Pose) -> None:
        if self.is_ready:
            self.hold()
            self._world.servo_cp(self._arm, base_from_tool)

    def servo_jp(self, joints: Sequence[float]) -> None:
        self.servo_cp(kinematics.forward(self._tool, joints))

    def servo_jaw(self, opening: float) -> None:
        if self.is_ready:
            self.hold()
            self._world.servo_jaw(self._arm, max(opening, 0.0) if self.clips_grip else opening)

    def move_cp(self, base_from_tool: Pose) -> None:
        self.move_jp(kinematics.inverse(self._tool, base_from_tool))

    def move_jp(self, joints: Sequence[float]) -> None:
        self._begin(np.append(joints, self._goal()[-1]))

    def move_jaw(self, opening: float) -> None:
        self._begin(np.append(self._goal()[:-1], opening))

    def hold(self) -> None:
        if self._move:
            self._move = None
            self.goals_reached.append(False)

    def step(self) -> None:
        if self.state != "ENABLED":
            self._homed_at = None
            self.hold()
        if self._homed_at is not None and self._world.time >= self._homed_at:
            self._homed_at, self.is_homed = None, True
        if move := self._move:
            move.elapsed += TICK
            share = (1 - math.cos(math.pi * min(move.elapsed / move.seconds, 1))) / 2
            *joints, jaw = (move.start + share * (move.goal - move.start)).tolist()
            self._world.servo_cp(self._arm, kinematics.forward(self._tool, joints))
            self._world.servo_jaw(self._arm, jaw)
            if move.elapsed >= move.seconds:
                self._move = None
                self.goals_reached.append(True)

    def _goal(self) -> Array:
        return self._move.goal if self._move else self.setpoint_joints()

    def _begin(self, goal: Array) -> None:
        if self.is_ready:
            start = self.setpoint_joints()
            seconds = float(np.max(np.abs(goal - start) / _MOVE_RATES))
            self._move = _Move(start, goal, max(seconds, 5 * TICK))
