"""From an observation to a shortest plan that clingo has checked."""

import contextlib
import functools
import math
import time
from collections.abc import Callable

from surgical_autonomy.planning.errors import Deadline, NoPlanError, PlanTimeoutError
from surgical_autonomy.planning.explanation import Cause, Explainer
from surgical_autonomy.planning.reasons import (
    why_ring_is_stuck,
    why_rings_are_stuck,
    why_start_is_impossible,
)
from surgical_autonomy.planning.relaxation import Relaxation, Track, jaws_track
from surgical_autonomy.planning.ring_graph import RingGraph, RingView
from surgical_autonomy.planning.rules import Rules
from surgical_autonomy.planning.schedule import checked_steps
from surgical_autonomy.planning.search import complete_search
from surgical_autonomy.planning.transitions import Step, Transitions
from surgical_autonomy.task.atoms import Atom, Fluents
from surgical_autonomy.task.board import Board, Point
from surgical_autonomy.task.layout import start_observation
from surgical_autonomy.task.values import Observation, Plan

__all__ = ["NoPlanError", "PlanTimeoutError", "Planner"]

GRAPHS_KEPT = 40
WARM_UP_SECONDS = 30


class Planner:
    """Grounds the rules once, for one board. Use it from one thread only."""

    def __init__(self, board: Board, rules: Rules, timeout: float) -> None:
        self._timeout = timeout
        self._transitions = Transitions(board, rules)
        self.actions = self._transitions.actions
        self._explainer = functools.cache(functools.partial(Explainer, board, rules, self.actions))
        self._view = RingView(self._transitions)
        self._graph = functools.lru_cache(GRAPHS_KEPT)(functools.partial(RingGraph, self._view))
        self._rings = list(board.rings)
        with contextlib.suppress(PlanTimeoutError):
            self._warm_up(board)

    def plan(self, observation: Observation, *, sequential: bool = False) -> Plan:
        """Raises NoPlanError or PlanTimeoutError. A solved task gives no steps."""
        began = time.perf_counter()
        if reason := why_start_is_impossible(observation, self._rings):
            raise NoPlanError(reason)
        steps, shortest = self._find(
            self._known(observation.fluents), observation.rings, sequential
        )
        return Plan(steps, 1000 * (time.perf_counter() - began), shortest)

    def outcome(self, fluents: Fluents, action: Atom) -> Fluents | None:
        """The fluents after this one action, or None if the rules forbid it."""
        return self._transitions.after(self._known(fluents), (action,))

    def causes(self, fluents: Fluents, action: Atom) -> list[Cause]:
        """All that forbids the action here: unmet preconditions, constraints, then the domain."""
        if action not in self.actions:
            return [Cause("domain", "the board and the domain have no such action", None)]
        if self.outcome(fluents, action) is not None:
            return []
        return self._explainer().causes(self._known(fluents), action)

    def why_not(self, fluents: Fluents, action: Atom) -> str:
        """The causes of the first kind, with their axioms and examples. Empty if it is allowed."""
        causes = self.causes(fluents, action)
        return "; ".join(str(cause) for cause in causes if cause.kind == causes[0].kind)

    def solved(self, observation: Observation) -> bool:
        """Whether the goal holds for every ring that is present."""
        return self._transitions.all_done(self._known(observation.fluents), observation.rings)

    def _warm_up(self, board: Board) -> None:
        """One ring's graph serves them all, whatever the scene, so no plan need wait for it."""
        deadline, ring = Deadline(WARM_UP_SECONDS), self._rings[0]
        on_base = [(sum(area.x) / 2, sum(area.y) / 2) for area in board.reach.values()]
        places: list[str | Point] = [ring, board.center[:2], *on_base]
        for place in places:
            state = self._known(start_observation(board, {ring: place}).fluents)
            self._tracks(state, [ring], deadline, shared=True)
        # clingo prepares a program when it first solves it.
        self._transitions.successors(frozenset())

    def _known(self, fluents: Fluents) -> Fluents:
        return self._transitions.fluents & fluents

    def _find(
        self, state: Fluents, present: frozenset[str], sequential: bool
    ) -> tuple[tuple[Step, ...], bool]:
        deadline = Deadline(self._timeout)
        rings = [ring for ring in self._rings if ring in present]
        check = functools.partial(
            checked_steps, self._transitions, state, present, sequential=sequential
        )
        # The shared graph is too generous only where the rules treat rings differently.
        for shared in (True, False):
            tracks = self._tracks(state, rings, deadline, shared=shared)
            for track in tracks:
                if track.distances[track.start] == math.inf:
                    raise NoPlanError(why_ring_is_stuck(state, track.name))
            relaxation = Relaxation(tracks, deadline)
            bound, route = relaxation.solve(for_two_arms=True)
            if route is not None:
                actions = relaxation.actions(route)
                if (steps := check(actions)) is not None:
                    return steps, len(actions) == bound

        lower_bound = self._lower_bound(rings, deadline)
        found = complete_search(self._transitions, state, present, lower_bound, deadline)
        if found is None or (steps := check(found[0])) is None:
            left = [ring for ring in rings if not self._transitions.all_done(state, [ring])]
            raise NoPlanError(why_rings_are_stuck(state, left))
        return steps, found[1]

    def _tracks(
        self, state: Fluents, rings: list[str], deadline: Deadline, *, shared: bool
    ) -> list[Track]:
        fixed = state & self._transitions.fixed
        graphs = {ring: self._graph(fixed, None if shared else ring) for ring in rings}
        starts = {ring: graphs[ring].node(self._view.of(state, ring), deadline) for ring in rings}
        return [
            Track(ring, starts[ring], graph.legs, graph.claims, graph.distances(ring))
            for ring, graph in graphs.items()
        ] + [jaws_track(arm, blocked) for arm, blocked in self._view.jammed(state).items()]

    def _lower_bound(self, rings: list[str], deadline: Deadline) -> Callable[[Fluents], float]:
        bounds: dict[tuple[tuple[str, int], ...], float] = {}

        @functools.cache
        def lower_bound(state: Fluents) -> float:
            tracks = self._tracks(state, rings, deadline, shared=False)
            key = tuple((track.name, track.start) for track in tracks)
            if key not in bounds:
                bounds[key] = Relaxation(tracks, deadline).solve().bound
            return bounds[key]

        return lower_bound
