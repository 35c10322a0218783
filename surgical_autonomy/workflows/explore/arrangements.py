"""Where to put the rings and the arms so that some fluents hold."""

import math
import random
from collections import defaultdict

import numpy as np

from surgical_autonomy.planning.ring_graph import ring_named
from surgical_autonomy.sim.staging import Arrangement, Grip
from surgical_autonomy.task.atoms import ARMS, Atom, Fluents, atom
from surgical_autonomy.task.board import Board, Point
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Array, length
from surgical_autonomy.task.layout import Layout, check_place, position
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.workflows.explore.errands import Attempt

_DRAWS = 20
_PLACEMENT_TRIES = 300
_TURNS = np.radians(np.arange(-80, 81, 10))
_JAW_ROOM = 0.003
_ROOM_PER_RADIAN = 0.0003
_TIP_CLEARANCE = 0.0005
_HOVER_SECTIONS = 3


class Arranger:
    def __init__(self, board: Board, robot: Robot, chance: random.Random) -> None:
        self._board, self._robot, self._chance = board, robot, chance
        self._hover_height = board.peg_size.height + _HOVER_SECTIONS * board.ring_size.section

    def hardest(self, attempt: Attempt) -> tuple[Attempt, Arrangement] | None:
        """Of the arrangements that no rule could tell apart, one with the farthest way to go.

        An arm can stretch to some things just outside its region, but the rules have to hold for
        all of them. The attempt comes back with its pegs renamed to suit.
        """
        variants = (self._with_pegs_swapped(attempt) for _ in range(_DRAWS))
        drawn = [(each, places) for each in variants if (places := self._places(each))]
        if not drawn:
            return None
        attempt, (lying, aloft) = max(drawn, key=lambda each: self._stretch(each[0], *each[1]))
        return attempt, Arrangement(lying, aloft, self._grips(attempt.state, lying, aloft))

    def _with_pegs_swapped(self, attempt: Attempt) -> Attempt:
        alike = defaultdict(list)
        for name, peg in self._board.pegs.items():
            alike[tuple(self._board.arms_reaching(*peg.at))].append(name)
        names: dict[str, str] = {}
        for pegs in alike.values():
            names.update(zip(pegs, self._chance.sample(pegs, len(pegs)), strict=True))

        def renamed(term: Atom) -> Atom:
            *others, last = term.args
            return atom(term.name, *others, names[last]) if others[-1:] == ["peg"] else term

        return Attempt(frozenset(map(renamed, attempt.state)), renamed(attempt.action))

    def _places(self, attempt: Attempt) -> tuple[Layout, dict[str, Array]] | None:
        board, (state, action) = self._board, attempt
        lying: Layout = {f.args[1]: f.args[3] for f in sorted(state) if f.name == "on"}
        aloft = {}
        for ring in board.rings:
            if ring in lying or all(ring_named(fluent) != ring for fluent in state):
                continue
            holders = [arm for arm in ARMS if atom("in_hand", arm, "ring", ring) in state]
            arms = holders or [a for a in ARMS if atom("reachable", a, "ring", ring) in state]
            if holders and (spot := self._spot(state, holders[0])) is not None:
                aloft[ring] = spot
            elif not (place := self._on_base(lying, ring, arms)):
                return None
            elif [action] == [atom("release", arm) for arm in holders]:
                # No fluent says whether a ring that is held elsewhere has left the base.
                aloft[ring] = np.array([*place, self._hover_height])
            else:
                lying[ring] = place
        return lying, aloft

    def _spot(self, state: Fluents, arm: str) -> Array | None:
        """The centre, or the point over the peg, that an arm is at."""
        if atom("at", arm, "center") in state:
            return np.array(self._board.center)
        height, pegs = self._hover_height, self._board.pegs.items()
        over = (
            np.array([*peg.at, height]) for n, peg in pegs if atom("at", arm, "peg", n) in state
        )
        return next(over, None)

    def _on_base(self, layout: Layout, ring: str, arms: list[str]) -> Point | None:
        for _ in range(_PLACEMENT_TRIES):
            x, y = (self._chance.uniform(-side / 2, side / 2) for side in self._board.size)
            if self._board.arms_reaching(x, y) == arms:
                try:
                    check_place(self._board, layout, ring, (x, y))
                except InputError:
                    continue
                return x, y
        return None

    def _stretch(self, attempt: Attempt, lying: Layout, aloft: dict[str, Array]) -> float:
        match attempt.action.name, attempt.action.args:
            case "move", (arm, "peg", peg):
                goal = np.array(self._board.pegs[peg].at)
            case "move", (arm, "ring", ring):
                goal = self._centres(lying, aloft)[ring][:2]
            case _:
                return 0.0
        return -float(goal @ self._robot.arms[arm].side()[:2])

    def _centres(self, lying: Layout, aloft: dict[str, Array]) -> dict[str, Array]:
        height = self._board.ring_size.section / 2
        return aloft | {
            r: np.array([*position(self._board, at), height]) for r, at in lying.items()
        }

    def _grips(self, state: Fluents, lying: Layout, aloft: dict[str, Array]) -> dict[str, Grip]:
        size, centres = self._board.ring_size, self._centres(lying, aloft)
        grips = {}
        for arm in ARMS:
            pose, tool = self._robot.parked(arm), self._robot.tool_of(arm)
            if ring := next((r for r in centres if atom("at", arm, "ring", r) in state), None):
                shared = all(atom("at", each, "ring", ring) in state for each in ARMS)
                turn = 0.0 if shared or ring in aloft else self._roomiest(arm, ring, centres)
                side = self._robot.arms[arm].side(turn)
                point = centres[ring] + size.radius * side
                point[2] += 0 if ring in aloft else _TIP_CLEARANCE
                pose = tool.pinching(point, side)
            elif (spot := self._spot(state, arm)) is not None:
                pose = tool.pinching(spot, self._robot.arms[arm].side())
            grips[arm] = Grip(pose, atom("closed_gripper", arm) in state)
        return grips

    def _roomiest(self, arm: str, ring: str, centres: dict[str, Array]) -> float:
        """The direction from which the outer jaw is clearest of the pegs and the other rings."""
        size, pegs = self._board.ring_size, self._board.pegs.values()

        def room(turn: float) -> float:
            side = self._robot.arms[arm].side(turn)
            jaw = centres[ring] + (size.diameter / 2 + _JAW_ROOM) * side
            gaps = [math.dist(jaw[:2], peg.at) - self._board.peg_size.diameter for peg in pegs]
            gaps += [length(jaw - at) - size.diameter / 2 for r, at in centres.items() if r != ring]
            return min(2 * _JAW_ROOM, *gaps) - _ROOM_PER_RADIAN * abs(turn)

        return float(max(_TURNS, key=room))
