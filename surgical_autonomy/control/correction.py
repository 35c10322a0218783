"""Eases what the camera has learned into a motion that is under way."""

import numpy as np
import ruckig

from surgical_autonomy.task.geometry import Array, length
from surgical_autonomy.task.settings import ControllerSettings

_SPEED_SHARE = 0.15
_ACCELERATION_SHARES = (0.14, 0.14, 0.08)
"""Of the limits, for each axis. A descent leaves least for the vertical."""


class Correction:
    """Two shifts in the board frame. The arm is sent along its path, plus `aim`, less `offset`.

    `offset` is the arm's own error. `aim` is how far the goal has moved since it was planned.
    """

    def __init__(self, offset: Array, limits: ControllerSettings) -> None:
        self.offset, self.aim = offset, np.zeros(3)
        self.wanted = -offset
        """The whole shift that it is heading for."""
        self._ruckig = ruckig.Ruckig(6, 1 / limits.rate)
        self._output = ruckig.OutputParameter(6)
        # State to state only: Ruckig sends intermediate waypoints to a cloud service.
        self._input = state = ruckig.InputParameter(6)
        state.current_position = state.target_position = [*offset, *self.aim]
        state.max_velocity = [_SPEED_SHARE * limits.max_speed] * 6
        self._gently = [at * limits.max_acceleration for at in _ACCELERATION_SHARES] * 2
        # A gentler stop would outlast the path's, and could turn the tool back.
        self._braking = [limits.max_acceleration] * 6
        state.max_acceleration = self._gently
        state.max_jerk = [limits.max_jerk] * 6
        state.synchronization = ruckig.Synchronization.No
        self._working = self._stopped = False

    @property
    def left(self) -> float:
        return length(self.wanted - self.aim + self.offset)

    def steer(self, offset: Array, aim: Array) -> None:
        self._input.target_position = [*offset, *aim]
        self.wanted, self._working = aim - offset, True

    def advance(self, *, stop: bool) -> None:
        if stop != self._stopped:
            interfaces = ruckig.ControlInterface
            self._input.control_interface = interfaces.Velocity if stop else interfaces.Position
            self._input.max_acceleration = self._braking if stop else self._gently
            self._working, self._stopped = True, stop
        if not self._working:
            return
        try:
            self._working = self._ruckig.update(self._input, self._output) == ruckig.Result.Working
        except ruckig.RuckigError:
            # Rounding can leave it without a solution. From rest there always is one.
            self._input.current_velocity = self._input.current_acceleration = [0.0] * 6
        else:
            self._output.pass_to_input(self._input)
            self.offset, self.aim = np.reshape(self._output.new_position, (2, 3))
