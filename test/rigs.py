"""Simulated rigs whose camera and arms stand elsewhere than the profile says."""

import itertools
import math
from contextlib import closing

import numpy as np
from scipy.spatial.transform import Rotation

from surgical_autonomy.perception.calibration.pattern import displacement
from surgical_autonomy.sim.simulation import Simulation
from surgical_autonomy.task.geometry import UP, Pose, cross, unit
from surgical_autonomy.task.robot import Placement


def moved(x=0.0, y=0.0, z=0.0, about_z=0.0, about_x=0.0):
    """A shift in millimetres and a turn in degrees."""
    turn = Rotation.from_euler("zx", [about_z, about_x], degrees=True)
    return Pose(np.array([x, y, z]) / 1000, turn.as_matrix())


def looking_from(distance, elevation=45, bearing=-90):
    up, around = math.radians(elevation), math.radians(bearing)
    back = np.array(
        [math.cos(up) * math.cos(around), math.cos(up) * math.sin(around), math.sin(up)]
    )
    right = unit(cross(UP, back))
    return Pose(distance * back, np.column_stack([right, cross(-back, right), -back]))


def with_camera(robot, pose):
    return robot.changed({"camera": {"pose": Placement.of(pose)}})


def error_mm(found, true):
    """The furthest that a point of the work is misplaced."""
    corners = np.array(list(itertools.product((-0.06, 0.06), (-0.055, 0.055), (0, 0.035))))
    return 1000 * displacement(found @ true.inverse(), corners)


def frames(setup, count=1, *, camera=None, board=None, flaws="nominal", **lens):
    robot = setup.robot if camera is None else with_camera(setup.robot, camera)
    settings = setup.settings.simulator.model_copy(update=lens)
    scenario = setup.scenario("standard", 0, flaws)
    with closing(Simulation(board or setup.board, robot, settings, scenario)) as simulation:
        taken = []
        while len(taken) < count:
            if frame := simulation.tick():
                taken.append(frame)
        return taken
