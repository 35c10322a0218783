"""Labels for our own recordings, from the actions that ran."""

import math
from collections.abc import Iterable

from surgical_autonomy.data.recording import Segment
from surgical_autonomy.task.atoms import ARMS, ERRANDS, Atom
from surgical_autonomy.task.values import ActionState

ACTIVITIES = ("reach", "grasp", "extract", "hand_over", "place")
UNFINISHED = "unfinished"
"""The outcome of an action whose end was not recorded."""


def action_segments(statuses: Iterable[tuple[float, int, Atom, str]]) -> list[Segment]:
    """A segment for each action that started, given the time, id, action and state of statuses."""
    segments: list[Segment] = []
    actions: list[Atom] = []
    running: dict[str, tuple[int, Atom, int]] = {}
    for time, action_id, action, state in statuses:
        arm = action.args[0]
        if arm not in ARMS:
            continue
        current = running.get(arm)
        is_current = current is not None and current[:2] == (action_id, action)
        if state == ActionState.RUNNING and not is_current:
            if current:
                segments[current[2]] = segments[current[2]]._replace(end=time)
            running[arm] = action_id, action, len(segments)
            segments.append(Segment(time, math.inf, None, arm, str(action), UNFINISHED))
            actions.append(action)
        elif state != ActionState.RUNNING and is_current:
            index = running.pop(arm)[2]
            segments[index] = segments[index]._replace(end=time, outcome=state)
    context = _Context()
    return [
        segment._replace(label=context.activity(action, segment.outcome))
        for segment, action in zip(segments, actions, strict=True)
    ]


class _Context:
    """What the earlier actions say about the purpose of the next one."""

    def __init__(self) -> None:
        self._giver: str | None = None
        self._grasped: dict[str, str] = {}
        self._at_peg: set[str] = set()

    def activity(self, action: Atom, outcome: str | None) -> str | None:
        arm, *target = action.args
        if action.name in ERRANDS:
            return None
        if action.name == "release":
            return self._release(arm, outcome)
        self._at_peg.discard(arm)
        if self._giver == arm:
            self._giver = None
        if target == ["center"]:
            if outcome != ActionState.FAILED:
                self._giver = arm
            return "hand_over"
        if target[:1] == ["peg"]:
            self._at_peg.add(arm)
            return "place"
        ring = action.args[-1]
        if action.name == "grasp":
            self._grasped[arm] = ring
        receives = self._giver is not None and self._grasped.get(self._giver, ring) == ring
        if receives and action.name in ("move", "grasp"):
            return "hand_over"
        return {"move": "reach", "grasp": "grasp", "extract": "extract"}.get(action.name)

    def _release(self, arm: str, outcome: str | None) -> str | None:
        if arm == self._giver:
            if outcome == ActionState.SUCCEEDED:
                self._giver = None
            return "hand_over"
        # Opening an empty gripper after a missed grasp is none of the activities.
        return "place" if arm in self._at_peg else None
