"""The rows of a kinematics CSV, a few megabytes at a time, converted a column at a time."""

import csv
from collections.abc import Iterator
from functools import cached_property
from io import StringIO
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from surgical_autonomy.data.importers.csv_header import MAX_LINE_CHARACTERS, Header
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Array

BLOCK_CHARACTERS = 2_000_000
_MAX_CELL_LINES = 100
_EMPTY = ("", "NA", "N/A", "#N/A", "n/a", "NULL", "null", "None", "nan", "NaN", "-")
_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf)$"


def read_blocks(path: Path, file: TextIO, header: Header) -> Iterator["Block"]:
    line = header.line + 1
    while text := file.read(BLOCK_CHARACTERS):
        for _ in range(_MAX_CELL_LINES):
            text += (rest := file.readline(MAX_LINE_CHARACTERS))
            if len(rest) == MAX_LINE_CHARACTERS:
                raise InputError(f"{path}: a line exceeds {MAX_LINE_CHARACTERS:,} characters")
            if '"' not in text or text.count('"') % 2 == 0:
                break
        block = Block(path, header, text if text.endswith("\n") else text + "\n", line)
        line += block.line_count
        if len(block):
            yield block


class Block:
    """Arrow parses a tidy block. Any other, and any error, is taken row by row."""

    def __init__(self, path: Path, header: Header, text: str, first_line: int) -> None:
        self._path, self._header, self._text, self._first_line = path, header, text, first_line
        self.line_count = text.count("\n")
        self._table = self._tidy_table()

    def __len__(self) -> int:
        return len(self._rows[1] if self._table is None else self._table)

    def numbers(self, name: str) -> Array:
        """A column, with NaN for its empty cells."""
        column = self._untidy_numbers(name) if self._table is None else self._table[name]
        return np.asarray(column)

    def labels(self) -> list[str | None]:
        texts = self._texts("label") if self._table is None else self._table["label"].to_pylist()
        trimmed = {text: text.replace("\0", "").strip() for text in set(texts)}
        tidy = {text: None if label in _EMPTY else label for text, label in trimmed.items()}
        return [tidy[text] for text in texts]

    def refuse(self, faulty: Any, name: str, cause: str) -> None:
        """Raise an error about the first faulty row, if there is one."""
        if faulty.any():
            row = int(faulty.argmax())
            place = f"{self._path}, line {self._rows[1][row]}"
            raise InputError(f"{place}: {name}: '{self._texts(name)[row][:40]}' {cause}")

    def _tidy_table(self) -> Any:
        known = {index: name for name, index in self._header.columns.items()}
        types = {name: pa.string() if name == "label" else pa.float64() for name in known.values()}
        names = [known.get(index, str(index)) for index in range(self._header.width)]
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(self._text.encode()),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
                pyarrow.csv.ParseOptions(delimiter=self._header.separator),
                pyarrow.csv.ConvertOptions(
                    column_types=types, include_columns=list(types), null_values=_EMPTY
                ),
            )
        except pa.ArrowInvalid:
            return None
        is_tidy = len(table) == self.line_count and not table["time"].null_count
        return table if is_tidy else None

    @cached_property
    def _rows(self) -> tuple[list[str], list[int]]:
        """All cells in one list, and the line of each row."""
        columns, width = self._header.columns, self._header.width
        needed = 1 + max(index for name, index in columns.items() if name != "label")
        reader = csv.reader(
            StringIO(self._text),
            delimiter=self._header.separator,
            skipinitialspace=True,
            strict=True,
        )
        cells, lines, line = [], [], self._first_line
        try:
            for row in reader:
                if any(map(str.strip, row)) and not _is_comment(row, needed):
                    if len(row) != width and (len(row) < needed or "".join(row[width:]).strip()):
                        raise csv.Error(f"{len(row)} cells under {width} columns")
                    cells += row if len(row) == width else (row + [""] * width)[:width]
                    lines.append(line)
                line = self._first_line + reader.line_num
        except csv.Error as error:
            raise InputError(f"{self._path}, line {line}: not valid CSV: {error}") from error
        return cells, lines

    def _texts(self, name: str) -> list[str]:
        return self._rows[0][self._header.columns[name] :: self._header.width]

    def _untidy_numbers(self, name: str) -> Any:
        texts = pc.utf8_trim_whitespace(pa.array(self._texts(name), pa.string()))
        commas = np.asarray(pc.match_substring(texts, ","))
        if commas.any() and self._has_decimal_points():
            self.refuse(commas, name, "has a comma, while other numbers have a decimal point")
        texts = pc.if_else(pc.is_in(texts, pa.array(_EMPTY)), "nan", texts)
        texts = pc.replace_substring(pc.replace_substring(texts, ",", "."), "\N{MINUS SIGN}", "-")
        try:
            return texts.cast(pa.float64())
        except pa.ArrowInvalid as error:
            valid = np.asarray(pc.match_substring_regex(texts, _NUMBER))
            self.refuse(~valid, name, "is not a number")
            raise InputError(f"{self._path}: {name}: {error}") from error

    def _has_decimal_points(self) -> bool:
        row = self._rows[0]
        return any("." in row[i] for name, i in self._header.columns.items() if name != "label")


def _is_comment(row: list[str], needed: int) -> bool:
    # A full row is data even if it starts with this sign, as "#1" and a spreadsheet's "#REF!" do.
    return row[0].startswith("#") and (len(row) < needed or not "".join(row[1:]).strip())
