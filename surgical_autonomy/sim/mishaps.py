"""Things that go wrong during a run, through no fault of the robot."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from surgical_autonomy.sim.flaws import stream
from surgical_autonomy.sim.scorer import Scorer
from surgical_autonomy.sim.world import World
from surgical_autonomy.task.atoms import ARMS
from surgical_autonomy.task.board import Point
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import Array, distance_to_circle
from surgical_autonomy.task.layout import Layout, check_place, position

BLOCKED_SECONDS = 2.0
_CLEAR_OF_THE_JAWS = 0.006
_ROOM_FOR_A_HAND = 0.03
_PLACEMENT_TRIES = 200

Script = Iterator[None]
"""Yields once for each tick that it waits."""


class Mishaps:
    """Each waits for a stage of the work, not for a time, so that a quick robot meets it too."""

    def __init__(self, world: World, scorer: Scorer, layout: Layout, most: int, seed: int) -> None:
        self._world, self._scorer = world, scorer
        self._random = random = stream(seed, "mishaps")
        self._picks: list[str] = []
        """The rings that have been lifted, each once."""
        self.log: list[str] = []
        """What has happened so far."""
        board = world.board
        misplaced = [ring for ring, place in layout.items() if place != ring]
        crossing = [
            ring
            for ring in misplaced
            if set(board.arms_reaching(*position(board, layout[ring]))).isdisjoint(
                board.arms_reaching(*board.pegs[ring].at)
            )
        ]
        kinds: list[Script] = []
        if most and misplaced:
            stages = random.integers(len(misplaced), size=3).tolist()
            kinds += [self._slip(stages[0]), self._move(stages[1]), self._block(stages[2])]
        if most and crossing:
            kinds.append(self._fumble(crossing[random.integers(len(crossing))]))
        chosen = random.permutation(len(kinds))[: random.integers(1, max(most, 1) + 1)]
        self._scripts = [kinds[index] for index in chosen]

    def step(self) -> None:
        if not self._scripts:
            return
        for ring in self._world.rings:
            if ring not in self._picks and self._scorer.holders(ring) and self._is_lifted(ring):
                self._picks.append(ring)
        self._scripts = [script for script in self._scripts if next(script, False) is None]

    def _slip(self, stage: int) -> Script:
        yield from self._until(lambda: len(self._picks) > stage)
        ring = self._picks[stage]
        yield from self._wait(self._random.uniform(0, 0.6))
        yield from self._drop(ring, f"the {ring} ring slipped from the jaws")

    def _fumble(self, ring: str) -> Script:
        yield from self._until(lambda: len(self._scorer.holders(ring)) == len(ARMS))
        yield from self._until(lambda: len(self._scorer.holders(ring)) < len(ARMS))
        yield from self._drop(ring, f"the {ring} ring fell in the handover")

    def _drop(self, ring: str, event: str) -> Script:
        yield from self._until(lambda: bool(self._scorer.holders(ring)))
        self._note(event)
        self._scorer.excuse(ring)
        self._world.make_ungrippable(ring, True)
        yield from self._until(lambda: self._has_left_the_jaws(ring))
        self._world.make_ungrippable(ring, False)

    def _move(self, stage: int) -> Script:
        yield from self._until(lambda: len(self._picks) > stage)
        yield from self._wait(self._random.uniform(0, 1))
        world = self._world
        while not (free := [ring for ring in world.rings if self._is_free(ring)]):
            yield
        placed = [ring for ring in free if self._scorer.peg_through(ring) == ring]
        choices = placed if placed and self._random.random() < 0.5 else free
        ring = choices[self._random.integers(len(choices))]
        while (place := self._vacant_place(ring)) is None:
            yield from self._wait(0.5)
        if self._scorer.score().success:
            # The robot may already have said that it is done, and rightly.
            return
        self._note(f"someone moved the {ring} ring to {place}")
        self._scorer.excuse(ring)
        world.put_ring(ring, place)

    def _block(self, stage: int) -> Script:
        yield from self._until(lambda: len(self._picks) > stage)
        yield from self._wait(self._random.uniform(0, 1))
        self._note("something blocked the view")
        self._world.block_view(self._random.uniform(-0.25, 0.25, 2))
        yield from self._wait(BLOCKED_SECONDS)
        self._world.block_view(None)

    def _vacant_place(self, ring: str) -> str | Point | None:
        """A legal place within reach, clear of every ring and of the tools."""
        world, board, random = self._world, self._world.board, self._random
        board_from_world = world.world_from_board.inverse()
        places = {
            name: board_from_world.apply(world.ring_pose(name).position) for name in world.rings
        }
        on_a_peg = random.random() < 0.5
        for _ in range(_PLACEMENT_TRIES):
            x, y = np.round(random.uniform(-0.5, 0.5, 2) * board.size, 4).tolist()
            place = list(board.pegs)[random.integers(len(board.pegs))] if on_a_peg else (x, y)
            try:
                check_place(
                    board, {name: (at[0], at[1]) for name, at in places.items()}, ring, place
                )
            except InputError:
                continue
            x, y = position(board, place)
            point = world.world_from_board.apply(np.array([x, y, 0]))
            if board.arms_reaching(x, y) and self._has_room(point[:2].tolist()):
                return place
        return None

    def _is_free(self, ring: str) -> bool:
        place = self._world.ring_pose(ring).position[:2].tolist()
        return not self._scorer.holders(ring) and self._has_room(place)

    def _has_room(self, place: list[float]) -> bool:
        return all(math.dist(place, pinch[:2]) > _ROOM_FOR_A_HAND for pinch in self._pinches())

    def _has_left_the_jaws(self, ring: str) -> bool:
        pose, radius = self._world.ring_pose(ring), self._world.board.ring_size.radius
        return bool(distance_to_circle(self._pinches(), pose, radius).min() > _CLEAR_OF_THE_JAWS)

    def _pinches(self) -> Array:
        world = self._world
        return np.array([world.robot.tool.pinch_point(world.tool_pose(arm)) for arm in ARMS])

    def _is_lifted(self, ring: str) -> bool:
        return bool(self._world.ring_pose(ring).position[2] > self._world.board.ring_size.section)

    def _until(self, condition: Callable[[], bool]) -> Script:
        while not condition():
            yield

    def _wait(self, seconds: float) -> Script:
        end = self._world.time + seconds - 1e-9
        yield from self._until(lambda: self._world.time >= end)

    def _note(self, event: str) -> None:
        self.log.append(f"{event} at {self._world.time:.2f} s")
