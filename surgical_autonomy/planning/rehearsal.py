"""A plan as a tour of empty grippers, above the places where its actions would happen."""

from surgical_autonomy.task.atoms import ARMS, Atom, atom
from surgical_autonomy.task.values import Plan


def rehearsal(plan: Plan) -> list[Atom]:
    held: dict[str, str] = {}
    carried_to: dict[tuple[str, ...], tuple[str, ...]] = {}
    hovers = []
    for action in plan.actions:
        arm, place = action.args[0], action.args[1:]
        if action.name == "grasp":
            held[arm] = place[1]
        elif action.name == "release":
            held.pop(arm, None)
        elif action.name == "move":
            # No ring really moves, so a later visit goes to where the plan would have left it.
            hovers.append(atom("hover", arm, *carried_to.get(place, place)))
            if arm in held:
                carried_to["ring", held[arm]] = place
    return [*hovers, *(atom("park", arm) for arm in ARMS)]
