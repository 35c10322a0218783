"""The path of each action. Every move rises above the pegs, crosses, and comes straight down."""

import math
from dataclasses import replace

import numpy as np

from surgical_autonomy.control.body import ToolBody, gap_to_pegs, gap_to_ring, ring_spheres
from surgical_autonomy.control.trajectory import Waypoint
from surgical_autonomy.task.atoms import Atom, other_arm
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import UP, Array, Pose, distance_to_circle, length, unit
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.settings import ControllerSettings
from surgical_autonomy.task.values import RingState, Scene

_TURNS = np.radians(np.arange(-85, 86, 10))
"""The directions from which an arm may hold a ring, about the direction of its own side."""
_AMPLE_ROOM = 0.003
_ROOM_PER_RADIAN = 0.0003
_PINCH_LIFT = 0.0005
"""Keeps the lower jaw tip off the board."""
_DROP_HEIGHT = 0.002
_PEG_GAP = 0.0008
_GRASP_REACH = 0.004
_WITHDRAWAL = 0.012


class RefusedError(Exception):
    """The action cannot be done safely from here. The text says why."""


class Skills:
    """The paths of one arm, from one pose, in one scene."""

    def __init__(
        self,
        arm: str,
        start: Waypoint,
        scene: Scene,
        board: Board,
        robot: Robot,
        settings: ControllerSettings,
        *,
        refuse_drag: bool = True,
    ) -> None:
        self._refuse_drag = refuse_drag
        self._arm, self._start, self._scene = arm, start, scene
        self._board, self._robot, self._tool = board, robot, robot.tool_of(arm)
        self._body = ToolBody(robot, arm)
        self._clearance = settings.travel_clearance
        self._travel_height = board.peg_size.height + settings.travel_clearance
        self._held = next((name for name, ring in scene.rings.items() if arm in ring.held_by), None)

    def path(self, action: Atom) -> list[Waypoint]:
        match action.name, action.args[1:]:
            case "move", ("ring", name):
                path = self._move_to_ring(name)
            case "move", ("peg", name):
                path = self._move_to_peg(name)
            case "move", ("center",):
                path = self._travel(self._placing(np.array(self._board.center), 0.0))
            case "grasp", ("ring", name):
                path = self._grasp(name)
            case "extract", ("ring", name):
                path = self._extract(name)
            case "release", ():
                path = self._release()
            case "hover", place:
                path = self._hover(place)
            case "park", ():
                return self.making_way()
            case _:
                raise RefusedError(f"{action} is not an action that the arms can do")
        return [self._start, *path]

    def making_way(self) -> list[Waypoint]:
        return [self._start, *self._travel(self._robot.parked(self._arm))]

    def _hover(self, place: tuple[str, ...]) -> list[Waypoint]:
        """An empty gripper goes to where a move would begin to come down."""
        if self._held:
            raise RefusedError(f"{self._arm} holds the {self._held} ring")
        side = self._robot.arms[self._arm].side()
        match place:
            case ("ring", name):
                centre = self._ring(name).pose.position
            case ("peg", name) if name in self._scene.pegs:
                centre = self._scene.pegs[name]
            case ("center",):
                centre = np.array(self._board.center)
            case _:
                raise RefusedError(f"the {' '.join(reversed(place))} has not been seen")
        point = centre + self._board.ring_size.radius * side
        point[2] = max(point[2], self._travel_height)
        return self._travel(self._tool.pinching(point, side))

    def _move_to_ring(self, name: str) -> list[Waypoint]:
        ring = self._ring(name)
        if self._held or self._start.jaw < self._tool.jaw_open / 2:
            raise RefusedError(f"{self._arm} cannot take the {name} ring with its gripper closed")
        turns = [0.0] if ring.held_by else _TURNS
        grasps = {turn: self._pinching(ring.pose, turn) for turn in turns}
        goal = grasps[self._roomiest(grasps, name, f"the {name} ring")]
        return self._travel(goal, approach=self._clearance, jaw=self._tool.jaw_open)

    def _move_to_peg(self, name: str) -> list[Waypoint]:
        if name not in self._scene.pegs:
            raise RefusedError(f"the {name} peg has not been seen")
        lowered = {turn: self._placing(self._drop_point(name), turn) for turn in _TURNS}
        turn = self._roomiest(lowered, self._held, f"the {name} peg") if self._held else 0.0
        return self._travel(self._placing(self._scene.pegs[name] + self._clearance * UP, turn))

    def _grasp(self, name: str) -> list[Waypoint]:
        pinch, radius = self._tool.pinch_point(self._start.pose), self._board.ring_size.radius
        if distance_to_circle(pinch, self._ring(name).pose, radius) > _GRASP_REACH:
            raise RefusedError(f"the {name} ring is not between the jaws of {self._arm}")
        return [replace(self._start, jaw=self._tool.jaw_grip)]

    def _extract(self, name: str) -> list[Waypoint]:
        if name != self._held:
            raise RefusedError(f"{self._arm} does not hold the {name} ring")
        self._refuse_if_shared(name)
        return self._risen()

    def _release(self) -> list[Waypoint]:
        path, pose = [], self._start.pose
        ring = self._scene.rings[self._held] if self._held else None
        shared = ring is not None and len(ring.held_by) > 1
        if ring and not shared and (peg := self._peg_under(ring)):
            shift = self._drop_point(peg) - ring.pose.position
            if ring.peg is None:
                centring = (self._scene.pegs[peg] - ring.pose.position) * (1, 1, 0)
                path.append(Waypoint(_shifted(pose, centring), self._tool.jaw_grip))
            pose = _shifted(pose, np.array([*shift[:2], min(shift[2], 0.0)]))
            path.append(Waypoint(pose, self._tool.jaw_grip))
        path.append(Waypoint(pose, self._tool.jaw_open))
        rise = max(self._clearance, self._travel_height - self._tool.pinch_point(pose)[2])
        path.append(Waypoint(_shifted(pose, rise * UP), self._tool.jaw_open))
        if shared:
            away = rise * UP + _WITHDRAWAL * self._robot.arms[self._arm].side()
            path.append(Waypoint(_shifted(pose, away), self._tool.jaw_open))
        return path

    def _travel(
        self, goal: Pose, approach: float = 0.0, jaw: float | None = None
    ) -> list[Waypoint]:
        if self._held:
            self._refuse_if_shared(self._held)
            if (peg := self._scene.rings[self._held].peg) and self._refuse_drag:
                raise RefusedError(f"moving would drag the {self._held} ring on the {peg} peg")
        path = self._risen()
        jaw = path[-1].jaw if jaw is None else jaw
        rise = max(approach, self._travel_height - self._tool.pinch_point(goal)[2])
        return [*path, Waypoint(_shifted(goal, rise * UP), jaw), Waypoint(goal, jaw)]

    def _risen(self) -> list[Waypoint]:
        """Straight up, until the gripper and its ring are clear of the pegs and of other rings."""
        pinch, size = self._tool.pinch_point(self._start.pose), self._board.ring_size
        # A pause can leave the jaws half closed.
        start = replace(self._start, jaw=self._tool.jaw_grip) if self._held else self._start
        lowest, height = pinch[2], self._travel_height
        for name, ring in self._scene.rings.items():
            if name == self._held:
                sag = size.radius * length(ring.pose.rotation[:2, 2])
                lowest = min(lowest, ring.pose.position[2] - sag)
            elif distance_to_circle(pinch, ring.pose, size.radius) < _GRASP_REACH:
                height = max(height, pinch[2] + self._clearance)
        if lowest > height - self._clearance / 4:
            return [start]
        free = self._slid_free(start)
        return [start, free, replace(free, pose=_shifted(free.pose, (height - lowest) * UP))]

    def _pinching(self, ring: Pose, turn: float) -> Pose:
        normal, size = ring.rotation[:, 2], self._board.ring_size
        side = self._robot.arms[self._arm].side(turn)
        outward = unit(side - (side @ normal) * normal)
        point = ring.position + size.radius * outward
        point[2] = max(point[2], size.section / 2 + _PINCH_LIFT)
        return self._tool.pinching(point, outward, normal)

    def _placing(self, point: Array, turn: float) -> Pose:
        """The tool pose that puts the held ring level at `point`, or an empty gripper there."""
        side = self._robot.arms[self._arm].side(turn)
        if self._held is None:
            return self._tool.pinching(point, side)
        ring = self._scene.rings[self._held].pose
        normal = ring.rotation[:, 2]
        to_gripper = self._tool.pinch_point(self._start.pose) - ring.position
        outward = unit(to_gripper - (to_gripper @ normal) * normal)
        now = Pose(ring.position, np.column_stack([outward, np.cross(normal, outward), normal]))
        then = Pose(point, np.column_stack([side, np.cross(UP, side), UP]))
        return then @ now.inverse() @ self._start.pose

    def _roomiest(self, poses: dict[float, Pose], ring: str | None, target: str) -> float:
        """The turn whose open jaws clear the pegs and the other rings best."""
        size = self._board.ring_size
        others = [state.pose for name, state in self._scene.rings.items() if name != ring]
        scores = {}
        for turn, pose in poses.items():
            spheres = self._body.spheres(pose, self._tool.jaw_open)
            to_pegs = gap_to_pegs(spheres, self._scene, self._board)
            room = min(_AMPLE_ROOM, to_pegs, *(gap_to_ring(spheres, at, size) for at in others))
            if to_pegs > 0:
                scores[turn] = room - _ROOM_PER_RADIAN * abs(turn)
        if not scores:
            raise RefusedError(f"the pegs leave no room for {self._arm} at {target}")
        return max(scores, key=scores.__getitem__)

    def _drop_point(self, peg: str) -> Array:
        """Where to let go of a ring: as far as the peg allows from any ring that it would cover."""
        size = self._board.ring_size
        point = np.append(self._scene.pegs[peg][:2], size.section + _DROP_HEIGHT)
        away = self._away_from_neighbours(point)
        play = size.hole_radius - self._board.peg_size.diameter / 2 - _PEG_GAP
        return np.asarray(point + away * min(1.0, max(play, 0.0) / max(length(away), 1e-9)))

    def _away_from_neighbours(self, centre: Array) -> Array:
        """The level shift that takes a ring at `centre` clear of the rings that it overlaps."""
        shift, diameter = np.zeros(3), self._board.ring_size.diameter
        for name, ring in self._scene.rings.items():
            offset = (centre - ring.pose.position) * (1, 1, 0)
            if name != self._held and not ring.held_by and _PEG_GAP < length(offset) < diameter:
                shift += (diameter - length(offset)) * unit(offset)
        return shift

    def _slid_free(self, start: Waypoint) -> Waypoint:
        """A ring that was lifted from under another could carry that one off its peg."""
        ring = self._scene.rings[self._held] if self._held else None
        size = self._board.ring_size
        if ring is None or ring.peg or ring.pose.position[2] > 2 * size.section:
            return start
        away = self._away_from_neighbours(ring.pose.position)
        if length(away) < _PEG_GAP:
            return start
        for share in (1.5, 1.0, 0.5):
            slid = ring_spheres(_shifted(ring.pose, share * away), size)
            if gap_to_pegs(slid, self._scene, self._board) > 0:
                return replace(start, pose=_shifted(start.pose, share * away))
        return start

    def _peg_under(self, ring: RingState) -> str | None:
        for name, top in self._scene.pegs.items():
            over = math.dist(top[:2], ring.pose.position[:2]) < self._board.ring_size.diameter / 2
            if name == ring.peg or (over and ring.pose.position[2] > top[2] - _GRASP_REACH):
                return name
        return None

    def _refuse_if_shared(self, name: str) -> None:
        if self._refuse_drag and other_arm(self._arm) in self._scene.rings[name].held_by:
            raise RefusedError(f"moving would drag the {name} ring, which both grippers hold")

    def _ring(self, name: str) -> RingState:
        if name not in self._scene.rings:
            raise RefusedError(f"the {name} ring is not in view")
        return self._scene.rings[name]


def _shifted(pose: Pose, shift: Array) -> Pose:
    return Pose(pose.position + shift, pose.rotation)
