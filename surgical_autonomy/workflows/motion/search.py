"""Finding motion like a given stretch of a trial."""

import math
from dataclasses import dataclass
from pathlib import Path

from surgical_autonomy.data.manifest import Manifest
from surgical_autonomy.motion.archive import INDEX, THRESHOLD, Archive, Match
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.files import suggestion
from surgical_autonomy.task.geometry import Array
from surgical_autonomy.workflows.motion.loading import input_errors


@dataclass(frozen=True)
class Found:
    trial: str
    start: float
    end: float
    threshold: float
    matches: list[Match]
    """From other trials, best first."""
    archive: Archive
    scores: Array
    """One for each of the archive's slots."""
    not_encoded: list[str]
    """The dataset's trials that the archive lacks."""


def archive_folder(dataset: Path | str, archive: Path | str | None) -> Path:
    return Path(archive or Path(dataset, "_motion"))


def search(
    dataset: Path | str,
    trial: str,
    start: float,
    end: float,
    *,
    top: int = 20,
    threshold: float = THRESHOLD,
    archive: Path | str | None = None,
) -> Found:
    """Segments of other trials that are like `trial` from `start` to `end` seconds."""
    if not (math.isfinite(start + end + threshold) and start < end and top > 0):
        raise InputError(
            f"the start ({start:g}) must be before the end ({end:g}), the threshold"
            f" ({threshold:g}) finite, and the number of results ({top}) positive"
        )
    names = [info.name for info in Manifest.read(Path(dataset)).trials]
    if trial not in names:
        raise InputError(f"{dataset}: no trial '{trial}'; {suggestion(trial, names[:1000])}")
    folder = archive_folder(dataset, archive)
    if not (folder / INDEX).exists():
        raise InputError(f"{folder}: no archive yet; make it with `motion encode`")
    with input_errors():
        index = Archive.open(folder)
        if trial in index.too_short:
            raise InputError(f"{dataset}: {trial} is too short to hold a frame")
        if trial not in index.rows:
            raise InputError(f"{folder}: {trial} is not in the archive; run `motion encode` again")
        if strangers := sorted(set(index.rows) - set(names)):
            raise InputError(f"{folder}: holds {strangers[0]}, which is not in {dataset}")
        query = index.query(trial, start, end)
    scores = index.scores(query)
    matches = index.matches(query, scores, threshold, top)
    missing = [name for name in names if name not in index.rows and name not in index.too_short]
    return Found(trial, start, end, threshold, matches, index, scores, missing)
