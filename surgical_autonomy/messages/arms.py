"""An arm's CRTK topics, and the joining of its pose and jaw streams."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from surgical_autonomy.messages.channel import (
    Build,
    Channel,
    data_channel,
    decode_pose,
    encode_pose,
    header,
    time_of,
)
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Pose
from surgical_autonomy.task.robot import JOINTS, Placement, Protocol, Robot
from surgical_autonomy.task.values import ArmState, OperatingState

StampedPose = tuple[float, Pose]
StampedJoints = tuple[float, Sequence[float]]
Send = Callable[[Channel[Any], Any], None]

_SAME_TIME = 1e-6
_MAX_WAITING = 2000
_PLAIN = Protocol()
_OTHER_COMMANDS = {
    "geometry_msgs/msg/PoseStamped": ("move_cp", "servo_cr"),
    "sensor_msgs/msg/JointState": (
        "servo_jp",
        "servo_jr",
        "servo_jv",
        "move_jp",
        "move_jr",
        "jaw/move_jp",
    ),
}


class StateTopics(NamedTuple):
    """The pose topic and the jaw topic that together carry an `ArmState`."""

    pose: Channel[StampedPose]
    jaw: Channel[StampedJoints]

    def send(self, send: Send, state: ArmState) -> None:
        send(self.pose, (state.time, state.base_from_tool))
        send(self.jaw, (state.time, [state.jaw]))


class ArmTopics:
    """Values are relative to the remote centre, whatever `frame` the messages are in."""

    def __init__(
        self, namespace: str, protocol: Protocol = _PLAIN, frame: Placement | None = None
    ) -> None:
        base = namespace.rsplit("/", 1)[-1] + "_base"

        def pair(pose: str, jaw: str) -> StateTopics:
            return StateTopics(
                pose_channel(f"{namespace}/{pose}", "configured" if frame else base, frame),
                joint_channel(f"{namespace}/jaw/{jaw}", ["jaw"], protocol.jaw_per_command),
            )

        self.protocol = protocol
        self.servo = pair("servo_cp", "servo_jp")
        self.measured = pair("measured_cp", "measured_js")
        self.setpoint = pair("setpoint_cp", "setpoint_js") if protocol.setpoints else self.servo
        if not protocol.jaw_feedback:
            self.measured = self.measured._replace(jaw=self.servo.jaw)
        self.joints = joint_channel(f"{namespace}/measured_js", JOINTS)
        self.all: list[Channel[Any]] = list(
            dict.fromkeys([*self.measured, *self.setpoint, *self.servo, self.joints])
        )
        self.other_commands = {
            f"{namespace}/{name}": msgtype
            for msgtype, names in _OTHER_COMMANDS.items()
            for name in names
        }
        """The topics, with their types, on which only something else would move the arm."""

        self.local = pose_channel(f"{namespace}/local/measured_cp", base, None)
        self.tool_type = data_channel(f"{namespace}/tool_type", "String")
        self.operating_state = Channel[OperatingState](
            f"{namespace}/operating_state",
            "crtk_msgs/msg/OperatingState",
            lambda build, at: {
                "header": header(build, at.time),
                **{name: getattr(at, name) for name in ("state", "is_homed", "is_busy")},
            },
            lambda at: OperatingState(time_of(at), at.state, at.is_homed, at.is_busy),
            latched=True,
        )
        self.state_command = Channel[tuple[float, str]](
            f"{namespace}/state_command",
            "crtk_msgs/msg/StringStamped",
            lambda build, at: {"header": header(build, at[0]), "string": at[1]},
            lambda message: (time_of(message), message.string),
        )

    def joiner(self, deliver: Callable[[ArmState], None]) -> "StateJoiner":
        """For `measured`."""
        protocol = self.protocol
        return StateJoiner(deliver, None if protocol.jaw_feedback else protocol.initial_jaw)


def arm_topics(robot: Robot) -> dict[str, ArmTopics]:
    return {
        name: ArmTopics(arm.namespace, robot.protocol, arm.frame)
        for name, arm in robot.arms.items()
    }


class StateJoiner:
    """Gives each pose the jaw angle of its time, whichever of the two messages comes first.

    With an `initial_jaw`, the angles are commands: each holds until the next, and no pose waits.
    """

    def __init__(
        self, deliver: Callable[[ArmState], None], initial_jaw: float | None = None
    ) -> None:
        self._deliver = deliver
        self._poses: deque[StampedPose] = deque(maxlen=_MAX_WAITING)
        self._jaws: deque[tuple[float, float]] = deque(maxlen=_MAX_WAITING)
        self._commands = initial_jaw is not None
        if initial_jaw is not None:
            self._jaws.append((0.0, initial_jaw))

    def add_pose(self, pose: StampedPose) -> None:
        # A dVRK marks an invalid sample with a zero stamp.
        if pose[0] > 0:
            self._poses.append(pose)
            self._join()

    def add_jaw(self, jaw: StampedJoints) -> None:
        if jaw[0] > 0 or self._commands:
            self._jaws.append((jaw[0], jaw[1][0]))
            self._join()

    def _join(self) -> None:
        poses, jaws = self._poses, self._jaws
        while poses and jaws and (self._commands or poses[0][0] < jaws[-1][0] + _SAME_TIME):
            time, pose = poses.popleft()
            while len(jaws) > 1 and jaws[1][0] < time + _SAME_TIME:
                jaws.popleft()
            self._deliver(ArmState(time, pose, jaws[0][1]))


def pose_channel(topic: str, frame_id: str, frame: Placement | None) -> Channel[StampedPose]:
    base_from_frame = frame.pose.inverse() if frame else None

    def fields(build: Build, at: StampedPose) -> dict[str, Any]:
        pose = encode_pose(build, frame.pose @ at[1] if frame else at[1])
        return {"header": header(build, at[0], frame_id), "pose": pose}

    def decode(message: Any) -> StampedPose:
        pose = decode_pose(message.pose)
        return time_of(message), base_from_frame @ pose if base_from_frame else pose

    return Channel(topic, "geometry_msgs/msg/PoseStamped", fields, decode)


def joint_channel(topic: str, names: Sequence[str], scale: float = 1.0) -> Channel[StampedJoints]:
    def fields(build: Build, joints: StampedJoints) -> dict[str, Any]:
        return {
            "header": header(build, joints[0]),
            "name": list(names),
            "position": np.array(joints[1], float) / scale,
            "velocity": np.empty(0),
            "effort": np.empty(0),
        }

    def decode(message: Any) -> StampedJoints:
        position = [scale * float(value) for value in message.position]
        if len(position) != len(names) or not math.isfinite(sum(position)):
            raise InputError(f"expected finite positions of {', '.join(names)}")
        return time_of(message), position

    return Channel(topic, "sensor_msgs/msg/JointState", fields, decode)
