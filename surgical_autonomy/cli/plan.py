"""The `plan` command."""

import math
import time
from typing import Annotated

import typer

from surgical_autonomy.cli.output import (
    AsJson,
    AxiomsFile,
    BoardFile,
    DomainFile,
    GoalFile,
    Seed,
    finish,
)
from surgical_autonomy.task.errors import InputError


def plan(
    scene: Annotated[
        str, typer.Argument(help="standard, occupied, scattered, random, or a scene file.")
    ],
    axioms: AxiomsFile = None,
    domain: DomainFile = None,
    goal: GoalFile = None,
    sequential: Annotated[bool, typer.Option("--sequential", help="One action a step.")] = False,
    board: BoardFile = None,
    seed: Seed = 0,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="Give up after this.")] = 30.0,
    as_json: AsJson = False,
) -> None:
    """Print a shortest plan for a scene, without running it."""
    from surgical_autonomy.planning.planner import NoPlanError, Planner, PlanTimeoutError
    from surgical_autonomy.planning.rules import load_rules
    from surgical_autonomy.task.board import load_board
    from surgical_autonomy.task.layout import load_layout, start_observation

    if not 0 < timeout < math.inf:
        raise InputError(f"--timeout must be a positive number of seconds, not {timeout:g}")
    setup = load_board(board)
    start = start_observation(setup, load_layout(scene, setup, seed))
    rules = load_rules(axioms, domain=domain, goal=goal)
    began = time.perf_counter()
    try:
        planner = Planner(setup, rules, timeout)
        began = time.perf_counter()
        found = planner.plan(start, sequential=sequential)
    except (NoPlanError, PlanTimeoutError) as error:
        timed_out = isinstance(error, PlanTimeoutError)
        failure = {
            "steps": [],
            "plan_ms": 1000 * (time.perf_counter() - began),
            "status": "timeout" if timed_out else "no_plan",
            "reason": str(error),
        }
        heading = "Timed out" if timed_out else "No plan"
        finish(failure, f"{heading}: {error}.", as_json=as_json, succeeded=False)
        return

    steps = [[str(action) for action in step] for step in found.steps]
    lines = [f"{number:3}  {'  '.join(step)}" for number, step in enumerate(steps, 1)]
    proof = "shortest" if found.shortest else "not proven shortest"
    summary = f"{len(found.actions)} actions ({proof}) in {len(steps)} steps"
    finish(
        {"steps": steps, "plan_ms": found.plan_ms, "status": "planned", "shortest": found.shortest},
        *lines,
        f"{summary}, found and checked in {found.plan_ms:.1f} ms." if steps else "Already solved.",
        as_json=as_json,
    )
