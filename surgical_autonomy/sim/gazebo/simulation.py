"""Gazebo's world with its scorer, set up for one scenario."""

from surgical_autonomy.sim.gazebo.scorer import GazeboScorer
from surgical_autonomy.sim.gazebo.world import GazeboWorld
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.layout import Scenario
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.settings import SimulatorSettings
from surgical_autonomy.task.values import CameraFrame


class GazeboSimulation:
    def __init__(
        self, board: Board, robot: Robot, settings: SimulatorSettings, scenario: Scenario
    ) -> None:
        if scenario.conditions.lower() != "nominal":
            raise InputError(f"the conditions '{scenario.conditions}' need robot:=sim, not Gazebo")
        self.world = GazeboWorld(board, robot, scenario.layout, settings)
        self.scorer = GazeboScorer(self.world, settings.collision_force)

    def tick(self) -> CameraFrame | None:
        """Advance by one tick, and return a frame if one is due."""
        frame = self.world.step()
        self.scorer.watch()
        return frame

    def close(self) -> None:
        self.world.close()
