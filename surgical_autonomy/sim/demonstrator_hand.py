"""A person's hand on a master manipulator: overlapping bell-shaped strokes, tremor and sway."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from surgical_autonomy.sim.world import World
from surgical_autonomy.task.geometry import Array, Pose, length

_TREMOR_HERTZ = (7.0, 12.0)
_SWAY_HERTZ = (0.15, 0.9)
_WAVES = 4


@dataclass(frozen=True)
class Manner:
    """What sets one person apart. Lengths are at the tool, after the console's scaling."""

    slowness: float
    tremor: float
    sway: float
    overshoot: float
    """As a share of the distance."""
    hesitancy: float
    """The chance of a pause, at each place where one can come."""
    two_handedness: float
    """The chance of fetching the next ring while the other hand still places one."""

    @classmethod
    def drawn(cls, random: np.random.Generator) -> "Manner":
        lowest = (0.75, 4e-5, 1e-4, 0.03, 0.1, 0.2)
        highest = (1.3, 1e-4, 2.5e-4, 0.1, 0.35, 0.9)
        return cls(*random.uniform(lowest, highest).tolist())


@dataclass(frozen=True)
class _Stroke:
    start: float
    seconds: float
    skew: float
    shift: Array
    bow: Array
    turn: Array
    jaw: float

    def progress(self, now: float) -> float:
        """Minimum jerk, with the peak of speed early or late."""
        share = float(min((now - self.start) / self.seconds, 1.0) ** self.skew)
        return share**3 * (10 - 15 * share + 6 * share**2)


class Hand:
    """Poses are those of the pinch point, with the tool's rotation, in the world frame."""

    def __init__(self, arm: str, world: World, manner: Manner, random: np.random.Generator) -> None:
        self._arm, self._world, self._manner, self._random = arm, world, manner, random
        self._mount = world.robot.arms[arm]
        self._tool_from_pinch = Pose(np.array([0, 0, world.robot.tool.pinch_depth]), np.eye(3))
        start = world.setpoint(arm)
        self._done = self._sent = self._pinch(start.base_from_tool)
        self._done_jaw = self._sent_jaw = start.jaw
        self._strokes: list[_Stroke] = []
        self._sent_from_true = Pose(np.zeros(3), np.eye(3))
        bands = [random.uniform(*band, (_WAVES, 3)) for band in (_TREMOR_HERTZ, _SWAY_HERTZ)]
        self._rates = math.tau * np.vstack(bands)
        self._phases = random.uniform(0, math.tau, self._rates.shape)
        self._sizes = np.repeat([manner.tremor, manner.sway], _WAVES) / math.sqrt(_WAVES)

    @property
    def true(self) -> Pose:
        """Where the person sees the gripper, whatever the arm reports."""
        return self._world.tool_pose(self._arm) @ self._tool_from_pinch

    @property
    def aim(self) -> Pose:
        """Where the strokes under way will leave it."""
        return self._sent_from_true.inverse() @ self._sent

    @property
    def busy_for(self) -> float:
        ends = (stroke.start + stroke.seconds - self._world.time for stroke in self._strokes)
        return max(ends, default=0.0)

    def look(self) -> None:
        """Allow for the arm's own error from now on. The hand should be nearly still."""
        reported = self._pinch(self._world.measured(self._arm).base_from_tool)
        self._sent_from_true = reported @ self.true.inverse()

    def move(self, goal: Pose, *, curved: bool = False) -> float:
        """Start a stroke, on top of any under way, and return how long it will take."""
        goal = self._sent_from_true @ goal
        shift = goal.position - self._sent.position
        turn = Rotation.from_matrix(goal.rotation @ self._sent.rotation.T).as_rotvec()
        bow = self._random.normal((0, 0, 0.05), (0.04, 0.04, 0.02)) * length(shift) * curved
        self._sent = goal
        seconds = 0.2 + max(3.3 * math.sqrt(length(shift)), 0.6 * length(turn))
        return self._start(seconds, shift, bow, turn, 0.0)

    def move_jaws(self, opening: float) -> float:
        change, self._sent_jaw = opening - self._sent_jaw, opening
        return self._start(0.45, np.zeros(3), np.zeros(3), np.zeros(3), change)

    def command(self) -> None:
        """Send the arm where the hand is now."""
        now = self._world.time
        pose, jaw = self._done, self._done_jaw
        for stroke in list(self._strokes):
            share = stroke.progress(now)
            turned = Rotation.from_rotvec(share * stroke.turn).as_matrix() @ pose.rotation
            shift = share * stroke.shift + 4 * share * (1 - share) * stroke.bow
            pose, jaw = Pose(pose.position + shift, turned), jaw + share * stroke.jaw
            if share == 1 and stroke is self._strokes[0]:
                self._done, self._done_jaw = pose, jaw
                del self._strokes[0]
        shake = min(now, 1.0) * self._sizes @ np.sin(self._rates * now + self._phases)
        tool = Pose(pose.position + shake, pose.rotation) @ self._tool_from_pinch.inverse()
        self._world.servo_cp(self._arm, self._mount.base_from_board @ tool)
        self._world.servo_jaw(self._arm, jaw)

    def _start(self, seconds: float, shift: Array, bow: Array, turn: Array, jaw: float) -> float:
        seconds *= self._manner.slowness * self._random.lognormal(0, 0.18)
        skew = self._random.uniform(0.7, 1.15)
        self._strokes.append(_Stroke(self._world.time, seconds, skew, shift, bow, turn, jaw))
        return seconds

    def _pinch(self, base_from_tool: Pose) -> Pose:
        return self._mount.board_from_base @ base_from_tool @ self._tool_from_pinch
