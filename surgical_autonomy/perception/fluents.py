"""The fluents of a scene. Each threshold is wider for a fluent that holds, so none flickers."""

from surgical_autonomy.perception.grippers import Gripper
from surgical_autonomy.task.atoms import ARMS, Atom, Fluents, atom
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import Array, Pose, length
from surgical_autonomy.task.values import RingState, Scene

_REACH_HYSTERESIS = 0.002
_SLOW = 0.03
_CENTRE_FACTOR = 4 / 3
_LEAST_DESCENT = 1 / 3
"""A ring that sinks by this much for each step sideways is coming down onto a peg."""


class FluentExtractor:
    def __init__(self, board: Board, at_distance: float) -> None:
        self._board = board
        self._at_distance = at_distance
        self._before: Fluents = frozenset()

    def extract(
        self,
        scene: Scene,
        grippers: dict[str, Gripper],
        touched: dict[str, str | None],
        scene_from_board: Pose,
    ) -> Fluents:
        fluents: set[Atom] = set()
        for peg in scene.pegs:
            arms = self._board.arms_reaching(*self._board.pegs[peg].at)
            fluents.update(atom("reachable", arm, "peg", peg) for arm in arms)
        for arm, gripper in grippers.items():
            held = None
            if gripper.closed:
                fluents.add(atom("closed_gripper", arm))
            if name := touched[arm]:
                fluents.add(atom("at", arm, "ring", name))
                if gripper.closed:
                    held = scene.rings[name]
                    fluents.add(atom("in_hand", arm, "ring", name))
            if place := self._place(arm, gripper, held, scene):
                fluents.add(place)
        for name, ring in scene.rings.items():
            if ring.peg:
                fluents.add(atom("on", "ring", name, "peg", ring.peg))
            on_board = scene_from_board.inverse().apply(ring.pose.position)
            arms = self._arms_reaching(name, ring, on_board, fluents)
            fluents.update(atom("reachable", arm, "ring", name) for arm in arms)
        self._before = frozenset(fluents)
        return self._before

    def _place(
        self, arm: str, gripper: Gripper, held: RingState | None, scene: Scene
    ) -> Atom | None:
        """Where an arm is. One that holds a ring is wherever the ring is."""
        if held and held.peg:
            return atom("at", arm, "peg", held.peg)
        point = held.pose.position if held else gripper.pinch_point
        centre = atom("at", arm, "center")
        distance = length(point - self._board.center)
        slow = length(gripper.velocity) < _SLOW
        limit = self._at_distance * (_CENTRE_FACTOR if held else 1)
        if self._within(centre, slow or held is not None, distance, limit):
            return centre
        # A ring is over a peg if it could be lowered onto it.
        limit = self._board.ring_size.hole_radius if held else self._at_distance
        sinking = -gripper.velocity[2] > _LEAST_DESCENT * length(gripper.velocity[:2])
        arriving = slow or bool(held and sinking)
        for peg, top in scene.pegs.items():
            fluent = atom("at", arm, "peg", peg)
            if self._within(fluent, arriving, self._distance_from_above(point, top), limit):
                return fluent
        return None

    def _within(self, fluent: Atom, arriving: bool, distance: float, limit: float) -> bool:
        """An arm that merely passes a place is not at it."""
        if fluent in self._before:
            return distance < limit + self._at_distance
        return arriving and distance < limit

    def _distance_from_above(self, point: Array, top: Array) -> float:
        above = -self._board.ring_size.section < point[2] - top[2] < self._board.peg_size.height
        return length(point[:2] - top[:2]) if above else float("inf")

    def _arms_reaching(
        self, name: str, ring: RingState, on_board: Array, fluents: set[Atom]
    ) -> list[str]:
        if ring.held_by:
            at_centre = any(atom("at", arm, "center") in fluents for arm in ring.held_by)
            return list(ARMS if at_centre else ring.held_by)
        if ring.peg:
            return self._board.arms_reaching(*self._board.pegs[ring.peg].at)
        x, y, _ = on_board.tolist()
        return [
            arm
            for arm, region in self._board.reach.items()
            if region.contains(x, y, self._reach_margin(atom("reachable", arm, "ring", name)))
        ]

    def _reach_margin(self, fluent: Atom) -> float:
        return _REACH_HYSTERESIS if fluent in self._before else _REACH_HYSTERESIS / 10
