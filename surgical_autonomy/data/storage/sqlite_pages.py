"""The rows in the pages of a cut-off SQLite file (sqlite.org/fileformat2.html).

SQLite itself cannot reach a row once a page above it in the tree is gone, and it reads the
missing part of a page as zeros.
"""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Row = tuple[Any, ...]
_HEADER = struct.Struct(">16xH2xB7xI68x")
_TABLE_LEAF = b"\x0d"
_NUMBER_SIZES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0)


class Pages:
    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            header = file.read(_HEADER.size).ljust(_HEADER.size, b"\0")
        size, reserved, count = _HEADER.unpack(header)
        self._page_size: int = 65536 if size == 1 else max(size, 512)
        self._usable: int = self._page_size - reserved
        self._size = path.stat().st_size
        promised = max(count, 1) * self._page_size
        self.bytes_missing: int = max(promised - self._size, -self._size % self._page_size)

    def __enter__(self) -> "Pages":
        self._file = self._path.open("rb")
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def leaves(self) -> Iterator[int]:
        """The numbers of the pages that hold rows."""
        numbers = range(2, self._size // self._page_size + 2)
        return (number for number in numbers if self._page(number).startswith(_TABLE_LEAF))

    def rows(self, number: int) -> Iterator[Row]:
        """The whole rows of a page, each with its id in place of its first column."""
        page = self._page(number)
        for cell in range(int.from_bytes(page[3:5], "big")):
            try:
                yield self._row(page, struct.unpack_from(">H", page, 8 + 2 * cell)[0])
            except (IndexError, EOFError, struct.error):
                continue

    def _page(self, number: int) -> bytes:
        self._file.seek((number - 1) * self._page_size)
        return self._file.read(self._usable)

    def _row(self, page: bytes, position: int) -> Row:
        size, position = _varint(page, position)
        row_id, position = _varint(page, position)
        record = self._record(page, position, size)
        header_end, position = _varint(record, 0)
        values: list[object] = []
        start = header_end
        while position < header_end:
            kind, position = _varint(record, position)
            end = start + (_NUMBER_SIZES[kind] if kind < 12 else (kind - 12) // 2)
            content, start = record[start:end], end
            if kind >= 12:
                values.append(content.decode(errors="replace") if kind % 2 else content)
            elif 1 <= kind <= 6:
                values.append(int.from_bytes(content, "big", signed=True))
            else:
                values.append({8: 0, 9: 1}.get(kind))
        return row_id, *values[1:]

    def _record(self, page: bytes, start: int, size: int) -> bytes:
        """A row's bytes, which go on in a chain of other pages if they are many."""
        most, least = self._usable - 35, (self._usable - 12) * 32 // 255 - 23
        local = size if size <= most else least + (size - least) % (self._usable - 4)
        local = least if local > most else local
        record = bytearray(page[start : start + local])
        link = page[start + local : start + local + 4]
        while len(record) < size <= self._size and len(link) == 4 and any(link):
            page = self._page(int.from_bytes(link, "big"))
            record += page[4:]
            link = page[:4] if len(page) == self._usable else b""
        if len(record) < size:
            raise EOFError
        return bytes(record[:size])


def _varint(data: bytes, position: int) -> tuple[int, int]:
    value = 0
    for index in range(position, position + 8):
        value = value << 7 | data[index] & 0x7F
        if data[index] < 0x80:
            return value, index + 1
    return value << 8 | data[position + 8], position + 9
