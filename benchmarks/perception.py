"""Time and accuracy of perception over simulated episodes, judged by the true state."""

import argparse
import time
from collections import Counter
from contextlib import closing

import cv2
import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from surgical_autonomy.task.atoms import ARMS, atom
from surgical_autonomy.task.board import hue_and_saturation
from surgical_autonomy.task.geometry import Pose, distance_to_circle
from surgical_autonomy.workflows.episode import Episode
from surgical_autonomy.workflows.setup import Setup

NEAR = 0.003


def true_fluents(episode, tick):
    """From true poses and contacts, with plain thresholds and none of perception's code."""
    world, scorer = episode.simulation.world, episode.simulation.scorer
    board, robot = world.board, world.robot
    fluents = set()
    for peg, description in board.pegs.items():
        fluents |= {atom("reachable", a, "peg", peg) for a in board.arms_reaching(*description.at)}
    for arm in ARMS:
        point = robot.tool.pinch_point(
            robot.arms[arm].board_from_base @ tick.measured[arm].base_from_tool
        )
        limit = NEAR
        for ring in world.rings:
            if distance_to_circle(point, world.ring_pose(ring), board.ring_size.radius) < NEAR / 2:
                fluents.add(atom("at", arm, "ring", ring))
        for ring in world.rings:
            if arm in scorer.holders(ring):
                fluents.add(atom("in_hand", arm, "ring", ring))
                point, limit = world.ring_pose(ring).position, board.ring_size.hole_radius
        if tick.commanded[arm].jaw < 0:
            fluents.add(atom("closed_gripper", arm))
        if np.linalg.norm(point - board.center) < NEAR:
            fluents.add(atom("at", arm, "center"))
        for peg, description in board.pegs.items():
            if np.linalg.norm(point[:2] - description.at) < limit:
                fluents.add(atom("at", arm, "peg", peg))
    for ring in world.rings:
        holders, peg = scorer.holders(ring), scorer.peg_through(ring)
        place = board.pegs[peg].at if peg else world.ring_pose(ring).position[:2]
        arms = holders or board.arms_reaching(*place)
        if any(atom("at", arm, "center") in fluents for arm in holders):
            arms = ARMS
        fluents |= {atom("reachable", arm, "ring", ring) for arm in arms}
        if peg:
            fluents.add(atom("on", "ring", ring, "peg", peg))
    return fluents


def plain_script(frame, setup):
    """The baseline: a whole point cloud, a mask for each colour, and SciPy's torus fit."""
    lens, size = frame.intrinsics, setup.board.ring_size
    rows, columns = np.indices(frame.depth.shape)
    rays = np.dstack([(columns - lens.cx) / lens.fx, (rows - lens.cy) / lens.fy, rows * 0 + 1])
    cloud = setup.robot.camera.board_from_camera.apply(rays * frame.depth[..., None] / 1000)
    hsv = cv2.cvtColor(frame.colour, cv2.COLOR_RGB2HSV)
    pegs = np.array([peg.at for peg in setup.board.pegs.values()])
    centres = {}
    for name, ring in setup.board.rings.items():
        gap = np.abs((2.0 * hsv[..., 0] - hue_and_saturation(ring.colour)[0] + 180) % 360 - 180)
        points = cloud[(gap < 20) & (hsv[..., 1] > 100) & (hsv[..., 2] > 30)]
        points = points[np.linalg.norm(points[:, None, :2] - pegs, axis=2).min(axis=1) > 0.003]

        def residuals(guess, points=points):
            pose = Pose(guess[:3], Rotation.from_rotvec([*guess[3:], 0]).as_matrix())
            return 1000 * (distance_to_circle(points, pose, size.radius) - size.section / 2)

        if len(points) > 25:
            start = [*points.mean(axis=0) - (0, 0, 0.001), 0, 0]
            centres[name] = least_squares(residuals, start, loss="soft_l1").x[:3]
    return centres


def measure(setup, seed, times, errors, counts):
    with closing(Episode(setup, setup.scenario("random", seed))) as episode:
        world, observe = episode.simulation.world, episode.perceiver.observe

        def timed(frame):
            began = time.perf_counter()
            perceived = observe(frame)
            times["ours"].append(time.perf_counter() - began)
            return perceived

        episode.perceiver.observe = timed
        for tick in episode.ticks():
            if not tick.perceived:
                continue
            scene, seen = tick.perceived
            found = {"ours": {name: ring.pose.position for name, ring in scene.rings.items()}}
            if len(times["ours"]) % 50 == 0:
                began = time.perf_counter()
                found["plain script"] = plain_script(tick.frame, setup)
                times["plain script"].append(time.perf_counter() - began)
            for method, centres in found.items():
                for name, centre in centres.items():
                    errors[method].append(np.linalg.norm(centre - world.ring_pose(name).position))
            # In rad/s, jaws included; insertion is divided by the shaft's length.
            speeds = np.abs(world.data.qvel[-16:].reshape(2, 8) / [1, 1, 0.15, 1, 1, 1, 1, 1])
            if speeds.max() < 0.02:
                counts["at rest"] += 1
                wrong = true_fluents(episode, tick) ^ seen.fluents
                counts["right"] += not wrong
                counts.update(f"wrong: {fluent.name}" for fluent in wrong)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=20)
    parser.add_argument("--seed", type=int, default=21_000)
    arguments = parser.parse_args()
    times, errors = ({"ours": [], "plain script": []} for _ in range(2))
    counts, setup = Counter(), Setup.load()
    for seed in range(arguments.seed, arguments.seed + arguments.episodes):
        measure(setup, seed, times, errors, counts)
    print("| Method | Frames | ms: median, 99th percentile | Ring error in mm: the same |")
    for method, seconds in times.items():
        ms, mm = (1000 * np.percentile(each, [50, 99]) for each in (seconds, errors[method]))
        print(
            f"| {method} | {len(seconds)} | {ms[0]:.1f}, {ms[1]:.1f} | {mm[0]:.2f}, {mm[1]:.2f} |"
        )
    print(f"Frames with every fluent right, of those with the arms at rest: {dict(counts)}")


if __name__ == "__main__":
    main()
