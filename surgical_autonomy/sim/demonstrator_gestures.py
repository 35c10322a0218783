"""How a person does each action. A gesture yields the seconds to wait before it goes on."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

from surgical_autonomy.sim.demonstrator_hand import Hand, Manner
from surgical_autonomy.sim.scorer import Scorer
from surgical_autonomy.sim.world import World
from surgical_autonomy.task.atoms import Atom
from surgical_autonomy.task.geometry import UP, Array, Pose, cross, length, unit

Gesture = Iterator[float]

_TURNS = np.radians(np.arange(-80, 81, 10))
_AMPLE_ROOM = 0.004
_ALONG_TOOL = np.array([[-0.0035], [0.0035], [0.006]])
"""The two jaws' tips and the wrist, outward from the tube that they pinch."""
_TOOL_RADII = np.array([0.001, 0.001, 0.004])
_MAX_OVERSHOOT = 0.005
_MISS_CHANCE = 0.05
_MISS_HEIGHT = 0.0045
_LEVEL = np.array([1.0, 1.0, 0.0])


class Gestures:
    def __init__(
        self, arm: str, world: World, scorer: Scorer, manner: Manner, random: np.random.Generator
    ) -> None:
        self.hand = Hand(arm, world, manner, random)
        self.held: str | None = None
        self._arm, self._world, self._scorer = arm, world, scorer
        self._manner, self._random = manner, random
        self._board, self._tool = world.board, world.robot.tool_of(arm)
        self._side = world.robot.arms[arm].side
        self._carried = False

    def of(self, action: Atom) -> Gesture:
        match action.name, action.args[1:]:
            case "move", ("ring", ring):
                return self._reach(ring)
            case "move", ("peg", peg):
                return self._carry_to(np.append(self._world.peg_tops[peg][:2], self._safe_height()))
            case "move", _:
                scatter = self._random.normal(0, (0.002, 0.004, 0.002)).clip(-0.004, 0.006)
                return self._carry_to(
                    self._world.world_from_board.apply(self._board.center + scatter), turn=0.0
                )
            case "grasp", ("ring", ring):
                return self._grasp(ring)
            case "extract", _:
                return self._rise()
        return self._release()

    def pause(self) -> float:
        """Mostly none, and now and then a second or two."""
        hesitates = self._random.random() < self._manner.hesitancy
        return self._random.lognormal(-0.6, 0.6) if hesitates else 0.0

    def rest(self) -> Gesture:
        """Out of the other hand's way. This is no action of the task."""
        yield from self._rise()
        park = self._world.robot.arms[self._arm].park + self._random.normal(0, (3e-3, 8e-3, 2e-3))
        yield 0.8 * self.hand.move(Pose(park, self.hand.aim.rotation), curved=True)

    def _reach(self, name: str) -> Gesture:
        ring, size = self._world.ring_pose(name), self._board.ring_size
        offered = bool(self._scorer.holders(name))
        normal = ring.rotation[:, 2] * np.sign(ring.rotation[2, 2])
        turn = self._random.normal(0, 0.1) if offered else self._roomy_turn(ring.position, name)
        again = length((ring.position - self.hand.aim.position) * _LEVEL) < 1.3 * size.radius
        again &= abs(ring.position[2] - self.hand.aim.position[2]) < 2 * _MISS_HEIGHT
        side = self.hand.aim.position - ring.position if again else self._side(turn)
        outward = unit(side - (side @ normal) * normal)
        rotation = self._tool.pinching(ring.position, outward, normal).rotation

        def tube() -> Array:
            point = self._world.ring_pose(name).position + size.radius * outward
            return np.maximum(point, (-np.inf, -np.inf, size.section / 2 + 0.0008))

        if again:
            yield 0.9 * self.hand.move(Pose(tube() + 0.006 * UP, rotation))
        else:
            height = max(self._safe_height(), tube()[2] + 0.009)
            yield from self._travel(Pose(np.append(tube()[:2], height), rotation))
            yield 0.5 * self.hand.busy_for
            self.hand.look()
            yield 0.5 * self.hand.move(Pose(np.append(tube()[:2], height), rotation))
            short = self._random.uniform(0.0045, 0.007) * UP
            yield self._blend() * self.hand.move(Pose(tube() + short, rotation))
        yield 0.6 * self.hand.busy_for
        self.hand.look()
        too_high = _MISS_HEIGHT * (not again and self._random.random() < _MISS_CHANCE)
        goal = tube() + self._random.normal(0, (3e-4, 3e-4, 1e-4)) + too_high * UP
        yield self._random.uniform(0.8, 1.1) * self.hand.move(Pose(goal, rotation))

    def _grasp(self, name: str) -> Gesture:
        seconds = self.hand.move_jaws(self._tool.jaw_grip * self._random.uniform(0.8, 1.2))
        yield max(seconds, self.hand.busy_for)
        self.held = name if self._arm in self._scorer.holders(name) else None
        self._carried = False

    def _carry_to(self, point: Array, turn: float | None = None) -> Gesture:
        turn = self._roomy_turn(point, self.held) if turn is None else turn
        yield from self._rise()
        yield from self._travel(self._with_ring_at(point, turn))
        yield 0.7 * self.hand.busy_for
        self.hand.look()
        point = point + self._random.normal(0, 4e-4, 3)
        yield self._blend() * self.hand.move(self._with_ring_at(point, turn))
        self._carried = True

    def _release(self) -> Gesture:
        held, carried = self.held, self._carried
        shared = held is not None and len(self._scorer.holders(held)) > 1
        if held and carried and not shared:
            height = self._board.ring_size.section + self._random.uniform(0.002, 0.005)
            drop = self._world.ring_pose(held).position[2] - height
            yield self._random.uniform(0.85, 1.1) * self._shift(-drop * UP)
        yield self.hand.move_jaws(self._tool.jaw_open * self._random.uniform(0.95, 1.2))
        self.held, self._carried = None, False
        if carried and shared:
            yield 0.8 * self._shift(0.01 * UP)
            yield 0.7 * self._shift(self._random.uniform(0.012, 0.022) * self._side())
        elif carried:
            yield from self._rise()

    def _rise(self) -> Gesture:
        lowest = self.hand.aim.position[2]
        if lowest < self._board.peg_size.height + 0.006:
            yield self._random.uniform(0.8, 1.0) * self._shift((self._safe_height() - lowest) * UP)

    def _travel(self, goal: Pose) -> Gesture:
        """Across in a stroke or two, a little too far, and back."""
        yield from self._rise()
        way = goal.position - self.hand.aim.position
        if length(way) > 0.02 and (pause := self.pause()):
            part = goal.position - self._random.uniform(0.3, 0.6) * way * _LEVEL
            yield self.hand.move(Pose(part, goal.rotation), curved=True) + pause
            way = goal.position - part
        beyond = self._manner.overshoot * self._random.uniform(-0.5, 2) * way * _LEVEL
        beyond += self._random.normal(0, 0.02 * length(way), 3) * _LEVEL
        beyond *= min(1.0, _MAX_OVERSHOOT / max(length(beyond), 1e-9))
        past = Pose(goal.position + beyond, goal.rotation)
        yield self._blend() * self.hand.move(past, curved=True)
        if length(beyond) > 0.001:
            yield 0.7 * self.hand.move(goal)

    def _with_ring_at(self, point: Array, turn: float) -> Pose:
        """The pose that holds the ring level there, from the side that `turn` gives."""
        side, gripper = self._side(turn), self.hand.true
        if self.held is None:
            return Pose(point, self._tool.pinching(point, side).rotation)
        ring = self._world.ring_pose(self.held)
        normal = ring.rotation[:, 2] * np.sign(ring.rotation[2, 2])
        grip = gripper.position - ring.position
        outward = unit(grip - (grip @ normal) * normal)
        now = Pose(ring.position, np.column_stack([outward, cross(normal, outward), normal]))
        return Pose(point, np.column_stack([side, cross(UP, side), UP])) @ now.inverse() @ gripper

    def _roomy_turn(self, centre: Array, ring: str | None) -> float:
        """Any direction from which the tool clears the pegs and other rings, if there is one."""
        board, radius = self._board, self._board.ring_size.radius
        pegs = np.array([*self._world.peg_tops.values()])[:, :2]
        rings = [self._world.ring_pose(r).position[:2] for r in self._world.rings if r != ring]
        liked, scores = self._random.normal(0, 0.5), []
        for turn in _TURNS:
            parts = (centre + (radius + _ALONG_TOOL) * self._side(turn))[:, :2]
            room = cdist(parts, pegs).min(axis=1) - board.peg_size.diameter / 2 - _TOOL_RADII
            if rings:
                beside = cdist(parts[:2], rings).min() - board.ring_size.diameter / 2
                room = np.append(room, beside + 0.001)
            scores.append(min(room.min(), _AMPLE_ROOM / 2) - 0.0003 * abs(turn - liked))
        return float(_TURNS[np.argmax(scores)])

    def _shift(self, shift: Array) -> float:
        return self.hand.move(Pose(self.hand.aim.position + shift, self.hand.aim.rotation))

    def _safe_height(self) -> float:
        return self._board.peg_size.height + self._random.uniform(0.008, 0.014)

    def _blend(self) -> float:
        """The share of a stroke after which the next one starts."""
        return self._random.uniform(0.65, 1.0)
