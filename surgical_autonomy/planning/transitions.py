"""What the rules allow in a state, and what comes of it. clingo decides every answer."""

import functools
from collections.abc import Collection

import clingo

from surgical_autonomy.planning.rules import Rules
from surgical_autonomy.planning.solver import Solver, as_atom, step_program, try_grounding
from surgical_autonomy.task.atoms import Atom, Fluents
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.files import suggestion

Step = tuple[Atom, ...]

_SHOWN = "#show changes/1. #show chosen/1."
_ANSWERS_KEPT = 400
"""A plan's steps are asked about again when it is scheduled, adopted and run."""


class Transitions:
    def __init__(self, board: Board, rules: Rules) -> None:
        self.program = step_program(board, rules)
        if rules.replaced:
            try_grounding(self.program, rules.replaced)
        self._solver = solver = Solver(self.program + _SHOWN)
        self._given = solver.switches("given")
        self._chosen = solver.switches("chosen")
        self._sequential = solver.atoms("sequential", 0)[0][1]
        self._done = {str(atom.arguments[0]): literal for atom, literal in solver.atoms("done")}
        self._read = functools.cache(_read)
        self._recent: dict[tuple[Fluents, Step], Fluents | None] = {}
        self.fluents = frozenset(self._given.literals)
        self.actions = frozenset(self._chosen.literals)
        self.fixed = frozenset(as_atom(atom.arguments[0]) for atom, _ in solver.atoms("fixed"))
        self._check_constants(rules)

    def after(self, state: Fluents, step: Step) -> Fluents | None:
        """The state after these simultaneous actions, or None if the rules forbid them."""
        if not self.actions.issuperset(step):
            return None
        if (state, step) not in self._recent:
            if len(self._recent) == _ANSWERS_KEPT:
                del self._recent[next(iter(self._recent))]
            assumed = [*self._given.only(state), *self._chosen.only(step), -self._sequential]
            answers = self._solver.solve(assumed, first=True)
            self._recent[state, step] = self._apply(state, answers[0])[1] if answers else None
        return self._recent[state, step]

    def successors(self, state: Fluents) -> list[tuple[Atom, Fluents]]:
        """Each single action that is allowed, in order, with the state after it."""
        answers = self._solver.solve([*self._given.only(state), self._sequential])
        outcomes = dict(self._apply(state, answer) for answer in answers)
        return [(step[0], outcomes[step]) for step in sorted(outcomes) if step]

    def all_done(self, state: Fluents, rings: Collection[str]) -> bool:
        if not self._done.keys() >= set(rings):
            return False
        goal = [self._done[ring] for ring in rings]
        return bool(self._solver.solve(self._given.only(state) + goal, first=True))

    def _apply(self, state: Fluents, answer: list[clingo.Symbol]) -> tuple[Step, Fluents]:
        shown = list(map(self._read, answer))
        step = tuple(atom for is_action, atom in shown if is_action)
        return step, state ^ {atom for is_action, atom in shown if not is_action}

    def _check_constants(self, rules: Rules) -> None:
        names: dict[tuple[str, int, int], set[str]] = {}
        for atom in self.fluents | self.actions:
            for position, name in enumerate(atom.args):
                names.setdefault((atom.name, len(atom.args), position), set()).add(name)
        for name, slot, place in rules.constants:
            known = names.get(slot, set()) if slot else set().union(*names.values())
            if name not in known:
                cause = f"unknown name '{name}'"
                if slot:
                    cause = f"'{name}' cannot be argument {slot[2] + 1} of {slot[0]}/{slot[1]}"
                raise InputError(f"{place}: {cause}; {suggestion(name, sorted(known))}")


def _read(shown: clingo.Symbol) -> tuple[bool, Atom]:
    return shown.name == "chosen", as_atom(shown.arguments[0])
