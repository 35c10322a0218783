"""Turns action requests into guarded setpoints for both arms, and reports how each ended."""

from dataclasses import dataclass, field, replace

from surgical_autonomy.control.guard import Guard
from surgical_autonomy.control.motion import Motion
from surgical_autonomy.control.skills import RefusedError, Skills
from surgical_autonomy.control.trajectory import Waypoint
from surgical_autonomy.task.atoms import ARMS, Atom, other_arm
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import length
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.settings import ControllerSettings
from surgical_autonomy.task.values import (
    ActionRequest,
    ActionState,
    ActionStatus,
    ArmState,
    Scene,
    TaskState,
    TaskStatus,
)

_ARRIVAL_DISTANCE = 0.001
_SETTLING_SECONDS = 0.04
_ARRIVAL_TIMEOUT = 1.0
_RETRY_SECONDS = 0.1
_MAX_CATCH_UP = 0.05
_PATIENCE_SECONDS = 0.4
"""How long an arm may stand in the other's way before it is moved aside."""


@dataclass
class _Arm:
    request: ActionRequest | None = None
    motion: Motion | None = None
    """With no request, the arm is making way."""
    setpoint: Waypoint | None = None
    interruption: str | None = None
    settling_since: float | None = None
    rested_at: float = 0.0
    next_try: float = 0.0


@dataclass
class ControlOutput:
    setpoints: list[tuple[str, ArmState]] = field(default_factory=list)
    statuses: list[ActionStatus] = field(default_factory=list)


class Controller:
    """Keep the public inputs up to date, and call `step` at the configured rate.

    An arm with nothing to do gets no setpoints, so it holds its last one, grip included.
    """

    def __init__(
        self, board: Board, robot: Robot, settings: ControllerSettings, *, refuse_drag: bool = True
    ) -> None:
        self.measured: dict[str, ArmState] = {}
        self.commanded: dict[str, ArmState] = {}
        """The setpoints that the arms report. Streams start there, so an arm never jumps."""
        self.scene: Scene | None = None
        self.task: TaskStatus | None = None
        self.interlock: str | None = None
        """Set by the wiring while the arms must not move, such as after a fault."""
        self._refuse_drag = refuse_drag
        self._setup = board, robot, settings
        self._robot, self._settings = robot, settings
        self._guard = Guard(board, robot, settings)
        self._arms = {arm: _Arm() for arm in ARMS}
        self._output = ControlOutput()
        self._now = 0.0

    @property
    def moving(self) -> bool:
        return any(state.motion for state in self._arms.values())

    def missing_input(self, now: float, *, needs_scene: bool = True) -> str | None:
        """The input that is absent or too old to move by, if any."""
        if self.interlock:
            return self.interlock
        for states in (self.measured, self.commanded):
            if problem := self._guard.check_freshness(states, now):
                return problem
        if needs_scene:
            if self.scene is None or abs(now - self.scene.time) > self._settings.scene_timeout:
                return "no fresh scene from perception"
            if self.scene.problem:
                return self.scene.problem
        return None if self.task else "no heartbeat from the planner"

    def request(self, request: ActionRequest) -> None:
        arm = request.action.args[0]
        state = self._arms.get(arm)
        if state is None:
            self._report(request, ActionState.FAILED, f"there is no arm {arm}")
        elif state.request or state.motion:
            self._report(request, ActionState.FAILED, f"{arm} is busy")
        else:
            state.request, state.next_try = request, 0.0

    def hold(self, reason: str) -> None:
        """Brake both arms along their paths. Neither moves again without a new request."""
        for arm, state in self._arms.items():
            if state.motion:
                state.motion.trajectory.brake()
                state.interruption = state.interruption or reason
            elif state.request:
                self._end(arm, ActionState.INTERRUPTED, reason)

    def give_way(self, arm: str, reason: str) -> None:
        """End one arm's stream at once, since braking would fight whatever else commands it."""
        self.hold(reason)
        self._end(arm, ActionState.INTERRUPTED, reason)

    def step(self, now: float) -> ControlOutput:
        """Run each period that has come due. After a long stall, paths resume where they were."""
        period = 1 / self._settings.rate
        if not -period < now - self._now < _MAX_CATCH_UP + period:
            self._now = now - period
        while self._now + period < now + period / 100:
            self._now = round(self._now + period, 9)
            self._tick(self._now)
        output, self._output = self._output, ControlOutput()
        return output

    def _tick(self, now: float) -> None:
        requests = [state.request for state in self._arms.values() if state.request]
        if reason := (self.moving or requests) and self._reason_to_hold():
            # A request can overtake the heartbeat that permits it.
            ages = [abs(now - request.time) for request in requests]
            if self.moving or max(ages) > self._settings.heartbeat_timeout:
                self.hold(reason)
        else:
            for arm, state in self._arms.items():
                if state.request and not state.motion and now >= state.next_try:
                    self._try_to_start(arm, state.request)
        for arm, state in self._arms.items():
            if state.motion:
                self._advance(arm, state.motion)

    def _reason_to_hold(self) -> str | None:
        if self.task and self.task.state is not TaskState.RUNNING:
            return f"the task is {self.task.state.value}"
        if self.task and abs(self._now - self.task.time) > self._settings.heartbeat_timeout:
            return "no fresh heartbeat from the planner"
        # An operator must be able to open the jaws with perception down.
        needs_scene = any(
            state.request.action.name != "open_jaw" if state.request else state.motion
            for state in self._arms.values()
        )
        if problem := self.missing_input(self._now, needs_scene=needs_scene):
            return problem
        for arm, state in self._arms.items():
            if state.motion and (problem := self._guard.check_tracking(arm, self.measured[arm])):
                return problem
        return None

    def _try_to_start(self, arm: str, request: ActionRequest) -> None:
        if request.action.name == "open_jaw":
            start = self._where(arm)
            path = [start, replace(start, jaw=max(start.jaw, self._robot.tool.jaw_open))]
            self._begin(arm, Motion(arm, path, Scene(self._now, {}, {}), *self._setup))
            self._report(request, ActionState.RUNNING, "started")
            return
        assert self.scene is not None
        if self.scene.time < self._arms[arm].rested_at <= self._now:
            return
        try:
            motion = self._checked_motion(arm, request.action)
            if self._way_is_clear(arm, motion, request):
                self._begin(arm, motion)
                self._report(request, ActionState.RUNNING, "started")
            else:
                self._arms[arm].next_try = self._now + _RETRY_SECONDS
        except RefusedError as refusal:
            self._end(arm, ActionState.FAILED, str(refusal))

    def _checked_motion(self, arm: str, action: Atom | None) -> Motion:
        """The motion of an action, or with none, of making way."""
        assert self.scene is not None
        start = self._where(arm)
        skills = Skills(arm, start, self.scene, *self._setup, refuse_drag=self._refuse_drag)
        path = skills.path(action) if action else skills.making_way()
        motion = Motion(arm, path, self.scene, *self._setup)
        for sample in motion.samples:
            if problem := self._guard.check_pose(arm, sample):
                raise RefusedError(problem)
        return motion

    def _way_is_clear(self, arm: str, motion: Motion, request: ActionRequest) -> bool:
        """Wait for an arm that is passing, and move aside one that stays."""
        other = other_arm(arm)
        blocker = self._arms[other]
        args = request.action.args
        ring = args[2] if args[1:2] == ("ring",) else None
        needed = 2 * self._settings.min_arm_gap
        if motion.gap_to(blocker.motion or self._at_rest(other), ring) > needed:
            return True
        # Arms that are already close may still part.
        now_apart = self._at_rest(arm).gap_to(self._at_rest(other), ring)
        if not blocker.motion and motion.gap_to(self._at_rest(other), ring) > now_apart - 1e-4:
            return True
        if blocker.motion or self._now - max(blocker.rested_at, request.time) < _PATIENCE_SECONDS:
            return False
        try:
            aside = self._checked_motion(other, None)
        except RefusedError as refusal:
            raise RefusedError(f"{other} is in the way, and cannot leave: {refusal}") from refusal
        stays = length(aside.samples[-1].pose.position - aside.start.pose.position) < needed
        if stays or aside.gap_to(self._at_rest(arm), None) < min(needed, now_apart - 1e-4):
            raise RefusedError(f"{other} is in the way")
        if blocker.request:
            self._end(other, ActionState.FAILED, f"{other} had to make way for {arm}")
        self._begin(other, aside)
        return False

    def _at_rest(self, arm: str) -> Motion:
        assert self.scene is not None
        return Motion(arm, [self._where(arm)] * 2, self.scene, *self._setup)

    def _where(self, arm: str) -> Waypoint:
        if setpoint := self._arms[arm].setpoint:
            return setpoint
        state = self.commanded[arm]
        return Waypoint(self._robot.arms[arm].board_from_base @ state.base_from_tool, state.jaw)

    def _begin(self, arm: str, motion: Motion) -> None:
        self._arms[arm].motion = motion
        self._guard.begin(arm, motion.start, self._now)

    def _advance(self, arm: str, motion: Motion) -> None:
        state = self._arms[arm]
        setpoint = motion.trajectory.advance(1 / self._settings.rate)
        if problem := self._guard.admit(arm, setpoint, self._where(other_arm(arm)), self._now):
            self.hold(problem)
            self._end(arm, ActionState.INTERRUPTED, problem)
            return
        state.setpoint = setpoint
        goal = self._robot.arms[arm].base_from_board @ setpoint.pose
        self._output.setpoints.append((arm, ArmState(self._now, goal, setpoint.jaw)))
        if not motion.trajectory.finished:
            return
        if state.interruption:
            self._end(arm, ActionState.INTERRUPTED, state.interruption)
            return
        state.settling_since = state.settling_since or self._now
        waited = self.measured[arm].time - state.settling_since
        error = length(self.measured[arm].base_from_tool.position - goal.position)
        if waited >= _SETTLING_SECONDS and error < _ARRIVAL_DISTANCE:
            self._end(arm, ActionState.SUCCEEDED, "arrived")
        elif waited > _ARRIVAL_TIMEOUT:
            self._end(arm, ActionState.FAILED, f"{arm} stopped {1000 * error:.1f} mm short")

    def _end(self, arm: str, outcome: ActionState, reason: str) -> None:
        state = self._arms[arm]
        if state.request:
            self._report(state.request, outcome, reason)
        self._arms[arm] = _Arm(rested_at=self._now if state.motion else state.rested_at)

    def _report(self, request: ActionRequest, state: ActionState, reason: str) -> None:
        status = ActionStatus(self._now, request.id, request.action, state, reason)
        self._output.statuses.append(status)
