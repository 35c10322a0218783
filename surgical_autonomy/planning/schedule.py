"""Checking a sequence of actions with clingo, and packing it into steps for two arms."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from surgical_autonomy.planning.transitions import Step, Transitions
from surgical_autonomy.task.atoms import Atom, Fluents


def checked_steps(
    transitions: Transitions,
    start: Fluents,
    rings: frozenset[str],
    actions: Sequence[Atom],
    *,
    sequential: bool,
) -> tuple[Step, ...] | None:
    """Steps that clingo has followed from the start to the goal; None if the actions fail."""
    after = transitions.after
    states = [start]
    for action in actions:
        if (state := after(states[-1], (action,))) is None:
            return None
        states.append(state)
    if not transitions.all_done(states[-1], rings):
        return None
    one_by_one = tuple((action,) for action in actions)
    if sequential:
        return one_by_one

    steps, reached = [], start
    for step in _pack(actions, states):
        # Axioms may forbid a pair of actions that they allow one after the other.
        for part in [step] if after(reached, step) is not None else [(one,) for one in step]:
            if (state := after(reached, part)) is None:
                return one_by_one
            steps.append(part)
            reached = state
    return tuple(steps) if reached == states[-1] else one_by_one


def _pack(actions: Sequence[Atom], states: Sequence[Fluents]) -> list[Step]:
    """Each action goes in the first step after all earlier ones that touch the same thing."""
    free_from: dict[tuple[str, ...], int] = defaultdict(int)
    steps: dict[int, list[Atom]] = defaultdict(list)
    for action, before, after in zip(actions, states, states[1:], strict=False):
        arm = action.args[0]
        places = [fluent for fluent in before if fluent.name == "at" and fluent.args[0] == arm]
        involved = [action, *places, *(before ^ after)]
        touched = {(arm,), *(thing for term in involved for thing in _things(term))}
        index = max(free_from[thing] for thing in touched)
        steps[index].append(action)
        free_from.update(dict.fromkeys(touched, index + 1))
    return [tuple(sorted(steps[index], key=lambda a: a.args[0])) for index in sorted(steps)]


def _things(term: Atom) -> Iterator[tuple[str, ...]]:
    for position, word in enumerate(term.args):
        if word in ("ring", "peg", "center"):
            yield term.args[position : position + 2]
