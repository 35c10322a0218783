"""Where the rings start: scene files, the built-in scenes, and the fluents of a start."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pydantic

from surgical_autonomy.task.atoms import atom
from surgical_autonomy.task.board import Board, Point
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.files import Document, Name, VersionedModel, suggestion
from surgical_autonomy.task.values import Observation

Layout = dict[str, str | Point]
"""For each ring present, the name of its peg or its x and y on the base."""

_CHANCE_ON_BASE = 0.3
_PLACEMENT_TRIES = 10_000


@dataclass(frozen=True)
class Scenario:
    """All that decides a simulated episode, besides the robot's own set-up."""

    scene: str
    layout: Layout
    seed: int
    conditions: str


class _SceneFile(VersionedModel):
    rings: dict[Name, Any]


def load_layout(scene: str, board: Board, seed: int = 0) -> Layout:
    """The built-in scene of that name, or else the scene in that file."""
    if scene.lower() in BUILT_IN_SCENES:
        return BUILT_IN_SCENES[scene.lower()](board, random.Random(seed))
    if not Path(scene).exists():
        hint = suggestion(scene, BUILT_IN_SCENES)
        raise InputError(f"'{scene}' is neither a file nor a built-in scene; {hint}")
    document = Document.read(Path(scene))
    layout: Layout = {}
    for ring, entry in document.validate(_SceneFile).rings.items():
        try:
            place = _as_place(entry)
            check_place(board, layout, ring, place)
        except InputError as error:
            raise document.error(("rings", ring), str(error)) from error
        layout[ring] = place
    if not layout:
        raise document.error(("rings",), "name at least one ring")
    return layout


def check_place(board: Board, layout: Layout, ring: str, place: str | Point) -> None:
    """Raise InputError unless `ring` can be added to `layout` at `place`."""
    if ring not in board.rings:
        raise InputError(f"unknown ring '{ring}'; {suggestion(ring, board.rings)}")
    diameter = board.ring_size.diameter
    if isinstance(place, str):
        if place not in board.pegs:
            raise InputError(f"unknown peg '{place}'; {suggestion(place, board.pegs)}")
    elif not board.holds(place, diameter / 2):
        width, depth = board.size
        raise InputError(f"{list(place)} is off the board, which is {width} by {depth} metres")
    else:
        for name, peg in board.pegs.items():
            if math.dist(place, peg.at) < (diameter + board.peg_size.diameter) / 2:
                raise InputError(f"overlaps peg {name}; to put it on that peg, give the peg's name")
    for other, other_place in layout.items():
        if isinstance(place, str) and place == other_place:
            raise InputError(f"two rings on one peg: the {other} ring is on {place} too")
        if math.dist(position(board, place), position(board, other_place)) < diameter:
            raise InputError(f"overlaps the {other} ring")


def position(board: Board, place: str | Point) -> Point:
    return board.pegs[place].at if isinstance(place, str) else place


def start_observation(board: Board, layout: Layout) -> Observation:
    """The fluents of a layout, with both arms parked and open."""
    things = [("peg", name, peg.at) for name, peg in board.pegs.items()]
    things += [("ring", ring, position(board, place)) for ring, place in layout.items()]
    fluents = {
        atom("reachable", arm, kind, name)
        for kind, name, point in things
        for arm in board.arms_reaching(*point)
    }
    fluents |= {
        atom("on", "ring", ring, "peg", place)
        for ring, place in layout.items()
        if isinstance(place, str)
    }
    return Observation(0.0, frozenset(fluents), frozenset(layout))


def _as_place(entry: object) -> str | Point:
    if isinstance(entry, str):
        return entry.strip().lower()
    try:
        x, y = pydantic.TypeAdapter(Point).validate_python(entry)
    except pydantic.ValidationError as error:
        raise InputError(f"expected a peg's name or [x, y] in metres, not {entry!r}") from error
    if not (math.isfinite(x) and math.isfinite(y)):
        raise InputError(f"[{x}, {y}] is not a place: both must be finite numbers")
    return x, y


def _standard(board: Board, _: random.Random) -> Layout:
    spare = [peg for peg in board.pegs if peg not in board.rings]
    if len(spare) < len(board.rings):
        raise InputError("the standard scene needs one spare peg for each ring on the board")
    layout: Layout = {}
    for ring in board.rings:
        goal_arms = set(board.arms_reaching(*board.pegs[ring].at))
        across = [p for p in spare if goal_arms.isdisjoint(board.arms_reaching(*board.pegs[p].at))]
        layout[ring] = peg = (across or spare)[0]
        spare.remove(peg)
    return layout


def _occupied(board: Board, _: random.Random) -> Layout:
    rings = list(board.rings)
    return dict(zip(rings, rings[1:] + rings[:1], strict=True))


def _draw(board: Board, generator: random.Random, chance_on_base: float) -> Layout:
    layout: Layout = {}
    for ring in board.rings:
        on_base = generator.random() < chance_on_base
        for _ in range(_PLACEMENT_TRIES):
            x, y = (round(generator.uniform(-side / 2, side / 2), 4) for side in board.size)
            place = (x, y) if on_base else generator.choice(list(board.pegs))
            try:
                check_place(board, layout, ring, place)
            except InputError:
                continue
            if board.arms_reaching(*position(board, place)):
                layout[ring] = place
                break
        else:
            raise InputError(f"the board has no room within reach for the {ring} ring")
    return layout


BUILT_IN_SCENES: dict[str, Callable[[Board, random.Random], Layout]] = {
    "standard": _standard,
    "occupied": _occupied,
    "scattered": lambda board, generator: _draw(board, generator, 1.0),
    "random": lambda board, generator: _draw(board, generator, _CHANCE_ON_BASE),
}
