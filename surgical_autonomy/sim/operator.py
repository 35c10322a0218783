"""A stand-in for the person who guides the arms to the pegs during `calibrate`.

Like a person, it goes by where the tips and the pegs really are.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from surgical_autonomy.sim.world import TICK, World
from surgical_autonomy.task.geometry import UP, Array, Pose, length
from surgical_autonomy.task.values import ArmState

_SPEED = 0.12
_TURN_RATE = 3.0
_CLEARANCE = 0.012
_AIR = 0.00005
_SETTLING_TICKS = 10


class SimulatedOperator:
    """`step` is called with each setpoint that `world` was given, and advances it by one tick.

    `unsteadiness` is how far the tips miss a peg's centre, as a standard deviation on each axis.
    """

    def __init__(
        self,
        world: World,
        step: Callable[[str, ArmState], None],
        unsteadiness: float = 0.0,
        seed: int = 0,
    ) -> None:
        self._world, self._step, self._robot = world, step, world.robot
        self._unsteadiness, self._random = unsteadiness, np.random.default_rng(seed)
        self._busy: str | None = None

    def clear_board(self) -> None:
        if arm := self._busy:
            self._rise(arm)
            self._go(arm, self._robot.parked(arm), self._robot.tool_of(arm).jaw_open)
            self._busy = None

    def touch(self, arm: str, peg: str) -> bool:
        if self._busy not in (None, arm):
            self.clear_board()
        self._rise(arm)
        self._busy = arm
        miss = np.append(self._random.normal(0, self._unsteadiness, 2), _AIR)
        goal = self._world.peg_tops[peg] + miss
        rotation = self._robot.parked(arm).rotation
        hinge = goal - self._robot.tool_of(arm).jaw_length * rotation[:, 2]
        self._go(arm, Pose(hinge + _CLEARANCE * UP, rotation))
        # The second move takes up what the cables' play left of the first.
        for height in (0.001, 0.0):
            self._shift(arm, goal + height * UP - self._true_tips(arm))
        return True

    def _true_tips(self, arm: str) -> Array:
        return self._world.tool_pose(arm).apply(self._robot.tool_of(arm).jaw_length * UP)

    def _commanded(self, arm: str) -> Pose:
        return self._robot.arms[arm].board_from_base @ self._world.setpoint(arm).base_from_tool

    def _rise(self, arm: str) -> None:
        if self._busy:
            self._shift(arm, _CLEARANCE * UP, settle=False)

    def _shift(self, arm: str, by: Array, *, settle: bool = True) -> None:
        pose = self._commanded(arm)
        self._go(arm, Pose(pose.position + by, pose.rotation), settle=settle)

    def _go(self, arm: str, goal: Pose, jaw: float = 0.0, *, settle: bool = True) -> None:
        start, from_jaw = self._commanded(arm), self._world.setpoint(arm).jaw
        ends = Rotation.from_matrix([start.rotation, goal.rotation])
        turn = max((ends[0].inv() * ends[1]).magnitude(), abs(jaw - from_jaw))
        ticks = math.ceil(
            max(length(goal.position - start.position) / _SPEED, turn / _TURN_RATE) / TICK
        )
        shares = np.minimum(np.arange(1, ticks + 2 + settle * _SETTLING_TICKS) / (ticks + 1), 1)
        for share, rotation in zip(shares, Slerp([0, 1], ends)(shares).as_matrix(), strict=True):
            pose = Pose(start.position + share * (goal.position - start.position), rotation)
            setpoint = ArmState(
                self._world.time,
                self._robot.arms[arm].base_from_board @ pose,
                from_jaw + share * (jaw - from_jaw),
            )
            self._world.servo_cp(arm, setpoint.base_from_tool)
            self._world.servo_jaw(arm, setpoint.jaw)
            self._step(arm, setpoint)
