"""A run's outcome, figures and notable events."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from surgical_autonomy.task.values import ActionState, Plan, Reason, TaskState, TaskStatus
from surgical_autonomy.workflows.outcome import Outcome
from surgical_autonomy.workflows.report.history import History

_INTERVENTIONS = ("pause", "step", "abort", "hold")


class Event(NamedTuple):
    time: float
    kind: str
    reason: str
    plan: Plan | None = None


@dataclass(frozen=True)
class Summary:
    """A row of the table. What the bag does not tell is None or empty."""

    bag: str
    outcome: str
    """succeeded, failed, aborted, unfinished, observed or unreadable."""
    judged_by: str = ""
    """`simulator` for the scorer's verdict, and `robot` for the robot's own claim."""
    cause: str = ""
    reason: str = ""
    task_seconds: float | None = None
    held_seconds: float | None = None
    recorded_seconds: float | None = None
    actions: int | None = None
    handovers: int | None = None
    replans: int | None = None
    collisions: int | None = None
    interventions: int | None = None
    pauses: int | None = None
    steps: int | None = None
    aborts: int | None = None
    holds: int | None = None
    scene: str = ""
    seed: str = ""
    conditions: str = ""
    code: str = ""
    model: str = ""
    axioms: str = ""
    note: str = ""


def summarise(bag: str, entries: Mapping[str, str], history: History) -> Summary:
    notes = []
    if loss := history.loss:
        # Pages get passed around, and need not show where the bag is kept.
        notes.append(str(loss.model_copy(update={"files": [Path(f).name for f in loss.files]})))
    if history.clock_went_back:
        notes.append("the clock jumps back, so parts of the run overlap and times are unreliable")
    statuses = history.statuses
    restarts = [
        i for i, (a, b) in enumerate(pairwise(statuses), 1) if a.state.ended and not b.state.ended
    ]
    if restarts:
        notes.append(f"{len(restarts) + 1} tasks were recorded; the figures are those of the last")
        statuses = statuses[restarts[-1] :]
    if statuses:
        fields = _verdict(history, statuses) | _figures(history, statuses)
    elif entries.get("mode") == "observe":
        who = "a simulated person moved the arms; " * ("demonstrator" in entries)
        fields = {"outcome": "observed", "reason": f"{who}the robot only watched, and ran no task"}
    else:
        fields = {"outcome": "unfinished", "reason": "nothing was heard from the planner"}
    axioms = entries.get("axioms")
    return Summary(
        bag,
        recorded_seconds=round(history.seconds, 2),
        scene=entries.get("scene", ""),
        seed=entries.get("seed", ""),
        conditions=entries.get("conditions", ""),
        code=entries.get("code_version", ""),
        model=entries.get("motion_model", ""),
        # The prefix keeps spreadsheets from reading a hash such as 12e45678 as a number.
        axioms="" if axioms is None else "#" + hashlib.sha256(axioms.encode()).hexdigest()[:8],
        note="; ".join(notes),
        **fields,
    )


def events(history: History) -> list[Event]:
    """Plans, interventions and failed actions, in order of time."""
    found = [
        Event(
            each.time,
            "plan" if each.reason == Reason.TASK_BEGAN else "replan",
            each.reason,
            each.plan,
        )
        for each in history.plans
    ]
    found += _interventions(history.statuses)
    found += [
        Event(each.time, "failure", f"{each.action}: {each.reason}")
        for each in history.action_statuses
        if each.state is ActionState.FAILED
    ]
    return sorted(found, key=lambda event: event.time)


def state_spans(statuses: Sequence[TaskStatus], end: float) -> list[tuple[TaskStatus, float]]:
    """The first status of each stretch in one state, and when that stretch ended."""
    firsts = [*statuses[:1], *(b for a, b in pairwise(statuses) if a.state is not b.state)]
    return list(zip(firsts, [*(each.time for each in firsts[1:]), end], strict=False))


def _interventions(statuses: Sequence[TaskStatus]) -> Iterator[Event]:
    for status, _ in state_spans(statuses, 0.0):
        if status.state is TaskState.ABORTED:
            yield Event(status.time, "abort", status.reason)
        elif status.state is TaskState.PAUSED:
            kind = "pause" if status.reason == Reason.OPERATOR_PAUSED else "hold"
            yield Event(
                status.time, "step" if status.reason == Reason.STEP_DONE else kind, status.reason
            )


def _verdict(history: History, statuses: Sequence[TaskStatus]) -> dict[str, Any]:
    last, score = statuses[-1], history.score
    if score and score.time >= statuses[0].time:
        judged = Outcome(score, last)
        failure = "aborted" if judged.cause == TaskState.ABORTED else "failed"
        return {
            "outcome": "succeeded" if judged.success else failure,
            "judged_by": "simulator",
            "cause": judged.cause or "",
            "reason": judged.reason,
            "collisions": len(score.collisions),
        }
    if last.state.ended:
        claim = {"outcome": last.state.value, "cause": last.cause, "reason": last.reason}
        return claim | {"judged_by": "robot"}
    why = "" if last.state is TaskState.RUNNING else f" ({last.reason})"
    reason = f"the recording ends while the task is {last.state.value}{why}"
    return {"outcome": "unfinished", "reason": reason}


def _figures(history: History, statuses: Sequence[TaskStatus]) -> dict[str, Any]:
    seconds: dict[TaskState, float] = dict.fromkeys(TaskState, 0.0)
    for status, end in state_spans(statuses, history.end):
        seconds[status.state] += end - status.time
    counts = Counter(event.kind for event in _interventions(statuses))
    return {
        "task_seconds": round(seconds[TaskState.RUNNING] + seconds[TaskState.PAUSED], 2),
        "held_seconds": round(seconds[TaskState.PAUSED], 2),
        "actions": statuses[-1].actions_done,
        "handovers": statuses[-1].handovers,
        "replans": statuses[-1].replans,
        "interventions": counts.total(),
        **{f"{kind}s": counts[kind] for kind in _INTERVENTIONS},
    }
