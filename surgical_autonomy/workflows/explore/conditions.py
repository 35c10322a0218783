"""Every condition that might forbid an action, and which of them hold in a state.

A condition is the body of a constraint: up to three fluents, true or false, about the action's own
arm, ring and peg, the other arm, and one more ring and peg. A set of them is an integer's bits.
"""

import functools
from collections.abc import Iterable, Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.learning.bits import ones, pack
from surgical_autonomy.task.atoms import Atom, Fluents, other_arm
from surgical_autonomy.task.board import Board

MAX_LENGTH = 3

_ARM, _OTHER_ARM = "A", "B"
_OWN = {"ring": "C", "peg": "P"}
_MORE = {"ring": "D", "peg": "Q"}
_ANY = "_"


class _Literal(NamedTuple):
    fluent: Atom
    holds: bool


def kind_of(action: Atom) -> Atom:
    """An action with variables for its names, such as `move(A,peg,P)`."""
    return _renamed(action, [_ARM], {sort: [name] for sort, name in _OWN.items()})[0]


class Conditions:
    """Those of one kind of action, shortest first."""

    def __init__(self, kind: Atom, fluents: Iterable[Atom], board: Board) -> None:
        self._kind = kind
        self._choices = list(product(board.rings, board.pegs))
        names = {
            sort: [name for name in (_OWN[sort], _MORE[sort]) if name in (*kind.args, _MORE[sort])]
            for sort in _OWN
        }
        self._fluents = sorted(
            {each for fluent in fluents for each in _renamed(fluent, [_ARM, _OTHER_ARM], names)}
        )
        self._fluents += sorted(filter(None, (_anonymous(f, kind) for f in self._fluents)))
        bodies = sorted(_bodies(self._fluents, kind), key=_length)
        lengths = np.array([_length(body) for body in bodies])
        self.all = (1 << len(bodies)) - 1
        self.by_length = {size: pack(lengths == size) for size in range(1, MAX_LENGTH + 1)}
        bit = {fluent: 1 << index for index, fluent in enumerate(self._fluents)}
        self._tested = np.array([sum(bit[each.fluent] for each in body) for body in bodies])
        self._true = np.array([sum(bit[f] for f, holds in body if holds) for body in bodies])
        places = {body: 1 << index for index, body in enumerate(bodies)}
        self._parts = [
            sum(places.get(part, 0) for n in range(len(body)) for part in combinations(body, n))
            for body in bodies
        ]
        self._bits_of = functools.cache(self._bits_by_fluent)
        self._met_by = functools.cache(lambda row: pack(row & self._tested == self._true))

    def holding(self, state: Fluents, action: Atom) -> int:
        """The conditions that hold for some choice of the further ring and peg."""
        bits = self._bits_of(action)
        rows = np.bitwise_or.reduce([bits[fluent] for fluent in state if fluent in bits])
        held = 0
        for row in set(rows.tolist()):
            held |= self._met_by(row)
        return held

    def most_general(self, among: int) -> int:
        """Those that are not another of them with literals added."""
        return sum(1 << index for index in ones(among) if not self._parts[index] & among)

    def _bits_by_fluent(self, action: Atom) -> dict[Atom, NDArray[np.int64]]:
        """For each choice of ring and peg, the lifted fluents that a ground one stands for."""
        names = dict(zip(self._kind.args, action.args, strict=True))
        names[_OTHER_ARM] = other_arm(names[_ARM])
        bits: dict[Atom, list[int]] = {}
        for place, choice in enumerate(self._choices):
            names.update(zip(_MORE.values(), choice, strict=True))
            for index, (name, args) in enumerate(self._fluents):
                ground = Atom(name, tuple(names.get(each.lstrip(_ANY), each) for each in args))
                row = bits.setdefault(ground, [0] * len(self._choices))
                for where in range(len(row)) if _is_anonymous(args) else [place]:
                    row[where] |= 1 << index
        return {fluent: np.array(row) for fluent, row in bits.items()}


def _renamed(term: Atom, arms: list[str], names: dict[str, list[str]]) -> list[Atom]:
    """By convention an arm comes first, and other names follow the word `ring` or `peg`."""
    first = [term.args[0]] if term.args[0] in names else arms
    rest = (names.get(word, [each]) for word, each in zip(term.args, term.args[1:], strict=False))
    return [Atom(term.name, args) for args in product(first, *rest)]


def _bodies(fluents: list[Atom], kind: Atom) -> Iterator[tuple[_Literal, ...]]:
    for size in range(1, MAX_LENGTH + 1):
        for chosen in combinations(fluents, size):
            for signs in product((True, False), repeat=size) if _is_linked(chosen, kind) else ():
                body = tuple(map(_Literal, chosen, signs))
                bound = _further(fluent for fluent, holds in body if holds)
                idle = any(holds and _is_anonymous(fluent.args) for fluent, holds in body)
                if _length(body) <= MAX_LENGTH and bound == _further(chosen) and not idle:
                    yield body


def _anonymous(fluent: Atom, kind: Atom) -> Atom | None:
    """To be negated, as in "at no peg".

    Only preconditions can say that, and only an action that names just its arm may have long ones.
    """
    if kind.args != (_ARM,) or _ARM not in fluent.args or not _further([fluent]):
        return None
    return Atom(fluent.name, tuple(_ANY * (each in _MORE.values()) + each for each in fluent.args))


def _is_anonymous(args: tuple[str, ...]) -> bool:
    return any(each.startswith(_ANY) for each in args)


def _further(fluents: Iterable[Atom]) -> set[str]:
    return {name for fluent in fluents for name in fluent.args if name in _MORE.values()}


def _is_linked(fluents: tuple[Atom, ...], kind: Atom) -> bool:
    """Whether the further ring and peg have anything to do with the arms or the action."""
    known = {_OTHER_ARM, *filter(str.isupper, kind.args)}
    return not _further(fluents) or any(_further([f]) and known & {*f.args} for f in fluents)


def _length(body: tuple[_Literal, ...]) -> int:
    """As the learner counts: to name the other arm takes `A != B`."""
    return len(body) + any(_OTHER_ARM in each.fluent.args for each in body)
