"""What the hypotheses that still fit say about an action in a state.

A condition that held in a success forbids nothing. Each of the others may be a rule, and the
failures have to be explained by some of them.
"""

import functools
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.learning.bits import ones
from surgical_autonomy.workflows.explore.conditions import Conditions

_FAILURES_TO_SETTLE = 2
"""One failure may be bad luck."""
_WEIGHT_PER_LITERAL = 1 / 8
_DOUBTFUL_SHARE = 0.25
"""Successes that may be mislabelled clear a condition only if it held in this share of them."""
_FEWEST_DOUBTFUL = 3


class Verdict(IntEnum):
    IMPOSSIBLE = 0
    """Every explanation of some failures forbids it."""
    LIKE_A_FAILURE = 1
    """All the most general explanations of one failure forbid it."""
    SUSPECT = 2
    """The shortest explanation of some failures forbids it."""
    UNTRIED = 3
    """Some condition holds that has never held in a success."""
    POSSIBLE = 4


class Opinion(NamedTuple):
    verdict: Verdict
    stake: float = 0.0
    """The weight of the conditions that a trial would rule out, if it went as expected."""


class _Group(NamedTuple):
    """Failures that one condition explains, and every condition that would explain them all."""

    failures: list[int]
    explanations: int


class _Standing(NamedTuple):
    open: int
    most_general: int
    groups: list[_Group]


class Rivals:
    """For one kind of action. A situation is the set of conditions that hold in it."""

    def __init__(self, conditions: Conditions) -> None:
        self.conditions = conditions
        self._cleared = 0
        self._doubtful: list[int] = []
        self._failures: list[int] = []
        self._standing = functools.cache(self._find_standing)
        self.opinion = functools.cache(self._opinion)

    def succeeded(self, situation: int, *, certain: bool = True) -> None:
        if certain:
            self._cleared |= situation
        else:
            self._doubtful.append(situation)
        self._think_again()

    def failed(self, situation: int) -> None:
        self._failures.append(situation)
        self._think_again()

    def explains(self, failure: int) -> bool:
        """Whether anything tells this situation from those in which the action worked."""
        return bool(failure & ~self._cleared)

    def _think_again(self) -> None:
        self._standing.cache_clear()
        self.opinion.cache_clear()

    def _find_standing(self) -> _Standing:
        still_open = self.conditions.all & ~self._cleared
        enough = max(_FEWEST_DOUBTFUL, _DOUBTFUL_SHARE * len(self._doubtful))
        likely_clear = sum(1 << int(i) for i in np.flatnonzero(_counts(self._doubtful) >= enough))
        for failure in self._failures:
            if not failure & still_open & ~likely_clear:
                likely_clear &= ~failure
        still_open &= ~likely_clear
        groups = _grouped(failure & still_open for failure in self._failures)
        return _Standing(still_open, self.conditions.most_general(still_open), groups)

    def _opinion(self, situation: int) -> Opinion:
        still_open, most_general, groups = self._standing()
        if not situation & still_open:
            return Opinion(Verdict.POSSIBLE)
        opinions = [Opinion(Verdict.UNTRIED, self._weight(situation & still_open))]
        for failures, explanations in groups:
            lacking, shortest = explanations & ~situation, explanations & -explanations
            # Failures with unrelated causes can share an explanation by chance, so the situation
            # also has to be like one of them taken alone.
            if any(not each & most_general & ~situation for each in failures):
                if not lacking and len(failures) >= _FAILURES_TO_SETTLE:
                    return Opinion(Verdict.IMPOSSIBLE)
                opinions.append(Opinion(Verdict.LIKE_A_FAILURE, self._weight(lacking)))
            elif situation & shortest:
                opinions.append(Opinion(Verdict.SUSPECT, self._weight(lacking)))
        return min(opinions)

    def _weight(self, conditions: int) -> float:
        lengths = self.conditions.by_length.items()
        return sum((conditions & each).bit_count() * _WEIGHT_PER_LITERAL**n for n, each in lengths)


def _grouped(failures: Iterable[int]) -> list[_Group]:
    """A greedy cover: first the condition that explains most, and of those the shortest."""
    left, groups = list(filter(None, failures)), []
    while left:
        best = 1 << int(_counts(left).argmax())
        members = [each for each in left if each & best]
        groups.append(_Group(members, functools.reduce(int.__and__, members)))
        left = [each for each in left if not each & best]
    return groups


def _counts(sets: list[int]) -> NDArray[np.intp]:
    """In how many of the sets each condition is."""
    return np.bincount(np.array([index for each in sets for index in ones(each)], dtype=int))
