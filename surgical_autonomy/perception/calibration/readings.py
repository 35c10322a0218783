"""What an arm reported over a short time."""

from dataclasses import dataclass

import numpy as np

from surgical_autonomy.perception.calibration.cloud import UNMOVED
from surgical_autonomy.perception.calibration.pattern import displacement
from surgical_autonomy.task.geometry import Pose

_WORKSPACE = np.array([[0, 0, 0], [0.1, 0, -0.1], [0, 0.1, -0.1]])


@dataclass(frozen=True)
class ArmReading:
    base_from_tool: Pose
    jaw: float | None
    """None for an arm that does not report it."""
    wobble: float = 0.0
    frame: Pose | None = None
    """The base frame that is configured on a dVRK."""
    frame_id: str = ""


def same_frame(one: Pose | None, other: Pose | None, within: float = 0.001) -> bool:
    """Whether two base frames put the tool `within` that distance of each other."""
    return displacement((one or UNMOVED).inverse() @ (other or UNMOVED), _WORKSPACE) < within
