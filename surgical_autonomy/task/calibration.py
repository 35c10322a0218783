"""Where the camera and the arms really are, and how the rings look, as `calibrate` measured it."""

import math
from datetime import datetime
from pathlib import Path

import pydantic
import yaml

from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.board import Board, Colour, Point
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.files import (
    Document,
    FieldError,
    Model,
    Name,
    Number,
    Positive,
    Topic,
    VersionedModel,
)
from surgical_autonomy.task.robot import Placement, Robot

_SAME_PLACE = 0.0005
_HEADING = """\
# Written by `surgical-autonomy calibrate`. Poses are in the board frame, with quaternions as
# x, y, z, w. Lengths are metres.
"""


class ArmCalibration(Model):
    namespace: Topic
    base: Placement
    frame: Placement | None = None
    frame_id: str
    """That of `measured_cp`."""
    residual: Number | None = None
    """The root mean square of the touches' misses. A hand-eye transform has none."""


class BoardCalibration(Model):
    pegs: dict[Name, Point]
    peg_height: Positive
    """With `pegs`, what the board file said. The poses are void for another board."""
    residual: Number
    colour: Colour


class Calibration(VersionedModel):
    made: datetime
    camera: Placement
    board: BoardCalibration
    arms: dict[Name, ArmCalibration]
    ring_colours: dict[Name, Colour]

    @property
    def residual(self) -> float:
        """The largest of the board's and the arms'."""
        return max(self.board.residual, *(arm.residual or 0 for arm in self.arms.values()))

    def apply(self, board: Board, robot: Robot) -> tuple[Board, Robot]:
        """Raises InputError if this was measured on another board or on other arms."""
        self._check_fits(board, robot)
        rings = {
            name: ring.model_copy(update={"colour": self.ring_colours.get(name, ring.colour)})
            for name, ring in board.rings.items()
        }
        arms = {name: {"base": arm.base, "frame": arm.frame} for name, arm in self.arms.items()}
        placed = robot.changed({"camera": {"pose": self.camera}, "arms": arms})
        return board.model_copy(update={"rings": rings, "colour": self.board.colour}), placed

    def text(self) -> str:
        data = self.model_dump(mode="json", exclude_none=True)
        return _HEADING + yaml.safe_dump(data, sort_keys=False, default_flow_style=None, width=120)

    def _check_fits(self, board: Board, robot: Robot) -> None:
        for name, arm in self.arms.items():
            if arm.namespace != (namespace := robot.arms[name].namespace):
                raise InputError(
                    f"the calibration is of {name} at {arm.namespace}, but this robot's is at "
                    f"{namespace}: calibrate this robot"
                )
        pegs = self.board.pegs
        if (
            pegs.keys() != board.pegs.keys()
            or any(math.dist(pegs[name], peg.at) > _SAME_PLACE for name, peg in board.pegs.items())
            or abs(self.board.peg_height - board.peg_size.height) > _SAME_PLACE
        ):
            raise InputError(
                "the calibration is of a board with other pegs: give the board file that it was "
                "made with, or calibrate again"
            )

    @pydantic.model_validator(mode="after")
    def _check_arms(self) -> "Calibration":
        if set(self.arms) != set(ARMS):
            raise FieldError(("arms",), f"list {' and '.join(ARMS)}")
        return self


def load_calibration(path: Path) -> Calibration:
    return Document.read(path).validate(Calibration)
