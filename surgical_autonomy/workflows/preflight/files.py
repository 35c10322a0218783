"""Checks of the calibration, the motion model and the axioms."""

from dataclasses import replace
from pathlib import Path

from surgical_autonomy.planning.errors import NoPlanError, PlanTimeoutError
from surgical_autonomy.planning.rules import load_rules
from surgical_autonomy.task.calibration import load_calibration
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.layout import start_observation
from surgical_autonomy.task.values import Check
from surgical_autonomy.workflows.preflight.verdict import Failure, verdict
from surgical_autonomy.workflows.setup import Setup

_CALIBRATE = "run surgical-autonomy calibrate, and give the file that it writes"


class FileChecks:
    """Files that are given here are added to `setup`, and a bad one is a failed check."""

    def __init__(
        self,
        setup: Setup,
        calibration: Path | None = None,
        motion_model: Path | None = None,
        axioms: Path | None = None,
    ) -> None:
        self.setup = setup
        self.checks: list[Check] = [
            verdict("calibration", lambda: self._calibration(calibration)),
            verdict("model", lambda: self._model(motion_model)),
            verdict("axioms", lambda: self._axioms(axioms)),
        ]

    def _calibration(self, path: Path | None) -> str:
        if path:
            try:
                loaded = load_calibration(path)
                board, robot = loaded.apply(self.setup.board, self.setup.robot)
            except InputError as error:
                raise Failure(str(error), _CALIBRATE) from error
            self.setup = replace(self.setup, board=board, robot=robot, calibration=loaded)
        if calibration := self.setup.calibration:
            made = f"{calibration.made:%Y-%m-%d %H:%M}"
            return f"made {made}, with a residual of {1000 * calibration.residual:.2f} mm"
        if self.setup.robot.needs_preflight:
            raise Failure("none was given", _CALIBRATE)
        return "this simulator needs none"

    def _model(self, path: Path | None) -> str:
        try:
            setup = replace(self.setup, motion_model=path or self.setup.motion_model)
            return setup.motion_encoder().description
        except (InputError, OSError) as error:
            remedy = "give a model that `motion train` wrote, or none for the shipped one"
            raise Failure(str(error), remedy) from error

    def _axioms(self, path: Path | None) -> str:
        board = self.setup.board
        ring = next(iter(board.rings))
        reached = [peg for peg, at in board.pegs.items() if board.arms_reaching(*at.at)]
        # A nearby peg, so that axioms which allow no handover still pass.
        start = min(
            (peg for peg in reached if peg != ring),
            key=lambda peg: abs(complex(*board.pegs[peg].at) - complex(*board.pegs[ring].at)),
            default=ring,
        )
        try:
            setup = replace(self.setup, rules=load_rules(path)) if path else self.setup
            plan = setup.planner().plan(start_observation(board, {ring: start}))
        except (InputError, NoPlanError, PlanTimeoutError) as error:
            remedy = (
                "try the file with `surgical-autonomy plan`, or give none for the shipped axioms"
            )
            raise Failure(str(error), remedy) from error
        return f"they move the {ring} ring from peg {start} in {len(plan.actions)} actions"
