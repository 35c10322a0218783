"""Speed and memory of `run`, and of the ROS graph, with what its recording lost."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from surgical_autonomy.messages import topics
from surgical_autonomy.ros.starter import Graph
from surgical_autonomy.workflows.replay import RecordedRun

COMMAND = Path(sys.executable).with_name("surgical-autonomy")


def time_run(*options):
    began = time.perf_counter()
    command = [COMMAND, "run", "--json", *map(str, options)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    result = json.load(process.stdout)
    megabytes = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
    start_up = time.perf_counter() - began - result["wall_seconds"]
    factor = result["sim_seconds"] / result.pop("wall_seconds")
    return result, f"{factor:.1f} | {start_up:.1f} | {megabytes:.0f}"


def replay_agreement(bag):
    with RecordedRun(bag) as run:
        live = {seen.time: seen for seen in run.values(topics.FLUENTS)}
        same = [seen == live[seen.time] for _, seen in run.perceive_again()]
    return np.array([sum(same), len(same)])


def lost_messages(bag):
    """Gaps in the 100 Hz streams and in the numbered actions."""
    with RecordedRun(bag) as run:
        lost = total = 0
        for arm in run.arms.values():
            for channel in (*arm.measured, *arm.setpoint, arm.joints):
                ticks = np.rint([100 * stamp for stamp, _ in run.values(channel)])
                lost, total = lost + int(np.ptp(ticks)) + 1 - len(ticks), total + len(ticks)
        numbers = [each.id for each in run.values(topics.ACTION)]
        statuses = len(list(run.values(topics.ACTION_STATUS)))
        return lost + 3 * max(numbers) - len(numbers) - statuses, total + len(numbers) + statuses


def time_graph(scene, seed, folder):
    with (folder / "log").open("w+") as log:
        graph = Graph({"scene": scene, "seed": str(seed), "record": str(folder / "graph")}, log)
        began, cpu = time.perf_counter(), os.times()
        try:
            graph.start()
            status = graph.wait(600)
        finally:
            graph.stop()
        cores = (sum(os.times()[2:4]) - sum(cpu[2:4])) / (time.perf_counter() - began)
        log.seek(0)
        factor = re.search(r"Real-time factor (\d\.\d+)", log.read())[1]
    lost, total = lost_messages(folder / "graph")
    return f"{status == 0} | {factor} | {cores:.2f} | {lost} of {total}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=30_000)
    seed = parser.parse_args().seed
    agreement = np.zeros(2, int)
    print("| Scene | Way | Succeeded | Times real time | Start-up s | MB | Same result again |")
    print("| Scene | graph | Succeeded | Times real time | Cores busy | Messages lost |")
    for scene in ("standard", "occupied", "scattered"):
        with tempfile.TemporaryDirectory() as name:
            folder, options = Path(name), ("--scene", scene, "--seed", seed)
            first, figures = time_run(*options)
            print(f"| {scene} | run | {first['success']} | {figures} | |")
            again, figures = time_run(*options, "--record", folder / "run")
            print(f"| {scene} | run --record | {again['success']} | {figures} | {first == again} |")
            print(f"| {scene} | graph | {time_graph(scene, seed, folder)} |", flush=True)
            agreement += replay_agreement(folder / "run") + replay_agreement(folder / "graph")
    print("Replayed frames with the live fluents: {} of {}".format(*agreement))


if __name__ == "__main__":
    main()
