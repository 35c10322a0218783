"""The rules that mode declarations allow, as a tree that adds one body literal at a time.

Literals come in one fixed order, with those that bind variables first, and variables are numbered
as they appear. That reaches every rule, and few of them twice.
"""

import math
import random
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import islice, product
from typing import NamedTuple, TypeVar

from surgical_autonomy.learning import syntax
from surgical_autonomy.learning.bias import Bias, Head
from surgical_autonomy.learning.checks import PLACEHOLDER, check_statements
from surgical_autonomy.learning.search import Rule, Search
from surgical_autonomy.learning.syntax import Literal
from surgical_autonomy.learning.values import Mode, Task, TaskError

MAX_LITERALS = 200_000
MAX_RULE_LENGTH = 50
SIZE_PROBES = 60

_T = TypeVar("_T")


class Form(NamedTuple):
    """A mode with its constants filled in and a sign. `mode` is its index in the task."""

    shape: str
    types: tuple[str, ...]
    negated: bool
    binds: bool
    mode: int


class Node(NamedTuple):
    """A rule's variables, with a bit in `bound` for each safe one, and its last literal's place."""

    types: tuple[str, ...]
    bound: int
    safe: bool
    last: tuple[int, tuple[int, ...]] = (-1, ())
    mode: int = -1


Step = tuple[Literal, Node]
# The nodes that a rule has passed through, from the root.
Path = tuple[Node, ...]
_Placement = tuple[Literal, tuple[str, ...], int]


class Space:
    def __init__(self, task: Task, search: Search) -> None:
        self.bias = Bias(task.bias, search)
        self._task, self._limits, self._search = task, task.limits, search
        self._placements: dict[tuple[Form, tuple[str, ...]], list[_Placement]] = {}
        self._steps: dict[tuple[tuple[str, ...], int, bool], list[Step]] = {}
        learned = {_name(mode.template) for mode in task.modes if mode.kind != "modeb"}
        self.forms = sorted(
            self._forms("modeb"),
            key=lambda form: (
                not form.binds,
                _name(form.shape) not in learned,
                not self.bias.watches(form.shape, form.negated),
            ),
        )
        watched = (i for i, f in enumerate(self.forms) if self.bias.watches(f.shape, f.negated))
        self._last_watched = max(watched, default=-1)
        self.heads = [
            head
            for head in _limited(self._heads(), "heads")
            if self.longest_body(head) >= 0 and self.bias.may_accept(head, self.pool, None)
        ]

    def longest_body(self, head: Head) -> int:
        limits = self._limits
        room = min(limits.max_rule_length, MAX_RULE_LENGTH) - len(head.atoms)
        return min(limits.max_body, room, limits.max_penalty - head.cost)

    def costs(self) -> set[int]:
        """Every cost that a generated rule may have."""
        sizes = ((head, range(self.longest_body(head) + 1)) for head in self.heads)
        return {head.cost + length for head, lengths in sizes for length in lengths} - {0}

    def heads_at(self, cost: int) -> list[Head]:
        return [head for head in self.heads if 0 <= cost - head.cost <= self.longest_body(head)]

    @cached_property
    def pool(self) -> list[Literal]:
        """Every body literal over every variable, whatever their types."""
        numbers = range(self._limits.max_variables)
        literals = (
            Literal(form.shape, variables, form.negated)
            for form in self.forms
            for variables in product(numbers, repeat=len(form.types))
        )
        return _limited(literals, "literals")

    @staticmethod
    def root(head: Head) -> Path:
        return (Node(head.types, 0, not head.types),)

    def steps(self, path: Path, closing: bool) -> list[Step]:
        """The literals that can come next. A `closing` one has to leave the rule safe."""
        key = (path[-1].types, path[-1].bound, closing)
        if key not in self._steps:
            steps = _limited(self._extend(path[-1], self.forms), "literals")
            self._steps[key] = [step for step in steps if not closing or step[1].safe]
        return self._following(path, self._steps[key])

    def is_hopeless(self, head: Head, body: Sequence[Literal], node: Node) -> bool:
        """Whether the bias rejects this rule and all that grow from it."""
        return node.last[0] > self._last_watched and not self.bias.accepts(head, body)

    def allows(self, head: Head, body: Sequence[Literal]) -> bool:
        """Whether a safe rule from the tree is a candidate."""
        if len({literal[:2] for literal in body}) < len(body):
            return False
        idle = len(head.atoms) == 1 and head.bounds != (0, 0) and head.atoms[0] in body
        return not idle and self.bias.accepts(head, body)

    def rules(self, cost: int) -> Iterator[Rule]:
        """All generated rules of one cost."""

        def grow(head: Head, body: tuple[Literal, ...], path: Path, left: int) -> Iterator[Rule]:
            self._search.tick()
            if left == 0:
                if path[-1].safe and self.allows(head, body):
                    yield make_rule(head, body)
            elif not self.is_hopeless(head, body, path[-1]):
                for literal, child in self.steps(path, left == 1):
                    yield from grow(head, (*body, literal), (*path, child), left - 1)

        for head in self.heads_at(cost):
            yield from grow(head, (), self.root(head), cost - head.cost)

    def size(self) -> int:
        """About how many rules there are before the bias, by Knuth's random descents."""
        chance, total = random.Random(0), 0
        for _ in range(SIZE_PROBES if self.heads else 0):
            head = chance.choice(self.heads)
            path, weight = self.root(head), len(self.heads)
            for _ in range(self.longest_body(head)):
                if not (steps := self.steps(path, False)):
                    break
                total += weight * sum(child.safe for _, child in steps)
                # Early literals leave the most to follow, so they are tried more often.
                odds = range(len(steps), 0, -1)
                (index,) = chance.choices(range(len(steps)), odds)
                path, weight = (*path, steps[index][1]), weight * sum(odds) // odds[index]
        return total // SIZE_PROBES

    def _forms(self, kind: str) -> list[Form]:
        forms = (
            form
            for index, mode in enumerate(self._task.modes)
            if mode.kind == kind and mode.recall != 0
            for form in _forms(mode, index, self._task.constants)
        )
        return _limited(forms, "literals")

    def _heads(self) -> Iterator[Head]:
        limits = self._limits
        if limits.constraints and self.forms:
            yield Head()
        for atom, node in self._extend(Node((), 0, True), self._forms("modeh")):
            yield Head((atom,), node.types, None, 1)
        forms = self._forms("modeha") if limits.choice_rules else []
        level: list[tuple[tuple[Literal, ...], Path]] = [((), self.root(Head()))]
        for size in range(1, min(limits.max_head, limits.max_rule_length, MAX_RULE_LENGTH) + 1):
            grown = (
                ((*atoms, atom), (*path, child))
                for atoms, path in level
                for atom, child in self._following(path, list(self._extend(path[-1], forms)))
                if atom not in atoms and (limits.multiple_head_variables or len(child.types) < 2)
            )
            level = _limited(grown, "heads")
            for (atoms, path), high in product(level * (size >= limits.min_head), range(size + 1)):
                for low in range(high + 1):
                    cost = size * sum(math.comb(size, true) for true in range(low, high + 1))
                    yield Head(atoms, path[-1].types, (low, high), cost)

    def _extend(self, node: Node, forms: list[Form]) -> Iterator[Step]:
        """In order, the literals that fit the variables of a node."""
        self._search.tick()
        for rank, form in enumerate(forms):
            if form.binds or node.safe:
                for literal, types, bits in self._place(form, node.types):
                    bound = node.bound | bits
                    safe = bound == (1 << len(types)) - 1
                    yield literal, Node(types, bound, safe, (rank, literal.variables), form.mode)

    def _following(self, path: Path, steps: list[Step]) -> list[Step]:
        """Those steps that come later in the order, and whose recall is not used up."""
        later = steps[bisect_right(steps, path[-1].last, key=lambda step: step[1].last) :]
        used = [node.mode for node in path[1:]]
        spent = {mode for mode in used if used.count(mode) == self._task.modes[mode].recall}
        return [step for step in later if step[1].mode not in spent] if spent else later

    def _place(self, form: Form, known: tuple[str, ...]) -> list[_Placement]:
        """The ways to put known and new variables into the holes of a form."""
        if (form, known) not in self._placements:
            ways: list[tuple[tuple[int, ...], tuple[str, ...]]] = [((), known)]
            most = self._limits.max_variables if form.binds else 0
            for kind in form.types:
                grown = (
                    ((*variables, number), types if number < len(types) else (*types, kind))
                    for variables, types in ways
                    for number, other in enumerate((*types, kind)[: max(most, len(types))])
                    if other == kind
                )
                ways = _limited(grown, "literals")
            self._placements[form, known] = [
                (Literal(form.shape, variables, form.negated), types, _bits(variables))
                for variables, types in ways
                if _obeys_flags(form, self._task.modes[form.mode].flags, variables)
            ]
        return self._placements[form, known]


def make_rule(head: Head, body: Sequence[Literal]) -> Rule:
    text = "; ".join(atom.text() for atom in head.atoms)
    if head.bounds:
        text = f"{head.bounds[0]} {{ {text} }} {head.bounds[1]}"
    if body:
        text = f"{text} :- {', '.join(literal.text() for literal in body)}".lstrip()
    return Rule(head.cost + len(body), blemish(head.atoms, body), text + ".")


def blemish(head: Sequence[Literal], body: Sequence[Literal]) -> int:
    """Counts what makes a rule look accidental: unconnected parts, and then negation."""
    parts: list[int] = []
    for literal in (*head, *body):
        if joined := _bits(literal.variables):
            apart = [part for part in parts if not part & joined]
            parts = [*apart, joined | (sum(parts) - sum(apart))]
    return 2 * len(parts[1:]) + sum(literal.negated for literal in body)


@cache
def _bits(variables: tuple[int, ...]) -> int:
    return sum({1 << number for number in variables})


def _name(template: str) -> str:
    return template.partition("(")[0].strip()


def _limited(items: Iterator[_T], what: str) -> list[_T]:
    kept = list(islice(items, MAX_LITERALS + 1))
    if len(kept) > MAX_LITERALS:
        raise TaskError(
            f"the modes give more than the limit of {MAX_LITERALS:,} {what}; "
            "lower #maxv or #maxhl, or declare fewer constants"
        )
    return kept


def _obeys_flags(form: Form, flags: tuple[str, ...], variables: tuple[int, ...]) -> bool:
    if len(variables) != 2:
        return True
    first, second = variables
    unordered = syntax.comparison(form.shape) in [("{}", sign, "{}") for sign in ("!=", "=", "==")]
    if first == second:
        return not unordered and "anti_reflexive" not in flags
    return (
        first < second or form.types[0] != form.types[1] or not (unordered or "symmetric" in flags)
    )


def _forms(mode: Mode, index: int, constants: Sequence[tuple[str, str]]) -> Iterator[Form]:
    pieces: list[list[str]] = []
    types, end = [], 0
    for found in PLACEHOLDER.finditer(mode.template):
        if found[1]:
            pieces.append([syntax.escaped(mode.template[end : found.start()])])
            values = [syntax.escaped(value) for kind, value in constants if kind == found[2]]
            if found[1] == "const" and not values:
                raise TaskError(f"#{mode.kind}({mode.template}): no #constant has type {found[2]}")
            pieces.append(values if found[1] == "const" else ["{}"])
            types += [found[2]] * (found[1] == "var")
            end = found.end()
    signs = [False]
    if mode.kind == "modeb":
        unwanted = {False: "negative", True: "positive"}
        signs = [negated for negated, flag in unwanted.items() if flag not in mode.flags]
    for parts in product(*pieces, [syntax.escaped(mode.template[end:])]):
        shape = "".join(parts).strip()
        if '"' not in shape and not syntax.comparison(shape):
            shape = "".join(shape.split())
        binds = mode.kind != "modeb" or _binds(shape, len(types))
        for negated in signs:
            yield Form(shape, tuple(types), negated, binds and not negated, index)


def _binds(shape: str, holes: int) -> bool:
    """Whether clingo can read the variables off the atom, as in `p(X+1)` but not in `p(X*Y)`."""
    if syntax.comparison(shape) or syntax.is_plain(shape):
        return not syntax.comparison(shape)
    try:
        check_statements([(f":- {Literal(shape, tuple(range(holes))).text()}.", "mode")])
    except TaskError:
        return False
    return True
