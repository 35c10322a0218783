"""Tells a ring from the other things of its colour, which may lie beside the board."""

import numpy as np

from surgical_autonomy.perception.torus import fit_ring, lies_flat
from surgical_autonomy.perception.view import Mask
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import Array, Pose, distance_to_circle

_OVERHANG = 0.003
_NEAR_EXPECTED = 0.004
_LEAST_POINTS = 25
_UNMOVED_SHARE = 0.9
_THINGS_TRIED = 4


def find_ring(
    points: Array, expected: Pose | None, board: Board, scene_from_board: Pose, camera: Array
) -> Pose | None:
    """The ring among the points of its colour: where it was expected, on the board, or beside."""
    size = board.ring_size
    on_board = np.abs(scene_from_board.inverse().apply(points)[:, :2])
    likely = (on_board < np.array(board.size) / 2 + _OVERHANG).all(axis=1)
    if expected is not None:
        gaps = distance_to_circle(points, expected, size.radius)
        likely |= gaps < _NEAR_EXPECTED
        nearby = likely & (np.linalg.norm(points - expected.position, axis=1) < size.diameter)
        if pose := fit_ring(points[nearby], size, camera, expected):
            return pose
        # A short arc in the ring's place says that it is still there; a fresh fit to it could err.
        in_place = np.count_nonzero(gaps < size.section)
        if in_place > max(_LEAST_POINTS, _UNMOVED_SHARE * np.count_nonzero(likely)):
            return None
        if pose := fit_ring(points[nearby], size, camera):
            return pose
    if pose := fit_ring(points[likely], size, camera):
        return pose
    # A hidden ring leaves only other things to be found, so the test is now a strict one.
    within = (on_board < np.array(board.size) / 2 + 1.5 * size.diameter).all(axis=1)
    rest = points[within & (points[:, 2] > -board.peg_size.height)]
    for _ in range(_THINGS_TRIED):
        if len(rest) < _LEAST_POINTS:
            break
        own = _one_thing(rest, size.diameter)
        thing, rest = rest[own], rest[~own]
        if lies_flat(thing, size) and (pose := fit_ring(thing, size, camera)):
            return pose
    return None


def _one_thing(points: Array, diameter: float) -> Mask:
    """Which points lie together with the middle one of the list."""
    centre = points[len(points) // 2]
    for reach in (1.1, 0.8):
        own = np.linalg.norm(points - centre, axis=1) < reach * diameter
        centre = points[own].mean(axis=0)
    return np.asarray(own)
