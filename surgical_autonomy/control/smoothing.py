"""Turns wanted points into setpoints that keep the speed, acceleration and jerk limits."""

import math

import numpy as np

from surgical_autonomy.control.path import pose_of
from surgical_autonomy.task.geometry import Array, length
from surgical_autonomy.task.settings import ControllerSettings

HEADROOM = 0.985
_CATCHING_UP_SHARE = 0.04
_AT_REST = 1e-9


class Smoother:
    """A point is the hinge's position, a quaternion, and any more values to be kept in step.

    The hinge follows its wanted place as closely as the limits allow, as norms, for it and for the
    tips. A moving average then limits the jerk, and cannot raise either norm.
    """

    def __init__(self, start: Array, limits: ControllerSettings, jaw_length: float) -> None:
        self._limits, self._jaw_length = limits, jaw_length
        self._window = np.tile(start, (_window_length(limits), 1))
        self._count = 0
        self._wanted = self._position = start[:3]
        self._lever = self._lever_of(start)
        self._velocity = self._lever_velocity = np.zeros(3)

    @property
    def at_rest(self) -> bool:
        return bool(np.ptp(self._window, axis=0).max() < _AT_REST > length(self._velocity))

    def follow(self, point: Array, seconds: float, *, stopping: bool) -> Array:
        """While `stopping`, it does not catch up, since an arm that has braked must stay still."""
        limits, lever = self._limits, self._lever_of(point)
        lever_velocity = (lever - self._lever) / seconds
        top_speed = HEADROOM * limits.max_speed - length(lever_velocity)
        top_change = HEADROOM * limits.max_acceleration * seconds
        top_change -= length(lever_velocity - self._lever_velocity)

        behind = np.zeros(3) if stopping else self._wanted - self._position
        closing = math.sqrt(2 * _CATCHING_UP_SHARE * limits.max_acceleration * length(behind))
        velocity = (point[:3] - self._wanted) / seconds + _at_most(behind / seconds, closing)
        change = _at_most(_at_most(velocity, top_speed) - self._velocity, top_change)
        self._velocity = self._velocity + change
        self._position = self._position + self._velocity * seconds
        self._wanted, self._lever, self._lever_velocity = point[:3], lever, lever_velocity

        row = self._window[self._count % len(self._window)]
        row[:3], row[3:] = self._position, point[3:]
        row[3:7] /= length(point[3:7])
        self._count += 1
        return np.asarray(self._window.sum(axis=0) / len(self._window))

    def _lever_of(self, point: Array) -> Array:
        """From the hinge to the tips."""
        return self._jaw_length * pose_of(point).rotation[:, 2]


def smoothing_delay(limits: ControllerSettings) -> float:
    return (_window_length(limits) - 1) / 2 / limits.rate


def _window_length(limits: ControllerSettings) -> int:
    """Long enough for the acceleration to reverse."""
    return math.ceil(2 * limits.max_acceleration / limits.max_jerk * limits.rate)


def _at_most(vector: Array, limit: float) -> Array:
    size = length(vector)
    return vector if size <= max(limit, 0.0) else vector * (max(limit, 0.0) / size)
