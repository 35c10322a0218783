"""Judges an episode from the true state."""

from collections import defaultdict

import mujoco
import numpy as np

from surgical_autonomy.sim.world import World
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.geometry import is_threaded
from surgical_autonomy.task.values import Score

_FIXED = 0
_FALLING_SECONDS = 1.0


class Scorer:
    """Call `watch` after every tick of the world."""

    def __init__(self, world: World, collision_force: float) -> None:
        self._world = world
        self._collision_force = collision_force
        model = world.model
        self._owners: list[int] = model.body_rootid[model.geom_bodyid].tolist()
        self._arms = {model.body(arm).id: arm for arm in ARMS}
        self._jaws = [{model.geom(f"{arm} jaw{side}").id for side in (1, -1)} for arm in ARMS]
        self._peg_places = {name: top[:2].tolist() for name, top in world.peg_tops.items()}
        self._excused: dict[str, float] = {}
        self._pegs = {ring: self.peg_through(ring) for ring in world.rings}
        self._touching: dict[int, set[int]] = {}
        self._collisions: dict[str, float] = {}

    def watch(self) -> None:
        model, data = self._world.model, self._world.data
        pressing: dict[tuple[str, int], float] = defaultdict(float)
        self._touching = defaultdict(set)
        force = np.empty(6)
        for index, pair in enumerate(data.contact.geom.tolist()):
            for tool, other in (pair, pair[::-1]):
                if (arm := self._arms.get(self._owners[tool])) is None:
                    continue
                self._touching[self._owners[other]].add(tool)
                if self._owners[other] in self._arms:
                    self._note("the tools touched each other")
                elif self._owners[other] == _FIXED:
                    mujoco.mj_contactForce(model, data, index, force)
                    pressing[arm, other] += force[0]
        for (arm, geom), newtons in pressing.items():
            if newtons > self._collision_force:
                self._note(f"{arm} pressed the {model.geom(geom).name}")
        for ring, before in self._pegs.items():
            self._pegs[ring] = self.peg_through(ring)
            excused = self._world.time < self._excused.get(ring, 0)
            if before and not (self._pegs[ring] or self.holders(ring) or excused):
                self._note(f"the {ring} ring was knocked off the {before} peg")

    def excuse(self, ring: str) -> None:
        """Whatever becomes of a ring until it has landed is not the robot's doing."""
        self._excused[ring] = self._world.time + _FALLING_SECONDS

    def score(self) -> Score:
        placed = all(peg == ring and not self.holders(ring) for ring, peg in self._pegs.items())
        collisions = tuple(f"{what} at {time:.2f} s" for what, time in self._collisions.items())
        return Score(self._world.time, placed and not collisions, dict(self._pegs), collisions)

    def holders(self, ring: str) -> list[str]:
        """The arms that touch a ring with both jaws."""
        touching = self._touching.get(self._world.rings[ring], set())
        return [arm for arm, jaws in zip(ARMS, self._jaws, strict=True) if jaws <= touching]

    def peg_through(self, ring: str) -> str | None:
        pose, radius = self._world.ring_pose(ring), self._world.board.ring_size.radius
        x, y, _ = pose.position.tolist()
        for name, at in self._peg_places.items():
            near = abs(at[0] - x) < radius and abs(at[1] - y) < radius
            if near and is_threaded(pose, radius, self._world.peg_tops[name]):
                return name
        return None

    def _note(self, collision: str) -> None:
        self._collisions.setdefault(collision, self._world.time)
