"""A dataset's trials as a model's frames and encodings."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import numpy as np

from surgical_autonomy.data.dataset import Dataset, Trial
from surgical_autonomy.data.signals import SIGNALS
from surgical_autonomy.motion.model import Model
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Array
from surgical_autonomy.workflows.motion.frames import Run, runs_of

_FAR_OFF = 200.0
"""A signal that is usually this many of the model's scales from its centre is in other units."""


class Encoded(NamedTuple):
    time: Array
    encodings: Array


def chosen_trials(dataset: Path | str, patterns: Sequence[str] = ()) -> list[str]:
    """The names of the trials that match any of the shell patterns, or of all if there is none."""
    names = list(Dataset(dataset).trials)
    if not names:
        raise InputError(f"{dataset}: has no trials; add some with `dataset add`")
    chosen: set[str] = set()
    for pattern in patterns or ["*"]:
        if not (found := [name for name in names if fnmatchcase(name.lower(), pattern.lower())]):
            raise InputError(f"{dataset}: no trial matches '{pattern}'; one is named '{names[0]}'")
        chosen.update(found)
    return [name for name in names if name in chosen]


def fitting_runs(model: Model, trial: Trial) -> list[Run]:
    """The trial's runs at the model's rate, or an error if the model does not suit them."""
    runs = list(runs_of(trial, model.recipe.rate))
    if not runs:
        return runs
    signals = np.concatenate([run.signals for run in runs])
    present = [name for name, has in zip(SIGNALS, np.isfinite(signals).any(0), strict=True) if has]
    place, remedy = f"{trial.folder}: {trial.info.name}", "train a model on data that includes it"
    if lacking := [name for name in model.signals if name not in (*present, *model.optional)]:
        raise InputError(f"{place} lacks {_named(lacking)}, which the model needs; {remedy}")
    if unknown := [name for name in present if name not in model.signals and "_jaw" not in name]:
        raise InputError(f"{place} has {_named(unknown)}, which the model never saw; {remedy}")
    known = np.concatenate([run.columns(model.signals) for run in runs])
    far = (np.abs(known - model.scaling.centre) > _FAR_OFF * model.scaling.scale).mean(0)
    if far.max() > 0.5:
        name = model.signals[far.argmax()]
        raise InputError(f"{place}: {name} is far beyond the model's range; check its units")
    return runs


def encode_trial(model: Model, trial: Trial) -> Encoded:
    """The time and encoding of each frame. They are those that `LiveEncoder` gives."""
    runs = fitting_runs(model, trial)
    encodings = [model.encode(run.columns(model.signals)) for run in runs]
    return Encoded(
        np.concatenate([np.empty(0), *(run.time for run in runs)]),
        np.concatenate([np.empty((0, model.recipe.width), np.float32), *encodings]),
    )


def _named(signals: list[str]) -> str:
    """An arm's name stands for all its signals."""
    arms = [name.removesuffix("_vx") for name in signals if name.endswith("_vx")]
    return " and ".join([*arms, *(name for name in signals if not name.startswith(tuple(arms)))])
