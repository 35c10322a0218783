"""The three replaceable rule files, checked and joined into the program for one step."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from clingo.ast import ASTType

from surgical_autonomy.planning.syntax import RuleFile, Signature, parse
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.files import read_text, suggestion

MAX_RULE_BYTES = 100_000

_SORTS = {("arm", 1), ("ring", 1), ("peg", 1)}
_FROM_STEP = {("holds", 1), ("next", 1)}
_TO_STEP = {(name, 1) for name in ("fluent", "action", "fixed", "begins", "ends", "holds")}
_DONE = ("done", 1)
parsed = functools.lru_cache(8)(parse)


class Constant(NamedTuple):
    """A name in a rule. Only a board can tell whether it is misspelt."""

    name: str
    slot: tuple[str, int, int] | None
    """The predicate, arity and position, if it stands in a fluent or action."""
    place: str


@dataclass(frozen=True)
class Rules:
    """Made by `load_rules`. The first three fields are the files' texts."""

    axioms: str
    domain: str
    goal: str
    program: str
    """All three, with what links them to step.lp."""
    constants: tuple[Constant, ...]
    replaced: tuple[str, ...]
    """The files that the user gave."""
    sources: tuple[str, str, str]
    """What messages call the axioms, the domain and the goal."""

    def files(self) -> list[RuleFile]:
        return list(map(parsed, (self.axioms, self.domain, self.goal), self.sources))


def packaged_rules(name: str) -> Path:
    return Path(str(resources.files("surgical_autonomy.planning").joinpath(name)))


def load_rules(
    axioms: Path | None = None, *, domain: Path | None = None, goal: Path | None = None
) -> Rules:
    """Read the given files, and the packaged ones for the rest."""
    path = axioms or packaged_rules("axioms.lp")
    rules = rules_with(read_text(path, MAX_RULE_BYTES), str(path), domain=domain, goal=goal)
    return replace(rules, replaced=tuple(str(file) for file in (axioms, domain, goal) if file))


def reference_rules(*, domain: Path | None = None, goal: Path | None = None) -> Rules:
    """The written axioms, which learned ones are compared with."""
    path = packaged_rules("reference.lp")
    return rules_with(path.read_text(), str(path), domain=domain, goal=goal)


def unrestricted_rules(*, domain: Path | None = None, goal: Path | None = None) -> Rules:
    """The domain alone: every action is permitted."""
    rules = rules_with("", "no axioms", domain=domain, goal=goal)
    actions = _declared(_read_domain(domain)[1], "action")
    permits = "".join(f"\n{{ {term} }} :- action({term})." for term in _patterns(actions))
    return replace(rules, program=rules.program + permits)


def rules_with(
    axioms: str, source: str, *, domain: Path | None = None, goal: Path | None = None
) -> Rules:
    """For axioms that we made ourselves: their grounding is not tried in a separate process."""
    domain_text, domain_file = _read_domain(domain)
    goal_path = goal or packaged_rules("goal.lp")
    goal_text = read_text(goal_path, MAX_RULE_BYTES)
    axiom_file, goal_file = parsed(axioms, source), parsed(goal_text, str(goal_path))

    fluents, actions = _declared(domain_file, "fluent"), _declared(domain_file, "action")
    if _DONE not in goal_file.defined:
        raise InputError(f"{goal_file.source}: no rule says when a ring is done: define done(C)")
    _check_actions_are_chosen(axiom_file, actions)
    _check_vocabulary(axiom_file, fluents | actions | _SORTS, actions, fluents)
    _check_vocabulary(goal_file, fluents | _SORTS, {_DONE}, fluents | actions)
    readable = fluents | actions | _SORTS | _FROM_STEP
    _check_vocabulary(domain_file, readable, _TO_STEP, readable - _TO_STEP)

    parts = [
        axiom_file.text(axiom_file.defined - actions, "axioms_"),
        domain_file.text(domain_file.defined - _TO_STEP, "domain_"),
        goal_file.text(goal_file.defined - {_DONE}, "goal_"),
        *(f"{term} :- holds({term})." for term in _patterns(fluents)),
        *(f"occurs({term}) :- {term}." for term in _patterns(actions)),
    ]
    vocabulary = fluents | actions
    constants = (*_constants(axiom_file, vocabulary), *_constants(goal_file, vocabulary))
    replaced = tuple(str(path) for path in (domain, goal) if path)
    sources = (source, domain_file.source, goal_file.source)
    return Rules(axioms, domain_text, goal_text, "\n".join(parts), constants, replaced, sources)


def _read_domain(given: Path | None) -> tuple[str, RuleFile]:
    """A file that declares no action adds to the packaged domain."""
    packaged = packaged_rules("domain.lp")
    source, text = str(given or packaged), read_text(given or packaged, MAX_RULE_BYTES)
    if ("action", 1) not in parsed(text, source).defined:
        text += "\n" + packaged.read_text()
    return text, parsed(text, source)


def _constants(file: RuleFile, vocabulary: set[Signature]) -> Iterator[Constant]:
    for line, name in file.compared_names():
        yield Constant(name, None, f"{file.source}, line {line}")
    for term, signature, line, *_ in file.mentions:
        for position, argument in enumerate(term.arguments):
            is_name = argument.ast_type in (ASTType.SymbolicTerm, ASTType.Function)
            if is_name and signature in vocabulary | (_SORTS - file.defined):
                slot = (*signature, position) if signature in vocabulary else None
                yield Constant(str(argument), slot, f"{file.source}, line {line}")


def _declared(domain: RuleFile, kind: str) -> set[Signature]:
    signatures = set()
    for mention in domain.mentions:
        if mention.defines and mention.signature == (kind, 1):
            term = mention.term.arguments[0]
            if term.ast_type != ASTType.Function or not term.name or not term.arguments:
                raise domain.error(mention.line, f"expected {kind}(name(arguments))")
            signatures.add((term.name, len(term.arguments)))
    if not signatures:
        raise InputError(f"{domain.source}: declares no {kind}: define {kind}/1")
    return signatures


def _check_actions_are_chosen(axioms: RuleFile, actions: set[Signature]) -> None:
    for mention in axioms.mentions:
        if mention.defines and mention.signature in actions and not mention.chosen:
            cause = f"this would force the action; to permit it, write 0 {{ {mention.term} }} 1"
            raise axioms.error(mention.line, cause)


def _check_vocabulary(
    file: RuleFile, inputs: set[Signature], outputs: set[Signature], reserved: set[Signature]
) -> None:
    """clingo takes an unknown predicate to be false, which would silently disable a rule."""
    known = inputs | outputs | file.defined
    used = {mention.signature for mention in file.mentions if not mention.defines}
    for mention in file.mentions:
        signature, label = mention.signature, _label(mention.signature)
        if mention.defines and signature in reserved:
            raise file.error(mention.line, f"{label} may be tested here, but not defined")
        if signature not in known:
            hint = suggestion(label, sorted(map(_label, known)))
            raise file.error(mention.line, f"unknown predicate {label}; {hint}")
        if signature not in used | outputs | inputs:
            hint = suggestion(label, sorted(map(_label, outputs)))
            raise file.error(mention.line, f"{label} is defined but never used; {hint}")


def _label(signature: Signature) -> str:
    return f"{signature[0]}/{signature[1]}"


def _patterns(signatures: Iterable[Signature]) -> list[str]:
    return [
        f"{name}({','.join(f'X{i}' for i in range(arity))})" for name, arity in sorted(signatures)
    ]
