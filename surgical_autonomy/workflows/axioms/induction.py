"""Learns each action's axioms by itself, and then validates the whole."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path

from surgical_autonomy.learning import Progress, Result, Task, TaskError, learn
from surgical_autonomy.planning.rules import Rules, load_rules, rules_with, unrestricted_rules
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.workflows.axioms.bias import Bias
from surgical_autonomy.workflows.axioms.examples import ActionExample, examples_of
from surgical_autonomy.workflows.axioms.executions import Execution
from surgical_autonomy.workflows.axioms.files import (
    Axiom,
    format_axioms,
    helpers_for,
    read_axioms,
    read_stories,
)
from surgical_autonomy.workflows.axioms.prior import Prior


@dataclass(frozen=True)
class LearnedAction:
    """`axioms` are the new rules only."""

    action: str
    examples: list[ActionExample]
    axioms: list[Axiom]
    result: Result
    seconds: float


@dataclass
class Learned:
    """`rules` is for the planner, and None unless every action's rules are proven and valid."""

    actions: list[LearnedAction]
    axioms: list[Axiom]
    program: str
    score: int | None
    uncovered: list[ActionExample]
    warnings: list[str]
    notes: list[str]
    """Those of the warnings that say what was left out or withdrawn."""
    rules: Rules | None = None
    invalid: list[ActionExample] = field(default_factory=list)
    """Examples that had to be covered, but on which the planner disagrees."""


class Induction:
    """Reads and checks all its input when it is made. `examples` add to the executions' own."""

    def __init__(
        self,
        executions: Iterable[Execution],
        board: Board,
        *,
        bias: Bias | None = None,
        prior: Path | None = None,
        domain: Path | None = None,
        goal: Path | None = None,
        penalty: int | None = None,
        examples: Iterable[ActionExample] = (),
    ) -> None:
        self._board, self._bias = board, bias or Bias()
        self._rules_with = partial(rules_with, domain=domain, goal=goal)
        physics = Transitions(board, unrestricted_rules(domain=domain, goal=goal))
        self._bias.check_words(physics.fluents, physics.actions)
        self._notes: list[str] = []
        self._examples: dict[str, list[ActionExample]] = defaultdict(list)
        if not (examples := [*examples_of(executions, physics, penalty), *examples]):
            raise InputError("there are no examples: no action succeeded, and none is ruled out")
        self._sort_examples(examples, physics)

        known: list[Axiom] = []
        self._stories = {each.name: each.story for each in examples if each.story}
        if prior:
            rules = load_rules(prior, domain=domain, goal=goal)
            Transitions(board, rules)  # Refuses names that the board lacks.
            known = read_axioms(rules.axioms)
            self._stories = read_stories(rules.axioms) | self._stories
        self._prior = Prior(board, known, self._bias.helpers)
        self._prior.withdraw(self._prior.too_strict(chain(*self._examples.values())))

    def task(self, action: str, without: Iterable[Axiom] = ()) -> Task:
        """The learning task of one of the bias's actions, less these rules of the prior."""
        examples = tuple(each.for_learner for each in self._examples[action])
        background = self._prior.background(without)
        return replace(self._bias.task(action), background=background, examples=examples)

    def run(
        self, timeout: float | None = None, progress: Callable[[Progress], None] | None = None
    ) -> Learned:
        """`timeout` is for all actions together. After it, or Ctrl-C, nothing is proven."""
        began, actions = time.monotonic(), list[LearnedAction]()

        def solve(action: str, without: Iterable[Axiom] = ()) -> Result:
            def report(now: Progress) -> None:
                if progress:
                    seconds = time.monotonic() - began
                    progress(Progress(f"{action}: {now.stage}", now.score, seconds))

            if actions and (stopped := actions[-1].result.stopped):
                return Result((), None, (), False, stopped=stopped)
            left = None if timeout is None else began + timeout - time.monotonic()
            try:
                return learn(self.task(action, without), left, report)
            except TaskError as error:
                raise InputError(f"{self._bias.source}: {action}: {error}") from error

        for action in self._bias.actions:
            start, examples = time.monotonic(), self._examples[action]
            result = solve(action)
            # A precondition gives way only if no constraint can make up for it.
            if result.conflict and (lax := self._prior.too_lax(examples)):
                result = solve(action, lax)
                self._prior.withdraw(lax)
            axioms = [self._bias.readable(rule.text, rule.needed_by) for rule in result.rules]
            seconds = time.monotonic() - start
            actions.append(LearnedAction(action, examples, axioms, result, seconds))
        return self._joined(actions)

    def _sort_examples(self, examples: list[ActionExample], physics: Transitions) -> None:
        """What the domain itself rules out needs no axiom, and no axiom could permit it."""
        ruled_out: dict[bool, list[str]] = {True: [], False: []}
        for example in examples:
            if (action := self._bias.action_of(example.action)) is None:
                raise InputError(f"{self._bias.source}: no #modeha matches {example}")
            if physics.after(example.fluents, (example.action,)) is None:
                ruled_out[example.possible].append(example.name)
            else:
                self._examples[action].append(example)
        for possible, what in (True, "although they were done"), (False, "already"):
            if ruled_out[possible]:
                names = ", ".join(ruled_out[possible])
                self._notes.append(f"Left out, as the domain forbids them {what}: {names}")

    def _joined(self, actions: list[LearnedAction]) -> Learned:
        results = [each.result for each in actions]
        examples = [example for each in actions for example in each.examples]
        missed = {name for result in results for name in result.uncovered}
        uncovered = [each for each in examples if each.name in missed]
        scores = [result.score for result in results if result.score is not None]
        score = sum(scores) if len(scores) == len(results) else None
        proven = score is not None and all(result.proven for result in results)

        axioms = [*self._prior.axioms, *(axiom for each in actions for axiom in each.axioms)]
        axioms = [*helpers_for(axioms, self._prior.helpers), *axioms]
        positive = sum(each.possible for each in examples)
        heading = (
            f"Learned from {positive} positive and {len(examples) - positive} negative examples"
            f"{', on top of a prior' if self._prior.axioms else ''}. Score {score}, "
            f"{'the least possible' if proven else 'NOT proven to be the least'}."
        )
        lost = [f"Not covered: {', '.join(each.name for each in uncovered)}"] if uncovered else []
        notes = [*self._notes, *self._prior.notes]
        program = format_axioms([heading, *lost, *notes], axioms, self._stories)
        learned = Learned(
            actions, axioms, program, score, uncovered, self._warnings(actions), notes
        )
        if proven:
            rules = self._rules_with(program, f"the axioms learned with {self._bias.source}")
            learned.invalid = self._disagreements(rules, examples, missed)
            learned.rules = None if learned.invalid else rules
        return learned

    def _disagreements(
        self, rules: Rules, examples: Sequence[ActionExample], excused: set[str]
    ) -> list[ActionExample]:
        """The whole file, as the planner reads it, against every example."""
        planner = Transitions(self._board, rules)
        return [
            each
            for each in examples
            if each.name not in excused
            and each.possible == (planner.after(each.fluents, (each.action,)) is None)
        ]

    def _warnings(self, actions: list[LearnedAction]) -> list[str]:
        warnings = [*self._notes, *self._prior.notes]
        warnings += [text for each in actions for text in each.result.warnings]
        for possible, lack in (
            (True, "No positive example, so nothing permits"),
            (False, "No negative example, so the rules are a guess for"),
        ):
            lacking = [
                each.action
                for each in actions
                if not any(example.possible == possible for example in each.examples)
                and (each.axioms if not possible else not self._prior.axioms)
            ]
            warnings += [f"{lack} {', '.join(lacking)}"] if lacking else []
        return list(dict.fromkeys(warnings))
