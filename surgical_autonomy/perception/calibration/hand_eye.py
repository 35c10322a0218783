"""Reads an existing hand-eye transform: an arm's remote centre in the camera's optical frame."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pydantic
from scipy.spatial.transform import Rotation

from surgical_autonomy.task.files import Document, Model, Number, read_text
from surgical_autonomy.task.geometry import Pose, length
from surgical_autonomy.task.robot import Placement

_MAX_DISTANCE = 2.0
_Row = tuple[Number, Number, Number, Number]


class _Matrix(Model):
    transform: tuple[_Row, _Row, _Row, _Row]

    @pydantic.field_validator("transform")
    @classmethod
    def _check_rigid(cls, rows: tuple[_Row, ...]) -> tuple[_Row, ...]:
        rotation = np.array(rows)[:3, :3]
        if rows[3] != (0, 0, 0, 1):
            raise ValueError("the last row must be 0, 0, 0, 1; is the matrix transposed?")
        if np.abs(rotation @ rotation.T - np.eye(3)).max() > 0.02 or np.linalg.det(rotation) < 0:
            raise ValueError("the upper left 3 by 3 is not a rotation")
        return rows


def load_hand_eye(path: Path) -> Pose:
    """From dvrk_camera_registration's JSON, a 4 by 4 `transform`, or a position and quaternion."""
    # JSON may be indented with tabs, which YAML forbids.
    document = Document.parse(read_text(path).expandtabs(), str(path))
    for key in {"base-frame", "base_frame"} & document.data.keys():
        if isinstance(inner := document.data[key], dict):
            lines = {place[1:]: line for place, line in document.lines.items() if key in place}
            document = Document(document.source, inner, lines)
    labels = ("reference-frame", "reference_frame")
    document = replace(document, data={k: v for k, v in document.data.items() if k not in labels})
    if "position" in document.data or "orientation" in document.data:
        pose = document.validate(Placement).pose
    else:
        matrix = np.array(document.validate(_Matrix).transform)
        pose = Pose(matrix[:3, 3], Rotation.from_matrix(matrix[:3, :3]).as_matrix())
    if (distance := length(pose.position)) > _MAX_DISTANCE:
        raise document.error((), f"the arm would be {distance:.0f} m from the camera; give metres")
    return pose
