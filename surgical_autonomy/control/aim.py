"""What a motion has to hit, so that it can be shifted whenever a frame shows that better."""

import math
from dataclasses import dataclass

import numpy as np

from surgical_autonomy.control.grasps import RefusedError, tube_point
from surgical_autonomy.control.sweep import Grip
from surgical_autonomy.task.board import RingSize
from surgical_autonomy.task.geometry import Array, Pose, length
from surgical_autonomy.task.values import Scene

_MAX_SHIFT = 0.005
_MAX_TILT = math.radians(25)
"""Beyond these, the path that was checked is no longer the path that is needed."""


@dataclass(frozen=True)
class Fetching:
    """The jaws go to a ring's tube, on the side `outward`."""

    ring: str
    expected: Pose
    outward: Array
    size: RingSize

    def shift(self, scene: Scene, _: dict[str, Grip]) -> Array:
        if self.ring not in scene.rings:
            raise RefusedError(f"the {self.ring} ring is no longer in view")
        now = scene.rings[self.ring].pose
        if _differ(now, self.expected):
            raise RefusedError(f"the {self.ring} ring has moved")
        before, after = (tube_point(at, self.outward, self.size) for at in (self.expected, now))
        return after - before


@dataclass(frozen=True)
class Carrying:
    """A held ring goes to `expected` as the tool goes to `goal`, along the `axes` that are 1."""

    arm: str
    ring: str
    goal: Pose
    expected: Pose
    axes: tuple[int, int, int]

    def shift(self, _: Scene, grips: dict[str, Grip]) -> Array:
        grip = grips.get(self.arm)
        if grip is None or grip.ring != self.ring:
            raise RefusedError(f"the {self.ring} ring did not go with {self.arm}")
        ring = self.goal @ grip.tool_from_ring
        if any(self.axes) and _differ(ring, self.expected):
            raise RefusedError(f"the {self.ring} ring has shifted in the jaws of {self.arm}")
        return np.asarray((self.expected.position - ring.position) * self.axes)


def _differ(one: Pose, other: Pose) -> bool:
    tilted = abs(one.rotation[:, 2] @ other.rotation[:, 2]) < math.cos(_MAX_TILT)
    return bool(tilted or length(one.position - other.position) > _MAX_SHIFT)
