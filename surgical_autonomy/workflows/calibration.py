"""Runs a calibration and saves it, keeping every earlier one."""

import itertools
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from surgical_autonomy.perception.calibration.errors import PoorFitError
from surgical_autonomy.perception.calibration.session import Session
from surgical_autonomy.task.calibration import Calibration
from surgical_autonomy.task.files import write_whole
from surgical_autonomy.task.geometry import Pose


@dataclass(frozen=True)
class Result:
    calibration: Calibration | None = None
    refusal: str = ""
    picture: Path | None = None
    previous: Path | None = None
    """Where the file that was replaced now is."""


def draft_picture(output: Path) -> Path:
    """For the operator to go by, and for a fit that is refused."""
    return output.with_suffix(".draft.png")


def calibrate(session: Session, hand_eye: Mapping[str, Pose], output: Path) -> Result:
    draft = draft_picture(output)

    def draw() -> Path | None:
        if picture := session.picture():
            draft.write_bytes(picture)
        return draft if picture else None

    try:
        session.measure_board()
        session.tell(f"Found the board. {draw()} shows the pegs' names.")
        calibration = session.measure_arms(hand_eye)
    except PoorFitError as error:
        return Result(refusal=str(error), picture=draw())
    draw()
    picture, previous = output.with_suffix(".png"), None
    if existing := [path for path in (output, picture) if path.exists()]:
        number = next(
            n
            for n in itertools.count(1)
            if not any(_kept(p, n).exists() for p in (output, picture))
        )
        for path in existing:
            shutil.copy2(path, _kept(path, number))
        previous = _kept(output, number) if output in existing else None
    write_whole({output: [calibration.text()]})
    return Result(calibration, picture=draft.replace(picture), previous=previous)


def _kept(path: Path, number: int) -> Path:
    return path.with_name(f"{path.stem}.{number}{path.suffix}")
