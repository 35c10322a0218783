"""What is known before learning, and which of it the examples contradict."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from surgical_autonomy.learning import Task, learn
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.board import Board
from surgical_autonomy.workflows.axioms.examples import ActionExample
from surgical_autonomy.workflows.axioms.files import Axiom


class Prior:
    """Only an example without a penalty can speak against a rule."""

    def __init__(self, board: Board, known: Sequence[Axiom], helpers: Iterable[Axiom]) -> None:
        sorts = {"arm": ARMS, "ring": board.rings, "peg": board.pegs}
        self._sorts = " ".join(f"{sort}({name})." for sort in sorts for name in sorts[sort])
        defined = {each.helper for each in known}
        self.helpers = [each for each in known if each.helper]
        self.helpers += [each for each in helpers if each.helper not in defined]
        self.axioms = [each for each in known if not each.helper]
        self.notes: list[str] = []

    def background(self, without: Iterable[Axiom] = ()) -> str:
        return self._program(each for each in self.axioms if each not in without)

    def too_strict(self, examples: Iterable[ActionExample]) -> dict[Axiom, str]:
        """The constraints that forbid what was done, each with the reason."""
        done = [each for each in examples if each.possible and not each.penalty]
        permits = [Axiom(f"{{ {action} }}.") for action in sorted({each.action for each in done})]
        return {
            axiom: f"it forbids {names}"
            for axiom in self.axioms
            if axiom.is_constraint and (names := self._missed([*permits, axiom], done))
        }

    def too_lax(self, examples: Iterable[ActionExample]) -> dict[Axiom, str]:
        """The preconditions of one action that let through what cannot be done."""
        impossible = [each for each in examples if not each.possible and not each.penalty]
        constraints = [each for each in self.axioms if each.is_constraint]
        return {
            axiom: f"it permits {names}"
            for axiom in self.axioms
            if not axiom.is_constraint and ";" not in axiom.text.partition(":-")[0]
            if (names := self._missed([axiom, *constraints], impossible))
        }

    def withdraw(self, reasons: dict[Axiom, str]) -> None:
        for axiom, reason in reasons.items():
            self.axioms = [each for each in self.axioms if each != axiom]
            self.notes.append(f"Withdrawn from the prior, as {reason}: {axiom.text}")

    def _program(self, axioms: Iterable[Axiom]) -> str:
        return "\n".join([self._sorts, *(each.text for each in (*self.helpers, *axioms))])

    def _missed(self, axioms: Iterable[Axiom], examples: Iterable[ActionExample]) -> str:
        optional = tuple(replace(each.for_learner, penalty=1) for each in examples)
        return ", ".join(learn(Task(self._program(axioms), optional)).uncovered)
