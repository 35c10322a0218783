"""All that can happen to one ring, found by clingo from the rules in force (one_ring.lp)."""

import functools
import heapq
import itertools
import math
from collections import defaultdict
from typing import NamedTuple

import clingo

from surgical_autonomy.planning.errors import Deadline
from surgical_autonomy.planning.rules import packaged_rules
from surgical_autonomy.planning.solver import Solver, Switches, as_atom
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.task.atoms import ARMS, Atom, Fluents, atom

_BLANK = "_ring"
_SHOWN = "#show sees_next/1. #show charged/1. #show finished/1."


class Leg(NamedTuple):
    """A ring's actions up to the moment that it frees a peg or an arm, or is done."""

    actions: tuple[Atom, ...]
    needs: int
    """The pegs and arms that it takes on the way, as bits."""
    target: int


def ring_named(term: Atom) -> str | None:
    """By convention, a ring's name follows the word `ring`."""
    args = term.args
    return args[args.index("ring") + 1] if "ring" in args[:-1] else None


def with_ring(term: Atom, name: str) -> Atom:
    if "ring" not in term.args[:-1]:
        return term
    position = term.args.index("ring") + 1
    return Atom(term.name, (*term.args[:position], name, *term.args[position + 1 :]))


class RingView:
    """The program that steps one ring. A view is the set of fluents that the ring sees."""

    def __init__(self, transitions: Transitions) -> None:
        terms = sorted((transitions.fluents - transitions.fixed) | transitions.actions)
        self._about = {t: (c, with_ring(t, _BLANK)) for t in terms if (c := ring_named(t))}
        self._of_arm = {t: t.args[0] for t in terms if t not in self._about and t.args[0] in ARMS}
        facts = [f"about({term},{ring},{blank})." for term, (ring, blank) in self._about.items()]
        facts += [f"of_arm({term},{arm})." for term, arm in self._of_arm.items()]
        rules = packaged_rules("one_ring.lp").read_text()
        self._solver = solver = Solver("\n".join([transitions.program, rules, *facts, _SHOWN]))
        self._sees = solver.switches("sees")
        given = solver.switches("given").literals
        self._fixed = Switches({fluent: given[fluent] for fluent in sorted(transitions.fixed)})
        self._focus = {str(shown.arguments[0]): at for shown, at in solver.atoms("focus")}
        self._read = functools.cache(_read)
        claims = [shown.arguments for shown, _ in solver.atoms("claims", 2)]
        shareable = {
            str(shown.arguments[0])
            for shown, literal in solver.atoms("shareable")
            if solver.solve([literal], first=True)
        }
        exclusive = sorted({str(resource) for _, resource in claims} - shareable)
        bits = {resource: 1 << index for index, resource in enumerate(exclusive)}
        self._claims = {with_ring(as_atom(f), _BLANK): bits.get(str(r), 0) for f, r in claims}
        self._jaws = {
            arm: bits.get(f"gripper({arm})", 0) for arm in ARMS if f"jaws({arm})" not in shareable
        }

    def of(self, state: Fluents, ring: str) -> Fluents:
        holders = [arm for arm in ARMS if atom("in_hand", arm, "ring", ring) in state]
        named = (self._about[fluent] for fluent in state if fluent in self._about)
        seen = {blank for name, blank in named if name == ring}
        return frozenset(seen | {f for f in state if holders and self._of_arm.get(f) in holders})

    def claims(self, view: Fluents) -> int:
        return sum({self._claims.get(fluent, 0) for fluent in view})

    def jammed(self, state: Fluents) -> dict[str, int]:
        """The arms that are closed on nothing and so must release first, with what each blocks."""
        holding = {fluent.args[0] for fluent in state if fluent.name == "in_hand"}
        return {
            arm: blocked
            for arm, blocked in self._jaws.items()
            if atom("closed_gripper", arm) in state and arm not in holding
        }

    def steps(
        self, view: Fluents, fixed: Fluents, ring: str | None
    ) -> tuple[list[tuple[tuple[Atom, ...], Fluents]], set[str]]:
        """The next views, each with the action charged (if any); and the rings that are done."""
        focus = [self._focus[ring]] if ring else []
        steps = []
        finished: set[str] = set()
        for answer in self._solver.solve(self._sees.only(view) + self._fixed.only(fixed) + focus):
            shown = defaultdict(list)
            for predicate, term in map(self._read, answer):
                shown[predicate].append(term)
            finished.update(term.name for term in shown["finished"])
            steps.append((tuple(shown["charged"]), frozenset(shown["sees_next"])))
        return sorted(steps, key=lambda step: (step[0], sorted(step[1]))), finished


def _read(shown: clingo.Symbol) -> tuple[str, Atom]:
    return shown.name, as_atom(shown.arguments[0])


class RingGraph:
    """Numbered views and the legs between them, for one ring or (with None) for any ring."""

    def __init__(self, view: RingView, fixed: Fluents, ring: str | None) -> None:
        self._view = view
        # Cached so that work cut short by a time-out is not lost.
        self._steps = functools.cache(functools.partial(view.steps, fixed=fixed, ring=ring))
        self._numbers: dict[Fluents, int] = {}
        self._edges: list[list[tuple[tuple[Atom, ...], int]]] = []
        self._finished: list[set[str]] = []
        self._distances: dict[str, list[float]] = {}
        self.claims: list[int] = []
        self.legs: list[list[Leg]] = []

    def node(self, view: Fluents, deadline: Deadline) -> int:
        """The number of a view. A new one is added with all that can follow it."""
        if view in self._numbers:
            return self._numbers[view]
        new = {}
        pending = [view]
        while pending:
            deadline.check()
            seen = pending.pop()
            if seen not in new and seen not in self._numbers:
                new[seen] = self._steps(seen)
                pending.extend(after for _, after in new[seen][0])
        for seen in new:
            self._numbers[seen] = len(self._numbers)
        for seen, (steps, finished) in new.items():
            self._edges.append([(action, self._numbers[after]) for action, after in steps])
            self._finished.append(finished)
            self.claims.append(self._view.claims(seen))
        self.legs.extend(self._find_legs(self._numbers[seen]) for seen in new)
        self._distances.clear()
        return self._numbers[view]

    def distances(self, ring: str) -> list[float]:
        """For each node, the fewest actions until this ring is done, were it alone."""
        if ring not in self._distances:
            sources = defaultdict(list)
            for source, edges in enumerate(self._edges):
                for action, target in edges:
                    sources[target].append((len(action), source))
            distances = [math.inf] * len(self._edges)
            queue = [(0, node) for node, rings in enumerate(self._finished) if ring in rings]
            while queue:
                distance, node = heapq.heappop(queue)
                if distance < distances[node]:
                    distances[node] = distance
                    for cost, source in sources[node]:
                        heapq.heappush(queue, (distance + cost, source))
            self._distances[ring] = distances
        return self._distances[ring]

    def _find_legs(self, start: int) -> list[Leg]:
        # Steps that free nothing can wait until just before the next one that does.
        inner: dict[int, int] = {}
        legs: dict[tuple[int, int], Leg] = {}
        order = itertools.count()
        queue: list[tuple[int, int, tuple[Atom, ...], int]] = [(0, next(order), (), start)]
        while queue:
            _, _, actions, node = heapq.heappop(queue)
            if node in inner:
                continue
            inner[node] = len(actions)
            for action, target in self._edges[node]:
                longer = actions + action
                frees = self.claims[node] & ~self.claims[target]
                if not frees:
                    heapq.heappush(queue, (len(longer), next(order), longer, target))
                if target != start and (frees or self._finished[target]):
                    needs = (self.claims[node] | self.claims[target]) & ~self.claims[start]
                    known = legs.get((target, needs))
                    if known is None or len(longer) < len(known.actions):
                        legs[target, needs] = Leg(longer, needs, target)
        useful = [
            leg
            for leg in legs.values()
            if len(leg.actions) < inner.get(leg.target, math.inf)
            or self._finished[leg.target] - self._finished[start]
        ]
        return sorted(useful, key=lambda leg: (len(leg.actions), leg.actions, leg.needs))
