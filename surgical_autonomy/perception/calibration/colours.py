"""Samples the colours of the base and the rings under the lab's light."""

import itertools
import math

import cv2
import numpy as np

from surgical_autonomy.perception.calibration.cloud import Cloud
from surgical_autonomy.perception.calibration.errors import PoorFitError
from surgical_autonomy.perception.calibration.pattern import LOWEST_SHARE
from surgical_autonomy.perception.view import View
from surgical_autonomy.task.board import MIN_HUE_GAP_DEGREES, Board, Colour, hue_and_saturation
from surgical_autonomy.task.geometry import Array
from surgical_autonomy.task.settings import PerceptionSettings

_MAX_HUE_SHIFT = 35
_MIN_SHARE_SEEN = 0.15


def sample_colours(
    view: View, board: Board, settings: PerceptionSettings
) -> tuple[Colour, dict[str, Colour]]:
    """The base's colour, and that of each ring which lies on the board."""
    cloud, ring = Cloud.of(view), board.ring_size
    over_board = (np.abs(cloud.points[:, :2]) < np.array(board.size) / 2).all(axis=1)
    low = cloud.points[:, 2] < max(LOWEST_SHARE * board.peg_size.height, 1.5 * ring.section)
    cloud = cloud.where(np.flatnonzero(over_board & low))
    base = _colour(cloud.colours)
    if hue_and_saturation(base)[1] > settings.min_saturation:
        raise PoorFitError(
            f"the base looks as colourful as a ring, {list(base)}: set the camera's white "
            "balance, or use a whiter lamp"
        )

    for peg in board.pegs.values():
        gaps = np.hypot(*(cloud.points[:, :2] - peg.at).T)
        cloud = cloud.where(np.flatnonzero(gaps > board.peg_size.diameter / 2 + 0.0015))
    hsv = cv2.cvtColor(np.asarray(cloud.colours[None] / 255, np.float32), cv2.COLOR_RGB2HSV)[0]
    vivid = (hsv[:, 1] > settings.min_saturation) & (hsv[:, 2] > settings.min_brightness)
    hues = np.array([hue_and_saturation(each.colour)[0] for each in board.rings.values()])
    shifts = np.abs((hsv[:, :1] - hues + 180) % 360 - 180)
    owners = np.where(vivid & (shifts.min(axis=1) < _MAX_HUE_SHIFT), shifts.argmin(axis=1), -1)
    scale = view.frame.intrinsics.fx / view.camera_from_board.position[2]
    least = _MIN_SHARE_SEEN * math.tau * ring.radius * ring.section * scale**2
    rings = {
        name: _colour(cloud.colours[owners == index])
        for index, name in enumerate(board.rings)
        if np.sum(owners == index) >= least
    }
    if not rings:
        raise PoorFitError(
            "no ring was found: put the rings on the board, add light, or give their colours in "
            "the board file"
        )
    colours = {name: rings.get(name, each.colour) for name, each in board.rings.items()}
    for one, other in itertools.combinations(colours, 2):
        gap = hue_and_saturation(colours[one])[0] - hue_and_saturation(colours[other])[0]
        if abs(math.remainder(gap, 360)) < MIN_HUE_GAP_DEGREES:
            raise PoorFitError(
                f"the {one} and {other} rings look alike in this light: set the camera's white "
                "balance, or change a ring"
            )
    return base, rings


def _colour(samples: Array) -> Colour:
    red, green, blue = (round(level) for level in np.median(samples, axis=0).tolist())
    return red, green, blue
