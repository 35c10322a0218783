"""What a gallery compares: the encoding, and how the arms moved in the last three frames.

An encoding is trained on seconds of motion, so alone it is late to show that an action has begun.
"""

import numpy as np

from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.geometry import Array

FRAMES = 3
COUNT = FRAMES * len(ARMS) * 4
_SLOW = 0.001
"""In m/s. Speeds count by their logarithm above this."""


def with_cues(encodings: Array, signals: Array) -> Array:
    """A row for each encoding, the last of which belongs to the last frame of the 14 signals."""
    needed = len(encodings) + FRAMES
    signals = np.nan_to_num(signals[-needed:])
    arms = np.vstack([signals[[0] * (needed - len(signals))], signals]).reshape(needed, 2, -1)
    velocity, jaw = arms[1:, :, :3], arms[:, :, -1]
    speed, rise = np.linalg.norm(velocity, axis=-1), velocity[..., 2]
    changes = np.arcsinh(np.hstack([speed / _SLOW, rise / _SLOW, 20 * np.diff(jaw, axis=0)]))
    cues = np.hstack([changes, 2 * jaw[1:]])
    lengths = np.maximum(np.linalg.norm(encodings, axis=1, keepdims=True), 1e-9)
    recent = (0.1 * cues[lag : lag + len(encodings)] for lag in range(FRAMES))
    return np.hstack([encodings / lengths, *recent]).astype(np.float32)
