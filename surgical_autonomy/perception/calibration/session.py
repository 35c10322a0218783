"""The steps of a calibration. It asks an operator to move the arms, and never moves one itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

import numpy as np

from surgical_autonomy.perception.calibration import sighting, touches
from surgical_autonomy.perception.calibration.board import BoardFit, find_board
from surgical_autonomy.perception.calibration.cloud import averaged
from surgical_autonomy.perception.calibration.colours import sample_colours
from surgical_autonomy.perception.calibration.errors import PoorFitError
from surgical_autonomy.perception.calibration.picture import draw_calibration, draw_frame
from surgical_autonomy.perception.calibration.readings import ArmReading, same_frame
from surgical_autonomy.perception.calibration.touches import ArmFit
from surgical_autonomy.perception.drift import DriftMonitor
from surgical_autonomy.perception.view import View
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.calibration import ArmCalibration, BoardCalibration, Calibration
from surgical_autonomy.task.geometry import Array, Pose, length
from surgical_autonomy.task.robot import Placement, Robot
from surgical_autonomy.task.settings import PerceptionSettings
from surgical_autonomy.task.values import CameraFrame

MAX_SHIFT = 0.0025
"""Of the board or the camera, while the pegs are touched."""

_FRAMES = 10
_MAX_WOBBLE = 0.001
_MAX_JAW = 0.17
_TRIES = 5
_SECOND_TOUCHES = 2


class Sensors(Protocol):
    def frames(self, count: int) -> list[CameraFrame]:
        """The next ones to come."""

    def reading(self, arm: str) -> ArmReading:
        """Over the next few tenths of a second."""


class Operator(Protocol):
    def clear_board(self) -> None:
        """Return once the rings are on the board, and both tools are beside it and in view."""

    def touch(self, arm: str, peg: str) -> bool:
        """Return once the closed jaws' tips rest on the peg's top, or False to skip that peg."""


@dataclass(frozen=True)
class _Sample:
    reading: ArmReading
    frame: CameraFrame


class Session:
    """`misses` and `picture` give what is known so far, even after a refusal."""

    def __init__(
        self,
        board: Board,
        robot: Robot,
        settings: PerceptionSettings,
        sensors: Sensors,
        operator: Operator,
        tell: Callable[[str], None],
    ) -> None:
        self._board, self._robot, self._settings = board, robot, settings
        self._sensors, self._operator, self.tell = sensors, operator, tell
        self._frame: CameraFrame | None = None
        self._at_rest: dict[str, ArmReading] = {}
        self.board_fit: BoardFit | None = None
        self.arm_fits: dict[str, ArmFit] = {}

    def measure_board(self) -> None:
        self._operator.clear_board()
        self._frame = frame = averaged(self._sensors.frames(_FRAMES))
        self._at_rest = {arm: self._sensors.reading(arm) for arm in ARMS}
        self.board_fit = find_board(frame, self._board, self._robot.camera.board_from_camera)
        self._camera = self.board_fit.board_from_camera
        self._view = View(frame, self._camera)
        self._base_colour, self._rings = sample_colours(self._view, self._board, self._settings)
        if self.board_fit.ambiguous:
            self.tell(
                "The board looks the same when turned, so the turn nearest to the profile's "
                "camera pose was taken. Go by the pegs' names in the picture."
            )
        if absent := [ring for ring in self._board.rings if ring not in self._rings]:
            self.tell(f"Rings not found, which keep the board file's colour: {', '.join(absent)}.")

    def measure_arms(self, hand_eye: Mapping[str, Pose]) -> Calibration:
        """`hand_eye` has camera_from_base for the arms that are not to touch."""
        for arm, camera_from_base in hand_eye.items():
            self._adopt(arm, camera_from_base)
        for arm in ARMS:
            if arm not in hand_eye:
                self._touch_pegs(arm)
        self._check_sides()
        return self._calibration()

    def misses(self) -> dict[str, dict[str, float]]:
        """For the board and for each arm that touched, how far the fit is from each peg."""
        parts = {"board": self.board_fit.peg_offsets} if self.board_fit else {}
        parts |= {arm: fit.misses for arm, fit in self.arm_fits.items() if fit.misses}
        return {part: {peg: length(v) for peg, v in pegs.items()} for part, pegs in parts.items()}

    def picture(self) -> bytes | None:
        if self._frame is None or self.board_fit is None:
            return None if self._frame is None else draw_frame(self._frame)
        lines = [self._line(arm, self._at_rest[arm]) for arm in self.arm_fits]
        return draw_calibration(self._view, self._board, self.arm_fits, lines)

    def _adopt(self, arm: str, camera_from_base: Pose) -> None:
        self.arm_fits[arm] = ArmFit(self._camera @ camera_from_base, {})
        self._check_seen(
            arm,
            [_Sample(self._at_rest[arm], self._view.frame)],
            "the transform must be this arm's remote centre in the colour camera's optical frame "
            "(x right, y down), measured since either last moved",
        )

    def _touch_pegs(self, arm: str) -> None:
        board, pegs = self._board, touches.pegs_to_touch(self._board)
        touches.check_spread(board, arm, pegs)
        samples = {peg: sample for peg in pegs if (sample := self._touch(arm, peg))}
        for left in reversed(range(_SECOND_TOUCHES + 1)):
            tips = {peg: self._tips(arm, sample.reading) for peg, sample in samples.items()}
            self.arm_fits[arm] = fit = touches.fit_touches(board, arm, tips)
            if not (fit.poor and left):
                break
            miss = 1000 * length(fit.misses[fit.worst])
            self.tell(f"The touch of peg {fit.worst} is {miss:.0f} mm from the others' fit.")
            del samples[fit.worst]
            if sample := self._touch(arm, fit.worst):
                samples[fit.worst] = sample
        self._check_still(arm, list(samples.values()))
        touches.judge(fit, board, arm)
        self._check_seen(arm, list(samples.values()), "touch the pegs as the picture names them")

    def _touch(self, arm: str, peg: str) -> _Sample | None:
        for _ in range(_TRIES):
            if not self._operator.touch(arm, peg):
                return None
            reading = self._sensors.reading(arm)
            if reading.wobble > _MAX_WOBBLE:
                self.tell(f"{arm} moved by {1000 * reading.wobble:.1f} mm: hold it still.")
            elif reading.jaw is not None and reading.jaw > _MAX_JAW:
                self.tell(f"The jaws of {arm} are open: close them.")
            else:
                return _Sample(reading, self._sensors.frames(1)[0])
        raise PoorFitError(f"{arm} was never still, with closed jaws, on peg {peg}")

    def _tips(self, arm: str, reading: ArmReading) -> Array:
        return sighting.jaw_tips(self._robot.tool_of(arm), reading.base_from_tool)

    def _line(self, arm: str, reading: ArmReading) -> Array:
        tool, base = self._robot.tool_of(arm), self.arm_fits[arm].board_from_base
        return sighting.centre_line(tool, base, reading.base_from_tool)

    def _check_still(self, arm: str, samples: list[_Sample]) -> None:
        if not all(same_frame(each.reading.frame, self._at_rest[arm].frame) for each in samples):
            raise PoorFitError(
                f"the base frame of {arm} changed during the touches: keep its set-up joints and "
                "the endoscope arm still, or configure a fixed base frame"
            )
        placed = self._robot.changed({"camera": {"pose": Placement.of(self._camera)}})
        monitor = DriftMonitor(self._board, placed)
        poses = [pose for each in samples if (pose := monitor.locate(each.frame))]
        shifts = sorted(map(monitor.distance, poses))
        # One frame alone may be misread, with a tool among the pegs.
        if len(shifts) > 1 and shifts[-2] > MAX_SHIFT:
            raise PoorFitError(
                f"the board or the camera moved by {1000 * shifts[-2]:.0f} mm during the touches: "
                "fix both in place, and begin again"
            )

    def _check_seen(self, arm: str, samples: list[_Sample], remedy: str) -> None:
        """Touches that are all one peg too far round a ring of pegs fit perfectly."""
        tool = self._robot.tool_of(arm)
        measured = (
            sighting.tool_gap(
                View(each.frame, self._camera), self._board, tool, self._line(arm, each.reading)
            )
            for each in samples
        )
        if not (gaps := [gap for gap in measured if gap is not None]):
            raise PoorFitError(
                f"the fit puts the tool of {arm} out of the camera's view, so it cannot be "
                f"confirmed: bring its wrist and shaft into view; {remedy}"
            )
        gap = float(np.median(gaps))
        if gap > sighting.MAX_GAP:
            raise PoorFitError(
                f"the camera sees no tool within {1000 * gap:.0f} mm of where the fit puts "
                f"{arm}: {remedy}"
            )

    def _check_sides(self) -> None:
        first, second = (self.arm_fits[arm].board_from_base.position for arm in ARMS)
        middles = [np.mean([self._board.reach[arm].x, self._board.reach[arm].y], 1) for arm in ARMS]
        if (first - second)[:2] @ (middles[0] - middles[1]) < 0:
            raise PoorFitError(
                "each arm stands on the other's side of the board, so their shafts would cross: "
                "turn the board by half a turn, or swap the arms' namespaces in the profile"
            )

    def _calibration(self) -> Calibration:
        assert self.board_fit
        board = BoardCalibration(
            pegs={name: peg.at for name, peg in self._board.pegs.items()},
            peg_height=self._board.peg_size.height,
            residual=round(self.board_fit.residual, 6),
            colour=self._base_colour,
        )
        arms = {
            arm: ArmCalibration(
                namespace=self._robot.arms[arm].namespace,
                base=_rounded(fit.board_from_base),
                frame=_rounded(frame) if (frame := self._at_rest[arm].frame) else None,
                frame_id=self._at_rest[arm].frame_id,
                residual=fit.residual and round(fit.residual, 6),
            )
            for arm, fit in sorted(self.arm_fits.items())
        }
        return Calibration(
            made=datetime.now().astimezone().replace(microsecond=0),
            camera=_rounded(self._camera),
            board=board,
            arms=arms,
            ring_colours=self._rings,
        )


def _rounded(pose: Pose) -> Placement:
    position, orientation = pose.position.round(8).tolist(), pose.quaternion().round(8).tolist()
    return Placement(position=position, orientation=orientation)
