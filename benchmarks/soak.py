"""Keeps the whole graph working, recording and watched, and reports each node's memory.

The simulator moves placed rings back, so the task never ends. Memory is what a process has to
itself: shared segments fill up slowly, but are of a fixed size. Needs about 200 MB of temporary
disk space for each minute.
"""

import argparse
import sys
import tempfile
import time

import numpy as np
import psutil
from everything_inputs import Inputs
from everything_ros import FIRST_SEED, graph_of
from scipy.stats import theilslopes

from surgical_autonomy.task.values import TaskState

SAMPLES = 120
COLUMNS = 6
GROWING = 0.1
"""Megabytes a minute, over the second half."""


def soak(graph, minutes):
    """Each node's megabytes at even times, and how often the task had to be resumed."""
    processes = {name: psutil.Process(each.pid) for name, each in graph.processes.items()}
    samples, resumed, began = {name: [] for name in processes}, 0, time.monotonic()
    done = []
    for number in range(SAMPLES + 1):
        due = began + 60 * minutes * number / SAMPLES
        graph.until(lambda due=due: time.monotonic() >= due)
        if graph.status.state.ended:
            sys.exit(
                f"the task {graph.status.state.value}: {graph.status.reason}\n{graph.log[-2000:]}"
            )
        if graph.status.state is TaskState.PAUSED:
            print(f"resuming after: {graph.status.reason}", file=sys.stderr)
            resumed += graph.ask("start")
        for name, process in processes.items():
            if graph.processes[name].poll() is not None:
                sys.exit(f"{name} ended\n{graph.log[-2000:]}")
            memory = process.memory_info()
            samples[name].append((memory.rss - memory.shared) / 2**20)
        done.append(graph.status.actions_done)
    if done[-1] == done[-SAMPLES // 4]:
        print("warning: no action was done in the last quarter, so this shows little")
    return samples, resumed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    minutes = parser.parse_args().minutes
    with tempfile.TemporaryDirectory() as work:
        settings = Inputs(work, "small").unending_settings
        with graph_of(seed=FIRST_SEED, record=True, endless="true", params_file=settings) as graph:
            graph.start()
            graph.until(lambda: graph.status and graph.status.state is TaskState.RUNNING)
            with graph.console_open():
                samples, resumed = soak(graph, minutes)
            status = graph.status

    print(f"{status.time / 60:.1f} simulated minutes: {status.actions_done} actions, ", end="")
    print(f"{status.handovers} handovers, {status.replans} replans, resumed {resumed} times.\n")
    times, shown = np.linspace(0, minutes, SAMPLES + 1), slice(None, None, SAMPLES // COLUMNS)
    heads = " | ".join(f"{each:.3g}" for each in times[shown])
    print(f"| MB at minute | {heads} | MB a minute, second half |\n" + "|---" * (COLUMNS + 3) + "|")
    growing = []
    for name, sizes in samples.items():
        slope = theilslopes(sizes[SAMPLES // 2 :], times[SAMPLES // 2 :]).slope
        print(f"| {name} | {' | '.join(f'{size:.1f}' for size in sizes[shown])} | {slope:.2f} |")
        growing += [name] if slope > GROWING else []
    if growing:
        sys.exit(f"\nStill growing by over {GROWING} MB a minute: {', '.join(growing)}")


if __name__ == "__main__":
    main()
