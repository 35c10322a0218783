"""What the readers of all bag formats share."""

import bz2
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import lz4.frame  # type: ignore[import-untyped]
import numpy as np
import zstandard
from numpy.typing import DTypeLike, NDArray

from surgical_autonomy.task.errors import InputError

MAX_RECORD_BYTES = 2**30
BATCH_BYTES = 4 * 2**20
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"

Integers = NDArray[np.int64]


class Topic(NamedTuple):
    name: str
    msgtype: str
    """In ROS 2 form, such as `geometry_msgs/msg/PoseStamped`."""
    encoding: str
    """`cdr` or `ros1`."""
    definition: str
    """The `.msg` text that the bag stores, or empty."""


@dataclass(frozen=True)
class Batch:
    """Consecutive messages: each has a channel and a log time, and lies in `data[start:end]`."""

    data: bytes
    channels: Integers
    nanoseconds: Integers
    starts: Integers
    ends: Integers

    @classmethod
    def of(cls, messages: Sequence[tuple[int, int, bytes]]) -> "Batch":
        channels, nanoseconds, payloads = zip(*messages, strict=True)
        sizes = np.fromiter(map(len, payloads), np.int64, len(payloads))
        ends = np.cumsum(sizes)
        return cls(
            b"".join(payloads), np.array(channels), np.array(nanoseconds), ends - sizes, ends
        )

    @classmethod
    def join(cls, batches: Sequence["Batch"]) -> "Batch":
        offsets = np.cumsum([0, *(len(batch.data) for batch in batches[:-1])])
        shift = np.repeat(offsets, [len(batch) for batch in batches])
        return cls(
            b"".join(batch.data for batch in batches),
            np.concatenate([batch.channels for batch in batches]),
            np.concatenate([batch.nanoseconds for batch in batches]),
            np.concatenate([batch.starts for batch in batches]) + shift,
            np.concatenate([batch.ends for batch in batches]) + shift,
        )

    def __len__(self) -> int:
        return len(self.starts)

    def only(self, channels: Collection[int]) -> "Batch":
        rows = (self.channels == np.array(list(channels))[:, None]).any(axis=0)
        columns = self.channels, self.nanoseconds, self.starts, self.ends
        return Batch(self.data, *(column[rows] for column in columns))

    def __iter__(self) -> Iterator[tuple[int, int, bytes]]:
        columns = self.channels, self.nanoseconds, self.starts, self.ends
        for channel, nanoseconds, start, end in zip(*(c.tolist() for c in columns), strict=True):
            yield channel, nanoseconds, self.data[start:end]


class StorageFile:
    """One file of a bag. The counts describe the last complete pass of `batches`."""

    def __init__(self, path: Path, name: str) -> None:
        self.path = path
        self.name = name
        """The file as the user knows it; `path` may be an unpacked copy."""
        self.topics: dict[int, Topic] = {}
        self.messages_found = 0
        self.messages_expected: int | None = None
        self.bytes_lost = 0
        self.intact = True

    def batches(self, channels: Collection[int]) -> Iterator[Batch]:
        """The messages in file order. Those of other channels may be among them."""
        raise NotImplementedError

    def read(self, file: BinaryIO, size: int) -> bytes:
        self.check_size(size)
        return file.read(size)

    def check_size(self, size: int) -> None:
        if size > MAX_RECORD_BYTES:
            raise InputError(f"{self.name}: a record exceeds the limit of 1 GiB, or is damaged")

    def decompress(self, data: bytes, compression: str, size: int) -> bytes:
        """Up to `size` bytes of a chunk: as many as a cut-off one gives, none of a damaged one."""
        self.check_size(size)
        try:
            if compression in ("", "none"):
                return data
            if compression == "zstd":
                reader = zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True)
                return reader.read(size)
            if compression == "lz4":
                return bytes(lz4.frame.LZ4FrameDecompressor().decompress(data, size))
            if compression == "bz2":
                return bz2.BZ2Decompressor().decompress(data, size)
        except (zstandard.ZstdError, RuntimeError, OSError):
            return b""
        raise InputError(f"{self.name}: unknown compression {compression[:20]!r}")

    def lose(self, size: int) -> None:
        self.intact = False
        self.bytes_lost += size


def gather(data: bytes, offsets: Integers, dtype: DTypeLike) -> NDArray[Any]:
    """The value of this type at each offset, aligned or not."""
    count = max(len(data) - np.dtype(dtype).itemsize + 1, 0)
    return np.ndarray((count,), dtype, data, strides=(1,))[offsets]


def full_type_name(name: str) -> str:
    package, _, rest = name.partition("/")
    return name if "/" in rest else f"{package}/msg/{rest}"
