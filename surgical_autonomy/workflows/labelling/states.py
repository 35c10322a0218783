"""The state in which each labelled action began.

People seldom stop just where perception says `at`, and hand a ring over anywhere near the centre.
So each state follows from the one before by the domain's effects, and perception corrects it for
any arm or ring that is not as expected. No axiom has a say.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from surgical_autonomy.planning.rules import unrestricted_rules
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.task.atoms import ARMS, Atom, Fluents, atom
from surgical_autonomy.task.board import Board
from surgical_autonomy.workflows.labelling.boundaries import Label
from surgical_autonomy.workflows.labelling.effects import Effect, Sighting

_PLAIN = ("on", "in_hand", "closed_gripper")
"""The fluents that do not depend on coming to rest at a place."""
_SETTLING_SECONDS = 0.3


def states_of(
    labels: Sequence[Label], seen: Sequence[Sighting], board: Board
) -> Iterator[tuple[Label, Fluents, bool]]:
    """Each label in the order of the task, its state, and whether that was the expected one."""
    domain = Transitions(board, unrestricted_rules())
    state: Fluents | None = None
    busy_until: dict[str | None, float] = {}
    for ready, label in _in_order(labels):
        effect = label.effect
        index = bisect_right(seen, ready + 1e-6, key=lambda frame: frame.time) - 1
        sighted = seen[max(index, 0)].fluents & domain.fluents
        state = sighted if state is None else state | (sighted & domain.fixed)
        own, surprises = {effect.action.args[0], effect.ring}, set()
        for subject in (*ARMS, *board.rings):
            if busy_until.get(subject, 0) > ready:
                continue
            expected, actual = _about(state, subject), _about(sighted, subject)
            if _only(expected, *_PLAIN) != _only(actual, *_PLAIN):
                state = (state - expected) | actual
                surprises.add(subject)
            elif not _only(actual, "in_hand"):
                state = (state - _only(expected, "reachable")) | _only(actual, "reachable")
        yield label, state, not own & surprises
        state = _after(state, effect, domain)
        falls = _SETTLING_SECONDS * (effect.action.name == "release")
        busy_until |= {effect.action.args[0]: label.end, effect.ring: label.end + falls}


def _in_order(labels: Sequence[Label]) -> list[tuple[float, Label]]:
    """By their starts, but a hand that sets off for a ring in transit waits for it to arrive."""
    ended: dict[str | None, float] = {}
    ordered = []
    for label in labels:
        subjects = {label.effect.action.args[0], label.effect.ring} - {None}
        ready = max(label.start, *(ended.get(subject, 0) for subject in subjects))
        ordered.append((ready, label))
        ended |= dict.fromkeys(subjects, max(ready, label.end))
    return sorted(ordered, key=lambda each: each[0])


def _after(state: Fluents, effect: Effect, domain: Transitions) -> Fluents | None:
    arm = effect.action.args[0]
    if effect.action.name == "grasp" and effect.failed:
        return (state - {Atom("at", effect.action.args)}) | {atom("closed_gripper", arm)}
    return domain.after(state, (effect.action,))


def _about(state: Fluents, subject: str) -> Fluents:
    if subject in ARMS:
        return frozenset(f for f in state if f.args[0] == subject and f.name != "reachable")
    return frozenset(f for f in state if ("ring", subject) in (f.args[:2], f.args[1:]))


def _only(state: Fluents, *names: str) -> Fluents:
    return frozenset(fluent for fluent in state if fluent.name in names)
