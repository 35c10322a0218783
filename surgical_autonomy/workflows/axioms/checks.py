"""Judges axioms by what they allow: beside other axioms, and on sample scenes."""

import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from surgical_autonomy.planning.planner import NoPlanError, Planner, PlanTimeoutError
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.task.atoms import ARMS, Atom, Fluents, atom
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.layout import BUILT_IN_SCENES, load_layout, start_observation
from surgical_autonomy.task.values import Observation, Plan

RANDOM_SAMPLES = 3


class Difference(NamedTuple):
    """An action that only one side allows in a state."""

    action: Atom
    ours_allow: bool
    state: Fluents


@dataclass(frozen=True)
class Comparison:
    states: int
    complete: bool
    """Whether these were all the states that can be reached."""
    differences: list[Difference]


@dataclass(frozen=True)
class SceneCheck:
    """`actions` is None without a plan. `problem` says why, or what is wrong with the plan."""

    scene: str
    actions: int | None
    problem: str | None


def sample_scenes(board: Board) -> dict[str, Observation]:
    """The built-in scenes that this board has room for."""
    seeds = {name: (name, 0) for name in BUILT_IN_SCENES if name != "random"}
    seeds |= {f"random --seed {seed}": ("random", seed) for seed in range(RANDOM_SAMPLES)}
    scenes = {}
    for label, (name, seed) in seeds.items():
        try:
            scenes[label] = start_observation(board, load_layout(name, board, seed))
        except InputError:
            continue
    return scenes


def check_scenes(
    planner: Planner, scenes: Mapping[str, Observation], reference: Transitions | None
) -> list[SceneCheck]:
    checks = []
    for name, start in scenes.items():
        try:
            plan = planner.plan(start)
        except (NoPlanError, PlanTimeoutError) as error:
            checks.append(SceneCheck(name, None, str(error)))
        else:
            problem = objection(reference, start.fluents, plan) if reference else None
            checks.append(SceneCheck(name, len(plan.actions), problem))
    return checks


def objection(reference: Transitions, state: Fluents, plan: Plan) -> str | None:
    """The first step of a plan that the reference axioms forbid."""
    for number, step in enumerate(plan.steps, 1):
        if (after := reference.after(state, step)) is None:
            return f"the reference axioms forbid step {number}, {' '.join(map(str, step))}"
        state = after
    return None


def compare(
    ours: Transitions, theirs: Transitions, starts: Iterable[Fluents], max_states: int
) -> Comparison:
    """Visit what can be reached by actions that both allow, and by grasps that miss.

    Depth first in a seeded random order, so that a limited visit still goes far from the starts.
    """
    chance = random.Random(0)
    stacks = [[start] for start in dict.fromkeys(starts)]
    visited: set[Fluents] = set()
    differences = []
    while stacks and len(visited) < max_states:
        stack = stacks.pop(0)
        state = stack.pop()
        visited.add(state)
        here, there = dict(ours.successors(state)), dict(theirs.successors(state))
        for action in sorted(here.keys() ^ there.keys()):
            differences.append(Difference(action, action in here, state))
        following = [after for action, after in here.items() if action in there]
        following += missed_grasps(state)
        chance.shuffle(following)
        stack += [after for after in following if after not in visited]
        stacks.append(stack)
        for each in stacks:
            while each and each[-1] in visited:
                each.pop()
        stacks = [each for each in stacks if each]
    return Comparison(len(visited), not stacks, differences)


def missed_grasps(state: Fluents) -> Iterator[Fluents]:
    """An arm that is at a ring closes on nothing, with the ring still beside it or not."""
    for arm in ARMS:
        closed = atom("closed_gripper", arm)
        near = {each for each in state if each.name == "at" and each.args[:2] == (arm, "ring")}
        if near and closed not in state:
            yield state | {closed}
            yield (state - near) | {closed}
