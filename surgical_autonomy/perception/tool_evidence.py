"""What a frame says about an instrument: its surface in the depth, its outline in the colour."""

from typing import NamedTuple

import cv2
import numpy as np

from surgical_autonomy.perception.tool_shape import (
    JAWS,
    SHAFT,
    WRIST,
    ToolShape,
    crossed,
    dot,
    units,
)
from surgical_autonomy.perception.view import Mask, View
from surgical_autonomy.task.board import PegSize
from surgical_autonomy.task.geometry import Array

_SAMPLES = np.arange(2400)[:, None] * 1.1673039782614187 ** -np.arange(1, 5) % 1
"""Points that fill a four-dimensional cube evenly, however few are taken: the R4 sequence."""
_SAMPLED_RODS = np.searchsorted([0.35, 0.7, 0.85], _SAMPLES[:, 3])
_LOWEST_POINT = 0.0025
_PEG_SKIN = 0.0015
_CROSS = np.array([[0, 0], [-1, 0], [1, 0], [0, -1], [0, 1]])
_DEPTH_EDGE = 0.004
_DEPTH_NOISE = np.array([0.0015, 0.0018, 0.003, 0.003])
"""For each rod. It is several times a pixel's, because neighbours share theirs."""
_END_DOUBT = 2
"""The rods' round ends are the least like an instrument's."""

_OUTLINE = [(SHAFT, share) for share in (0.3, 0.55, 0.75, 0.92)] + [(WRIST, 0.5), (WRIST, 0.85)]
_OUTLINE += [(jaw, share) for jaw in JAWS for share in (0.3, 0.45, 0.6, 0.75, 0.9)]
_EDGE_RODS = np.array([rod for rod, _ in _OUTLINE] * 2 + [*JAWS])
_EDGE_SHARES = np.array([share for _, share in _OUTLINE] * 2 + [1, 1])
_EDGE_SIDES = np.repeat([1, -1, 0], [len(_OUTLINE), len(_OUTLINE), len(JAWS)])[:, None]
"""Left, right, or for 0, the tip."""
_EDGE_STEP = 0.00015
_ACROSS_EDGE = _EDGE_STEP * np.arange(-12, 13)
_ALONG_EDGE = np.array([-0.0003, 0, 0.0003])
_LEAST_CONTRAST, _AMPLE_CONTRAST = 10, 30
_UNSEEN_SHARE = 0.1
_FACET_STEPS = 7
_FACET_SHARE = 0.3
"""An edge with another just outside it is more likely a facet's than the outline."""
_EDGE_NOISE = np.where(_EDGE_SIDES[:, 0], 0.00025, 0.00012)
"""The tips count for more, since little else shows how far the shaft is inserted."""

_PROBE_RODS = np.repeat([SHAFT, WRIST, *JAWS], [8, 6, 2, 2])
_PROBE_SHARES = np.array([*np.linspace(0.4, 1, 8), *np.linspace(0.2, 1, 6), *[0.3, 0.5] * 2])
_PROBE_SLACK = 0.003


class Rows(NamedTuple):
    """Linear equations in a step of the unknowns, with the standard deviation of each."""

    jacobian: Array
    gaps: Array
    noise: Array


class Outline(NamedTuple):
    """For some points of the outline, the edges of the colour image that could be theirs."""

    jacobian: Array
    gaps: Array
    strengths: Array
    noise: Array

    def rows(self, step: Array, reach: float) -> tuple[Rows, Array]:
        """The likeliest edges after a step of the unknowns, and the weight of each."""
        misses = self.gaps - (self.jacobian @ step)[:, None]
        weights = self.strengths / (1 + (misses / reach) ** 2) ** 2
        best = np.arange(len(weights)), np.argmax(weights, axis=1)
        return Rows(self.jacobian, self.gaps[best], self.noise), weights[best]


def surface_points(
    view: View, shape: ToolShape, margin: float, count: int, pegs: Array, peg_size: PegSize
) -> Array:
    """Points seen within `margin` of the instrument's outline, less those of the board's things."""
    rods, (shares, right, down, _) = _SAMPLED_RODS[:count], _SAMPLES[:count].T
    reach = 2 * (shape.radii(rods, shares) + margin)
    aside = np.column_stack([right - 0.5, down - 0.5]) @ view.board_from_camera.rotation[:, :2].T
    pixels = view.pixels_of(shape.points(rods, shares) + reach[:, None] * aside)
    columns, rows = pixels[view.contains(pixels, border=1)].T
    around = view.depth_at(columns + _CROSS[:, :1], rows + _CROSS[:, 1:])
    solid = (np.abs(around - around[0]) * (around > 0)).max(axis=0) < _DEPTH_EDGE
    solid &= ~_is_colourful(view.frame.colour[rows, columns])
    points = view.points_at(columns[solid], rows[solid])
    points = points[points[:, 2] > _LOWEST_POINT]
    x, y, z = points.T
    beside = np.sqrt(((x - pegs[:, :1]) ** 2 + (y - pegs[:, 1:2]) ** 2).min(axis=0))
    clear = (beside > peg_size.diameter / 2 + _PEG_SKIN) | (z > peg_size.height + _PEG_SKIN)
    return np.asarray(points[clear])


def surface_rows(shape: ToolShape, points: Array, camera: Array, reach: float) -> Rows:
    """Each point against the side of its rod that faces the camera, if it is within `reach`."""
    rods, shares = shape.nearest(points)
    centres, radii, axes = shape.points(rods, shares), shape.radii(rods, shares), shape.axes[rods]
    offsets, sight = points - centres, camera - centres
    toward = units(sight - (dot(sight, axes) * ((shares > 0) & (shares < 1)))[:, None] * axes)
    aside = offsets - dot(offsets, toward)[:, None] * toward
    squares = dot(aside, aside)
    normals = units(aside + np.sqrt(np.maximum(radii**2 - squares, 0))[:, None] * toward)
    misses = offsets - radii[:, None] * normals
    closeness = 1 - dot(misses, misses) / reach**2
    kept = (closeness > 0) & ((rods != SHAFT) | (shares > 0))
    rods, normals = rods[kept], normals[kept]
    jacobian = shape.jacobian(rods, centres[kept], normals)
    noise = _DEPTH_NOISE[rods] / closeness[kept] * np.where(shares[kept] < 1, 1, _END_DOUBT)
    return Rows(jacobian, dot(misses[kept], normals), noise)


def outline(view: View, shape: ToolShape) -> Outline:
    rods, shares, lens = _EDGE_RODS, _EDGE_SHARES, view.frame.intrinsics
    centres = shape.points(rods, shares)
    rays = units(centres - view.board_from_camera.position)
    sideways = units(crossed(shape.axes[rods], rays))
    normals = np.where(_EDGE_SIDES, _EDGE_SIDES * sideways, crossed(rays, sideways))
    edges = centres + shape.extents(rods, shares, normals)[:, None] * normals
    # A patch is too small to show perspective, so three of its points place the rest.
    corners = edges + _EDGE_STEP * np.array([0 * normals, normals, crossed(rays, normals)])
    middles, *tips = lens.project(view.camera_from_board.apply(corners)).transpose(0, 2, 1)
    across, along = (tips - middles) / _EDGE_STEP
    starts = middles[:, None] + _ALONG_EDGE[:, None] * along[:, None]
    places = (starts[..., None] + _ACROSS_EDGE * across[:, None, :, None]).astype(np.float32)
    x, y = places.reshape(2, -1, len(_ACROSS_EDGE))
    samples = cv2.remap(view.frame.colour, x, y, cv2.INTER_LINEAR)
    profiles = samples.reshape(*places.shape[1:], 3).mean(axis=0, dtype=np.float32)
    gaps, strengths = _edges_in(profiles)

    # Glinting steel before a white board has no outline, only the edges of its facets.
    columns, rows = np.clip(view.pixels_of(centres), 0, (lens.width - 1, lens.height - 1)).T
    unseen = (
        np.abs(view.frame.colour[rows, columns] - profiles[:, -1]).max(axis=1) < _AMPLE_CONTRAST / 2
    )
    strengths[unseen & (_EDGE_SIDES[:, 0] != 0)] *= _UNSEEN_SHARE

    pixels = view.pixels_of(edges)
    kept = view.contains(pixels, border=6) & ~_against_other_jaw(shape, centres, normals)
    depths = view.depth_at(*pixels[kept].T)
    in_front = view.camera_from_board.apply(edges[kept])[:, 2] - shape.radii(rods, shares)[kept]
    kept[kept] = (depths == 0) | (depths > in_front - _PROBE_SLACK)
    jacobian = shape.jacobian(rods[kept], centres[kept], normals[kept])
    return Outline(jacobian, gaps[kept], strengths[kept], _EDGE_NOISE[kept])


def _edges_in(profiles: Array) -> tuple[Array, Array]:
    """For each step outward along lines of colours, its place, and how like an outline it is."""
    red, green, blue = np.abs(profiles[:, 2:] - profiles[:, :-2]).transpose(2, 0, 1)
    contrast = np.maximum(np.maximum(red, green), blue)
    before, middle, after = contrast[:, :-2], contrast[:, 1:-1], contrast[:, 2:]
    peaks = (middle >= before) & (middle > after) & (middle > _LEAST_CONTRAST)
    between = (after - before) / (2 * np.maximum(2 * middle - before - after, 1e-6))
    gaps = _ACROSS_EDGE[2:-2] + _EDGE_STEP * between * peaks
    strengths = peaks * np.minimum(middle / _AMPLE_CONTRAST, 1) * ~_is_colourful(profiles[:, :-4])
    so_far = np.cumsum(peaks, axis=1)
    further = np.minimum(np.arange(peaks.shape[1]) + _FACET_STEPS, peaks.shape[1] - 1)
    strengths[so_far[:, further] > so_far] *= _FACET_SHARE
    return gaps, strengths


def _against_other_jaw(shape: ToolShape, centres: Array, normals: Array) -> Mask:
    """Where one jaw lies over or against the other, its inner side has no outline."""
    others = np.where(_EDGE_RODS > WRIST, sum(JAWS) - _EDGE_RODS, _EDGE_RODS)
    apart = dot(shape.points(others, _EDGE_SHARES) - centres, normals)
    width = 2 * shape.extents(others, _EDGE_SHARES, normals)
    return np.asarray((apart > _EDGE_STEP) & (apart < width + 2 * _EDGE_STEP))


def probe(view: View, shape: ToolShape) -> tuple[int, int]:
    """At how many places the instrument shows, and at how many the camera sees through it."""
    centres = shape.points(_PROBE_RODS, _PROBE_SHARES)
    pixels = view.pixels_of(centres)
    inside = view.contains(pixels)
    expected = view.camera_from_board.apply(centres)[:, 2] - shape.radii(_PROBE_RODS, _PROBE_SHARES)
    beyond = view.depth_at(*pixels[inside].T) - expected[inside]
    return int(np.sum(np.abs(beyond) < _PROBE_SLACK)), int(np.sum(beyond > _PROBE_SLACK))


def _is_colourful(colours: Array) -> Mask:
    """Steel and a black shaft are grey under any usual lamp."""
    red, green, blue = colours[..., 0], colours[..., 1], colours[..., 2]
    most = np.maximum(np.maximum(red, green), blue)
    return np.asarray(np.minimum(np.minimum(red, green), blue) < 0.55 * most - 10)
