"""All that is known: the prior, the demonstrations and the trials so far."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path

from surgical_autonomy.planning.rules import load_rules
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.task.board import Board
from surgical_autonomy.workflows.axioms.examples import ActionExample, examples_of
from surgical_autonomy.workflows.axioms.executions import Execution, Step
from surgical_autonomy.workflows.axioms.induction import Induction, Learned
from surgical_autonomy.workflows.explore.conditions import Conditions, kind_of
from surgical_autonomy.workflows.explore.errands import Attempt
from surgical_autonomy.workflows.explore.rivals import Opinion, Rivals, Verdict
from surgical_autonomy.workflows.explore.stories import story_of
from surgical_autonomy.workflows.explore.trials import Trial


class Evidence:
    def __init__(
        self,
        board: Board,
        domain: Transitions,
        executions: Sequence[Execution] = (),
        prior: Path | None = None,
    ) -> None:
        self._induction = functools.partial(Induction, executions, board, prior=prior)
        self._rivals = {
            kind: Rivals(Conditions(kind, domain.fluents, board))
            for kind in sorted(set(map(kind_of, domain.actions)))
        }
        self._situation = functools.cache(self._situation_of)
        self._first: dict[tuple[Rivals, int], Attempt] = {}
        self._prior_allows = functools.cache(self._ask_prior)
        rules = load_rules(prior) if prior else None
        self._prior = Transitions(board, rules) if rules else None
        self.trials: dict[str, Trial] = {}

        examples = examples_of(executions, domain)
        named = " ".join([rules.axioms if rules else "", *(each.name for each in examples)])
        self._numbered = max(map(int, re.findall(r"\btrial_(\d{1,9})\b", named)), default=0)
        for example in examples:
            if domain.after(example.fluents, (example.action,)) is not None:
                self._note_example(example)

    def add(self, trial: Trial) -> None:
        """Trials are numbered on from any that the prior names."""
        self._numbered += 1
        self.trials[f"trial_{self._numbered}"] = trial
        rivals, situation = self._situation(trial.attempt)
        (rivals.failed if trial.failure else rivals.succeeded)(situation)

    def opinion(self, attempt: Attempt) -> Opinion:
        rivals, situation = self._situation(attempt)
        opinion = rivals.opinion(situation)
        if opinion.verdict is Verdict.LIKE_A_FAILURE and not self._prior_allows(attempt):
            return Opinion(Verdict.IMPOSSIBLE)
        return opinion

    def first_like(self, attempt: Attempt) -> Attempt:
        """One attempt stands for all in which the same conditions hold."""
        return self._first.setdefault(self._situation(attempt), attempt)

    def mishaps(self) -> dict[str, Trial]:
        """The failures that nothing tells from successes. No rule can be learned from them."""
        failed = {n: self._situation(t.attempt) for n, t in self.trials.items() if t.failure}
        return {n: self.trials[n] for n, (rivals, at) in failed.items() if not rivals.explains(at)}

    def examples(self) -> list[ActionExample]:
        mishaps = self.mishaps()
        return [
            ActionExample(name, not trial.failure, action, state, None, "", story_of(trial))
            for name, trial in self.trials.items()
            for state, action in [trial.attempt]
            if name not in mishaps
        ]

    def execution(self) -> Execution:
        """The trials, as `learn` reads them."""
        steps = (
            Step(each.fluents, each.action)
            if each.possible
            else Step(each.fluents, cannot=(each.action,))
            for each in self.examples()
        )
        return Execution("trials", tuple(steps), "Simulated trials, labelled by what happened.")

    def learn(self) -> Learned:
        learned = self._induction(examples=self.examples()).run()
        if any(each.result.stopped == "interrupt" for each in learned.actions):
            raise KeyboardInterrupt
        return learned

    def _note_example(self, example: ActionExample) -> None:
        rivals, situation = self._situation(Attempt(example.fluents, example.action))
        if example.possible:
            rivals.succeeded(situation, certain=example.penalty is None)
        elif example.penalty is None:
            rivals.failed(situation)

    def _situation_of(self, attempt: Attempt) -> tuple[Rivals, int]:
        rivals = self._rivals[kind_of(attempt.action)]
        return rivals, rivals.conditions.holding(*attempt)

    def _ask_prior(self, attempt: Attempt) -> bool:
        return not self._prior or self._prior.after(attempt.state, (attempt.action,)) is not None
