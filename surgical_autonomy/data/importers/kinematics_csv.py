"""Importing a kinematics CSV, as spreadsheets and scripts save it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from surgical_autonomy.data.importers.csv_blocks import Block, read_blocks
from surgical_autonomy.data.importers.csv_header import Header, read_header
from surgical_autonomy.data.recording import Integers, Recording, Segment, setbacks
from surgical_autonomy.data.signals import POSE
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Array

# Beyond these a column is surely in another unit.
_LIMITS = {"time": (4e9, "seconds"), "jaw": (6.3, "radians"), **dict.fromkeys("xyz", (5, "metres"))}


def read_csv(path: Path, recording: Recording) -> None:
    try:
        with path.open(encoding="utf-8-sig") as file:
            header = read_header(path, file)
            _read_rows(read_blocks(path, file, header), header, recording)
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from error
    if header.ignored:
        recording.notes.append(f"ignored columns: {', '.join(header.ignored)}")


def _read_rows(blocks: Iterator[Block], header: Header, recording: Recording) -> None:
    streams = {}
    for arm in ARMS:
        if f"{arm}_x" in header.columns:
            names = tuple(f"{arm}_{part}" for part in POSE)
            origin = f"{names[0]} to {names[-1]}"
            streams[names] = recording.poses[arm] = recording.new_stream(origin, len(POSE))
        if (jaw := f"{arm}_jaw") in header.columns:
            streams[jaw,] = recording.jaws[arm] = recording.new_stream(jaw, 1)
    latest = -(2**62)
    changes: list[tuple[int, str | None]] = []
    for block in blocks:
        stamps = _stamps(block, latest)
        for names, stream in streams.items():
            values = np.column_stack([_numbers(block, name) for name in names])
            given = ~np.isnan(values).all(axis=1)
            stream.append(stamps[given], values[given])
        if "label" in header.columns:
            times = np.maximum(np.maximum.accumulate(stamps), latest).tolist()
            for time, label in zip(times, block.labels(), strict=True):
                if not changes or label != changes[-1][1]:
                    changes.append((time, label))
        latest = max(latest, int(stamps.max()))
    ends = [*(time for time, _ in changes[1:]), np.inf]
    spans = zip(changes, ends, strict=False)
    recording.segments = [Segment(start, end, label) for (start, label), end in spans if label]


def _stamps(block: Block, latest: int) -> Integers:
    seconds = _numbers(block, "time")
    block.refuse(~np.isfinite(seconds), "time", "is not a number of seconds")
    stamps: Integers = np.rint(seconds * 1e9).astype(np.int64)
    block.refuse(setbacks(stamps, latest), "time", "jumps back; sort by time, one run a file")
    return stamps


def _numbers(block: Block, name: str) -> Array:
    values = block.numbers(name)
    limit, unit = _LIMITS.get(name.rpartition("_")[2], (1.1, "a unit quaternion"))
    block.refuse(np.isfinite(values) & (np.abs(values) > limit), name, f"is not in {unit}")
    return values
