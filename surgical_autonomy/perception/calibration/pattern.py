"""Finds the board's pattern of pegs among the points that stand above a plane.

Places in the plane are complex numbers, so a turn and a shift is `turn * place + shift`.
"""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.perception.calibration.cloud import Cloud
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import Array, Pose, length

Places = NDArray[np.complexfloating[Any, Any]]

LOWEST_SHARE = 0.45
"""Rings may lie against the part of a peg that is below this share of its height."""

_SEARCH_RADIUS = 0.5
_CELLS_ACROSS_PEG = 3
_TOLERANCE = 0.003
_LOOKUP_CELL = 0.001
_WRONG_COLOUR = 0.5
"""What a peg of the wrong colour counts for less than one of the right colour."""


@dataclass(frozen=True)
class Match:
    plane_from_board: Pose
    score: float


class PegPattern:
    def __init__(self, board: Board) -> None:
        self._size = board.peg_size
        self._places = np.array([complex(*peg.at) for peg in board.pegs.values()])
        self._tints = _tints(np.array([peg.colour for peg in board.pegs.values()], float))
        self._pairs = np.argwhere(~np.eye(len(self._places), dtype=bool)).T
        self._spans = np.diff(self._places[self._pairs], axis=0)[0]
        self.least = min(len(self._places), max(3, math.ceil(len(self._places) / 2)))
        """How many pegs make a match."""
        self._half = math.ceil((max(board.size) / 2 + 2 * _TOLERANCE) / _LOOKUP_CELL)
        steps = np.arange(-self._half, self._half + 1) * _LOOKUP_CELL
        self._peg_at = np.full((len(steps), len(steps)), -1, np.int8)
        for index, place in enumerate(self._places):
            self._peg_at[np.abs(steps[:, None] + 1j * steps - place) < _TOLERANCE] = index

    def matches(self, cloud: Cloud, camera: Array, slack: float, tries: int) -> list[Match]:
        """Each way in which the board may stand on the plane z = 0, best first.

        A symmetric board fits in several. Those that score over `slack` below the best are left
        out. Only the `tries` most peg-like things are tried as pegs that fix the pattern.
        """
        seen, tints = self._posts(cloud, camera)
        firsts = np.repeat(np.arange(min(tries, len(seen))), 3)
        seconds = firsts + np.tile([1, 2, 3], len(firsts) // 3)
        firsts, seconds = firsts[seconds < len(seen)], seconds[seconds < len(seen)]
        spans = seen[seconds] - seen[firsts]
        pair, span = np.nonzero(np.abs(np.abs(spans)[:, None] - np.abs(self._spans)) < _TOLERANCE)
        if not len(pair):
            return []
        turns = np.exp(1j * np.angle(self._spans[span] / spans[pair]))
        middles = (seen[firsts] + spans / 2)[pair]
        targets = (self._places[self._pairs[0]] + self._spans / 2)[span]
        pegs = self._pegs_at(turns[:, None] * (seen - middles[:, None]) + targets[:, None])
        penalties = _WRONG_COLOUR * np.minimum(np.abs(tints - self._tints[pegs]), 1)
        scores = np.sum((pegs >= 0) * (1 - penalties), axis=1)
        scores[np.sum(pegs >= 0, axis=1) < self.least] = -math.inf
        good = np.flatnonzero(np.isfinite(scores) & (scores >= scores.max() - slack))
        distinct = {pegs[row].tobytes(): row for row in good}.values()
        found = [self._fit(seen, pegs[row], float(scores[row])) for row in distinct]
        return sorted(found, key=lambda match: -match.score)

    def _pegs_at(self, places: Places) -> NDArray[np.int8]:
        cells = np.rint(np.array([places.real, places.imag]) / _LOOKUP_CELL).astype(int)
        rows, columns = np.clip(cells + self._half, 0, 2 * self._half)
        return np.asarray(self._peg_at[rows, columns])

    def _fit(self, seen: Places, pegs: NDArray[np.int8], score: float) -> Match:
        found = pegs >= 0
        return Match(laid_on(seen[found], self._places[pegs[found]]), score)

    def _posts(self, cloud: Cloud, camera: Array) -> tuple[Places, Places]:
        """The places and tints of thin things as tall as a peg, the most peg-like first."""
        size, (x, y, z) = self._size, cloud.points.T
        tall = (z > LOWEST_SHARE * size.height) & (z < 1.15 * size.height)
        points, colours = cloud.where(np.flatnonzero(tall & (np.hypot(x, y) < _SEARCH_RADIUS)))
        if not len(points):
            return np.empty(0, complex), np.empty(0, complex)
        cell = size.diameter / _CELLS_ACROSS_PEG
        corner = points[:, :2].min(axis=0)
        cells = np.rint((points[:, :2] - corner) / cell).astype(int)
        counts = np.zeros(cells.max(axis=0) + 1, np.float32)
        np.add.at(counts, tuple(cells.T), 1)
        # A peg piles its points on one spot; a wall or a shaft has as many around it.
        inner, outer = (
            cv2.GaussianBlur(counts, (0, 0), sigma, borderType=cv2.BORDER_CONSTANT)
            for sigma in (1.2, 2.8)
        )
        likeness = inner - 2.4 * outer
        peaks = (likeness > 0) & (likeness == cv2.dilate(likeness, np.ones((9, 9), np.uint8)))
        best = np.argsort(-likeness[peaks])[: 2 * len(self._places) + 16]
        centres = (corner + cell * np.argwhere(peaks)[best]) @ np.array([1, 1j])
        places = points[:, :2] @ np.array([1, 1j])
        own = (np.abs(centres[:, None] - places) < size.diameter).astype(float)
        own = own[own.any(axis=1)]
        own /= own.sum(axis=1, keepdims=True)
        places = own @ places
        return places - self._bulge(places, camera), _tints(own @ colours)

    def _bulge(self, places: Places, camera: Array) -> Places:
        """How far the mean of a peg's visible points lies toward the camera from its axis."""
        size, toward = self._size, complex(*camera[:2]) - places
        side = size.diameter * (1 - LOWEST_SHARE) * size.height
        top = math.pi / 4 * size.diameter**2 * abs(camera[2] - size.height)
        return np.asarray(math.pi / 8 * size.diameter * side * toward / (side * abs(toward) + top))


def laid_on(seen: Places, filed: Places) -> Pose:
    """The turn and shift in the plane that best take one set of places to another."""
    turn = np.exp(1j * np.angle(np.vdot(filed - filed.mean(), seen - seen.mean())))
    shift = seen.mean() - turn * filed.mean()
    rotation = np.array([[turn.real, -turn.imag, 0], [turn.imag, turn.real, 0], [0, 0, 1]])
    return Pose(np.array([shift.real, shift.imag, 0]), rotation)


def displacement(pose: Pose, points: Array) -> float:
    """The furthest that a transform moves any of the points."""
    return max(map(length, pose.apply(points) - points))


def _tints(colours: Array) -> Places:
    """Hue as an angle, at a length from 0 for grey under any lamp to 1 for any clear colour."""
    hues = colours @ np.exp(2j * np.pi / 3 * np.arange(3))
    saturations = np.ptp(colours, axis=1) / np.maximum(colours.max(axis=1), 1)
    return np.asarray(np.exp(1j * np.angle(hues)) * np.clip((saturations - 0.2) / 0.25, 0, 1))
