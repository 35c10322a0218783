"""Runs the task: plans, dispatches, confirms each effect, and replans when the world differs."""

from dataclasses import dataclass, field, replace

from surgical_autonomy.planning.dispatch import Agenda, Job
from surgical_autonomy.planning.planner import NoPlanError, Planner, PlanTimeoutError
from surgical_autonomy.task.atoms import PERCEIVED, Fluents, atom, other_arm
from surgical_autonomy.task.settings import PlannerSettings
from surgical_autonomy.task.values import (
    ActionRequest,
    ActionState,
    ActionStatus,
    AdoptedPlan,
    Observation,
    Reason,
    TaskState,
    TaskStatus,
)

_STEADY_FRAMES = 3
"""Plans start from, and success is judged on, fluents that held for this many frames."""
_BRAKING_SECONDS = 1.0


@dataclass
class _Dispatched:
    job: Job
    deadline: float
    before: Fluents
    after: Fluents
    ended_at: float | None = None


@dataclass
class ExecutiveOutput:
    plans: list[AdoptedPlan] = field(default_factory=list)
    requests: list[ActionRequest] = field(default_factory=list)


class Executive:
    """Pass it fluents and action statuses as they come, and call `step` after each.

    The operator's commands return why they were refused, or None.
    """

    def __init__(self, planner: Planner, settings: PlannerSettings, *, autostart: bool) -> None:
        self.waiting_for: str | None = None
        """Set by the wiring while another part, such as the controller, is not ready."""
        self._planner, self._settings, self._autostart = planner, settings, autostart
        self._state, self._reason, self._cause = TaskState.WAITING, "call start to begin", ""
        self._observation = Observation(float("-inf"), frozenset(), frozenset())
        self._history: Fluents = frozenset()
        """Fluents of a replaced domain that no camera shows, such as a past handover."""
        self._steady_frames = 0
        self._rings_seen: set[str] = set()
        self._agenda: Agenda | None = None
        self._why_plan: str | None = Reason.TASK_BEGAN.value
        self._dispatched: dict[int, _Dispatched] = {}
        self._single_step: list[Job] | None = None
        self._last_id = self._plans = self._done = self._handovers = 0
        self._retries = self._most_placed = 0

    def status(self, now: float) -> TaskStatus:
        waiting = self._state is TaskState.WAITING and self._not_ready(now)
        return TaskStatus(
            now,
            self._state,
            waiting or self._reason,
            self._cause,
            running=tuple(each.job.action for each in self._dispatched.values()),
            actions_done=self._done,
            actions_left=len(self._agenda.unfinished) if self._agenda else 0,
            handovers=self._handovers,
            replans=max(self._plans - 1, 0),
        )

    def observe(self, observation: Observation) -> None:
        before, self._observation = self._observation, observation
        same = (before.fluents, before.rings) == (observation.fluents, observation.rings)
        self._steady_frames = self._steady_frames + 1 if same else 1
        if self._state is TaskState.RUNNING:
            self._rings_seen |= observation.rings

    def action_ended(self, status: ActionStatus) -> None:
        if status.id not in self._dispatched or status.state is ActionState.RUNNING:
            return
        if status.state is ActionState.SUCCEEDED:
            self._dispatched[status.id].ended_at = status.time
            return
        if status.state is ActionState.INTERRUPTED:
            self.pause(status.reason)
        self._give_up(status.id, f"{status.action} {status.state.value}: {status.reason}")

    def start(self, now: float, *, single_step: bool = False) -> str | None:
        if self._state not in (TaskState.WAITING, TaskState.PAUSED):
            return f"the task is {self._state.value}"
        if problem := self._not_ready(now):
            return problem
        if self._dispatched:
            return "the arms are still braking"
        self._state, self._reason = TaskState.RUNNING, "running"
        self._single_step = [] if single_step else None
        return None

    def pause(self, reason: str) -> str | None:
        self._autostart = False
        if self._state is not TaskState.RUNNING:
            return None if self._state is TaskState.WAITING else f"the task is {self._state.value}"
        self._state, self._reason = TaskState.PAUSED, reason
        return None

    def abort(self, reason: str) -> str | None:
        if self._state.ended:
            return f"the task is {self._state.value}"
        self._end(TaskState.ABORTED, "aborted", reason)
        return None

    def step(self, now: float) -> ExecutiveOutput:
        output = ExecutiveOutput()
        if self._state is TaskState.WAITING and self._autostart:
            self.start(now)
        if self._state is TaskState.RUNNING and (problem := self._lost_input(now)):
            self.pause(problem)
        self._confirm_effects(now)
        if self._state is TaskState.RUNNING and not self._dispatched:
            if self._single_step:
                self.pause(Reason.STEP_DONE.value)
            elif self._why_plan or not (self._agenda and self._agenda.unfinished):
                # Planning takes time, so the first action waits for a fresh `now`.
                self._finish_or_plan(now, output)
                return output
        if self._state is TaskState.RUNNING and self._agenda and not self._why_plan:
            self._dispatch(self._agenda, now, output)
        return output

    def _believed(self) -> Observation:
        return replace(self._observation, fluents=self._observation.fluents | self._history)

    def _lost_input(self, now: float) -> str | None:
        if abs(now - self._observation.time) > self._settings.input_timeout:
            return "no fresh fluents from perception"
        return self.waiting_for

    def _not_ready(self, now: float) -> str | None:
        return self._lost_input(now) or (None if self._observation.rings else "no ring is in view")

    def _confirm_effects(self, now: float) -> None:
        seen = self._observation
        for number, sent in list(self._dispatched.items()):
            action = sent.job.action
            if sent.ended_at is None:
                if self._state is TaskState.PAUSED:
                    sent.deadline = min(sent.deadline, now + _BRAKING_SECONDS)
                if now > sent.deadline:
                    self.pause(f"the controller did not end {action}")
                    self._give_up(number, f"the controller did not end {action}")
                continue
            if seen.time < sent.ended_at:
                continue
            wrong = [
                f"{fluent} is {'not' if fluent in sent.after else 'still'} true"
                for fluent in sorted(sent.before ^ sent.after)
                if fluent.name in PERCEIVED and (fluent in sent.after) != (fluent in seen.fluents)
            ]
            if not wrong:
                self._complete(number)
            elif seen.time - sent.ended_at >= self._settings.effect_timeout:
                self._give_up(number, f"after {action}, {wrong[0]}")

    def _complete(self, number: int) -> None:
        sent = self._dispatched.pop(number)
        assert self._agenda is not None
        self._agenda.unfinished.remove(sent.job)
        self._history ^= {each for each in sent.before ^ sent.after if each.name not in PERCEIVED}
        self._done += 1
        self._handovers += any(
            atom("in_hand", other_arm(sent.job.arm), *lost.args[1:]) in sent.after
            for lost in sent.before - sent.after
            if lost.name == "in_hand"
        )

    def _give_up(self, number: int, reason: str) -> None:
        del self._dispatched[number]
        self._why_plan = self._why_plan or reason
        self._steady_frames = 0

    def _finish_or_plan(self, now: float, output: ExecutiveOutput) -> None:
        if self._steady_frames < _STEADY_FRAMES:
            return
        seen, why = self._believed(), self._why_plan or "the plan ended short of the goal"
        self._rings_seen |= seen.rings
        if self._planner.solved(seen):
            if lost := sorted(self._rings_seen - seen.rings):
                self._end(TaskState.FAILED, "ring_lost", f"the {lost[0]} ring is no longer in view")
            else:
                self._end(TaskState.SUCCEEDED, "", "every ring is on its peg")
            return
        placed = sum(atom("on", "ring", ring, "peg", ring) in seen.fluents for ring in seen.rings)
        if self._plans and placed <= self._most_placed:
            self._retries += 1
        else:
            self._retries, self._most_placed = 0, placed
        if self._retries > self._settings.max_retries:
            self._end(TaskState.FAILED, "retries", f"gave up after {self._retries} tries: {why}")
            return
        # One arm at a time is slower, but the arms cannot get in each other's way.
        sequential = self._settings.sequential or self._retries > 1
        try:
            plan = self._planner.plan(seen, sequential=sequential)
        except PlanTimeoutError as error:
            self._end(TaskState.FAILED, "plan_timeout", str(error))
        except NoPlanError as error:
            self._end(TaskState.FAILED, "no_plan", str(error))
        else:
            self._agenda = Agenda(plan, seen.fluents, self._planner.outcome, sequential=sequential)
            self._plans += 1
            self._why_plan = None
            output.plans.append(AdoptedPlan(now, plan, why))

    def _dispatch(self, agenda: Agenda, now: float, output: ExecutiveOutput) -> None:
        fluents = self._believed().fluents
        for job in agenda.ready([each.job for each in self._dispatched.values()]):
            if self._single_step:
                return
            if missing := sorted(job.assumed - fluents):
                self._why_plan = f"before {job.action}, {missing[0]} is not true"
                return
            after = self._planner.outcome(fluents, job.action)
            if after is None:
                self._why_plan = f"the axioms no longer allow {job.action}"
                return
            self._last_id += 1
            deadline = now + self._settings.action_timeout
            self._dispatched[self._last_id] = _Dispatched(job, deadline, fluents, after)
            output.requests.append(ActionRequest(now, self._last_id, job.action))
            if self._single_step is not None:
                self._single_step.append(job)

    def _end(self, state: TaskState, cause: str, reason: str) -> None:
        self._state, self._cause, self._reason = state, cause, reason
        self._dispatched.clear()
