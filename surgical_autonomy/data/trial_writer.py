"""Writing a recording as the Parquet files of one trial."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from surgical_autonomy.data import arrow
from surgical_autonomy.data.manifest import SEGMENTS, TRIALS
from surgical_autonomy.data.recording import Integers, Recording, Segment
from surgical_autonomy.data.signals import POSE, TWIST
from surgical_autonomy.data.tidying import TidyStream, aligned
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Array

_CATEGORY = pa.dictionary(pa.int32(), pa.string())
_LABEL_COLUMNS = {"label": None, **{f"{arm}_label": arm for arm in ARMS}}
_NUMBERS = [f"{arm}_{name}" for arm in ARMS for name in (*POSE, "jaw", *TWIST)]
_CATEGORIES = [*_LABEL_COLUMNS, "trial", "subject", "source"]
SCHEMA = pa.schema(
    [
        ("time", pa.float64()),
        ("stretch", pa.int32()),
        *((name, pa.float64()) for name in _NUMBERS),
        *((name, _CATEGORY) for name in _CATEGORIES),
    ]
)
SEGMENT_SCHEMA = pa.schema(
    [
        (name, pa.float64() if name in ("start", "end") else pa.string())
        for name in (*Segment._fields, "trial")
    ]
)


def write_trial(
    recording: Recording, folder: Path, name: str, subject: str, source: str
) -> dict[str, Any]:
    """Write a trial under a dataset's folder, and return what the manifest says of its contents."""
    firsts = (next(stream.blocks(), None) for stream in recording.poses.values())
    epoch = min((int(block[0].min()) for block in firsts if block), default=0)
    streams, notes = _tidy_streams(recording, epoch)
    arms = [arm for arm in ARMS if f"{arm}_pose" in streams]
    if not arms:
        causes = [*notes, *recording.notes, *([str(recording.loss)] if recording.loss else [])]
        raise InputError("; ".join([f"{source}: no usable motion", *causes]))
    poses = [streams[f"{arm}_pose"] for arm in arms]
    constants = {"trial": name, "subject": subject, "source": source}
    labeller = None
    samples, zero, last = 0, 0.0, 0.0
    path = folder / TRIALS / f"{name}.parquet"
    with pq.ParquetWriter(
        path,
        SCHEMA,
        use_dictionary=["stretch", *_CATEGORIES],
        write_statistics=["time"],
        write_page_checksum=True,
    ) as writer:
        for time, stretches, values in aligned(poses, list(streams.values())):
            if labeller is None:
                zero = time[0]
                labeller = _Labeller(recording.segments, epoch, zero)
            time = np.round(time - zero, 9)
            columns = {
                "time": arrow.numbers(time),
                "stretch": arrow.numbers(stretches.astype(np.int32)),
            }
            columns |= dict.fromkeys(_NUMBERS, arrow.numbers(np.full(len(time), np.nan)))
            columns |= _named(streams, values)
            columns |= labeller.columns(time, stretches)
            codes = np.zeros(len(time), np.int32)
            columns |= {key: arrow.categories(codes, [text]) for key, text in constants.items()}
            writer.write_table(arrow.table(columns, SCHEMA))
            samples, last = samples + len(time), float(time[-1])
    assert labeller is not None
    segments = labeller.segments_until(round(last + min(pose.period for pose in poses), 9))
    pq.write_table(_segment_table(segments, name), folder / SEGMENTS / path.name)
    gaps = ((start - zero, end - zero) for s in streams.values() for start, end in s.gaps)
    return {
        "start_ns": epoch + round(zero * 1e9),
        "seconds": last,
        "samples": samples,
        "arms": arms,
        "labels": sorted(labeller.seconds),
        "label_seconds": {k: round(v, 6) for k, v in sorted(labeller.seconds.items())},
        "gaps": _merged(gaps, last),
        "streams": {key: stream.info() for key, stream in streams.items()},
        "loss": recording.loss,
        "notes": [*recording.notes, *notes],
    }


def _tidy_streams(recording: Recording, epoch: int) -> tuple[dict[str, TidyStream], list[str]]:
    streams, notes = {}, []
    for arm, pose in sorted(recording.poses.items()):
        for kind, stream in (("pose", pose), ("jaw", recording.jaws.get(arm))):
            if stream is None or not stream.count:
                break
            tidy = TidyStream(stream, epoch)
            if not len(tidy.time):
                notes.append(
                    f"{stream.origin}: left out: no two of its {stream.count:,} samples are valid"
                    " and follow one another within 1.5 seconds"
                )
                break
            streams[f"{arm}_{kind}"] = tidy
    return streams, notes


def _named(streams: Iterable[str], values: list[Array]) -> Iterator[tuple[str, Any]]:
    for stream, rows in zip(streams, values, strict=True):
        arm, kind = stream.split("_")
        names = (*POSE, *TWIST) if kind == "pose" else ("jaw",)
        yield from zip((f"{arm}_{name}" for name in names), map(arrow.numbers, rows), strict=True)


def _segment_table(segments: list[Segment], trial: str) -> Any:
    columns = {"trial": arrow.texts([trial] * len(segments))}
    for field in Segment._fields:
        values = [getattr(segment, field) for segment in segments]
        is_time = field in ("start", "end")
        columns[field] = arrow.numbers(np.array(values, float)) if is_time else arrow.texts(values)
    return arrow.table(columns, SEGMENT_SCHEMA)


def _merged(spans: Iterable[tuple[float, float]], last: float) -> list[list[float]]:
    merged: list[list[float]] = []
    for start, end in sorted(spans):
        start, end = round(max(start, 0.0), 9), round(min(end, last), 9)
        if merged and start < merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        elif start < end:
            merged.append([start, end])
    return merged


class _Labeller:
    """Gives each sample the label of the segment that began last among those that hold it."""

    def __init__(self, segments: list[Segment], epoch: int, zero: float) -> None:
        self._segments = sorted(segments, key=lambda segment: segment.start)
        spans = [[(s.start - epoch) / 1e9, (s.end - epoch) / 1e9] for s in self._segments]
        self._starts, self._ends = np.round(np.reshape(spans, (-1, 2)) - zero, 9).T
        self._last_time, self._last_stretch = 0.0, -1
        self.seconds: Counter[str] = Counter()

    def columns(self, time: Array, stretches: Integers) -> dict[str, Any]:
        """The label columns of the next block of samples."""
        codes = {arm: np.full(len(time), -1, np.int32) for arm in _LABEL_COLUMNS.values()}
        names: dict[str, int] = {}
        for index in np.flatnonzero((self._starts <= time[-1]) & (self._ends > time[0])):
            segment = self._segments[index]
            if segment.label is not None:
                rows = slice(*np.searchsorted(time, [self._starts[index], self._ends[index]]))
                code = names.setdefault(segment.label, len(names))
                codes[None][rows] = codes[segment.arm][rows] = code
        steps = np.diff(time, prepend=self._last_time)
        steps[np.diff(stretches, prepend=self._last_stretch) != 0] = 0
        self._last_time, self._last_stretch = time[-1], stretches[-1]
        totals = np.bincount(codes[None] + 1, steps, len(names) + 1)[1:]
        self.seconds.update(dict(zip(names, totals.tolist(), strict=True)))
        return {
            name: arrow.categories(codes[arm], list(names)) for name, arm in _LABEL_COLUMNS.items()
        }

    def segments_until(self, end: float) -> list[Segment]:
        return [
            segment._replace(start=max(first, 0.0), end=min(last, end))
            for segment, first, last in zip(self._segments, self._starts, self._ends, strict=True)
            if first < end and last > 0
        ]
