"""ROS 1 bags, read front to back so that neither an index nor an end is needed."""

import struct
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from surgical_autonomy.data.storage.records import (
    MAX_RECORD_BYTES,
    Batch,
    StorageFile,
    Topic,
    full_type_name,
    gather,
)
from surgical_autonomy.task.errors import InputError

MAGIC = b"#ROSBAG V2.0\n"
_BAG_HEADER, _CHUNK, _CHUNK_INFO, _CONNECTION = b"\x03", b"\x05", b"\x06", b"\x07"
_LENGTH = struct.Struct("<I")
# The fields of a message's header, each after its length. Writers differ in their order.
_TIME_FIELD, _CONNECTION_FIELD = b"\x0d\0\0\0time=", b"\x09\0\0\0conn="

Fields = dict[bytes, bytes]


class Ros1File(StorageFile):
    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path, name)
        self._size = path.stat().st_size
        self._index_start = 0
        if not self._read_index():
            for _ in self.batches(()):
                pass

    def batches(self, channels: Collection[int]) -> Iterator[Batch]:  # noqa: ARG002
        self.messages_found = self.bytes_lost = 0
        with self.path.open("rb") as file:
            for header, length in self._records(file, len(MAGIC)):
                if header.get(b"op") == _CHUNK:
                    batch = self._read_chunk(file, header, length)
                    self.messages_found += len(batch)
                    yield batch
        if not 0 < self._index_start <= self._size:
            self.lose(0)

    def _read_index(self) -> bool:
        """Take the topics and the number of messages from the end of a finished bag."""
        with self.path.open("rb") as file:
            bag, _ = next(self._records(file, len(MAGIC)), ({}, 0))
            if bag.get(b"encryptor"):
                raise InputError(f"{self.name}: encrypted; run `rosbag decrypt` on a copy first")
            self._index_start = _number(bag, b"index_pos")
            if bag.get(b"op") != _BAG_HEADER or not 0 < self._index_start < self._size:
                return False
            counts = []
            for header, length in self._records(file, self._index_start):
                data = self.read(file, length)
                if len(data) == length and header.get(b"op") == _CONNECTION:
                    self._note_connection(header, data)
                elif len(data) == length and header.get(b"op") == _CHUNK_INFO:
                    counts.append(int(np.frombuffer(data, "<u4", length // 4)[1::2].sum()))
        if len(counts) == _number(bag, b"chunk_count"):
            self.messages_expected = sum(counts)
        return len(self.topics) == _number(bag, b"conn_count")

    def _records(self, file: BinaryIO, position: int) -> Iterator[tuple[Fields, int]]:
        """Each record's header and the length of its data, with the file placed at that data."""
        while position < self._size:
            file.seek(position)
            header_length = int.from_bytes(file.read(4), "little")
            start = position + 8 + header_length
            if header_length == 0 or start > self._size:
                self.lose(self._size - position)
                return
            header = _fields(self.read(file, header_length))
            length = int.from_bytes(file.read(4), "little")
            if header.get(b"op") == _CHUNK and length == 0 == self._index_start:
                # The recorder died before it could go back and fill in the lengths.
                length = self._size - start
            yield header, length
            position = start + length

    def _read_chunk(self, file: BinaryIO, header: Fields, length: int) -> Batch:
        stored = self.read(file, length)
        compression = header.get(b"compression", b"").decode("latin-1")
        data = self.decompress(stored, compression, _number(header, b"size") or MAX_RECORD_BYTES)
        batch, end = self._parse(data)
        if end < len(data) or len(data) < _number(header, b"size") or not data:
            self.lose(len(data) - end if data else len(stored))
        return batch

    def _parse(self, data: bytes) -> tuple[Batch, int]:
        """The messages in a chunk, and where its last whole record ends."""
        found: list[int] = []
        position, size = 0, len(data)
        unpack, find = _LENGTH.unpack_from, data.find
        while position + 8 <= size:
            start = position + 8 + unpack(data, position)[0]
            if start > size or (end := start + unpack(data, start - 4)[0]) > size:
                break
            time = find(_TIME_FIELD, position, start - 12)
            connection = find(_CONNECTION_FIELD, position, start - 8)
            if connection < 0:
                break
            if time < 0:
                self._note_connection(_fields(data[position + 4 : start - 4]), data[start:end])
            else:
                found += connection, time, start, end
            position = end
        connections, times, starts, ends = np.array(found, np.int64).reshape(-1, 4).T
        stamps = gather(data, times + len(_TIME_FIELD), "(2,)<u4").astype(np.int64)
        channels = gather(data, connections + len(_CONNECTION_FIELD), "<u4").astype(np.int64)
        return Batch(data, channels, stamps[:, 0] * 10**9 + stamps[:, 1], starts, ends), position

    def _note_connection(self, header: Fields, data: bytes) -> None:
        about = _fields(data) | header
        name, msgtype, definition = (
            about.get(key, b"").decode(errors="replace")
            for key in (b"topic", b"type", b"message_definition")
        )
        topic = Topic(name, full_type_name(msgtype), "ros1", definition)
        self.topics[_number(header, b"conn")] = topic


def _fields(data: bytes) -> Fields:
    fields, position = {}, 0
    while position + 4 < len(data):
        end = position + 4 + _LENGTH.unpack_from(data, position)[0]
        key, _, value = data[position + 4 : end].partition(b"=")
        fields[key] = value
        position = end
    return fields


def _number(fields: Fields, key: bytes) -> int:
    return int.from_bytes(fields.get(key, b""), "little")
