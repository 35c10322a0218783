"""Sorts pixels by the ring whose colour they have."""

import cv2
import numpy as np

from surgical_autonomy.perception.view import View
from surgical_autonomy.task.board import Board, hue_and_saturation
from surgical_autonomy.task.geometry import Array
from surgical_autonomy.task.settings import PerceptionSettings

_MAX_PIXELS = 900
"""For each colour. More would cost time and add no accuracy."""


class ColourSorter:
    def __init__(self, board: Board, settings: PerceptionSettings) -> None:
        self._names = list(board.rings)
        hues = np.array([hue_and_saturation(ring.colour)[0] for ring in board.rings.values()])
        gaps = np.abs((np.arange(256)[:, None] * 360 / 256 - hues + 180) % 360 - 180)
        self._ring_of_hue = np.where(gaps.min(1) <= settings.hue_tolerance, gaps.argmin(1), -1)
        self._least = np.array([0, 255 * settings.min_saturation, 255 * settings.min_brightness])

    def points_by_ring(self, view: View) -> dict[str, Array]:
        """For each ring, a sample of the points that have its colour, pegs included."""
        hsv = cv2.cvtColor(view.frame.colour, cv2.COLOR_RGB2HSV_FULL)
        pixels = np.flatnonzero(cv2.inRange(hsv, self._least, np.full(3, 255.0)) > 0)
        rings = self._ring_of_hue[hsv.reshape(-1, 3)[pixels, 0]]
        points = {}
        for index, name in enumerate(self._names):
            own = pixels[rings == index]
            rows, columns = np.divmod(own[:: len(own) // _MAX_PIXELS + 1], hsv.shape[1])
            points[name] = view.points_at(columns, rows)
        return points
