"""The general method: propose rules, find an example that they miss, rule that out, and repeat.

Each context is grounded with all candidates, each behind a switch. A positive example adds a copy
of that ground program to the selection, which must then find a matching answer set. A negative one
adds a copy with the guesses of an offending answer set fixed, which must then fail to match.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import clingo

from surgical_autonomy.learning import trees
from surgical_autonomy.learning.search import Grounding, Hypothesis, Rule, Search
from surgical_autonomy.learning.selection import Selection
from surgical_autonomy.learning.space import Space
from surgical_autonomy.learning.values import Example, Task, TaskError

GROWTH = 3

_SHARED_HEAD = re.compile(r"(\d+ \{(?:[a-z\d_(),; ]|\bV\d+\b)+\} \d+) :- (\w.*)", re.S)


class GeneralMethod:
    def __init__(self, task: Task, space: Space, search: Search) -> None:
        self._task, self._space, self._search = task, space, search
        self._contexts: dict[str, dict[int, Example]] = defaultdict(dict)
        for index, example in enumerate(task.examples):
            self._contexts[example.context][index] = example
        self._levels: dict[int, list[Rule]] = {}
        self._programs: dict[tuple[str, int], _SwitchedProgram] = {}

    def solve(self, examples: Sequence[int], any_will_do: bool = False) -> Hypothesis | None:
        """Tries the cheap rules first: a dearer rule is of no use once the score is as low."""
        costs = self._space.costs() | {candidate.cost for candidate in self._task.candidates}
        rules: list[Rule] = []
        best, tried = self._solve_with(rules, examples), 0
        for cost in sorted(cost for cost in costs if cost <= self._task.limits.max_penalty):
            if best and (any_will_do or cost >= best.score):
                break
            rules += self._rules(cost)
            if len(rules) > GROWTH * tried:
                best, tried = self._solve_with(rules, examples), len(rules)
        if len(rules) > tried and not (best and any_will_do):
            best = self._solve_with(rules, examples)
        return best

    def missed(self, rules: Sequence[Rule]) -> set[int]:
        missed = set()
        text = "\n".join(rule.text for rule in rules)
        for context, examples in self._contexts.items():
            program = "\n".join((self._task.background, context, text, *_matching(examples)))
            control = Grounding(program, self._search).control
            for index, example in examples.items():
                literal = _literal(control, "_matches", index)
                matched = (
                    literal and self._search.run(control, lambda _: False, [literal]).satisfiable
                )
                if bool(matched) != example.positive:
                    missed.add(index)
        return missed

    def _rules(self, cost: int) -> list[Rule]:
        if cost not in self._levels:
            self._search.stage = f"generating rules of cost {cost}"
            listed = (
                Rule(cost, 0, each.text) for each in self._task.candidates if each.cost == cost
            )
            self._levels[cost] = list(dict.fromkeys((*listed, *self._space.rules(cost))))
        return self._levels[cost]

    def _solve_with(self, rules: list[Rule], examples: Sequence[int]) -> Hypothesis | None:
        selection = Selection(tuple(rules), self._task.limits.max_penalty, self._search)
        with selection.control.backend() as backend:
            covered = {index: backend.add_atom() for index in examples}
            backend.add_rule(list(covered.values()), choice=True)
            for index, atom in covered.items():
                selection.require(backend, atom, self._task.examples[index].penalty)
        selection.claims = list(covered.values())
        copied: set[int] = set()
        while True:
            selection.optimise()
            if selection.best is None:
                return None
            self._search.stage = f"{len(rules):,} rules: no score below {selection.score}"
            missed = self.missed(selection.best)
            self._search.offer(selection.best, missed)
            wrong = [i for i in examples if i in missed and covered[i] in selection.claimed]
            if not wrong:
                return Hypothesis(selection.score, tuple(selection.best))
            # Noisy examples mostly have to be added in the end, so more come in each round.
            for index in wrong[: 1 + len(copied) // 2]:
                example = self._task.examples[index]
                program = self._program(example.context, rules)
                if example.positive:
                    program.demand_match(selection, index, covered[index])
                else:
                    negatives = {i: covered[i] for i in examples if i in program.negatives}
                    program.forbid_match(selection, index, negatives)
                if example.penalty:
                    copied.add(index)

    def _program(self, context: str, rules: list[Rule]) -> "_SwitchedProgram":
        if (context, len(rules)) not in self._programs:
            text = f"{self._task.background}\n{context}"
            program = _SwitchedProgram(text, rules, self._contexts[context], self._search)
            self._programs[context, len(rules)] = program
        return self._programs[context, len(rules)]


class _SwitchedProgram(Grounding):
    """The ground rules of one context. A weight rule also has a bound and weights."""

    def __init__(
        self, text: str, rules: list[Rule], examples: dict[int, Example], search: Search
    ) -> None:
        self._ground: list[
            tuple[bool, Sequence[int], Sequence[int], tuple[int, list[int]] | None]
        ] = []
        switches = f"#external _on(0..{len(rules) - 1}). [free]"
        super().__init__(
            "\n".join((text, switches, *_switched(rules), *_matching(examples))), search
        )
        if any(len(head) > 1 and not choice for choice, head, _, _ in self._ground):
            raise TaskError("disjunctive heads are not supported: write them as choice rules")
        self.negatives = {index for index, example in examples.items() if not example.positive}
        self._switches = [_literal(self.control, "_on", number) for number in range(len(rules))]
        self._matches = {index: _literal(self.control, "_matches", index) for index in examples}

    def rule(self, choice: bool, head: Sequence[int], body: Sequence[int]) -> None:
        super().rule(choice, head, body)
        self._ground.append((choice, head, body, None))

    def weight_rule(
        self, choice: bool, head: Sequence[int], lower_bound: int, body: Sequence[tuple[int, int]]
    ) -> None:
        literals, weights = [literal for literal, _ in body], [weight for _, weight in body]
        self._ground.append((choice, head, literals, (lower_bound, weights)))

    def demand_match(self, selection: Selection, example: int, covered: int) -> None:
        with selection.control.backend() as backend:
            copy = _Copy(backend, zip(self._switches, selection.chosen, strict=True))
            for choice, head, body, weights in self._ground:
                self._search.tick()
                literals = copy.body([copy[literal] for literal in body], weights)
                backend.add_rule([copy[atom] for atom in head], [covered, *literals], choice)
            backend.add_rule([], [covered, -copy[self._matches[example]]])

    def forbid_match(self, selection: Selection, example: int, covered: dict[int, int]) -> None:
        true = self._answer_set(selection, example)
        cycles = self._cycles
        with selection.control.backend() as backend:
            copy = _Copy(backend, zip(self._switches, selection.chosen, strict=True))
            broken, never = backend.add_atom(), backend.add_atom()
            guessed = set()
            for choice, head, body, weights in self._ground:
                self._search.tick()
                for atom in [each for each in head if each in true] if choice else head or [0]:
                    literals = [copy[literal] for literal in body]
                    for at, literal in enumerate(body if atom and cycles else ()):
                        if literal < 0 and cycles[-literal] == cycles[atom]:
                            guessed.add(-literal)
                            literals[at] = never if -literal in true else -never
                    backend.add_rule([copy[atom] if atom else broken], copy.body(literals, weights))
            for atom in guessed:
                backend.add_rule([broken], [copy[-atom if atom in true else atom]])
            for index, atom in covered.items():
                backend.add_rule([], [atom, -broken, copy[self._matches[index]]])

    def _answer_set(self, selection: Selection, example: int) -> set[int]:
        true: set[int] = set()

        def on_model(model: clingo.Model) -> bool:
            heads = {atom for _, head, _, _ in self._ground for atom in head}
            true.update(filter(model.is_true, heads))
            return False

        best = set(selection.best or ())
        pairs = zip(self._switches, selection.rules, strict=True)
        switches = [switch if rule in best else -switch for switch, rule in pairs]
        self._search.run(self.control, on_model, [self._matches[example], *switches])
        return true

    @cached_property
    def _cycles(self) -> list[int]:
        """Each atom's strongly connected component; empty if no head depends on a negation."""
        edges = [(h, b) for _, head, body, _ in self._ground for h in head for b in body]
        matches = set(self._matches.values())
        if all(literal > 0 or atom in matches for atom, literal in edges):
            return []
        from scipy.sparse import coo_array, csgraph

        heads, bodies = [atom for atom, _ in edges], [abs(literal) for _, literal in edges]
        size = max(*heads, *bodies) + 1
        graph = coo_array(([True] * len(edges), (heads, bodies)), shape=(size, size))
        return list(csgraph.connected_components(graph, connection="strong")[1].tolist())


class _Copy(dict[int, int]):
    """Gives each literal of a ground program a fresh one in the selection."""

    def __init__(self, backend: clingo.Backend, shared: Iterable[tuple[int, int]]) -> None:
        super().__init__(shared)
        self._backend = backend

    def __missing__(self, literal: int) -> int:
        self[literal] = -self[-literal] if literal < 0 else self._backend.add_atom()
        return self[literal]

    def body(self, literals: list[int], weights: tuple[int, list[int]] | None) -> list[int]:
        if weights is None:
            return literals
        reached = self._backend.add_atom()
        weighted = list(zip(literals, weights[1], strict=True))
        self._backend.add_weight_rule([reached], weights[0], weighted)
        return [reached]


def _switched(rules: list[Rule]) -> Iterator[str]:
    """Each rule behind its switch. Rules share a choice head, which grounds to many rules."""
    heads: dict[str, str] = {}
    for number, (_, _, text) in enumerate(rules):
        if found := _SHARED_HEAD.fullmatch(text):
            names = sorted(set(re.findall(r"\bV\d+\b", found[1])))
            fires = heads.setdefault(found[1], f"_fires({','.join([str(len(heads)), *names])})")
            yield f"{fires} :- _on({number}); {found[2]}"
        elif '"' not in text and re.search(r":-\s*[^\s.]", text):
            yield f"{text[:-1]}; _on({number})."
        else:
            (tree,) = trees.parse(text)
            yield f"{tree.head} :- {'; '.join([f'_on({number})', *map(str, tree.body)])}."
    yield from (f"{head} :- {fires}." for head, fires in heads.items())


def _matching(examples: dict[int, Example]) -> Iterator[str]:
    for index, example in examples.items():
        literals = ["#true", *example.inclusions, *(f"not {atom}" for atom in example.exclusions)]
        yield f"_matches({index}) :- {', '.join(literals)}."


def _literal(control: clingo.Control, name: str, number: int) -> int:
    """The solver's literal for an atom, or 0 if nothing can make it true."""
    found = control.symbolic_atoms[clingo.Function(name, [clingo.Number(number)])]
    return found.literal if found else 0
