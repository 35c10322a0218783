"""Motion along a path that may grow meanwhile, and that may wait or stop anywhere on it."""

import numpy as np

from surgical_autonomy.control.correction import Correction
from surgical_autonomy.control.path import Path, Waypoint, pose_of
from surgical_autonomy.control.smoothing import HEADROOM, Smoother
from surgical_autonomy.task.geometry import Array
from surgical_autonomy.task.settings import ControllerSettings

_JAW_OVERLAP_SECONDS = 0.05
"""A tool sets off so gently that its jaws may still have this long to go."""
_MAX_UNCORRECTED = 0.0025
"""With more of a correction still to come, the tool waits for it."""


class Trajectory:
    """Gives setpoints in the board frame, as the arm reckons it: `offset` away from the path."""

    def __init__(
        self, path: Path, limits: ControllerSettings, jaw_length: float, offset: Array
    ) -> None:
        self.path = path
        """May be replaced by an extension that is the same up to `fixed_until`."""
        self.correction = Correction(offset, limits)
        self.offset = offset
        """The offset that is in the last setpoint."""
        self.waiting = False
        """While it is set, the tool and its jaws stay still, or stop as soon as they can."""
        self.distance = 0.0
        self._limits = limits
        self._knot, self._speed, self._jaw = 0, 0.0, path.knots[0].waypoint.jaw
        self._smoother = Smoother(self._point(), limits, jaw_length)

    @property
    def fixed_until(self) -> float:
        return self.distance + self._speed**2 / (2 * self.path.braking)

    @property
    def at_rest(self) -> bool:
        return self._speed == 0 and self._smoother.at_rest

    @property
    def jaws_moving(self) -> bool:
        return self._jaw != self._jaw_goal()

    def has_passed(self, knot: int) -> bool:
        """A rounded corner counts as passed once most of it is behind."""
        at = self.path.knots[knot]
        return self._knot >= knot and self.distance >= at.distance + at.rounding / 2

    def advance(self, seconds: float) -> Waypoint:
        if not self.waiting:
            step, goal = self._limits.max_jaw_rate * HEADROOM * seconds, self._jaw_goal()
            self._jaw = min(max(goal, self._jaw - step), self._jaw + step)
        self._go_on(seconds)
        self.correction.advance(stop=self.waiting)
        smooth = self._smoother.follow(self._point(), seconds, stopping=self.waiting)
        self.offset = smooth[8:]
        # A moving average of equal numbers may differ from them in the last digit.
        return Waypoint(pose_of(smooth), round(float(smooth[7]), 12))

    def _point(self) -> Array:
        point = np.concatenate([self.path.at(self.distance), [self._jaw], self.correction.offset])
        point[:3] += self.correction.aim - self.correction.offset
        return point

    def _jaw_goal(self) -> float:
        ahead = self.path.knots[self._knot + 1 : self._knot + 3] or self.path.knots[-1:]
        early = ahead[-1].distance - self.distance < ahead[-1].waypoint.lead
        return ahead[-1 if early else 0].waypoint.jaw

    def _go_on(self, seconds: float) -> None:
        path, knots = self.path, self.path.knots
        if self._knot == len(knots) - 1:
            return
        knot = knots[self._knot + 1]
        if knot.distance == knots[self._knot].distance:
            overlap = _JAW_OVERLAP_SECONDS * self._limits.max_jaw_rate
            self._knot += abs(self._jaw - knot.waypoint.jaw) <= overlap and not self.waiting
            return
        here = self._knot, self.distance
        if self.waiting or self.correction.left > _MAX_UNCORRECTED:
            limit = HEADROOM * self._limits.max_acceleration
            change = path.speed_changes(*here, self._speed, limit)[0]
        else:
            change = path.speed_changes(*here, self._speed, path.acceleration)[1]
        self._speed = min(max(self._speed + change * seconds, 0), path.speed_limit(*here, seconds))
        self.distance += self._speed * seconds
        while self.distance >= knot.distance:
            self._knot += 1
            if not knot.rounding:
                self.distance, self._speed = knot.distance, 0.0
                return
            knot = knots[self._knot + 1]
