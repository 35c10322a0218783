"""The space that an arm's tool, and the ring that it carries, take along a stretch of its path."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from surgical_autonomy.control.body import ToolBody, gap, ring_spheres
from surgical_autonomy.control.path import Waypoint
from surgical_autonomy.task.board import RingSize
from surgical_autonomy.task.geometry import Array, Pose

_FAR = 0.02


@dataclass(frozen=True)
class Grip:
    ring: str
    tool_from_ring: Pose


class Sweep:
    def __init__(
        self,
        samples: list[tuple[float, Waypoint]],
        body: ToolBody,
        grip: Grip | None,
        size: RingSize,
    ) -> None:
        self._distances = [distance for distance, _ in samples]
        self._tool = np.array([body.spheres(at.pose, at.jaw) for _, at in samples])
        self._rings = {}
        if grip:
            poses = [at.pose @ grip.tool_from_ring for _, at in samples]
            self._rings[grip.ring] = np.array([ring_spheres(pose, size) for pose in poses])

    def after(self, distance: float, without: str | None) -> Array:
        """The spheres from that distance on, but for those of the ring that the arms meet at."""
        return self._spheres(
            slice(max(bisect_right(self._distances, distance) - 1, 0), None), without
        )

    def at_start(self, without: str | None) -> Array:
        return self._spheres(slice(1), without)

    def _spheres(self, samples: slice, without: str | None) -> Array:
        parts = [self._tool, *(swept for name, swept in self._rings.items() if name != without)]
        return np.concatenate([part[samples].reshape(-1, 4) for part in parts])


def gap_between(one: Array, other: Array) -> float:
    """The least gap between two large sets of spheres, or a lower bound if they are far apart."""
    one = _near(one, other)
    other = _near(other, one) if len(one) else one
    return gap(one, other) if len(other) else _FAR


def _near(spheres: Array, others: Array) -> Array:
    reach = _FAR + spheres[:, 3:] + others[:, 3].max()
    lowest, highest = others[:, :3].min(axis=0), others[:, :3].max(axis=0)
    inside = (spheres[:, :3] > lowest - reach) & (spheres[:, :3] < highest + reach)
    return np.asarray(spheres[inside.all(axis=1)])
