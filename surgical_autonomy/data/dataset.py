"""Reading a dataset's trials as arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from surgical_autonomy.data.manifest import SEGMENTS, TRIALS, Manifest, TrialInfo
from surgical_autonomy.data.recording import Segment
from surgical_autonomy.data.signals import POSE, SIGNALS
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.files import suggestion
from surgical_autonomy.task.geometry import Array


@dataclass(frozen=True)
class Trial:
    """One recording. Its arrays have a row for each sample, and are read on first use."""

    folder: Path
    info: TrialInfo

    @property
    def path(self) -> Path:
        return self.folder / TRIALS / f"{self.info.name}.parquet"

    @cached_property
    def time(self) -> Array:
        """Seconds from the first sample: rising, at the source's own, perhaps uneven, rate."""
        return self._numbers(["time"])[:, 0]

    @cached_property
    def signals(self) -> Array:
        """The 14 columns of `SIGNALS`. NaN where an arm or jaw was not recorded."""
        return self._numbers(SIGNALS)

    @cached_property
    def stretches(self) -> list[slice]:
        """The runs of rows with no gap inside. In each, a signal is all numbers or all NaN."""
        numbers = self._numbers(["stretch"])[:, 0]
        edges = [0, *(np.flatnonzero(np.diff(numbers)) + 1).tolist(), len(numbers)]
        return [slice(start, stop) for start, stop in pairwise(edges)]

    @cached_property
    def segments(self) -> list[Segment]:
        """The labelled spans in order of start. Those of the two arms may overlap."""
        table = _read(self.folder / SEGMENTS / self.path.name, Segment._fields)
        return [Segment(**row) for row in table.to_pylist()]

    def labels(self, arm: str | None = None) -> NDArray[np.object_]:
        """Each sample's label, or "". Without an arm, that of the activity which began last."""
        column = _read(self.path, [_column(arm, "label") if arm else "label"]).column(0)
        column = column.unify_dictionaries().combine_chunks()
        names = np.array([*column.dictionary.to_pylist(), ""], object)
        return np.asarray(names[column.indices.fill_null(-1).to_numpy()])

    def poses(self, arm: str) -> Array:
        """x, y, z in metres, then qx, qy, qz, qw."""
        return self._numbers([_column(arm, part) for part in POSE])

    def jaw(self, arm: str) -> Array:
        return self._numbers([_column(arm, "jaw")])[:, 0]

    def _numbers(self, names: Sequence[str]) -> Array:
        table = _read(self.path, names)
        return np.array([table[name].to_numpy() for name in names]).T


class Dataset:
    """The trials that a dataset held when it was opened, by name or in the order of adding."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        self.trials = {info.name: info for info in Manifest.read(self.folder).trials}

    def __len__(self) -> int:
        return len(self.trials)

    def __contains__(self, name: str) -> bool:
        return name in self.trials

    def __iter__(self) -> Iterator[Trial]:
        return (Trial(self.folder, info) for info in self.trials.values())

    def __getitem__(self, name: str) -> Trial:
        if name not in self.trials:
            raise InputError(f"{self.folder}: no trial '{name}'; {suggestion(name, self.trials)}")
        return Trial(self.folder, self.trials[name])


def _column(arm: str, name: str) -> str:
    if arm not in ARMS:
        raise InputError(f"no arm '{arm}'; {suggestion(arm, ARMS)}")
    return f"{arm}_{name}"


def _read(path: Path, columns: Sequence[str]) -> Any:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            return file.read(list(columns)).select(list(columns))
    except (OSError, KeyError, pa.ArrowException) as error:
        raise InputError(f"{path}: missing or damaged: {error}") from error
