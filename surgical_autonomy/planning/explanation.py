"""Why the rules forbid an action in a state.

The action is taken as done, and each constraint reports that it is broken instead of failing.
"""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import clingo
from clingo import ast
from clingo.ast import AST, ASTType

from surgical_autonomy.planning.origins import Origin
from surgical_autonomy.planning.rules import Rules, packaged_rules, parsed
from surgical_autonomy.planning.solver import MAX_CONFLICTS, board_facts
from surgical_autonomy.planning.syntax import RuleFile
from surgical_autonomy.planning.wording import bind, in_words, is_atom, variables_of
from surgical_autonomy.task.atoms import Atom, Fluents
from surgical_autonomy.task.board import Board

_SWITCHES = {("given", 1), ("chosen", 1), ("sequential", 0)}
_CHOICE_HEADS = (ASTType.Aggregate, ASTType.HeadAggregate)
_REPORTS = "#show broken/2. #show permitted/0. #minimize { 1,I : broken(I,_) }."


@dataclass(frozen=True)
class Cause:
    kind: Literal["precondition", "constraint", "domain"]
    words: str
    origin: Origin | None

    def __str__(self) -> str:
        if self.origin is None or self.kind == "domain":
            return self.words
        sources = filter(None, (f"axiom {self.origin.rule.rstrip('.')}", self.origin.lesson()))
        return f"{self.words} [{', '.join(sources)}]"


@dataclass(frozen=True)
class _Rule:
    file: RuleFile
    written: AST
    conditions: Sequence[AST]
    permits: AST | None = None

    @property
    def variables(self) -> list[str]:
        atoms = filter(is_atom, self.conditions)
        return sorted({name for literal in atoms for name in variables_of(literal)})


class Explainer:
    def __init__(self, board: Board, rules: Rules, actions: frozenset[Atom]) -> None:
        self._actions = {(action.name, len(action.args)) for action in actions}
        self._constraints: list[_Rule] = []
        self._permits: list[_Rule] = []
        self._program = [board_facts(board), _REPORTS]
        files = rules.files()
        self._axioms = files[0]
        # The program has a line for each rule of these files, and then the lines that link them.
        lines = iter(filter(None, rules.program.split("\n")))
        for file in files:
            for rule, line in zip(file.rules, lines, strict=False):
                self._add(file, rule, line)
        # A choice among those is how unrestricted rules permit every action.
        self._program += ("permitted." if line.startswith("{") else line for line in lines)
        step = parsed(packaged_rules("step.lp").read_text(), str(packaged_rules("step.lp")))
        for rule in step.rules:
            self._add(step, rule, str(rule))
        self._helpers = _simple_helpers(self._axioms)

    def causes(self, state: Fluents, action: Atom) -> list[Cause]:
        """For an action that is known to be forbidden. Never empty."""
        reports = self._solve(state, action)
        if reports is None:
            return [Cause("domain", "the rules contradict each other here", None)]
        permitted = any(report.name == "permitted" for report in reports)
        causes = [] if permitted else self._unmet(action)
        broken = [report.arguments for report in sorted(reports) if report.name == "broken"]
        for number, ways in itertools.groupby(broken, lambda report: report[0].number):
            causes.append(self._broken(self._constraints[number], next(ways)[1].arguments, action))
        return causes or [Cause("domain", "a choice rule's bounds rule it out", None)]

    def _add(self, file: RuleFile, written: AST, line: str) -> None:
        if line.startswith("#false"):
            rule = _Rule(file, written, list(_with_named_variables(_parse(line)).body))
            head = f"broken({len(self._constraints)},values({','.join(rule.variables)}))"
            self._constraints.append(rule)
            self._define(head, rule.conditions)
        elif "{" in line and (choices := list(_choices(_parse(line)))):
            signatures = [(term.name, len(term.arguments)) for term, _ in choices]
            if (self._actions | _SWITCHES).isdisjoint(signatures):
                self._program.append(line)
                return
            for (term, conditions), signature in zip(choices, signatures, strict=True):
                if signature in self._actions:
                    self._permits.append(_Rule(file, written, conditions, term))
                    self._define("permitted", [term, *conditions])
                elif signature not in _SWITCHES:
                    self._define(f"{{ {term} }}", conditions)
        else:
            self._program.append(line)

    def _define(self, head: str, conditions: Sequence[AST]) -> None:
        self._program.append(f"{head} :- {'; '.join(map(str, conditions))}.")

    def _solve(self, state: Fluents, action: Atom) -> list[clingo.Symbol] | None:
        """The reports of the answer set that breaks the fewest constraints."""
        facts = [f"{action}. chosen({action}).", *(f"given({fluent})." for fluent in state)]
        control = clingo.Control(["--warn=none", f"--solve-limit={MAX_CONFLICTS}"])
        control.add("\n".join([*facts, *self._program]))
        control.ground([("base", [])])
        with control.solve(yield_=True) as handle:
            answers = [list(model.symbols(shown=True)) for model in handle]
        return answers[-1] if answers else None

    def _unmet(self, action: Atom) -> list[Cause]:
        causes: list[Cause] = []
        for rule in self._permits:
            term = rule.permits
            if term and (term.name, len(term.arguments)) == (action.name, len(action.args)):
                values = bind(term, action.args)
                if values is not None:
                    need = in_words(rule.conditions, values, self._helpers)
                    words = f"{'or' if causes else 'it is permitted only'} if {need}"
                    causes.append(Cause("precondition", words, Origin.of(rule.written, rule.file)))
        return causes or [Cause("precondition", "no axiom permits it", None)]

    def _broken(self, rule: _Rule, found: Sequence[clingo.Symbol], action: Atom) -> Cause:
        origin = Origin.of(rule.written, rule.file)
        values = dict(zip(rule.variables, map(str, found), strict=True))
        others = [each for each in rule.conditions if not str(each).startswith(f"{action.name}(")]
        words = in_words(others, values, self._helpers) or "it is always forbidden"
        if rule.file is self._axioms:
            return Cause("constraint", words, origin)
        remark = origin.remark.partition(". ")[0].rstrip(".")
        words = f"the domain says: {remark[0].lower()}{remark[1:]}" if remark else words
        return Cause("domain", words, origin)


def _parse(line: str) -> AST:
    statements: list[AST] = []
    ast.parse_string(line, statements.append)
    return statements[-1]


def _with_named_variables(rule: AST) -> AST:
    """So that a report can say which ring or peg it was."""
    numbers = itertools.count()
    for literal in filter(is_atom, rule.body):
        for term in literal.atom.symbol.arguments if literal.sign == ast.Sign.NoSign else ():
            if term.ast_type == ASTType.Variable and term.name == "_":
                term.name = f"__Any{next(numbers)}"
    return rule


def _choices(rule: AST) -> Iterator[tuple[AST, list[AST]]]:
    """Each atom that a rule lets clingo choose, with its conditions."""
    head = rule.head
    for element in head.elements if head.ast_type in _CHOICE_HEADS else ():
        choice = element.condition if head.ast_type == ASTType.HeadAggregate else element
        if is_atom(choice.literal) and choice.literal.sign == ast.Sign.NoSign:
            yield choice.literal.atom.symbol, [*choice.condition, *rule.body]


def _simple_helpers(axioms: RuleFile) -> dict[str, AST]:
    """The predicates that are another name for one condition."""
    definitions = Counter(each.signature for each in axioms.mentions if each.defines)
    helpers = {}
    for rule in axioms.rules:
        if is_atom(rule.head) and len(rule.body) == 1 and is_atom(rule.body[0]):
            term = rule.head.atom.symbol
            is_only = definitions[term.name, len(term.arguments)] == 1
            if is_only and rule.body[0].sign == ast.Sign.NoSign:
                helpers[f"axioms_{term.name}/{len(term.arguments)}"] = rule
    return helpers
