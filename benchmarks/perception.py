"""Time and accuracy of perception over simulated episodes, judged by the true state."""

import argparse
import time
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from surgical_autonomy.perception.perceiver import Perceiver
from surgical_autonomy.task.atoms import ARMS, atom
from surgical_autonomy.task.board import hue_and_saturation
from surgical_autonomy.task.geometry import Pose, distance_to_circle, length
from surgical_autonomy.workflows.episode import Episode
from surgical_autonomy.workflows.setup import Setup

STEADY_TICKS = 15
JPEG = [
    *(cv2.IMWRITE_JPEG_QUALITY, 95),
    *(cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444),
]


def true_fluents(simulation):
    """`on` and `in_hand` from true poses and contacts, with none of perception's code."""
    rings, scorer = simulation.world.rings, simulation.scorer
    held = {atom("in_hand", arm, "ring", ring) for ring in rings for arm in scorer.holders(ring)}
    return held | {
        atom("on", "ring", r, "peg", peg) for r in rings if (peg := scorer.peg_through(r))
    }


def as_recorded(frame):
    packed = cv2.imencode(".jpg", frame.colour[..., ::-1], JPEG)[1]
    return replace(frame, colour=cv2.cvtColor(cv2.imdecode(packed, 1), cv2.COLOR_BGR2RGB))


def plain_script(frame, setup, peg_tops):
    """The baseline: a whole point cloud, a mask for each colour, and SciPy's torus fit.

    It is given the pegs, and looks only over the board.
    """
    lens, size = frame.intrinsics, setup.board.ring_size
    rows, columns = np.indices(frame.depth.shape)
    rays = np.dstack([(columns - lens.cx) / lens.fx, (rows - lens.cy) / lens.fy, rows * 0 + 1])
    cloud = setup.robot.camera.board_from_camera.apply(rays * frame.depth[..., None] / 1000)
    hsv = cv2.cvtColor(frame.colour, cv2.COLOR_RGB2HSV)
    pegs = np.array(list(peg_tops.values()))[:, :2]
    centres = {}
    for name, ring in setup.board.rings.items():
        gap = np.abs((2.0 * hsv[..., 0] - hue_and_saturation(ring.colour)[0] + 180) % 360 - 180)
        points = cloud[(gap < 20) & (hsv[..., 1] > 100) & (hsv[..., 2] > 30)]
        points = points[(np.abs(points[:, :2]) < np.array(setup.board.size) / 2).all(axis=1)]
        points = points[np.linalg.norm(points[:, None, :2] - pegs, axis=2).min(axis=1) > 0.003]

        def residuals(guess, points=points):
            pose = Pose(guess[:3], Rotation.from_rotvec([*guess[3:], 0]).as_matrix())
            return 1000 * (distance_to_circle(points, pose, size.radius) - size.section / 2)

        if len(points) > 25:
            start = [*points.mean(axis=0) - (0, 0, 0.001), 0, 0]
            centres[name] = least_squares(residuals, start, loss="soft_l1").x[:3]
    return centres


def timed(function, times):
    def call(*arguments):
        began = time.process_time()
        result = function(*arguments)
        times.append(time.process_time() - began)
        return result

    return call


def measure(setup, scenario, values, shares):
    """Errors are taken in the scene's frame, since the arms are steered by the same camera."""
    pinch, arms = setup.robot.tool.pinch_point, setup.robot.arms
    replayer = Perceiver(setup.board, setup.robot, setup.settings.perception)
    baseline = timed(plain_script, values["Baseline: CPU for a frame, ms"])
    truths, seen_fluents = {}, {}
    with closing(Episode(setup, scenario)) as episode:
        world, perceiver = episode.simulation.world, episode.perceiver
        perceiver.observe = timed(perceiver.observe, values["CPU for a frame, ms"])
        for tick in episode.ticks():
            reported = {a: arms[a].board_from_base @ tick.measured[a].base_from_tool for a in ARMS}
            truths[round(100 * tick.time)] = (
                {arm: (pinch(reported[arm]), pinch(world.tool_pose(arm))) for arm in ARMS},
                {ring: world.ring_pose(ring).position for ring in world.rings},
                true_fluents(episode.simulation),
            )
            for arm in ARMS:
                replayer.arms.add(arm, tick.measured[arm])
            if not tick.perceived:
                continue
            scene, seen = tick.perceived
            again = replayer.observe(as_recorded(tick.frame))[1]
            shares["Frames with the same fluents after JPEG"].append(again.fluents == seen.fluents)
            if scene.blocked:
                continue
            tools, rings, _ = truths[number := round(100 * scene.time)]
            seen_fluents[number] = {f for f in seen.fluents if f.name in ("on", "in_hand")}
            as_seen = (scene.board_from_camera @ world.world_from_camera.inverse()).apply
            for arm, (said, true) in tools.items():
                estimate = scene.tools[arm]
                values["Jaws as reported, mm"].append(length(said - true))
                values["Jaws as corrected, mm"].append(
                    length(said + estimate.offset - as_seen(true))
                )
                shares["Tool estimates that were sure"].append(estimate.sure)
            for name, ring in scene.rings.items():
                values["Ring, mm"].append(length(ring.pose.position - as_seen(rings[name])))
            for name, top in scene.pegs.items():
                values["Peg, mm"].append(length(top - as_seen(world.peg_tops[name])))
            if number % 500 == 100:
                as_filed = setup.robot.camera.board_from_camera @ world.world_from_camera.inverse()
                for name, centre in baseline(tick.frame, setup, scene.pegs).items():
                    values["Baseline: ring, mm"].append(
                        length(centre - as_filed.apply(rings[name]))
                    )
    for number, fluents in seen_fluents.items():
        around = range(number - STEADY_TICKS, number + STEADY_TICKS)
        truth = truths[number][2]
        if all(truths[each][2] == truth for each in around if each in truths):
            shares["Frames with on and in_hand right, 0.15 s from any change"].append(
                fluents == truth
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=20)
    parser.add_argument("--seed", type=int, default=41_000)
    parser.add_argument("--conditions", default="realistic")
    parser.add_argument("--board", type=Path)
    parser.add_argument("--params-file", type=Path)
    options = parser.parse_args()
    setup = Setup.load(board=options.board, params_file=options.params_file)
    values, shares = defaultdict(list), defaultdict(list)
    for seed in range(options.seed, options.seed + options.episodes):
        measure(setup, setup.scenario("random", seed, options.conditions), values, shares)
    print("| Measure | Count | Mean | Median | 99th percentile | Most |")
    for name, each in sorted(values.items()):
        figures = 1000 * np.array([np.mean(each), *np.percentile(each, [50, 99, 100])])
        print(f"| {name} | {len(each)} |", " | ".join(f"{x:.2f}" for x in figures), "|")
    for name, each in shares.items():
        print(f"{name}: {sum(each)} of {len(each)}")


if __name__ == "__main__":
    main()
