"""Decoding thousands of pose or jaw messages at once, straight from their bytes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.data.storage.records import Batch, Integers, Topic, gather
from surgical_autonomy.task.geometry import Array

POSE_STAMPED = "geometry_msgs/msg/PoseStamped"
TRANSFORM_STAMPED = "geometry_msgs/msg/TransformStamped"
JOINT_STATE = "sensor_msgs/msg/JointState"
_MAX_JAW_NAMES = 16


def stamps_and_values(topic: Topic, batch: Batch) -> tuple[Integers, Array]:
    """Each message's stamp, and its pose or first joint position: NaN if it is malformed."""
    fields = _Fields(batch, is_cdr=topic.encoding == "cdr")
    stamps = fields.take("i4")[:, 0].astype(np.int64) * 10**9
    stamps += fields.take("u4")[:, 0]
    fields.skip_string()
    if topic.msgtype == JOINT_STATE:
        names = fields.take("u4")[:, 0]
        fields.valid &= names <= _MAX_JAW_NAMES
        for index in range(names[fields.valid].max(initial=0)):
            fields.skip_string(where=index < names)
        positions = fields.take("u4")[:, 0]
        values = fields.take("f8")
        fields.valid &= positions > 0
    else:
        if topic.msgtype == TRANSFORM_STAMPED:
            fields.skip_string()
        values = fields.take("f8", 7)
        # CDR may pad a message to a multiple of four bytes.
        fields.valid &= batch.ends - fields.position < 4
    values[~fields.valid] = np.nan
    return stamps, values


class _Fields:
    """A cursor in each message of a batch."""

    def __init__(self, batch: Batch, is_cdr: bool) -> None:
        self._data, self._ends, self._is_cdr = batch.data.ljust(64), batch.ends, is_cdr
        # CDR starts with its byte order, and a ROS 1 header with a sequence number.
        self.position = self._origin = batch.starts + 4
        self.valid = self.position <= batch.ends
        self._big_endian = np.zeros(len(batch), bool)
        if is_cdr:
            order = gather(self._data, np.where(self.valid, batch.starts, 0), ">u2")
            self.valid &= order <= 1
            self._big_endian = order == 0

    def take(self, kind: str, count: int = 1) -> NDArray[Any]:
        size = np.dtype(kind).itemsize
        start = self.position + ((self._origin - self.position) % size if self._is_cdr else 0)
        self.position = start + size * count
        self.valid &= self.position <= self._ends
        values = gather(self._data, np.where(self.valid, start, 0), f"({count},)<{kind}")
        if self._big_endian.any():
            values[self._big_endian] = values[self._big_endian].byteswap()
        return values

    def skip_string(self, where: NDArray[np.bool_] | bool = True) -> None:
        before = self.position
        length = self.take("u4")[:, 0]
        self.position = np.where(where, self.position + length, before)
