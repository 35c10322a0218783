"""The board's top face as a reference: for level, for white, and for whether the view is clear."""

import numpy as np
from scipy.spatial.transform import Rotation

from surgical_autonomy.perception.view import View
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import Array, Pose
from surgical_autonomy.task.values import CameraFrame

_SAMPLES_ACROSS = 24
_SAMPLED_SHARE = 0.86
_MIN_SAMPLES = 40
_THICKNESSES = (0.003, 0.0015)
_LEAST_GAIN = 0.1
_HEADROOM = 0.01
"""Whatever is this far above the pegs covers the board."""
_BLOCKED_BELOW, _CLEAR_ABOVE = 0.5, 0.6
"""Shares of the usual view of the board. Both arms at work hide about a quarter."""
_LEAST_USUAL_SHARE = 0.3
_DARKEST_REFERENCE = 40


class Surface:
    """A camera that is half a degree off would put the board 2 mm from the arms' floor."""

    def __init__(self, board: Board, board_from_camera: Pose) -> None:
        steps = _SAMPLED_SHARE * np.linspace(-0.5, 0.5, _SAMPLES_ACROSS)
        x, y = np.meshgrid(steps * board.size[0], steps * board.size[1])
        self._grid = np.column_stack([x.ravel(), y.ravel(), np.zeros(x.size)])
        self._ceiling = board.peg_size.height + _HEADROOM
        self._colour = np.array(board.colour, float)
        self._usual_share = _LEAST_USUAL_SHARE
        self._looks = 0
        self.board_from_camera = board_from_camera
        """Levelled, so that the board's top is at z = 0."""
        self.blocked = False
        self.white_balance: Array = np.ones(3)
        """The gains that give the board its own hue."""

    def look(self, frame: CameraFrame, scene_from_board: Pose) -> View:
        view = View(frame, self.board_from_camera)
        pixels = view.pixels_of(scene_from_board.apply(self._grid))
        pixels = pixels[view.contains(pixels)]
        read = pixels[view.depth_at(*pixels.T) > 0]
        points = view.points_at(*read.T)
        clear = np.abs(points[:, 2]) < self._ceiling
        share = np.count_nonzero(clear) / max(len(pixels), 1)
        covered = np.count_nonzero(~clear) / max(len(pixels), 1)
        limit = _CLEAR_ABOVE if self.blocked else _BLOCKED_BELOW
        self.blocked = bool(share < limit * self._usual_share or covered > 1 - limit)
        if self.blocked or np.count_nonzero(clear) < _MIN_SAMPLES:
            return view
        self._looks += 1
        gain = max(1 / self._looks, _LEAST_GAIN)
        self._usual_share += gain * (share - self._usual_share)
        self._level(points[clear], gain)
        columns, rows = read[clear].T
        seen = np.median(frame.colour[rows, columns], axis=0)
        if min(seen.min(), self._colour.min()) > _DARKEST_REFERENCE:
            gains = self._colour / seen
            self.white_balance = gains / gains.max()
        return View(frame, self.board_from_camera)

    def _level(self, points: Array, gain: float) -> None:
        across, heights = np.column_stack([points[:, :2], np.ones(len(points))]), points[:, 2]
        plane = np.array([0, 0, np.median(heights)])
        for thickness in _THICKNESSES:
            flat = np.abs(heights - across @ plane) < thickness
            if np.count_nonzero(flat) < _MIN_SAMPLES:
                return
            plane = np.linalg.lstsq(across[flat], heights[flat], rcond=None)[0]
        slope_x, slope_y, height = gain * plane
        tilt = Rotation.from_rotvec([-slope_y, slope_x, 0]).as_matrix()
        self.board_from_camera = Pose(np.array([0, 0, -height]), tilt) @ self.board_from_camera
