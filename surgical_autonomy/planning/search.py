"""The complete search: A* over the single actions that clingo allows."""

import heapq
import itertools
import math
from collections.abc import Callable

from surgical_autonomy.planning.errors import Deadline
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.task.atoms import Atom, Fluents

PROOF_EXPANSIONS = 3_000
"""After this many states the search turns greedy: any plan is better than a time-out."""
GREED = 3


def complete_search(
    transitions: Transitions,
    start: Fluents,
    rings: frozenset[str],
    lower_bound: Callable[[Fluents], float],
    deadline: Deadline,
) -> tuple[list[Atom], bool] | None:
    """A plan and whether it is proven shortest; or None if there is no plan."""
    order = itertools.count()
    costs = {start: 0}
    parents: dict[Fluents, tuple[Fluents, Atom]] = {}
    # A state waits under its parent's bound. Its own is dear, and is found when its turn comes.
    queue: list[tuple[float, float, int, int, Fluents]] = [(0, 0, next(order), 0, start)]
    weight, proven, expansions = 1, 0.0, 0
    while queue:
        deadline.check()
        total, assumed, _, cost, state = heapq.heappop(queue)
        if cost > costs[state] or (left := lower_bound(state)) == math.inf:
            continue
        if weight == 1:
            proven = max(proven, total)
        if left > assumed:
            heapq.heappush(queue, (cost + weight * left, left, next(order), cost, state))
            continue
        if left == 0 and transitions.all_done(state, rings):
            actions = []
            while state != start:
                state, action = parents[state]
                actions.append(action)
            return actions[::-1], len(actions) <= proven
        left = max(assumed - 1, 0)
        for action, after in transitions.successors(state):
            if cost + 1 < costs.get(after, math.inf):
                costs[after], parents[after] = cost + 1, (state, action)
                entry = (cost + 1 + weight * left, left, next(order), cost + 1, after)
                heapq.heappush(queue, entry)
        expansions += 1
        if expansions == PROOF_EXPANSIONS:
            weight = GREED
            queue = sorted((g + weight * h, h, tie, g, state) for _, h, tie, g, state in queue)
    return None
