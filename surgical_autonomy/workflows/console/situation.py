"""All that the console has heard, with its age. Ages go by the wall clock, as a person's do."""

import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any, Generic, NamedTuple, TypeVar

import cv2

from surgical_autonomy.messages.camera import StampedImage
from surgical_autonomy.messages.motion import ActivityScores
from surgical_autonomy.task.atoms import Atom
from surgical_autonomy.task.values import (
    ActionState,
    ActionStatus,
    AdoptedPlan,
    Observation,
    Preflight,
    TaskStatus,
)
from surgical_autonomy.workflows.console.commands import COMMANDS

T = TypeVar("T")

STALE_SECONDS = 1.5
SILENT_SECONDS = 3.5
"""Nodes report once a second."""
_EVENTS_KEPT = 40
_STATUSES_KEPT = 2000
_CLOCK_SKEW = 0.02
_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 85]


class Health(NamedTuple):
    fine: bool
    message: str
    figures: dict[str, str]


class Heard(NamedTuple):
    value: Any
    at: float


class Latest(Generic[T]):
    """Set by the node's thread and read by the server's, so both parts change at once."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self.heard: Heard | None = None

    def set(self, value: T) -> None:
        self.heard = Heard(value, self._clock())

    def shown(
        self, fields: Callable[[T], dict[str, Any]], limit: float = STALE_SECONDS
    ) -> dict[str, Any] | None:
        if (heard := self.heard) is None:
            return None
        age = self._clock() - heard.at
        return fields(heard.value) | {"age": age, "stale": age > limit}


class Situation:
    def __init__(
        self,
        about: dict[str, object],
        nodes: Iterable[str],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.launch = uuid.uuid4().hex
        """Tells this launch from a later one on the same port, which may be another robot."""
        self.frame, self.fluents = Latest[tuple[float, bytes]](clock), Latest[Observation](clock)
        self.scores, self.preflight = Latest[ActivityScores](clock), Latest[Preflight](clock)
        self.offered: Sequence[str] = ()
        """The commands whose services have been seen."""
        self._about, self._clock = about, clock
        self._task = Latest[TaskStatus](clock)
        self._nodes = {name: Latest[Health](clock) for name in nodes}
        self._plan: AdoptedPlan | None = None
        self._statuses: deque[ActionStatus] = deque(maxlen=_STATUSES_KEPT)
        self._events: deque[dict[str, object]] = deque(maxlen=_EVENTS_KEPT)
        self._lock = threading.RLock()

    def follow_task(self, status: TaskStatus) -> None:
        before = self._task.heard
        self._task.set(status)
        if before and before.value.state is not status.state:
            state = status.state.value
            text = state if status.reason == state else f"{state}: {status.reason}"
            self.note(text, bad=state == "failed")

    def follow_plan(self, adopted: AdoptedPlan) -> None:
        self._plan = adopted
        self.note(f"planned {len(adopted.plan.actions)} actions: {adopted.reason}")

    def follow_action(self, status: ActionStatus) -> None:
        with self._lock:
            self._statuses.append(status)
        self.follow_errand(status)

    def follow_errand(self, status: ActionStatus) -> None:
        if status.state in (ActionState.FAILED, ActionState.INTERRUPTED):
            self.note(f"{status.action} {status.state.value}: {status.reason}", bad=True)

    def follow_node(self, name: str, health: Health) -> None:
        with self._lock:
            self._nodes.setdefault(name, Latest(self._clock)).set(health)

    def note(self, text: str, *, bad: bool = False) -> None:
        with self._lock:
            self._events.appendleft({"time": time.strftime("%H:%M:%S"), "text": text, "bad": bad})

    def follow_frame(self, image: StampedImage) -> None:
        """Encoded here, since OpenCV keeps memory for each of the server's threads that uses it."""
        picture = cv2.cvtColor(image[1], cv2.COLOR_RGB2BGR)
        self.frame.set((image[0], bytes(cv2.imencode(".jpg", picture, _JPEG)[1])))

    def jpeg(self) -> bytes | None:
        heard = self.frame.heard
        return heard.value[1] if heard else None

    def snapshot(self) -> dict[str, Any]:
        with self._lock:
            statuses, events, nodes = list(self._statuses), list(self._events), dict(self._nodes)
        return {
            "launch": self.launch,
            "about": self._about,
            "commands": {name: COMMANDS[name]._asdict() for name in self.offered},
            "task": self._task.shown(_task_fields),
            "plan": self._plan and _plan_fields(self._plan, statuses),
            "frame": self.frame.shown(lambda image: {"time": image[0]}),
            "fluents": self.fluents.shown(lambda seen: {"true": sorted(map(str, seen.fluents))}),
            "scores": self.scores.shown(asdict),
            "preflight": self.preflight.shown(asdict),
            "nodes": {
                name: health.shown(Health._asdict, SILENT_SECONDS) for name, health in nodes.items()
            },
            "events": events,
        }


def _task_fields(status: TaskStatus) -> dict[str, Any]:
    return asdict(status) | {"running": list(map(str, status.running))}


def _plan_fields(adopted: AdoptedPlan, statuses: Iterable[ActionStatus]) -> dict[str, Any]:
    actions = adopted.plan.actions
    states = iter(_progress(actions, statuses, adopted.time))
    steps = [
        {action.args[0]: {"action": str(action), "state": next(states)} for action in step}
        for step in adopted.plan.steps
    ]
    return {"steps": steps, "reason": adopted.reason}


def _progress(actions: list[Atom], statuses: Iterable[ActionStatus], since: float) -> list[str]:
    """The state of each action of a plan. Each arm does its own in order."""
    states = ["pending"] * len(actions)
    places: dict[int, int] = {}
    for status in statuses:
        if status.state is ActionState.RUNNING and status.time >= since - _CLOCK_SKEW:
            own = [i for i, action in enumerate(actions) if action.args[0] == status.action.args[0]]
            unstarted = (i for i in own if states[i] == "pending" and actions[i] == status.action)
            if (place := next(unstarted, None)) is not None:
                places[status.id] = place
                # Their statuses were sent before the console was listening.
                for earlier in own[: own.index(place)]:
                    states[earlier] = (
                        "succeeded" if states[earlier] == "pending" else states[earlier]
                    )
        if status.id in places:
            states[places[status.id]] = status.state.value
    return states
