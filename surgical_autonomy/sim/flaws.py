"""What is wrong with a simulated set-up, drawn from the seed and never told to the robot."""

import math
import zlib
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import brentq
from scipy.spatial.transform import Rotation

from surgical_autonomy.task import kinematics
from surgical_autonomy.task.board import Board, Colour
from surgical_autonomy.task.geometry import UP, Array, Pose, length, unit
from surgical_autonomy.task.robot import JOINTS, Robot
from surgical_autonomy.task.settings import Conditions

_USUAL_TIP_ERROR = 0.003
_WRIST_OFFSET = math.radians(4)
_BACKLASH = np.array([0.003, 0.003, 0.0003, 0.05, 0.05, 0.05])
"""Each joint's whole play at the usual tip error. The cable-driven wrist has the most."""
_SAMPLED_POSES = 60
_CLUTTER_GAP = (0.006, 0.025)
_CLUTTER_HALF_SIZE = (0.003, 0.009)


def stream(seed: int, purpose: str) -> np.random.Generator:
    """One generator for each purpose, so that changing one flaw leaves the others as they were."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


class Transmission:
    """The cables between an arm's motors, which it reports, and its joints."""

    def __init__(self, offsets: Array | None = None, backlash: Array | None = None) -> None:
        self._offsets = np.zeros(len(JOINTS)) if offsets is None else offsets
        self._play = np.zeros(len(JOINTS)) if backlash is None else backlash / 2
        self.error = self._offsets
        """The joints less the motors."""

    def turn_motors(self, change: Array) -> None:
        slack = self.error - self._offsets - change
        self.error = self._offsets + np.minimum(np.maximum(slack, -self._play), self._play)


@dataclass(frozen=True)
class Clutter:
    shape: str
    half_size: Array
    position: Array
    colour: Colour


def _unmoved() -> Pose:
    return Pose(np.zeros(3), np.eye(3))


@dataclass(frozen=True)
class Flaws:
    """The world frame is where the robot's profile takes the board to be."""

    transmissions: dict[str, Transmission] = field(default_factory=dict)
    world_from_board: Pose = field(default_factory=_unmoved)
    camera_error: Pose = field(default_factory=_unmoved)
    """The true camera in the frame of the supposed one."""
    clutter: tuple[Clutter, ...] = ()
    shiny_tools: bool = False

    @classmethod
    def draw(cls, board: Board, robot: Robot, conditions: Conditions, seed: int) -> "Flaws":
        random = stream(seed, "board")
        heading, reach = random.uniform(0, math.tau), math.sqrt(random.random())
        shift = conditions.board_shift * reach * np.array([math.cos(heading), math.sin(heading), 0])
        turn = conditions.board_turn * random.uniform(-1, 1) * UP
        along, about = map(unit, stream(seed, "camera").standard_normal((2, 3)))
        random = stream(seed, "clutter")
        return cls(
            {
                arm: _transmission(board, robot, arm, conditions.tip_error, stream(seed, arm))
                for arm in robot.arms
                if conditions.tip_error
            },
            _moved(shift, turn),
            _moved(conditions.camera_shift * along, conditions.camera_turn * about),
            tuple(_clutter(board, random) for _ in range(conditions.clutter)),
            conditions.shiny_tools,
        )


def _moved(shift: Array, turn: Array) -> Pose:
    return Pose(shift, Rotation.from_rotvec(turn).as_matrix())


def _transmission(
    board: Board, robot: Robot, arm: str, tip_error: float, random: np.random.Generator
) -> Transmission:
    """Errors that put the jaws `tip_error` from where they report, on average over their work."""
    tool, profile, region = robot.tool_of(arm), robot.arms[arm], board.reach[arm]
    scale = tip_error / _USUAL_TIP_ERROR
    lowest, highest = np.array([region.x, region.y, (0, board.center[2]), (-1.5, 1.5)]).T
    poses = [
        profile.base_from_board @ tool.pinching(sample[:3], profile.side(sample[3]))
        for sample in random.uniform(lowest, highest, (_SAMPLED_POSES, 4))
    ]
    motors = np.array([kinematics.inverse(tool, pose) for pose in poses])
    reported = np.array([tool.pinch_point(pose) for pose in poses])
    slack = scale * _BACKLASH / 2 * random.choice([-1, 1], motors.shape)
    wrist = scale * random.uniform(-_WRIST_OFFSET, _WRIST_OFFSET, 3)
    lever = length(reported.mean(axis=0))
    direction = unit(random.standard_normal(3)) / (lever, lever, 1)

    def offsets(size: float) -> Array:
        return np.concatenate([size * direction, wrist])

    def excess(size: float) -> float:
        joints = (motors + slack + offsets(size)).tolist()
        true = np.array([tool.pinch_point(kinematics.forward(tool, each)) for each in joints])
        return float(np.linalg.norm(true - reported, axis=1).mean()) - tip_error

    size = brentq(excess, 0, 3 * tip_error, rtol=0.001) if excess(0) < 0 else 0
    return Transmission(offsets(size), scale * _BACKLASH)


def _clutter(board: Board, random: np.random.Generator) -> Clutter:
    """A thing on the table beside the board, in the colour of one of the rings."""
    half_size = random.uniform(*_CLUTTER_HALF_SIZE, 3)
    place = random.uniform(-0.5, 0.5, 2) * board.size
    axis = random.integers(2)
    beyond = board.size[axis] / 2 + half_size[axis] + random.uniform(*_CLUTTER_GAP)
    place[axis] = random.choice([-1, 1]) * beyond
    colour = list(board.rings.values())[random.integers(len(board.rings))].colour
    shape = ("box", "ellipsoid")[random.integers(2)]
    return Clutter(shape, half_size, np.append(place, half_size[2]), colour)
