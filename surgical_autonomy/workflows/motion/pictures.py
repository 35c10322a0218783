"""The paper's three pictures: a search's timeline, sampled futures, and a map of encodings."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from surgical_autonomy.data.dataset import Dataset
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.workflows.motion.activities import Activities, resolve
from surgical_autonomy.workflows.motion.encoding import chosen_trials, encode_trial, fitting_runs
from surgical_autonomy.workflows.motion.frames import labels_at
from surgical_autonomy.workflows.motion.loading import load_model
from surgical_autonomy.workflows.motion.search import Found

_FORMATS = (".png", ".svg", ".pdf")
_TIMELINE_TRIALS = 6
_MAP_POINTS = 2000
_UNITS = {"v": "m/s", "w": "rad/s", "j": "rad"}
_STYLE: Any = {
    # Users' names stay text, even with dollar signs in them.
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
}


@mpl.rc_context(_STYLE)
def draw_timeline(dataset: Path | str, found: Found, output: Path | str) -> None:
    """Figure 4: the query's trial and the best others, each with its labels over its matches."""
    _check(output)
    data, archive = Dataset(dataset), found.archive
    names = list(dict.fromkeys([found.trial, *(m.trial for m in found.matches)]))[:_TIMELINE_TRIALS]
    colours = _colours(label for name in names for label in data.trials[name].labels)
    figure = Figure((9, 1.3 + 0.65 * len(names)))
    axes = figure.subplots()
    for row, name in enumerate(names):
        segments = [segment for segment in data[name].segments if segment.label in colours]
        bars = [(segment.start, segment.end - segment.start) for segment in segments]
        axes.broken_barh(bars, (row - 0.35, 0.35), color=[colours[s.label] for s in segments])
        spans = archive.spans[archive.rows[name]]
        marked = spans[found.scores[archive.rows[name]] >= found.threshold]
        if row == 0:
            marked = np.array([[found.start, found.end]]).clip(0, spans[-1, 1])
        axes.broken_barh([(0, spans[-1, 1])], (row + 0.05, 0.2), color="0.92")
        bars = [(start, end - start) for start, end in marked.tolist()]
        axes.broken_barh(bars, (row + 0.05, 0.2), color="black" if row else "crimson", lw=0.3)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="seconds", xlim=(0, None), ylim=(len(names) - 0.5, -0.5))
    _legend(figure, {"query": "crimson", "retrieved": "black"}, colours)
    figure.savefig(output, dpi=100)


@mpl.rc_context(_STYLE)
def draw_futures(
    dataset: Path | str,
    trial: str,
    at: float,
    output: Path | str,
    *,
    model: Path | str | None = None,
    seed: int = 0,
) -> None:
    """Figure 2: what happened around a moment, and draws of what the model expected after it."""
    _check(output)
    network, source = load_model(model), Dataset(dataset)[trial]
    recipe, runs = network.recipe, fitting_runs(network, source)
    run = next((run for run in runs if run.time[0] <= at <= run.time[-1]), None)
    if run is None:
        raise InputError(f"{trial} has no motion at {at:g} s; it lasts {source.info.seconds:.1f} s")
    now, frames = int(np.searchsorted(run.time, at, "right")), run.columns(network.signals)
    draws = network.sample_futures(frames[:now], 40, seed)
    steps = np.arange(1, recipe.future + 1) - recipe.past * recipe.reconstructs
    shown = slice(max(now - recipe.past, 0), now + recipe.future)
    arms = sorted({name.partition("_")[0] for name in network.signals})
    figure = Figure((4.5 * len(arms), 7))
    grid = figure.subplots(7, len(arms), sharex=True, squeeze=False)
    for column, arm in enumerate(arms):
        own = [(i, name) for i, name in enumerate(network.signals) if name.startswith(arm)]
        grid[0, column].set_title(arm)
        grid[-1, column].set_xlabel("seconds")
        for axes, (index, name) in zip(grid[:, column], own, strict=False):
            times, signal = run.time[now - 1] + steps / recipe.rate, name.partition("_")[2]
            axes.plot(times, draws[:, :, index].T, ".", color="tab:blue", alpha=0.15, ms=3, mew=0)
            axes.plot(run.time[shown], frames[shown, index], color="black", lw=1)
            axes.axvline(run.time[now - 1], color="0.6", lw=0.8)
            axes.set_ylabel(f"{signal}\n{_UNITS[signal[0]]}")
            values = [*np.percentile(draws[..., index], [1, 99]), *frames[shown, index]]
            low, high = np.nanmin(values), np.nanmax(values)
            axes.set_ylim(low - 0.1 * (high - low) - 1e-4, high + 0.1 * (high - low) + 1e-4)
    figure.align_ylabels()
    _legend(figure, {"recorded": "black", "sampled": "tab:blue"})
    figure.savefig(output, dpi=100)


@mpl.rc_context(_STYLE)
def draw_map(
    dataset: Path | str,
    output: Path | str,
    *,
    model: Path | str | None = None,
    activities: Activities | None = None,
    trials: Sequence[str] = (),
    seed: int = 0,
) -> None:
    """Figure 3: t-SNE of encodings at even intervals. Labels only colour it."""
    from sklearn.manifold import TSNE

    _check(output)
    data, names, network = Dataset(dataset), chosen_trials(dataset, trials), load_model(model)
    has_labels = activities or any(data.trials[name].labels for name in names)
    wanted = resolve(data, names, activities) if has_labels else {}
    total = sum(data.trials[name].seconds for name in names) * network.recipe.rate
    stride = int(total // _MAP_POINTS) + 1
    parts, found = [], []
    for name in names:
        time, encodings = encode_trial(network, trial := data[name])
        parts.append(encodings[stride // 2 :: stride].copy())
        found.append(labels_at(time[stride // 2 :: stride], trial.segments))
    points, labels = np.concatenate(parts), np.concatenate(found)
    if len(np.unique(points, axis=0)) < 10:
        raise InputError(f"{dataset}: too little motion for a map")
    perplexity = min(30, len(points) // 4)
    places = TSNE(perplexity=perplexity, metric="cosine", random_state=seed % 2**32).fit_transform(
        points
    )
    x, y = places.T
    figure = Figure((6, 5.5))
    axes, colours = figure.subplots(), _colours(wanted)
    axes.scatter(x, y, s=8, color="0.8", lw=0)
    for activity, own in wanted.items():
        shown = np.isin(labels, own)
        axes.scatter(x[shown], y[shown], s=8, color=colours[activity], lw=0)
    axes.set_axis_off()
    _legend(figure, colours, {"other": "0.8"})
    figure.savefig(output, dpi=100)


def _check(output: Path | str) -> None:
    if Path(output).suffix.lower() not in _FORMATS:
        raise InputError(f"{output}: a picture's name must end in {', '.join(_FORMATS)}")
    if not Path(output).parent.is_dir():
        raise InputError(f"{output}: there is no folder {Path(output).parent}")


def _colours(names: Iterable[str]) -> dict[Any, Any]:
    palette = mpl.colormaps["tab20"]
    order = [index for index in (*range(0, 20, 2), *range(1, 20, 2)) if index not in (6, 14, 15)]
    ordered = sorted(set(names), key=lambda name: (len(name), name))
    return {name: palette(order[index % len(order)]) for index, name in enumerate(ordered)}


def _legend(figure: Figure, *keys: dict[Any, Any]) -> None:
    pairs = [pair for key in keys for pair in key.items()]
    patches = [Patch(color=colour) for _, colour in pairs]
    columns = min(len(pairs), int(figure.get_figwidth()))
    figure.legend(patches, [name for name, _ in pairs], loc="outside lower center", ncols=columns)
