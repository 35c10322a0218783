"""The live encoder with the shipped model: its scores on unseen episodes, and its speed.

Usage: motion_live.py [DATASET], where DATASET keeps the simulated episodes for the next run.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from surgical_autonomy.data.dataset import Dataset
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.geometry import Pose
from surgical_autonomy.task.values import ArmState
from surgical_autonomy.workflows.motion.corpus import simulate
from surgical_autonomy.workflows.motion.frames import labels_at
from surgical_autonomy.workflows.motion.live import LiveEncoder

SEEDS = range(3000, 3024)
BURST_SECONDS = 0.05


def bursts(trial, rate):
    """The arms' states at a rate, one arm's and then the other's, as the node drains them."""
    times = np.arange(0, trial.time[-1], 1 / rate)
    held = np.searchsorted(trial.time, times + 1e-6) - 1
    states = {}
    for arm in ARMS:
        poses, jaws = [Pose.from_quaternion(p[:3], p[3:]) for p in trial.poses(arm)], trial.jaw(arm)
        stamps = (times + trial.info.start_ns / 1e9).tolist()
        states[arm] = [ArmState(t, poses[i], jaws[i]) for t, i in zip(stamps, held, strict=True)]
    size = round(BURST_SECONDS * rate)
    starts = range(0, len(times), size)
    return [(arm, state) for at in starts for arm in ARMS for state in states[arm][at : at + size]]


def main(folder: Path) -> None:
    if not (folder / "trials").exists():
        simulate(folder, SEEDS)
    trials, said, true = list(Dataset(folder)), [], []
    for trial in trials:
        encoder = LiveEncoder()
        samples = [each for arm, state in bursts(trial, 100) for each in encoder.add(arm, state)]
        said += [[score > 0.5 for score in sample.scores.values()] for sample in samples]
        times = np.array([sample.time for sample in samples]) - trial.info.start_ns / 1e9
        true += [
            [a == label for a in encoder.activities] for label in labels_at(times, trial.segments)
        ]
    said, true = np.array(said), np.array(true)
    f1 = 2 * (said & true).sum(0) / (said.sum(0) + true.sum(0))
    print(f"F1 of scores above 0.5, over {len(said):,} frames of {len(trials)} episodes")
    for name, value in (*zip(encoder.activities, f1, strict=True), ("mean", f1.mean())):
        print(f"  {name:10} {value:.3f}")

    costs, cpu, seconds = [], 0.0, 0.0
    for trial in trials[:4]:
        encoder, states = LiveEncoder(), bursts(trial, 1000)
        began = time.process_time()
        for arm, state in states:
            before = time.perf_counter(), time.thread_time()
            if samples := encoder.add(arm, state):
                after = time.perf_counter(), time.thread_time()
                costs.append(np.subtract(after, before) / len(samples))
        cpu, seconds = cpu + time.process_time() - began, seconds + trial.info.seconds
    figures = 1000 * np.percentile(costs, [50, 99], 0).T
    for clock, (median, worst) in zip(("wall", "CPU"), figures, strict=True):
        print(f"One sample, {clock} time: median {median:.2f} ms, 99% {worst:.2f} ms")
    print(f"Two arms at 1 kHz: {cpu / seconds:.1%} of a core")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
