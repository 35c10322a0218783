"""Reading rosbag2 and ROS 1 bags, whole or cut off, without changing them."""

import re
import shutil
import sqlite3
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

import yaml
import zstandard

from surgical_autonomy.data.manifest import Loss
from surgical_autonomy.data.storage import mcap_file, ros1_file, sqlite_file
from surgical_autonomy.data.storage.records import (
    BATCH_BYTES,
    MAX_RECORD_BYTES,
    ZSTD_MAGIC,
    Batch,
    StorageFile,
    Topic,
)
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.execution_file import LABELS

_STORAGE_NAME = re.compile(r"(.*?)(_\d+)?\.(mcap|db3)(\.zstd)?")


class BagReader:
    """A rosbag2 folder, one of its MCAP or SQLite files, or a ROS 1 bag."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        if not self.path.exists():
            raise InputError(f"{self.path}: no such file or folder")
        paths = bag_files(self.path)
        if not paths:
            raise InputError(f"{self.path}: not a bag: it lacks the .mcap or .db3 files of one")
        with ExitStack() as self._cleanup:
            self._files = [self._open(file) for file in paths]
            self._cleanup = self._cleanup.pop_all()
        self.topics: dict[str, Topic] = {
            topic.name: topic for file in self._files for topic in file.topics.values()
        }

    def __enter__(self) -> "BagReader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._cleanup.close()

    def messages(self, topics: Collection[str] | None = None) -> Iterator[tuple[str, int, bytes]]:
        """Topic, log time in nanoseconds and raw bytes, in recorded order. None means all."""
        for channels, batch in self.batches(self.topics if topics is None else topics):
            for channel, nanoseconds, raw in batch:
                yield channels[channel].name, nanoseconds, raw

    def batches(self, topics: Collection[str]) -> Iterator[tuple[dict[int, Topic], Batch]]:
        """The same messages a few megabytes at a time, with the topic of each channel."""
        for file in self._files:
            channels = {key: topic for key, topic in file.topics.items() if topic.name in topics}
            pending, size = [], 0
            for batch in file.batches(channels):
                if len(chosen := batch.only(channels)):
                    pending.append(_uncompressed(file, chosen))
                    size += len(pending[-1].data)
                if size >= BATCH_BYTES:
                    yield channels, Batch.join(pending)
                    pending, size = [], 0
            if pending:
                yield channels, Batch.join(pending)

    def decode(self, topic: str, raw: bytes) -> Any:
        """A `rosbags` message object, by the bag's own definition if it stores one."""
        from surgical_autonomy.data.typestore import typestore, typestore_from

        _, msgtype, encoding, definition = self.topics[topic]
        try:
            store = typestore_from(msgtype, definition) if definition else typestore()
            deserialize = {"cdr": store.deserialize_cdr, "ros1": store.deserialize_ros1}
            return deserialize[encoding](raw, msgtype)
        except Exception as error:  # rosbags raises many kinds, some from generated code.
            cause = f"{error} is not defined" if isinstance(error, KeyError) else error
            raise InputError(f"{self.path}: cannot decode {topic}: {cause}") from error

    @property
    def loss(self) -> Loss | None:
        """None for an intact bag. Damage inside a file shows only once it has been read."""
        listed, expected = _promised(self.path)
        present = {Path(file.name).name.removesuffix(".zstd") for file in self._files}
        faulty = [file.name for file in self._files if not file.intact]
        faulty += [str(self.path / name) for name in listed if name not in present]
        if not faulty:
            return None
        counts = [f.messages_found if f.intact else f.messages_expected for f in self._files]
        if expected is None and None not in counts:
            expected = sum(filter(None, counts))
        found = sum(file.messages_found for file in self._files)
        missing = expected - found if expected is not None and expected >= found else None
        size = sum(file.bytes_lost for file in self._files)
        return Loss(files=tuple(faulty), bytes=size, messages=missing)

    def _open(self, path: Path) -> StorageFile:
        name, complete = str(path), True
        if _head(path).startswith(ZSTD_MAGIC):
            path, complete = _unpack(path, self._scratch())
        elif (journal := path.with_name(f"{path.name}-wal")).exists() and journal.stat().st_size:
            path = _with_journal(path, journal, self._scratch())
        head = _head(path)
        for magic, open_file in (
            (mcap_file.MAGIC, mcap_file.McapFile),
            (ros1_file.MAGIC, ros1_file.Ros1File),
            (sqlite_file.MAGIC, sqlite_file.open_sqlite),
        ):
            # The last file of a split bag may be cut off before its first bytes.
            if head.startswith(magic) or (self.path.is_dir() and magic.startswith(head)):
                file = open_file(path, name)
                file.intact &= complete
                return file
        raise InputError(f"{name}: not an MCAP, SQLite or ROS 1 bag, or cut off at its very start")

    def _scratch(self) -> Path:
        return Path(self._cleanup.enter_context(tempfile.TemporaryDirectory())) / "bag"


def bag_files(path: Path) -> list[Path]:
    """The storage files of a bag, in order. Empty for a folder that is not one bag."""
    if not path.is_dir():
        return [path]
    names = {file.name for file in path.iterdir() if not file.name.startswith(".")}
    names.discard(LABELS)
    # A recorder that dies while it compresses a file leaves both forms.
    names -= {f"{name}.zstd" for name in names}
    matches = [match for name in names if (match := _STORAGE_NAME.fullmatch(name))]
    is_split = len({m[1] for m in matches}) == 1 and any(m[2] == "_0" for m in matches)
    if not (is_split or "metadata.yaml" in names or len(names) == 1):
        return []
    return [path / name for name in sorted((match[0] for match in matches), key=natural_order)]


def natural_order(name: str) -> list[str]:
    """A sort key that puts `run_2` before `run_10`."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16)


def _promised(path: Path) -> tuple[list[str], int | None]:
    """The files and the number of messages in `metadata.yaml`, which a crash may have spoiled."""
    try:
        about = yaml.safe_load((path / "metadata.yaml").read_bytes())["rosbag2_bagfile_information"]
        names = [Path(name).name.removesuffix(".zstd") for name in about["relative_file_paths"]]
        return names, int(about["message_count"])
    except (OSError, yaml.YAMLError, KeyError, TypeError, ValueError):
        return [], None


def _unpack(path: Path, copy: Path) -> tuple[Path, bool]:
    """Decompress as much of a file as there is, and say whether that was all of it."""
    stream = zstandard.ZstdDecompressor().decompressobj(read_across_frames=False)
    with path.open("rb") as source, copy.open("wb") as target:
        try:
            # Small steps, since zstd can expand its input many thousand times.
            while not stream.eof and (block := source.read(4096)):
                target.write(stream.decompress(block))
        except zstandard.ZstdError as error:
            raise InputError(f"{path}: damaged: {error}") from error
    return copy, stream.eof


def _with_journal(path: Path, journal: Path, copy: Path) -> Path:
    """A copy of a database that includes the messages which a crash left in its journal."""
    shutil.copyfile(path, copy)
    shutil.copyfile(journal, f"{copy}-wal")
    with closing(sqlite3.connect(copy)) as database, suppress(sqlite3.DatabaseError):
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return copy


def _uncompressed(file: StorageFile, batch: Batch) -> Batch:
    """Undo rosbag2's compression of single messages. No CDR message starts as zstd does."""
    first = file.topics[int(batch.channels[0])]
    if first.encoding != "cdr" or not batch.data.startswith(ZSTD_MAGIC, int(batch.starts[0])):
        return batch
    decompressor = zstandard.ZstdDecompressor()
    messages, size = [], 0
    try:
        for channel, nanoseconds, raw in batch:
            file.check_size(size + zstandard.frame_content_size(raw))
            messages.append((channel, nanoseconds, decompressor.decompress(raw, MAX_RECORD_BYTES)))
            size += len(messages[-1][2])
    except zstandard.ZstdError as error:
        raise InputError(f"{file.name}: a compressed message is damaged: {error}") from error
    return Batch.of(messages)
