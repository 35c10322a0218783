"""Works out, once for all hypotheses, what holds in each example.

That is possible if nothing is derived from a learned or freely chosen atom, and constraints only
forbid chosen atoms. The least answer set that can match is then the facts and the inclusions.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from clingo import ast
from clingo.ast import ASTType

from surgical_autonomy.learning import syntax, trees
from surgical_autonomy.learning.search import Grounding, Search
from surgical_autonomy.learning.syntax import Signature
from surgical_autonomy.learning.values import Task


class NotDirectError(Exception):
    """The task needs the general method."""


@dataclass
class World:
    """One example. It matches if rules supply all `wanted` atoms, unless it is `impossible`."""

    atoms: set[str]
    wanted: list[str]
    exclusions: list[str]
    impossible: bool = False


class Roles(NamedTuple):
    """The predicates that candidates derive, choose, and read in rules or in constraints."""

    derived: set[Signature]
    chosen: set[Signature]
    conditions: set[Signature]
    forbidden: set[Signature]


class _Statement(NamedTuple):
    """A statement rewritten to hold for each example for which its guard does."""

    rules: list[str]
    reads: set[Signature]
    roles: Roles


def build_worlds(task: Task, roles: Roles, search: Search) -> list[World]:
    programs = [syntax.statements(each.context) for each in task.examples]
    background = syntax.statements(task.background)
    distinct = dict.fromkeys(text for program in (background, *programs) for text in program)
    facts = {text: found for text in distinct if (found := syntax.fact(text))}
    if any(atom.startswith("-") for atom in facts.values()):
        raise NotDirectError
    numbers = {text: number for number, text in enumerate(t for t in distinct if t not in facts)}
    rewritten = [_rewrite(text, number, search) for text, number in numbers.items()]
    for statement in rewritten:
        roles = Roles(*(ours | theirs for ours, theirs in zip(roles, statement.roles, strict=True)))
    undecided = roles.derived | roles.chosen
    if undecided & roles.conditions or roles.derived & roles.forbidden:
        raise NotDirectError

    worlds, lines = [], [rule for statement in rewritten for rule in statement.rules]
    reads = {name for statement in rewritten for name in statement.reads}
    for index, (example, program) in enumerate(zip(task.examples, programs, strict=True)):
        search.tick()
        texts = (*background, *program)
        known = {facts[text] for text in texts if text in facts}
        inclusions = list(dict.fromkeys(map(_spelled, example.inclusions)))
        if any(map(syntax.has_wildcard, inclusions)):
            raise NotDirectError
        wanted = [atom for atom in inclusions if atom not in known]
        known.update(atom for atom in wanted if _predicate(atom) in undecided)
        worlds.append(World(known, wanted, list(map(_spelled, example.exclusions))))
        if rewritten:
            lines += [f"_has({index},{numbers[text]})." for text in texts if text in numbers]
            lines += [f"_holds({index},{atom})." for atom in known if _predicate(atom) in reads]
            lines += [f"_wanted({index},{atom})." for atom in wanted]
    if rewritten:
        _apply(lines, worlds, search)
    for world in worlds:
        world.impossible |= any(_predicate(atom) not in undecided for atom in world.wanted)
        world.impossible |= any(_holds(pattern, world.atoms) for pattern in world.exclusions)
    return worlds


def _apply(lines: list[str], worlds: list[World], search: Search) -> None:
    lines.append("_holds(E,A) :- _derived(E,A).")
    lines += [f"_given(E,A) :- {how}(E,A), _wanted(E,A)." for how in ("_derived", "_permitted")]
    control = Grounding("\n".join(lines), search).control
    for name, arity in ("_derived", 2), ("_given", 2), ("_violated", 1):
        for each in control.symbolic_atoms.by_signature(name, arity):
            if not each.is_fact:
                raise NotDirectError
            index, *atom = each.symbol.arguments
            world = worlds[index.number]
            if name == "_derived":
                world.atoms.add(str(atom[0]))
            elif name == "_given":
                world.wanted.remove(str(atom[0]))
            else:
                world.impossible = True


def _spelled(text: str) -> str:
    atom = syntax.atom(text)
    if atom is None or atom.startswith("-"):
        raise NotDirectError
    return atom


def _predicate(atom: str) -> Signature | None:
    return syntax.signature(syntax.escaped(atom))


def _holds(pattern: str, atoms: set[str]) -> bool:
    if not syntax.has_wildcard(pattern):
        return pattern in atoms
    return any(syntax.match(syntax.escaped(pattern), atom) is not None for atom in atoms)


class _PerExample(ast.Transformer):
    def visit_SymbolicAtom(self, atom: ast.AST) -> ast.AST:  # noqa: N802
        at = atom.symbol.location
        arguments = [ast.Variable(at, "_Example"), atom.symbol]
        return atom.update(symbol=ast.Function(at, "_holds", arguments, False))


def _rewrite(text: str, number: int, search: Search) -> _Statement:
    search.tick()
    if text.startswith("#const"):
        raise NotDirectError
    result = _Statement([], set(), Roles(set(), set(), set(), set()))
    for rule in trees.parse(text):
        result.reads.update(trees.predicates(rule))
        is_constraint = rule.head.ast_type == ASTType.Literal and str(rule.head) == "#false"
        for literal in rule.body:
            forbids = is_constraint and trees.is_positive_atom(literal)
            role = result.roles.forbidden if forbids else result.roles.conditions
            role.update(trees.predicates(literal))
        for head, conditions in [("_violated(_Example)", [])] if is_constraint else _heads(rule):
            result.roles.conditions.update(*map(trees.predicates, conditions))
            body = [str(_PerExample()(literal)) for literal in (*conditions, *rule.body)]
            result.rules.append(f"{head} :- {'; '.join([f'_has(_Example,{number})', *body])}.")
        if rule.head.ast_type == ASTType.Aggregate:
            result.roles.chosen.update(trees.defined(rule))
    if ("", 0) in result.reads:
        raise NotDirectError
    return result


def _heads(rule: ast.AST) -> Iterator[tuple[str, list[ast.AST]]]:
    """The rewritten head of a normal rule, or of each atom that a rule leaves free to choose."""
    head = rule.head
    if trees.is_positive_atom(head):
        yield f"_derived(_Example,{head})", []
        return
    if head.ast_type != ASTType.Aggregate:
        raise NotDirectError
    before, _, rest = str(head).partition("{")
    inside, _, after = rest.rpartition("}")
    one_atom = not any(mark in inside for mark in (";", ":", ".."))
    bounds = (before.strip(), after.strip())
    at_most_one = bounds in (("0 <=", "<= 1"), ("1 >=", ""))
    if bounds not in (("", ""), ("0 <=", "")) and not (one_atom and at_most_one):
        raise NotDirectError
    for element in head.elements:
        # A name in a condition may be another variable than the same name in a body aggregate.
        local = element.condition and any(mark in str(each) for each in rule.body for mark in "{:")
        if local or not trees.is_positive_atom(element.literal):
            raise NotDirectError
        yield f"_permitted(_Example,{element.literal})", list(element.condition)
