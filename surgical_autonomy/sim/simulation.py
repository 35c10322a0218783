"""The world with its camera and scorer, set up for one scenario."""

from surgical_autonomy.sim.camera import SimulatedCamera
from surgical_autonomy.sim.scorer import Scorer
from surgical_autonomy.sim.world import World
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.layout import Scenario
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.settings import SimulatorSettings
from surgical_autonomy.task.values import CameraFrame

SETTLING_SECONDS = 0.3
"""How long after the task ends it is judged, so that a falling ring has landed."""


class Simulation:
    def __init__(
        self, board: Board, robot: Robot, settings: SimulatorSettings, scenario: Scenario
    ) -> None:
        conditions = settings.conditions_named(scenario.conditions)
        self.world = World(board, robot, scenario.layout, settings)
        self.scorer = Scorer(self.world, settings.collision_force)
        self._camera = SimulatedCamera(self.world, settings, conditions, scenario.seed)

    def tick(self) -> CameraFrame | None:
        """Advance by one tick, and return a frame if one is due."""
        self.world.step()
        self.scorer.watch()
        return self._camera.capture() if self._camera.due else None

    def close(self) -> None:
        self._camera.close()
