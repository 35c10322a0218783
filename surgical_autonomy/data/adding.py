"""Adding sources to a dataset: all of them or none."""

import fcntl
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from surgical_autonomy.data.importers.labels import import_labels
from surgical_autonomy.data.manifest import MANIFEST, SEGMENTS, TRIALS, Manifest, TrialInfo
from surgical_autonomy.data.recording import Recording
from surgical_autonomy.data.sources import Source, SourceFinder
from surgical_autonomy.data.trial_writer import write_trial
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.execution_file import labels_of

UNKNOWN_SUBJECT = "unknown"
_STAGING = "_adding"


class Addition(NamedTuple):
    added: list[TrialInfo]
    already_present: list[TrialInfo]
    skipped: list[str]
    """Files that were found and not used, each with the reason."""
    relabelled: list[TrialInfo]
    """Trials that were present, and whose bag's labels have since been written or corrected."""


def add(
    dataset: Path | str,
    sources: Iterable[Path | str] | Path | str,
    subject: str | None = None,
    arms: Sequence[str] = (),
    progress: Callable[[list[Source]], Iterable[Source]] = iter,
) -> Addition:
    """Import bags, JIGSAWS tasks, kinematics CSVs, or folders of them, making the dataset if new.

    `arms` names the namespaces in a bag that become `psm1` and `psm2`, where that is in doubt.
    `progress` wraps the list of sources, as `rich.progress.track` does.
    """
    folder = Path(dataset)
    finder = SourceFinder(arms)
    paths = [sources] if isinstance(sources, str | Path) else sources
    found = [source for path in paths for source in finder.find(Path(path))]
    result = Addition([], [], finder.skipped, [])
    with _transaction(folder) as staging:
        is_new = not (folder / MANIFEST).exists()
        before = () if is_new else Manifest.read(folder).trials
        known = {trial.fingerprint: trial for trial in before}
        names = {trial.name.lower() for trial in before}
        names |= {path.stem.lower() for path in (folder / TRIALS).glob("*.parquet")}
        for source in progress(found):
            fingerprint = source.fingerprint()
            if (old := known.get(fingerprint)) is None:
                name = _free_name(source.name, names)
                names.add(name.lower())
                who = (subject or "").strip() or source.subject or UNKNOWN_SUBJECT
                known[fingerprint] = _import(source, staging, name, who, fingerprint)
                result.added.append(known[fingerprint])
            elif source.labels_fingerprint() in (None, old.labels_fingerprint):
                result.already_present.append(old)
            elif _has_labels_elsewhere(old, source):
                cause = f"{old.name} takes its labels from another copy of the bag, {old.source}"
                result.skipped.append(f"{source.labels}: {cause}")
            else:
                known[fingerprint] = _import(source, staging, old.name, old.subject, fingerprint)
                result.relabelled.append(known[fingerprint])
        if result.added or result.relabelled or is_new:
            _commit(staging, Manifest(trials=tuple(known.values())))
    return result


def _has_labels_elsewhere(trial: TrialInfo, source: Source) -> bool:
    """An old copy of a bag must not undo corrections."""
    bag = Path(trial.source)
    return bag != source.path.resolve() and labels_of(bag).exists()


def _import(source: Source, staging: Path, name: str, subject: str, fingerprint: str) -> TrialInfo:
    origin = str(source.path.resolve())
    for part in (TRIALS, SEGMENTS):
        (staging / part).mkdir(parents=True, exist_ok=True)
    labels = source.labels_fingerprint()
    with Recording(staging) as recording:
        source.read(source.path, recording)
        if source.labels:
            import_labels(source.labels, recording)
        contents = write_trial(recording, staging, name, subject, origin)
    return TrialInfo(
        name=name,
        subject=subject,
        source=origin,
        fingerprint=fingerprint,
        labels_fingerprint=labels,
        **contents,
    )


def _free_name(wish: str, taken: set[str]) -> str:
    stem = re.sub(r"[^\w.-]+", "_", wish).strip("_.")[:60] or "trial"
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(name for name in names if name.lower() not in taken)


@contextmanager
def _transaction(folder: Path) -> Iterator[Path]:
    """Lock the dataset and give a staging folder, whose files count once it has a manifest."""
    existed = folder.exists()
    if existed and not folder.is_dir():
        raise InputError(f"{folder}: a file, not a dataset; name the dataset before the sources")
    folder.mkdir(parents=True, exist_ok=True)
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        visible = {path.name for path in folder.glob("[!.]*")}
        if visible and not visible & {MANIFEST, _STAGING}:
            raise InputError(f"{folder}: neither a dataset nor empty; name the dataset first")
        _settle(folder)
        try:
            yield folder / _STAGING
        finally:
            _settle(folder)
            if not existed:
                with suppress(OSError):
                    folder.rmdir()
    finally:
        os.close(lock)


def _commit(staging: Path, manifest: Manifest) -> None:
    staging.mkdir(exist_ok=True)
    draft = staging / "draft"
    draft.write_text(manifest.model_dump_json(indent=1), "utf-8")
    for path in (*staging.glob("*/*.parquet"), draft):
        with path.open("rb") as file:
            os.fsync(file.fileno())
    draft.replace(staging / MANIFEST)


def _settle(folder: Path) -> None:
    """Finish a committed addition or discard an uncommitted one, even if its process has died."""
    staging = folder / _STAGING
    if (staging / MANIFEST).exists():
        for path in list(staging.glob("*/*.parquet")):
            (folder / path.parent.name).mkdir(exist_ok=True)
            path.replace(folder / path.parent.name / path.name)
        (staging / MANIFEST).replace(folder / MANIFEST)
    if staging.exists():
        shutil.rmtree(staging)
