"""How ADF writes vectors and poses."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from surgical_autonomy.task.geometry import Pose


def xyz(values: Iterable[float], keys: str = "xyz") -> dict[str, float]:
    return {key: round(float(value), 9) for key, value in zip(keys, values, strict=True)}


def location(position: Iterable[float], rpy: Iterable[float] = (0, 0, 0)) -> dict[str, Any]:
    return {"position": xyz(position), "orientation": xyz(rpy, "rpy")}


def location_of(pose: Pose) -> dict[str, Any]:
    return location(pose.position, Rotation.from_matrix(pose.rotation).as_euler("xyz"))


def pose_of(place: dict[str, Any]) -> Pose:
    position = np.array([place["position"][key] for key in "xyz"], float)
    angles = [float(place["orientation"][key]) for key in "rpy"]
    return Pose(position, Rotation.from_euler("xyz", angles).as_matrix())
