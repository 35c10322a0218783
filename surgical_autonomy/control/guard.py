"""The one check that every setpoint passes, whatever the axioms allow."""

import math
from collections import deque
from functools import partial
from typing import NamedTuple

import numpy as np

from surgical_autonomy.control.body import ToolBody, gap
from surgical_autonomy.control.path import Waypoint
from surgical_autonomy.task import kinematics
from surgical_autonomy.task.atoms import ARMS, other_arm
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import Array, Pose
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.settings import ControllerSettings
from surgical_autonomy.task.values import ArmState

_FOLLOWING_DELAY = 0.1
"""How long after a setpoint the arm may still be on its way there."""
_ROUNDING = 1e-7
_NO_OFFSET = np.zeros(3)


class _Passed(NamedTuple):
    time: float
    hinge_and_tip: Array


class Guard:
    """Each check returns what is wrong, or None.

    Setpoints are as the arm reckons them. With its `offset` they are where it truly goes.
    """

    def __init__(self, board: Board, robot: Robot, settings: ControllerSettings) -> None:
        self._board, self._robot, self._settings = board, robot, settings
        self._bodies = {arm: ToolBody(robot, arm) for arm in ARMS}
        kept = 3 + math.ceil((_FOLLOWING_DELAY + settings.feedback_timeout) * settings.rate)
        self._passed: dict[str, deque[_Passed]] = {arm: deque(maxlen=kept) for arm in ARMS}

    def begin(self, arm: str, rest: Waypoint, now: float) -> None:
        """Start a stream from an arm that is at rest."""
        self._passed[arm].clear()
        self._passed[arm].extend([_Passed(now, self._hinge_and_tip(rest.pose))] * 2)

    def admit(
        self, arm: str, setpoint: Waypoint, other: Waypoint, now: float, offset: Array = _NO_OFFSET
    ) -> str | None:
        """Check the next setpoint of a stream, given where the other arm truly is."""
        limits, points = self._settings, self._hinge_and_tip(setpoint.pose)
        last, earlier = self._passed[arm][-1].hinge_and_tip, self._passed[arm][-2].hinge_and_tip
        if problem := self._check_pose(arm, setpoint, points[1] + offset, last[1] + offset):
            return problem
        if _longest(points - last) * limits.rate > limits.max_speed:
            return f"{arm} would pass {limits.max_speed} m/s"
        if _longest(points - 2 * last + earlier) * limits.rate**2 > limits.max_acceleration:
            return f"{arm} would pass {limits.max_acceleration} m/s²"
        own = self._bodies[arm].spheres(setpoint.shifted(offset).pose, setpoint.jaw)
        others = self._bodies[other_arm(arm)].spheres(other.pose, other.jaw)
        if gap(own, others) < limits.min_arm_gap:
            return f"{arm} would come within {1000 * limits.min_arm_gap:g} mm of the other arm"
        self._passed[arm].append(_Passed(now, points))
        return None

    def check_path(self, arm: str, path: list[Waypoint], offset: Array = _NO_OFFSET) -> str | None:
        """The checks that need no timing, so that a whole path can pass them before it starts."""
        tips = [self._hinge_and_tip(setpoint.pose)[1] + offset for setpoint in path]
        checks = map(partial(self._check_pose, arm), path, tips, [tips[0], *tips])
        return next(filter(None, checks), None)

    def _check_pose(self, arm: str, setpoint: Waypoint, tip: Array, before: Array) -> str | None:
        """A tool that is out of bounds already may come back, but go no further."""
        tool = self._robot.tool_of(arm)
        if not math.isfinite(sum(tip.tolist()) + setpoint.jaw):
            return f"the setpoint of {arm} is not finite"
        if tip[2] < min(0, before[2] - _ROUNDING):
            return f"{arm} would press the board"
        outside = self._outside(arm, tip)
        if outside and outside > self._outside(arm, before) + _ROUNDING:
            return f"{arm} would be outside its workspace"
        joints = kinematics.inverse(tool, self._robot.arms[arm].base_from_board @ setpoint.pose)
        bounds = [*tool.joint_limits.items(), ("jaw", tool.jaw_limits)]
        for value, (joint, (lowest, highest)) in zip([*joints, setpoint.jaw], bounds, strict=True):
            if not lowest <= value <= highest:
                return f"{arm} would pass the limit of its {joint} joint"
        return None

    def check_freshness(self, measured: dict[str, ArmState], now: float) -> str | None:
        for arm in ARMS:
            if (
                arm not in measured
                or abs(now - measured[arm].time) > self._settings.feedback_timeout
            ):
                return f"no fresh state from {arm}"
        return None

    def check_tracking(self, arm: str, measured: ArmState) -> str | None:
        """Compare a moving arm with the setpoints that it should be following."""
        hinge = self._robot.arms[arm].board_from_base.apply(measured.base_from_tool.position)
        since = min(measured.time - _FOLLOWING_DELAY, self._passed[arm][-1].time)
        recent = np.array([at[0] for time, at in self._passed[arm] if time >= since])
        error = math.sqrt(((recent - hinge) ** 2).sum(axis=1).min())
        if not error <= self._settings.max_tracking_error:
            return f"{arm} is {1000 * error:.0f} mm from its setpoint"
        return None

    def _outside(self, arm: str, tip: Array) -> float:
        """How far the tips are from the arm's workspace."""
        x, y, z = tip.tolist()
        reach, margin = self._board.reach[arm], self._settings.workspace_margin
        beside = max(reach.x[0] - x, x - reach.x[1], reach.y[0] - y, y - reach.y[1]) - margin
        return float(max(beside, z - self._settings.workspace_height, 0.0))

    def _hinge_and_tip(self, pose: Pose) -> Array:
        tip = pose.position + self._robot.tool.jaw_length * pose.rotation[:, 2]
        return np.array([pose.position, tip])


def _longest(vectors: Array) -> float:
    return max(math.hypot(*vector) for vector in vectors.tolist())
