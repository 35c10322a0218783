"""Why there is no plan, in the task's words."""

from collections.abc import Sequence

from surgical_autonomy.task.atoms import ARMS, Fluents, atom
from surgical_autonomy.task.values import Observation


def why_start_is_impossible(observation: Observation, known_rings: Sequence[str]) -> str | None:
    if unknown := sorted(observation.rings.difference(known_rings)):
        return f"the board has no {unknown[0]} ring"
    for arm in ARMS:
        held = [
            ring
            for ring in known_rings
            if atom("in_hand", arm, "ring", ring) in observation.fluents
        ]
        if len(held) > 1:
            return f"{arm} holds more than one ring: {', '.join(held)}"
    return None


def why_ring_is_stuck(state: Fluents, ring: str) -> str:
    """For a ring that could not be finished even if it were alone."""
    held = any(atom("in_hand", arm, "ring", ring) in state for arm in ARMS)
    for kind in ("peg",) if held else ("ring", "peg"):
        if not any(atom("reachable", arm, kind, ring) in state for arm in ARMS):
            return f"no arm reaches the {ring} {kind}"
    return f"the axioms allow no way to bring the {ring} ring to its goal"


def why_rings_are_stuck(state: Fluents, unfinished: Sequence[str]) -> str:
    """For rings that could each be finished alone."""
    ring_on = {fluent.args[3]: fluent.args[1] for fluent in sorted(state) if fluent.name == "on"}
    reached = {f.args[2] for f in state if f.name == "reachable" and f.args[1] == "peg"}
    blocked = [ring for ring in unfinished if ring_on.get(ring, ring) != ring]
    if blocked and reached <= ring_on.keys():
        peg = blocked[0]
        return f"the {ring_on[peg]} ring is on the {peg} peg, and no free peg is within reach"
    return (
        "the axioms allow no order of actions, with the pegs that are free, that finishes "
        f"every ring ({', '.join(unfinished)} left)"
    )
