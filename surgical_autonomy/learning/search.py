"""What both methods share: the deadline, progress, the best hypothesis so far, and solving."""

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import clingo

from surgical_autonomy.learning.values import Example, Progress, TaskError

MAX_GROUND_RULES = 3_000_000
REPORT_SECONDS = 0.1


class OutOfTimeError(Exception):
    """The deadline has passed."""


class Rule(NamedTuple):
    """Among hypotheses of equal score the one with the least `blemish` wins."""

    cost: int
    blemish: int
    text: str


class Hypothesis(NamedTuple):
    score: int
    rules: tuple[Rule, ...]


class Method(Protocol):
    """A way to solve one task. Examples go by their index in the task."""

    def solve(self, examples: Sequence[int], any_will_do: bool = False) -> Hypothesis | None:
        """A hypothesis of least score on these examples, or None if there is none."""

    def missed(self, rules: Sequence[Rule]) -> set[int]:
        """All the examples that these rules leave uncovered."""


class Search:
    """The state of one call of `learn`."""

    def __init__(
        self,
        examples: Sequence[Example],
        timeout: float | None,
        progress: Callable[[Progress], None] | None,
    ) -> None:
        self.stage = "reading the examples"
        self.best: Hypothesis | None = None
        self._examples = examples
        self._progress = progress
        self._start = time.monotonic()
        self._next_report = self._start + REPORT_SECONDS
        self.deadline = math.inf if timeout is None else self._start + timeout

    def tick(self) -> None:
        """Report progress if it is due, and stop the search if its time is up."""
        now = time.monotonic()
        if now > self.deadline:
            raise OutOfTimeError
        if self._progress and now > self._next_report:
            self._next_report = now + REPORT_SECONDS
            score = self.best.score if self.best else None
            self._progress(Progress(self.stage, score, now - self._start))

    def offer(self, rules: Sequence[Rule], missed: set[int]) -> None:
        """Keep these rules as the answer to give if the search is cut short."""
        penalties = [self._examples[index].penalty for index in missed]
        if None not in penalties:
            score = sum(rule.cost for rule in rules) + sum(filter(None, penalties))
            if self.best is None or score <= self.best.score:
                self.best = Hypothesis(score, tuple(rules))

    def run(
        self,
        control: clingo.Control,
        on_model: Callable[[clingo.Model], bool | None],
        assumptions: Sequence[int] = (),
    ) -> clingo.SolveResult:
        """Solve, while staying open to the deadline and to Ctrl-C."""
        self.tick()
        with control.solve(list(assumptions), on_model=on_model, async_=True) as handle:
            while not handle.wait(REPORT_SECONDS / 2):
                self.tick()
            result: clingo.SolveResult = handle.get()
        return result


class Grounding(clingo.Observer):
    """Grounds a program under the deadline and a size limit: a program may be infinite."""

    def __init__(self, program: str, search: Search) -> None:
        self._search = search
        self._size = 0
        self.control = clingo.Control(["--warn=none", "--opt-mode=ignore"], logger=lambda *_: None)
        self.control.register_observer(self)
        try:
            self.control.add(program)
            self.control.ground()
        except RuntimeError as error:
            raise TaskError(f"the task cannot be grounded: {error}") from error

    def rule(self, choice: bool, head: Sequence[int], body: Sequence[int]) -> None:  # noqa: ARG002
        self._size += 1
        if self._size % 1024 == 0:
            self._search.tick()
            if self._size > MAX_GROUND_RULES:
                raise TaskError(
                    f"the task grounds to more than the limit of {MAX_GROUND_RULES:,} rules; "
                    "bound the background's terms, or allow fewer or shorter candidates"
                )
