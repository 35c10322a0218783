"""Tool poses on a ring, and the choice of the one that leaves most room."""

import math
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np

from surgical_autonomy.control.body import ToolBody, gap_to_pegs, gap_to_ring
from surgical_autonomy.task import kinematics
from surgical_autonomy.task.board import Board, RingSize
from surgical_autonomy.task.geometry import UP, Array, Pose, cross, length, unit
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.values import Scene

PEG_GAP = 0.0008
_TURNS = sorted(np.radians(np.arange(-120, 121, 10)).tolist(), key=abs)
"""The directions from which an arm may hold a ring, about the direction of its own side."""
_BIASES = (0.0, 0.0008, 0.0015)
"""How far outside the tube the open jaws may be centred, to keep the inner one off a peg."""
_AMPLE_ROOM = 0.002
_ROOM_PER_RADIAN = 0.0003
_ROOM_PER_BIAS = 0.5
_STEEP = math.cos(math.radians(30))
_JOINT_MARGIN = 0.25
"""For the wrist, which must also get the tool there and away."""
_PINCH_LIFT = 0.0005
"""Keeps the lower jaw tip off the board."""
_DROP_HEIGHT = 0.002
_SLANT = 0.002


class RefusedError(Exception):
    """The action cannot be done safely from here. The text says why."""


class Choice(NamedTuple):
    pose: Pose
    outward: Array
    cost: float
    """The room that it must gain to be preferred."""


def tube_point(ring: Pose, side: Array, size: RingSize) -> Array:
    """Where to pinch a ring on that side."""
    point = ring.position + size.radius * _within_plane(side, ring.rotation[:, 2])
    point[2] = max(point[2], size.section / 2 + _PINCH_LIFT)
    return point


class Grasps:
    """For one arm, whose tool is at `start` and holds the ring `held`, if any."""

    def __init__(
        self, arm: str, start: Pose, held: str | None, scene: Scene, board: Board, robot: Robot
    ) -> None:
        self._arm, self._start, self._held = arm, start, held
        self._scene, self._board, self._size = scene, board, board.ring_size
        self._side, self._tool = robot.arms[arm].side, robot.tool_of(arm)
        self._body, self._base_from_board = ToolBody(robot, arm), robot.arms[arm].base_from_board

    def on_ring(self, name: str) -> Choice:
        ring = self._scene.rings[name]
        turns, biases = ([0.0], [0.0]) if ring.held_by else (_TURNS, _BIASES)
        steep = ring.pose.rotation[2, 2] < _STEEP
        options = product((0.0, 1.0) if steep else (0.0,), biases, turns)
        choices = (self._pinching(ring.pose, *option) for option in options)
        return self._roomiest(choices, name, f"the {name} ring")

    def over_peg(self, name: str, point: Array) -> Pose:
        """With the held ring at `point`, turned so that there will be room to let go of it."""
        if not self._held:
            return self.placing(point, self._side())
        lowered = (
            self._dropping(name, self._side(turn), bias, _ROOM_PER_RADIAN * abs(turn))
            for bias in _BIASES
            for turn in _TURNS
        )
        return self.placing(point, self._roomiest(lowered, self._held, f"the {name} peg").outward)

    def drop_point(self, peg: str, ring: Pose) -> Array:
        """Where to let go of the held ring, without turning it."""
        outward = unit((self._tool.pinch_point(self._start) - ring.position) * (1, 1, 0) + 1e-9)

        def room(bias: float) -> float:
            shift = self._lowered_onto(peg, bias * outward) - ring.position
            pose = Pose(self._start.position + shift, self._start.rotation)
            return min(self._gap_to_pegs(pose), _AMPLE_ROOM) - _ROOM_PER_BIAS * bias

        return self._lowered_onto(peg, max(_BIASES, key=room) * outward)

    def placing(self, point: Array, side: Array) -> Pose:
        """The tool pose that puts the held ring level at `point`, or an empty gripper there."""
        if self._held is None:
            return self._tool.pinching(point, side)
        ring = self._scene.rings[self._held].pose
        normal = ring.rotation[:, 2]
        outward = _within_plane(self._tool.pinch_point(self._start) - ring.position, normal)
        now = Pose(ring.position, np.column_stack([outward, cross(normal, outward), normal]))
        then = Pose(point, np.column_stack([side, cross(UP, side), UP]))
        return then @ now.inverse() @ self._start

    def slant(self, low: Pose) -> Array:
        """A level shift, for the top of a descent or rise, that clears the pegs' tops better."""
        across = unit(low.rotation[:, 1] * (1, 1, 0) + 1e-9)
        rise = max(self._board.peg_size.height - self._tool.pinch_point(low)[2], 0.0) * UP

        def room(shift: Array) -> float:
            gap = self._gap_to_pegs(Pose(low.position + rise + shift, low.rotation))
            return min(gap, _AMPLE_ROOM + _SLANT / 2) - length(shift) / 10

        return max((np.zeros(3), _SLANT * across, -_SLANT * across), key=room)

    def away_from_neighbours(self, centre: Array, above: float = -1.0) -> Array:
        """The level shift that takes a ring clear of those that it overlaps, above that height."""
        shift, diameter = np.zeros(3), self._size.diameter
        for name, ring in self._scene.rings.items():
            offset = (centre - ring.pose.position) * (1, 1, 0)
            lying = name != self._held and not ring.held_by and ring.pose.position[2] > above
            if lying and PEG_GAP < length(offset) < diameter:
                shift += (diameter - length(offset)) * unit(offset)
        return shift

    def _pinching(self, ring: Pose, righting: float, bias: float, turn: float) -> Choice:
        """With `righting` of 1, the tool turns about the tube half way to upright."""
        normal = ring.rotation[:, 2]
        outward = _within_plane(self._side(turn), normal)
        point = tube_point(ring, outward, self._size) + bias * outward * (1, 1, 0)
        tube = cross(normal, outward)
        up = unit(normal + righting * _within_plane(UP, tube))
        cost = _ROOM_PER_RADIAN * (abs(turn) + righting) + _ROOM_PER_BIAS * bias
        return Choice(self._tool.pinching(point, cross(tube, up), up), outward, cost)

    def _dropping(self, peg: str, side: Array, bias: float, cost: float) -> Choice:
        pose = self.placing(self._lowered_onto(peg, bias * side), side)
        return Choice(pose, side, cost + _ROOM_PER_BIAS * bias)

    def _lowered_onto(self, peg: str, bias: Array) -> Array:
        """As far as the peg allows from any ring that this one would cover."""
        point = np.append(self._scene.pegs[peg][:2], self._size.section + _DROP_HEIGHT)
        away = self.away_from_neighbours(point) + bias
        play = self._size.hole_radius - self._board.peg_size.diameter / 2 - PEG_GAP
        return np.asarray(point + away * min(1.0, max(play, 0.0) / max(length(away), 1e-9)))

    def _roomiest(self, choices: Iterable[Choice], ring: str, target: str) -> Choice:
        """The choice whose open jaws clear the pegs and the other rings best."""
        others = [state.pose for name, state in self._scene.rings.items() if name != ring]
        best, best_score = None, float("-inf")
        for choice in choices:
            if _AMPLE_ROOM - choice.cost <= best_score:
                continue
            spheres = self._body.spheres(choice.pose, self._tool.jaw_open)
            to_pegs = gap_to_pegs(spheres, self._scene, self._board)
            to_rings = (gap_to_ring(spheres, at, self._size) for at in others)
            score = min(_AMPLE_ROOM, to_pegs, *to_rings) - choice.cost
            if to_pegs > 0 and score > best_score and self._is_comfortable(choice.pose):
                best, best_score = choice, score
        if best is None:
            raise RefusedError(f"there is no room for {self._arm} at {target}")
        return best

    def _is_comfortable(self, pose: Pose) -> bool:
        joints = kinematics.inverse(self._tool, self._base_from_board @ pose)
        wrist = zip(joints[-2:], list(self._tool.joint_limits.values())[-2:], strict=True)
        return all(low + _JOINT_MARGIN < at < high - _JOINT_MARGIN for at, (low, high) in wrist)

    def _gap_to_pegs(self, pose: Pose) -> float:
        return gap_to_pegs(self._body.spheres(pose, self._tool.jaw_open), self._scene, self._board)


def _within_plane(direction: Array, normal: Array) -> Array:
    return unit(direction - (direction @ normal) * normal + 1e-12)
