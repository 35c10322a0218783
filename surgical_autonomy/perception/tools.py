"""Estimates how far an arm is from where it reports, with a Kalman filter on its joints' errors.

A joint's error is a fixed offset, its backlash, and a remainder that wanders as the joint moves.
The whole arm may also be shifted, which is how a misplaced camera shows, and frames may be stamped
a little early or late. Since the errors are the joints', the estimate carries over to new poses.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from surgical_autonomy.perception import tool_evidence
from surgical_autonomy.perception.grippers import Reading, opening_on_tube
from surgical_autonomy.perception.tool_fit import ToolFitter
from surgical_autonomy.perception.tool_shape import UNKNOWNS, ToolShape
from surgical_autonomy.perception.view import View
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import Array, Pose, length
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.values import ToolEstimate

_OFFSET, _SHIFT, _BACKLASH, _WANDER, _LAG = np.s_[:6], np.s_[6:9], np.s_[9:15], np.s_[15:21], 21
_PLAY = np.array([0.0015, 0.0015, 0.00015, 0.025, 0.025, 0.025])
"""A typical half of each joint's backlash."""
_PRIOR = np.diag(
    np.concatenate([[0.02, 0.02, 0.002, 0.06, 0.06, 0.06], [0.003] * 3, _PLAY, _PLAY / 2, [0.005]])
    ** 2
)
_WANDER_TRAVEL = np.array([0.1, 0.1, 0.015, 0.4, 0.4, 0.4])
"""After this much travel, a joint's remainder is a new one."""
_AGEING = 0.0005
"""The share of the prior that returns with each frame, so that the filter never stops learning."""

_LEAST_PROBES = 4
_MOST_SEEN_THROUGH = 0.3
_SURE_WITHIN = 0.0012
_DOUBTS_TO_RESTART = 3
_GOOD_AGREEMENT = 0.68
_FRAMES_BETWEEN_CHALLENGES = 4


class ToolTracker:
    def __init__(self, board: Board, robot: Robot, arm: str, max_correction: float) -> None:
        self._tool, self._base = robot.tool_of(arm), robot.arms[arm].board_from_base
        self._peg_size, self._max_correction = board.peg_size, max_correction
        self._on_tube = opening_on_tube(self._tool, board.ring_size)
        self._mean, self._covariance = np.zeros(len(_PRIOR)), _PRIOR
        self._joints: Array | None = None
        self._slack = np.zeros(6)
        self._found, self._doubts = False, 0
        self._agreed, self._unchallenged = False, 0

    def update(
        self, view: View | None, reading: Reading, holding: bool, pegs: Array
    ) -> tuple[Pose, ToolEstimate]:
        """The tool's corrected pose, and its offset. With no view, the estimate is carried on."""
        # Squeezing jaws may report their motor's angle, which is negative whatever they hold.
        on_tube = holding and reading.jaw < self._tool.jaw_grip / 2
        reading = replace(reading, jaw=self._on_tube if on_tube else max(reading.jaw, 0.0))
        errors = self._predict(reading)
        reported = self._tool.pinch_point(reading.board_from_tool)
        if view is not None:
            self._look(view, reading, errors, pegs, reported)
        errors[:, _LAG] = 0
        shape = self._shape(reading, errors @ self._mean)
        offset = shape.pinch_point - reported
        spread = self._spread(shape, errors @ self._covariance @ errors.T)
        bounded = length(offset) <= self._max_correction
        if not bounded:
            offset *= self._max_correction / length(offset)
        sure = self._found and bounded and spread < _SURE_WITHIN
        return shape.pose, ToolEstimate(offset, sure)

    def _predict(self, reading: Reading) -> Array:
        """Follow the joints' travel, and return the matrix from the state to the unknowns."""
        travel = reading.joints - (reading.joints if self._joints is None else self._joints)
        travel[3] = math.remainder(travel[3], math.tau)
        self._joints = reading.joints
        self._slack = np.clip(self._slack - travel / _PLAY, -1, 1)
        kept = np.ones(len(_PRIOR))
        kept[_WANDER] = np.exp(-np.abs(travel) / _WANDER_TRAVEL)
        self._mean = kept * self._mean
        renewed = _PRIOR * (1 - kept**2 + _AGEING)
        self._covariance = (1 - _AGEING) * np.outer(kept, kept) * self._covariance + renewed
        errors = np.eye(UNKNOWNS, len(_PRIOR))
        errors[:6, _BACKLASH], errors[:6, _WANDER] = np.diag(self._slack), np.eye(6)
        errors[:6, _LAG] = reading.joint_rates
        return errors

    def _look(
        self, view: View, reading: Reading, errors: Array, pegs: Array, reported: Array
    ) -> None:
        expected, spread = errors @ self._mean, errors @ self._covariance @ errors.T
        certainty = np.linalg.inv(spread)
        fitter = ToolFitter(view, partial(self._shape, reading), pegs, self._peg_size)
        if self._found:
            fit = fitter.follow(expected, certainty, agreed=self._agreed)
            self._agreed = fit.agreement >= _GOOD_AGREEMENT
            self._unchallenged += 1
            if not self._agreed and self._unchallenged > _FRAMES_BETWEEN_CHALLENGES:
                self._unchallenged, loose = 0, errors @ _PRIOR @ errors.T
                rival = fitter.challenge(fit, certainty, doubt := np.linalg.inv(loose))
                if rival:
                    fit, self._covariance, spread, certainty = rival, _PRIOR, loose, doubt
        else:
            fit = fitter.search(expected, certainty, self._max_correction)
        values, information, shape = fit.unknowns, fit.information, fit.shape
        shown, seen_through = tool_evidence.probe(view, shape)
        agrees = seen_through <= _MOST_SEEN_THROUGH * (shown + seen_through)
        plausible = length(shape.pinch_point - reported) < 1.5 * self._max_correction
        if shown >= _LEAST_PROBES and agrees and plausible:
            gain = self._covariance @ errors.T @ certainty
            self._mean = self._mean + gain @ (values - expected)
            learned = spread - np.linalg.inv(certainty + information)
            self._covariance = self._covariance - gain @ learned @ gain.T
            self._covariance = (self._covariance + self._covariance.T) / 2
            self._found, self._doubts = True, 0
        elif seen_through >= _LEAST_PROBES:
            self._found, self._doubts = False, self._doubts + 1
            if self._doubts % _DOUBTS_TO_RESTART == 0:
                self._mean = np.zeros(len(_PRIOR))
            self._covariance = _PRIOR

    def _shape(self, reading: Reading, unknowns: Array) -> ToolShape:
        values = unknowns + np.append(reading.joints, np.zeros(3))
        return ToolShape(self._tool, self._base, values, reading.jaw)

    def _spread(self, shape: ToolShape, covariance: Array) -> float:
        jacobian = shape.pinch_jacobian()
        return math.sqrt(np.trace(jacobian @ covariance @ jacobian.T))
