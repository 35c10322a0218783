"""Arrow arrays made from buffers: `pyarrow.array` first loads pandas, which doubles a short job."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def numbers(values: NDArray[Any]) -> Any:
    data = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, data])


def texts(values: Sequence[str | None]) -> Any:
    encoded = [(value or "").encode() for value in values]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    present = _bitmap(np.array([value is not None for value in values], bool))
    buffers = [present, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(values), buffers)


def categories(codes: NDArray[np.int32], names: Sequence[str]) -> Any:
    """The name that each code stands for, or null for -1."""
    buffers = [_bitmap(codes >= 0), pa.py_buffer(np.maximum(codes, 0))]
    indices = pa.Array.from_buffers(pa.int32(), len(codes), buffers)
    return pa.DictionaryArray.from_arrays(indices, texts(names))


def table(columns: Mapping[str, Any], schema: Any) -> Any:
    return pa.Table.from_arrays([columns[name] for name in schema.names], schema=schema)


def _bitmap(flags: NDArray[np.bool_]) -> Any:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))
