"""Judges an episode from Gazebo's true state, by the embedded simulator's rules."""

from collections import defaultdict

import numpy as np

from surgical_autonomy.sim.gazebo.world import Contact, GazeboWorld
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.geometry import is_threaded
from surgical_autonomy.task.values import Score


class GazeboScorer:
    """Call `watch` after every tick of the world."""

    def __init__(self, world: GazeboWorld, collision_force: float) -> None:
        self._world, self._collision_force = world, collision_force
        height = world.board.peg_size.height
        self._tops = {name: np.array([*peg.at, height]) for name, peg in world.board.pegs.items()}
        self._pegs = {ring: self._peg_through(ring) for ring in world.rings}
        self._collisions: dict[str, float] = {}

    def watch(self) -> None:
        for contacts in self._world.contacts:
            self._watch_tools(contacts)
        for ring, before in self._pegs.items():
            self._pegs[ring] = self._peg_through(ring)
            if before and not self._pegs[ring] and ring not in self._world.grips.held.values():
                self._note(f"the {ring} ring was knocked off the {before} peg")

    def score(self) -> Score:
        placed = all(peg == ring for ring, peg in self._pegs.items()) and not self._world.grips.held
        collisions = tuple(f"{what} at {time:.2f} s" for what, time in self._collisions.items())
        return Score(self._world.time, placed and not collisions, dict(self._pegs), collisions)

    def _watch_tools(self, contacts: list[Contact]) -> None:
        pressing: dict[tuple[str, str], float] = defaultdict(float)
        for tool, other, newtons in contacts:
            model, *_, shape = other.split("::")
            if model in ARMS:
                self._note("the tools touched each other")
            elif model == "board":
                pressing[tool.split("::")[0], shape] += newtons
        for (arm, shape), newtons in pressing.items():
            if newtons > self._collision_force:
                self._note(f"{arm} pressed the {' '.join(shape.rsplit('_', 1))}")

    def _peg_through(self, ring: str) -> str | None:
        pose, radius = self._world.rings[ring], self._world.board.ring_size.radius
        near = (name for name, top in self._tops.items() if abs(top[0] - pose.position[0]) < radius)
        return next((name for name in near if is_threaded(pose, radius, self._tops[name])), None)

    def _note(self, collision: str) -> None:
        self._collisions.setdefault(collision, self._world.time)
