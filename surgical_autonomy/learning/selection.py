"""The optimisation that picks rules. Each method adds what it takes to cover an example."""

from collections.abc import Callable, Sequence

import clingo

from surgical_autonomy.learning.search import Rule, Search

OnRules = Callable[[list[Rule]], None]


class Selection:
    """`chosen` holds one solver atom for each rule; `claimed`, the `claims` true with `best`."""

    def __init__(self, rules: Sequence[Rule], max_cost: int, search: Search) -> None:
        self.control = clingo.Control(
            ["--warn=none", "--models=0", "--opt-strategy=usc,oll,disjoint,stratify"]
        )
        self.rules = rules
        self.best: list[Rule] | None = None
        self.score = 0
        self.claims: list[int] = []
        self.claimed: set[int] = set()
        self._search = search
        with self.control.backend() as backend:
            self.chosen = [backend.add_atom() for _ in rules]
            pairs = list(zip(self.chosen, rules, strict=True))
            costs = [(atom, rule.cost) for atom, rule in pairs]
            backend.add_rule(self.chosen, choice=True)
            backend.add_weight_rule([], max_cost + 1, costs)
            backend.add_minimize(1, costs)
            backend.add_minimize(0, [(atom, rule.blemish) for atom, rule in pairs])

    @staticmethod
    def conjunction(backend: clingo.Backend, literals: list[int]) -> int:
        atom = backend.add_atom()
        backend.add_rule([atom], literals)
        return atom

    @staticmethod
    def require(backend: clingo.Backend, literal: int, penalty: int | None) -> None:
        """Ask for a literal that covers an example with this penalty."""
        if penalty is None:
            backend.add_rule([], [-literal])
        else:
            backend.add_minimize(1, [(-literal, penalty)])

    def optimise(self, on_rules: OnRules = lambda _: None, conflicts: int | None = None) -> bool:
        """Make `best` optimal, or None if no rules will do. False if it took more conflicts."""

        def on_model(model: clingo.Model) -> None:
            pairs = zip(self.chosen, self.rules, strict=True)
            self.best = [rule for atom, rule in pairs if model.is_true(atom)]
            self.score = model.cost[0]
            self.claimed = set(filter(model.is_true, self.claims))
            on_rules(self.best)

        self.best = None
        limit = str(conflicts or "umax")
        self.control.configuration.solve.solve_limit = limit  # type: ignore[union-attr]
        return self._search.run(self.control, on_model).exhausted
