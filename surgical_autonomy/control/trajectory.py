"""Jerk-limited motion along straight lines between waypoints, stopping at each."""

import math
from dataclasses import dataclass
from itertools import pairwise

import ruckig
from scipy.spatial.transform import Rotation

from surgical_autonomy.task.geometry import Pose, length
from surgical_autonomy.task.settings import ControllerSettings

_TURN_RAMP_SECONDS = 0.15
_JAW_RAMP_SECONDS = 0.05
_TURNING_SHARE = 0.14
"""The share of the acceleration limit that is kept for the tips' motion round the hinge."""
_HEADROOM = 0.99
_NEGLIGIBLE = 1e-9
_SAMPLE_SPACING = 0.003


@dataclass(frozen=True)
class Waypoint:
    """A tool pose in the board frame, and a jaw angle."""

    pose: Pose
    jaw: float


class _Segment:
    """One profile drives position, rotation and jaw together, so the limits hold as norms."""

    def __init__(
        self, start: Waypoint, end: Waypoint, limits: ControllerSettings, jaw_length: float
    ) -> None:
        self._start, self._end = start, end
        self._shift = end.pose.position - start.pose.position
        self._turn = Rotation.from_matrix(start.pose.rotation.T @ end.pose.rotation).as_rotvec()
        angle, opening = length(self._turn) + _NEGLIGIBLE, abs(end.jaw - start.jaw) + _NEGLIGIBLE
        self.tip_travel = travel = length(self._shift) + angle * jaw_length + _NEGLIGIBLE
        turning = _TURNING_SHARE * limits.max_acceleration
        turn_rate = min(limits.max_turn_rate, math.sqrt(turning / jaw_length)) / angle
        jaw_rate = limits.max_jaw_rate / opening
        speed = min(limits.max_speed / travel, turn_rate, jaw_rate, limits.rate)
        acceleration = min(
            (limits.max_acceleration - turning) / travel,
            turn_rate / _TURN_RAMP_SECONDS,
            jaw_rate / _JAW_RAMP_SECONDS,
            limits.rate**2,
        )
        self._input = ruckig.InputParameter(1)
        self._input.target_position = [1.0]
        self._input.max_velocity = [_HEADROOM * speed]
        self._input.max_acceleration = [_HEADROOM * acceleration]
        self._input.max_jerk = [acceleration * limits.max_jerk / limits.max_acceleration]
        self.progress = self._elapsed = 0.0
        self._calculate()

    @property
    def finished(self) -> bool:
        return bool(self._elapsed >= self._profile.duration)

    def advance(self, seconds: float) -> None:
        self._elapsed = min(self._elapsed + seconds, self._profile.duration)
        (self.progress,), _, _ = self._profile.at_time(self._elapsed)

    def brake(self) -> None:
        state = self._input
        now = self._profile.at_time(self._elapsed)
        state.current_position, state.current_velocity, state.current_acceleration = now
        state.control_interface = ruckig.ControlInterface.Velocity
        self._calculate()

    def at(self, progress: float) -> Waypoint:
        start = self._start.pose
        rotation = start.rotation @ Rotation.from_rotvec(progress * self._turn).as_matrix()
        jaw = self._start.jaw + progress * (self._end.jaw - self._start.jaw)
        return Waypoint(Pose(start.position + progress * self._shift, rotation), jaw)

    def _calculate(self) -> None:
        # State to state only: Ruckig sends intermediate waypoints to a cloud service.
        self._profile = ruckig.Trajectory(1)
        ruckig.Ruckig(1).calculate(self._input, self._profile)
        self._elapsed = 0.0


class Trajectory:
    def __init__(
        self, waypoints: list[Waypoint], limits: ControllerSettings, jaw_length: float
    ) -> None:
        self._segments = [_Segment(*ends, limits, jaw_length) for ends in pairwise(waypoints)]
        self._counts = [math.ceil(part.tip_travel / _SAMPLE_SPACING) for part in self._segments]
        self._index = 0
        self._braking = False

    @property
    def finished(self) -> bool:
        last = self._braking or self._index == len(self._segments) - 1
        return last and self._segments[self._index].finished

    @property
    def samples_passed(self) -> int:
        within = int(self._segments[self._index].progress * self._counts[self._index])
        return sum(self._counts[: self._index]) + within

    def samples(self) -> list[Waypoint]:
        """Points along the whole path, a few millimetres apart, ends included."""
        return [self._segments[0].at(0.0)] + [
            segment.at((step + 1) / count)
            for segment, count in zip(self._segments, self._counts, strict=True)
            for step in range(count)
        ]

    def advance(self, seconds: float) -> Waypoint:
        if self._segments[self._index].finished and not self.finished:
            self._index += 1
        segment = self._segments[self._index]
        segment.advance(seconds)
        return segment.at(segment.progress)

    def brake(self) -> None:
        """Stop on the path, as soon as the limits allow."""
        if not self._braking:
            self._braking = True
            self._segments[self._index].brake()
