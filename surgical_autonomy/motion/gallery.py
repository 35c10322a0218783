"""Scores for named activities, from labelled examples of their encodings."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.motion import files
from surgical_autonomy.motion.files import Floats

_MAX_EXAMPLES = 1000
_SHARPNESS = 1.0
_RIDGE = 1e-4
_BLOCK = 4096


class GalleryHeader(files.Header):
    model: str
    """The fingerprint of the model that made the encodings."""
    activities: tuple[str, ...]


@dataclass(frozen=True)
class Gallery:
    """Each example votes by its likeness to an encoding, so unfamiliar motion scores low."""

    model: str
    activities: tuple[str, ...]
    examples: Floats
    votes: Floats

    @classmethod
    def fit(
        cls, model: str, activities: tuple[str, ...], encodings: Floats, shown: NDArray[np.bool_]
    ) -> "Gallery":
        """Kernel ridge regression. `shown` has a row for each encoding, a column an activity."""
        random = np.random.default_rng(0)
        groups = [np.flatnonzero(column) for column in (*shown.T, ~shown.any(1))]
        share = max(_MAX_EXAMPLES // len(groups), 1)
        kept = np.concatenate([random.permutation(rows)[:share] for rows in groups])
        examples = encodings[kept].astype(np.float16).astype(np.float32)
        gram = _RIDGE * (_likeness(examples, examples) + np.eye(len(kept)))
        sums = np.zeros((len(kept), len(activities)))
        for at in range(0, len(shown), _BLOCK):
            likeness = _likeness(encodings[at : at + _BLOCK], examples).astype(float)
            gram += likeness.T @ likeness
            sums += likeness.T @ shown[at : at + _BLOCK]
        return cls(model, activities, examples, np.linalg.solve(gram, sums).astype(np.float32))

    @classmethod
    def load(cls, path: Path) -> "Gallery":
        header, arrays = files.read(path, "gallery", GalleryHeader)
        examples = np.atleast_2d(arrays.get("examples", np.empty(0)))
        shapes = {"examples": examples.shape[:2], "votes": (len(examples), len(header.activities))}
        files.check_shapes(path, arrays, shapes)
        return cls(header.model, header.activities, examples.astype(np.float32), arrays["votes"])

    def to_bytes(self) -> bytes:
        header = GalleryHeader(model=self.model, activities=self.activities)
        arrays = {"examples": self.examples.astype(np.float16), "votes": self.votes}
        return files.to_bytes("gallery", header, arrays)

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()[:16]

    def scores(self, encodings: Floats) -> Floats:
        """From 0 to 1, with a column for each activity. One is taken to be under way above 0.5."""
        return np.asarray((_likeness(encodings, self.examples) @ self.votes).clip(0, 1))


def _likeness(encodings: Floats, examples: Floats) -> Floats:
    squares = np.square(encodings).sum(1)[:, None] + np.einsum("ij,ij->i", examples, examples)
    return np.asarray(np.exp(_SHARPNESS * (2 * encodings @ examples.T - squares)))
