"""The SQLite files of rosbag2."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from surgical_autonomy.data.storage.records import (
    BATCH_BYTES,
    Batch,
    StorageFile,
    Topic,
    full_type_name,
)
from surgical_autonomy.data.storage.sqlite_pages import Pages, Row
from surgical_autonomy.task.errors import InputError

MAGIC = b"SQLite format 3\0"


class SqliteFile(StorageFile):
    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path, name)
        with self._connect() as database:
            listed = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            tables = {table for (table,) in listed}
            if not tables >= {"topics", "messages"}:
                raise InputError(f"{name}: an SQLite database, but not a bag")
            topics = database.execute("SELECT id, name, type, serialization_format FROM topics")
            definitions = "SELECT id, topic_type, encoding, encoded_message_definition FROM "
            stored = "message_definitions" in tables
            self.topics = _topics(
                topics, database.execute(definitions + "message_definitions") if stored else ()
            )
            (self.messages_found,) = database.execute("SELECT count(*) FROM messages").fetchone()

    def batches(self, channels: Collection[int]) -> Iterator[Batch]:
        query = (
            "SELECT topic_id, timestamp, data FROM messages WHERE typeof(data) = 'blob' AND"
            f" typeof(timestamp) = 'integer' AND topic_id IN ({','.join('?' * len(channels))})"
            " ORDER BY id"
        )
        with self._connect() as database:
            yield from _in_batches(database.execute(query, list(channels)))

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        # Immutable, so that SQLite neither changes the file nor puts others beside it.
        address = f"{self.path.resolve().as_uri()}?mode=ro&immutable=1"
        try:
            with closing(sqlite3.connect(address, uri=True)) as database:
                yield database
        except sqlite3.Error as error:
            raise InputError(f"{self.name}: {error}") from error


class CutSqliteFile(StorageFile):
    """A database that lacks its last pages. Its rows are told apart by their columns."""

    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path, name)
        self.lose(Pages(path).bytes_missing)
        self._message_pages = []
        others: list[Row] = []
        with Pages(path) as pages:
            for page in pages.leaves():
                first = next(pages.rows(page), None)
                if first and _has_types(first, int, int, int, bytes):
                    self._message_pages.append((first[0], page))
                else:
                    others += (r for r in pages.rows(page) if _has_types(r, int, str, str, str))
        self.topics = _topics(
            (row[:4] for row in others if row[3] == "cdr"), (row[:4] for row in others)
        )

    def batches(self, channels: Collection[int]) -> Iterator[Batch]:  # noqa: ARG002
        return _in_batches(self._messages())

    def _messages(self) -> Iterator[tuple[int, int, bytes]]:
        self.messages_found = last_id = 0
        with Pages(self.path) as pages:
            for _, page in sorted(self._message_pages):
                for row in pages.rows(page):
                    if row[0] > last_id and _has_types(row, int, int, int, bytes):
                        last_id = row[0]
                        self.messages_found += 1
                        yield row[1], row[2], row[3]


def open_sqlite(path: Path, name: str) -> StorageFile:
    return (CutSqliteFile if Pages(path).bytes_missing else SqliteFile)(path, name)


def _has_types(row: Row, *types: type) -> bool:
    return tuple(map(type, row[: len(types)])) == types


def _topics(topics: Iterable[Row], definitions: Iterable[Row]) -> dict[int, Topic]:
    texts = {msgtype: text for _, msgtype, encoding, text in definitions if encoding == "ros2msg"}
    return {
        channel: Topic(name, full_type_name(msgtype), encoding, texts.get(msgtype, ""))
        for channel, name, msgtype, encoding in topics
    }


def _in_batches(messages: Iterable[Any]) -> Iterator[Batch]:
    pending, size = [], 0
    for message in messages:
        pending.append(message)
        size += len(message[2]) + 100
        if size > BATCH_BYTES:
            yield Batch.of(pending)
            pending, size = [], 0
    if pending:
        yield Batch.of(pending)
