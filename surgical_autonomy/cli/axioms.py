"""What `learn` does with executions, and the `compare` command."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from surgical_autonomy.cli.output import AsJson, BoardFile, DomainFile, GoalFile, finish
from surgical_autonomy.task.errors import InputError

if TYPE_CHECKING:
    from surgical_autonomy.learning import Task
    from surgical_autonomy.task.board import Board
    from surgical_autonomy.workflows.axioms.checks import Difference, SceneCheck
    from surgical_autonomy.workflows.axioms.induction import Learned

SCENE_SECONDS = 1.0
DIFFERENCES_SHOWN = 3


def compare(
    axioms: Annotated[
        Path | None, typer.Argument(help="An axiom file. By default, the packaged one.")
    ] = None,
    against: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Axioms to use in place of the reference.")
    ] = None,
    scene: Annotated[
        str | None, typer.Option(help="Start from this scene, not from the sample scenes.")
    ] = None,
    states: Annotated[int, typer.Option(min=1, help="Visit at most this many states.")] = 5000,
    board: BoardFile = None,
    domain: DomainFile = None,
    goal: GoalFile = None,
    as_json: AsJson = False,
) -> None:
    """Show each action that axioms allow and the reference forbids, or the other way round."""
    from surgical_autonomy.planning.rules import load_rules, reference_rules
    from surgical_autonomy.planning.transitions import Transitions
    from surgical_autonomy.task.board import load_board
    from surgical_autonomy.task.layout import load_layout, start_observation
    from surgical_autonomy.workflows.axioms import checks

    setup, files = load_board(board), {"domain": domain, "goal": goal}
    ours = Transitions(setup, load_rules(axioms, **files))
    other = load_rules(against, **files) if against else reference_rules(**files)
    starts = list(checks.sample_scenes(setup).values())
    starts = [start_observation(setup, load_layout(scene, setup))] if scene else starts
    found = checks.compare(ours, Transitions(setup, other), (s.fluents for s in starts), states)

    listed = [
        {"action": str(action), "allowed": allowed, "state": sorted(map(str, state))}
        for action, allowed, state in found.differences
    ]
    names = str(axioms or "the packaged file"), str(against or "the reference")
    extent = "all that can be reached" if found.complete else "more can be reached"
    finish(
        {"states": found.states, "complete": found.complete, "differences": listed},
        *_differences(found.differences, *names),
        f"{len(listed):,} differences in {found.states:,} states ({extent}).",
        as_json=as_json,
        succeeded=not listed,
    )


def _differences(differences: list["Difference"], ours: str, theirs: str) -> Iterator[str]:
    groups = defaultdict(list)
    for each in differences:
        groups[each.action.name, each.action.args[1:2], each.ours_allow].append(each)
    for (*_, ours_allow), group in sorted(groups.items()):
        allows, forbids = (ours, theirs) if ours_allow else (theirs, ours)
        yield f"Allowed by {allows}, forbidden by {forbids} ({len(group):,} like these):"
        for action, _, state in sorted(group, key=lambda each: len(each.state))[:DIFFERENCES_SHOWN]:
            shown = (f for f in sorted(state) if (f.name, f.args[1:2]) != ("reachable", ("peg",)))
            yield f"  {action} when {' '.join(map(str, shown))}"


def sample_checks(
    learned: "Learned", board: "Board", domain: Path | None, goal: Path | None
) -> list["SceneCheck"]:
    """The reference axioms judge the plans too, unless the domain lacks their words."""
    from surgical_autonomy.planning.planner import Planner
    from surgical_autonomy.planning.rules import reference_rules
    from surgical_autonomy.planning.transitions import Transitions
    from surgical_autonomy.workflows.axioms.checks import check_scenes, sample_scenes

    if learned.rules is None:
        return []
    try:
        reference = Transitions(board, reference_rules(domain=domain, goal=goal))
    except InputError:
        reference = None
    planner = Planner(board, learned.rules, SCENE_SECONDS)
    return check_scenes(planner, sample_scenes(board), reference)


def export_tasks(tasks: Mapping[str, "Task"], folder: Path) -> None:
    from surgical_autonomy.learning import format_task

    folder.mkdir(parents=True, exist_ok=True)
    for action, task in tasks.items():
        name = "_".join(re.findall(r"\b[a-z]\w*", action))
        (folder / f"{name}.las").write_text(format_task(task), encoding="utf-8")


def show_learned(
    learned: "Learned", scenes: list["SceneCheck"], began: float, *, as_json: bool
) -> None:
    results = [each.result for each in learned.actions]
    fields = {
        "rules": [axiom.text for axiom in learned.axioms],
        "score": learned.score,
        "uncovered": [example.name for example in learned.uncovered],
        "seconds": round(time.perf_counter() - began, 3),
        "proven": all(result.proven for result in results),
        "needed_by": [axiom.needed_by for axiom in learned.axioms],
        "conflict": [name for result in results for name in result.conflict],
        "stopped": next((result.stopped for result in results if result.stopped), None),
        "invalid": [example.name for example in learned.invalid],
        "actions": {
            each.action: {
                "positive": sum(example.possible for example in each.examples),
                "negative": sum(not example.possible for example in each.examples),
                "length": sum(axiom.length for axiom in each.axioms),
                "seconds": round(each.seconds, 3),
            }
            for each in learned.actions
        },
        "scenes": [vars(check) for check in scenes],
    }
    lines = [learned.program.rstrip()] if learned.score is not None else []
    lines += [*_failures(learned), *_scene_lines(scenes)]
    finish(fields, *lines, as_json=as_json, succeeded=learned.rules is not None)


def _failures(learned: "Learned") -> Iterator[str]:
    for each in learned.actions:
        if each.result.score is not None:
            continue
        if not each.result.proven:
            yield f"{each.action}: stopped ({each.result.stopped}) before any rules were found."
            continue
        yield f"{each.action}: no rules within the mode bias cover these examples together:"
        yield from (f"  {one}" for one in each.examples if one.name in each.result.conflict)
        yield "Correct a label, widen the bias, or let some examples go with --penalty."
    if learned.invalid:
        yield "Taken together in the planner, the rules get these examples wrong:"
        yield from (f"  {example}" for example in learned.invalid)


def _scene_lines(scenes: list["SceneCheck"]) -> Iterator[str]:
    """As comments, so that standard output is an axiom file too."""
    if scenes:
        yield f"\n% Solves {sum(not c.problem for c in scenes)} of {len(scenes)} sample scenes:"
    for check in scenes:
        plan = None if check.actions is None else f"{check.actions} actions"
        yield f"%   {check.scene}: {'; '.join(filter(None, (plan, check.problem)))}"
