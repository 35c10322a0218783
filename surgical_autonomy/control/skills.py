"""The route of each action. Every move rises above the pegs, crosses, and comes down."""

import math
from dataclasses import dataclass, replace

import numpy as np

from surgical_autonomy.control.aim import Carrying, Fetching
from surgical_autonomy.control.body import ToolBody, gap_to_pegs, ring_spheres
from surgical_autonomy.control.grasps import PEG_GAP, Grasps, RefusedError
from surgical_autonomy.control.path import Waypoint
from surgical_autonomy.task.atoms import Atom, other_arm
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import UP, Pose, distance_to_circle, length
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.settings import ControllerSettings
from surgical_autonomy.task.values import RingState, Scene

_GRASP_REACH = 0.004
_NEAR_ENOUGH = 0.002
"""A detour to a waypoint as near as this would cost a stop, and gain nothing."""
_OPENING_LEAD = 0.003
_WITHDRAWAL = 0.005


@dataclass(frozen=True)
class Route:
    waypoints: list[Waypoint]
    aim: Fetching | Carrying | None = None
    corrected: bool = True
    """Not where a shift would pull on a ring, or where the arm must move however unsure it is."""
    flows: bool = False
    """Whether it ends in open space, so that the next may be joined on without a stop."""
    descent: float = 0.0
    """How far the next must go down. Arriving above the other arm would leave both stuck."""


class Skills:
    """The routes of one arm, from one true pose, in one scene.

    Without `refuse_drag` nothing is refused for the task's sake, so that physics can judge.
    """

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
        self._arm, self._start, self._scene = arm, replace(start, lead=0.0), scene
        self._board, self._robot, self._tool = board, robot, robot.tool_of(arm)
        self._side = robot.arms[arm].side()
        self._clearance = settings.travel_clearance
        self._travel_height = board.peg_size.height + settings.travel_clearance
        self._held = next((name for name, ring in scene.rings.items() if arm in ring.held_by), None)
        self._grasps = Grasps(arm, start.pose, self._held, scene, board, robot)

    def route(self, action: Atom) -> Route:
        match action.name, action.args[1:]:
            case "move", ("ring", name):
                return self._move_to_ring(name)
            case "move", ("peg", name):
                return self._move_to_peg(name)
            case "move", ("center",):
                goal = self._grasps.placing(np.array(self._board.center), self._side)
                return self._carrying(self._travel(goal), (1, 1, 1))
            case "grasp", ("ring", name):
                return self._grasp(name)
            case "extract", ("ring", name):
                return self._extract(name)
            case "release", ():
                return self._release()
            case "hover", place:
                return self._hover(place)
            case "park", ():
                return Route(self._travel(self._robot.parked(self._arm)), corrected=False)
            case "open_jaw", ():
                jaw = max(self._start.jaw, self._tool.jaw_open)
                return Route([replace(self._start, jaw=jaw)], corrected=False)
        raise RefusedError(f"{action} is not an action that the arms can do")

    def standing_by(self, name: str) -> Route:
        """To just above where the arm will take a ring."""
        route = self._move_to_ring(name)
        return replace(route, waypoints=route.waypoints[:-1], flows=True)

    def _move_to_ring(self, name: str) -> Route:
        ring = self._ring(name)
        closed = bool(self._held) or self._start.jaw < self._tool.jaw_open / 2
        self._refuse(closed, f"{self._arm} cannot take the {name} ring with its gripper closed")
        goal, outward, _ = self._grasps.on_ring(name)
        jaw = None if closed else self._tool.jaw_open
        *path, above, last = self._travel(goal, approach=self._clearance, jaw=jaw)
        above = above.shifted(self._grasps.slant(goal))
        apart = [self._tool.pinch_point(at.pose) - at.pose.position for at in (above, path[-1])]
        detour = length(above.pose.position - path[-1].pose.position) + length(apart[0] - apart[1])
        path += [last] if detour < _NEAR_ENOUGH and above.jaw == path[-1].jaw else [above, last]
        return Route(path, Fetching(name, ring.pose, outward, self._board.ring_size))

    def _move_to_peg(self, name: str) -> Route:
        if name not in self._scene.pegs:
            raise RefusedError(f"the {name} peg has not been seen")
        goal = self._grasps.over_peg(name, self._scene.pegs[name] + self._clearance * UP)
        route = self._carrying(self._travel(goal), (1, 1, 1), flows=True)
        return replace(route, descent=self._travel_height if self._held else 0.0)

    def _grasp(self, name: str) -> Route:
        pinch, radius = self._tool.pinch_point(self._start.pose), self._board.ring_size.radius
        beside = distance_to_circle(pinch, self._ring(name).pose, radius) > _GRASP_REACH
        self._refuse(bool(beside), f"the {name} ring is not between the jaws of {self._arm}")
        return Route([replace(self._start, jaw=self._tool.jaw_grip)], corrected=False)

    def _extract(self, name: str) -> Route:
        self._refuse(name != self._held, f"{self._arm} does not hold the {name} ring")
        self._refuse_if_shared()
        return self._carrying(self._risen(), (0, 0, 0), flows=True)

    def _release(self) -> Route:
        ring = self._scene.rings[self._held] if self._held else None
        shared = ring is not None and len(ring.held_by) > 1
        peg = self._peg_under(ring) if ring and not shared else None
        path = self._lowering(ring, peg) if ring and peg else [self._start]
        opened = Waypoint(path[-1].pose, self._tool.jaw_open)
        height = self._tool.pinch_point(opened.pose)[2]
        rise = max(self._clearance, self._travel_height - height) * UP
        aside = _WITHDRAWAL * self._side if shared else self._grasps.slant(opened.pose)
        leaving = [replace(opened, lead=_OPENING_LEAD), opened.shifted(rise + aside)]
        if not peg:
            return Route(leaving, corrected=False, flows=True)
        route = self._carrying(path, (1, 1, 0), flows=True)
        return replace(route, waypoints=path + leaving)

    def _lowering(self, ring: RingState, peg: str) -> list[Waypoint]:
        path, start = [], replace(self._start, jaw=self._tool.jaw_grip)
        centring = (self._scene.pegs[peg] - ring.pose.position) * (1, 1, 0)
        if ring.peg is None and length(centring) > _NEAR_ENOUGH / 2:
            path.append(start.shifted(centring))
        shift = self._grasps.drop_point(peg, ring.pose) - ring.pose.position
        floor = self._board.ring_size.section - self._tool.pinch_point(start.pose)[2]
        shift[2] = min(max(shift[2], floor), 0.0)
        return [*path, start.shifted(shift)]

    def _hover(self, place: tuple[str, ...]) -> Route:
        """An empty gripper goes to where a move would begin to come down."""
        if self._held:
            raise RefusedError(f"{self._arm} holds the {self._held} ring")
        match place:
            case ("ring", name):
                centre = self._ring(name).pose.position
            case ("peg", name) if name in self._scene.pegs:
                centre = self._scene.pegs[name]
            case ("center",):
                centre = np.array(self._board.center)
            case _:
                raise RefusedError(f"the {' '.join(reversed(place))} has not been seen")
        point = centre + self._board.ring_size.radius * self._side
        point[2] = max(point[2], self._travel_height)
        return Route(self._travel(self._tool.pinching(point, self._side)))

    def _carrying(
        self, path: list[Waypoint], axes: tuple[int, int, int], *, flows: bool = False
    ) -> Route:
        if not (self._held and self._refuse_drag):
            return Route(path, flows=flows)
        goal = path[-1].pose
        ring = goal @ self._start.pose.inverse() @ self._scene.rings[self._held].pose
        return Route(path, Carrying(self._arm, self._held, goal, ring, axes), flows=flows)

    def _travel(
        self, goal: Pose, approach: float = 0.0, jaw: float | None = None
    ) -> list[Waypoint]:
        self._refuse_if_shared()
        peg = self._held and self._scene.rings[self._held].peg
        self._refuse(bool(peg), f"moving would drag the {self._held} ring on the {peg} peg")
        path = [self._start] if peg else self._risen()
        last = Waypoint(goal, path[-1].jaw if jaw is None else jaw)
        rise = max(approach, self._travel_height - self._tool.pinch_point(goal)[2])
        return [*path, last.shifted(rise * UP), last] if rise > _NEAR_ENOUGH else [*path, last]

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
        if lowest > height - self._clearance / 3:
            return [start]
        free = self._slid_free(start)
        return [start, free, free.shifted((height - lowest) * UP)]

    def _slid_free(self, start: Waypoint) -> Waypoint:
        """A ring that was lifted from under another could carry that one off its peg."""
        ring = self._scene.rings[self._held] if self._held else None
        size = self._board.ring_size
        if ring is None or ring.peg or ring.pose.position[2] > 2 * size.section:
            return start
        centre = ring.pose.position
        away = self._grasps.away_from_neighbours(centre, above=centre[2] - size.section / 4)
        tool = ToolBody(self._robot, self._arm).spheres(start.pose, 0.0)
        far, spheres = start, np.concatenate([ring_spheres(ring.pose, size), tool])
        steps = np.arange(PEG_GAP, length(away) + min(length(away), size.section), PEG_GAP)
        for shift in steps[:, None] * away / max(length(away), PEG_GAP):
            if gap_to_pegs(spheres + np.append(shift, 0), self._scene, self._board) < 0:
                break
            far = start.shifted(shift)
        return far

    def _peg_under(self, ring: RingState) -> str | None:
        for name, top in self._scene.pegs.items():
            over = math.dist(top[:2], ring.pose.position[:2]) < self._board.ring_size.diameter / 2
            if name == ring.peg or (over and ring.pose.position[2] > top[2] - _GRASP_REACH):
                return name
        return None

    def _refuse_if_shared(self) -> None:
        shared = self._held and other_arm(self._arm) in self._scene.rings[self._held].held_by
        self._refuse(
            bool(shared), f"moving would drag the {self._held} ring, which both grippers hold"
        )

    def _refuse(self, wrong: bool, reason: str) -> None:
        if wrong and self._refuse_drag:
            raise RefusedError(reason)

    def _ring(self, name: str) -> RingState:
        if name not in self._scene.rings:
            raise RefusedError(f"the {name} ring is not in view")
        return self._scene.rings[name]
