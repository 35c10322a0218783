"""Lays an instrument's shape on one frame, starting from what is expected of its errors."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from surgical_autonomy.perception import tool_evidence
from surgical_autonomy.perception.tool_evidence import Rows
from surgical_autonomy.perception.tool_shape import UNKNOWNS, ToolShape
from surgical_autonomy.perception.view import View
from surgical_autonomy.task.board import PegSize
from surgical_autonomy.task.geometry import Array

_NEAR = 0.0025
_FOLLOWING_SAMPLES, _SEARCHING_SAMPLES = 700, 2400
_SEARCH_STEPS = 4
_INSERTIONS_TRIED = (-0.006, -0.003, 0.0, 0.003)
"""A shape that starts too far in covers all the points, and nothing would draw it back."""
_OUTLINE_REACHES = (0.0015, 0.0008, 0.0005)
_POINTS_PER_EDGE = 4
_CLEAR_LEAD = 15


@dataclass(frozen=True)
class Fit:
    unknowns: Array
    information: Array
    """The frame's own, without what was expected."""
    shape: ToolShape
    support: float
    """About how many points of the frame bear the fit out."""
    agreement: float
    """From 0 to 1: how well the outline lies on the edges that are near it."""


@dataclass(frozen=True)
class ToolFitter:
    view: View
    shape_of: Callable[[Array], ToolShape]
    pegs: Array
    peg_size: PegSize

    def follow(self, expected: Array, certainty: Array, *, agreed: bool) -> Fit:
        """One step is enough after a frame whose outline `agreed`."""
        shape = self.shape_of(expected)
        points = self._points(shape, _NEAR / 2, _FOLLOWING_SAMPLES)
        reaches = [_NEAR] if agreed else [1.5 * _NEAR, _NEAR]
        return self._refine(points, expected, shape, reaches, expected, certainty)

    def search(self, expected: Array, certainty: Array, margin: float) -> Fit:
        """The best of several fits, each from another depth of insertion."""
        shape, unknowns = self.shape_of(expected), expected
        points = self._points(shape, margin, _SEARCHING_SAMPLES)
        for reach in np.geomspace(margin + _NEAR, 1.5 * _NEAR, _SEARCH_STEPS):
            unknowns = self._step(points, unknowns, shape, reach, expected, certainty)[0]
            shape = self.shape_of(unknowns)
        points = self._points(shape, _NEAR, 2 * _FOLLOWING_SAMPLES)
        return self._best(points, unknowns, expected, certainty)

    def challenge(self, fit: Fit, certainty: Array, doubt: Array) -> Fit | None:
        """A clearly better fit, for an arm that may have slipped, or been taken wrongly."""
        points, held = self._points(fit.shape, _NEAR, _FOLLOWING_SAMPLES), fit.unknowns
        holder = self._refine(points, held, fit.shape, [_NEAR], held, certainty)
        rival = self._best(points, held, held, doubt)
        # Jaws that are wrongly taken to be higher are sent into the board.
        higher = rival.shape.pinch_point[2] > holder.shape.pinch_point[2]
        lead = 2 * _CLEAR_LEAD if higher else _CLEAR_LEAD
        return rival if rival.support > holder.support + lead else None

    def _best(self, points: Array, unknowns: Array, expected: Array, certainty: Array) -> Fit:
        starts = [unknowns + depth * np.eye(UNKNOWNS)[2] for depth in _INSERTIONS_TRIED]
        reaches = [1.5 * _NEAR, 1.5 * _NEAR, _NEAR]
        fits = [
            self._refine(points, start, self.shape_of(start), reaches, expected, certainty)
            for start in starts
        ]
        return max(fits, key=lambda fit: fit.support)

    def _points(self, shape: ToolShape, margin: float, count: int) -> Array:
        return tool_evidence.surface_points(
            self.view, shape, margin, count, self.pegs, self.peg_size
        )

    def _refine(
        self,
        points: Array,
        unknowns: Array,
        shape: ToolShape,
        reaches: list[float],
        expected: Array,
        certainty: Array,
    ) -> Fit:
        """The depth brings the shape near enough for the outline to find its edges."""
        for reach in reaches:
            unknowns, surface, information, pull = self._step(
                points, unknowns, shape, reach, expected, certainty
            )
            shape = self.shape_of(unknowns)
        outline, outlined = tool_evidence.outline(self.view, shape), unknowns
        for reach in _OUTLINE_REACHES:
            rows, weights = outline.rows(outlined - unknowns, reach)
            more, more_pull = _normal_equations(rows, weights, unknowns)
            outlined = np.linalg.solve(
                certainty + information + more, certainty @ expected + pull + more_pull
            )
        support = np.sum(np.exp(-((3 * surface.gaps / _NEAR) ** 2) / 2))
        support += _POINTS_PER_EDGE * weights.sum()
        possible = outline.strengths.max(axis=1) @ outline.noise**-2
        agreement = weights @ outline.noise**-2 / possible if possible else 1.0
        return Fit(outlined, information + more, shape, float(support), float(agreement))

    def _step(
        self,
        points: Array,
        unknowns: Array,
        shape: ToolShape,
        reach: float,
        expected: Array,
        certainty: Array,
    ) -> tuple[Array, Rows, Array, Array]:
        camera = self.view.board_from_camera.position
        rows = tool_evidence.surface_rows(shape, points, camera, reach)
        # Far from the fit, the points may move the whole arm but hardly bend it.
        information, pull = _normal_equations(rows, (_NEAR / reach) ** 2, unknowns)
        better = np.linalg.solve(certainty + information, certainty @ expected + pull)
        return better, rows, information, pull


def _normal_equations(rows: Rows, weights: Array | float, unknowns: Array) -> tuple[Array, Array]:
    weighted = rows.jacobian.T * (weights / rows.noise**2)
    return weighted @ rows.jacobian, weighted @ (rows.gaps + rows.jacobian @ unknowns)
