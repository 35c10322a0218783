"""What a gallery compares: the encoding, and how the arms moved in the last three frames.

An encoding is trained on seconds of motion, so alone it is late to show that an action has begun.
"""

import numpy as np

from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.geometry import Array

FRAMES = 3
COUNT = len(ARMS) * (4 * FRAMES + 3)
_AT_REST = np.tile(np.array([0, 0, 0, 0, 0, 0, 0.7], np.float32), len(ARMS))
"""What stands in for an absent arm or jaw: still, and open."""
_SLOW, _SLOW_SPIN = 0.001, 0.01
"""In m/s and rad/s. Speeds count by their logarithm above these."""


def with_cues(encodings: Array, signals: Array) -> Array:
    """A row for each encoding, the last of which belongs to the last frame of the 14 signals."""
    needed = len(encodings) + FRAMES
    signals = np.where(np.isnan(signals[-needed:]), _AT_REST, signals[-needed:])
    arms = np.vstack([signals[[0] * (needed - len(signals))], signals]).reshape(needed, 2, -1)
    velocity, jaw = arms[1:, :, :3], arms[:, :, -1]
    speed, rise = np.linalg.norm(velocity, axis=-1), velocity[..., 2]
    changes = np.arcsinh(np.hstack([speed / _SLOW, rise / _SLOW, 20 * np.diff(jaw, axis=0)]))
    cues = np.hstack([changes, 2 * jaw[1:]])
    lengths = np.maximum(np.linalg.norm(encodings, axis=1, keepdims=True), 1e-9)
    recent = [cues[lag : lag + len(encodings)] for lag in range(FRAMES)]
    level = np.arcsinh(arms[FRAMES:, :, :2] / _SLOW).reshape(len(encodings), -1)
    spin = np.arcsinh(np.linalg.norm(arms[FRAMES:, :, 3:6], axis=-1) / _SLOW_SPIN)
    return np.hstack([encodings / lengths, 0.1 * np.hstack([*recent, level, spin])]).astype(
        np.float32
    )
