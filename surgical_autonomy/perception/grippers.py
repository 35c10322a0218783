"""Each gripper as it was when a frame was taken, from the arms' kinematics."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from surgical_autonomy.task import kinematics
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.board import RingSize
from surgical_autonomy.task.geometry import Array, Pose, length
from surgical_autonomy.task.robot import Robot, Tool
from surgical_autonomy.task.values import ArmState

_HISTORY_SECONDS = 2.0
_MAX_STATES = 5000
_MAX_STATE_AGE = 0.1
_SPEED_WINDOW = 0.015
_RESTING_SPEED = 0.012
_JAW_HYSTERESIS = 0.05
_SAME_TIME = 1e-6


@dataclass(frozen=True)
class Reading:
    """What an arm reported, at a frame's time."""

    board_from_tool: Pose
    joints: Array
    joint_rates: Array
    jaw: float
    closed: bool
    velocity: Array


@dataclass(frozen=True)
class Gripper:
    """Where a gripper is believed to be, with the camera's correction."""

    board_from_tool: Pose
    pinch_point: Array
    closed: bool
    velocity: Array

    @property
    def resting(self) -> bool:
        return length(self.velocity) <= _RESTING_SPEED


def opening_on_tube(tool: Tool, ring_size: RingSize) -> float:
    return 2 * math.atan(ring_size.section / 2 / tool.pinch_depth)


class GripperHistory:
    def __init__(self, robot: Robot, ring_size: RingSize) -> None:
        self._robot = robot
        self._states: dict[str, deque[ArmState]] = {arm: deque(maxlen=_MAX_STATES) for arm in ARMS}
        self._closed = dict.fromkeys(ARMS, False)
        # Jaws that hold a ring stop at its tube, so "closed" lies between that angle and open.
        self._closed_below = (opening_on_tube(robot.tool, ring_size) + robot.tool.jaw_open) / 2

    def add(self, arm: str, state: ArmState) -> None:
        states = self._states[arm]
        if states and state.time < states[-1].time:
            states.clear()
        states.append(state)
        while states[0].time < state.time - _HISTORY_SECONDS:
            states.popleft()

    def has_reached(self, time: float) -> bool:
        """Whether both arms' states up to that time have arrived."""
        return all(past and past[-1].time > time - _SAME_TIME for past in self._states.values())

    def at(self, time: float) -> dict[str, Reading] | None:
        """Both arms' readings, or None if an arm's state at that time is unknown."""
        readings = {}
        for arm in ARMS:
            state = self._newest(arm, time)
            if state is None or time - state.time > _MAX_STATE_AGE:
                return None
            earlier = self._newest(arm, state.time - _SPEED_WINDOW) or state
            readings[arm] = self._read(arm, earlier, state, time)
        return readings

    def _read(self, arm: str, earlier: ArmState, state: ArmState, time: float) -> Reading:
        """Only states up to the frame's time are used, so a replay reads the same."""
        tool, base = self._robot.tool_of(arm), self._robot.arms[arm].board_from_base
        then, now = earlier.base_from_tool, state.base_from_tool
        seconds = max(state.time - earlier.time, _SAME_TIME)
        joints = np.array(kinematics.inverse(tool, now))
        change = joints - kinematics.inverse(tool, then)
        rates = ((change + math.pi) % math.tau - math.pi) / seconds
        joints += rates * min(time - state.time, _SPEED_WINDOW)
        velocity = base.rotation @ (tool.pinch_point(now) - tool.pinch_point(then)) / seconds
        slack = _JAW_HYSTERESIS if self._closed[arm] else -_JAW_HYSTERESIS
        self._closed[arm] = closed = state.jaw < self._closed_below + slack
        pose = base @ kinematics.forward(tool, joints.tolist())
        return Reading(pose, joints, rates, state.jaw, closed, velocity)

    def _newest(self, arm: str, time: float) -> ArmState | None:
        return next((s for s in reversed(self._states[arm]) if s.time < time + _SAME_TIME), None)
