"""Registers an arm to the board from touches of the pegs' tops.

The tops lie in one plane, so only their spread fixes the tilt: a miss at a peg grows with the
distance from it. Hence the pegs are taken from the whole board, and touches that are too close
together, or in a row, are refused even if they fit perfectly.
"""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from surgical_autonomy.perception.calibration.errors import PoorFitError
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import Array, Pose, length

TOUCHES, MIN_TOUCHES = 8, 4
MAX_RESIDUAL, MAX_MISS = 0.0045, 0.008
"""An arm whose tip errs by 3 mm, differently at each peg, stays within these."""
MAX_GAIN = 1.6
"""How many times a touch's error the fit may be off, anywhere that the arm works."""


@dataclass(frozen=True)
class ArmFit:
    board_from_base: Pose
    misses: dict[str, Array]
    """From each peg's top to where the fit puts the tips that touched it."""

    @property
    def residual(self) -> float | None:
        squares = [miss @ miss for miss in self.misses.values()]
        return math.sqrt(np.mean(squares)) if squares else None

    @property
    def worst(self) -> str:
        return max(self.misses, key=lambda peg: length(self.misses[peg]))

    @property
    def poor(self) -> bool:
        return (self.residual or 0) > MAX_RESIDUAL or length(self.misses[self.worst]) > MAX_MISS


def peg_top(board: Board, peg: str) -> Array:
    return np.array([*board.pegs[peg].at, board.peg_size.height])


def pegs_to_touch(board: Board) -> list[str]:
    """The most widely spread pegs, in order round the board."""
    places = {name: complex(*peg.at) for name, peg in board.pegs.items()}
    chosen = [max(places, key=lambda name: abs(places[name]))]
    while len(chosen) < min(TOUCHES, len(places)):
        chosen.append(max(places, key=lambda a: min(abs(places[a] - places[b]) for b in chosen)))
    return sorted(chosen, key=lambda name: np.angle(places[name]) % math.tau)


def check_spread(board: Board, arm: str, pegs: list[str]) -> None:
    if len(pegs) < MIN_TOUCHES:
        raise PoorFitError(f"{arm} needs touches of {MIN_TOUCHES} pegs or more, not {len(pegs)}")
    tops = np.array([peg_top(board, peg) for peg in pegs])
    centre, region = tops.mean(axis=0), board.reach[arm]
    corners = np.array(list(itertools.product(region.x, region.y, (0, board.center[2])))) - centre
    # With unit noise on each axis, the turn's covariance is the inverse of the inertia tensor.
    inertia = np.sum((tops - centre) ** 2) * np.eye(3) - (tops - centre).T @ (tops - centre)
    moments, axes = np.linalg.eigh(inertia)
    swings = np.sum(corners**2, axis=1, keepdims=True) - (corners @ axes) ** 2
    variance = 1 / len(tops) + (swings / np.maximum(moments, 1e-12)).sum(axis=1).max() / 3
    if math.sqrt(variance) > MAX_GAIN:
        raise PoorFitError(
            f"the pegs {', '.join(pegs)} are too close together, or too nearly in a row, to fix "
            f"the tilt of {arm}: touch pegs all over the board, or give a hand-eye transform"
        )


def fit_touches(board: Board, arm: str, tips: Mapping[str, Array]) -> ArmFit:
    """`tips` are relative to the remote centre, by the peg that they touched."""
    check_spread(board, arm, list(tips))
    tops, touched = np.array([peg_top(board, peg) for peg in tips]), np.array(list(tips.values()))
    offsets = touched - touched.mean(axis=0)
    if np.linalg.svd(offsets, compute_uv=False)[1] < board.peg_size.diameter:
        raise PoorFitError(f"{arm} hardly moved between the touches: touch with that arm")
    rotation = Rotation.align_vectors(tops - tops.mean(axis=0), offsets)[0].as_matrix()
    pose = Pose(tops.mean(axis=0) - rotation @ touched.mean(axis=0), rotation)
    return ArmFit(pose, dict(zip(tips, pose.apply(touched) - tops, strict=True)))


def judge(fit: ArmFit, board: Board, arm: str) -> None:
    if fit.misses and fit.poor:
        raise PoorFitError(
            f"the touches of {arm} miss by {1000 * (fit.residual or 0):.1f} mm (limit "
            f"{1000 * MAX_RESIDUAL:g}), and that of peg {fit.worst} by "
            f"{1000 * length(fit.misses[fit.worst]):.1f} mm (limit {1000 * MAX_MISS:g}): check "
            "the instrument, the board file, and that the pegs were those asked for"
        )
    if fit.board_from_base.position[2] < board.peg_size.height:
        raise PoorFitError(
            f"the fit puts the remote centre of {arm} below the pegs' tops: the pegs were "
            "touched in mirror order, or the transform is not the one expected"
        )
