"""Indexing a dataset, a trial at a time."""

import fcntl
import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from surgical_autonomy.data.dataset import Dataset
from surgical_autonomy.motion import files
from surgical_autonomy.motion.archive import Archive, Entry
from surgical_autonomy.motion.descriptors import describe, slot_starts
from surgical_autonomy.motion.embedding import embed
from surgical_autonomy.motion.model import Model
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Array
from surgical_autonomy.workflows.motion.encoding import chosen_trials, fitting_runs
from surgical_autonomy.workflows.motion.frames import Run
from surgical_autonomy.workflows.motion.loading import MODEL_FILE, input_errors, load_model
from surgical_autonomy.workflows.motion.search import archive_folder

_CACHE = "descriptions"


class Indexed(NamedTuple):
    folder: Path
    model: str
    encoded: list[str]
    unchanged: list[str]
    too_short: tuple[str, ...]
    sidedness: float


def encode(
    dataset: Path | str,
    model: Path | str | None = None,
    *,
    archive: Path | str | None = None,
    same_arm: bool | None = None,
    progress: Callable[[list[str]], Iterable[str]] = iter,
) -> Indexed:
    """Bring a dataset's archive up to date. The model defaults to its last, then to ours."""
    data, names = Dataset(dataset), chosen_trials(dataset)
    folder = archive_folder(dataset, archive)
    if folder.is_dir() and any(folder.iterdir()) and not (folder / _CACHE).is_dir():
        raise InputError(f"{folder}: neither a motion archive nor empty")
    kept_model = folder / MODEL_FILE
    network = load_model(model or (kept_model if kept_model.exists() else None))
    paths = {
        name: folder / _CACHE / f"{network.fingerprint}-{_hash(data.trials[name].fingerprint)}"
        for name in names
    }
    with _locked(folder), input_errors():
        new = [name for name in names if not paths[name].exists()]
        for name in progress(new):
            arrays = describe_runs(network, fitting_runs(network, data[name]))
            files.write(paths[name], files.to_bytes("description", files.Header(), arrays))
        listed = [(name, data.trials[name].subject, paths[name].name) for name in names]
        contents = _hash((listed, same_arm))
        if (current := _open_if_current(folder, contents)) is None:

            def read(name: str) -> dict[str, Array]:
                return files.read(paths[name], "description", files.Header)[1]

            current = assemble(data, names, read, network, same_arm, contents)
            current.save(folder)
        files.write(kept_model, network.to_bytes())
        for stale in set((folder / _CACHE).glob(f"{'?' * 16}-{'?' * 16}")) - set(paths.values()):
            stale.unlink()
    encoded = [name for name in new if name in current.rows]
    unchanged = sorted(set(current.rows) - set(new))
    return Indexed(
        folder, network.fingerprint, encoded, unchanged, current.too_short, current.sidedness
    )


def describe_runs(model: Model, runs: list[Run]) -> dict[str, Array]:
    """The `spans` of a trial's slots, and their `descriptions`."""
    spans, rate = [np.empty((0, 2))], model.recipe.rate
    for run in runs:
        # A frame holds the motion of the period before it.
        edges = np.append(run.time[slot_starts(len(run.time), rate)] - 1 / rate, run.time[-1])
        spans.append(np.column_stack([edges[:-1], edges[1:]]).clip(0))
    parts = [describe(model, run.columns(model.signals)) for run in runs] or [np.empty(0)]
    return {"spans": np.concatenate(spans), "descriptions": np.concatenate(parts, dtype=np.float16)}


def assemble(
    data: Dataset,
    names: list[str],
    read: Callable[[str], dict[str, Array]],
    model: Model,
    same_arm: bool | None,
    contents: str = "",
) -> Archive:
    """An archive of the named trials, given what `describe_runs` made of each."""
    spans = {name: own for name in names if len(own := read(name)["spans"])}
    if not spans:
        raise InputError(f"{data.folder}: no trial is long enough to hold a frame")
    entries = [Entry(name=n, subject=data.trials[n].subject, slots=len(spans[n])) for n in spans]
    vectors, sidedness = embed(
        lambda: (read(name)["descriptions"] for name in spans),
        [entry.subject for entry in entries],
        model,
        same_arm,
    )
    short = tuple(name for name in names if name not in spans)
    return Archive(
        tuple(entries), np.concatenate(list(spans.values())), vectors, sidedness, contents, short
    )


def _open_if_current(folder: Path, contents: str) -> Archive | None:
    try:
        with input_errors():
            archive = Archive.open(folder)
    except InputError:
        return None
    return archive if archive.contents == contents else None


def _hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    (folder / _CACHE).mkdir(parents=True, exist_ok=True)
    lock = os.open(folder / _CACHE, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
    finally:
        os.close(lock)
