"""Simulated rigs whose camera and arms stand elsewhere than the profile says."""

import math
from contextlib import closing

import numpy as np
from scipy.spatial.transform import Rotation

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
    place = Placement(position=pose.position.tolist(), orientation=pose.quaternion().tolist())
    return robot.model_copy(update={"camera": robot.camera.model_copy(update={"pose": place})})


def frames(setup, count=1, *, camera=None, board=None, conditions="nominal", seed=0, **lens):
    robot = setup.robot if camera is None else with_camera(setup.robot, camera)
    settings = setup.settings.simulator.model_copy(update=lens)
    scenario = setup.scenario("standard", seed, conditions)
    with closing(Simulation(board or setup.board, robot, settings, scenario)) as simulation:
        taken = []
        while len(taken) < count:
            if frame := simulation.tick():
                taken.append(frame)
        return taken
