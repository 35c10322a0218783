"""Finding the trials in the files and folders that a user names."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from surgical_autonomy.data.bag_reader import bag_files, natural_order
from surgical_autonomy.data.importers import jigsaws
from surgical_autonomy.data.importers.bag import read_bag
from surgical_autonomy.data.importers.csv_header import names_an_arm
from surgical_autonomy.data.manifest import MANIFEST
from surgical_autonomy.data.recording import Recording
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.execution_file import labels_of

_BAG_ENDING = re.compile(r"\.(bag(\.active)?|(mcap|db3)(\.zstd)?)$", re.IGNORECASE)
_TABLE_ENDINGS = (".csv", ".tsv", ".txt")


@dataclass(frozen=True)
class Source:
    """Where one trial comes from."""

    path: Path
    name: str
    files: list[Path]
    read: Callable[[Path, Recording], None]
    subject: str | None = None
    choice: str = ""
    """What was chosen from the files, if they could give more than one trial."""
    labels: Path | None = None
    """A bag's labels, which users go on correcting. So they are no part of its fingerprint."""

    def fingerprint(self) -> str:
        """The same for the same contents, wherever they lie."""
        return _digest(self.choice, self.files)

    def labels_fingerprint(self) -> str | None:
        return _digest("", [self.labels]) if self.labels else None


class SourceFinder:
    def __init__(self, arms: Sequence[str]) -> None:
        self._arms = arms
        self.skipped: list[str] = []
        """What looked like a source inside a folder and was not one, with the reason."""

    def find(self, path: Path) -> list[Source]:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if path.name == "metadata.yaml":
            path = path.parent
        if path.is_dir():
            sources = list(self._in_folder(path, set()))
            if not sources:
                raise InputError(f"{path}: holds no bag, JIGSAWS task or kinematics CSV")
            return sources
        if not path.is_file():
            raise InputError(f"{path}: not a regular file; save it to one first")
        if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
            raise InputError(f"{path}: a workbook; save the sheet as CSV UTF-8")
        if path.absolute().parent.match(str(jigsaws.KINEMATICS)):
            return [_jigsaws_trial(path)]
        return [_table(path) if path.suffix.lower() in _TABLE_ENDINGS else self._bag(path)]

    def _in_folder(self, folder: Path, seen: set[Path]) -> Iterator[Source]:
        if folder.resolve() in seen or (folder / MANIFEST).exists():
            return
        seen.add(folder.resolve())
        if bag_files(folder):
            yield self._bag(folder)
        elif (folder / jigsaws.KINEMATICS).is_dir():
            trials = [p for p in _entries(folder / jigsaws.KINEMATICS) if p.suffix == ".txt"]
            names = {trial.name for trial in trials}
            for path in sorted((folder / jigsaws.TRANSCRIPTIONS).glob("[!.]*.txt")):
                if path.name not in names:
                    self.skipped.append(f"{path}: its kinematics file is missing")
            self.skipped += [f"{trial}: empty" for trial in trials if not trial.stat().st_size]
            yield from (_jigsaws_trial(trial) for trial in trials if trial.stat().st_size)
        else:
            for path in _entries(folder):
                if path.is_dir():
                    yield from self._in_folder(path, seen)
                elif path.is_file() and _BAG_ENDING.search(path.name):
                    yield self._bag(path)
                elif path.is_file() and path.suffix.lower() in (".csv", ".tsv"):
                    if names_an_arm(path):
                        yield _table(path)
                    else:
                        self.skipped.append(f"{path}: no column such as psm1_x")

    def _bag(self, path: Path) -> Source:
        name = _BAG_ENDING.sub("", path.resolve().name)
        read = partial(read_bag, arms=self._arms)
        labels = labels_of(path) if labels_of(path).is_file() else None
        choice = ",".join(self._arms).lower()
        return Source(path, name, bag_files(path), read, choice=choice, labels=labels)


def _digest(prefix: str, files: list[Path]) -> str:
    digest = hashlib.sha256(prefix.encode())
    for path in files:
        with path.open("rb") as file:
            while block := file.read(2**20):
                digest.update(block)
    return digest.hexdigest()


def _entries(folder: Path) -> list[Path]:
    visible = (path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted(visible, key=lambda path: natural_order(path.name))


def _table(path: Path) -> Source:
    # Imported here because Arrow's compute functions are slow to load.
    from surgical_autonomy.data.importers.kinematics_csv import read_csv

    return Source(path, path.stem, [path], read_csv)


def _jigsaws_trial(path: Path) -> Source:
    files = [file for file in (path, jigsaws.transcription_of(path)) if file.is_file()]
    return Source(path, path.stem, files, jigsaws.read_jigsaws, jigsaws.subject_of(path))
