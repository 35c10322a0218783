"""Importing a kinematics CSV, as spreadsheets and scripts save it."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surgical_autonomy.data.importers.csv_header import Header, read_header
from surgical_autonomy.data.recording import Integers, Recording, Segment, setbacks
from surgical_autonomy.data.signals import POSE
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Array

_BLOCK_ROWS = 4096
_EMPTY = ("", "NA", "N/A", "#N/A", "n/a", "NULL", "null", "None", "nan", "NaN", "-")
# Beyond these a column is surely in another unit.
_LIMITS = {"time": (4e9, "seconds"), "jaw": (6.3, "radians"), **dict.fromkeys("xyz", (5, "metres"))}


def read_csv(path: Path, recording: Recording) -> None:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            header = read_header(path, file)
            _read_rows(_blocks(path, file, header), header, recording)
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from error
    if header.ignored:
        recording.notes.append(f"ignored columns: {', '.join(header.ignored)}")


def _read_rows(blocks: Iterator["_Block"], header: Header, recording: Recording) -> None:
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
        stamps = block.stamps(latest)
        for names, stream in streams.items():
            values = np.column_stack([block.numbers(name) for name in names])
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


def _numbered_rows(path: Path, file: TextIO, header: Header) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(file, delimiter=header.separator, skipinitialspace=True, strict=True)
    line = header.line + 1
    try:
        for row in reader:
            yield line, row
            line = header.line + 1 + reader.line_num
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: not valid CSV: {error}") from error


def _blocks(path: Path, file: TextIO, header: Header) -> Iterator["_Block"]:
    time, width = header.columns["time"], header.width
    needed = 1 + max(index for name, index in header.columns.items() if name != "label")
    cells: list[str] = []
    lines: list[int] = []
    for line, row in _numbered_rows(path, file, header):
        if len(row) != width or not row[time].strip() or row[0][:1] == "#":
            if not "".join(row).strip() or row[0].startswith("#"):
                continue
            if len(row) < needed or "".join(row[width:]).strip():
                raise InputError(f"{path}, line {line}: {len(row)} cells under {width} columns")
            row = (row + [""] * width)[:width]
        cells += row
        lines.append(line)
        if len(lines) == _BLOCK_ROWS:
            yield _Block(path, header, cells, lines)
            cells, lines = [], []
    if lines:
        yield _Block(path, header, cells, lines)


class _Block:
    """Some rows of a file, converted a column at a time."""

    def __init__(self, path: Path, header: Header, cells: list[str], lines: list[int]) -> None:
        self._path, self._header, self._cells, self._lines = path, header, cells, lines

    def stamps(self, latest: int) -> Integers:
        seconds = self.numbers("time")
        self._refuse(~np.isfinite(seconds), "time", "is not a number of seconds")
        stamps: Integers = np.rint(seconds * 1e9).astype(np.int64)
        self._refuse(setbacks(stamps, latest), "time", "jumps back; give each run its own file")
        return stamps

    def labels(self) -> list[str | None]:
        texts = self._column("label")
        tidy = {text: None if text.strip() in _EMPTY else text.strip() for text in set(texts)}
        return [tidy[text] for text in texts]

    def numbers(self, name: str) -> Array:
        texts = pa.array(self._column(name), pa.string())
        try:
            numbers = texts.cast(pa.float64())
        except pa.ArrowInvalid:
            numbers = self._untidy_numbers(name, texts)
        values: Array = numbers.to_numpy(zero_copy_only=False)
        limit, unit = _LIMITS.get(name.rpartition("_")[2], (1.1, "a unit quaternion"))
        self._refuse(np.isfinite(values) & (np.abs(values) > limit), name, f"is not in {unit}")
        return values

    def _untidy_numbers(self, name: str, texts: Any) -> Any:
        texts = pc.replace_substring(pc.utf8_trim_whitespace(texts), "\N{MINUS SIGN}", "-")
        commas = pc.match_substring(texts, ",").to_numpy(zero_copy_only=False)
        if commas.any() and self._has_decimal_points():
            self._refuse(commas, name, "has a comma, while other numbers have a decimal point")
        texts = pc.if_else(pc.is_in(texts, pa.array(_EMPTY)), "nan", texts)
        texts = pc.replace_substring(texts, ",", ".")
        number = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf)$"
        valid = pc.match_substring_regex(texts, number).to_numpy(zero_copy_only=False)
        self._refuse(~valid, name, "is not a number")
        return texts.cast(pa.float64())

    def _has_decimal_points(self) -> bool:
        row = self._cells[: self._header.width]
        return any("." in row[i] for name, i in self._header.columns.items() if name != "label")

    def _column(self, name: str) -> list[str]:
        return self._cells[self._header.columns[name] :: self._header.width]

    def _refuse(self, faulty: Any, name: str, cause: str) -> None:
        if faulty.any():
            row = int(faulty.argmax())
            text = self._column(name)[row][:40]
            raise InputError(f"{self._path}, line {self._lines[row]}: {name}: '{text}' {cause}")
