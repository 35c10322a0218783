"""Runs the task: plans, dispatches, confirms each effect, and replans when the world differs."""

from dataclasses import dataclass, field, replace

from surgical_autonomy.planning.dispatch import Agenda, Job
from surgical_autonomy.planning.goals import DeadEndError, Goals
from surgical_autonomy.planning.monitor import ForbiddenError, Monitor, Sent
from surgical_autonomy.planning.planner import Planner
from surgical_autonomy.task.atoms import ARMS, PERCEIVED, Fluents, atom, other_arm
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
        self._goals, self._monitor = Goals(planner, settings), Monitor(planner)
        self._sent = self._monitor.sent
        self._state, self._reason, self._cause = TaskState.WAITING, "call start to begin", ""
        self._observation = Observation(float("-inf"), frozenset(), frozenset())
        self._history: Fluents = frozenset()
        """Fluents of a replaced domain that no camera shows, such as a past handover."""
        self._steady_frames = 0
        self._clear_at = self._blocked_at = float("-inf")
        self._agenda: Agenda | None = None
        self._ahead = 0
        self._why_plan: str | None = Reason.TASK_BEGAN.value
        self._in_the_view: list[str] = []
        """The arms that have worked since they last parked."""
        self._single_step: list[Job] | None = None
        self._last_id = self._withdrawn = self._plans = self._done = self._handovers = 0

    def status(self, now: float) -> TaskStatus:
        waiting = self._state is TaskState.WAITING and self._not_ready(now)
        blocked = self._state is TaskState.RUNNING and self._observation.blocked
        stopping = self._state is TaskState.PAUSED
        return TaskStatus(
            now,
            self._state,
            waiting or (f"waiting while {_BLOCKED}" if blocked else self._reason),
            self._cause,
            running=tuple(
                each.job.action for each in self._sent.values() if each.running or stopping
            ),
            actions_done=self._done,
            actions_left=len(self._agenda.unfinished) if self._agenda else 0,
            handovers=self._handovers,
            replans=max(self._plans - 1, 0),
            withdrawn=self._withdrawn,
        )

    def observe(self, observation: Observation) -> None:
        before, self._observation = self._observation, observation
        same = (before.fluents, before.rings) == (observation.fluents, observation.rings)
        self._steady_frames = self._steady_frames + 1 if same else 1
        if observation.blocked:
            self._steady_frames, self._blocked_at = 0, observation.time
        if not before.blocked:
            self._clear_at = observation.time
        if self._state is TaskState.RUNNING:
            self._goals.rings_seen |= observation.rings

    def action_ended(self, status: ActionStatus) -> None:
        """Takes every status, also that of a start."""
        if not (sent := self._sent.get(status.id)):
            return
        if status.state in (ActionState.RUNNING, ActionState.SUCCEEDED):
            sent.started = True
            sent.ended_at = status.time if status.state is ActionState.SUCCEEDED else None
            return
        if status.state is ActionState.INTERRUPTED:
            self.pause(status.reason)
        # The reason of one that was cancelled is about another.
        culprit = status.state is not ActionState.CANCELLED
        lead = f"{status.action} {status.state.value}: " if culprit else ""
        self._give_up(status.id, lead + status.reason)

    def start(self, now: float, *, single_step: bool = False) -> str | None:
        if self._state not in (TaskState.WAITING, TaskState.PAUSED):
            return f"the task is {self._state.value}"
        if problem := self._not_ready(now):
            return problem
        if self._sent:
            return "the arms are still braking"
        if self._reason != Reason.STEP_DONE.value:
            self._goals.begin_afresh()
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
        self._mind_deadlines(now)
        self._confirm_effects()
        if self._state is not TaskState.RUNNING or self._observation.blocked:
            return output
        if not self._sent and self._single_step:
            self.pause(Reason.STEP_DONE.value)
        elif self._agenda and self._agenda.unfinished and not self._why_plan:
            self._dispatch(self._agenda, now, output)
        elif not self._sent and self._steady_frames >= _STEADY_FRAMES:
            # Planning takes time, so the first action waits for a fresh `now`.
            self._finish_or_plan(now, output)
        return output

    def _believed(self) -> Observation:
        return replace(self._observation, fluents=self._observation.fluents | self._history)

    def _lost_input(self, now: float) -> str | None:
        if abs(now - self._observation.time) > self._settings.input_timeout:
            return "no fresh fluents from perception"
        if self._observation.blocked and now - self._clear_at > self._settings.action_timeout:
            return _BLOCKED
        return self.waiting_for

    def _not_ready(self, now: float) -> str | None:
        return self._lost_input(now) or (None if self._observation.rings else "no ring is in view")

    def _mind_deadlines(self, now: float) -> None:
        for number, sent in list(self._sent.items()):
            if self._state is TaskState.PAUSED:
                sent.deadline = min(sent.deadline, now + _BRAKING_SECONDS)
            elif self._observation.blocked or any(each in self._sent for each in sent.waits_for):
                sent.deadline = now + self._settings.action_timeout
            if sent.ended_at is None and now > sent.deadline:
                self.pause(f"the controller did not end {sent.job.action}")
                self._give_up(number, f"the controller did not end {sent.job.action}")

    def _confirm_effects(self) -> None:
        seen = self._observation
        for number, sent in list(self._sent.items()):
            if sent.ended_at is None:
                continue
            shown = seen.time >= sent.ended_at and not seen.blocked
            wrong = self._monitor.not_showing(number, seen.fluents) if shown else None
            waited = seen.time - max(sent.ended_at, self._blocked_at)
            if shown and not wrong and not any(each in self._sent for each in sent.waits_for):
                self._complete(number)
            elif wrong and (self._why_plan or waited >= self._settings.effect_timeout):
                self._give_up(number, f"after {sent.job.action}, {wrong}")

    def _complete(self, number: int) -> None:
        sent = self._sent.pop(number)
        if not (self._agenda and sent.job in self._agenda.unfinished):
            self._steady_frames = 0
            return
        self._agenda.unfinished.remove(sent.job)
        self._history ^= {each for each in sent.changes if each.name not in PERCEIVED}
        self._goals.note(sent.after - sent.before)
        self._done += 1
        self._handovers += any(
            atom("in_hand", other_arm(sent.job.arm), *lost.args[1:]) in sent.after
            for lost in sent.before - sent.after
            if lost.name == "in_hand"
        )

    def _give_up(self, number: int, reason: str) -> None:
        things = self._sent.pop(number).job.things
        if not self._why_plan:
            self._goals.troubled = {thing[1] for thing in things if thing[0] == "ring"}
        self._abandon_plan(reason)

    def _abandon_plan(self, reason: str) -> None:
        self._why_plan = self._why_plan or reason
        self._steady_frames = 0
        if any(sent.waits_for for sent in self._sent.values()):
            self._withdrawn = self._last_id

    def _finish_or_plan(self, now: float, output: ExecutiveOutput) -> None:
        seen, why = self._believed(), self._why_plan or "the plan ended short of the goal"
        self._why_plan = why
        try:
            if self._goals.careful and self._park(now, output):
                return
            found = self._goals.plan(seen, why)
        except DeadEndError as dead_end:
            if not self._park(now, output):
                self._end(TaskState.FAILED, dead_end.cause, str(dead_end))
            return
        if found is None:
            self._end(TaskState.SUCCEEDED, "", "every ring is on its peg")
            return
        plan, sequential = found
        self._agenda = Agenda(plan, seen.fluents, self._planner.outcome, sequential=sequential)
        self._ahead = 0 if sequential else self._settings.look_ahead
        self._plans += 1
        self._why_plan = None
        output.plans.append(AdoptedPlan(now, plan, why))

    def _park(self, now: float, output: ExecutiveOutput) -> bool:
        """An empty gripper may hide what has gone wrong. Whether one was sent away."""
        holding = {each.args[0] for each in self._observation.fluents if each.name == "in_hand"}
        for arm in ARMS:
            if arm in self._in_the_view and arm not in holding:
                self._send(Job(atom("park", arm)), (), (frozenset(), frozenset()), now, output)
                self._in_the_view.remove(arm)
                return True
        return False

    def _dispatch(self, agenda: Agenda, now: float, output: ExecutiveOutput) -> None:
        ahead = self._ahead if self._single_step is None else 0
        try:
            fluents = self._monitor.foresee(self._believed().fluents)
        except ForbiddenError as error:
            self._abandon_plan(str(error))
            return
        while not self._single_step and (
            job := agenda.next_to_send([each.job for each in self._sent.values()], ahead)
        ):
            try:
                states = fluents, (fluents := self._monitor.after(fluents, job))
            except ForbiddenError as error:
                # What is only foreseen may yet turn out otherwise.
                if not self._sent:
                    self._abandon_plan(str(error))
                return
            waits_for = [key for key, each in self._sent.items() if each.job in agenda.needs[job]]
            self._send(job, tuple(waits_for), states, now, output)

    def _send(
        self,
        job: Job,
        waits_for: tuple[int, ...],
        states: tuple[Fluents, Fluents],
        now: float,
        output: ExecutiveOutput,
    ) -> None:
        self._last_id += 1
        self._sent[self._last_id] = Sent(
            job, now + self._settings.action_timeout, waits_for, *states
        )
        output.requests.append(ActionRequest(now, self._last_id, job.action, waits_for))
        self._in_the_view = sorted({*self._in_the_view, job.arm})
        if self._single_step is not None:
            self._single_step.append(job)

    def _end(self, state: TaskState, cause: str, reason: str) -> None:
        self._state, self._cause, self._reason = state, cause, reason
        self._sent.clear()
