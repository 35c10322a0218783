"""The paper's Table 1 for a dataset: our search beside the paper's and simple baselines."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from surgical_autonomy.data.dataset import Dataset, Trial
from surgical_autonomy.motion.archive import Archive
from surgical_autonomy.motion.embedding import unit
from surgical_autonomy.motion.model import Model
from surgical_autonomy.motion.protocol import Test, judge
from surgical_autonomy.motion.recipes import PRESETS, Recipe
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Array
from surgical_autonomy.workflows.motion.activities import Activities, resolve
from surgical_autonomy.workflows.motion.archive import assemble, describe_runs
from surgical_autonomy.workflows.motion.encoding import chosen_trials, fitting_runs
from surgical_autonomy.workflows.motion.frames import labels_at
from surgical_autonomy.workflows.motion.loading import input_errors, load_model

MAX_QUERIES = 100
"""For each subject and activity. Beyond this, they are taken at even intervals."""
MAX_SUBJECTS = 100

Table = dict[str, dict[str, dict[str, float]]]
"""Activity, then method, then metric."""


class Query(NamedTuple):
    trial: str
    start: float
    end: float


Scorer = Callable[[Query], Array]


def evaluate(
    dataset: Path | str,
    model: Path | str | None = None,
    activities: Activities | None = None,
    *,
    baselines: Sequence[Path | str] = (),
    trials: Sequence[str] = (),
    same_arm: bool | None = None,
    progress: Callable[[list[str]], Iterable[str]] = iter,
) -> Table:
    """Run the protocol. Each of the `baselines` is a model, searched in the paper's way."""
    data, names, network = Dataset(dataset), chosen_trials(dataset, trials), load_model(model)
    others = {Path(path): load_model(path) for path in baselines}
    wanted = resolve(data, names, activities)
    described = {name: describe_runs(network, fitting_runs(network, data[name])) for name in names}
    archive = assemble(data, names, described.__getitem__, network, same_arm)
    frames = _LabelledFrames(data, archive)
    methods: dict[str, Scorer] = {
        "default": lambda query: archive.scores(archive.query(*query))[frames.rows],
        "paper-search": frames.paper_search(network, Model.encode),
    }
    for path, other in others.items():
        name = _preset_of(other)
        methods[str(path) if name in methods else name] = frames.paper_search(other, Model.encode)
    methods["mean-and-std"] = frames.paper_search(network, _window_statistics)
    methods["retrieve-all"] = lambda _: np.zeros(len(frames.rows))
    table: Table = {}
    for activity in progress(list(wanted)):
        test = frames.test(wanted[activity])
        # Of all the labels, those that too few subjects have are left out.
        if activities or test.is_possible:
            with input_errors(f"{dataset}: activity '{activity}'"):
                table[activity] = {name: judge(test, score) for name, score in methods.items()}
    if not table:
        raise InputError(f"{dataset}: no label is shared by 3 subjects, as the protocol needs")
    return table


class _LabelledFrames:
    """The frames that every method is judged on: the middle of each slot, if it has a label."""

    def __init__(self, data: Dataset, archive: Archive) -> None:
        self._archive = archive
        self._trials: dict[str, Trial] = {name: data[name] for name in archive.rows}
        self._middles = {name: archive.spans[rows].mean(1) for name, rows in archive.rows.items()}
        labels = np.concatenate(
            [labels_at(self._middles[name], trial.segments) for name, trial in self._trials.items()]
        )
        self.rows = np.flatnonzero(labels != "")
        self._labels = labels[self.rows]
        people, self._who = np.unique([e.subject for e in archive.trials], return_inverse=True)
        if len(people) > MAX_SUBJECTS:
            raise InputError(
                f"{data.folder}: {len(people)} subjects, and the limit is {MAX_SUBJECTS};"
                " choose some trials"
            )

    def test(self, labels: Sequence[str]) -> Test[Query]:
        queries: dict[int, list[Query]] = {}
        for who, (name, trial) in zip(self._who.tolist(), self._trials.items(), strict=True):
            firsts, lasts = self._archive.spans[self._archive.rows[name]].T
            for start, end, label, *_ in trial.segments:
                if label in labels and ((lasts > start) & (firsts < end)).any():
                    queries.setdefault(who, []).append(Query(name, start, end))
        chosen = [
            (who, own[index])
            for who, own in queries.items()
            for index in np.linspace(0, len(own) - 1, min(len(own), MAX_QUERIES)).astype(int)
        ]
        subjects = np.repeat(self._who, [entry.slots for entry in self._archive.trials])
        return Test(subjects[self.rows], np.isin(self._labels, labels), chosen)

    def paper_search(self, model: Model, encode: Callable[[Model, Array], Array]) -> Scorer:
        """A frame's score is its largest cosine with any window that ends in the query."""
        times, vectors, judged = {}, {}, []
        for name, trial in self._trials.items():
            runs = fitting_runs(model, trial)
            times[name] = np.concatenate([run.time for run in runs])
            parts = [encode(model, run.columns(model.signals)) for run in runs]
            vectors[name] = unit(np.concatenate(parts))
            nearest = np.searchsorted(times[name], self._middles[name])
            judged.append(vectors[name].take(nearest, 0, mode="clip"))
        targets = np.ascontiguousarray(np.concatenate(judged)[self.rows].T)

        def score(query: Query) -> Array:
            first, stop = np.searchsorted(times[query.trial], [query.start, query.end])
            first = min(first, len(times[query.trial]) - 1)
            windows = vectors[query.trial][first : max(stop, first + 1)]
            blocks = np.array_split(windows, len(windows) // 128 + 1)
            return np.asarray(np.max([(block @ targets).max(0) for block in blocks], 0))

        return score


def _window_statistics(model: Model, frames: Array) -> Array:
    """Each signal's mean and standard deviation over the last 5 s."""
    length = round(5 * model.recipe.rate)
    scaled = np.nan_to_num((frames - model.scaling.centre) / model.scaling.scale)
    windows = sliding_window_view(np.pad(scaled, [(length - 1, 0), (0, 0)]), length, 0)
    mean = windows.mean(-1)
    variance = np.einsum("ijk,ijk->ij", windows, windows) / length - mean * mean
    return np.hstack([mean, np.sqrt(variance.clip(0))])


def _preset_of(model: Model) -> str:
    def kind(recipe: Recipe) -> tuple[object, ...]:
        return recipe.network, recipe.mixture, recipe.reconstructs

    return next(
        (n for n, preset in PRESETS.items() if kind(preset) == kind(model.recipe)), "default"
    )
