"""Importing trials of JIGSAWS (Gao et al., 2014), in the layout that its owners publish."""

import re
from pathlib import Path

import numpy as np

from surgical_autonomy.data.recording import Integers, Recording, Segment
from surgical_autonomy.data.signals import POSE
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.files import read_text
from surgical_autonomy.task.geometry import Array

KINEMATICS = Path("kinematics", "AllGestures")
TRANSCRIPTIONS = "transcriptions"
_RATE = 30
_COLUMNS = 76
_MAX_BYTES = 200_000_000
# Whatever the readme says, the first of these follows the right master, as PSM1 does on a dVRK.
_FIRST_COLUMN = {"psm1": 38, "psm2": 57}


def transcription_of(kinematics: Path) -> Path:
    return kinematics.absolute().parents[2] / TRANSCRIPTIONS / kinematics.name


def subject_of(kinematics: Path) -> str | None:
    match = re.search(r"_([A-Z])\d+$", kinematics.stem)
    return match[1] if match else None


def read_jigsaws(kinematics: Path, recording: Recording) -> None:
    from scipy.spatial.transform import Rotation

    table = _read_table(kinematics)
    stamps = _nanoseconds(np.arange(len(table)))
    for arm, first in _FIRST_COLUMN.items():
        matrices = table[:, first + 3 : first + 12].reshape(-1, 3, 3)
        with np.errstate(invalid="ignore"):
            valid = np.abs(np.linalg.det(matrices) - 1) < 0.1
        poses = np.full((len(table), len(POSE)), np.nan)
        poses[:, :3] = table[:, first : first + 3]
        if valid.any():
            poses[valid, 3:] = Rotation.from_matrix(matrices[valid]).as_quat()
        recording.poses[arm] = recording.new_stream(f"columns {first + 1}-{first + 12}", len(POSE))
        recording.poses[arm].append(stamps, poses)
        recording.jaws[arm] = recording.new_stream(f"column {first + 19}", 1)
        recording.jaws[arm].append(stamps, table[:, first + 18, None])
    if transcription_of(kinematics).is_file():
        recording.segments = _read_gestures(transcription_of(kinematics))
    else:
        recording.notes.append("no transcription, so no labels")


def _nanoseconds(frames: Integers) -> Integers:
    return frames * 10**9 // _RATE


def _read_table(path: Path) -> Array:
    lines = read_text(path, _MAX_BYTES).splitlines()
    if not any(map(str.strip, lines)):
        raise InputError(f"{path}: empty")
    try:
        table = np.loadtxt(lines, ndmin=2, comments=None)
        if table.shape[1] == _COLUMNS:
            return table
    except ValueError:
        pass
    row = re.compile(rf"\s*(([-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|nan)(\s+|$)){{{_COLUMNS}}}", re.I)
    faulty = (n for n, line in enumerate(lines, 1) if line.strip() and not row.fullmatch(line))
    raise InputError(f"{path}, line {next(faulty, 1)}: expected {_COLUMNS} numbers between spaces")


def _read_gestures(path: Path) -> list[Segment]:
    segments = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip():
            continue
        match = re.fullmatch(r"\s*(\d{1,9})\s+(\d{1,9})\s+(\S+)\s*", line)
        if match is None or int(match[1]) > int(match[2]):
            raise InputError(
                f"{path}, line {number}: expected a first frame, a last frame and a gesture,"
                " such as '80 219 G1'"
            )
        # Frames count from 1, and the last is included.
        start, end = _nanoseconds(np.array([int(match[1]) - 1, int(match[2])])).tolist()
        segments.append(Segment(start, end, match[3].upper()))
    return segments
