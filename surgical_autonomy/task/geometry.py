"""Rigid poses. A transform is named `a_from_b`: it maps coordinates in b to coordinates in a."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.floating[Any]]
UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True, eq=False)
class Pose:
    """A position in metres and a rotation matrix."""

    position: Array
    rotation: Array

    @classmethod
    def from_quaternion(cls, position: ArrayLike, xyzw: ArrayLike) -> "Pose":
        """The quaternion need not be of length 1. SciPy's conversion is too slow for a stream."""
        x, y, z, w = (math.sqrt(2) * unit(np.asarray(xyzw, float))).tolist()
        rotation = [
            (1 - y * y - z * z, x * y - z * w, x * z + y * w),
            (x * y + z * w, 1 - x * x - z * z, y * z - x * w),
            (x * z - y * w, y * z + x * w, 1 - x * x - y * y),
        ]
        return cls(np.array(position, dtype=float), np.array(rotation))

    def quaternion(self) -> Array:
        """The rotation as x, y, z, w. SciPy's conversion would cost most of a message's time."""
        (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = self.rotation.tolist()
        # Each row is the quaternion times one of its parts; the largest is the most accurate.
        rows = [
            (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
            (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
            (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
            (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
        ]
        return unit(np.array(rows[max(range(4), key=lambda index: rows[index][index])]))

    def __matmul__(self, other: "Pose") -> "Pose":
        return Pose(self.rotation @ other.position + self.position, self.rotation @ other.rotation)

    def inverse(self) -> "Pose":
        return Pose(-self.rotation.T @ self.position, self.rotation.T)

    def apply(self, points: Array) -> Array:
        """Transform one point, or one in each row."""
        return points @ self.rotation.T + self.position


def length(vector: Array) -> float:
    return math.hypot(*vector.tolist())


def unit(vector: Array) -> Array:
    return vector / length(vector)


def cross(a: Array, b: Array) -> Array:
    """The cross product of two vectors; `numpy.cross` is too slow for a 100 Hz loop."""
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])


def frame_with_z(z_axis: Array) -> Array:
    """A rotation whose third column is the given unit vector."""
    x_axis = unit(cross(np.eye(3)[1 if abs(z_axis[1]) < 0.9 else 0], z_axis))
    return np.column_stack([x_axis, cross(z_axis, x_axis), z_axis])


def distance_to_circle(points: Array, circle: Pose, radius: float) -> Array:
    """How far points are from a circle that lies in the xy plane of `circle`."""
    local = (points - circle.position) @ circle.rotation
    return np.asarray(np.hypot(np.hypot(local[..., 0], local[..., 1]) - radius, local[..., 2]))


def is_threaded(ring: Pose, radius: float, peg_top: Array, slack: float = 0.0) -> bool:
    """Whether an upright peg, made taller by `slack`, passes through a ring of that radius."""
    normal = ring.rotation[:, 2]
    if abs(normal[2]) < 0.1:
        return False
    depth = float((peg_top - ring.position) @ normal / normal[2])
    return depth > -slack and length(peg_top - depth * UP - ring.position) < radius


def unit_circle(count: int) -> Array:
    """Evenly spaced points on the unit circle in the xy plane."""
    angles = np.linspace(0, math.tau, count, endpoint=False)
    return np.column_stack([np.cos(angles), np.sin(angles), np.zeros(count)])
