"""A program that clingo grounds once and then solves under assumptions, so nothing builds up."""

import subprocess
import sys
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

import clingo

from surgical_autonomy.planning.errors import PlanTimeoutError
from surgical_autonomy.planning.rules import Rules, packaged_rules
from surgical_autonomy.task.atoms import ARMS, Atom
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.errors import InputError

GROUNDING_SECONDS = 10
GROUNDING_BYTES = 1_000_000_000
MAX_CONFLICTS = 200_000

KeyT = TypeVar("KeyT", bound=Hashable)

_TRIAL = f"""
import resource, sys, clingo
resource.setrlimit(resource.RLIMIT_DATA, ({GROUNDING_BYTES}, {GROUNDING_BYTES}))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
control = clingo.Control(["--warn=none"])
control.add(sys.stdin.read())
control.ground([("base", [])])
"""


def board_facts(board: Board) -> str:
    sorts = {"arm": ARMS, "ring": board.rings, "peg": board.pegs}
    return " ".join(f"{sort}({name})." for sort, names in sorts.items() for name in names)


def step_program(board: Board, rules: Rules) -> str:
    """The whole program for one step on this board."""
    return "\n".join([board_facts(board), rules.program, packaged_rules("step.lp").read_text()])


def try_grounding(program: str, sources: Iterable[str]) -> None:
    """Grounding cannot be interrupted, so users' rules go first to a process that can be killed."""
    try:
        subprocess.run(
            [sys.executable, "-c", _TRIAL],
            input=program.encode(),
            capture_output=True,
            timeout=GROUNDING_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError as error:
        raise InputError(
            f"{', '.join(sources)}: grounding did not end within {GROUNDING_SECONDS} s and "
            f"{GROUNDING_BYTES / 1e9:g} GB; look for a rule that counts or nests without a limit"
        ) from error


def as_atom(symbol: clingo.Symbol) -> Atom:
    return Atom(symbol.name, tuple(map(str, symbol.arguments)))


class Solver:
    """Answer sets are told apart only by the predicates that the program shows."""

    def __init__(self, program: str) -> None:
        self._control = clingo.Control(
            [
                "--warn=none",
                "--models=0",
                "--project=show",
                "--enum-mode=record",
                f"--solve-limit={MAX_CONFLICTS}",
            ]
        )
        self._control.enable_cleanup = False
        self._control.add(program)
        self._control.ground([("base", [])])

    def atoms(self, name: str, arity: int = 1) -> list[tuple[clingo.Symbol, int]]:
        """The ground atoms of a predicate that can hold, each with its literal."""
        found = self._control.symbolic_atoms.by_signature(name, arity)
        return [(atom.symbol, atom.literal) for atom in found if atom.literal]

    def switches(self, name: str) -> "Switches[Atom]":
        return Switches({as_atom(atom.arguments[0]): at for atom, at in self.atoms(name)})

    def solve(self, assumptions: list[int], *, first: bool = False) -> list[list[clingo.Symbol]]:
        """The shown atoms of every answer set, or of the first."""
        answers = []
        # Not on_model: Ctrl-C inside one of clingo's callbacks can end the process outright.
        with self._control.solve(assumptions, yield_=True) as handle:
            for model in handle:
                answers.append(list(model.symbols(shown=True)))
                if first:
                    return answers
            if not handle.get().exhausted:
                raise PlanTimeoutError("the rules are too hard for clingo to decide even one step")
        return answers


class Switches(Generic[KeyT]):
    """Atoms whose truth is assumed."""

    def __init__(self, literals: dict[KeyT, int]) -> None:
        self.literals = literals
        self._all_off = {key: -literal for key, literal in literals.items()}

    def only(self, keys: Iterable[KeyT]) -> list[int]:
        """Assumptions that make these true and the others false."""
        return list((self._all_off | {key: self.literals[key] for key in keys}).values())
