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
_FOREVER = {"sec": 9223372036, "nsec": 854775807}


@dataclass
class _Channel:
    id: int
    metadata: dict[str, Any]
    count: int = 0


class BagWriter:
    """Writes one MCAP file and its `metadata.yaml`, from one thread at a time.

    All that came before the last `flush` survives `kill -9` and a full disk. Once a write has
    raised `OSError`, later ones raise it too, and `close` leaves the file as it is.
    """

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        if self.folder.exists() and (not self.folder.is_dir() or any(self.folder.iterdir())):
            raise InputError(f"{self.folder}: exists already, and a recording never overwrites")
        self.folder.mkdir(parents=True, exist_ok=True)
        self.path = self.folder / f"{self.folder.resolve().name}_0.mcap"
        self._file = self.path.open("xb")
        self._writer = Writer(self._file)
        self._schemas: dict[str, int] = {}
        self._channels: dict[str, _Channel] = {}
        self._first, self._last = 2**63 - 1, 0
        self._failure: OSError | None = None
        self._attempt(self._writer.start, "ros2")
        self.flush()

    def __enter__(self) -> "BagWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add_topic(
        self, name: str, msgtype: str, definition: str | None = None, latched: bool = False
    ) -> None:
        """Declare a topic. `definition` is `.msg` text, followed by that of the types it uses."""
        if name in self._channels:
            raise InputError(f"{name}: this topic is in the recording already")
        type_hash = ""
        if definition is None:
            if msgtype not in typestore().types:
                raise InputError(f"{name}: no definition of its type, {msgtype}, is known")
            definition, _ = typestore().generate_msgdef(msgtype, ros_version=2)
            type_hash = typestore().hash_rihs01(msgtype)
        if msgtype not in self._schemas:
            self._schemas[msgtype] = self._attempt(
                self._writer.register_schema, msgtype, "ros2msg", definition.encode()
            )
        profiles = [_qos(latched)]
        extras = {"offered_qos_profiles": _as_yaml(profiles), "topic_type_hash": type_hash}
        channel_id = self._attempt(
            self._writer.register_channel, name, "cdr", self._schemas[msgtype], extras
        )
        metadata = {
            "name": name,
            "type": msgtype,
            "serialization_format": "cdr",
            "offered_qos_profiles": profiles,
            "type_description_hash": type_hash,
        }
        self._channels[name] = _Channel(channel_id, metadata)

    def write(self, topic: str, nanoseconds: int, cdr_bytes: bytes | memoryview) -> None:
        if not 0 <= nanoseconds < 2**63:
            raise ValueError(f"{topic}: a bag cannot hold the time {nanoseconds} ns")
        channel = self._channels[topic]
        self._attempt(self._writer.add_message, channel.id, nanoseconds, cdr_bytes, nanoseconds)
        channel.count += 1
        self._first = min(self._first, nanoseconds)
        self._last = max(self._last, nanoseconds)

    def flush(self) -> None:
        """Hand all that was written to the operating system. It does not wait for the disk."""
        self._attempt(self._writer.flush)

    def close(self) -> None:
        """Write the index and `metadata.yaml`. Closing again does nothing."""
        try:
            if not self._file.closed and self._failure is None:
                self._attempt(self._finish)
        finally:
            # After a failure the buffer holds bytes that the disk has refused once already.
            with suppress(OSError):
                self._file.close()

    def _attempt(self, call: Callable[..., Any], *arguments: object) -> Any:
        if self._failure is None:
            try:
                return call(*arguments)
            except OSError as error:
                self._failure = OSError(error.errno, error.strerror, str(self.path))
        raise self._failure

    def _finish(self) -> None:
        information = self._information()
        self.flush()
        self._writer.add_metadata("rosbag2", {"serialized_metadata": _as_yaml(information)})
        self._writer.finish()  # type: ignore[no-untyped-call]
        self._file.flush()
        os.fsync(self._file.fileno())
        partial = self.folder / "metadata.yaml.partial"
        partial.write_text(_as_yaml({"rosbag2_bagfile_information": information}), "utf-8")
        partial.replace(self.folder / "metadata.yaml")

    def _information(self) -> dict[str, Any]:
        first = min(self._first, self._last)
        extent = {
            "starting_time": {"nanoseconds_since_epoch": int(first)},
            "duration": {"nanoseconds": int(self._last - first)},
            "message_count": sum(channel.count for channel in self._channels.values()),
        }
        return {
            "version": ROSBAG2_VERSION,
            "storage_identifier": "mcap",
            **extent,
            "topics_with_message_count": [
                {"topic_metadata": channel.metadata, "message_count": channel.count}
                for channel in self._channels.values()
            ],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self.path.name],
            "files": [{"path": self.path.name, **extent}],
            "custom_data": None,
            "ros_distro": "jazzy",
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
