"""Plans strokes from where the arms will be, and keeps each out of the other arm's way."""

import numpy as np

from surgical_autonomy.control.belief import Belief
from surgical_autonomy.control.body import ToolBody
from surgical_autonomy.control.grasps import RefusedError
from surgical_autonomy.control.guard import Guard
from surgical_autonomy.control.lane import Lane, Stroke
from surgical_autonomy.control.path import Path, Waypoint
from surgical_autonomy.control.skills import Route, Skills
from surgical_autonomy.control.sweep import Grip, Sweep, gap_between
from surgical_autonomy.task.atoms import ARMS, atom, other_arm
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import UP, Array, length
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.settings import ControllerSettings
from surgical_autonomy.task.values import ActionRequest, ArmState, Scene

_SAMPLE_SPACING = 0.003
_PARTING_SLACK = 0.0003


class Router:
    """Keep `commanded` up to date. What cannot be done raises RefusedError."""

    def __init__(
        self,
        lanes: dict[str, Lane],
        belief: Belief,
        guard: Guard,
        setup: tuple[Board, Robot, ControllerSettings],
        *,
        refuse_drag: bool,
    ) -> None:
        self.commanded: dict[str, ArmState] = {}
        self._lanes, self._belief, self._guard = lanes, belief, guard
        self._setup, self._refuse_drag = setup, refuse_drag
        self._board, self._robot, self._settings = setup
        self._bodies = {arm: ToolBody(self._robot, arm) for arm in ARMS}
        self._needed = 2 * self._settings.min_arm_gap

    def resting(self, arm: str) -> Waypoint:
        """The last setpoint of an arm that has no stream, as it reckons it."""
        state = self.commanded[arm]
        return Waypoint(self._robot.arms[arm].board_from_base @ state.base_from_tool, state.jaw)

    def where(self, arm: str) -> Waypoint:
        """Where an arm's last setpoint truly is."""
        lane = self._lanes[arm]
        if lane.trajectory and lane.setpoint:
            return lane.setpoint.shifted(lane.trajectory.offset)
        return self.resting(arm).shifted(self._belief.offsets[arm])

    def scene_for(self, arm: str) -> Scene:
        """The scene once both arms have done all that is planned."""
        tools = {each: self._true_end(each).pose for each in (arm, other_arm(arm))}
        return self._belief.scene(tools, [each for each in ARMS if self._lanes[each].letting_go])

    def acting(self, arm: str, request: ActionRequest) -> Stroke:
        scene = self.scene_for(arm)
        return self._stroke(arm, request, self._skills(arm, scene).route(request.action), scene)

    def standing_by(self, arm: str, ring: str) -> Stroke:
        scene = self.scene_for(arm)
        return self._stroke(arm, None, self._skills(arm, scene).standing_by(ring), scene)

    def making_way(self, arm: str) -> Stroke:
        scene = self.scene_for(arm)
        try:
            aside = self._stroke(
                arm, None, self._skills(arm, scene).route(atom("park", arm)), scene
            )
        except RefusedError as refusal:
            raise RefusedError(f"{arm} is in the way, and cannot leave: {refusal}") from refusal
        travel = aside.route.waypoints[-1].pose.position - self._true_end(arm).pose.position
        if length(travel) < self._needed or not self.is_clear(arm, aside):
            raise RefusedError(f"{arm} is in the way")
        return aside

    def is_clear(self, arm: str, stroke: Stroke) -> bool:
        """Whether a stroke stays away from the other arm, and from all that it has left to do."""
        args = stroke.request.action.args if stroke.request else ()
        shared = args[2] if args[1:2] == ("ring",) else self._shared_ring()
        other = self._lanes[other_arm(arm)]
        taken = (
            other.space_ahead(shared) if other.strokes else self._space_at_rest(other.arm, shared)
        )
        gap = gap_between(stroke.sweep.after(0.0, shared), taken)
        # Arms that are already close may still part.
        return gap > self._needed or (
            not other.strokes
            and gap > gap_between(stroke.sweep.at_start(shared), taken) - _PARTING_SLACK
        )

    def _shared_ring(self) -> str | None:
        """A ring that both hold, and that neither is about to let go of."""
        rings = [grip.ring for arm in ARMS if (grip := self._grip(arm))]
        return rings[0] if len(rings) == len(ARMS) and len(set(rings)) == 1 else None

    def _grip(self, arm: str) -> Grip | None:
        return None if self._lanes[arm].letting_go else self._belief.grips.get(arm)

    def _space_at_rest(self, arm: str, without: str | None) -> Array:
        return self._sweep(arm, [(0.0, self._true_end(arm))], self._grip(arm)).at_start(without)

    def _sweep(self, arm: str, samples: list[tuple[float, Waypoint]], grip: Grip | None) -> Sweep:
        return Sweep(samples, self._bodies[arm], grip, self._board.ring_size)

    def _true_end(self, arm: str) -> Waypoint:
        return (self._lanes[arm].end or self.resting(arm)).shifted(self._belief.offsets[arm])

    def _skills(self, arm: str, scene: Scene) -> Skills:
        return Skills(arm, self._true_end(arm), scene, *self._setup, refuse_drag=self._refuse_drag)

    def _stroke(
        self, arm: str, request: ActionRequest | None, route: Route, scene: Scene
    ) -> Stroke:
        trajectory, start = self._lanes[arm].trajectory, self._true_end(arm)
        if trajectory:
            before, fixed_until = trajectory.path, trajectory.fixed_until
        else:
            before, fixed_until = Path(start, self._settings, self._robot.tool.jaw_length), 0.0
        base = start.pose.position - before.end.waypoint.pose.position
        path = before.extended([at.shifted(-base) for at in route.waypoints], fixed_until)
        joint = path.knots[len(before.knots) - 1]
        samples = [
            (distance, at.shifted(base))
            for distance, at in path.samples(joint.distance - joint.rounding, _SAMPLE_SPACING)
        ]
        offset = self._belief.offsets[arm]
        if problem := self._guard.check_path(
            arm, [at.shifted(-offset) for _, at in samples], offset
        ):
            raise RefusedError(problem)
        distance, end = samples[-1]
        depths = np.arange(_SAMPLE_SPACING, route.descent, _SAMPLE_SPACING)
        samples += [(distance, end.shifted(-depth * UP)) for depth in depths]
        held = grip = self._grip(arm)
        if request and request.action.name == "grasp":
            name = request.action.args[-1]
            grip = Grip(name, start.pose.inverse() @ scene.rings[name].pose)
        elif request and request.action.name in ("release", "open_jaw"):
            grip = None
            held = None if self._shared_ring() else held
        return Stroke(request, route, path, self._sweep(arm, samples, held), np.asarray(base), grip)
