"""Fluents and actions, as the ground atoms of the planning domain."""

import re
from typing import NamedTuple

from surgical_autonomy.task.errors import InputError

ARMS = ("psm1", "psm2")
PERCEIVED = ("reachable", "on", "in_hand", "at", "closed_gripper")
"""The names of the fluents that perception reports."""
ERRANDS = ("hover", "park", "open_jaw")
"""The actions that an operator asks for. They are no part of the task."""

_WORD = r"\s*[a-z][a-z0-9_]*\s*"
_ATOM = re.compile(rf"({_WORD})\(({_WORD}(?:,{_WORD})*)\)\s*")


def other_arm(arm: str) -> str:
    return ARMS[1 - ARMS.index(arm)]


class Atom(NamedTuple):
    """A fluent or an action, such as `move(psm1,ring,red)`. Actions name their arm first."""

    name: str
    args: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Atom":
        match = _ATOM.fullmatch(text.lower())
        if match is None:
            raise InputError(f"'{text}' is not a fluent or action such as move(psm1,ring,red)")
        return cls(match[1].strip(), tuple(word.strip() for word in match[2].split(",")))

    def __str__(self) -> str:
        return f"{self.name}({','.join(self.args)})"


def atom(name: str, *args: str) -> Atom:
    return Atom(name, args)


Fluents = frozenset[Atom]
