"""Puts the simulated world straight into a state, and watches for what then goes wrong."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import mujoco
import numpy as np

from surgical_autonomy.sim.scorer import Scorer
from surgical_autonomy.sim.world import World
from surgical_autonomy.task.geometry import Array, Pose, length
from surgical_autonomy.task.layout import Layout

_GRIPPING_TICKS = 4
_FALL_SECTIONS = 3
"""A ring that is let go from higher than this many times its thickness has fallen."""


class Grip(NamedTuple):
    board_from_tool: Pose
    closed: bool


@dataclass(frozen=True)
class Arrangement:
    """`lying` rings are on a peg or the base. Those `aloft` are level, at these points."""

    lying: Layout
    aloft: dict[str, Array]
    grips: dict[str, Grip]

    @property
    def layout(self) -> Layout:
        """To build the world from. The rings that will be aloft wait out of sight."""
        return self.lying | {ring: (0.5, 0.1 * index) for index, ring in enumerate(self.aloft)}


def arrange(world: World, arrangement: Arrangement) -> None:
    """Set the arms in place, and steady the rings until the jaws have closed on them."""
    model, data = world.model, world.data
    for arm, (pose, closed) in arrangement.grips.items():
        tool = world.robot.tool_of(arm)
        on_tube = 2 * math.atan(world.board.ring_size.section / 2 / tool.pinch_depth)
        world.servo_cp(arm, world.robot.arms[arm].base_from_board @ pose)
        world.servo_jaw(arm, on_tube if closed else tool.jaw_open)
    data.qpos[model.jnt_qposadr[model.actuator_trnid[:, 0]]] = data.ctrl
    for arm, grip in arrangement.grips.items():
        if grip.closed:
            world.servo_jaw(arm, world.robot.tool_of(arm).jaw_grip)
    for _ in range(_GRIPPING_TICKS):
        for ring, point in arrangement.aloft.items():
            joint = data.joint(model.body_jntadr[world.rings[ring]])
            joint.qpos, joint.qvel = [*point, 1, 0, 0, 0], 0
        mujoco.mj_forward(model, data)
        world.step()


class Witness:
    """Sees harm in the true state. It knows nothing of which action is being tried."""

    def __init__(self, world: World, scorer: Scorer) -> None:
        self._world, self._scorer = world, scorer
        self._pegs = {ring: scorer.peg_through(ring) for ring in world.rings}
        self._heights = {ring: world.ring_pose(ring).position[2] for ring in world.rings}
        self._grips = {
            ring: {arm: self._in_jaws(ring, arm) for arm in scorer.holders(ring)}
            for ring in world.rings
        }

    def harm(self) -> str | None:
        """Call this after every tick."""
        score = self._scorer.score()
        for ring, peg in score.final.items():
            if harm := self._dragged(ring) or self._fell(ring):
                return harm
            if peg and peg != self._pegs[ring] and [*score.final.values()].count(peg) > 1:
                return f"the {ring} ring ended on the {peg} peg, which was taken"
        return next((each.rpartition(" at ")[0] for each in score.collisions), None)

    def _dragged(self, ring: str) -> str | None:
        """Something held it back, so that it slid in jaws that were still squeezing."""
        grips, world = self._grips[ring], self._world
        for arm, grip in grips.items():
            slid = length(self._in_jaws(ring, arm) - grip) > world.board.ring_size.section
            if slid and world.setpoint(arm).jaw <= 0:
                if peg := self._pegs[ring]:
                    return f"the {ring} ring was dragged against the {peg} peg"
                where = "between both grippers" if len(grips) > 1 else f"in the jaws of {arm}"
                return f"the {ring} ring was dragged {where}"
        return None

    def _fell(self, ring: str) -> str | None:
        height = self._world.ring_pose(ring).position[2]
        if self._scorer.holders(ring):
            self._heights[ring] = height
        fell = self._heights[ring] - height > _FALL_SECTIONS * self._world.board.ring_size.section
        return f"the {ring} ring fell" if fell else None

    def _in_jaws(self, ring: str, arm: str) -> Array:
        centre = self._world.ring_pose(ring).position
        return np.asarray(self._world.tool_pose(arm).inverse().apply(centre))
