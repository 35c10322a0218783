"""The `plan` command."""

import math
import time
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated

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

if TYPE_CHECKING:
    from surgical_autonomy.planning.planner import Planner
    from surgical_autonomy.task.atoms import Atom
    from surgical_autonomy.task.values import Observation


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
    why_not: Annotated[
        str | None, typer.Option(metavar="ACTION", help="Say what forbids this action instead.")
    ] = None,
    after: Annotated[
        list[str] | None,
        typer.Option(metavar="ACTION", help="Do this action first. May be given several times."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print a shortest plan for a scene, without running it, or say why an action is forbidden."""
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
        start = _advance(planner, start, after or [])
        if why_not is not None:
            _explain(planner, start, _action(planner, why_not), as_json)
            return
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


def _action(planner: "Planner", text: str) -> "Atom":
    from surgical_autonomy.task.atoms import Atom
    from surgical_autonomy.task.files import suggestion

    action = Atom.parse(text.strip().removesuffix("."))
    if action not in planner.actions:
        hint = suggestion(str(action), sorted(map(str, planner.actions)))
        raise InputError(f"the board and the domain have no action {action}; {hint}")
    return action


def _advance(planner: "Planner", start: "Observation", texts: list[str]) -> "Observation":
    fluents = start.fluents
    for action in (_action(planner, text) for text in texts):
        if (after := planner.outcome(fluents, action)) is None:
            raise InputError(f"--after {action} is forbidden: {planner.why_not(fluents, action)}")
        fluents = after
    return replace(start, fluents=fluents)


def _explain(planner: "Planner", start: "Observation", action: "Atom", as_json: bool) -> None:
    causes = planner.causes(start.fluents, action)
    lines = [f"{action} is forbidden:" if causes else f"{action} is allowed."]
    for cause in causes:
        lines.append(f"  {cause.words}")
        if origin := cause.origin:
            notes = [origin.rule, f"{origin.file}, line {origin.line}"]
            notes += [origin.lesson(), origin.remark * (cause.kind != "domain")]
            lines += [f"      {note}" for note in notes if note]
    fields = {
        "action": str(action),
        "allowed": not causes,
        "answer": planner.why_not(start.fluents, action),
        "causes": [asdict(cause) for cause in causes],
    }
    finish(fields, *lines, as_json=as_json)
