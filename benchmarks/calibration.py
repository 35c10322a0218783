"""From `calibrate` to a solved scene with a RealSense D405 or D435, and the calibration's error.

The lab's camera and bases stand away from the profile's. It is calibrated under `realistic`
conditions; only then do the board and the camera shift, and the robot must solve a random scene.
"""

import argparse
import itertools
import math
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from surgical_autonomy.perception.calibration.errors import PoorFitError
from surgical_autonomy.perception.calibration.pattern import displacement
from surgical_autonomy.perception.calibration.session import Session
from surgical_autonomy.perception.drift import DriftMonitor
from surgical_autonomy.sim.emulation import displaced
from surgical_autonomy.sim.simulation import Simulation
from surgical_autonomy.task.files import Document
from surgical_autonomy.task.geometry import Pose
from surgical_autonomy.task.robot import Placement
from surgical_autonomy.task.settings import settings_from
from surgical_autonomy.workflows.episode import Episode
from surgical_autonomy.workflows.setup import Setup
from surgical_autonomy.workflows.simulated_lab import SimulatedLab

# The colour stream's size and vertical field, the depth stream's nearest range, noise at 0.25 m and
# baseline, the colour pixels to a depth pixel, and the distance at which the manual mounts it.
CAMERAS = {
    "D405": ((848, 480), 58, 0.07, 0.00065, 0.018, 1.0, 0.15),
    "D435": ((1280, 720), 42, 0.2, 0.000235, 0.05, 2.2, 0.29),
}
UNSTEADINESS = 0.0005


def lab_with(camera):
    (width, height), field, nearest, noise, baseline, spread, distance = CAMERAS[camera]
    sensor = {"depth_noise": noise, "stereo_baseline": baseline, "depth_noise_spread": spread}
    unmoved = dict.fromkeys(("camera_shift", "camera_turn", "board_shift", "board_turn"), 0)
    simulator = {
        "image_width": width,
        "image_height": height,
        "vertical_field": math.radians(field),
        "nearest_range": nearest,
        "conditions": {
            "realistic": sensor,
            "unmoved": {"extends": "realistic", **unmoved},
        },
    }
    setup = Setup.load()
    rotation = Rotation.from_euler("x", -135, degrees=True).as_matrix()
    mount = Placement.of(Pose(-distance * rotation[:, 2], rotation))
    return replace(
        setup,
        settings=settings_from(Document("", {"simulator": simulator}, {})),
        robot=setup.robot.changed({"camera": {"pose": mount}}),
    )


def calibrate(setup, truth, scenario, unsteadiness):
    with closing(Simulation(setup.board, truth, setup.settings.simulator, scenario)) as simulation:
        lab = SimulatedLab(simulation, unsteadiness, scenario.seed)
        perception = setup.settings.perception
        session = Session(setup.board, setup.robot, perception, lab, lab.operator, print)
        session.measure_board()
        return session.measure_arms({})


def errors(calibration, truth, board):
    """In mm, for the camera and each arm: the furthest that a point of the work is misplaced."""
    sides = [(-side / 2, side / 2) for side in board.size]
    corners = np.array(list(itertools.product(*sides, (0, board.center[2]))))
    pairs = [(calibration.camera, truth.camera.pose)]
    pairs += [(arm.base, truth.arms[name].base) for name, arm in calibration.arms.items()]
    return [1000 * displacement(found.pose @ true.pose.inverse(), corners) for found, true in pairs]


def accuracy(robot, seeds):
    setup, found = Setup.load(robot=robot, emulate=True), []
    for seed in seeds:
        truth = displaced(setup.robot, seed)
        calibration = calibrate(setup, truth, setup.scenario("standard", seed), 0)
        found.append(errors(calibration, truth, setup.board))
    worst = np.max(found, axis=0)
    print(
        f"{robot}: worst error of the camera {worst[0]:.2f} mm, of an arm {max(worst[1:]):.2f} mm"
    )


def solve(camera, seeds, conditions):
    setup = lab_with(camera)
    solved, collisions, alarms, residuals, misplaced, watching = 0, 0, 0, [], [], []
    for seed in seeds:
        truth = displaced(setup.robot, seed)
        try:
            unmoved = setup.scenario("random", seed, "unmoved")
            calibration = calibrate(setup, truth, unmoved, UNSTEADINESS)
        except PoorFitError as error:
            print(f"{camera} seed {seed}: refused: {error}", flush=True)
            continue
        residuals.append(1000 * calibration.residual)
        misplaced.append(errors(calibration, truth, setup.board)[0])
        board, robot = calibration.apply(setup.board, setup.robot)
        scenario = setup.scenario("random", seed, conditions)
        world = Simulation(setup.board, truth, setup.settings.simulator, scenario)
        monitor, alarmed = DriftMonitor(board, robot), False
        with closing(Episode(replace(setup, board=board, robot=robot), scenario, world)) as episode:
            for frame in (tick.frame for tick in episode.ticks() if tick.frame):
                began = time.process_time()
                alarmed |= bool(monitor.check(frame))
                watching.append(time.process_time() - began)
            outcome = episode.outcome()
        # In the ROS graph an alarm would have stopped the arms.
        solved += outcome.success and not alarmed
        collisions += len(outcome.score.collisions)
        alarms += alarmed
        if alarmed or not outcome.success:
            print(f"{camera} seed {seed}: {outcome.reason}; drift alarm: {alarmed}", flush=True)
    print(
        f"{camera}: solved {solved} of {len(seeds)}, {collisions} collisions; camera's worst error "
        f"{max(misplaced):.2f} mm; residual {np.median(residuals):.2f} mm (median); {alarms} drift "
        f"alarms, at {1000 * np.mean(watching):.1f} ms of CPU a frame"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", nargs="+", choices=[*CAMERAS, "dvrk", "ambf"])
    parser.add_argument("--seed", type=int, default=40000)
    parser.add_argument("--episodes", type=int, default=20)
    parser.add_argument("--conditions", choices=["realistic", "disturbed"], default="realistic")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.episodes)
    for name in options.what:
        if name in CAMERAS:
            solve(name, seeds, options.conditions)
        else:
            accuracy(name, seeds)
