"""A robot profile: where the arms and the camera are, their topics, and the instrument."""

import math
import re
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
import pydantic

from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.files import (
    Document,
    FieldError,
    Model,
    Name,
    Number,
    Pixels,
    Positive,
    Topic,
    VersionedModel,
    overlay,
    suggestion,
)
from surgical_autonomy.task.geometry import UP, Array, Pose, cross
from surgical_autonomy.task.profiles import profile_chain
from surgical_autonomy.task.values import Intrinsics

JOINTS = ("yaw", "pitch", "insertion", "roll", "wrist_pitch", "wrist_yaw")
GRASP_TILT = math.radians(15)
PRIVATE = "simulator/"
"""Where the topics of the package's own simulators are, within the launch's namespace."""


class Placement(Model):
    position: tuple[Number, Number, Number]
    orientation: tuple[Number, Number, Number, Number]

    @pydantic.field_validator("orientation")
    @classmethod
    def _check_length(cls, xyzw: tuple[float, ...]) -> tuple[float, ...]:
        if abs(math.hypot(*xyzw) - 1) > 0.01:
            raise ValueError("a quaternion must have length 1")
        return xyzw

    @classmethod
    def of(cls, pose: Pose) -> "Placement":
        return cls(position=pose.position.tolist(), orientation=pose.quaternion().tolist())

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
    type: str | None = None
    """The name and model that a dVRK must report as its `tool_type`."""
    half_turn: bool = False
    """Whether grasps are turned by 180° about the jaws. `Robot.tool_of` decides."""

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
        opening = (upright * outward - lean * normal) * (-1 if self.half_turn else 1)
        rotation = np.column_stack([cross(opening, along_jaws), opening, along_jaws])
        return Pose(point - self.pinch_depth * along_jaws, rotation)


class Arm(Model):
    namespace: Topic
    base: Placement
    """The remote centre. Inside the package, an arm's poses are relative to this."""
    park: tuple[Number, Number, Number]
    variant: Name | None = None
    frame: Placement | None = None
    """A base frame configured on the dVRK: `measured_cp` is this times `local/measured_cp`."""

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


class Cloud(Model):
    width: Pixels
    height: Pixels
    vertical_field: Annotated[Positive, pydantic.Field(lt=3)]

    def intrinsics(self) -> Intrinsics:
        return Intrinsics.centred(self.width, self.height, self.vertical_field)


class Camera(Model):
    colour_topic: Topic
    depth_topic: Topic
    info_topic: Topic
    pose: Placement
    cloud: Cloud | None = None
    """The lens of a camera that sends depth as AMBF's point cloud, with no camera info."""
    max_skew: Annotated[Number, pydantic.Field(ge=0, le=0.1)] = 0.004
    """How far apart the stamps of a frame's colour and depth may be."""

    @property
    def board_from_camera(self) -> Pose:
        return self.pose.pose


class Protocol(Model):
    """Which parts of CRTK the arms speak, beyond `measured_cp` and the servo commands."""

    operating_state: bool = False
    """Also `state_command`, `tool_type`, `local/measured_cp` and the move commands."""
    setpoints: bool = True
    jaw_feedback: bool = True
    jaw_per_command: Positive = 1.0
    """The jaws' opening for a command of 1."""
    initial_jaw: Number = 0.0
    """With no jaw feedback, the opening before the first command."""
    teleoperation_topics: tuple[Topic, ...] = ()
    """Each is a latched `std_msgs/Bool` that is true while teleoperation is on."""


class Robot(VersionedModel):
    simulated: bool
    """If not, nothing moves until the operator says so."""
    simulator: Literal["simulator", "gazebo"] | None = None
    emulated: bool = False
    speed: Annotated[Number, pydantic.Field(ge=0.05, le=1)] = 1.0
    """The share of the controller's speed limits that is used."""
    protocol: Protocol = Protocol()
    arms: dict[Name, Arm]
    camera: Camera
    tool: Tool
    variants: dict[Name, dict[str, Any]] = pydantic.Field(default_factory=dict)

    @property
    def needs_preflight(self) -> bool:
        """Only our own simulators put the arms and the camera where the profile says."""
        return self.simulator is None or self.emulated

    def tool_of(self, arm: str) -> Tool:
        return self._tools[arm]

    def parked(self, arm: str) -> Pose:
        """The tool pose at which an arm is out of the way, in the board frame."""
        return self.tool_of(arm).pinching(np.array(self.arms[arm].park), self.arms[arm].side())

    def changed(self, changes: dict[str, Any]) -> "Robot":
        return Robot.model_validate(overlay(self.model_dump(), changes))

    def emulation(self) -> "Robot":
        """The same protocol, played by the embedded simulator where no real robot listens."""

        def private(topic: str) -> str:
            return PRIVATE + topic.lstrip("/").removeprefix(PRIVATE)

        camera = ("colour_topic", "depth_topic", "info_topic")
        teleoperation = [private(topic) for topic in self.protocol.teleoperation_topics]
        return self.changed(
            {
                "simulator": "simulator",
                "emulated": True,
                "protocol": {"teleoperation_topics": teleoperation},
                "arms": {
                    name: {"namespace": private(a.namespace)} for name, a in self.arms.items()
                },
                "camera": {name: private(getattr(self.camera, name)) for name in camera},
            }
        )

    @cached_property
    def _tools(self) -> dict[str, Tool]:
        tools = {}
        for name, arm in self.arms.items():
            # The jaws are symmetric, so each arm takes the grasp that needs less roll.
            half_turn = bool(arm.side() @ arm.board_from_base.rotation[:, 0] < 0)
            changes = self.variants.get(arm.variant or "", {}) | {"half_turn": half_turn}
            tools[name] = Tool.model_validate(overlay(self.tool.model_dump(), changes))
        return tools

    @pydantic.model_validator(mode="after")
    def _check_arms(self) -> "Robot":
        if tuple(self.arms) != ARMS:
            raise FieldError(("arms",), f"list {' and '.join(ARMS)}, in that order")
        if len({arm.namespace for arm in self.arms.values()}) < len(ARMS):
            raise FieldError(("arms",), "each arm needs a namespace of its own")
        for name, arm in self.arms.items():
            place = ("arms", name, "namespace")
            if self.simulator and not arm.namespace.startswith(PRIVATE):
                cause = f"a simulated arm must be under {PRIVATE}, where no real arm listens"
                raise FieldError(place, cause)
            if self.simulated and not self.simulator and re.search(r"PSM\d$", arm.namespace):
                raise FieldError(place, "this is a real arm's name, so set simulated: false")
            if arm.variant and arm.variant not in self.variants:
                hint = suggestion(arm.variant, self.variants)
                raise FieldError(("arms", name, "variant"), f"unknown variant; {hint}")
        for name, changes in self.variants.items():
            try:
                Tool.model_validate(overlay(self.tool.model_dump(), changes))
            except pydantic.ValidationError as error:
                raise FieldError(("variants", name), error.errors()[0]["msg"]) from error
        return self


def load_robot(robot: str = "sim") -> Robot:
    """The profile of that name, or else the profile in that file."""
    data: dict[str, Any] = {}
    for path, _ in profile_chain(robot):
        document = Document.read(path)
        data = overlay(
            data, {key: value for key, value in document.data.items() if key != "extends"}
        )
    return replace(document, data=data).validate(Robot)
