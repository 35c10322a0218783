"""Straight legs between waypoints, with rounded corners, and how fast each part may be taken."""

import copy
import math
from bisect import bisect_right
from dataclasses import dataclass, replace

import numpy as np

from surgical_autonomy.task.geometry import Array, Pose, length, unit
from surgical_autonomy.task.settings import ControllerSettings

_SPEED_SHARE = 0.97
_ACCELERATION_SHARE = 0.92
_BRAKING_SHARE = 0.85
"""What is left of each limit is for corrections, which must not make the tool overshoot a stop."""
_TURNING_SHARE = 0.14
"""The share of the acceleration limit that the tips' steady motion round the hinge may take."""
_ROUNDING_PER_CLEARANCE = 1.5
"""A square corner that is rounded by this much cuts about a third off the clearance."""
_NEGLIGIBLE = 1e-7


@dataclass(frozen=True)
class Waypoint:
    """A tool pose in the board frame, and a jaw angle. To move only the jaws, the tool stops."""

    pose: Pose
    jaw: float
    lead: float = 0.0
    """How far before that stop the jaws may begin."""

    def shifted(self, shift: Array) -> "Waypoint":
        return replace(self, pose=Pose(self.pose.position + shift, self.pose.rotation))


@dataclass(frozen=True)
class Knot:
    """A waypoint's place in a path. A point is a position followed by a quaternion."""

    waypoint: Waypoint
    point: Array
    distance: float
    heading: Array
    """The point's change for each metre of the leg that ends here."""
    rounding: float = 0.0
    """How far before and after the knot its corner is rounded. With none, the tool stops."""


class Path:
    """Distances are the tips' travel, or more where the tool turns fast."""

    def __init__(self, start: Waypoint, limits: ControllerSettings, jaw_length: float) -> None:
        self.speed = _SPEED_SHARE * limits.max_speed
        self.acceleration = _ACCELERATION_SHARE * limits.max_acceleration
        self.braking = _BRAKING_SHARE * limits.max_acceleration
        self._jaw_length = jaw_length
        self._max_rounding = _ROUNDING_PER_CLEARANCE * limits.travel_clearance
        turn_rate = min(
            limits.max_turn_rate,
            limits.max_speed / (4 * jaw_length),
            math.sqrt(_TURNING_SHARE * limits.max_acceleration / jaw_length),
        )
        self._metres_per_radian = limits.max_speed / turn_rate
        self.knots = [Knot(start, _point(start.pose), 0.0, np.zeros(7))]
        self._corner_speeds = [0.0]

    @property
    def end(self) -> Knot:
        return self.knots[-1]

    def extended(self, waypoints: list[Waypoint], fixed_until: float = 0.0) -> "Path":
        """A longer path, which is the same as this one up to the distance `fixed_until`."""
        longer = copy.copy(self)
        longer.knots = knots = list(self.knots)
        for waypoint in waypoints:
            last, knot = knots[-1], self._knot_after(knots[-1], waypoint)
            leg = knot.distance - last.distance
            if leg == 0 and abs(waypoint.jaw - last.waypoint.jaw) < _NEGLIGIBLE:
                continue
            before = last.distance - knots[-2].distance if len(knots) > 1 else 0.0
            room = min(before / 2, leg / 2, self._max_rounding, last.distance - fixed_until)
            knots[-1:] = replace(last, rounding=max(room, 0.0)), knot
        longer._corner_speeds = longer._find_corner_speeds()
        return longer

    def at(self, distance: float) -> Array:
        index = self._leg_at(distance)
        if (corner := self._corner_at(index, distance)) is None:
            knot = self.knots[min(index + 1, len(self.knots) - 1)]
            return knot.point + (distance - knot.distance) * knot.heading
        knot = self.knots[corner]
        into = distance - knot.distance + knot.rounding
        straight = knot.point + (distance - knot.distance) * knot.heading
        return straight + self._bend(corner) * into**2 / 2

    def samples(self, since: float, spacing: float) -> list[tuple[float, Waypoint]]:
        """Waypoints from the distance `since` to the end, with their jaws at the widest."""
        count = math.ceil((self.end.distance - since) / spacing)
        stops = [knot.distance for knot in self.knots if knot.rounding == 0]
        evenly = np.linspace(since, self.end.distance, count + 1).tolist()
        samples = []
        for distance in sorted({*evenly, *(stop for stop in stops if stop > since)}):
            index = self._leg_at(distance)
            near = [knot for knot in self.knots if knot.distance == distance]
            jaw = max(knot.waypoint.jaw for knot in near or self.knots[index : index + 2])
            samples.append((distance, Waypoint(pose_of(self.at(distance)), jaw)))
        return samples

    def speed_limit(self, index: int, distance: float, seconds: float) -> float:
        """The speed for the next `seconds`, on the leg after a knot, that keeps all ahead safe."""
        if (corner := self._corner_at(index, distance)) is not None:
            return self._corner_speeds[corner]
        knot, then = self.knots[index + 1], self._corner_speeds[index + 1]
        straight, step = knot.distance - knot.rounding - distance, self.braking * seconds / 2
        braking = math.sqrt(step**2 + then**2 + 2 * self.braking * straight) - step
        return min(self.speed, max(then, braking))

    def speed_changes(
        self, index: int, distance: float, speed: float, limit: float
    ) -> tuple[float, float]:
        """The hardest braking and speeding up that keep the hinge's acceleration within `limit`."""
        if (corner := self._corner_at(index, distance)) is None:
            return -limit, limit
        knot, bend = self.knots[corner], self._bend(corner)[:3]
        along = knot.heading[:3] + bend * (distance - knot.distance + knot.rounding)
        turning, square = bend * speed**2, float(along @ along) + _NEGLIGIBLE
        middle = -float(along @ turning) / square
        spread = math.sqrt(max(middle**2 + (limit**2 - float(turning @ turning)) / square, 0.0))
        return min(max(middle - spread, -limit), 0.0), max(min(middle + spread, limit), 0.0)

    def _knot_after(self, last: Knot, waypoint: Waypoint) -> Knot:
        point = _point(waypoint.pose)
        if point[3:] @ last.point[3:] < 0:
            point[3:] *= -1
        change = point - last.point
        # The fastest turning, half way, between quaternions that are mixed linearly.
        angle = 4 * length(change[3:]) / length(point[3:] + last.point[3:])
        between = (last.waypoint.pose.inverse() @ waypoint.pose).quaternion()[:3]
        lever = self._jaw_length * length(between[:2]) / (length(between) + _NEGLIGIBLE)
        leg = max(length(change[:3]) + lever * angle, self._metres_per_radian * angle)
        if leg < _NEGLIGIBLE:
            return Knot(waypoint, last.point, last.distance, np.zeros(7))
        return Knot(waypoint, point, last.distance + leg, change / leg)

    def _find_corner_speeds(self) -> list[float]:
        """Each corner is taken at one speed, from which the tool can slow down for the next."""
        speeds = [0.0] * len(self.knots)
        for index in reversed(range(len(self.knots) - 1)):
            knot, after = self.knots[index : index + 2]
            if knot.rounding:
                bend = self._bend(index)
                sharpness = math.hypot(length(bend[:3]), 4 * self._jaw_length * length(bend[3:]))
                straight = max(after.distance - after.rounding - knot.distance - knot.rounding, 0)
                speeds[index] = min(
                    self.speed,
                    math.sqrt(self.acceleration / (sharpness + _NEGLIGIBLE)),
                    math.sqrt(speeds[index + 1] ** 2 + 2 * self.braking * straight),
                )
        return speeds

    def _leg_at(self, distance: float) -> int:
        return bisect_right(self.knots, distance, key=lambda knot: knot.distance) - 1

    def _corner_at(self, index: int, distance: float) -> int | None:
        for corner, knot in enumerate(self.knots[index : index + 2], index):
            if abs(distance - knot.distance) <= knot.rounding > 0:
                return corner
        return None

    def _bend(self, corner: int) -> Array:
        knot = self.knots[corner]
        return (self.knots[corner + 1].heading - knot.heading) / (2 * knot.rounding)


def pose_of(point: Array) -> Pose:
    """SciPy's conversion would cost a quarter of the controller's time."""
    x, y, z, w = unit(point[3:7]).tolist()
    rotation = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    return Pose(point[:3], np.array(rotation))


def _point(pose: Pose) -> Array:
    return np.concatenate([pose.position, pose.quaternion()])
