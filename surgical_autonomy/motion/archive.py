"""The searchable vectors of many trials, and their files."""

import hashlib
import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from surgical_autonomy.motion import files
from surgical_autonomy.motion.descriptors import SLOT_SECONDS
from surgical_autonomy.motion.errors import MotionError
from surgical_autonomy.motion.files import Floats

INDEX = "index.safetensors"
THRESHOLD = 0.75
"""The least score of a retrieved slot, unless the user gives another."""


class Entry(files.Header):
    name: str
    subject: str
    slots: Annotated[int, Field(ge=1)]


class IndexHeader(files.Header):
    vectors: Annotated[str, Field(pattern=r"^vectors-[0-9a-f]+\.npy$")]
    contents: str
    sidedness: float
    too_short: tuple[str, ...]
    trials: tuple[Entry, ...]


class Match(NamedTuple):
    trial: str
    subject: str
    start: float
    end: float
    score: float


@dataclass(frozen=True)
class Archive:
    trials: tuple[Entry, ...]
    spans: Floats
    """The start and end of each slot, in seconds of its trial."""
    vectors: Floats
    sidedness: float
    """From 0, if a motion matches its like by either arm, to 1, if only by the same arm."""
    contents: str = ""
    """Identifies the model and trials that it was made from."""
    too_short: tuple[str, ...] = ()
    """The trials that have no slot."""

    @classmethod
    def open(cls, folder: Path) -> "Archive":
        """The vectors are memory-mapped."""
        header, arrays = files.read(folder / INDEX, "archive", IndexHeader)
        slots = sum(entry.slots for entry in header.trials)
        files.check_shapes(folder / INDEX, arrays, {"spans": (slots, 2)})
        try:
            vectors = np.load(folder / header.vectors, mmap_mode="r")
            if vectors.ndim != 2 or len(vectors) != slots or vectors.dtype != np.float32:
                raise ValueError("it does not match the index")
        except (OSError, ValueError, EOFError) as error:
            raise MotionError(f"{folder / header.vectors}: missing or damaged: {error}") from error
        return cls(
            header.trials,
            arrays["spans"],
            vectors,
            header.sidedness,
            header.contents,
            header.too_short,
        )

    def save(self, folder: Path) -> None:
        """The index is replaced last, so an interrupted save leaves the old archive whole."""
        name = f"vectors-{hashlib.sha256(self.contents.encode()).hexdigest()[:16]}.npy"
        content = io.BytesIO()
        np.save(content, self.vectors)
        files.write(folder / name, content.getvalue())
        header = IndexHeader(
            vectors=name,
            contents=self.contents,
            sidedness=self.sidedness,
            too_short=self.too_short,
            trials=self.trials,
        )
        files.write(folder / INDEX, files.to_bytes("archive", header, {"spans": self.spans}))
        for old in set(folder.glob(f"vectors-{'[0-9a-f]' * 16}.npy")) - {folder / name}:
            old.unlink()

    @cached_property
    def rows(self) -> dict[str, slice]:
        ends = np.cumsum([entry.slots for entry in self.trials]).tolist()
        return {e.name: slice(end - e.slots, end) for e, end in zip(self.trials, ends, strict=True)}

    def query(self, trial: str, start: float, end: float) -> slice:
        """The slots whose middles are in a time range, or else those that it touches."""
        own = self.rows[trial]
        firsts, lasts = self.spans[own].T
        middles = (firsts + lasts) / 2
        inside = np.flatnonzero((middles >= start) & (middles < end))
        if not len(inside):
            inside = np.flatnonzero((lasts > start) & (firsts < end))
        if not len(inside):
            raise MotionError(
                f"{trial} has no motion from {start:g} to {end:g} s;"
                f" it runs from {firsts[0]:.1f} to {lasts[-1]:.1f} s"
            )
        return slice(own.start + int(inside[0]), own.start + int(inside[-1]) + 1)

    def scores(self, query: slice) -> Floats:
        """Each slot's likeness to the query, in standard deviations above the archive's mean."""
        likeness = np.asarray(self.vectors @ self.vectors[query].mean(0))
        return np.asarray((likeness - likeness.mean()) / max(likeness.std(), 1e-6))

    def matches(self, query: slice, scores: Floats, threshold: float, top: int) -> list[Match]:
        """The best unbroken runs of slots above the threshold, outside the query's trial.

        A run has its mean score, lessened in proportion if it is shorter than the query.
        """
        starts = np.array([rows.start for rows in self.rows.values()])
        source = self.trials[int(np.searchsorted(starts, query.start, "right")) - 1]
        above = scores >= threshold
        above[self.rows[source.name]] = False
        joined = (
            above[1:] & above[:-1] & (self.spans[1:, 0] < self.spans[:-1, 1] + SLOT_SECONDS / 8)
        )
        joined[starts[1:] - 1] = False
        firsts = np.flatnonzero(above & np.append(True, ~joined))
        lasts = np.flatnonzero(above & np.append(~joined, True))
        totals = np.append(0, np.cumsum(scores, dtype=float))
        lengths = np.maximum(lasts + 1 - firsts, query.stop - query.start)
        merits = (totals[lasts + 1] - totals[firsts]) / lengths
        best = np.argsort(-merits, kind="stable")[:top]
        entries = (self.trials[i] for i in np.searchsorted(starts, firsts[best], "right") - 1)
        figures = np.column_stack([self.spans[firsts, 0], self.spans[lasts, 1], merits])[best]
        return [
            Match(entry.name, entry.subject, *row)
            for entry, row in zip(entries, figures.round(3).tolist(), strict=True)
        ]
