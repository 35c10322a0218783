"""Turns what passed between perception, the planner and the controller into an execution."""

from bisect import bisect_right, insort
from collections.abc import Iterable
from pathlib import Path

from surgical_autonomy.planning.rules import unrestricted_rules
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.task.atoms import ERRANDS, Fluents
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.execution_file import Outcome
from surgical_autonomy.task.values import ActionState, ActionStatus, Observation
from surgical_autonomy.workflows.axioms.executions import Execution, Step

_SHOWING_SECONDS = 0.2
"""How long an action's effect may take to show in the fluents."""
_SAME_TIME = 1e-6
_OUTCOMES: dict[ActionState, Outcome] = {
    ActionState.SUCCEEDED: "succeeded",
    ActionState.FAILED: "failed",
}


class Transcript:
    """A step's state is the last frame's before it began.

    Actions flow into each other, so that frame may be too early to show what the action before has
    done. The domain then adds its effects.
    """

    def __init__(self, board: Board, source: str = "", domain: Path | None = None) -> None:
        self._domain = Transitions(board, unrestricted_rules(domain=domain))
        self._source = source
        self._seen: list[Observation] = []
        self._statuses: list[list[ActionStatus]] = []
        self._running: dict[int, list[ActionStatus]] = {}

    def observe(self, observation: Observation) -> None:
        insort(self._seen, observation, key=lambda each: each.time)

    def status(self, status: ActionStatus) -> None:
        if status.action.name in ERRANDS:
            return
        if status.id not in self._running and status.state is not ActionState.CANCELLED:
            self._statuses.append(self._running.setdefault(status.id, []))
        self._running.get(status.id, []).append(status)
        if status.state is not ActionState.RUNNING:
            self._running.pop(status.id, None)

    def steps(self) -> tuple[Step, ...]:
        steps = []
        latest: dict[str, ActionStatus] = {}
        for statuses in self._statuses:
            first, last = statuses[0], statuses[-1]
            if (state := self._state_at(first.time, latest.values())) is not None:
                time, outcome = round(first.time, 2), _OUTCOMES.get(last.state, "interrupted")
                place = f"{self._source}, at {time} s"
                steps.append(Step(state, first.action, outcome, time=time, place=place))
            latest[first.action.args[0]] = last
        return tuple(steps)

    def _state_at(self, time: float, latest: Iterable[ActionStatus]) -> Fluents | None:
        """`latest` has the end of each arm's latest action."""
        time += _SAME_TIME
        if not (count := bisect_right(self._seen, time, key=lambda each: each.time)):
            return None
        seen = self._seen[count - 1]
        state = seen.fluents & self._domain.fluents
        for end in sorted(latest, key=lambda each: each.time):
            if (
                end.state is ActionState.SUCCEEDED
                and seen.time - _SHOWING_SECONDS < end.time < time
            ):
                state = self._domain.after(state, (end.action,)) or state
        return state | (seen.fluents - self._domain.fluents)


def read_recording(path: Path, name: str, domain: Path | None = None) -> Execution:
    from surgical_autonomy.messages import topics
    from surgical_autonomy.workflows.replay import RecordedRun

    with RecordedRun(path) as run:
        transcript = Transcript(run.board, str(path), domain)
        for _ in run.play(
            {topics.FLUENTS: transcript.observe, topics.ACTION_STATUS: transcript.status}
        ):
            pass
        if not (steps := transcript.steps()):
            raise InputError(f"{path}: no action began once there were fluents")
        return Execution(name, steps, board=run.board)
