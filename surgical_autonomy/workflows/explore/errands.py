"""Finds the disagreements that matter to a plan.

An errand is to take one ring to a free peg, or just to be rid of it, from any state that other work
has left. Plans are made of errands. Each is planned as if all were possible that some hypothesis
allows, and a disputed step matters if it lies on one of the shortest of those plans.
"""

import contextlib
import functools
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from surgical_autonomy.planning.ring_graph import ring_named
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.task.atoms import ARMS, Atom, Fluents, atom, other_arm
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.layout import load_layout, start_observation
from surgical_autonomy.workflows.explore.rivals import Verdict

_CHANCE_OF_FRESH_SCENE = 0.2
_CHANCE_OF_FEWER_RINGS = 0.25
_CHANCE_OF_MISSED_GRASP = 0.15
_SCENES = ("random", "random", "random", "scattered", "occupied")


class Attempt(NamedTuple):
    state: Fluents
    action: Atom


Judge = Callable[[Attempt], Verdict]


class Errand(NamedTuple):
    start: Fluents
    ring: str
    peg: str | None
    """With none, the ring has only to be let go."""


class Errands:
    def __init__(self, board: Board, domain: Transitions, chance: random.Random) -> None:
        self._board, self._chance = board, chance
        self._actions, self._after = sorted(domain.actions), functools.cache(domain.after)
        self._options = functools.cache(self._handling)
        self._errands: list[Errand] = []

    def add(self, count: int, verdict: Judge) -> None:
        """Most new errands start midway through an earlier one."""
        plans = (self._steps(errand, verdict) for errand in self._errands)
        reached = [list(dict.fromkeys(step.state for step in steps)) for steps in plans]
        reached = [states for states in reached if states]
        for _ in range(count):
            if reached and self._chance.random() > _CHANCE_OF_FRESH_SCENE:
                state = self._chance.choice(self._chance.choice(reached))
            else:
                state = self._fresh_scene()
            if self._chance.random() < _CHANCE_OF_MISSED_GRASP:
                state = _after_missed_grasp(state, self._chance.choice(ARMS))
            for arm, _, ring in sorted(each.args for each in state if each.name == "in_hand"):
                starts = state, _cut_short(state, arm, ring)
                self._errands += [Errand(start, ring, None) for start in starts]
            ring = self._chance.choice(sorted(filter(None, set(map(ring_named, state)))))
            taken = {fluent.args[3] for fluent in state if fluent.name == "on"}
            if free := [peg for peg in self._board.pegs if peg not in taken]:
                self._errands.append(Errand(state, ring, self._chance.choice(free)))

    def steps(self, verdict: Judge) -> list[Attempt]:
        """Each step of each errand's shortest plans, up to the first that is in dispute."""
        steps = (step for errand in self._errands for step in self._steps(errand, verdict))
        return list(dict.fromkeys(steps))

    def _steps(self, errand: Errand, verdict: Judge) -> Iterator[Attempt]:
        onward = self._shortest_plans(errand, verdict)
        pending = [errand.start]
        while pending:
            state = pending.pop()
            for action, after in onward.pop(state, ()):
                yield (step := Attempt(state, action))
                if verdict(step) is Verdict.POSSIBLE:
                    pending.append(after)

    def _shortest_plans(
        self, errand: Errand, verdict: Judge
    ) -> dict[Fluents, list[tuple[Atom, Fluents]]]:
        """Breadth first. For each state on a shortest plan, the steps that stay on one."""
        start, ring, peg = errand
        placed = {atom("on", "ring", ring, "peg", peg)} if peg else set()
        held = _holding(ring).values()
        ways_in: dict[Fluents, list[Attempt]] = {start: []}
        layer, ends = [start], list[Fluents]()
        while layer and not ends:
            following = defaultdict(list)
            for state in layer:
                # Of two actions with one outcome, the second matters only if the first fails.
                outcomes = set()
                for step in self._options(state, ring):
                    if verdict(step) is not Verdict.IMPOSSIBLE:
                        after = self._after(state, (step.action,))
                        if after and after not in ways_in and after not in outcomes:
                            following[after].append(step)
                            outcomes.add(after)
            ways_in.update(following)
            layer = list(following)
            ends = [state for state in layer if placed <= state and state.isdisjoint(held)]
        onward = defaultdict(list)
        while ends:
            after = ends.pop()
            for state, action in ways_in.pop(after, ()):
                onward[state].append((action, after))
                ends.append(state)
        return onward

    def _handling(self, state: Fluents, ring: str) -> list[Attempt]:
        """What the arms might do to a ring, or to free a gripper for it."""
        holders = {arm for arm, fluent in _holding(ring).items() if fluent in state}

        def handles(action: Atom) -> bool:
            if named := ring_named(action):
                return named == ring
            if action.name == "release":
                return atom("closed_gripper", action.args[0]) in state
            return action.args[0] in holders

        return [Attempt(state, action) for action in self._actions if handles(action)]

    def _fresh_scene(self) -> Fluents:
        seed = self._chance.randrange(2**32)
        layout = load_layout("random", self._board, seed)
        with contextlib.suppress(InputError):
            layout = load_layout(self._chance.choice(_SCENES), self._board, seed)
        if self._chance.random() < _CHANCE_OF_FEWER_RINGS:
            kept = self._chance.sample(list(layout), self._chance.randint(1, len(layout)))
            layout = {ring: layout[ring] for ring in kept}
        return start_observation(self._board, layout).fluents


def _holding(ring: str) -> dict[str, Atom]:
    return {arm: atom("in_hand", arm, "ring", ring) for arm in ARMS}


def _cut_short(state: Fluents, arm: str, ring: str) -> Fluents:
    """An arm that was carrying a ring has stopped on its way."""
    other = other_arm(arm)
    on_peg = any(fluent.name == "on" and ring_named(fluent) == ring for fluent in state)
    if on_peg or atom("at", other, "ring", ring) in state:
        return state
    places = {f for f in state if f.name == "at" and f.args[0] == arm and not ring_named(f)}
    return state - places - {atom("reachable", other, "ring", ring)}


def _after_missed_grasp(state: Fluents, arm: str) -> Fluents:
    closed = atom("closed_gripper", arm)
    near = {each for each in state if each.name == "at" and each.args[0] == arm}
    return state if closed in state else (state - near) | {closed}
