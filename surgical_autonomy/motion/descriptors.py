"""What an archive compares: a vector for each half second, made without labels."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from surgical_autonomy.motion.files import Floats, Integers
from surgical_autonomy.motion.model import Model

SLOT_SECONDS = 0.5
DIMENSIONS = 32
_NEAR_SECONDS, _FAR_SECONDS = 0.6, 10.0
_CONTEXT_WEIGHT, _SIGNAL_WEIGHT = 1.5, 0.75
_ANCHORS, _ANCHOR_SHARPNESS, _ANCHOR_SHARE = 1000, 15.0, 0.8
_BLOCK = 1024


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))


def slot_starts(frames: int, rate: float) -> Integers:
    return np.arange(0, frames, max(round(SLOT_SECONDS * rate), 1))


def _slot_means(values: Floats, rate: float) -> Floats:
    starts = slot_starts(len(values), rate)
    counts = np.diff(starts, append=len(values)).astype(np.float32)
    return np.asarray((np.add.reduceat(values, starts).T / counts).T)


def describe(model: Model, frames: Floats) -> Floats:
    """For each slot of a run: the encodings near it, those far around it, and its signals."""
    from scipy.ndimage import gaussian_filter1d

    def smooth(values: Floats, seconds: float) -> Floats:
        return np.asarray(gaussian_filter1d(values, seconds / SLOT_SECONDS, 0))

    encodings = _slot_means(model.encode(frames), model.recipe.rate)
    # An encoding describes what came before it, so the next slot's fits this one best.
    later = np.vstack([encodings[1:], encodings[-1:]])
    scaled = np.nan_to_num(model.scaling.apply(frames))
    signals = _slot_means(np.hstack([scaled, np.abs(scaled)]), model.recipe.rate)
    parts = (later, _NEAR_SECONDS), (encodings, _FAR_SECONDS), (signals, _NEAR_SECONDS)
    return np.hstack([smooth(*part) for part in parts])


def embed(
    descriptions: Callable[[], Iterable[Floats]], subjects: Sequence[str], width: int
) -> Floats:
    """Unit vectors for all trials' slots, end to end, with each subject's style taken out.

    `descriptions` gives each trial's in turn. It is called twice, so that they need not fit in
    memory. `width` is that of an encoding.
    """
    who = np.unique(subjects, return_inverse=True)[1]
    sizes, sums = [], []
    products: Floats = np.zeros(())
    for description in descriptions():
        precise = description.astype(float)
        products = products + precise.T @ precise
        sizes.append(len(precise))
        sums.append(precise.sum(0))
    means = _group_means(np.array(sums), who, np.array(sizes))
    axes = _axes((products - (means.T * sizes) @ means) / sum(sizes), width)
    vectors = np.empty((sum(sizes), axes.shape[1]), np.float32)
    trials = np.split(vectors, np.cumsum(sizes)[:-1])
    for trial, description, mean in zip(trials, descriptions(), means, strict=True):
        trial[:] = unit((description - mean.astype(np.float32)) @ axes)
    if len(trials) > 1:
        _draw_together(vectors, trials, who)
    return vectors


def _group_means(sums: Floats, groups: Integers, sizes: Integers) -> Floats:
    """For each trial, the mean row of all the trials in its group."""
    totals = np.zeros((groups.max() + 1, sums.shape[1]))
    np.add.at(totals, groups, sums)
    return np.asarray((totals / np.bincount(groups, sizes)[:, None])[groups])


def _axes(covariance: Floats, width: int) -> Floats:
    """The principal axes, once the three parts of a description have their weights."""
    variances = np.diag(covariance).clip(1e-12)
    near, signals = variances[:width].sum() ** -0.5, variances[2 * width :].sum() ** -0.5
    weights = np.full(len(variances), _SIGNAL_WEIGHT * signals)
    # The context is on the encodings' scale, so it counts only as far as it really varies.
    weights[:width], weights[width : 2 * width] = near, _CONTEXT_WEIGHT * near
    axes = np.linalg.eigh(covariance * np.outer(weights, weights))[1][:, -DIMENSIONS:]
    return np.asarray(weights[:, None] * axes, np.float32)


def _draw_together(vectors: Floats, trials: list[Floats], who: Integers) -> None:
    """Move each vector toward those like it in other trials, which keeps what recurs."""
    sizes = np.array([len(trial) for trial in trials])
    rows = np.linspace(0, len(vectors) - 1, min(_ANCHORS, len(vectors))).astype(int)
    anchors, owners = vectors[rows], np.searchsorted(np.cumsum(sizes), rows, "right")
    echoes = [_echo(trial, anchors[owners != index]) for index, trial in enumerate(trials)]
    means = _group_means(np.array([echo.sum(0) for echo in echoes]), who, sizes)
    # A trial that fills most of the archive has too little else to be compared with.
    shares = _ANCHOR_SHARE * np.minimum(2 * (1 - sizes / len(vectors)), 1)
    for trial, echo, mean, share in zip(trials, echoes, means, shares, strict=True):
        trial[:] = unit(share * unit(echo - mean) + (1 - share) * trial)


def _echo(trial: Floats, anchors: Floats) -> Floats:
    echo = np.empty_like(trial)
    for at in range(0, len(trial), _BLOCK):
        weights = np.exp(trial[at : at + _BLOCK] @ (_ANCHOR_SHARPNESS * anchors.T))
        echo[at : at + _BLOCK] = weights @ anchors / weights.sum(1, keepdims=True)
    return echo
