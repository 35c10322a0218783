"""A topic with its conversions, and the pieces that most messages share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Array, Pose, length

T = TypeVar("T")

BOARD_FRAME = "board"
CAMERA_FRAME = "camera_color_optical_frame"

Build = Callable[..., Any]
"""Makes a message of rclpy or of rosbags from a full type name and all its fields."""


@dataclass(frozen=True)
class Channel(Generic[T]):
    topic: str
    msgtype: str
    fields: Callable[[Build, T], dict[str, Any]]
    decode: Callable[[Any], T]
    latched: bool = False

    def encode(self, build: Build, value: T) -> Any:
        return build(self.msgtype, **self.fields(build, value))


def data_channel(topic: str, kind: str) -> Channel[Any]:
    """A latched `std_msgs` event, such as a String or a Bool."""
    return Channel(
        topic, f"std_msgs/msg/{kind}", lambda _, data: {"data": data}, lambda at: at.data, True
    )


def nanoseconds(seconds: float) -> int:
    return round(seconds * 1e9)


def stamp(build: Build, seconds: float) -> Any:
    whole, rest = divmod(nanoseconds(seconds), 10**9)
    return build("builtin_interfaces/msg/Time", sec=whole, nanosec=rest)


def header(build: Build, seconds: float, frame: str = "") -> Any:
    return build("std_msgs/msg/Header", stamp=stamp(build, seconds), frame_id=frame)


def time_of(message: Any) -> float:
    return float(message.header.stamp.sec * 10**9 + message.header.stamp.nanosec) / 1e9


def encode_point(build: Build, point: Array) -> Any:
    x, y, z = point.tolist()
    return build("geometry_msgs/msg/Point", x=x, y=y, z=z)


def decode_point(point: Any) -> Array:
    return np.array([point.x, point.y, point.z])


def encode_pose(build: Build, pose: Pose) -> Any:
    x, y, z, w = pose.quaternion().tolist()
    orientation = build("geometry_msgs/msg/Quaternion", x=x, y=y, z=z, w=w)
    position = encode_point(build, pose.position)
    return build("geometry_msgs/msg/Pose", position=position, orientation=orientation)


def decode_pose(pose: Any) -> Pose:
    turn, position = pose.orientation, decode_point(pose.position)
    xyzw = np.array([turn.x, turn.y, turn.z, turn.w])
    if not (0.5 < length(xyzw) < 2 and length(position) < float("inf")):
        raise InputError("a pose is not finite, or its quaternion is not of length 1")
    return Pose.from_quaternion(position, xyzw)
