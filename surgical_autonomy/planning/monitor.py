"""The actions that were sent and are not confirmed yet, held against what perception shows."""

import functools
from dataclasses import dataclass

from surgical_autonomy.planning.dispatch import Job
from surgical_autonomy.planning.planner import Planner
from surgical_autonomy.task.atoms import PERCEIVED, Fluents

_OUTCOMES_KEPT = 256


class ForbiddenError(Exception):
    """A planned action may no longer be done. The text says why."""


@dataclass
class Sent:
    job: Job
    waits_for: tuple[int, ...] = ()
    before: Fluents = frozenset()
    after: Fluents = frozenset()
    deadline: float = 0.0
    started: bool = False
    ended_at: float | None = None

    @property
    def changes(self) -> Fluents:
        return self.before ^ self.after

    @property
    def running(self) -> bool:
        return self.ended_at is None and (self.started or not self.waits_for)


class Monitor:
    def __init__(self, planner: Planner) -> None:
        self.sent: dict[int, Sent] = {}
        """By id, in an order in which they could be done one by one."""
        self._planner = planner
        self._outcome = functools.lru_cache(_OUTCOMES_KEPT)(planner.outcome)

    def foresee(self, fluents: Fluents) -> Fluents:
        """The state after all that was sent. What has not begun must still be allowed then."""
        for sent in self.sent.values():
            if sent.started or not sent.waits_for:
                fluents = fluents - sent.changes | sent.after - sent.before
            else:
                sent.before, sent.after = fluents, self.after(fluents, sent.job)
                fluents = sent.after
        return fluents

    def after(self, fluents: Fluents, job: Job) -> Fluents:
        if (after := self._outcome(fluents, job.action)) is None:
            why = self._planner.why_not(fluents, job.action)
            raise ForbiddenError(f"{job.action} is no longer allowed: {why}")
        if missing := sorted(job.assumed - fluents):
            raise ForbiddenError(f"before {job.action}, {missing[0]} is not true")
        return after

    def not_showing(self, number: int, fluents: Fluents) -> str | None:
        """An effect of an action that a frame lacks, though no later action has undone it."""
        sent = self.sent[number]
        later = [each.changes for key, each in self.sent.items() if key > number and each.started]
        for fluent in sorted(sent.changes.difference(*later)):
            if fluent.name in PERCEIVED and (fluent in sent.after) != (fluent in fluents):
                return f"{fluent} is {'not' if fluent in sent.after else 'still'} true"
        return None
