"""Draws a calibration over the image that it was made from."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import patheffects
from matplotlib.figure import Figure

from surgical_autonomy.perception.calibration.touches import ArmFit, peg_top
from surgical_autonomy.perception.view import View
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import UP, Array, length, unit_circle
from surgical_autonomy.task.values import CameraFrame

_ARM_STYLES = {"psm1": ("darkorange", "x"), "psm2": ("darkviolet", "+")}
_OUTLINE = [patheffects.withStroke(linewidth=3, foreground="black")]
_CORNERS = np.array([[1, 1, 0], [-1, 1, 0], [-1, -1, 0], [1, -1, 0], [1, 1, 0]]) / 2


def draw_calibration(
    view: View, board: Board, arms: Mapping[str, ArmFit], lines: Sequence[Array] = ()
) -> bytes:
    """A PNG of the fitted board with its pegs' names, the tools' `lines`, and the touches."""
    touched = {arm: fit for arm, fit in arms.items() if fit.misses}
    figure = Figure(figsize=(13 if touched else 8, 6.5), layout="compressed")
    panels = figure.subplots(1, 1 + bool(touched), squeeze=False)[0]
    axes = panels[0]

    def pixels(points: Array) -> Array:
        return view.frame.intrinsics.project(view.camera_from_board.apply(points)).T

    axes.imshow(view.frame.colour)
    axes.set(title="The board as fitted", xticks=[], yticks=[])
    edge = _CORNERS * [*board.size, 0]
    axes.plot(*pixels(edge), color="cyan", linewidth=1)
    for name in board.pegs:
        top = peg_top(board, name)
        rim = top + board.peg_size.diameter / 2 * unit_circle(24)
        axes.fill(*pixels(rim), fill=False, color="cyan", linewidth=1)
        axes.text(*pixels(top + 0.004 * UP), name, color="w", ha="center", path_effects=_OUTLINE)
    for line in lines:
        axes.plot(*pixels(line), color="yellow", linewidth=1.5)
    # A wide lens shows mostly the table.
    shown = pixels(np.concatenate([1.3 * edge, edge + 2.5 * board.peg_size.height * UP]))
    low = np.maximum(shown.min(axis=1), 0)
    high = np.minimum(shown.max(axis=1), view.frame.intrinsics[:2])
    axes.set(xlim=(low[0], high[0]), ylim=(high[1], low[1]))

    if touched:
        above = panels[1]
        above.set(title="Touches from above, with each miss in mm", aspect=1, xlabel="x (mm)")
        above.set_ylabel("y (mm)")
        above.plot(*1000 * edge[:, :2].T, color="grey")
        for name, peg in board.pegs.items():
            at = 1000 * np.array(peg.at)
            rim = at + 500 * board.peg_size.diameter * unit_circle(24)[:, :2]
            above.fill(*rim.T, color=np.array(peg.colour) / 255, alpha=0.35)
            above.annotate(name, at, (0, 14), textcoords="offset points", ha="center")
        for row, (arm, fit) in enumerate(touched.items()):
            colour, marker = _ARM_STYLES[arm]
            tips = np.array([peg_top(board, peg) + miss for peg, miss in fit.misses.items()])
            above.scatter(*1000 * tips[:, :2].T, color=colour, marker=marker, label=arm)
            for name, miss in fit.misses.items():
                at, below = 1000 * np.array(board.pegs[name].at), (0, -22 - 11 * row)
                text = f"{1000 * length(miss):.1f}"
                above.annotate(text, at, below, textcoords="offset points", ha="center", c=colour)
        above.legend(loc="center")
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100, bbox_inches="tight")
    return picture.getvalue()


def draw_frame(frame: CameraFrame) -> bytes:
    """A PNG of colour beside depth, to show why no board was found."""
    figure = Figure(figsize=(13, 5), layout="constrained")
    colour, depth = figure.subplots(1, 2)
    colour.imshow(frame.colour)
    colour.set(title="Colour", xticks=[], yticks=[])
    shown = depth.imshow(np.ma.masked_less_equal(frame.depth, 0))
    depth.set(title="Depth; white has no reading", xticks=[], yticks=[])
    figure.colorbar(shown, label="m", shrink=0.7)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100, bbox_inches="tight")
    return picture.getvalue()
