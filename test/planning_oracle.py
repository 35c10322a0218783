"""The task written again in plain Python, with no clingo, and searched exhaustively."""

import colorsys
from collections import deque

from surgical_autonomy.task.atoms import ARMS, atom, other_arm
from surgical_autonomy.task.board import Board, load_board


def make_board(rings, pegs):
    """`pegs` gives each peg's side: 1 for psm1's, -1 for psm2's and 0 for both."""
    counts = dict.fromkeys((-1, 0, 1), 0)
    placed = {}
    for name, side in pegs.items():
        column, row = divmod(counts[side], 8)
        counts[side] += 1
        placed[name] = {"at": (side * 0.03 * (1 + column), 0.03 * row - 0.1), "colour": (99,) * 3}
    hues = {ring: colorsys.hsv_to_rgb(i / len(rings), 1, 255) for i, ring in enumerate(rings)}
    return Board.model_validate(
        load_board().model_dump()
        | {
            "size": (0.3, 0.3),
            "rings": {ring: {"colour": tuple(map(round, rgb))} for ring, rgb in hues.items()},
            "pegs": placed,
            "reach": {
                "psm1": {"x": (-0.008, 0.15), "y": (-0.15, 0.15)},
                "psm2": {"x": (-0.15, 0.008), "y": (-0.15, 0.15)},
            },
        }
    )


def successors(state):
    """Each allowed action, with the state after it."""
    after = {}
    on = {f.args[1]: f.args[3] for f in state if f.name == "on"}
    held = {f.args[0]: f.args[2] for f in state if f.name == "in_hand"}
    reach = {f.args for f in state if f.name == "reachable"}
    at = {arm: {f.args[1:] for f in state if f.name == "at" and f.args[0] == arm} for arm in ARMS}
    spots = {arm: {place for place in at[arm] if place[0] != "ring"} for arm in ARMS}

    def without(name, *args):
        return {f for f in state if f.name == name and f.args[: len(args)] == args}

    def reached_by(fluents, ring, arms):
        stale = {atom("reachable", arm, "ring", ring) for arm in ARMS}
        return (fluents - stale) | {atom("reachable", arm, "ring", ring) for arm in arms}

    def settle(fluents, ring):
        holders = [arm for arm in ARMS if atom("in_hand", arm, "ring", ring) in fluents]
        central = any(atom("at", arm, "center") in fluents for arm in holders)
        fluents = fluents | {atom("at", arm, "ring", ring) for arm in holders}
        return reached_by(fluents, ring, ARMS if central else holders)

    for arm in ARMS:
        other, ring = other_arm(arm), held.get(arm)
        closed = atom("closed_gripper", arm) in state
        both = ring is not None and held.get(other) == ring
        away = state - without("at", arm)
        for who, kind, name in reach:
            if who == arm and kind == "ring" and not closed:
                moved = away | {atom("at", arm, kind, name)}
                after[atom("move", arm, kind, name)] = moved
        targets = [("peg", p) for who, kind, p in reach if (who, kind) == (arm, "peg")]
        targets = [target for target in targets if target[1] not in on.values()]
        for target in targets + [("center",)] * (ring is not None):
            if not (both or ring in on or target in spots[other]):
                moved = (away - {atom("at", other, "ring", ring)}) | {atom("at", arm, *target)}
                after[atom("move", arm, *target)] = settle(moved, ring) if ring else moved
        for name in [place[1] for place in at[arm] if place[0] == "ring" and not closed]:
            places = spots[other] if held.get(other) == name else set()
            places = places | ({("peg", on[name])} if name in on else set())
            gained = {atom("in_hand", arm, "ring", name), atom("closed_gripper", arm)}
            gained |= {atom("at", arm, *place) for place in places}
            after[atom("grasp", arm, "ring", name)] = settle(away | gained, name)
        if ring and not both:
            lifted = without("on", "ring", ring) | {atom("at", other, "ring", ring)}
            after[atom("extract", arm, "ring", ring)] = state - lifted if ring in on else state
        opened = away - without("in_hand", arm) - {atom("closed_gripper", arm)}
        peg = next((place[1] for place in spots[arm] if place[0] == "peg"), None)
        if closed and (ring is None or both):
            after[atom("release", arm)] = settle(opened, ring) if both else opened
        elif ring and peg and (on.get(ring) == peg or peg not in on.values()):
            if ring not in on:
                opened -= {atom("at", other, "ring", ring)}
            arms = [who for who in ARMS if (who, "peg", peg) in reach]
            placed = opened | {atom("on", "ring", ring, "peg", peg)}
            after[atom("release", arm)] = reached_by(placed, ring, arms)
    return {action: frozenset(fluents) for action, fluents in after.items()}


def is_solved(state, rings):
    in_hand = any(fluent.name == "in_hand" for fluent in state)
    return not in_hand and all(atom("on", "ring", ring, "peg", ring) in state for ring in rings)


def distances(start, rings, successors=successors):
    """For every state that can be reached: the fewest actions to the goal, or None."""
    sources = {start: []}
    queue = deque([start])
    while queue:
        state = queue.popleft()
        for after in successors(state).values():
            if after not in sources:
                sources[after] = []
                queue.append(after)
            sources[after].append(state)
    found = {state: 0 for state in sources if is_solved(state, rings)}
    queue = deque(found)
    while queue:
        state = queue.popleft()
        for source in sources[state]:
            if source not in found:
                found[source] = found[state] + 1
                queue.append(source)
    return {state: found.get(state) for state in sorted(sources, key=sorted)}
