"""MCAP files, read front to back so that neither an index nor an end is needed."""

import struct
import zlib
from collections.abc import Collection, Iterator
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import numpy as np
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Channel, Schema, Statistics

from surgical_autonomy.data.storage.records import (
    BATCH_BYTES,
    Batch,
    StorageFile,
    Topic,
    full_type_name,
    gather,
)

MAGIC = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")
_CHUNK = struct.Struct("<16xQII")
_FOOTER = struct.Struct("<BQQ12x8s")
# Offsets in a message record.
_CHANNEL, _LOG_TIME, _PAYLOAD = 9, 15, 31
_LOOSE_RECORDS = (Opcode.SCHEMA, Opcode.CHANNEL, Opcode.MESSAGE)


class McapFile(StorageFile):
    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path, name)
        self._size = path.stat().st_size
        self._schemas: dict[int, Schema] = {}
        self._read_summary()
        if not self.topics:
            for _ in self.batches(()):
                pass

    def batches(self, channels: Collection[int]) -> Iterator[Batch]:  # noqa: ARG002
        self.messages_found = self.bytes_lost = 0
        with self.path.open("rb") as file:
            for data in filter(None, self._runs_of_records(file)):
                batch, end = self._parse(data)
                if end < len(data):
                    self.lose(len(data) - end)
                self.messages_found += len(batch)
                yield batch

    def _read_summary(self) -> None:
        with self.path.open("rb") as file:
            file.seek(max(self._size - _FOOTER.size, 0))
            opcode, _, start, magic = _FOOTER.unpack(file.read().rjust(_FOOTER.size))
            if (opcode, magic) == (Opcode.FOOTER, MAGIC) and 0 < start < self._size:
                file.seek(start)
                summary = self.read(file, self._size - start)
                checksum = int.from_bytes(summary[-12:-8], "little")
                if checksum in (0, zlib.crc32(summary[:-12])):
                    self._parse(summary)

    def _runs_of_records(self, file: BinaryIO) -> Iterator[bytes]:
        """The contents of each chunk, and the records that lie outside chunks."""
        loose = bytearray()
        position = file.seek(len(MAGIC))
        while True:
            head = file.read(_RECORD.size)
            opcode, length = _RECORD.unpack(head) if len(head) == _RECORD.size else (0, 0)
            present = min(length, self._size - position - len(head))
            if opcode in (Opcode.DATA_END, Opcode.FOOTER):
                break
            if opcode == Opcode.CHUNK or len(loose) > BATCH_BYTES:
                yield bytes(loose)
                loose.clear()
            if opcode == Opcode.CHUNK:
                yield self._unpack(self.read(file, present), whole=present == length)
            elif opcode == 0 or present < length:
                self.lose(max(self._size - position, 0))
                break
            elif opcode in _LOOSE_RECORDS:
                loose += head + self.read(file, length)
            position = file.seek(position + len(head) + present)
        yield bytes(loose)

    def _unpack(self, chunk: bytes, whole: bool) -> bytes:
        data = b""
        if len(chunk) >= _CHUNK.size:
            size, checksum, name_length = _CHUNK.unpack_from(chunk)
            name_end = _CHUNK.size + name_length
            if len(chunk) > name_end + 8:
                length = int.from_bytes(chunk[name_end : name_end + 8], "little")
                compression = chunk[_CHUNK.size : name_end].decode("latin-1")
                data = self.decompress(chunk[name_end + 8 :][:length], compression, size)
            if whole and len(data) == size and checksum in (0, zlib.crc32(data)):
                return data
        if whole or not data:
            self.lose(len(chunk))
            return b""
        return data

    def _parse(self, data: bytes) -> tuple[Batch, int]:
        """The messages among some records, and where the last whole record ends."""
        found = []
        position, size = 0, len(data)
        unpack, message, last = _RECORD.unpack_from, int(Opcode.MESSAGE), size - _RECORD.size
        while position <= last:
            opcode, length = unpack(data, position)
            end = position + 9 + length
            if end > size:
                break
            if opcode == message and length >= 22:
                found.append(position)
            elif not self._note(opcode, data[position + 9 : end]):
                break
            position = end
        starts = np.array(found, np.int64)
        batch = Batch(
            data,
            gather(data, starts + _CHANNEL, "<u2").astype(np.int64),
            gather(data, starts + _LOG_TIME, "<i8"),
            starts + _PAYLOAD,
            starts + _RECORD.size + gather(data, starts + 1, "<i8"),
        )
        return batch, position

    def _note(self, opcode: int, content: bytes) -> bool:
        """Take in a record that is not a message. False if it is damaged."""
        stream = ReadDataStream(BytesIO(content))
        try:
            if opcode == Opcode.SCHEMA:
                schema = Schema.read(stream)
                self._schemas[schema.id] = schema
            elif opcode == Opcode.STATISTICS:
                self.messages_expected = Statistics.read(stream).message_count
            elif opcode == Opcode.CHANNEL:
                channel = Channel.read(stream)
                if known := self._schemas.get(channel.schema_id):
                    text = known.data.decode() if known.encoding in ("ros1msg", "ros2msg") else ""
                    self.topics[channel.id] = Topic(
                        channel.topic, full_type_name(known.name), channel.message_encoding, text
                    )
        except (McapError, struct.error, UnicodeDecodeError):
            return False
        return opcode not in (0, Opcode.MESSAGE)
