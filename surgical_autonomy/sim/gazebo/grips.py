"""Decides when a ring is joined to a gripper, since two points of friction cannot hold it level."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surgical_autonomy.sim.gazebo.description import JAW_BOX, JAWS
from surgical_autonomy.task.board import RingSize
from surgical_autonomy.task.geometry import Array, Pose, unit_circle

_TOUCHING = 0.0004
"""Allows for the corners of the capsules that stand for a ring."""
_SQUEEZE = 0.1
_RESTING_STEP = 0.004
_POINTS_PER_RING = 180


@dataclass(frozen=True)
class Gripper:
    pose: Pose
    jaws: Sequence[float]
    """The angle of each jaw from the middle."""
    commanded: float
    """The opening that is asked for."""


class Grips:
    """A ring is joined to one arm at a time, and passes to the other if that is pinching it."""

    def __init__(self, size: RingSize, jaw_length: float) -> None:
        self._size, self._jaw_length = size, jaw_length
        self._centre_line = size.radius * unit_circle(_POINTS_PER_RING)
        self.held: dict[str, str] = {}
        """The ring that is joined to each arm."""
        self.stopped_at: dict[str, Sequence[float]] = {}
        """Jaws pass through a ring that is joined to them, so they are kept where they met it."""
        self._before: dict[str, Sequence[float]] = {}

    def update(
        self, grippers: dict[str, Gripper], rings: dict[str, Pose]
    ) -> list[tuple[str, str, str]]:
        """The changes, each an arm, a ring, and attach or detach."""
        changes = []
        for arm in list(self.held):
            if grippers[arm].commanded > sum(self.stopped_at[arm]):
                del self.stopped_at[arm]
                changes.append((arm, self.held.pop(arm), "detach"))
        for arm, gripper in grippers.items():
            before, self._before[arm] = self._before.get(arm, gripper.jaws), gripper.jaws
            stalled = math.dist(before, gripper.jaws) < _RESTING_STEP
            if arm in self.held or not stalled or gripper.commanded > sum(gripper.jaws) - _SQUEEZE:
                continue
            for ring, pose in rings.items():
                if ring not in self.held.values() and self._pinches(gripper, pose):
                    self.held[arm], self.stopped_at[arm] = ring, gripper.jaws
                    changes.append((arm, ring, "attach"))
                    break
        return changes

    def _pinches(self, gripper: Gripper, ring: Pose) -> bool:
        """Whether the tube lies against the inner face of each jaw."""
        points = (gripper.pose.inverse() @ ring).apply(self._centre_line)
        return all(
            self._touches(points * (1, side, 1), angle)
            for side, angle in zip(JAWS.values(), gripper.jaws, strict=True)
        )

    def _touches(self, points: Array, angle: float) -> bool:
        x, y, z = points.T
        cos, sin = math.cos(angle), math.sin(angle)
        along, inward = y * sin + z * cos, z * sin - y * cos
        beside = np.maximum(np.abs(x) - JAW_BOX[0] / 2, 0)
        beyond = along - np.clip(along, 0, self._jaw_length)
        gaps = np.sqrt(beside**2 + beyond**2 + inward**2) - self._size.section / 2
        return bool(np.any((gaps < _TOUCHING) & (inward > beyond)))
