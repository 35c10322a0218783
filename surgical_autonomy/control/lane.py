"""One arm's work: the requests that wait, and the strokes that its path is made of."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from surgical_autonomy.control.path import Path, Waypoint
from surgical_autonomy.control.skills import Route
from surgical_autonomy.control.sweep import Grip, Sweep
from surgical_autonomy.control.trajectory import Trajectory
from surgical_autonomy.task.geometry import Array
from surgical_autonomy.task.values import ActionRequest, ActionState


@dataclass(eq=False)
class Stroke:
    """The motion of one action. With no request, the arm stands by or makes way."""

    request: ActionRequest | None
    route: Route
    path: Path
    """The arm's whole path, up to the end of this stroke."""
    sweep: Sweep
    base: Array
    """From the path to where the route was planned."""
    grip: Grip | None
    """What the arm holds at its end."""
    steered: bool = True
    """Until the jaws let go."""
    blind: bool = False
    """It began before the tool was surely seen, and stays above the pegs."""
    arrived_at: float | None = None

    @property
    def name(self) -> str | None:
        return self.request.action.name if self.request else None

    @property
    def knot(self) -> int:
        return len(self.path.knots) - 1


@dataclass
class Lane:
    arm: str
    queue: deque[ActionRequest] = field(default_factory=deque)
    strokes: list[Stroke] = field(default_factory=list)
    """The one under way, and at most one that is joined on."""
    trajectory: Trajectory | None = None
    setpoint: Waypoint | None = None
    ending: tuple[ActionState, str] | None = None
    """Why the arm is braking, never to go on along this path."""
    stood_by_for: ActionRequest | None = None
    made_way: bool = False
    """It is no longer where its last action left it."""
    still_since: float | None = None
    unsure_since: float | None = None
    hindered_since: float | None = None
    rested_at: float = 0.0
    next_try: float = 0.0

    @property
    def requests(self) -> list[ActionRequest]:
        return [stroke.request for stroke in self.strokes if stroke.request] + list(self.queue)

    @property
    def has_room(self) -> bool:
        """Whether another stroke may be joined on now."""
        flowing = len(self.strokes) == 1 and self.strokes[0].route.flows
        return not self.ending and (flowing or not self.strokes)

    @property
    def needs_scene(self) -> bool:
        names = [stroke.name for stroke in self.strokes] + [each.action.name for each in self.queue]
        return any(name != "open_jaw" for name in names)

    @property
    def letting_go(self) -> bool:
        return any(stroke.name == "release" for stroke in self.strokes)

    @property
    def end(self) -> Waypoint | None:
        """The last setpoint that is planned, as the arm reckons it."""
        if self.trajectory is None or self.ending:
            return self.setpoint
        return self.trajectory.path.end.waypoint.shifted(self.trajectory.correction.wanted)

    def space_ahead(self, without: str | None) -> Array:
        assert self.trajectory is not None
        distance = self.trajectory.distance
        return np.concatenate([stroke.sweep.after(distance, without) for stroke in self.strokes])

    def rest(self, now: float) -> None:
        self.rested_at = now if self.trajectory else self.rested_at
        self.strokes.clear()
        self.trajectory = self.setpoint = self.ending = self.still_since = self.unsure_since = None
