"""AMBF's point cloud as a depth image. Its camera looks along -x, with y right and z up."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.messages.channel import Build, Channel, header, time_of
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.values import Intrinsics

_FLOAT32 = 7
_FIELDS = ("x", "y", "z", "rgb")


def cloud_channel(topic: str, lens: Intrinsics) -> Channel[tuple[float, NDArray[Any]]]:
    return Channel(
        topic,
        "sensor_msgs/msg/PointCloud2",
        lambda build, depth: _fields(build, *depth, lens),
        lambda message: (time_of(message), _depth_image(message, lens)),
    )


def _depth_image(message: Any, lens: Intrinsics) -> NDArray[np.float32]:
    """Projecting each point avoids relying on the order of the rows."""
    offsets = {each.name: each.offset for each in message.fields if each.datatype == _FLOAT32}
    count, step = message.width * message.height, message.point_step
    if not all(offsets.get(axis, step) + 4 <= step for axis in "xyz"):
        raise InputError("the cloud needs the fields x, y and z, as 32-bit floats")
    if count != lens.width * lens.height or len(message.data) != count * step:
        size = f"{lens.width}x{lens.height}"
        raise InputError(f"the cloud has {count} points, but the profile's camera.cloud is {size}")
    kind = ">f4" if message.is_bigendian else "<f4"
    x, y, z = (np.ndarray(count, kind, message.data, offsets[axis], (step,)) for axis in "xyz")
    with np.errstate(all="ignore"):
        columns, rows = np.rint(lens.cx - lens.fx * y / x), np.rint(lens.cy + lens.fy * z / x)
        seen = (
            (x < 0) & (columns >= 0) & (columns < lens.width) & (rows >= 0) & (rows < lens.height)
        )
    depth = np.zeros((lens.height, lens.width), np.float32)
    depth[rows[seen].astype(np.intp), columns[seen].astype(np.intp)] = -x[seen]
    return depth


def _fields(build: Build, time: float, depth: NDArray[Any], lens: Intrinsics) -> dict[str, Any]:
    metres = depth * np.float32(0.001 if depth.dtype == np.uint16 else 1)
    points = np.zeros((*depth.shape, len(_FIELDS)), np.float32)
    points[..., 0] = -metres
    points[..., 1] = metres * ((np.arange(lens.width, dtype="f4") - lens.cx) / lens.fx)
    points[..., 2] = metres * ((lens.cy - np.arange(lens.height, dtype="f4")) / lens.fy)[:, None]
    return {
        "header": header(build, time, "cameraL"),
        "height": 1,
        "width": depth.size,
        "fields": [
            build("sensor_msgs/msg/PointField", name=name, offset=4 * i, datatype=_FLOAT32, count=1)
            for i, name in enumerate(_FIELDS)
        ],
        "is_bigendian": False,
        "point_step": points[0, 0].nbytes,
        "row_step": points.nbytes,
        # The rows are in OpenGL's order, from the bottom up.
        "data": points[::-1].ravel().view(np.uint8),
        "is_dense": False,
    }
