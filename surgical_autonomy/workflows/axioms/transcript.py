"""Turns what passed between perception, the planner and the controller into an execution."""

from dataclasses import replace
from pathlib import Path

from surgical_autonomy.task.atoms import Fluents
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.values import ActionRequest, ActionState, ActionStatus, Observation
from surgical_autonomy.workflows.axioms.executions import Execution, Step


class Transcript:
    """Pass it the messages in the order in which they came.

    Stamps cannot give that order: fluents bear their frame's time, and arrive later.
    """

    def __init__(self, source: str = "") -> None:
        self._source = source
        self._seen: Fluents | None = None
        self._steps: dict[int, Step] = {}
        self._ends: dict[int, ActionState] = {}

    def observe(self, observation: Observation) -> None:
        self._seen = observation.fluents

    def request(self, request: ActionRequest) -> None:
        if self._seen is not None:
            time = round(request.time, 2)
            place = f"{self._source}, at {time} s"
            self._steps[request.id] = Step(self._seen, request.action, time=time, place=place)

    def status(self, status: ActionStatus) -> None:
        self._ends[status.id] = status.state

    def steps(self) -> tuple[Step, ...]:
        return tuple(self._ended(step, self._ends.get(key)) for key, step in self._steps.items())

    @staticmethod
    def _ended(step: Step, state: ActionState | None) -> Step:
        if state is ActionState.SUCCEEDED:
            return step
        return replace(step, outcome="failed" if state is ActionState.FAILED else "interrupted")


def read_recording(path: Path, name: str) -> Execution:
    from surgical_autonomy.messages import topics
    from surgical_autonomy.workflows.replay import RecordedRun

    transcript = Transcript(str(path))
    with RecordedRun(path) as run:
        for _ in run.play(
            {
                topics.FLUENTS: transcript.observe,
                topics.ACTION: transcript.request,
                topics.ACTION_STATUS: transcript.status,
            }
        ):
            pass
        if not (steps := transcript.steps()):
            raise InputError(f"{path}: the recording has no actions; write them in an execution")
        return Execution(name, steps, board=run.board)
