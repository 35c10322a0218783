"""Stands for a person who teleoperates the arms, and so sees the true state.

It shares no motion with the robot's controller, from which the motion gallery is made.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from surgical_autonomy.sim.demonstrator_gestures import Gesture, Gestures
from surgical_autonomy.sim.demonstrator_hand import Manner
from surgical_autonomy.sim.scorer import Scorer
from surgical_autonomy.sim.world import TICK, World
from surgical_autonomy.task.atoms import ARMS, Atom, atom, other_arm
from surgical_autonomy.task.geometry import Array

_REGRASP_CHANCE = 0.1
_WRONG_PEG_CHANCE = 0.06
_REST_CHANCE = 0.5
_MAX_TRIES = 4
_ELBOW_ROOM = 0.03
"""Hands keep this far from where the other works, except to pass a ring."""


@dataclass(frozen=True)
class Performed:
    """An action, from the start of its first stroke until the hand was ready for the next."""

    action: Atom
    start: float
    end: float


class Demonstrator:
    """Carries out the actions in its own manner. Call `step` before each tick of the world."""

    def __init__(self, world: World, scorer: Scorer, actions: Iterable[Atom], seed: int) -> None:
        self.performed: list[Performed] = []
        """The truth, for tests and benchmarks. It includes second tries."""
        self._world, self._scorer = world, scorer
        # The camera's noise has the bare seed.
        self._random = random = np.random.default_rng([seed, 1])
        self._manner = Manner.drawn(random)
        self._hands = {arm: Gestures(arm, world, scorer, self._manner, random) for arm in ARMS}
        self._left = list(actions)
        self._wanted_away: set[str] = set()
        self._scripts = {arm: self._script(arm) for arm in ARMS}
        self._due = dict.fromkeys(ARMS, random.uniform(0.6, 1.5))

    @property
    def actions_left(self) -> int:
        return len(self._left)

    @property
    def finished(self) -> bool:
        return not self._left and not any(each.hand.busy_for for each in self._hands.values())

    def step(self) -> None:
        for arm, script in self._scripts.items():
            while self._due[arm] <= self._world.time:
                self._due[arm] = self._world.time + next(script)
            self._hands[arm].hand.command()

    def _script(self, arm: str) -> Gesture:
        hand, eager = self._hands[arm], False
        while True:
            if arm in self._wanted_away:
                yield from hand.rest()
                self._wanted_away.remove(arm)
            action = next((each for each in self._left if each.args[0] == arm), None)
            if action is None or not self._may_start(action, eager=eager):
                yield TICK
                continue
            if self._is_blocked(action):
                self._wanted_away.add(other_arm(arm))
                while self._wanted_away:
                    yield TICK
            if action.args[1:2] == ("peg",) and self._random.random() < _WRONG_PEG_CHANCE:
                yield from self._try_wrong_peg(action)
            yield from self._perform(action)
            if action.name == "grasp":
                yield from self._try_again(action)
            if action in self._left:
                self._left.remove(action)
            if action.name == "release":
                eager = self._random.random() < self._manner.two_handedness
                if self._left[:1] and self._left[0].args[0] != arm and not eager:
                    yield from hand.rest() if self._random.random() < _REST_CHANCE else ()

    def _perform(self, action: Atom) -> Gesture:
        hand = self._hands[action.args[0]]
        yield hand.pause()
        start = self._world.time
        yield from hand.of(action)
        self.performed.append(Performed(action, start, self._world.time))

    def _try_again(self, grasp: Atom) -> Gesture:
        """After a miss, or when the grip does not feel right."""
        arm = grasp.args[0]
        unhappy = self._random.random() < _REGRASP_CHANCE
        for _ in range(_MAX_TRIES):
            if self._hands[arm].held and not unhappy:
                return
            unhappy = False
            yield self._random.uniform(0.15, 0.6)
            for action in (atom("release", arm), Atom("move", grasp.args), grasp):
                yield from self._perform(action)
        if not self._hands[arm].held:
            self._left.clear()

    def _try_wrong_peg(self, move: Atom) -> Gesture:
        """To the nearest other free peg, until the mistake is noticed."""
        arm, board = move.args[0], self._world.board
        taken = {move.args[2], *map(self._scorer.peg_through, self._world.rings)}
        hands = [each.hand.aim.position[:2] for each in self._hands.values()]
        gaps = {
            name: math.dist(peg.at, self._target(move))
            for name, peg in board.pegs.items()
            if name not in taken
            and board.arms_reaching(*peg.at) == [arm]
            and all(math.dist(peg.at, hand) > _ELBOW_ROOM / 2 for hand in hands)
        }
        if gaps:
            yield from self._perform(atom("move", arm, "peg", min(gaps, key=gaps.__getitem__)))
            yield self._random.uniform(0.3, 1.2)

    def _may_start(self, action: Atom, *, eager: bool) -> bool:
        """In order, except that a ring may be fetched while the other hand places one."""
        before = self._left[: self._left.index(action)]
        if not before:
            return True
        if not eager or action.args[1:2] != ("ring",):
            return False
        other = self._hands[other_arm(action.args[0])]
        places = [self._target(each) for each in before if each.args[1:2] == ("peg",)]
        return (
            all(each.name == "release" or each.args[1] == "peg" for each in before)
            and other.held != action.args[2]
            and all(
                math.dist(self._target(action), place) > 1.2 * _ELBOW_ROOM
                for place in (*places, other.hand.aim.position[:2])
            )
        )

    def _is_blocked(self, action: Atom) -> bool:
        other = self._hands[other_arm(action.args[0])]
        return (
            action.name == "move"
            and other.held is None
            and action == self._left[0]
            and math.dist(self._target(action), other.hand.aim.position[:2]) < _ELBOW_ROOM
        )

    def _target(self, action: Atom) -> Array:
        match action.args[1:]:
            case "ring", ring:
                return self._world.ring_pose(ring).position[:2]
            case "peg", peg:
                return self._world.peg_tops[peg][:2]
        return np.array(self._world.board.center[:2])
