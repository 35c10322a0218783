"""Perception as one object: arm states and frames go in, scenes and fluents come out."""

import numpy as np

from surgical_autonomy.perception.colours import ColourSorter
from surgical_autonomy.perception.fluents import FluentExtractor
from surgical_autonomy.perception.grippers import GripperHistory
from surgical_autonomy.perception.pegs import PegTracker
from surgical_autonomy.perception.rings import RingTracker
from surgical_autonomy.perception.torus import fit_ring
from surgical_autonomy.perception.view import View
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.settings import PerceptionSettings
from surgical_autonomy.task.values import CameraFrame, Observation, Scene


class Perceiver:
    """Add both arms' states to `arms` as they come, and pass each frame to `observe`."""

    def __init__(self, board: Board, robot: Robot, settings: PerceptionSettings) -> None:
        self.arms = GripperHistory(robot, board.ring_size)
        self._ring_size = board.ring_size
        self._board_from_camera = robot.camera.board_from_camera
        self._field = np.array(board.size) / 2 + board.ring_size.diameter
        self._colours = ColourSorter(board, settings)
        self._pegs = PegTracker(board, settings.peg_search_radius)
        self._rings = RingTracker(board, settings)
        self._fluents = FluentExtractor(board, settings.at_distance)

    def observe(self, frame: CameraFrame) -> tuple[Scene, Observation] | None:
        """What a frame shows, or None if the arms' states at its time are unknown."""
        grippers = self.arms.at(frame.time)
        if grippers is None:
            return None
        view = View(frame, self._board_from_camera)
        self._pegs.update(view, [gripper.pinch_point for gripper in grippers.values()])
        seen = {}
        for name, points in self._colours.points_by_ring(view).items():
            over_board = points[(np.abs(points[:, :2]) < self._field).all(axis=1)]
            candidates = self._pegs.without_pegs(over_board)
            if pose := fit_ring(candidates, self._ring_size, self._board_from_camera.position):
                seen[name] = pose
        self._rings.update(view, seen, grippers, self._pegs.tops)
        scene = Scene(frame.time, self._rings.rings, dict(self._pegs.tops))
        fluents = self._fluents.extract(scene, grippers, self._rings.touched)
        return scene, Observation(frame.time, fluents, frozenset(scene.rings))
