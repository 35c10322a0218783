"""Everything that configures a run, loaded and checked before anything starts."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from surgical_autonomy.planning.planner import Planner
from surgical_autonomy.planning.rules import Rules, load_rules
from surgical_autonomy.task.board import Board, load_board
from surgical_autonomy.task.calibration import Calibration, load_calibration
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.layout import Scenario, load_layout, position
from surgical_autonomy.task.robot import Robot, load_robot
from surgical_autonomy.task.settings import ControllerSettings, Settings, load_settings

if TYPE_CHECKING:
    from surgical_autonomy.workflows.motion.live import LiveEncoder


@dataclass(frozen=True)
class Setup:
    board: Board
    robot: Robot
    settings: Settings
    rules: Rules
    motion_model: Path | None = None
    gallery: Path | None = None
    calibration: Calibration | None = None
    """Already applied to the board and the robot."""

    @classmethod
    def load(
        cls,
        *,
        board: Path | None = None,
        robot: str = "sim",
        params_file: Path | None = None,
        axioms: Path | None = None,
        domain: Path | None = None,
        goal: Path | None = None,
        motion_model: Path | None = None,
        gallery: Path | None = None,
        calibration: Path | None = None,
        emulate: bool = False,
    ) -> "Setup":
        """Read the given files, and the packaged ones for the rest."""
        settings, rules = load_settings(params_file), load_rules(axioms, domain=domain, goal=goal)
        profile = load_robot(robot)
        placed = load_board(board), profile.emulation() if emulate else profile
        measured = load_calibration(calibration) if calibration else None
        placed = measured.apply(*placed) if measured else placed
        setup = cls(*placed, settings, rules, motion_model, gallery, measured)
        if motion_model or gallery:
            setup.motion_encoder()
        return setup

    @property
    def controller_settings(self) -> ControllerSettings:
        return self.settings.arm_controller.slowed(self.robot.speed)

    def at_speed(self, share: str) -> "Setup":
        try:
            return replace(self, robot=self.robot.changed({"speed": share}))
        except ValueError as error:
            raise InputError(f"speed must be a number from 0.05 to 1, not '{share}'") from error

    def scenario(
        self, scene: str = "standard", seed: int = 0, conditions: str = "nominal"
    ) -> Scenario:
        self.settings.simulator.conditions_named(conditions)
        layout = load_layout(scene, self.board, seed)
        # The robot would take a ring that it never sees to be absent, and claim success.
        lens = self.settings.simulator.intrinsics()
        camera_from_board = self.robot.camera.board_from_camera.inverse()
        for ring, place in layout.items():
            pixel = lens.project(
                camera_from_board.apply(np.array([*position(self.board, place), 0]))
            )
            if not (0 <= pixel[0] < lens.width and 0 <= pixel[1] < lens.height):
                hint = "widen the simulator's vertical_field"
                raise InputError(f"{scene}: the {ring} ring is outside the camera's view; {hint}")
        return Scenario(scene, layout, seed, conditions)

    def planner(self) -> Planner:
        return Planner(self.board, self.rules, self.settings.task_planner.plan_timeout)

    def motion_encoder(self) -> "LiveEncoder":
        from surgical_autonomy.workflows.motion.live import LiveEncoder

        return LiveEncoder(self.motion_model, self.gallery)
