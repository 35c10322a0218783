"""A trained model: its file, and its encodings and predictions on NumPy."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from surgical_autonomy.motion import files, layers
from surgical_autonomy.motion.errors import MotionError
from surgical_autonomy.motion.files import Floats
from surgical_autonomy.motion.recipes import Recipe
from surgical_autonomy.motion.scaling import Scaling

SURPRISE_FRAMES = 5
"""Surprise judges this many of the latest frames by the prediction made just before them."""


class ModelHeader(files.Header):
    recipe: Recipe
    signals: tuple[str, ...]
    optional: tuple[str, ...] = ()


@dataclass(frozen=True)
class Model:
    """Its methods take one unbroken run of frames: a column for each signal, NaN if absent."""

    recipe: Recipe
    signals: tuple[str, ...]
    scaling: Scaling
    weights: dict[str, Floats]
    optional: tuple[str, ...] = ()
    """The signals that some of its training data lacked."""

    @classmethod
    def load(cls, path: Path) -> "Model":
        header, arrays = files.read(path, "model", ModelHeader)
        recipe, count = header.recipe, len(header.signals)
        shapes = layers.weight_shapes(recipe, count) | {"centre": (count,), "scale": (count,)}
        files.check_shapes(path, arrays, shapes)
        if not (arrays["scale"] > 0).all():
            raise MotionError(f"{path}: damaged: a signal's scale is not positive")
        scaling = Scaling(arrays.pop("centre"), arrays.pop("scale"), recipe.robust)
        return cls(recipe, header.signals, scaling, arrays, header.optional)

    def to_bytes(self) -> bytes:
        arrays = self.weights | {"centre": self.scaling.centre, "scale": self.scaling.scale}
        header = ModelHeader(recipe=self.recipe, signals=self.signals, optional=self.optional)
        return files.to_bytes("model", header, arrays)

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()[:16]

    def encode(self, frames: Floats) -> Floats:
        """An encoding for each frame, from it and the frames before it."""
        past = self.recipe.past
        inputs = self._inputs(frames, len(frames) + past - 1)
        # In blocks, so that a long run needs little memory and stays in the cache.
        block = 128 if self.recipe.network == "lstm" else 2048
        starts = range(0, len(frames), block)
        return np.concatenate([self._encode(inputs[at : at + block + past - 1]) for at in starts])

    def latest(self, frames: Floats) -> tuple[Floats, float]:
        """The last frame's encoding, and the surprise of the latest frames.

        Surprise is in nats a signal, above that of a motion predicted as surely as can be.
        """
        recent = self.scaling.apply(frames[-SURPRISE_FRAMES:])
        inputs = self._inputs(frames, self.recipe.past + len(recent))
        encodings = self._encode(inputs, len(recent))
        loss = layers.negative_log_likelihood(self._predict(encodings[0], len(recent)), recent, np)
        least_variance = self.recipe.variance_floor if self.recipe.mixture else 1.0
        least = 0.5 * np.log(2 * np.pi * least_variance)
        return encodings[-1], float(loss.sum() / np.isfinite(recent).sum() - least)

    def sample_futures(self, frames: Floats, count: int, seed: int = 0) -> Floats:
        """Draws of what follows the frames, as (count, future, signals), each frame drawn anew."""
        encoding = self._encode(self._inputs(frames, self.recipe.past))[0]
        log_weights, means, variances = self._predict(encoding, self.recipe.future)
        random, horizons = np.random.default_rng(seed), np.arange(self.recipe.future)
        chosen = (log_weights + random.gumbel(size=(count, *log_weights.shape))).argmax(-1)
        spread = np.sqrt(variances[horizons, :, chosen]) * self.recipe.mixture
        return self.scaling.undo(random.normal(means[horizons, :, chosen], spread))

    def _inputs(self, frames: Floats, length: int) -> Floats:
        """The last `length` frames. What is absent, or before the run, reads as the usual value."""
        inputs = np.zeros((length, len(self.signals)), np.float32)
        scaled = self.scaling.apply(frames[-length:])
        inputs[-len(scaled) :] = np.where(np.isnan(scaled), 0, scaled)
        return inputs

    def _encode(self, inputs: Floats, stride: int = 1) -> Floats:
        if self.recipe.network == "convolution":
            return np.asarray(layers.convolve(self.weights, self.recipe, inputs)[::stride])
        windows = sliding_window_view(inputs, self.recipe.past, 0)[::stride].swapaxes(1, 2)
        return layers.lstm(self.weights, "encoder", np.ascontiguousarray(windows))[:, -1].copy()

    def _predict(self, encoding: Floats, frames: int) -> tuple[Floats, Floats, Floats]:
        if self.recipe.network == "convolution":
            states = layers.look_ahead(self.weights, encoding, np.arange(frames))
        else:
            states = layers.lstm(self.weights, "decoder", np.tile(encoding, (1, frames, 1)))[0]
        return layers.mixture(self.weights, self.recipe, states, np)
