"""A dataset's list of trials, and where its files lie."""

import json
from pathlib import Path
from typing import Annotated

import pydantic

from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.files import Document, Model, VersionedModel, read_text

# Parquet readers skip names that start with "_", so the whole folder opens as one table.
MANIFEST = "_manifest.json"
TRIALS = "trials"
SEGMENTS = "_segments"
MAX_MANIFEST_BYTES = 500_000_000


class Loss(Model):
    """What a cut-off or damaged bag lacks."""

    files: tuple[str, ...]
    bytes: int
    """Those known to be unusable or missing. A file does not say how much was never written."""
    messages: int | None
    """None unless an index or `metadata.yaml` says how many there were."""

    def __str__(self) -> str:
        messages = "an unknown number of" if self.messages is None else f"{self.messages:,}"
        size = f" and at least {self.bytes:,} bytes" if self.bytes else ""
        files = ", ".join(self.files)
        return f"{files}: cut off, damaged or missing; lost {messages} messages{size}"


class StreamInfo(Model):
    """How one arm's poses or jaw angles arrived."""

    origin: str
    samples: int
    dropped: int
    """Samples that were invalid, repeated, or alone between two gaps."""
    rate: float
    """The median, in hertz."""
    gaps: int


class TrialInfo(Model):
    name: Annotated[str, pydantic.Field(pattern=r"^[^_./\\][^/\\]*$")]
    subject: str
    source: str
    fingerprint: str
    """A hash of the source's contents. A trial's motion never changes, so this can key a cache."""
    labels_fingerprint: str | None = None
    """A hash of the labels file that was beside its bag."""
    start_ns: int
    """The source's clock at `time` zero."""
    seconds: float
    samples: int
    arms: tuple[str, ...]
    labels: tuple[str, ...]
    label_seconds: dict[str, float]
    gaps: tuple[tuple[float, float], ...]
    """The spans of `time` in which some stream fell silent."""
    streams: dict[str, StreamInfo]
    loss: Loss | None
    notes: tuple[str, ...]


class Manifest(VersionedModel):
    trials: tuple[TrialInfo, ...]

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST
        if not path.is_file():
            cause = f"it has no {MANIFEST}" if folder.exists() else "no such folder"
            raise InputError(f"{folder}: not a dataset: {cause}")
        try:
            data = json.loads(read_text(path, MAX_MANIFEST_BYTES))
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"{path}: not valid JSON: {error}") from error
        if isinstance(data, dict) and "version" in data:
            # The version first, since a later one may have keys that this release does not know.
            Document(str(path), {"version": data["version"]}, {}).validate(VersionedModel)
        return Document(str(path), data, {}).validate(cls)
