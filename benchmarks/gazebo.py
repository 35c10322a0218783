"""Success and CPU time of the ROS nodes on `random` scenes in Gazebo, or on the embedded simulator.

In a checkout, after `make setup-gazebo`: GAZEBO_PYTHON=tools/gazebo_python.sh python THIS_FILE
"""

import argparse
import os
import re
import tempfile
import time

from surgical_autonomy.ros.starter import Graph

PATIENCE = 1800


def cpu_seconds():
    times = os.times()
    return times.children_user + times.children_system


def episode(robot, seed):
    with tempfile.TemporaryFile("w+") as log:
        graph = Graph({"robot": robot, "scene": "random", "seed": str(seed)}, log)
        before, began = cpu_seconds(), time.monotonic()
        try:
            graph.start(next(iter(graph.specs)), "perception", "task_planner", "arm_controller")
            succeeded = graph.wait(PATIENCE) == 0
        except TimeoutError:
            succeeded = False
        finally:
            graph.stop()
        log.seek(0)
        text = log.read()
    summary = re.search(r"^(Succeeded|Failed).*?([\d.]+) s simulated", text, re.M | re.S)
    if not summary:
        raise SystemExit(text)
    cpu, wall = cpu_seconds() - before, time.monotonic() - began
    print(seed, *summary[0].splitlines(), f"({cpu:.0f} s of CPU, {wall:.0f} s wall)", flush=True)
    if not succeeded:
        print(text, flush=True)
    return succeeded, float(summary[2]), cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=10)
    parser.add_argument("--seed", type=int, default=40000)
    parser.add_argument("--robot", choices=["gazebo", "sim"], default="gazebo")
    options = parser.parse_args()
    os.environ.setdefault("GAZEBO_NETWORK", "private")
    results = [episode(options.robot, options.seed + n) for n in range(options.episodes)]
    succeeded, simulated, cpu = map(sum, zip(*results, strict=True))
    print(
        f"{succeeded} of {len(results)} succeeded, in {simulated / len(results):.1f} s on average"
    )
    print(f"{cpu / simulated:.2f} s of CPU for each simulated second, start-up included")


if __name__ == "__main__":
    main()
