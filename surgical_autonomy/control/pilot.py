"""Takes one arm along its strokes, steered by the camera and checked by the guard."""

from surgical_autonomy.control.belief import Belief
from surgical_autonomy.control.grasps import RefusedError
from surgical_autonomy.control.guard import Guard
from surgical_autonomy.control.lane import Lane, Stroke
from surgical_autonomy.control.reports import Reports
from surgical_autonomy.control.routing import Router
from surgical_autonomy.control.trajectory import Trajectory
from surgical_autonomy.task.atoms import other_arm
from surgical_autonomy.task.geometry import length
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.settings import ControllerSettings
from surgical_autonomy.task.values import ActionState, ArmState

_ARRIVAL_DISTANCE = 0.001
_SETTLING_SECONDS = 0.02
_ARRIVAL_TIMEOUT = 1.0
_CORRECTED = 0.0005
"""How much of a correction may still be to come when the jaws begin to close."""
_LOOKING_SECONDS = 0.08
"""From the end of a path until a frame shows the tool there."""


class GuardError(Exception):
    """The guard refused a setpoint."""


class Pilot:
    def __init__(
        self,
        lanes: dict[str, Lane],
        belief: Belief,
        router: Router,
        guard: Guard,
        reports: Reports,
        setup: tuple[Robot, ControllerSettings],
    ) -> None:
        self._lanes, self._belief, self._router = lanes, belief, router
        self._guard, self._reports = guard, reports
        self._robot, self._settings = setup

    def add(self, lane: Lane, stroke: Stroke) -> None:
        if lane.trajectory is None:
            offset, jaw_length = self._belief.offsets[lane.arm], self._robot.tool.jaw_length
            lane.trajectory = Trajectory(stroke.path, self._settings, jaw_length, offset)
            lane.setpoint = self._router.resting(lane.arm)
            self._guard.begin(lane.arm, lane.setpoint, self._reports.now)
        lane.trajectory.path, lane.still_since = stroke.path, None
        stroke.blind = stroke.name in (None, "hover")
        lane.strokes.append(stroke)
        if len(lane.strokes) == 1:
            self._begin(lane)

    def steer(self, lane: Lane) -> None:
        """Shift the stroke that is under way by what the newest scene shows."""
        if lane.trajectory is None or not lane.strokes or lane.trajectory.waiting:
            return
        stroke, belief = lane.strokes[0], self._belief
        if not (stroke.route.corrected and stroke.steered and belief.sure[lane.arm]):
            return
        try:
            aim = stroke.route.aim
            shift = aim.shift(self._router.scene_for(lane.arm), belief.grips) if aim else 0.0
        except RefusedError as refusal:
            self.stop(lane, ActionState.FAILED, str(refusal))
        else:
            lane.trajectory.correction.steer(belief.offsets[lane.arm], stroke.base + shift)

    def stop(self, lane: Lane, state: ActionState, reason: str) -> None:
        """Brake along the path. What has not begun never will."""
        if requests := lane.requests:
            first, *later = requests
            if not (lane.strokes and lane.strokes[0].request):
                self._reports.ended(first, state, reason)
            because = f"{first.action} {state.value}: {reason}"
            for request in later:
                self._reports.ended(request, ActionState.CANCELLED, because)
        lane.queue.clear()
        del lane.strokes[1:]
        # An interruption stands, because it must not be followed by a new plan.
        if lane.trajectory and not (lane.ending and lane.ending[0] is ActionState.INTERRUPTED):
            lane.ending = state, reason

    def finish(self, lane: Lane) -> None:
        """End the stream now."""
        if lane.ending and lane.strokes and lane.strokes[0].request:
            self._reports.ended(lane.strokes[0].request, *lane.ending)
        if lane.ending:
            self._reports.fell_short(lane.arm, *lane.ending)
        self._reports.succeeded(self._reports.settling(lane.arm))
        lane.rest(self._reports.now)

    def advance(self, lane: Lane, measured: ArmState) -> ArmState:
        """The next setpoint. Raises GuardError."""
        arm, trajectory, now = lane.arm, lane.trajectory, self._reports.now
        assert trajectory is not None
        waited, trajectory.waiting = trajectory.waiting, self._must_wait(lane)
        if waited:
            self.steer(lane)
        setpoint = trajectory.advance(1 / self._settings.rate)
        other = self._router.where(other_arm(arm))
        if problem := self._guard.admit(arm, setpoint, other, now, trajectory.offset):
            raise GuardError(problem)
        lane.setpoint = setpoint
        goal = self._robot.arms[arm].base_from_board @ setpoint.pose
        error = length(measured.base_from_tool.position - goal.position)
        if lane.strokes and not trajectory.waiting:
            self._follow_stroke(lane, trajectory, error)
        elif (lane.ending or not lane.strokes) and trajectory.at_rest:
            self._settle(lane, measured, error)
        return ArmState(now, goal, setpoint.jaw)

    def _must_wait(self, lane: Lane) -> bool:
        if lane.ending or not lane.strokes:
            return bool(lane.ending)
        stroke = lane.strokes[0]
        stroke.blind &= not self._belief.sure[lane.arm]
        unsure = stroke.route.corrected and not (self._belief.sure[lane.arm] or stroke.blind)
        waits = stroke.name != "open_jaw" and (unsure or self._belief.seen.blocked)
        stroke.arrived_at = None if waits else stroke.arrived_at
        return waits

    def _begin(self, lane: Lane) -> None:
        if request := lane.strokes[0].request:
            self._reports.started(request)
        else:
            self._reports.succeeded(self._reports.settling(lane.arm), self._reports.lag)
        self.steer(lane)

    def _follow_stroke(self, lane: Lane, trajectory: Trajectory, error: float) -> None:
        stroke, now = lane.strokes[0], self._reports.now
        stroke.steered &= not (stroke.name == "release" and trajectory.jaws_moving)
        if not trajectory.has_passed(stroke.knot):
            return
        stroke.arrived_at = stroke.arrived_at or now
        if doubt := self._doubt(lane, stroke, trajectory, error):
            if now - stroke.arrived_at > _ARRIVAL_TIMEOUT:
                self.stop(lane, ActionState.FAILED, doubt)
            return
        del lane.strokes[0]
        if stroke.name in ("grasp", "release", "open_jaw"):
            self._belief.jaws_changed(lane.arm, stroke.grip, now)
        if stroke.request:
            self._reports.passed(stroke.request)
        if lane.strokes:
            self._begin(lane)

    def _doubt(
        self, lane: Lane, stroke: Stroke, trajectory: Trajectory, error: float
    ) -> str | None:
        """Why nothing may build on a stroke yet, though it is at its end."""
        arm, seen, ring = lane.arm, self._belief.seen, stroke.grip and stroke.grip.ring
        if (
            stroke.request
            and stroke.request.action.args[1:2] == ("ring",)
            and stroke.name == "move"
        ):
            assert stroke.arrived_at is not None
            looked = lane.queue or seen.time >= stroke.arrived_at + _LOOKING_SECONDS
            if not looked or trajectory.correction.left > _CORRECTED:
                return f"the view of {arm} at the ring did not settle"
        if stroke.name == "grasp" and ring:
            if error > _ARRIVAL_DISTANCE:
                return f"{arm} stopped {1000 * error:.1f} mm short"
            giver = other_arm(arm)
            given = self._belief.grips.get(giver)
            taken = ring in seen.rings and arm in seen.rings[ring].held_by
            if given and given.ring == ring and self._lanes[giver].queue and not taken:
                return f"{arm} was not seen to take the {ring} ring"
        return None

    def _settle(self, lane: Lane, measured: ArmState, error: float) -> None:
        lane.still_since = lane.still_since or self._reports.now
        waited = measured.time - lane.still_since
        if waited > _ARRIVAL_TIMEOUT:
            self.stop(lane, ActionState.FAILED, f"{lane.arm} stopped {1000 * error:.1f} mm short")
        if lane.ending or (waited >= _SETTLING_SECONDS and error < _ARRIVAL_DISTANCE):
            self.finish(lane)
