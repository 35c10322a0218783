"""Training a model on a dataset, with some of it held out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.data.dataset import Dataset
from surgical_autonomy.data.signals import SIGNALS
from surgical_autonomy.motion import files, training
from surgical_autonomy.motion.recipes import PRESETS
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.files import suggestion
from surgical_autonomy.task.geometry import Array
from surgical_autonomy.workflows.motion.encoding import chosen_trials
from surgical_autonomy.workflows.motion.frames import runs_of
from surgical_autonomy.workflows.motion.loading import check_output, input_errors

_LEAST_SPREADS = {"v": 0.002, "w": 0.05, "j": 0.1}
"""By a signal's first letter, in m/s, rad/s and rad. Less than this is an arm at rest."""
_HELD_OUT_SHARE = 0.25
_MIN_SECONDS = 5.0


class _Part(NamedTuple):
    subject: str
    trial: str
    frames: Array


@dataclass(frozen=True)
class Training(training.Trained):
    held_out: str
    """In words, what the model was validated on."""


def train(
    dataset: Path | str,
    output: Path | str,
    *,
    preset: str = "default",
    seed: int = 0,
    steps: int | None = None,
    hold_out: Sequence[str] = (),
    trials: Sequence[str] = (),
    progress: training.Progress | None = None,
) -> Training:
    """Train without labels, and write the model. The same call resumes an interrupted one."""
    if preset.lower() not in PRESETS:
        raise InputError(f"no preset '{preset}'; {suggestion(preset, PRESETS)}")
    recipe, output = PRESETS[preset.lower()], Path(output)
    if steps is not None:
        recipe = recipe.model_copy(update={"steps": steps})
    check_output(output, "model")
    data = Dataset(dataset)
    parts = [
        _Part(data.trials[name].subject, name, run.signals)
        for name in chosen_trials(dataset, trials)
        for run in runs_of(data[name], recipe.rate)
        if len(run.time) >= recipe.rate
    ]
    if (seconds := _size(parts) / recipe.rate) < _MIN_SECONDS:
        raise InputError(
            f"{dataset}: {seconds:.1f} s of unbroken motion; training needs {_MIN_SECONDS:g} s"
        )
    kept, held, words = _named_split(parts, hold_out) if hold_out else _split(parts)
    present = _present(kept)
    names = [name for name, has in zip(SIGNALS, present, strict=True) if has]
    if not (_present(held) & present).any():
        raise InputError(f"{dataset}: the held-out data ({words}) shares no arm with the rest")
    checkpoint = output.with_name(f"{output.name}.checkpoint")
    with input_errors():
        trained = training.train(
            [part.frames[:, present] for part in kept],
            [part.frames[:, present] for part in held],
            {name: _LEAST_SPREADS[name.partition("_")[2][0]] for name in names},
            recipe,
            seed=seed,
            checkpoint=checkpoint,
            progress=progress,
        )
        files.write(output, trained.model.to_bytes())
    checkpoint.unlink(missing_ok=True)
    return Training(**vars(trained), held_out=words)


_Split = tuple[list[_Part], list[_Part], str]


def _named_split(parts: list[_Part], subjects: Sequence[str]) -> _Split:
    known = sorted({part.subject for part in parts})
    for subject in subjects:
        if subject not in known:
            raise InputError(f"no subject '{subject}' to hold out; {suggestion(subject, known)}")
    if set(subjects) == set(known):
        raise InputError("every subject is held out, which leaves nothing to train on")
    return _divide(parts, "subject", set(subjects))


def _split(parts: list[_Part]) -> _Split:
    """Whole subjects if it can, else whole trials, else the end of every run."""
    for kind in ("subject", "trial"):
        if names := _spare(parts, kind):
            return _divide(parts, kind, names)
    cuts = [(part, round(len(part.frames) * (1 - _HELD_OUT_SHARE))) for part in parts]
    kept = [part._replace(frames=part.frames[:cut]) for part, cut in cuts]
    held = [part._replace(frames=part.frames[cut:]) for part, cut in cuts]
    return kept, held, "the last quarter of each recording"


def _spare(parts: list[_Part], kind: str) -> set[str]:
    """A quarter of the subjects or trials, leaving every signal and most frames to train on."""
    groups: dict[str, list[_Part]] = {}
    for part in parts:
        groups.setdefault(getattr(part, kind), []).append(part)
    holders = np.sum([_present(group) for group in groups.values()], 0)
    room, names = 0.55 * _size(parts), set[str]()
    for name in np.random.default_rng(0).permutation(sorted(groups)).tolist():
        present, size = _present(groups[name]), _size(groups[name])
        if (
            len(names) < _HELD_OUT_SHARE * len(groups)
            and size <= room
            and holders[present].min() > 1
        ):
            holders, room = holders - present, room - size
            names.add(name)
    return names


def _divide(parts: list[_Part], kind: str, names: set[str]) -> _Split:
    kept = [part for part in parts if getattr(part, kind) not in names]
    held = [part for part in parts if getattr(part, kind) in names]
    return kept, held, f"{kind}{'s' * (len(names) > 1)} {', '.join(sorted(names))}"


def _present(parts: list[_Part]) -> NDArray[np.bool_]:
    return np.asarray(np.any([np.isfinite(part.frames[0]) for part in parts], 0))


def _size(parts: list[_Part]) -> int:
    return sum(len(part.frames) for part in parts)
