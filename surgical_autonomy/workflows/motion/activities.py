"""Named groups of a dataset's labels, and galleries made from them."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from surgical_autonomy.data.dataset import Dataset
from surgical_autonomy.motion import files
from surgical_autonomy.motion.gallery import Gallery
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.files import suggestion
from surgical_autonomy.workflows.motion.cues import with_cues
from surgical_autonomy.workflows.motion.encoding import chosen_trials, fitting_runs
from surgical_autonomy.workflows.motion.frames import labels_at
from surgical_autonomy.workflows.motion.loading import check_output, input_errors, load_model

Activities = Mapping[str, Sequence[str]]
"""Each activity's labels."""


def parse_activities(texts: Iterable[str]) -> dict[str, list[str]]:
    """From `NAME=LABEL,LABEL`, or a lone label that names itself."""
    activities: dict[str, list[str]] = {}
    for text in texts:
        name, equals, listed = (part.strip() for part in text.partition("="))
        labels = [label.strip() for label in (listed if equals else name).split(",")]
        if not name or not any(labels):
            raise InputError(f"activity '{text}': expected NAME=LABEL,LABEL")
        if name in activities:
            raise InputError(f"activity '{name}' is given twice")
        activities[name] = [label for label in labels if label]
    return activities


def resolve(data: Dataset, names: Sequence[str], activities: Activities | None) -> Activities:
    """The activities with their labels as the trials spell them. By default, one for each label."""
    known = list(dict.fromkeys(label for name in names for label in data.trials[name].labels))
    if not known:
        raise InputError(f"{data.folder}: the trials have no labels")
    spellings = {label.lower(): label for label in known} | {label: label for label in known}

    def spelled(label: str) -> str:
        if found := spellings.get(label) or spellings.get(label.lower()):
            return found
        raise InputError(f"{data.folder}: no label '{label}'; {suggestion(label, known)}")

    wanted = activities or {label: [label] for label in sorted(known)}
    return {name: [spelled(label) for label in labels] for name, labels in wanted.items()}


def make_gallery(
    dataset: Path | str,
    output: Path | str,
    *,
    model: Path | str | None = None,
    activities: Activities | None = None,
    trials: Sequence[str] = (),
) -> Gallery:
    """Write a gallery of the labelled segments. All other frames show what is none of them."""
    check_output(Path(output), "gallery")
    network, data, names = load_model(model), Dataset(dataset), chosen_trials(dataset, trials)
    activities = resolve(data, names, activities)
    encodings, shown = [], []
    for name in names:
        if (trial := data[name]).info.labels:
            for run in fitting_runs(network, trial):
                encodings.append(
                    with_cues(network.encode(run.columns(network.signals)), run.signals)
                )
                labels = labels_at(run.time, trial.segments)
                shown.append(np.column_stack([np.isin(labels, own) for own in activities.values()]))
    for column, activity in enumerate(activities):
        if not any(part[:, column].any() for part in shown):
            raise InputError(
                f"{dataset}: no segment of '{activity}' is long enough to hold a frame"
            )
    gallery = Gallery.fit(
        network.fingerprint, tuple(activities), np.concatenate(encodings), np.concatenate(shown)
    )
    with input_errors():
        files.write(Path(output), gallery.to_bytes())
    return gallery
