"""The `#bias` program as a filter on generated rules."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from clingo import ast

from surgical_autonomy.learning import trees
from surgical_autonomy.learning.search import Grounding, Search
from surgical_autonomy.learning.syntax import CACHED, Literal, comparison
from surgical_autonomy.learning.values import TaskError

_GIVEN = {("head", 1), ("body", 1), ("in_head", 1), ("lb", 1), ("ub", 1), ("constraint", 0)}
_VARIABLE = "var__({})"
_ARITHMETIC = re.compile(
    r"(var__\(\d+\))(?:[-+*/\\](?:var__\(\d+\)|\w+))+|\d+[-+*/\\](var__\(\d+\))"
)


class Head(NamedTuple):
    """No atoms make a constraint, and bounds a choice. `types` has each variable's type."""

    atoms: tuple[Literal, ...] = ()
    types: tuple[str, ...] = ()
    bounds: tuple[int, int] | None = None
    cost: int = 0


class Bias:
    """Judges a rule by its head and the body literals that the program can see."""

    def __init__(self, program: str, search: Search) -> None:
        self._program = program
        self._search = search
        self._verdicts: dict[tuple[Head, tuple[Literal, ...]], bool] = {}
        rules = trees.parse(program)
        defined = {name for rule in rules for name in trees.defined(rule)}
        used = {name for rule in rules for name in trees.predicates(rule)}
        if built := sorted(defined & _GIVEN):
            raise TaskError(f"#bias defines {built[0][0]}, but it can only filter the modes' rules")
        self.warnings = tuple(
            f"#bias uses {name}/{arity}, which nothing defines"
            for name, arity in sorted(used - defined - _GIVEN)
        )
        self._watched = {name for rule in rules for name in _watched(rule)}
        # Leaving out any literal can change the numbers of the variables.
        if re.search(r"var__\(\s*[^\s_]", program):
            self._watched |= {(None, False), (None, True)}

    def watches(self, shape: str, negated: bool) -> bool:
        """Whether such a body literal can change a verdict."""
        return (None, negated) in self._watched or (_name(shape), negated) in self._watched

    def accepts(self, head: Head, body: Iterable[Literal]) -> bool:
        if not self._program:
            return True
        seen = tuple(each for each in body if self.watches(each.shape, each.negated))
        if (head, seen) not in self._verdicts:
            facts = "".join(f"{_describe(literal)}." for literal in seen)
            self._verdicts[head, seen] = self._satisfiable(head, facts)
        return self._verdicts[head, seen]

    def may_accept(self, head: Head, pool: list[Literal], one_of: list[Literal] | None) -> bool:
        """False only if every body from `pool` that holds one of `one_of` is rejected."""
        if one_of == [] or not self._program:
            return one_of != []
        seen = [each for each in pool if self.watches(each.shape, each.negated)]
        program = f"{{{';'.join(map(_describe, seen))}}}."
        if one_of and set(one_of) <= set(seen):
            program += f":- {', '.join(f'not {_describe(each)}' for each in one_of)}."
        return self._satisfiable(head, program)

    def _satisfiable(self, head: Head, body: str) -> bool:
        atoms = [atom.text(_VARIABLE) for atom in head.atoms]
        if head.bounds:
            facts = "lb({}). ub({}).".format(*head.bounds)
            facts += "".join(f"in_head({atom})." for atom in atoms)
        else:
            facts = f"head({atoms[0]})." if atoms else "constraint. :- no_constraint."
        # Arithmetic on a variable has no value, and would drop the whole fact.
        described = _ARITHMETIC.sub(lambda found: found[1] or found[2], facts + body)
        control = Grounding(f"{self._program}\n{described}", self._search).control
        return bool(self._search.run(control, lambda _: False).satisfiable)


@lru_cache(CACHED)
def _name(shape: str) -> str | None:
    return None if comparison(shape) else shape.partition("(")[0].strip(" -")


def _describe(literal: Literal) -> str:
    text = literal._replace(negated=False).text(_VARIABLE)
    if sides := comparison(text):
        text = 'compare({},"{}",{})'.format(*sides)
    return f"body(naf({text}))" if literal.negated else f"body({text})"


def _watched(rule: ast.AST) -> Iterator[tuple[str | None, bool]]:
    """The predicate (None for any) and sign of each body literal that a bias rule asks about."""
    for atom in trees.atoms(rule):
        if trees.signature(atom) == ("body", 1):
            asked = atom.arguments[0]
            negated = trees.signature(asked) == ("naf", 1)
            name, _ = trees.signature(asked.arguments[0] if negated else asked)
            yield (name if name not in ("", "compare") else None), negated
            if not name:
                yield None, True
