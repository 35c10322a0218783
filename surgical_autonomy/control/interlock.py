"""Whether a real arm may be moved: its state, its instrument, and whether it is ours alone."""

from collections import deque
from dataclasses import dataclass, field, replace

import numpy as np

from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.geometry import Array, Pose, length
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.values import ArmState, OperatingState

_QUIET_SECONDS = 1.0
"""How long an arm must have been left alone before it counts as ours again."""
_ECHO_SECONDS = 0.3
"""How late an arm may report a setpoint that it was sent."""
_SAME_PLACE, _SAME_TURN, _SAME_JAW = 0.0005, 0.03, 0.05
_SAG = 0.002
_FRAME_SKEW, _FRAME_ERROR = 0.025, 0.005


@dataclass
class _Arm:
    state: OperatingState | None = None
    tool_type: str | None = None
    frame_moved: bool = False
    last_sent: ArmState | None = None
    expected: deque[tuple[float, Array]] = field(default_factory=deque)
    """The setpoints that the arm may report, each in units of its tolerance."""
    intrusion: tuple[float, str] = (float("-inf"), "")


class Interlock:
    def __init__(self, robot: Robot) -> None:
        self.teleoperation: dict[str, bool] = {}
        self._robot = robot
        self._arms = {arm: _Arm() for arm in ARMS}

    def state_of(self, arm: str) -> OperatingState | None:
        return self._arms[arm].state

    def add_state(self, arm: str, state: OperatingState) -> None:
        # Old events may be replayed.
        if (known := self._arms[arm].state) is None or state.time >= known.time:
            self._arms[arm].state = state

    def add_tool_type(self, arm: str, text: str) -> None:
        self._arms[arm].tool_type = text

    def compare_frames(self, arm: str, measured: ArmState, time: float, local: Pose) -> None:
        """`local/measured_cp` agrees with our pose only while the base frame is as calibrated."""
        if abs(time - measured.time) < _FRAME_SKEW:
            error = length(local.position - measured.base_from_tool.position)
            self._arms[arm].frame_moved = error > _FRAME_ERROR

    def add_sent(self, arm: str, setpoint: ArmState) -> None:
        known = self._arms[arm]
        known.last_sent = setpoint
        known.expected.append((setpoint.time, _in_tolerances(setpoint)))
        while len(known.expected) > 1 and known.expected[1][0] < setpoint.time - _ECHO_SECONDS:
            known.expected.popleft()

    def add_reported(self, arm: str, setpoint: ArmState) -> None:
        """A dVRK's own teleoperation, and its clamping, show in nothing but its setpoint."""
        known, reported = self._arms[arm], _in_tolerances(setpoint)
        if known.expected:
            errors = np.abs(np.array([each for _, each in known.expected]) - reported)
            if errors.max(axis=1).min() < 1:
                return
            sent = known.last_sent
            if sent is None or setpoint.time - sent.time > _ECHO_SECONDS:
                cause = f"teleoperation or another program moves {arm}"
            elif errors[:, :-1].max(axis=1).min() < 1 and sent.jaw < setpoint.jaw <= 0:
                cause = f"{arm} clips its grip: update to dVRK 2.4, or raise tool.jaw_grip"
            else:
                cause = f"tracking error: {arm} clamps its setpoints, or something else commands it"
            known.intrusion = (setpoint.time, cause)
        known.expected = deque([(setpoint.time, reported)])

    def add_other_command(self, arm: str, topic: str, now: float) -> None:
        self._arms[arm].intrusion = (now, f"another program commands {topic}")

    def remembered_setpoint(self, arm: str, measured: ArmState) -> ArmState:
        """For an arm that reports none: the last one sent, unless the arm has left it since."""
        sent = self._arms[arm].last_sent
        if sent and length(sent.base_from_tool.position - measured.base_from_tool.position) < _SAG:
            return replace(measured, base_from_tool=sent.base_from_tool)
        return measured

    def intruder(self, arm: str, now: float) -> str | None:
        """Why the arm is not ours to command, even to brake."""
        if any(self.teleoperation.values()):
            return "teleoperation is on"
        time, cause = self._arms[arm].intrusion
        return cause if abs(now - time) < _QUIET_SECONDS else None

    def problem(self, now: float) -> str | None:
        problems = (self._unready(arm) or self.intruder(arm, now) for arm in ARMS)
        return next(filter(None, problems), None)

    def _unready(self, arm: str) -> str | None:
        if not self._robot.protocol.operating_state:
            return None
        known, wanted = self._arms[arm], self._robot.tool_of(arm).type
        if known.state is None:
            return f"no operating state from {arm}"
        if known.state.state == "FAULT":
            return f"{arm} has a fault: find its cause, and disable the arm at the dVRK console"
        if known.state.state != "ENABLED":
            return f"{arm} is {known.state.state.lower()}: call home"
        if known.state.is_busy:
            return f"{arm} is busy with a move that is not ours"
        if not known.state.is_homed:
            return f"{arm} is not homed: call home"
        if wanted and not is_instrument(known.tool_type or "", wanted):
            return (
                f"{arm} has the instrument '{known.tool_type or ''}', but the profile says {wanted}"
            )
        if known.frame_moved:
            return f"the base frame of {arm} is not the calibrated one: run calibrate"
        return None


def is_instrument(reported: str, wanted: str) -> bool:
    """A dVRK may add the instrument's version, as in `NAME:400006[12]`."""
    return reported.partition("[")[0].strip().upper() == wanted.upper()


def _in_tolerances(state: ArmState) -> Array:
    pose = state.base_from_tool
    return np.concatenate(
        [pose.position / _SAME_PLACE, pose.rotation.ravel() / _SAME_TURN, [state.jaw / _SAME_JAW]]
    )
