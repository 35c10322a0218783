"""Tries what the hypotheses disagree on, until nothing is in dispute that matters to a plan."""

import functools
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from surgical_autonomy.planning.planner import NoPlanError, Planner, PlanTimeoutError
from surgical_autonomy.planning.rules import Rules, unrestricted_rules
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.layout import load_layout, start_observation
from surgical_autonomy.workflows.axioms.checks import sample_scenes
from surgical_autonomy.workflows.axioms.executions import Execution
from surgical_autonomy.workflows.axioms.induction import Learned
from surgical_autonomy.workflows.explore.errands import Attempt, Errands
from surgical_autonomy.workflows.explore.evidence import Evidence
from surgical_autonomy.workflows.explore.rivals import Verdict
from surgical_autonomy.workflows.explore.stories import story_of
from surgical_autonomy.workflows.explore.trials import Laboratory, Trial
from surgical_autonomy.workflows.setup import Setup

FIRST_ROUNDS = (6, 30)
"""The first errands are few, since later ones start from the richer states that they reach."""
ERRANDS_PER_ROUND = 30
SKIPS_ALLOWED = 5
CLOSING_SCENES = 40
PLANNING_SECONDS = 60.0


class TooManyTrialsError(Exception):
    """Something that matters to a plan is still in dispute."""


class Exploration:
    """Run through `trials()`. Then `learned` holds the axioms, unless there are `problems()`."""

    def __init__(
        self,
        setup: Setup,
        executions: Sequence[Execution] = (),
        *,
        prior: Path | None = None,
        seed: int = 0,
        laboratory: Callable[[Attempt], Trial | None] | None = None,
    ) -> None:
        self._board = board = setup.board
        self._domain = Transitions(board, unrestricted_rules())
        self._laboratory = laboratory or Laboratory(setup, self._domain, seed)
        self._chance = random.Random(seed)
        self._errands = Errands(board, self._domain, self._chance)
        self._set_aside: set[Attempt] = set()
        self.evidence = Evidence(board, self._domain, executions, prior)
        self.learned: Learned | None = None
        self._unsolved: list[str] = []
        self._skipped = 0

    def trials(self, limit: int) -> Iterator[Trial]:
        """Each trial as it ends. Raises TooManyTrialsError rather than pass the limit."""
        for attempt in self._questions():
            if len(self.evidence.trials) >= limit:
                raise TooManyTrialsError
            if trial := self._laboratory(attempt):
                self.evidence.add(trial)
                yield trial
            else:
                self._skip(attempt)

    def problems(self) -> list[str]:
        """Why the axioms should not be used."""
        if self.learned and self.learned.rules:
            return self._unsolved
        actions = self.learned.actions if self.learned else []
        clashing = [e for a in actions for e in a.examples if e.name in a.result.conflict]
        clashing += self.learned.invalid if self.learned else []
        return ["No rules fit these examples together:", *(f"  {each}" for each in clashing)]

    def warnings(self) -> list[str]:
        warnings = [
            f"{name} is left out, as the action worked in states like it: {story_of(trial)}"
            for name, trial in self.evidence.mishaps().items()
        ]
        if count := self._skipped:
            warnings.append(f"{count} trials were skipped: the robot did not perceive their set-up")
        return warnings + (self.learned.notes if self.learned else [])

    def _skip(self, attempt: Attempt) -> None:
        self._skipped += 1
        self._set_aside.add(attempt)
        if self._skipped > SKIPS_ALLOWED + len(self.evidence.trials) / 2:
            raise InputError(
                f"the robot did not perceive the set-up of {self._skipped} trials; check that the "
                "camera sees the whole board, and that `run` works with this board and profile"
            )

    def _questions(self) -> Iterator[Attempt]:
        """Each is answered before the next is chosen."""
        for count in FIRST_ROUNDS:
            self._errands.add(count, self._verdict)
            yield from self._settle()
        while True:
            self._errands.add(ERRANDS_PER_ROUND, self._verdict)
            if not self._disputed(self._errands.steps(self._verdict)):
                break
            yield from self._settle()
        while True:
            self.learned = self.evidence.learn()
            if not (rules := self.learned.rules) or not (doubt := next(self._doubts(rules), None)):
                return
            self._set_aside.add(doubt)
            yield doubt
            yield from self._settle()

    def _settle(self) -> Iterator[Attempt]:
        """Likely successes go first, since they also rule out explanations of the failures."""
        while disputed := self._disputed(self._errands.steps(self._verdict)):
            yield max(disputed, key=self.evidence.opinion)

    def _verdict(self, attempt: Attempt) -> Verdict:
        return self.evidence.opinion(attempt).verdict

    def _disputed(self, attempts: Iterable[Attempt]) -> list[Attempt]:
        unsure = (each for each in attempts if self._verdict(each) is not Verdict.POSSIBLE)
        return [each for each in unsure if each not in self._set_aside]

    def _doubts(self, rules: Rules) -> Iterator[Attempt]:
        """The learner's own choice among the hypotheses has to agree with the rest on its plans."""
        axioms = Transitions(self._board, rules)

        @functools.cache
        def allowed(attempt: Attempt) -> bool:
            return axioms.after(attempt.state, (attempt.action,)) is not None

        def verdict(attempt: Attempt) -> Verdict:
            if not allowed(self.evidence.first_like(attempt)):
                return Verdict.IMPOSSIBLE
            return max(self._verdict(attempt), Verdict.UNTRIED)

        for step in self._errands.steps(self._verdict):
            if step not in self._set_aside and not allowed(step):
                yield step
        yield from self._disputed(self._errands.steps(verdict))
        yield from self._disputed(self._planned_steps(rules))

    def _planned_steps(self, rules: Rules) -> Iterator[Attempt]:
        board, scenes = self._board, sample_scenes(self._board)
        for seed in self._chance.sample(range(10**6), CLOSING_SCENES):
            layout = load_layout("random", board, seed)
            scenes[f"random --seed {seed}"] = start_observation(board, layout)
        planner, self._unsolved = Planner(board, rules, PLANNING_SECONDS), []
        for name, start in scenes.items():
            try:
                plan = planner.plan(start)
            except (NoPlanError, PlanTimeoutError) as error:
                self._unsolved.append(f"The axioms give no plan for the scene {name}: {error}")
                return
            state = start.fluents
            for step in plan.steps:
                yield from (Attempt(state, action) for action in step)
                state = self._domain.after(state, step) or state
