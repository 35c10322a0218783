"""The 14 signals of DiPietro and Hager (2018): each tool's velocity, spin and jaw angle."""

import numpy as np

from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.geometry import Array

POSE = ("x", "y", "z", "qx", "qy", "qz", "qw")
TWIST = ("vx", "vy", "vz", "wx", "wy", "wz")
SIGNALS = tuple(f"{arm}_{name}" for arm in ARMS for name in (*TWIST, "jaw"))


def twists(time: Array, poses: Array) -> Array:
    """The mean velocity (m/s) and angular velocity (rad/s) from each pose to the next.

    `poses` has the columns of `POSE`, with quaternions of either sign. The result has those of
    `TWIST` and one row fewer, along the axes of the frame that the poses are given in.
    """
    # Written out because SciPy's rotations take longer to import than this takes on an hour.
    ax, ay, az, aw = poses[:-1, 3:].T
    bx, by, bz, bw = poses[1:, 3:].T
    axis = np.array(
        [
            aw * bx - bw * ax + ay * bz - az * by,
            aw * by - bw * ay + az * bx - ax * bz,
            aw * bz - bw * az + ax * by - ay * bx,
        ]
    )
    cosine = ax * bx + ay * by + az * bz + aw * bw
    sine = np.sqrt((axis * axis).sum(axis=0))
    angle = np.copysign(2 * np.arctan2(sine, np.abs(cosine)), cosine)
    turn = axis * (angle / np.maximum(sine, 1e-30))
    return np.asarray((np.vstack([np.diff(poses[:, :3].T), turn]) / np.diff(time)).T)


def gap_limit(period: float) -> float:
    """The longest silence that is not a gap, in seconds, for samples usually `period` apart."""
    return min(max(3 * period, 0.15), 1.5)
