"""Sorts pixels by the ring whose colour they have."""

import cv2
import numpy as np

from surgical_autonomy.perception.view import Mask, View
from surgical_autonomy.task.board import Board, hue_and_saturation
from surgical_autonomy.task.geometry import Array, length
from surgical_autonomy.task.settings import PerceptionSettings

_PIXELS_ACROSS_TUBE = 4.5
"""More would cost time and add no accuracy."""
_PEG_SKIN = 0.0007
_DEPTH_SLACK = 0.003


class ColourSorter:
    def __init__(self, board: Board, settings: PerceptionSettings) -> None:
        self._board = board
        hues = np.array([hue_and_saturation(ring.colour)[0] for ring in board.rings.values()])
        gaps = np.abs((np.arange(256)[:, None] * 360 / 256 - hues + 180) % 360 - 180)
        self._ring_of_hue = np.where(gaps.min(1) <= settings.hue_tolerance, gaps.argmin(1), -1)
        self._least = np.array([0, 255 * settings.min_saturation, 255 * settings.min_brightness])
        pegs = np.array([hue_and_saturation(peg.colour) for peg in board.pegs.values()])
        alike = np.abs((pegs[:, 0] - hues[:, None] + 180) % 360 - 180) < 2 * settings.hue_tolerance
        self._pegs_like = alike & (pegs[:, 1] > settings.min_saturation / 2)
        half = np.array(board.size) / 2 + 1.5 * board.ring_size.diameter
        top = board.center[2] + board.ring_size.diameter
        self._field = np.array([[*-half, 0], [*half, top]])

    def points_by_ring(self, view: View, white_balance: Array, pegs: Array) -> dict[str, Array]:
        """For each ring, a sample of the points that have its colour and are not on a peg."""
        range_ = length(view.board_from_camera.position)
        tube = self._board.ring_size.section * view.frame.intrinsics.fx / range_
        stride = max(1, int(tube / _PIXELS_ACROSS_TUBE))
        left, top, right, bottom = view.window(*self._field)
        size = (right - left) // stride, (bottom - top) // stride
        if not min(size):
            return {}
        # Slicing with a step is several times slower.
        window = view.frame.colour[top : top + stride * size[1], left : left + stride * size[0]]
        sample = cv2.resize(window, size, interpolation=cv2.INTER_NEAREST)
        balanced = cv2.transform(sample, np.diag(white_balance))
        hsv = cv2.cvtColor(balanced, cv2.COLOR_RGB2HSV_FULL)
        pixels = np.flatnonzero(cv2.inRange(hsv, self._least, np.full(3, 255.0)) > 0)
        rings = self._ring_of_hue[hsv.reshape(-1, 3)[pixels, 0]]
        found = {}
        for index, name in enumerate(self._board.rings):
            rows, columns = np.divmod(pixels[rings == index], hsv.shape[1])
            points = view.points_at(left + stride * columns, top + stride * rows)
            for peg in pegs[self._pegs_like[index]]:
                points = points[~self._on_peg(points, peg, view.board_from_camera.position)]
            found[name] = points
        return found

    def _on_peg(self, points: Array, top: Array, camera: Array) -> Mask:
        """Judged along the line of sight, since noise and false depths move a point along it."""
        radius = self._board.peg_size.diameter / 2 + _PEG_SKIN
        (x, y, z), (peg_x, peg_y, peg_z) = (points - camera).T, top - camera
        level = x * x + y * y + 1e-12
        nearest = (x * peg_x + y * peg_y) / level
        inside = radius**2 - (x * peg_y - y * peg_x) ** 2 / level
        half_chord = np.sqrt(np.maximum(inside, 0) / level)
        # As shares of the way to each point: where its ray is within the peg's cylinder.
        enters = np.maximum(nearest - half_chord, (peg_z + _PEG_SKIN) / z)
        leaves = np.minimum(nearest + half_chord, -(camera[2] + _PEG_SKIN) / z)
        return np.asarray((enters < leaves) & (enters < 1 + _DEPTH_SLACK / length(top - camera)))
