"""The operator's commands round the executive. Each returns why it was refused, or None."""

from dataclasses import replace

from surgical_autonomy.planning.executive import Executive, ExecutiveOutput
from surgical_autonomy.planning.planner import NoPlanError, Planner, PlanTimeoutError
from surgical_autonomy.planning.rehearsal import rehearsal
from surgical_autonomy.task.atoms import ARMS, Atom, atom
from surgical_autonomy.task.settings import PlannerSettings
from surgical_autonomy.task.values import (
    ActionRequest,
    ActionState,
    ActionStatus,
    Observation,
    Reason,
    TaskState,
    TaskStatus,
)

_FIRST_ERRAND_ID = 10**9
"""Far from the ids of the executive's own requests."""


class Supervisor:
    def __init__(self, planner: Planner, settings: PlannerSettings, *, autostart: bool) -> None:
        self.executive = Executive(planner, settings, autostart=autostart)
        self.waiting_for: str | None = None
        """Set by the wiring while the arms must not travel."""
        self.controller_alive = False
        self._planner, self._settings = planner, settings
        self._seen: Observation | None = None
        self._stepping = False
        self._shown: list[ActionRequest] = []
        self._errands: list[Atom] = []
        self._errand: ActionRequest | None = None
        self._errand_id = _FIRST_ERRAND_ID
        self._job = self._note = ""

    def observe(self, observation: Observation) -> None:
        self._seen = observation
        self.executive.observe(observation)

    def status(self, now: float) -> TaskStatus:
        status = self.executive.status(now)
        if self._errands:
            doing = (self._errands[0],)
            return replace(status, state=TaskState.RUNNING, reason=self._job, running=doing)
        if status.state is TaskState.WAITING and self.waiting_for:
            status = replace(status, reason=self.waiting_for)
        if self._shown:
            return replace(status, reason=f"next: {self._shown[0].action}")
        return replace(status, reason=f"{self._note}; {status.reason}") if self._note else status

    def start(self, now: float, *, single_step: bool = False) -> str | None:
        if self._errands:
            return f"the {self._job} is still running"
        self.executive.waiting_for = self.waiting_for
        if refusal := self.waiting_for or self.executive.start(now, single_step=single_step):
            return refusal
        self._stepping, self._note = single_step, ""
        return None

    def pause(self) -> str | None:
        if self._errands:
            return self._end_errands("was paused")
        return self.executive.pause(Reason.OPERATOR_PAUSED.value)

    def abort(self, reason: str = Reason.OPERATOR_ABORTED.value) -> str | None:
        stopped_errands = bool(self._errands)
        if stopped_errands:
            self._end_errands("was aborted")
        refusal = self.executive.abort(reason)
        return None if stopped_errands else refusal

    def rehearse(self, now: float) -> str | None:
        if refusal := self._busy(now) or self.waiting_for:
            return refusal
        if not (self._seen and self._seen.rings):
            return "no ring is in view"
        if any(fluent.name == "in_hand" for fluent in self._seen.fluents):
            return "a gripper holds a ring: call open_jaw first"
        try:
            plan = self._planner.plan(self._seen, sequential=True)
        except (NoPlanError, PlanTimeoutError) as error:
            return str(error)
        return self._begin("rehearsal", rehearsal(plan))

    def park(self, now: float) -> str | None:
        errands = [atom("park", arm) for arm in ARMS]
        return self._busy(now) or self.waiting_for or self._begin("parking", errands)

    def open_jaw(self, now: float, arms: tuple[str, ...] = ARMS) -> str | None:
        """Needs neither a camera nor a calibration, since the arm stays where it is."""
        return self._busy(now) or self._begin("opening", [atom("open_jaw", arm) for arm in arms])

    def action_ended(self, status: ActionStatus) -> None:
        self.executive.action_ended(status)
        if not self._errand or status.id != self._errand.id or status.state is ActionState.RUNNING:
            return
        self._errand = None
        del self._errands[0]
        if status.state is not ActionState.SUCCEEDED:
            self._end_errands(f"stopped at {status.action}: {status.reason}")
        elif not self._errands:
            self._end_errands("is done")

    def step(self, now: float) -> ExecutiveOutput:
        self.executive.waiting_for = self.waiting_for
        output = self.executive.step(now)
        if self._stepping:
            self._shown += output.requests
            output.requests = self._after_preview(now)
        if self._errands and not self.controller_alive:
            self._end_errands("stopped: no heartbeat from the arm controller")
        elif self._errand and now - self._errand.time > self._settings.action_timeout:
            self._end_errands(f"stopped: the controller did not end {self._errand.action}")
        elif self._errands and not self._errand:
            self._errand_id += 1
            self._errand = ActionRequest(now, self._errand_id, self._errands[0])
            output.requests.append(self._errand)
        return output

    def _after_preview(self, now: float) -> list[ActionRequest]:
        shown, status = self._shown, self.executive.status(now)
        if status.state is not TaskState.RUNNING:
            self._shown = []
            for request in shown:
                never_ran = request.id, request.action, ActionState.INTERRUPTED, status.reason
                self.executive.action_ended(ActionStatus(now, *never_ran))
        elif shown and now - shown[0].time >= self._settings.step_preview:
            self._shown = []
            return [replace(request, time=now) for request in shown]
        return []

    def _busy(self, now: float) -> str | None:
        status = self.status(now)
        if status.state is TaskState.RUNNING:
            return f"the {self._job if self._errands else 'task'} is running: pause it first"
        if status.running:
            return "the arms are still braking"
        return None if self.controller_alive else "no heartbeat from the arm controller"

    def _begin(self, job: str, errands: list[Atom]) -> str | None:
        # This also cancels an autostart that is still waiting.
        self.executive.pause(job)
        self._job, self._errands = job, errands
        return None

    def _end_errands(self, how: str) -> str | None:
        self._errands, self._errand, self._note = [], None, f"the {self._job} {how}"
        return None
