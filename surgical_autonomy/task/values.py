"""What passes between the parts. Times are seconds of ROS time; lengths are metres."""

import math
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.task.atoms import Atom, Fluents
from surgical_autonomy.task.geometry import Array, Pose


@dataclass(frozen=True)
class ArmState:
    """An arm's measured or commanded state. As in CRTK, the pose is that of the jaw hinge."""

    time: float
    base_from_tool: Pose
    jaw: float


class Intrinsics(NamedTuple):
    """A pinhole camera, in pixels. Pixel centres are whole numbers."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    """OpenCV's coefficients. A `CameraFrame` has none, because it is rectified."""

    @classmethod
    def centred(cls, width: int, height: int, vertical_field: float) -> "Intrinsics":
        focal = height / 2 / math.tan(vertical_field / 2)
        return cls(width, height, focal, focal, width / 2 - 0.5, height / 2 - 0.5)

    def project(self, points: Array) -> Array:
        """The (column, row) of points given in the optical frame."""
        focal, centre = np.array([[self.fx, self.fy], [self.cx, self.cy]])
        return np.asarray(points[..., :2] / points[..., 2:] * focal + centre)


@dataclass(frozen=True)
class CameraFrame:
    """An RGB image and its aligned depth: whole millimetres (uint16) or metres (float32)."""

    time: float
    colour: NDArray[np.uint8]
    depth: NDArray[np.uint16] | NDArray[np.float32]
    intrinsics: Intrinsics


@dataclass(frozen=True)
class RingState:
    """A ring in the board frame; its z axis is its normal. A hidden ring's pose is remembered."""

    pose: Pose
    visible: bool
    peg: str | None
    held_by: tuple[str, ...]


@dataclass(frozen=True)
class ToolEstimate:
    offset: Array
    """From where the arm says that its jaws are to where they are seen, in the board frame."""
    sure: bool


@dataclass(frozen=True)
class Scene:
    """The rings, and the centres of the pegs' tops, as perceived."""

    time: float
    rings: dict[str, RingState]
    pegs: dict[str, Array]
    tools: dict[str, ToolEstimate] = field(default_factory=dict)
    blocked: bool = False
    """Something hides the board. The arms wait, and go on by themselves."""
    problem: str = ""
    """Why the scene cannot be trusted. The arms hold until they are told to go on."""
    board_from_camera: Pose | None = None
    """The camera's pose, levelled on the board, from which the scene was measured."""


@dataclass(frozen=True)
class Observation:
    """The fluents at one time, and the rings that are present, within reach or not."""

    time: float
    fluents: Fluents
    rings: frozenset[str]
    blocked: bool = False
    """Something hides the board, so the fluents are only remembered."""


@dataclass(frozen=True)
class Plan:
    """Steps of at most one action an arm, and the time that search and check took."""

    steps: tuple[tuple[Atom, ...], ...]
    plan_ms: float
    shortest: bool = True
    """Whether it is proven that no plan has fewer actions."""

    @property
    def actions(self) -> list[Atom]:
        return [action for step in self.steps for action in step]


@dataclass(frozen=True)
class AdoptedPlan:
    """A plan that the robot began to follow, and why it needed one."""

    time: float
    plan: Plan
    reason: str


@dataclass(frozen=True)
class ActionRequest:
    time: float
    id: int
    action: Atom
    after: tuple[int, ...] = ()
    """The actions that must succeed first. The controller keeps the request until they have."""


class ActionState(str, Enum):
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class ActionStatus:
    """Sent when an action starts and when it ends."""

    time: float
    id: int
    action: Atom
    state: ActionState
    reason: str


class TaskState(str, Enum):
    WAITING = "waiting"
    RUNNING = "running"
    PAUSED = "paused"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    ABORTED = "aborted"

    @property
    def ended(self) -> bool:
        return self in (TaskState.SUCCEEDED, TaskState.FAILED, TaskState.ABORTED)


class Reason(str, Enum):
    """The reasons that reports tell apart. Recordings store them, so they never change."""

    TASK_BEGAN = "the task began"
    STEP_DONE = "one action was run"
    OPERATOR_PAUSED = "the operator paused the task"
    OPERATOR_ABORTED = "the operator aborted the task"


@dataclass(frozen=True)
class TaskStatus:
    """What the robot believes about the task. The arms move only while it is fresh and running."""

    time: float
    state: TaskState
    reason: str
    cause: str = ""
    """For a task that failed, one word for the kind of failure."""
    running: tuple[Atom, ...] = ()
    actions_done: int = 0
    actions_left: int = 0
    handovers: int = 0
    replans: int = 0
    withdrawn: int = 0
    """Requests up to this id are no longer wanted."""

    def says_the_same_as(self, other: "TaskStatus") -> bool:
        return replace(self, time=other.time) == other

    def captions(self) -> list[str]:
        """The running actions, or else what the task is doing instead."""
        if self.state is TaskState.RUNNING:
            return [str(action) for action in sorted(self.running, key=lambda each: each.args)]
        return [f"{self.state.value}: {self.reason}"]


@dataclass(frozen=True)
class Score:
    """The simulator's verdict, from the true state."""

    time: float
    success: bool
    final: dict[str, str | None]
    """The peg that each ring is on."""
    collisions: tuple[str, ...]


@dataclass(frozen=True)
class ControllerStatus:
    time: float
    waiting_for: str
    """Empty when the controller is ready."""


class OperatingState(NamedTuple):
    """An arm's state as CRTK gives it: DISABLED, ENABLED, PAUSED or FAULT."""

    time: float
    state: str
    is_homed: bool
    is_busy: bool


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    detail: str
    remedy: str = ""


@dataclass(frozen=True)
class Preflight:
    time: float
    checks: tuple[Check, ...]


@dataclass(frozen=True)
class RunInfo:
    """The board, settings and axioms of a recording, as texts by name."""

    time: float
    version: int
    entries: dict[str, str]
