"""Plan and check, beside plain incremental clingo and an exhaustive search."""

import gc
import itertools
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

import clingo
from clingo import ast

from surgical_autonomy.planning.planner import NoPlanError, Planner
from surgical_autonomy.planning.rules import load_rules
from surgical_autonomy.planning.solver import step_program
from surgical_autonomy.task.board import load_board
from surgical_autonomy.task.layout import load_layout, start_observation
from surgical_autonomy.task.values import Observation

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from planning_oracle import distances, make_board, successors

SEEDS = range(5000, 5200)
BASELINE_SECONDS = 60
BOARD, RULES = load_board(), load_rules()


class AddStep(ast.Transformer):
    def visit_SymbolicAtom(self, atom):  # noqa: N802
        term = atom.symbol
        step = ast.SymbolicTerm(term.location, clingo.Function("t"))
        return atom.update(symbol=term.update(arguments=[*term.arguments, step]))


def plain_incremental(start, sequential):
    """Ground one more step and solve, until the goal is met."""
    began = time.perf_counter()
    control = clingo.Control(["--warn=none"])
    one_step = step_program(BOARD, RULES).replace("{ given(F) } :- fluent(F).", "")
    one_step += ":- not sequential." if sequential else ":- sequential."
    with ast.ProgramBuilder(control) as builder:
        statements = []
        ast.parse_string("#program step(t)." + one_step, statements.append)
        for statement in statements:
            builder.add(AddStep()(statement))
    control.add(" ".join(f"next({fluent},-1)." for fluent in start.fluents))
    link = "given(F,t) :- next(F,t-1). #external last(t). :- last(t), ring(C,t), not done(C,t)."
    control.add("step", ["t"], link)
    control.ground([("base", [])])
    for step in range(100):
        control.ground([("step", [clingo.Number(step)])])
        last = clingo.Function("last", [clingo.Number(step)])
        control.assign_external(last, True)
        with control.solve(async_=True) as handle:
            if not handle.wait(max(0, began + BASELINE_SECONDS - time.perf_counter())):
                return f"over {BASELINE_SECONDS} s (at step {step})"
            if handle.get().satisfiable:
                return f"{time.perf_counter() - began:.1f} s, {step} steps"
        control.release_external(last)
    return "no plan"


def scenes(board, name, seeds):
    return [start_observation(board, load_layout(name, board, seed)) for seed in seeds]


def interrupted(start, seed):
    generator, state = random.Random(seed), start.fluents
    for _ in range(generator.randrange(1, 30)):
        options = successors(state)
        state = options[generator.choice(sorted(options))]
    return Observation(0, state, start.rings)


def report(name, board, starts):
    """A new planner each time, so the worst case includes a first call."""
    gc.collect()  # Frees the last planner now, not during a timed call.
    began = time.perf_counter()
    planner = Planner(board, RULES, 60)
    start_up = time.perf_counter() - began
    plans, cpu_ms = [], []
    for start in starts:
        began = time.process_time()
        plans.append(planner.plan(start))
        cpu_ms.append(1000 * (time.process_time() - began))
    times = [plan.plan_ms for plan in plans]
    longest = max(plans, key=lambda plan: len(plan.actions))
    print(
        f"| {name} | {len(plans)} | {sum(plan.shortest for plan in plans)} "
        f"| {len(longest.actions)} / {len(longest.steps)} | {statistics.median(times):.1f} "
        f"| {max(times):.1f} | {max(cpu_ms):.1f} | {start_up:.2f} |",
        flush=True,
    )


def time_planner():
    print("| Scenes | Plans | Proven shortest | Longest: actions / steps | Median ms ", end="")
    print("| Worst ms | Worst CPU ms | Start-up s |\n|---|---|---|---|---|---|---|---|")
    for name in ("standard", "occupied", "scattered", "random"):
        report(name, BOARD, scenes(BOARD, name, SEEDS if name in ("scattered", "random") else [0]))
    orders = itertools.permutations(BOARD.rings)
    layouts = [dict(zip(BOARD.rings, order, strict=True)) for order in orders]
    report("coloured pegs, every order", BOARD, [start_observation(BOARD, one) for one in layouts])
    report("interrupted", BOARD, list(map(interrupted, scenes(BOARD, "random", SEEDS), SEEDS)))
    for ring_count, peg_count in ((8, 16), (16, 48)):
        pegs = {f"p{n}": (-1) ** n for n in range(peg_count)}
        board = make_board(list(pegs)[:ring_count], pegs)
        starts = scenes(board, "standard", [0]) + scenes(board, "occupied", [0])
        starts += scenes(board, "random", SEEDS[:20])
        report(f"{ring_count} rings, {peg_count} pegs", board, starts)


def compare_with_exhaustive_search():
    small = make_board("abc", {"a": 1, "b": -1, "c": 0, "spare": -1})
    cases = [
        ("default board", BOARD, load_layout("standard", BOARD)),
        ("three rings, four pegs, one shared", small, {"a": "b", "b": "c", "c": (0, 0.1)}),
    ]
    for name, board, layout in cases:
        planner, start = Planner(board, RULES, 60), start_observation(board, layout)
        fewest = distances(start.fluents, layout)
        same = 0
        for state in random.Random(SEEDS[0]).sample(list(fewest), 1000):
            try:
                same += (
                    len(planner.plan(Observation(0, state, start.rings)).actions) == fewest[state]
                )
            except NoPlanError:
                same += fewest[state] is None
        print(f"{name}: as short as exhaustive search in {same} of 1000 of {len(fewest)} states")


def time_command():
    command = [Path(sys.executable).with_name("surgical-autonomy"), "plan", "standard"]
    times = []
    for _ in range(5):
        began = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - began)
    print(f"\nThe whole command `plan standard`: {statistics.median(times):.2f} s\n")


if __name__ == "__main__":
    time_planner()
    time_command()
    compare_with_exhaustive_search()
    print("\n| Plain incremental clingo | One action a step | One action an arm |\n|---|---|---|")
    for name in ("standard", "occupied"):
        start = scenes(BOARD, name, [0])[0]
        print(f"| {name} | {plain_incremental(start, True)} | {plain_incremental(start, False)} |")
