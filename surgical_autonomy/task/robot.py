"""A robot profile: where the arms and the camera are, their topics, and the instrument."""

import math
from functools import cached_property
from pathlib import Path

import numpy as np
import pydantic

from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.files import (
    Document,
    FieldError,
    Model,
    Name,
    Number,
    Positive,
    VersionedModel,
    packaged,
    suggestion,
)
from surgical_autonomy.task.geometry import UP, Array, Pose, cross

JOINTS = ("yaw", "pitch", "insertion", "roll", "wrist_pitch", "wrist_yaw")
GRASP_TILT = math.radians(15)


class Placement(Model):
    position: tuple[Number, Number, Number]
    orientation: tuple[Number, Number, Number, Number]

    @pydantic.field_validator("orientation")
    @classmethod
    def _check_length(cls, xyzw: tuple[float, ...]) -> tuple[float, ...]:
        if abs(math.hypot(*xyzw) - 1) > 0.01:
            raise ValueError("a quaternion must have length 1")
        return xyzw

    @cached_property
    def pose(self) -> Pose:
        return Pose.from_quaternion(self.position, self.orientation)


class Tool(Model):
    insertion_offset: Number
    wrist_length: Positive
    jaw_length: Positive
    pinch_depth: Positive
    shaft_diameter: Positive
    wrist_diameter: Positive
    joint_limits: dict[Name, tuple[Number, Number]]
    jaw_limits: tuple[Number, Number]
    jaw_open: Positive
    jaw_grip: Number

    @pydantic.model_validator(mode="after")
    def _check_limits(self) -> "Tool":
        if tuple(self.joint_limits) != JOINTS:
            raise FieldError(("joint_limits",), f"list {', '.join(JOINTS)}, in that order")
        if not self.jaw_limits[0] <= self.jaw_grip < self.jaw_open <= self.jaw_limits[1]:
            raise FieldError(("jaw_limits",), "must contain jaw_grip, and above it jaw_open")
        return self

    def pinch_point(self, tool: Pose) -> Array:
        """Where the jaws of a tool at that pose hold a ring's tube."""
        return tool.position + self.pinch_depth * tool.rotation[:, 2]

    def pinching(self, point: Array, outward: Array, normal: Array = UP) -> Pose:
        """The tool pose that holds a ring's tube at `point`, leaning away from the ring."""
        lean, upright = math.sin(GRASP_TILT), math.cos(GRASP_TILT)
        along_jaws = -upright * normal - lean * outward
        opening = upright * outward - lean * normal
        rotation = np.column_stack([cross(opening, along_jaws), opening, along_jaws])
        return Pose(point - self.pinch_depth * along_jaws, rotation)


class Arm(Model):
    namespace: str
    base: Placement
    park: tuple[Number, Number, Number]

    @property
    def board_from_base(self) -> Pose:
        return self.base.pose

    @cached_property
    def base_from_board(self) -> Pose:
        return self.base.pose.inverse()

    @property
    def heading(self) -> float:
        """The direction from the board's centre to this arm, as an angle about z."""
        return math.atan2(self.base.position[1], self.base.position[0])

    def side(self, turn: float = 0.0) -> Array:
        """The level unit vector toward this arm, turned about z."""
        return np.array([math.cos(self.heading + turn), math.sin(self.heading + turn), 0.0])


class Camera(Model):
    colour_topic: str
    depth_topic: str
    info_topic: str
    pose: Placement

    @property
    def board_from_camera(self) -> Pose:
        return self.pose.pose


class Robot(VersionedModel):
    simulated: bool
    arms: dict[Name, Arm]
    camera: Camera
    tool: Tool

    def parked(self, arm: str) -> Pose:
        """The tool pose at which an arm is out of the way, in the board frame."""
        return self.tool.pinching(np.array(self.arms[arm].park), self.arms[arm].side())

    @pydantic.model_validator(mode="after")
    def _check_arms(self) -> "Robot":
        if tuple(self.arms) != ARMS:
            raise FieldError(("arms",), f"list {' and '.join(ARMS)}, in that order")
        for name, arm in self.arms.items():
            if self.simulated and not arm.namespace.startswith("simulator/"):
                cause = "a simulated arm must be under simulator/, where no real arm listens"
                raise FieldError(("arms", name, "namespace"), cause)
        return self


def load_robot(robot: str = "sim") -> Robot:
    """The profile of that name, or else the profile in that file."""
    profiles = {path.stem: path for path in sorted(packaged("robots").glob("*.yaml"))}
    path = profiles.get(robot.lower(), Path(robot))
    if not path.exists():
        raise InputError(f"'{robot}' is neither a file nor a robot; {suggestion(robot, profiles)}")
    return Document.read(path).validate(Robot)
