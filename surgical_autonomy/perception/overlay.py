"""Draws what perception believes over what the camera saw."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import Array, Pose, unit_circle
from surgical_autonomy.task.values import CameraFrame, RingState, Scene

_WHITE, _BLACK = (255, 255, 255), (20, 20, 20)
_CIRCLE = unit_circle(48)
_FONT, _FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.42
_SUBPIXEL_BITS = 4


def draw_overlay(
    frame: CameraFrame,
    scene: Scene,
    board: Board,
    board_from_camera: Pose,
    captions: Sequence[str] = (),
) -> NDArray[np.uint8]:
    """The RGB image with rings outlined (dashed if remembered), pegs marked, and captions."""
    image = frame.colour.copy()
    camera_from_board = (scene.board_from_camera or board_from_camera).inverse()

    def project(points: Array) -> Array:
        return frame.intrinsics.project(camera_from_board.apply(points))

    def draw(points: Array, colour: tuple[int, int, int], dashed: bool = False) -> None:
        pixels = np.rint(project(points) * 2**_SUBPIXEL_BITS).astype(np.int32)
        lines = list(pixels.reshape(-1, 2, 2)) if dashed else [pixels]
        cv2.polylines(image, lines, not dashed, colour, 1, cv2.LINE_AA, _SUBPIXEL_BITS)

    for top in scene.pegs.values():
        draw(top + board.peg_size.diameter / 2 * _CIRCLE, _WHITE)
    for ring in scene.rings.values():
        draw(ring.pose.apply(board.ring_size.radius * _CIRCLE), _BLACK, dashed=not ring.visible)
    for name, ring in scene.rings.items():
        outline = project(ring.pose.apply(board.ring_size.diameter / 2 * _CIRCLE))
        label = _describe(name, ring)
        (width, _), _ = cv2.getTextSize(label, _FONT, _FONT_SCALE, 1)
        _write(image, label, int(outline[:, 0].mean() - width / 2), int(outline[:, 1].max()) + 18)
    for line, caption in enumerate(reversed([*_warnings(scene), *captions])):
        _write(image, caption, 10, len(image) - 10 - 18 * line)
    return image


def _warnings(scene: Scene) -> list[str]:
    if scene.blocked:
        return ["the view is blocked"]
    return [f"{arm} is not tracked" for arm, tool in scene.tools.items() if not tool.sure]


def _describe(name: str, ring: RingState) -> str:
    place = f" on {ring.peg}" if ring.peg else ""
    holders = f" in {' and '.join(ring.held_by)}" if ring.held_by else ""
    return name + place + holders + ("" if ring.visible else " (hidden)")


def _write(image: NDArray[np.uint8], text: str, x: int, y: int) -> None:
    (width, height), _ = cv2.getTextSize(text, _FONT, _FONT_SCALE, 1)
    cv2.rectangle(image, (x - 3, y - height - 2), (x + width + 3, y + 4), _BLACK, cv2.FILLED)
    cv2.putText(image, text, (x, y), _FONT, _FONT_SCALE, _WHITE, 1, cv2.LINE_AA)
