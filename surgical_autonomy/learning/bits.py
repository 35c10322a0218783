"""Sets of rules, slots or examples as the bits of an integer."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

_BLOCK = 512


def pack(truth: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(truth, bitorder="little").tobytes(), "little")


def ones(mask: int) -> list[int]:
    """The positions of the set bits."""
    positions: list[int] = np.flatnonzero(_unpack([mask], mask.bit_length())).tolist()
    return positions


def transpose(masks: Sequence[int], width: int) -> list[int]:
    """For each bit position, the set of the masks that have it."""
    packed = np.zeros((width, (len(masks) + 7) // 8), np.uint8)
    for start in range(0, len(masks), _BLOCK):
        columns = np.ascontiguousarray(_unpack(masks[start : start + _BLOCK], width).T)
        packed[:, start // 8 : (start + _BLOCK) // 8] = np.packbits(columns, 1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in packed]


def weight(by_penalty: Mapping[float, int], mask: int) -> float:
    """The summed penalties of a set, given the members that each penalty applies to."""
    total = 0.0
    for penalty, members in by_penalty.items():
        if hit := mask & members:
            total += penalty * hit.bit_count()
    return total


def _unpack(masks: Sequence[int], width: int) -> NDArray[np.bool_]:
    size = (width + 7) // 8
    rows = np.frombuffer(b"".join(mask.to_bytes(size, "little") for mask in masks), np.uint8)
    return np.unpackbits(rows.reshape(len(masks), size), 1, width, "little").view(bool)
