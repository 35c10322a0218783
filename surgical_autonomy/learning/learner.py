"""Finds a hypothesis of least score, or the examples that leave none."""

import math
from collections.abc import Callable
from typing import Literal

from surgical_autonomy.learning.checks import check_task
from surgical_autonomy.learning.direct import DirectMethod
from surgical_autonomy.learning.general import GeneralMethod
from surgical_autonomy.learning.search import Hypothesis, Method, OutOfTimeError, Search
from surgical_autonomy.learning.space import Space
from surgical_autonomy.learning.values import (
    Candidate,
    LearnedRule,
    Progress,
    Result,
    Task,
    TaskError,
)
from surgical_autonomy.learning.worlds import NotDirectError

MAX_DIRECT_RULES = 100_000_000
MAX_GENERAL_RULES = 2_000_000


def learn(
    task: Task, timeout: float | None = None, progress: Callable[[Progress], None] | None = None
) -> Result:
    """Learn the rules of least score.

    After `timeout` seconds, or on Ctrl-C, the result holds the best rules so far and is not
    `proven`. `progress` is called about ten times a second.

    Raises:
        TaskError: if the task is malformed, unsupported or too large.
    """
    check_task(task)
    run = _Run(task, Search(task.examples, timeout, progress))
    stopped: Literal["timeout", "interrupt"] | None = None
    try:
        run.solve()
    except OutOfTimeError:
        stopped = "timeout"
    except KeyboardInterrupt:
        stopped = "interrupt"
    return run.result(stopped)


def list_rules(task: Task) -> tuple[Candidate, ...]:
    """Every rule that the task's modes give, cheapest first."""
    check_task(task)
    space = Space(task, Search((), None, None))
    _refuse_above(space.size(), MAX_GENERAL_RULES, " for a list of rules")
    rules = (rule for cost in sorted(space.costs()) for rule in space.rules(cost))
    return tuple(Candidate(rule.text, rule.cost) for rule in rules)


class _Run:
    """Keeps what is known at each moment, since the search may be stopped at any."""

    def __init__(self, task: Task, search: Search) -> None:
        self._task, self._search = task, search
        self._method: Method | None = None
        self._answer: Hypothesis | None = None
        self._proven = False
        self._conflict: list[int] = []
        self._warnings: tuple[str, ...] = ()

    def solve(self) -> None:
        space = Space(self._task, self._search)
        self._warnings = space.bias.warnings
        size = space.size() + len(self._task.candidates)
        _refuse_above(size, MAX_DIRECT_RULES, "")
        try:
            self._solve_by(DirectMethod(self._task, space, self._search))
        except NotDirectError:
            _refuse_above(size, MAX_GENERAL_RULES, " for a task that needs the general method")
            self._solve_by(GeneralMethod(self._task, space, self._search))

    def _solve_by(self, method: Method) -> None:
        self._method = method
        self._answer = method.solve(range(len(self._task.examples)))
        self._proven = True
        if self._answer is None:
            self._find_conflict(method)

    def _find_conflict(self, method: Method) -> None:
        """Gather missed examples until they leave no hypothesis, then drop each that can go."""
        required = {i for i, example in enumerate(self._task.examples) if example.penalty is None}
        gathered: list[int] = []
        while hypothesis := method.solve(gathered, any_will_do=True):
            gathered.append(min(method.missed(hypothesis.rules) & required))
        self._conflict = gathered
        for index in gathered[:-1]:
            rest = [other for other in self._conflict if other != index]
            if method.solve(rest, any_will_do=True) is None:
                self._conflict = rest

    def result(self, stopped: Literal["timeout", "interrupt"] | None) -> Result:
        best = self._answer if self._proven else self._search.best
        if best is None or self._method is None:
            conflict = self._names(set(self._conflict))
            return Result((), None, (), self._proven, conflict, stopped, self._warnings)
        self._search.deadline = math.inf
        missed = self._method.missed(best.rules)
        rules = []
        for rule in sorted(best.rules, key=lambda rule: (rule.text.startswith(":-"), rule)):
            without = self._method.missed([other for other in best.rules if other != rule])
            rules.append(LearnedRule(rule.text, rule.cost, self._names(without - missed)))
        uncovered = self._names(missed)
        return Result(
            tuple(rules), best.score, uncovered, self._proven, (), stopped, self._warnings
        )

    def _names(self, examples: set[int]) -> tuple[str, ...]:
        return tuple(self._task.examples[index].id for index in sorted(examples))


def _refuse_above(size: int, limit: int, which: str) -> None:
    if size > limit:
        raise TaskError(
            f"the space has about {round(size, 2 - len(str(size))):,} rules, past the limit of "
            f"{limit:,}{which}; lower #maxv, #maxhl, the recalls or the body length"
        )
