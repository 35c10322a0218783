"""Learning the task's axioms: the paper's Table 1, the learned beside the reference, and noise."""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from surgical_autonomy.planning.planner import NoPlanError, Planner
from surgical_autonomy.planning.rules import load_rules, reference_rules
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.task.board import load_board
from surgical_autonomy.task.layout import load_layout, start_observation
from surgical_autonomy.workflows.axioms import checks
from surgical_autonomy.workflows.axioms.files import read_axioms
from surgical_autonomy.workflows.axioms.induction import Induction
from surgical_autonomy.workflows.axioms.sources import read_sources

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "test"))
from planning_oracle import make_board  # noqa: E402
from random_examples import from_executions, from_random_states, mislabelled  # noqa: E402

EXAMPLES = ROOT / "examples" / "peg_transfer"
BOARD = load_board()
SMALL = make_board("ab", {"a": 1, "b": -1, "spare": 1})
SCENE_SEEDS, NOISE_SEEDS = range(7000, 8000), range(200, 210)
PAPER = {
    "move(A,ring,C)": (4, 4, 0.487),
    "move(A,peg,P)": (11, 10, 49.17),
    "move(A,center)": (5, 5, 0.093),
    "extract(A,ring,C)": (2, 2, 0.058),
    "grasp(A,ring,C)": (2, 2, 0.09),
    "release(A)": (2, 2, 0.786),
}
"""Written length, learned length and seconds, from the paper's Table 1."""


def row(*cells):
    print("| " + " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in cells) + " |")


def heading(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def learn(sources, **options):
    return Induction(read_sources(sources), BOARD, **options).run()


def differences(rules):
    """In every state that two rings can reach on a board with three pegs."""
    start = start_observation(SMALL, {"a": "b", "b": (0, 0.1)}).fluents
    sides = (Transitions(SMALL, each) for each in (rules, reference_rules()))
    return checks.compare(*sides, [start], 10**6).differences


def scene_checks(rules, reference):
    return checks.check_scenes(Planner(BOARD, rules, 2), checks.sample_scenes(BOARD), reference)


def table_1():
    heading(
        *("Action", "Positive", "Negative", "Reference length", "Learned length", "Seconds"),
        *("Paper: written", "Paper: learned", "Paper: seconds"),
    )
    reference, rows = read_axioms(reference_rules().axioms), []
    for each in learn([EXAMPLES]).actions:
        positive = sum(example.possible for example in each.examples)
        written = sum(axiom.length for axiom in reference if each.action in axiom.text)
        learned = sum(axiom.length for axiom in each.axioms)
        counts = positive, len(each.examples) - positive
        rows.append((*counts, written, learned, each.seconds, *PAPER[each.action]))
        row(f"`{each.action}`", *rows[-1])
    row("total", *map(sum, zip(*rows, strict=True)))

    command = [Path(sys.executable).with_name("surgical-autonomy"), "learn", EXAMPLES]
    times = []
    for _ in range(5):
        began = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - began)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = (used.ru_utime + used.ru_stime) / len(times)
    print(
        f"\nThe whole command, with its checks: {statistics.median(times):.2f} s, {cpu:.2f} s CPU"
    )


def experiments(folder):
    heading("Sources", "Positive", "Negative", "Wrongly allowed", "Wrongly forbidden", "Solved")
    prior = folder / "prior.lp"
    prior.write_text(learn([EXAMPLES / "demonstration"]).program)
    reference = Transitions(BOARD, reference_rules())
    for names, known in [
        ("demonstration", None),
        ("robot", prior),
        ("robot added", prior),
        ("demonstration robot", None),
        ("robot", None),
        ("robot added", None),
        ("demonstration robot added", None),
    ]:
        learned = learn([EXAMPLES / name for name in names.split()], prior=known)
        labels = [example.possible for each in learned.actions for example in each.examples]
        allowed = [each.ours_allow for each in differences(learned.rules)]
        scenes = scene_checks(learned.rules, reference)
        row(
            names + (", with the demonstration's axioms as the prior" if known else ""),
            *(each.count(value) for each in (labels, allowed) for value in (True, False)),
            f"{sum(not check.problem for check in scenes)} of {len(scenes)} scenes",
        )


def against_the_reference():
    learned, reference = (Planner(BOARD, rules, 30) for rules in (load_rules(), reference_rules()))
    ours, theirs = (Transitions(BOARD, rules) for rules in (load_rules(), reference_rules()))
    same, cpu_ms = 0, []
    for seed in SCENE_SEEDS:
        start = start_observation(BOARD, load_layout("random", BOARD, seed))
        began = time.process_time()
        try:
            plan = learned.plan(start)
        except NoPlanError:
            continue
        cpu_ms.append(1000 * (time.process_time() - began))
        valid = checks.objection(theirs, start.fluents, plan) is None
        same += valid and len(plan.actions) == len(reference.plan(start).actions)
    print(f"\nValid plans of the reference's length: {same} of {len(SCENE_SEEDS)} random scenes")
    print(f"Planning: median {statistics.median(cpu_ms):.1f} ms CPU, worst {max(cpu_ms):.1f} ms")
    two_rings = start_observation(BOARD, {"red": "green", "green": (0, 0)})
    for name, starts, limit in [
        ("Two rings", [two_rings], 10**6),
        ("Four rings", checks.sample_scenes(BOARD).values(), 20_000),
    ]:
        found = checks.compare(ours, theirs, (each.fluents for each in starts), limit)
        extent = "all" if found.complete else "a sample of"
        print(f"{name}: {len(found.differences)} differences in {extent} {found.states:,} states")


def noise(folder):
    heading(
        *("Drawn from", "Examples", "Wrong labels", "Seeds", "Just the reference's axioms"),
        *("All sample scenes solved", "Median CPU s, from the file"),
    )
    draws = {
        "the executions": partial(from_executions, read_sources([EXAMPLES])),
        "random states": partial(from_random_states, BOARD),
    }
    reference, path = Transitions(BOARD, reference_rules()), folder / "noisy.yaml"
    for source, count, wrong, seeds in [
        ("the executions", 1000, 0.05, NOISE_SEEDS),
        ("random states", 1000, 0.0, NOISE_SEEDS[:5]),
        ("random states", 1000, 0.05, NOISE_SEEDS[:5]),
        ("random states", 2000, 0.05, NOISE_SEEDS[:3]),
        ("random states", 4000, 0.05, NOISE_SEEDS[:3]),
    ]:
        right, solved, times = 0, 0, []
        for seed in seeds:
            path.write_text(mislabelled(draws[source](count, seed), wrong, seed))
            began = time.process_time()
            rules = learn([path], penalty=2).rules
            times.append(time.process_time() - began)
            right += not differences(rules)
            solved += not any(check.problem for check in scene_checks(rules, reference))
        row(source, count, f"{wrong:.0%}", len(seeds), right, solved, statistics.median(times))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        table_1()
        experiments(Path(scratch))
        against_the_reference()
        noise(Path(scratch))
