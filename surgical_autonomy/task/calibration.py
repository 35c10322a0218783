"""Where the camera and the arms really are, and how the rings look, as `calibrate` measured it."""

from pathlib import Path

from surgical_autonomy.task.board import Board, Colour
from surgical_autonomy.task.files import Document, Model, Name, VersionedModel
from surgical_autonomy.task.robot import Placement, Robot


class ArmCalibration(Model):
    base: Placement
    frame: Placement | None = None


class Calibration(VersionedModel):
    camera: Placement
    arms: dict[Name, ArmCalibration]
    ring_colours: dict[Name, Colour]

    def apply(self, board: Board, robot: Robot) -> tuple[Board, Robot]:
        rings = {
            name: ring.model_copy(update={"colour": self.ring_colours.get(name, ring.colour)})
            for name, ring in board.rings.items()
        }
        arms = {name: dict(arm) for name, arm in self.arms.items()}
        placed = robot.changed({"camera": {"pose": self.camera}, "arms": arms})
        return board.model_copy(update={"rings": rings}), placed


def load_calibration(path: Path) -> Calibration:
    return Document.read(path).validate(Calibration)
