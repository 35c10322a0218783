"""Turns action requests into guarded setpoints for both arms, and reports how each ended."""

from dataclasses import dataclass, field

from surgical_autonomy.control.belief import Belief
from surgical_autonomy.control.guard import Guard
from surgical_autonomy.control.lane import Lane
from surgical_autonomy.control.pilot import GuardError, Pilot
from surgical_autonomy.control.reports import Reports
from surgical_autonomy.control.routing import Router
from surgical_autonomy.control.smoothing import smoothing_delay
from surgical_autonomy.control.traffic import Traffic
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.board import Board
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

_MAX_CATCH_UP = 0.05
_SERVO_LAG = 0.045
"""About how long an arm takes to follow a setpoint. It times the statuses, and nothing else."""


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
        self._settings = settings
        self._lanes = lanes = {arm: Lane(arm) for arm in ARMS}
        self._guard = guard = Guard(board, robot, settings)
        self._belief = belief = Belief(board, robot, settings)
        self._reports = reports = Reports(smoothing_delay(settings) + _SERVO_LAG)
        setup = board, robot, settings
        self._router = router = Router(lanes, belief, guard, setup, refuse_drag=refuse_drag)
        self._pilot = Pilot(lanes, belief, router, guard, reports, (robot, settings))
        self._traffic = Traffic(lanes, belief, router, self._pilot, reports)

    @property
    def moving(self) -> bool:
        return any(lane.trajectory for lane in self._lanes.values())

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
        lane = self._lanes.get(arm)
        self._reports.forget(request.id)
        if lane is None:
            self._reports.ended(request, ActionState.FAILED, f"there is no arm {arm}")
        elif lane.requests and not request.after:
            self._reports.ended(request, ActionState.FAILED, f"{arm} is busy")
        else:
            lane.queue.append(request)

    def hold(self, reason: str) -> None:
        """Brake both arms along their paths. Neither moves again without a new request."""
        for lane in self._lanes.values():
            self._pilot.stop(lane, ActionState.INTERRUPTED, reason)

    def give_way(self, arm: str, reason: str) -> None:
        """End one arm's stream at once, since braking would fight whatever else commands it."""
        self.hold(reason)
        self._pilot.finish(self._lanes[arm])

    def step(self, now: float) -> ControlOutput:
        """Run each period that has come due. After a long stall, paths resume where they were."""
        period, clock, output = 1 / self._settings.rate, self._reports, ControlOutput()
        if not -period < now - clock.now < _MAX_CATCH_UP + period:
            clock.now = now - period
        while clock.now + period < now + period / 100:
            clock.now = round(clock.now + period, 9)
            self._tick(output)
        output.statuses = self._reports.take()
        return output

    def _tick(self, output: ControlOutput) -> None:
        lanes = self._lanes.values()
        self._router.commanded = self.commanded
        fresh = self._belief.update(self.measured, self.scene)
        requests = [request for lane in lanes for request in lane.requests]
        if reason := (self.moving or requests) and self._reason_to_hold():
            # A request can overtake the heartbeat that permits it.
            ages = [abs(self._reports.now - request.time) for request in requests]
            if self.moving or max(ages) > self._settings.heartbeat_timeout:
                self.hold(reason)
        elif self.task and (self.moving or requests):
            self._traffic.withdraw(self.task.withdrawn)
            for lane in lanes:
                if fresh:
                    self._pilot.steer(lane)
                self._traffic.serve(lane)
        for lane in lanes:
            if lane.trajectory:
                self._advance(lane, output)

    def _advance(self, lane: Lane, output: ControlOutput) -> None:
        try:
            output.setpoints.append((lane.arm, self._pilot.advance(lane, self.measured[lane.arm])))
        except GuardError as refusal:
            self.give_way(lane.arm, str(refusal))

    def _reason_to_hold(self) -> str | None:
        now = self._reports.now
        if self.task and self.task.state is not TaskState.RUNNING:
            return f"the task is {self.task.state.value}"
        if self.task and abs(now - self.task.time) > self._settings.heartbeat_timeout:
            return "no fresh heartbeat from the planner"
        # An operator must be able to open the jaws with perception down.
        needs_scene = any(lane.needs_scene for lane in self._lanes.values())
        if problem := self.missing_input(now, needs_scene=needs_scene):
            return problem
        for arm, lane in self._lanes.items():
            if lane.trajectory and (problem := self._guard.check_tracking(arm, self.measured[arm])):
                return problem
        return None
