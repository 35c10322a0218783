"""Times each feature as a command, from Python and over ROS topics, on small and large inputs.

Every row is a new process. The other scripts here go deeper into one feature, beside a baseline.
"""

import argparse
import compileall
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
PROGRAM = Path(sys.executable).with_name("surgical-autonomy")
SIZES = ("small", "large")
SMALL = SIZES[:1]
BOARDS = ("4 rings, 8 pegs", "8 rings, 16 pegs")
SCENES = ("4 rings, 640x480", "8 rings, 1280x720")
HOURS = ("1 hour", "10 hours")
EPISODE = "--seed 40000 --conditions realistic --board {board} --params-file {settings}"


class Feature(NamedTuple):
    command: str
    """Names in braces are inputs that everything_inputs.py makes."""
    inputs: tuple[str, ...]
    """What the small and the large input are."""
    python: tuple[str, ...] = SIZES
    """The sizes at which everything_python.py's function of the same name is run too."""


FEATURES = {
    "help": Feature("--help", ("",), python=()),
    "plan": Feature("plan standard --board {board}", BOARDS),
    "why_not": Feature("plan standard --board {board} --why-not move(psm1,peg,grey1)", BOARDS),
    "run": Feature(f"run {EPISODE}", SCENES),
    "record": Feature(f"run {EPISODE} --record out", SCENES[:1], python=()),
    "evaluate": Feature(
        "evaluate --scene {one_ring} --episodes {episodes}", ("2 short episodes", "20"), SMALL
    ),
    "report": Feature("report {recording} -o out.html", ("1 episode", "3 minutes"), SMALL),
    "dataset": Feature("dataset add out {kinematics}", ("6 minutes", "1 hour")),
    "learn": Feature("learn {executions}", ("the shipped examples", "10 copies")),
    "compare": Feature("compare --states {states}", ("500 states", "5,000"), python=()),
    "label": Feature(
        "motion label {demonstration} -o out.yaml", ("1 ring", "2 minutes of that"), SMALL
    ),
    "explore": Feature("explore -o out.lp --max-trials {trials}", ("2 trials", "20"), python=()),
    "train": Feature("motion train {dataset} -o out.safetensors --steps 50", HOURS, SMALL),
    "encode": Feature("motion encode {dataset} --archive out", HOURS),
    "search": Feature("motion search {encoded} trial0 30 40", HOURS),
    "scene": Feature("scene gazebo -o out --board {board}", BOARDS, python=()),
}


class Inputs(dict):
    """Made when first named, in another process: a child's peak memory starts from its parent's."""

    def __init__(self, work, size):
        self._command = [sys.executable, HERE / "everything_inputs.py", work, size]

    def __missing__(self, name):
        made = subprocess.run([*self._command, name], stdout=subprocess.PIPE, text=True, check=True)
        self[name] = shlex.quote(made.stdout.strip())
        return self[name]


def measure(command):
    """The cells of a row, for a process that prints JSON."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        with subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=errors
        ) as process:
            printed = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
        errors.seek(0)
        if (status and not printed.startswith(b"{")) or b'"error"' in printed[:10]:
            return ["", "", "", "", f"FAILED: {errors.read().strip().splitlines()[-1]}"]
    result = json.loads(printed) if printed.startswith(b"{") else {}
    work = result.get("wall_seconds", result.get("plan_ms", 0) / 1000)
    note = result.get("note", "exit status 1" if status else "")
    if "success" in result:
        note = f"{result['sim_seconds'] / work:.1f} times real time; {result['cause'] or 'solved'}"
    start_up = f"{wall - work:.2f}" if work else ""
    cpu = usage.ru_utime + usage.ru_stime
    return [f"{wall:.2f}", start_up, f"{cpu:.2f}", f"{usage.ru_maxrss / 1024:.0f}", note]


def time_feature(name, work, sizes):
    feature = FEATURES[name]
    for size, described in zip(SIZES, feature.inputs, strict=False):
        if size not in sizes:
            continue
        words = shlex.split(feature.command.format_map(Inputs(work, size)))
        ways = {"command": [PROGRAM, *words, "--json"] if name != "help" else [PROGRAM, *words]}
        if size in feature.python:
            ways["Python"] = [sys.executable, HERE / "everything_python.py", work, size, name]
        for way, command in ways.items():
            print("|", " | ".join([name, described, way, *measure(command)]), "|", flush=True)


def main():
    names = [*FEATURES, "nodes", "graph", "lab"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", help=f"by default all: {', '.join(names)}")
    parser.add_argument("--size", choices=SIZES, help="only this one")
    parser.add_argument("--episodes", type=int, default=2, help="for the graph beside `run`")
    parser.add_argument("--work", type=Path, help="a folder that keeps the inputs for next time")
    options = parser.parse_args()
    if unknown := set(options.features) - set(names):
        parser.error(f"unknown feature {min(unknown)}; expected some of {', '.join(names)}")
    chosen, sizes = options.features or names, [options.size] if options.size else SIZES
    # As pip does on installing; otherwise each process may have to compile the sources.
    compileall.compile_dir(HERE.parent / "surgical_autonomy", quiet=1)
    began = time.perf_counter()
    with tempfile.TemporaryDirectory() as temporary:
        work = (options.work or Path(temporary)).resolve()
        if plain := [name for name in chosen if name in FEATURES]:
            print(
                "| Feature | Input | Way | Seconds | Of which start-up | CPU seconds | Peak MB | |"
            )
            print("|---" * 8 + "|")
        for name in plain:
            time_feature(name, work, sizes)
        if with_ros := [name for name in chosen if name not in FEATURES]:
            from everything_ros import time_graphs

            time_graphs(with_ros, work, sizes, options.episodes)
    print(f"\nAll of this took {time.perf_counter() - began:.0f} s.")


if __name__ == "__main__":
    main()
