"""Kinematics at any rate as frames at a model's rate.

Frames lie at whole periods of the source's clock. Each holds the latest sample and the mean
velocity since the frame before, so it never looks ahead, and is the same live and from a dataset.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.data.signals import SIGNALS, twists
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.geometry import Array

if TYPE_CHECKING:
    from surgical_autonomy.data.dataset import Trial
    from surgical_autonomy.data.recording import Segment

SIMULTANEOUS = 1e-5
"""A sample this many seconds from a frame counts as at it, whatever the rounding."""


@dataclass(frozen=True)
class Run:
    """Frames with no gap between them."""

    time: Array
    signals: Array
    """The 14 columns of `SIGNALS`."""

    def columns(self, signals: tuple[str, ...]) -> Array:
        return self.signals[:, [SIGNALS.index(name) for name in signals]]


def runs_of(trial: "Trial", rate: float) -> Iterator[Run]:
    """The stretches of a trial that are long enough to hold a frame."""
    offset = trial.info.start_ns * rate / 1e9 % 1 / rate
    arms = [(trial.poses(arm), trial.jaw(arm)) for arm in ARMS]
    for rows in trial.stretches:
        time = trial.time[rows]
        first = np.ceil((time[0] + offset - SIMULTANEOUS) * rate)
        last = np.floor((time[-1] + offset + SIMULTANEOUS) * rate)
        grid = np.arange(first, last + 1) / rate - offset
        held = rows.start + np.searchsorted(time, grid + SIMULTANEOUS, "right") - 1
        # A source that is slower than the frames keeps its velocity until its next sample.
        samples, which = np.unique(held.clip(rows.start), return_inverse=True)
        if len(samples) < 2:
            continue
        step = which[which > 0] - 1
        signals = [
            np.column_stack([twists(trial.time[samples], poses[samples]), jaw[samples[1:]]])
            for poses, jaw in arms
        ]
        yield Run(grid[which > 0], np.hstack(signals)[step].astype(np.float32))


def labels_at(time: Array, segments: Iterable["Segment"]) -> NDArray[np.object_]:
    """Each moment's label, or "". Where segments overlap, that of the one listed last."""
    labels = np.full(len(time), "", object)
    for start, end, label, *_ in segments:
        if label:
            labels[slice(*np.searchsorted(time, np.array([start, end]) - SIMULTANEOUS))] = label
    return labels
