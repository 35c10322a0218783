"""Follows a plan: sends its actions ahead, confirms their effects, and says when it is spoilt."""

from surgical_autonomy.planning.dispatch import Agenda, Job
from surgical_autonomy.planning.goals import Goals
from surgical_autonomy.planning.monitor import ForbiddenError, Monitor, Sent
from surgical_autonomy.planning.planner import Planner
from surgical_autonomy.task.atoms import PERCEIVED, Fluents, atom, other_arm
from surgical_autonomy.task.settings import PlannerSettings
from surgical_autonomy.task.values import (
    ActionRequest,
    ActionState,
    ActionStatus,
    Observation,
    Reason,
)

_BRAKING_SECONDS = 1.0


class Progress:
    def __init__(self, planner: Planner, goals: Goals, settings: PlannerSettings) -> None:
        self._monitor = Monitor(planner)
        self.sent = self._monitor.sent
        self.agenda: Agenda | None = None
        self.why_plan: str | None = Reason.TASK_BEGAN.value
        """Set once the plan is given up."""
        self.history: Fluents = frozenset()
        """Fluents of a replaced domain that no camera shows, such as a past handover."""
        self.withdrawn = self.done = self.handovers = 0
        self._goals, self._settings = goals, settings
        self._last_id = 0
        self._blocked_at = float("-inf")

    def take(self, status: ActionStatus) -> None:
        sent = self.sent[status.id]
        if status.state in (ActionState.RUNNING, ActionState.SUCCEEDED):
            sent.started = True
            sent.ended_at = status.time if status.state is ActionState.SUCCEEDED else None
        elif status.state is ActionState.CANCELLED:
            self._give_up(status.id, status.reason)
        else:
            self._give_up(status.id, f"{status.action} {status.state.value}: {status.reason}")

    def overdue(self, now: float, *, braking: bool, waiting: bool) -> str | None:
        """Give up what the controller has not ended in time, and say so."""
        problem = None
        for number, sent in list(self.sent.items()):
            if braking:
                sent.deadline = min(sent.deadline, now + _BRAKING_SECONDS)
            elif waiting or not self.sent.keys().isdisjoint(sent.waits_for):
                sent.deadline = now + self._settings.action_timeout
            if sent.ended_at is None and now > sent.deadline:
                problem = problem or f"the controller did not end {sent.job.action}"
                self._give_up(number, problem)
        return problem

    def confirm(self, seen: Observation) -> None:
        self._blocked_at = seen.time if seen.blocked else self._blocked_at
        for number, sent in list(self.sent.items()):
            if sent.ended_at is None or seen.time < sent.ended_at or seen.blocked:
                continue
            waited = seen.time - max(sent.ended_at, self._blocked_at)
            if wrong := self._monitor.not_showing(number, seen.fluents):
                if self.why_plan or waited >= self._settings.effect_timeout:
                    self._give_up(number, f"after {sent.job.action}, {wrong}")
            elif self.sent.keys().isdisjoint(sent.waits_for):
                self._complete(number)

    def dispatch(self, fluents: Fluents, now: float, ahead: int, most: int) -> list[ActionRequest]:
        assert self.agenda is not None
        requests: list[ActionRequest] = []
        try:
            fluents = self._monitor.foresee(fluents)
        except ForbiddenError as error:
            self._abandon(str(error))
            return requests
        while len(requests) < most and (
            job := self.agenda.next_to_send([each.job for each in self.sent.values()], ahead)
        ):
            try:
                before, fluents = fluents, self._monitor.after(fluents, job)
            except ForbiddenError as error:
                # What is only foreseen may yet turn out otherwise.
                if not self.sent:
                    self._abandon(str(error))
                break
            needed = tuple(n for n, each in self.sent.items() if each.job in self.agenda.needs[job])
            requests.append(self._send(now, Sent(job, needed, before, fluents)))
        return requests

    def park(self, arm: str, now: float) -> ActionRequest:
        return self._send(now, Sent(Job(atom("park", arm))))

    def _send(self, now: float, sent: Sent) -> ActionRequest:
        self._last_id += 1
        self.sent[self._last_id], sent.deadline = sent, now + self._settings.action_timeout
        return ActionRequest(now, self._last_id, sent.job.action, sent.waits_for)

    def _complete(self, number: int) -> None:
        sent = self.sent.pop(number)
        if not (self.agenda and sent.job in self.agenda.unfinished):
            return
        self.agenda.unfinished.remove(sent.job)
        self.history ^= {each for each in sent.changes if each.name not in PERCEIVED}
        self._goals.note(sent.after - sent.before)
        self.done += 1
        self.handovers += any(
            atom("in_hand", other_arm(sent.job.arm), *lost.args[1:]) in sent.after
            for lost in sent.before - sent.after
            if lost.name == "in_hand"
        )

    def _give_up(self, number: int, reason: str) -> None:
        things = self.sent.pop(number).job.things
        if not self.why_plan:
            self._goals.troubled = {thing[1] for thing in things if thing[0] == "ring"}
        self._abandon(reason)

    def _abandon(self, reason: str) -> None:
        self.why_plan = self.why_plan or reason
        if any(sent.waits_for for sent in self.sent.values()):
            self.withdrawn = self._last_id
