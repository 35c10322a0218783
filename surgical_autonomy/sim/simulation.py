"""The world with its camera and scorer, set up for one scenario."""

from collections import deque

from surgical_autonomy.sim.camera import SimulatedCamera
from surgical_autonomy.sim.flaws import Flaws, stream
from surgical_autonomy.sim.mishaps import Mishaps
from surgical_autonomy.sim.scorer import Scorer
from surgical_autonomy.sim.world import TICK, World
from surgical_autonomy.task.board import Board, Point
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
        flaws = Flaws.draw(board, robot, conditions, scenario.seed)
        self.world = World(board, robot, scenario.layout, settings, flaws)
        self.scorer = Scorer(self.world, settings.collision_force)
        self._camera = SimulatedCamera(self.world, settings, conditions, scenario.seed)
        self.mishaps = Mishaps(
            self.world, self.scorer, scenario.layout, conditions.mishaps, scenario.seed
        )
        self._delay = min(conditions.image_delay), max(conditions.image_delay)
        self._random = stream(scenario.seed, "delay")
        self._on_their_way: deque[tuple[float, CameraFrame]] = deque()

    def tick(self) -> CameraFrame | None:
        """Advance by one tick, and return a frame if one arrives. Its time is when it was taken."""
        self.world.step()
        self.scorer.watch()
        self.mishaps.step()
        if self._camera.due:
            arrival = self.world.time + self._random.uniform(*self._delay)
            self._on_their_way.append((arrival, self._camera.capture()))
        if self._on_their_way and self._on_their_way[0][0] < self.world.time + TICK / 2:
            return self._on_their_way.popleft()[1]
        return None

    def put_ring(self, ring: str, place: str | Point) -> None:
        """A person lays a ring on a peg or at an x and y of the board. The robot is not blamed."""
        self.scorer.excuse(ring)
        self.world.put_ring(ring, place)

    def close(self) -> None:
        self._camera.close()
