"""One feature of everything.py through the Python API. Usage: WORK SIZE NAME.

Each function starts up, yields, does the work, and may yield a note.
"""

import json
import sys
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import median

from everything_inputs import Inputs

PARTS_SECONDS = 6


def _planner_and_start(inputs):
    from surgical_autonomy.task.layout import load_layout, start_observation

    setup = inputs.setup()
    return setup.planner(), start_observation(setup.board, load_layout("standard", setup.board))


def plan(inputs):
    planner, start = _planner_and_start(inputs)
    yield
    found = planner.plan(start)
    yield f"{len(found.actions)} actions in {found.plan_ms:.0f} ms"


def why_not(inputs):
    from surgical_autonomy.task.atoms import Atom

    planner, start = _planner_and_start(inputs)
    yield
    began = time.perf_counter()
    assert planner.why_not(start.fluents, Atom.parse("move(psm1,peg,grey1)"))
    yield f"{1000 * (time.perf_counter() - began):.0f} ms for the first answer"


def run(inputs):
    """The command runs a whole episode, so this follows only its beginning, part by part."""
    from surgical_autonomy.workflows.episode import Episode

    def watch(name, owner, method):
        def timed(*arguments):
            began = time.process_time()
            result = original(*arguments)
            spent[name].append(time.process_time() - began)
            return result

        original = getattr(owner, method)
        setattr(owner, method, timed)

    setup, spent = inputs.setup(), defaultdict(list)
    with closing(Episode(setup, setup.scenario("standard", 40_000, "realistic"))) as episode:
        watch("simulator", episode.simulation, "tick")
        watch("perception", episode.perceiver, "observe")
        watch("planner", episode.executive, "step")
        watch("controller", episode.controller, "step")
        yield
        while episode.tick().time < PARTS_SECONDS:
            pass
    shares = (f"{name} {1000 * sum(each) / PARTS_SECONDS:.0f}" for name, each in spent.items())
    yield (
        f"the first {PARTS_SECONDS} s; ms of CPU in each: {', '.join(shares)}; "
        f"a frame is perceived in {1000 * median(spent['perception']):.0f} ms"
    )


def evaluate(inputs):
    from surgical_autonomy.workflows.evaluation import run_episodes
    from surgical_autonomy.workflows.setup import Setup

    setup = Setup.load()
    scenarios = [setup.scenario(str(inputs.one_ring), seed) for seed in range(inputs.episodes)]
    yield
    list(run_episodes(setup, scenarios))


def report(inputs):
    from surgical_autonomy.workflows.report import write_report

    yield
    write_report(inputs.recording, Path("out.html"))


def dataset(inputs):
    from surgical_autonomy.data.adding import add

    yield
    add("out", inputs.kinematics)


def learn(inputs):
    from surgical_autonomy.task.board import load_board
    from surgical_autonomy.workflows.axioms.induction import Induction
    from surgical_autonomy.workflows.axioms.sources import read_sources

    yield
    Induction(read_sources([inputs.executions]), load_board()).run()


def label(inputs):
    from surgical_autonomy.workflows.labelling import recordings

    yield
    recordings.label(inputs.demonstration, Path("out.yaml"))


def train(inputs):
    from surgical_autonomy.workflows.motion import training

    yield
    training.train(inputs.dataset, "out.safetensors", steps=50)


def encode(inputs):
    from surgical_autonomy.workflows.motion import archive

    yield
    archive.encode(inputs.dataset, archive="out")


def search(inputs):
    from surgical_autonomy.workflows.motion import search

    yield
    search.search(inputs.encoded, "trial0", 30, 40)


if __name__ == "__main__":
    steps = globals()[sys.argv[3]](Inputs(*sys.argv[1:3]))
    next(steps)
    began = time.perf_counter()
    note = next(steps, "")
    print(json.dumps({"wall_seconds": time.perf_counter() - began, "note": note}))
