"""A description of each half second of a run, made without labels."""

from typing import NamedTuple

import numpy as np

from surgical_autonomy.motion.files import Floats, Integers
from surgical_autonomy.motion.model import Model

SLOT_SECONDS = 0.5


class Parts(NamedTuple):
    """The columns of a description."""

    near: slice
    """The encodings around the slot."""
    far: slice
    """The encodings over about 10 s each way."""
    signals: slice
    """The scaled signals, then their magnitudes."""
    either: slice
    """The same summed over the arms, so blind to which one moved, for 1 s each way too."""

    @classmethod
    def of(cls, model: Model) -> "Parts":
        width = model.recipe.width
        end = 2 * width + 2 * len(model.signals)
        return cls(slice(width), slice(width, 2 * width), slice(2 * width, end), slice(end, None))


def slot_starts(frames: int, rate: float) -> Integers:
    return np.arange(0, frames, max(round(SLOT_SECONDS * rate), 1))


def _slot_means(values: Floats, rate: float) -> Floats:
    starts = slot_starts(len(values), rate)
    counts = np.diff(starts, append=len(values)).astype(np.float32)
    return np.asarray((np.add.reduceat(values, starts).T / counts).T)


def quantities(model: Model) -> list[str]:
    """What each signal measures, without its arm."""
    return [name.partition("_")[2] for name in model.signals]


def shifted(values: Floats, slots: int) -> Floats:
    return values.take(np.arange(len(values)) + slots, 0, mode="clip")


def describe(model: Model, frames: Floats) -> Floats:
    """A row for each slot of a run, with the columns of `Parts`."""
    from scipy.ndimage import gaussian_filter1d

    def smooth(values: Floats, seconds: float) -> Floats:
        slots = _slot_means(values, model.recipe.rate)
        return np.asarray(gaussian_filter1d(slots, seconds / SLOT_SECONDS, 0))

    encodings, scaled = model.encode(frames), np.nan_to_num(model.scaling.apply(frames))
    kinds = np.array(quantities(model))
    over_arms = (kinds[:, None] == np.unique(kinds)).astype(np.float32)
    jaws = scaled[:, kinds == "jaw"]
    gripping = 0.3 * model.recipe.rate * np.abs(np.diff(jaws, axis=0, prepend=jaws[:1])).sum(1)
    either = smooth(np.column_stack([scaled @ over_arms, abs(scaled) @ over_arms, gripping]), 0.35)
    return np.hstack(
        [
            smooth(encodings, 0.6),
            smooth(encodings, 10.0),
            smooth(np.hstack([scaled, abs(scaled)]), 0.6),
            *(either, 0.5 * shifted(either, -2), 0.5 * shifted(either, 2)),
        ]
    )
