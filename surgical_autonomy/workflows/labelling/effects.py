"""The actions that the fluents speak for, each with the time at which its effect showed."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from surgical_autonomy.task.atoms import ARMS, Atom, Fluents, atom, other_arm
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.geometry import Array, Pose, distance_to_circle, length
from surgical_autonomy.workflows.labelling.tracks import Track

T = TypeVar("T", bound=Hashable)

SEEN, IMPLIED, DOUBTFUL = 0.95, 0.85, 0.6
"""The chance that an action was done: its effect showed; what followed needs it; the arm only
stopped there."""
_FLICKER_SECONDS = 0.15
_STOP_SECONDS = 0.5
_FALL_SECONDS = 0.4
_JUST_BEFORE = 1e-3


class Sighting(NamedTuple):
    """What perception made of one frame."""

    time: float
    fluents: Fluents
    rings: dict[str, Pose]


@dataclass(frozen=True)
class Effect:
    action: Atom
    ring: str | None
    """The ring that the action handles."""
    time: float
    chance: float
    failed: bool = False
    since: float = 0.0
    """It cannot have begun before this."""


@dataclass(frozen=True)
class _Spell(Generic[T]):
    value: T
    frames: Sequence[Sighting]
    end: float

    @property
    def start(self) -> float:
        return self.frames[0].time


def find_effects(seen: Sequence[Sighting], tracks: dict[str, Track], board: Board) -> list[Effect]:
    """In order of time."""
    grips = {arm: list(_grips(arm, seen, tracks[arm], board)) for arm in ARMS}
    found = [
        effect
        for arm in ARMS
        for grip in grips[arm]
        for effect in grip.effects(grips[other_arm(arm)])
    ]
    return sorted(found, key=lambda effect: effect.time)


def _grips(arm: str, seen: Sequence[Sighting], track: Track, board: Board) -> Iterator["_Grip"]:
    closed, first = atom("closed_gripper", arm), 0
    for spell in _spells(seen, (closed in frame.fluents for frame in seen)):
        last = first + len(spell.frames)
        if spell.value:
            before, after = seen[first - 1] if first else None, seen[last : last + 30]
            yield _Grip(arm, before, spell.frames, after, track, board)
        first = last


class _Grip:
    """All that an arm does from closing its jaws to opening them."""

    def __init__(
        self,
        arm: str,
        before: Sighting | None,
        frames: Sequence[Sighting],
        after: Sequence[Sighting],
        track: Track,
        board: Board,
    ) -> None:
        self._arm, self._after, self._track, self._size = arm, after, track, board.ring_size
        self._closing_seen = before is not None
        self.start, self.end = frames[0].time, (after or frames[-1:])[0].time
        holding = [_named(frame, "in_hand", arm, "ring") for frame in frames]
        held = Counter(s.value for s in _spells(frames, holding) for _ in s.frames if s.value)
        self.holds = bool(held)
        self.ring = held.most_common(1)[0][0] if held else self._nearest(frames[0])
        last = max((i for i, ring in enumerate(holding) if ring and ring == self.ring), default=-1)
        self._held = frames[: last + 1]
        self._kept = self.holds and frames[-1].time - frames[last].time < _FALL_SECONDS

    def effects(self, others: Sequence["_Grip"]) -> Iterator[Effect]:
        arm, ring = self._arm, self.ring
        if ring and self._closing_seen:
            reach, grasp = (atom(name, arm, "ring", ring) for name in ("move", "grasp"))
            chance = SEEN if self.holds else IMPLIED
            yield Effect(reach, ring, self.start - _JUST_BEFORE, chance)
            yield Effect(grasp, ring, self.start, chance, failed=not self.holds)
        partners = [
            other
            for other in others
            if other.ring == ring and other.start < self.end and other.end > self.start
        ]
        if ring and self.holds:
            yield from self._carrying(ring, partners)
        if self._after:
            taken = any(other.holds and other.end >= self.end for other in partners)
            dropped = self._kept and not taken and not self._landing()
            handled = ring if self._kept else None
            yield Effect(atom("release", arm), handled, self.end, SEEN, dropped, self.start)

    def _carrying(self, ring: str, partners: Sequence["_Grip"]) -> Iterator[Effect]:
        """Every arrival and extraction. Staying in a place is one arrival."""
        arm, frames = self._arm, self._held
        extract, centre = atom("extract", arm, "ring", ring), atom("move", arm, "center")
        pegs = _spells(frames, (_named(frame, "on", "ring", ring, "peg") for frame in frames))
        found = [
            Effect(atom("move", arm, "peg", s.value) if s.value else extract, ring, s.start, SEEN)
            for before, s in pairwise(pegs)
            if s.value or self._has_risen(before.start, s.start)
        ]
        if (peg := self._landing()) and self._kept and not pegs[-1].value:
            found.append(Effect(atom("move", arm, "peg", peg), ring, frames[-1].time, IMPLIED))
        for other in partners:
            on_peg = any(s.value and s.start <= other.start < s.end for s in pegs)
            if other.start > self.start and not on_peg and self._has_moved(other.start):
                found.append(Effect(centre, ring, other.start - 2 * _JUST_BEFORE, SEEN))
        for stop in _spells(frames, map(self._place, frames)):
            if stop.value and stop.end - stop.start > _STOP_SECONDS and self._has_moved(stop.start):
                found.append(Effect(Atom("move", stop.value.args), ring, stop.start, DOUBTFUL))

        # The peg that it was taken from is not arrived at until the arm has been elsewhere.
        here = atom("move", arm, "peg", pegs[0].value or "")
        for action, group in groupby(sorted(found, key=lambda e: e.time), lambda e: e.action):
            best = max(group, key=lambda effect: effect.chance)
            if action != here:
                yield best
            here = here if action == extract else action

    def _place(self, frame: Sighting) -> Atom | None:
        places = (f for f in frame.fluents if f.name == "at" and f.args[0] == self._arm)
        return next((place for place in places if place.args[1] != "ring"), None)

    def _has_moved(self, time: float) -> bool:
        return length(self._pinch(time) - self._pinch(self.start)) > self._size.radius

    def _has_risen(self, start: float, end: float) -> bool:
        """A ring that is lowered just beside a peg can seem to be on it for a moment."""
        heights = self._track.pinch[self._track.index(start) : self._track.index(end) + 1, 2]
        return bool(heights[-1] - heights.min() > self._size.section)

    def _landing(self) -> str | None:
        """The peg that the ring is on, once it has had time to fall."""
        landed = next((f for f in self._after if f.time > self.end + _FALL_SECONDS), None)
        frames = [landed] if landed else self._after[-1:]
        return next((_named(f, "on", "ring", self.ring or "", "peg") for f in frames), None)

    def _nearest(self, frame: Sighting) -> str | None:
        """The ring that closing jaws just missed."""
        pinch, radius = self._pinch(frame.time), self._size.radius
        gaps = {n: float(distance_to_circle(pinch, at, radius)) for n, at in frame.rings.items()}
        return min((n for n in gaps if gaps[n] < radius), key=gaps.__getitem__, default=None)

    def _pinch(self, time: float) -> Array:
        return np.asarray(self._track.pinch[self._track.index(time)])


def _named(frame: Sighting, name: str, *args: str) -> str | None:
    """The last argument of the fluent that begins so."""
    return next((f.args[-1] for f in frame.fluents if f.name == name and f.args[:-1] == args), None)


def _spells(frames: Sequence[Sighting], values: Iterable[T]) -> list[_Spell[T]]:
    """The stretches of one value. A flicker counts as part of the stretch before it."""
    starts: list[tuple[T, int]] = []
    index = 0
    for value, group in groupby(values):
        first, index = index, index + len(list(group))
        brief = index < len(frames) and frames[index].time - frames[first].time < _FLICKER_SECONDS
        if not starts or not (brief or value == starts[-1][0]):
            starts.append((value, first))
    ends = [*(first for _, first in starts[1:]), len(frames)]
    return [
        _Spell(value, frames[first:end], frames[min(end, len(frames) - 1)].time)
        for (value, first), end in zip(starts, ends, strict=True)
    ]
