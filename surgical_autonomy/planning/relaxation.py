"""The task with rings that hinder each other only by taking pegs and arms.

Every real plan is a plan here too, so the best cost here is a lower bound on the real one.
"""

import heapq
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from surgical_autonomy.planning.errors import Deadline
from surgical_autonomy.planning.ring_graph import Leg, with_ring
from surgical_autonomy.task.atoms import ARMS, Atom, atom

MAX_EXPANSIONS = 20_000
MAX_REORDERINGS = 2_000
MAX_VARIANTS = 4

Nodes = tuple[int, ...]
Route = list[tuple[int, Leg]]
"""Legs in order, each with the index of its track."""


class Track(NamedTuple):
    """A ring's graph, or that of a gripper that is closed on nothing. Lists go by node."""

    name: str
    start: int
    legs: Sequence[Sequence[Leg]]
    claims: Sequence[int]
    distances: Sequence[float]
    optional: bool = False


class Estimate(NamedTuple):
    """No plan has fewer than `bound` actions. The route, if any, is the best that was found."""

    bound: float
    route: Route | None


def jaws_track(arm: str, blocked: int) -> Track:
    return Track(arm, 0, [[Leg((atom("release", arm),), 0, 1)], []], [blocked, 0], [0, 0], True)


def _length(route: Route) -> int:
    return sum(len(leg.actions) for _, leg in route)


def _moved(nodes: Nodes, index: int, target: int) -> Nodes:
    return (*nodes[:index], target, *nodes[index + 1 :])


class Relaxation:
    def __init__(self, tracks: Sequence[Track], deadline: Deadline) -> None:
        self._tracks = tracks
        self._deadline = deadline
        self._all = range(len(tracks))
        self._start = tuple(track.start for track in tracks)

    def solve(self, *, for_two_arms: bool = False) -> Estimate:
        """Group by group where that meets the bound; else all rings together."""
        grouped = self._solve_by_groups(for_two_arms)
        if grouped.bound == (math.inf if grouped.route is None else _length(grouped.route)):
            return grouped
        joint = self._search(self._start, self._all, self._all)
        if joint.route is None and joint.bound < math.inf:
            return Estimate(max(joint.bound, grouped.bound), grouped.route)
        return joint

    def actions(self, route: Route) -> list[Atom]:
        """The route's actions, in an order that lets the arms work at the same time."""
        return [
            with_ring(action, self._tracks[index].name)
            for index, leg in self._reorder(route)[1]
            for action in leg.actions
        ]

    def _solve_by_groups(self, for_two_arms: bool) -> Estimate:
        """The bound is the sum over groups, each alone on the board."""
        jaws = [index for index in self._all if self._tracks[index].optional]
        nodes, bound = self._start, 0.0
        route: Route | None = []
        for group in self._groups():
            found = self._search(nodes, group + jaws, self._all).route
            alone = sum(self._tracks[index].distances[self._start[index]] for index in group)
            if for_two_arms and route is not None and found and _length(found) > alone:
                found = self._quickest_variant(route, found, nodes, group + jaws)
            opened = [index for index, _ in found or () if index in jaws]
            jaws = [index for index in jaws if index not in opened]
            if found is None or _length(found) > alone:
                alone = self._search(self._start, group + opened, group + opened).bound
            bound += alone
            route = None if route is None or found is None else route + found
            for index, leg in found or ():
                nodes = _moved(nodes, index, leg.target)
        return Estimate(bound, route)

    def _quickest_variant(
        self, before: Route, found: Route, nodes: Nodes, movers: list[int]
    ) -> Route:
        """Which ring is parked often leaves the actions as many, but changes the steps."""
        others = (
            self._search(nodes, movers, self._all, parked).route for parked in movers[:MAX_VARIANTS]
        )
        variants = [
            found,
            *(route for route in others if route and _length(route) == _length(found)),
        ]
        return min(variants, key=lambda route: self._reorder(before + route)[0])

    def _groups(self) -> list[list[int]]:
        """Rings that stand on what another needs for its shortest way, the largest group last."""
        rings = [index for index, track in enumerate(self._tracks) if not track.optional]
        group_of = {index: [index] for index in rings}
        needs = {index: self._direct_needs(self._tracks[index]) for index in rings}
        claims = {index: self._tracks[index].claims[self._start[index]] for index in rings}
        for one, other in itertools.permutations(rings, 2):
            if needs[one] & claims[other] and group_of[one] is not group_of[other]:
                merged = sorted(group_of[one] + group_of[other])
                group_of.update(dict.fromkeys(merged, merged))
        return sorted((group for index, group in group_of.items() if index == group[0]), key=len)

    @staticmethod
    def _direct_needs(track: Track) -> int:
        node, needs, distances = track.start, 0, track.distances
        visited = set()
        while 0 < distances[node] < math.inf and node not in visited:
            visited.add(node)
            leg = min(track.legs[node], key=lambda leg: len(leg.actions) + distances[leg.target])
            node, needs = leg.target, needs | leg.needs
        return needs

    def _taken(self, nodes: Nodes, present: Iterable[int]) -> int:
        taken = 0
        for index in present:
            taken |= self._tracks[index].claims[nodes[index]]
        return taken

    def _search(
        self, start: Nodes, movers: Sequence[int], present: Sequence[int], parked: int | None = None
    ) -> Estimate:
        """A*, until the movers are done. The other tracks that are present stay where they are.

        With `parked`, only that ring may make a detour, and the bound means nothing.
        """
        tracks = self._tracks
        left = sum(tracks[index].distances[start[index]] for index in movers)
        # Ties go depth first, or a dead end would be tried once for every spare peg.
        queue = [(left, 0, left, 0, start)]
        costs: dict[Nodes, float] = {start: 0}
        parents: dict[Nodes, tuple[Nodes, int, Leg]] = {}
        for turn in range(1, MAX_EXPANSIONS):
            if not queue or queue[0][0] == math.inf:
                return Estimate(math.inf, None)
            self._deadline.check()
            total, _, left, _, nodes = heapq.heappop(queue)
            cost = total - left
            if cost > costs[nodes]:
                continue
            if left == 0:
                route = []
                while nodes != start:
                    nodes, index, leg = parents[nodes]
                    route.append((index, leg))
                return Estimate(total, route[::-1])
            taken = self._taken(nodes, present)
            for index in movers:
                distances = tracks[index].distances
                others_left = left - distances[nodes[index]]
                free = parked in (None, index) or tracks[index].optional
                longest = math.inf if free else distances[nodes[index]]
                for leg in tracks[index].legs[nodes[index]]:
                    if leg.needs & taken or len(leg.actions) + distances[leg.target] > longest:
                        continue
                    after, new_cost = _moved(nodes, index, leg.target), cost + len(leg.actions)
                    if new_cost < costs.get(after, math.inf):
                        costs[after], parents[after] = new_cost, (nodes, index, leg)
                        new_left = others_left + distances[leg.target]
                        entry = (new_cost + new_left, -turn, new_left, len(queue), after)
                        heapq.heappush(queue, entry)
        return Estimate(queue[0][0] if queue else math.inf, None)

    def _reorder(self, route: Route) -> tuple[float, Route]:
        """The steps needed, roughly, and the order: always the leg that can start soonest."""
        legs = [[leg for owner, leg in route if owner == index] for index in self._all]
        clocks: dict[str | int, int] = dict.fromkeys([*ARMS, *self._all], 0)
        stack: list[tuple[Nodes, Nodes, dict[str | int, int], Route]] = [
            ((0,) * len(legs), self._start, clocks, [])
        ]
        visited: set[Nodes] = set()
        while stack and len(visited) < MAX_REORDERINGS:
            progress, nodes, clocks, ordered = stack.pop()
            if len(ordered) == len(route):
                return max(clocks.values()), ordered
            if progress in visited:
                continue
            visited.add(progress)
            taken = self._taken(nodes, self._all)
            options = []
            for index, count in enumerate(progress):
                if count == len(legs[index]) or (leg := legs[index][count]).needs & taken:
                    continue
                later = dict(clocks)
                for action in leg.actions:
                    arm = action.args[0]
                    later[index] = later[arm] = max(later[index], later.get(arm, 0)) + 1
                options.append((later[index] - len(leg.actions), index, leg, later))
            for _, index, leg, later in sorted(options, reverse=True):
                advanced = _moved(progress, index, progress[index] + 1)
                moved = _moved(nodes, index, leg.target)
                stack.append((advanced, moved, later, [*ordered, (index, leg)]))
        return math.inf, route
