"""From the descriptions of many trials to short vectors that compare well across people."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from surgical_autonomy.motion.descriptors import Parts, quantities, shifted
from surgical_autonomy.motion.files import Floats, Integers
from surgical_autonomy.motion.model import Model

DIMENSIONS = 32
_FAR_WEIGHT, _SIGNAL_WEIGHT, _LEAST_SIDED_WEIGHT = 2.0, 0.9, 0.2
_ALIKE, _UNLIKE = 0.05, 0.15
"""Arms are interchangeable up to this much asymmetry, and have their own roles from this much."""
_ANCHORS, _ANCHOR_SHARPNESS, _ANCHOR_SHARE = 1000, 15.0, 0.8
_BLOCK = 1024


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))


def embed(
    descriptions: Callable[[], Iterable[Floats]],
    subjects: Sequence[str],
    model: Model,
    same_arm: bool | None = None,
) -> tuple[Floats, float]:
    """Unit vectors for all trials' slots, end to end, and how far they tell the arms apart, 0 to 1.

    `descriptions` gives each trial's in turn. It is called twice, so that they need not fit in
    memory. Without `same_arm`, the arms are told apart as far as they do different things.
    """
    who, parts = np.unique(subjects, return_inverse=True)[1], Parts.of(model)
    sizes, sums, samples = [], [], []
    products: Floats = np.zeros(())
    for description in descriptions():
        precise = description.astype(float)
        products = products + precise.T @ precise
        sizes.append(len(precise))
        sums.append(precise.sum(0))
        magnitudes = precise[:, parts.signals][:, len(model.signals) :]
        stride = len(precise) * len(subjects) // _ANCHORS + 1
        moments = [shifted(magnitudes, lag)[stride // 2 :: stride] for lag in (-4, 0, 4)]
        samples.append(np.stack(moments, 1))
    sided = _sidedness(samples, quantities(model)) if same_arm is None else float(same_arm)
    # Each subject's mean is their style and their set-up, not what they are doing.
    means = _group_means(np.array(sums), who, np.array(sizes))
    axes = _axes((products - (means.T * sizes) @ means) / sum(sizes), parts, sided)
    vectors = np.empty((sum(sizes), axes.shape[1]), np.float32)
    trials = np.split(vectors, np.cumsum(sizes)[:-1])
    for trial, description, mean in zip(trials, descriptions(), means, strict=True):
        trial[:] = unit((description - mean.astype(np.float32)) @ axes)
    if len(trials) > 1:
        _draw_together(vectors, trials, who)
    return vectors, sided


def _sidedness(samples: list[Floats], kinds: list[str]) -> float:
    """How much harder it is to find a moment in other trials once its arms are swapped."""
    from scipy.spatial.distance import cdist

    half = len(kinds) // 2
    owners = np.repeat(np.arange(len(samples)), [len(sample) for sample in samples])
    if kinds[:half] != kinds[half:] or len(set(owners)) < 2:
        return 1.0
    stride = len(owners) // (2 * _ANCHORS) + 1
    moments, owners = np.concatenate(samples)[::stride], owners[::stride]
    others = owners[:, None] != owners
    neighbours = int(np.clip(others.sum(1).min(), 1, len(owners) // 50 + 1))

    def distance(probes: Floats) -> float:
        flat = (each.reshape(len(moments), -1) for each in (probes, moments))
        squares = np.where(others, cdist(*flat, "sqeuclidean"), 1e6)
        return float(np.sort(squares)[:, :neighbours].mean())

    excess = distance(np.roll(moments, half, -1)) - distance(moments)
    return float(np.interp(excess / max(moments.var(0).sum(), 1e-9), [_ALIKE, _UNLIKE], [0, 1]))


def _group_means(sums: Floats, groups: Integers, sizes: Integers) -> Floats:
    """For each trial, the mean row of all the trials in its group."""
    totals = np.zeros((groups.max() + 1, sums.shape[1]))
    np.add.at(totals, groups, sums)
    return np.asarray((totals / np.bincount(groups, sizes)[:, None])[groups])


def _axes(covariance: Floats, parts: Parts, sided: float) -> Floats:
    """The principal axes, once the parts of a description have their weights."""
    variances = np.diag(covariance).clip(1e-9)
    near, _, signals, either = (variances[part].sum() ** -0.5 for part in parts)
    weights = np.full(len(variances), np.interp(sided, [0, 1], [_LEAST_SIDED_WEIGHT, 1]))
    weights[parts.near] *= near
    # On the scale of the near part, so that it counts only as far as it really varies.
    weights[parts.far] *= _FAR_WEIGHT * near
    weights[parts.signals] *= _SIGNAL_WEIGHT * signals
    # Those of 1 s earlier and later bring half as much variance again.
    weights[parts.either] = (1 - sided) * 1.5**0.5 * either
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
