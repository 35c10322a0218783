"""What an importer makes of a source: untidy streams of samples, kept on disk, and labels."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.data.manifest import Loss
from surgical_autonomy.task.geometry import Array

BLOCK_ROWS = 32768
MAX_DISORDER_NS = 200_000_000
"""A sample may come this much too late. Beyond that, the clock itself has been set back."""


Integers = NDArray[np.int64]


class Segment(NamedTuple):
    """A labelled span that includes its start and not its end, in seconds of a trial's `time`."""

    start: float
    end: float
    label: str | None
    arm: str | None = None
    action: str | None = None
    outcome: str | None = None


class Stream:
    """One arm's poses or jaw angles in source order, each with its stamp and time of receipt."""

    def __init__(self, origin: str, width: int, folder: Path) -> None:
        self.origin = origin
        """The topic or columns that it came from."""
        self.width = width
        self.count = 0
        self.receipt_delay: int | None = None
        """If set, a sample's time is its receipt less this many nanoseconds, not its stamp."""
        self.zero_is_invalid = False
        self._row = np.dtype([("stamp", "i8"), ("receipt", "i8"), ("values", "f8", (width,))])
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115

    def close(self) -> None:
        self._file.close()

    def append(self, stamps: Integers, values: Array, receipts: Integers | None = None) -> None:
        """Add samples. Those that are no pose or angle are counted, and not kept."""
        self.count += len(stamps)
        usable = (np.abs(values) < 1e100).all(axis=1)
        rows = np.empty(len(stamps), self._row)
        rows["stamp"], rows["receipt"] = stamps, stamps if receipts is None else receipts
        rows["values"] = values
        if self.width > 1:
            norm = np.sqrt(np.einsum("ij,ij->i", values[:, 3:], values[:, 3:]))
            usable &= np.abs(norm - 1) < 0.1
            rows["values"][:, 3:] /= np.where(usable, norm, 1)[:, None]
        self._file.write((rows if usable.all() else rows[usable]).tobytes())

    def rows(self) -> Iterator[NDArray[Any]]:
        """Blocks with the fields `stamp`, `receipt` and `values`. One pass at a time."""
        self._file.seek(0)
        while data := self._file.read(BLOCK_ROWS * self._row.itemsize):
            yield np.frombuffer(data, self._row)

    def blocks(self) -> Iterator[tuple[Integers, Array]]:
        """Times and values, by the chosen clock."""
        for rows in self.rows():
            if self.zero_is_invalid and not rows["stamp"].all():
                rows = rows[rows["stamp"] != 0]
            if len(rows):
                delay = self.receipt_delay
                yield rows["stamp"] if delay is None else rows["receipt"] - delay, rows["values"]


@dataclass
class Recording(ExitStack):
    """One trial before it is tidied. Its segments are still in nanoseconds of the source."""

    scratch: Path
    poses: dict[str, Stream] = field(default_factory=dict)
    jaws: dict[str, Stream] = field(default_factory=dict)
    segments: list[Segment] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    loss: Loss | None = None

    def __post_init__(self) -> None:
        super().__init__()

    def new_stream(self, origin: str, width: int) -> Stream:
        stream = Stream(origin, width, self.scratch)
        self.callback(stream.close)
        return stream


def setbacks(times: Integers, latest: int) -> NDArray[np.bool_]:
    """Which of the times are far behind one before them, or behind `latest`."""
    return np.maximum(np.maximum.accumulate(times), latest) > times + MAX_DISORDER_NS
