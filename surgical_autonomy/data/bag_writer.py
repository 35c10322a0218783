"""Writing a standard rosbag2 folder that stays readable if the writer dies."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from mcap.writer import Writer

from surgical_autonomy.data.typestore import typestore
from surgical_autonomy.task.errors import InputError

ROSBAG2_VERSION = 9
FLUSHES_A_FILE = 1200
"""A file's index stays in memory until the file ends, so a long recording is split."""
_FOREVER = {"sec": 9223372036, "nsec": 854775807}


@dataclass
class _Topic:
    definition: str
    extras: dict[str, str]
    metadata: dict[str, Any]
    count: int = 0


class _Part:
    """One MCAP file of a bag."""

    def __init__(self, path: Path) -> None:
        self.path, self.file = path, path.open("xb")
        self.writer = Writer(self.file)
        self.channels: dict[str, int] = {}
        self._schemas: dict[str, int] = {}
        self.first, self.last, self.count, self.flushes = 2**63 - 1, 0, 0, 0

    def register(self, name: str, topic: _Topic) -> None:
        msgtype = topic.metadata["type"]
        if msgtype not in self._schemas:
            definition = topic.definition.encode()
            self._schemas[msgtype] = self.writer.register_schema(msgtype, "ros2msg", definition)
        schema = self._schemas[msgtype]
        self.channels[name] = self.writer.register_channel(name, "cdr", schema, topic.extras)


class BagWriter:
    """Writes MCAP files and their `metadata.yaml`, from one thread at a time.

    All that came before the last `flush` survives `kill -9` and a full disk. Once a write has
    raised `OSError`, later ones raise it too, and `close` leaves the file as it is.
    """

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        if self.folder.exists() and (not self.folder.is_dir() or any(self.folder.iterdir())):
            raise InputError(f"{self.folder}: exists already, and a recording never overwrites")
        self.folder.mkdir(parents=True, exist_ok=True)
        self._topics: dict[str, _Topic] = {}
        self._finished: list[tuple[str, int, int, int]] = []
        """The name, first time, last time and count of each earlier file."""
        self._failure: OSError | None = None
        self._begin_part()

    @property
    def path(self) -> Path:
        """The file that is being written."""
        return self._part.path

    def __enter__(self) -> "BagWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add_topic(
        self, name: str, msgtype: str, definition: str | None = None, latched: bool = False
    ) -> None:
        """Declare a topic. `definition` is `.msg` text, followed by that of the types it uses."""
        if name in self._topics:
            raise InputError(f"{name}: this topic is in the recording already")
        type_hash = ""
        if definition is None:
            if msgtype not in typestore().types:
                raise InputError(f"{name}: no definition of its type, {msgtype}, is known")
            definition, _ = typestore().generate_msgdef(msgtype, ros_version=2)
            type_hash = typestore().hash_rihs01(msgtype)
        profiles = [_qos(latched)]
        extras = {"offered_qos_profiles": _as_yaml(profiles), "topic_type_hash": type_hash}
        metadata = {
            "name": name,
            "type": msgtype,
            "serialization_format": "cdr",
            "offered_qos_profiles": profiles,
            "type_description_hash": type_hash,
        }
        self._topics[name] = _Topic(definition, extras, metadata)
        self._attempt(self._part.register, name, self._topics[name])

    def write(self, topic: str, nanoseconds: int, cdr_bytes: bytes | memoryview) -> None:
        if not 0 <= nanoseconds < 2**63:
            raise ValueError(f"{topic}: a bag cannot hold the time {nanoseconds} ns")
        if self._part.flushes >= FLUSHES_A_FILE and self._part.count:
            self._attempt(self._finish_part)
            self._attempt(self._begin_part)
        part = self._part
        channel = part.channels[topic]
        self._attempt(part.writer.add_message, channel, nanoseconds, cdr_bytes, nanoseconds)
        self._topics[topic].count += 1
        part.count += 1
        part.first, part.last = min(part.first, nanoseconds), max(part.last, nanoseconds)

    def flush(self) -> None:
        """Hand all that was written to the operating system. It does not wait for the disk."""
        self._attempt(self._part.writer.flush)
        self._part.flushes += 1

    def close(self) -> None:
        """Write the index and `metadata.yaml`. Closing again does nothing."""
        try:
            if not self._part.file.closed and self._failure is None:
                self._attempt(self._finish)
        finally:
            # After a failure the buffer holds bytes that the disk has refused once already.
            with suppress(OSError):
                self._part.file.close()

    def _attempt(self, call: Callable[..., Any], *arguments: object) -> Any:
        if self._failure is None:
            try:
                return call(*arguments)
            except OSError as error:
                self._failure = OSError(error.errno, error.strerror, str(self.path))
        raise self._failure

    def _begin_part(self) -> None:
        self._part = _Part(self.folder / f"{self.folder.resolve().name}_{len(self._finished)}.mcap")
        self._attempt(self._part.writer.start, "ros2")
        for name, topic in self._topics.items():
            self._part.register(name, topic)
        self.flush()

    def _finish_part(self) -> None:
        part = self._part
        self.flush()
        self._finished.append((part.path.name, part.first, part.last, part.count))
        described = {"serialized_metadata": _as_yaml(self._information())}
        part.writer.add_metadata("rosbag2", described)
        part.writer.finish()  # type: ignore[no-untyped-call]
        part.file.close()

    def _finish(self) -> None:
        self._finish_part()
        # Only now, since a live recorder cannot wait for the disk.
        for name, *_ in self._finished:
            with (self.folder / name).open("rb") as file:
                os.fsync(file.fileno())
        partial = self.folder / "metadata.yaml.partial"
        partial.write_text(_as_yaml({"rosbag2_bagfile_information": self._information()}), "utf-8")
        partial.replace(self.folder / "metadata.yaml")

    def _information(self) -> dict[str, Any]:
        names, firsts, lasts, counts = zip(*self._finished, strict=True)
        return {
            "version": ROSBAG2_VERSION,
            "storage_identifier": "mcap",
            **_extent(min(firsts), max(lasts), sum(counts)),
            "topics_with_message_count": [
                {"topic_metadata": topic.metadata, "message_count": topic.count}
                for topic in self._topics.values()
            ],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": list(names),
            "files": [{"path": name, **_extent(*span)} for name, *span in self._finished],
            "custom_data": None,
            "ros_distro": "jazzy",
        }


def _extent(first: int, last: int, count: int) -> dict[str, Any]:
    first = min(first, last)
    return {
        "starting_time": {"nanoseconds_since_epoch": int(first)},
        "duration": {"nanoseconds": int(last - first)},
        "message_count": count,
    }


def _qos(latched: bool) -> dict[str, Any]:
    return {
        "history": "keep_last",
        "depth": 1 if latched else 100,
        "reliability": "reliable",
        "durability": "transient_local" if latched else "volatile",
        "deadline": _FOREVER,
        "lifespan": _FOREVER,
        "liveliness": "automatic",
        "liveliness_lease_duration": _FOREVER,
        "avoid_ros_namespace_conventions": False,
    }


class _PlainDumper(yaml.SafeDumper):
    def ignore_aliases(self, _data: object) -> bool:
        return True


def _as_yaml(value: object) -> str:
    return yaml.dump(value, Dumper=_PlainDumper, sort_keys=False)
