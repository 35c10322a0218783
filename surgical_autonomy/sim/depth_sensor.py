"""What a stereo camera makes of the true depth: noise, holes and false readings at edges."""

import cv2
import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.task.geometry import Array
from surgical_autonomy.task.settings import Conditions, SimulatorSettings

_NOISE_REFERENCE_MM = 250.0
_HOLE_SIZE_PIXELS = 2.0
_EDGE_STEP_MM = 2.0
_STEEL_REACH_MM = 10.5
_STEEL_HOLES = 0.25
_GLINT = 250
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class DepthSensor:
    """Fresh noise for each frame would cost more than rendering it, so frames slice a pool."""

    def __init__(
        self, settings: SimulatorSettings, conditions: Conditions, random: np.random.Generator
    ) -> None:
        self._conditions, self._random = conditions, random
        self._nearest = 1000 * settings.nearest_range
        self._lens = lens = settings.intrinsics()
        self._columns = np.arange(lens.width, dtype=np.float32)
        self._disparity_at_1_mm = 1000 * conditions.stereo_baseline * lens.fx
        shape = (2 * lens.height, lens.width)
        noise = _blotches(random, shape, conditions.depth_noise_spread)
        self._noise = noise * (1000 * conditions.depth_noise / _NOISE_REFERENCE_MM**2)
        if conditions.depth_holes or conditions.shiny_tools:
            from scipy.special import ndtr

            self._evenly = ndtr(_blotches(random, shape, _HOLE_SIZE_PIXELS))

    def read(
        self, depth: NDArray[np.float32], colour: NDArray[np.uint8], hinges: Array, start: int
    ) -> NDArray[np.uint16]:
        """Whole millimetres, 0 for no reading.

        `hinges` are those of the jaws, in the optical frame. `start` is where the pools are sliced.
        """
        conditions, pool = self._conditions, slice(start, start + depth.size)
        missing = depth < self._nearest
        if conditions.stereo_baseline:
            missing |= self._hidden_from_second_lens(depth)
        if conditions.depth_holes:
            missing |= self._evenly[pool].reshape(depth.shape) < conditions.depth_holes
        if conditions.shiny_tools:
            for hinge in hinges[hinges[:, 2] > 0]:
                self._lose_steel(missing, depth, colour, hinge, self._evenly[pool])
        if conditions.false_edges:
            self._blur_edges(depth)
        # Stereo noise grows with the square of the range.
        noise = self._noise[pool].reshape(depth.shape)
        millimetres = (depth + noise * depth * depth + 0.5).astype(np.uint16)
        millimetres[missing] = 0
        return millimetres

    def _hidden_from_second_lens(self, depth: NDArray[np.float32]) -> NDArray[np.bool_]:
        """The shadow to the left of each near thing, which the right lens cannot see into."""
        seen_at = (self._columns - self._disparity_at_1_mm / depth)[:, ::-1]
        return np.asarray(seen_at > np.minimum.accumulate(seen_at, axis=1) + 1)[:, ::-1]

    def _lose_steel(
        self,
        missing: NDArray[np.bool_],
        depth: NDArray[np.float32],
        colour: NDArray[np.uint8],
        hinge: Array,
        chances: NDArray[np.float32],
    ) -> None:
        """The two lenses see different reflections in the wrist and jaws, and none in a glint."""
        centre, per_mm = self._lens.project(hinge), self._lens.fx / (1000 * hinge[2])
        corners = centre + _STEEL_REACH_MM * per_mm * np.array([[-1], [1]])
        (left, top), (right, bottom) = np.clip(corners, 0, self._lens[:2]).astype(int)
        patch = np.s_[top:bottom, left:right]
        rows, columns = np.ogrid[patch]
        aside = np.hypot(columns - centre[0], rows - centre[1]) / per_mm
        steel = np.hypot(aside, depth[patch] - 1000 * hinge[2]) < _STEEL_REACH_MM
        unlucky = chances.reshape(depth.shape)[patch] < _STEEL_HOLES
        missing[patch] |= steel & (unlucky | (colour[patch] > _GLINT).all(axis=2))

    def _blur_edges(self, depth: NDArray[np.float32]) -> None:
        """A pixel on either side of an edge may read anything between the two surfaces."""
        near, far = cv2.erode(depth, _NEIGHBOURS).ravel(), cv2.dilate(depth, _NEIGHBOURS).ravel()
        edges = np.flatnonzero(far - near > _EDGE_STEP_MM)
        edges = edges[self._random.random(len(edges)) < self._conditions.false_edges]
        between = near[edges] + self._random.random(len(edges)) * (far[edges] - near[edges])
        np.put(depth, edges, between)


def _blotches(
    random: np.random.Generator, shape: tuple[int, int], spread: float
) -> NDArray[np.float32]:
    """Standard normal noise, which pixels within `spread` of each other share."""
    noise = random.standard_normal(shape, np.float32)
    if spread:
        noise = np.asarray(cv2.GaussianBlur(noise, (0, 0), spread), np.float32)
        noise /= noise.std()
    return noise.ravel()
