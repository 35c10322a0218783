"""Runs the task: plans, has the plan followed, and replans when the world differs."""

import sys
from dataclasses import dataclass, field, replace

from surgical_autonomy.planning.dispatch import Agenda
from surgical_autonomy.planning.goals import DeadEndError, Goals
from surgical_autonomy.planning.planner import Planner
from surgical_autonomy.planning.progress import Progress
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
_UNSTEADY_FRAMES = 30
_BLOCKED = "something hides the board"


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
        self._goals = Goals(planner, settings)
        self._progress = Progress(planner, self._goals, settings)
        self._state, self._reason, self._cause = TaskState.WAITING, "call start to begin", ""
        self._observation = Observation(float("-inf"), frozenset(), frozenset())
        self._news = False
        self._steady_frames = self._idle_frames = self._plans = self._ahead = 0
        self._clear_at = float("-inf")
        self._unparked: set[str] = set()
        self._actions_allowed = 0
        """One for a single step, and else no limit."""

    def status(self, now: float) -> TaskStatus:
        progress, reason = self._progress, self._reason
        if self._state is TaskState.WAITING:
            reason = self._not_ready(now) or reason
        elif self._state is TaskState.RUNNING and self._observation.blocked:
            reason = f"waiting while {_BLOCKED}"
        braking = self._state is TaskState.PAUSED
        unended = (at for at in progress.sent.values() if at.ended_at is None)
        return TaskStatus(
            now,
            self._state,
            reason,
            self._cause,
            running=tuple(at.job.action for at in unended if at.running or braking),
            actions_done=progress.done,
            actions_left=len(progress.agenda.unfinished) if progress.agenda else 0,
            handovers=progress.handovers,
            replans=max(self._plans - 1, 0),
            withdrawn=progress.withdrawn,
        )

    def observe(self, observation: Observation) -> None:
        before, self._observation, self._news = self._observation, observation, True
        same = (before.fluents, before.rings) == (observation.fluents, observation.rings)
        self._steady_frames = self._steady_frames + 1 if same else 1
        idle = self._state is TaskState.RUNNING and not (self._progress.sent or observation.blocked)
        self._idle_frames = self._idle_frames + 1 if idle else 0
        if observation.blocked:
            self._steady_frames = 0
        if not before.blocked:
            self._clear_at = observation.time
        if self._state is TaskState.RUNNING:
            self._goals.rings_seen |= observation.rings

    def action_ended(self, status: ActionStatus) -> None:
        """Takes every status, also that of a start."""
        if status.id not in self._progress.sent:
            return
        if status.state is ActionState.INTERRUPTED:
            self.pause(status.reason)
        self._progress.take(status)
        self._news = True
        if self._progress.why_plan:
            self._steady_frames = 0

    def start(self, now: float, *, single_step: bool = False) -> str | None:
        if self._state not in (TaskState.WAITING, TaskState.PAUSED):
            return f"the task is {self._state.value}"
        if problem := self._not_ready(now):
            return problem
        if self._progress.sent:
            return "the arms are still braking"
        if self._reason != Reason.STEP_DONE.value:
            self._goals.begin_afresh()
        self._state, self._reason, self._news = TaskState.RUNNING, "running", True
        self._actions_allowed = 1 if single_step else sys.maxsize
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
        output, progress, seen = ExecutiveOutput(), self._progress, self._observation
        if self._state is TaskState.WAITING and self._autostart:
            self.start(now)
        if self._state is TaskState.RUNNING and (problem := self._lost_input(now)):
            self.pause(problem)
        braking = self._state is TaskState.PAUSED
        if problem := progress.overdue(now, braking=braking, waiting=seen.blocked):
            self.pause(problem)
        if self._news:
            self._news = False
            progress.confirm(seen)
            if self._state is TaskState.RUNNING and not seen.blocked:
                self._go_on(now, output)
        self._actions_allowed -= len(output.requests)
        return output

    def _go_on(self, now: float, output: ExecutiveOutput) -> None:
        progress = self._progress
        seen = replace(self._observation, fluents=self._observation.fluents | progress.history)
        if not (progress.sent or self._actions_allowed):
            self.pause(Reason.STEP_DONE.value)
        elif progress.agenda and progress.agenda.unfinished and not progress.why_plan:
            ahead = self._ahead if self._actions_allowed > 1 else 0
            output.requests += progress.dispatch(seen.fluents, now, ahead, self._actions_allowed)
            self._unparked.update(request.action.args[0] for request in output.requests)
        elif not progress.sent and self._steady_frames >= _STEADY_FRAMES:
            self._finish_or_plan(seen, now, output)
        elif self._idle_frames > _UNSTEADY_FRAMES and not self._park(seen, now, output):
            self.pause("what the camera sees keeps changing")

    def _lost_input(self, now: float) -> str | None:
        if abs(now - self._observation.time) > self._settings.input_timeout:
            return "no fresh fluents from perception"
        if self._observation.blocked and now - self._clear_at > self._settings.action_timeout:
            return _BLOCKED
        return self.waiting_for

    def _not_ready(self, now: float) -> str | None:
        return self._lost_input(now) or (None if self._observation.rings else "no ring is in view")

    def _finish_or_plan(self, seen: Observation, now: float, output: ExecutiveOutput) -> None:
        progress = self._progress
        progress.why_plan = why = progress.why_plan or "the plan ended short of the goal"
        if self._goals.careful and self._park(seen, now, output):
            return
        try:
            found = self._goals.plan(seen, why)
        except DeadEndError as dead_end:
            if not self._park(seen, now, output):
                self._end(TaskState.FAILED, dead_end.cause, str(dead_end))
            return
        if found is None:
            self._end(TaskState.SUCCEEDED, "", "every ring is on its peg")
            return
        plan, sequential = found
        progress.agenda = Agenda(plan, seen.fluents, self._planner.outcome, sequential=sequential)
        progress.why_plan = None
        self._ahead = 0 if sequential else self._settings.look_ahead
        self._plans += 1
        output.plans.append(AdoptedPlan(now, plan, why))
        # Planning takes time, so the first action waits for the next step and its fresh `now`.
        self._news = True

    def _park(self, seen: Observation, now: float, output: ExecutiveOutput) -> bool:
        """An empty gripper may hide what has gone wrong. Whether one was sent away."""
        holding = {fluent.args[0] for fluent in seen.fluents if fluent.name == "in_hand"}
        if arm := min(self._unparked - holding, default=None):
            self._unparked.remove(arm)
            self._idle_frames = 0
            output.requests.append(self._progress.park(arm, now))
        return bool(arm)

    def _end(self, state: TaskState, cause: str, reason: str) -> None:
        self._state, self._cause, self._reason = state, cause, reason
        self._progress.sent.clear()
