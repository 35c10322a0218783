"""An arm's CRTK topics, and the joining of its pose and jaw streams."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from surgical_autonomy.messages.channel import (
    Build,
    Channel,
    decode_pose,
    encode_pose,
    header,
    time_of,
)
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Pose
from surgical_autonomy.task.robot import JOINTS
from surgical_autonomy.task.values import ArmState

StampedPose = tuple[float, Pose]
StampedJoints = tuple[float, Sequence[float]]
Send = Callable[[Channel[Any], Any], None]

_SAME_TIME = 1e-6
_MAX_WAITING = 2000


class StateTopics(NamedTuple):
    """The pose topic and the jaw topic that together carry an `ArmState`."""

    pose: Channel[StampedPose]
    jaw: Channel[StampedJoints]

    def send(self, send: Send, state: ArmState) -> None:
        send(self.pose, (state.time, state.base_from_tool))
        send(self.jaw, (state.time, [state.jaw]))


class ArmTopics:
    def __init__(self, namespace: str) -> None:
        frame = namespace.rsplit("/", 1)[-1] + "_base"

        def pair(pose: str, jaw: str) -> StateTopics:
            jaw_channel = _joint_channel(f"{namespace}/jaw/{jaw}", ["jaw"])
            return StateTopics(_pose_channel(f"{namespace}/{pose}", frame), jaw_channel)

        self.measured = pair("measured_cp", "measured_js")
        self.setpoint = pair("setpoint_cp", "setpoint_js")
        self.servo = pair("servo_cp", "servo_jp")
        self.joints = _joint_channel(f"{namespace}/measured_js", JOINTS)
        self.all: list[Channel[Any]] = [*self.measured, *self.setpoint, *self.servo, self.joints]


class StateJoiner:
    """Gives each pose the jaw angle of its time, whichever of the two messages comes first."""

    def __init__(self, deliver: Callable[[ArmState], None]) -> None:
        self._deliver = deliver
        self._poses: deque[StampedPose] = deque(maxlen=_MAX_WAITING)
        self._jaws: deque[tuple[float, float]] = deque(maxlen=_MAX_WAITING)

    def add_pose(self, pose: StampedPose) -> None:
        # A dVRK marks an invalid sample with a zero stamp.
        if pose[0] > 0:
            self._poses.append(pose)
            self._join()

    def add_jaw(self, jaw: StampedJoints) -> None:
        if jaw[0] > 0:
            self._jaws.append((jaw[0], jaw[1][0]))
            self._join()

    def _join(self) -> None:
        poses, jaws = self._poses, self._jaws
        while poses and jaws and poses[0][0] < jaws[-1][0] + _SAME_TIME:
            time, pose = poses.popleft()
            while len(jaws) > 1 and jaws[1][0] < time + _SAME_TIME:
                jaws.popleft()
            self._deliver(ArmState(time, pose, jaws[0][1]))


def _pose_channel(topic: str, frame: str) -> Channel[StampedPose]:
    return Channel(
        topic,
        "geometry_msgs/msg/PoseStamped",
        lambda build, at: {
            "header": header(build, at[0], frame),
            "pose": encode_pose(build, at[1]),
        },
        lambda message: (time_of(message), decode_pose(message.pose)),
    )


def _joint_channel(topic: str, names: Sequence[str]) -> Channel[StampedJoints]:
    def fields(build: Build, joints: StampedJoints) -> dict[str, Any]:
        return {
            "header": header(build, joints[0]),
            "name": list(names),
            "position": np.array(joints[1], float),
            "velocity": np.empty(0),
            "effort": np.empty(0),
        }

    def decode(message: Any) -> StampedJoints:
        position = list(map(float, message.position))
        if len(position) != len(names) or not math.isfinite(sum(position)):
            raise InputError(f"expected finite positions of {', '.join(names)}")
        return time_of(message), position

    return Channel(topic, "sensor_msgs/msg/JointState", fields, decode)
