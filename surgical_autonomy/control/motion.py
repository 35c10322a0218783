"""One arm's motion, and the space that it still needs."""

import numpy as np

from surgical_autonomy.control.body import ToolBody, gap, ring_spheres
from surgical_autonomy.control.trajectory import Trajectory, Waypoint
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import Array
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.settings import ControllerSettings
from surgical_autonomy.task.values import Scene


class Motion:
    """A path of two equal waypoints stands for an arm at rest."""

    def __init__(
        self,
        arm: str,
        path: list[Waypoint],
        scene: Scene,
        board: Board,
        robot: Robot,
        settings: ControllerSettings,
    ) -> None:
        self.start = path[0]
        self.trajectory = Trajectory(path, settings, robot.tool.jaw_length)
        self.samples = self.trajectory.samples()
        body = ToolBody(robot, arm)
        self._tool = np.array([body.spheres(sample.pose, sample.jaw) for sample in self.samples])
        self._rings = {}
        for name, ring in scene.rings.items():
            if ring.held_by == (arm,):
                grip = self.start.pose.inverse() @ ring.pose
                poses = [sample.pose @ grip for sample in self.samples]
                self._rings[name] = np.array([ring_spheres(at, board.ring_size) for at in poses])

    def gap_to(self, other: "Motion", meeting_at: str | None) -> float:
        """The least gap between what is left of two motions, but for the ring that they meet at."""
        return gap(self._space_left(meeting_at), other._space_left(meeting_at))

    def _space_left(self, without: str | None) -> Array:
        parts = [self._tool, *(swept for name, swept in self._rings.items() if name != without)]
        return np.concatenate([p[self.trajectory.samples_passed :].reshape(-1, 4) for p in parts])
