"""Each gripper as it was when a frame was taken, from the arms' kinematics."""

import math
from collections import deque
from dataclasses import dataclass

from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.board import RingSize
from surgical_autonomy.task.geometry import Array, Pose, length
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.values import ArmState

_HISTORY_SECONDS = 2.0
_MAX_STATES = 5000
_MAX_STATE_AGE = 0.1
_SPEED_WINDOW = 0.015
_RESTING_SPEED = 0.012
_JAW_HYSTERESIS = 0.05
_SAME_TIME = 1e-6


@dataclass(frozen=True)
class Gripper:
    board_from_tool: Pose
    pinch_point: Array
    closed: bool
    resting: bool
    drift: Array
    """How far the pinch point has come since the gripper last rested."""


class GripperHistory:
    def __init__(self, robot: Robot, ring_size: RingSize) -> None:
        self._robot = robot
        self._states: dict[str, deque[ArmState]] = {arm: deque(maxlen=_MAX_STATES) for arm in ARMS}
        self._closed = dict.fromkeys(ARMS, False)
        self._rested_at: dict[str, Array] = {}
        # Jaws that hold a ring stop at its tube, so "closed" lies between that angle and open.
        on_tube = 2 * math.atan(ring_size.section / 2 / robot.tool.pinch_depth)
        self._closed_below = (on_tube + robot.tool.jaw_open) / 2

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

    def at(self, time: float) -> dict[str, Gripper] | None:
        """Both grippers, or None if an arm's state at that time is unknown."""
        grippers = {}
        for arm in ARMS:
            state = self._newest(arm, time)
            if state is None or time - state.time > _MAX_STATE_AGE:
                return None
            earlier = self._newest(arm, state.time - _SPEED_WINDOW) or state
            moved = length(state.base_from_tool.position - earlier.base_from_tool.position)
            slack = _JAW_HYSTERESIS if self._closed[arm] else -_JAW_HYSTERESIS
            self._closed[arm] = state.jaw < self._closed_below + slack
            pose = self._robot.arms[arm].board_from_base @ state.base_from_tool
            resting = moved <= _RESTING_SPEED * (state.time - earlier.time)
            pinch = self._robot.tool.pinch_point(pose)
            if resting or arm not in self._rested_at:
                self._rested_at[arm] = pinch
            drift = pinch - self._rested_at[arm]
            grippers[arm] = Gripper(pose, pinch, self._closed[arm], resting, drift)
        return grippers

    def _newest(self, arm: str, time: float) -> ArmState | None:
        return next((s for s in reversed(self._states[arm]) if s.time < time + _SAME_TIME), None)
