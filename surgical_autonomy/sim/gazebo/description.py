"""The files of a Gazebo world, with the shapes and drives of the embedded simulator."""

import math
from importlib import resources
from typing import NamedTuple

import jinja2
import numpy as np

from surgical_autonomy.sim.meshes import capsule_chain, prism, torus
from surgical_autonomy.task import kinematics
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import Pose
from surgical_autonomy.task.layout import Layout, position
from surgical_autonomy.task.robot import JOINTS, Robot
from surgical_autonomy.task.settings import SimulatorSettings

WORLD_FILE = "peg_transfer.sdf"
TICK = 0.01
"""The embedded simulator's, which cannot be imported without MuJoCo."""
STEPS_PER_TICK = 5
"""DART is slow to undo an overlap: with steps of 5 ms a dropped ring sinks into the board."""
JAWS = {"upper_jaw": 1, "lower_jaw": -1}
"""The side of the tool's y axis on which each jaw is."""
JAW_BOX = (0.0016, 0.001)
"""For contact a jaw is a box as wide and as thick as it is near its tip."""

_OPTICAL_FROM_SENSOR = Pose(np.zeros(3), np.array([[0.0, -1, 0], [0, 0, -1], [1, 0, 0]]))
"""Gazebo's cameras look along x with z up."""


class Drive(NamedTuple):
    """A position servo. SDF has no motor inertia, so the link that it moves is given that."""

    stiffness: float
    damping: float
    mass: float
    moment: float


_WRIST, _JAW = Drive(1, 0.02, 0.001, 1e-4), Drive(0.02, 4e-4, 0.0002, 2e-6)
DRIVES = {
    "yaw": Drive(60, 1.5, 0.01, 1e-4),
    "pitch": Drive(60, 1.5, 0.01, 0.01),
    "insertion": Drive(3000, 60, 0.3, 1e-4),
    "roll": _WRIST,
    "wrist_pitch": _WRIST,
    "wrist_yaw": _WRIST,
    **dict.fromkeys(JAWS, _JAW),
}


class _Joint(NamedTuple):
    name: str
    parent: str
    axis: tuple[int, int, int]
    pose: tuple[float, ...]
    limits: tuple[float, float]
    drive: Drive


def parked_joints(robot: Robot, arm: str) -> list[float]:
    """The values of the joints in `DRIVES` at which Gazebo's own read zero."""
    tool, pose = robot.tool_of(arm), robot.arms[arm].base_from_board @ robot.parked(arm)
    return [*kinematics.inverse(tool, pose), *[tool.jaw_open / 2] * len(JAWS)]


def ticks_per_frame(settings: SimulatorSettings) -> int:
    return round(1 / settings.camera_rate / TICK)


def world_files(
    board: Board, robot: Robot, layout: Layout, settings: SimulatorSettings, *, paced: bool = True
) -> dict[str, str]:
    """Texts by file name. A world that is not `paced` runs as fast as it is stepped."""
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined, autoescape=True)
    environment.filters["numbers"] = _numbers
    environment.filters["pose"] = lambda pose: _numbers([*pose.position, *pose.quaternion()])
    template = resources.files(__package__).joinpath("world.xml").read_text()
    lens = settings.intrinsics()
    world = environment.from_string(template).render(
        board=board,
        robot=robot,
        settings=settings,
        pi=math.pi,
        step=TICK / STEPS_PER_TICK,
        real_time_factor=int(paced),
        camera=robot.camera.board_from_camera @ _OPTICAL_FROM_SENSOR,
        # Gazebo rounds the period down, and must not come out below the whole number of ticks.
        camera_rate=1 / (ticks_per_frame(settings) * TICK + 1e-10),
        horizontal_field=2 * math.atan(lens.width / 2 / lens.fx),
        rings={ring: position(board, place) for ring, place in layout.items()},
        chain=capsule_chain(board.ring_size),
        joints={arm: _joints(robot, arm) for arm in robot.arms},
        jaws=JAWS,
        jaw_box=JAW_BOX,
    )
    outline = np.array([[-1, 0, 0], [1, 0, 0], [1, 1, 0], [-1, 1, 0]])
    tip = outline * (0.0007, 0.0008, 0) + (0, 0, robot.tool.jaw_length)
    return {
        WORLD_FILE: world + "\n",
        "ring.obj": torus(board.ring_size).as_obj(smooth=True),
        "jaw.obj": prism(outline * (0.0015, 0.002, 0), tip).as_obj(),
    }


def _numbers(values: list[float]) -> str:
    return " ".join(f"{value:.9g}" for value in values)


def _joints(robot: Robot, arm: str) -> list[_Joint]:
    tool, parked = robot.tool_of(arm), parked_joints(robot, arm)
    yaw, pitch, insertion, roll, wrist_pitch, wrist_yaw, jaw, _ = parked
    chain = [
        ((0, -1, 0), (0, 0, 0, 0, -yaw, 0)),
        ((-1, 0, 0), (0, 0, 0, -pitch, 0, 0)),
        ((0, 0, 1), (0, 0, -tool.insertion_offset - insertion, math.pi, 0, math.pi / 2)),
        ((0, 0, 1), (0, 0, 0, 0, 0, roll)),
        ((0, -1, 0), (0, 0, 0, 0, -wrist_pitch, 0)),
        ((-1, 0, 0), (0, 0, tool.wrist_length, -wrist_yaw, 0, 0)),
        *[((-side, 0, 0), (0, 0, 0, -side * jaw, 0, 0)) for side in JAWS.values()],
    ]
    links = [f"{joint}_link" for joint in JOINTS]
    parents = ["base", *links, links[-1]]
    limits = [*tool.joint_limits.values(), *[(0, tool.jaw_limits[1] / 2)] * len(JAWS)]
    return [
        _Joint(name, parent, axis, pose, (low - zero, high - zero), DRIVES[name])
        for name, parent, (axis, pose), (low, high), zero in zip(
            DRIVES, parents, chain, limits, parked, strict=True
        )
    ]
