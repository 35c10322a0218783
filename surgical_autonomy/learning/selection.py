"""The optimisation that picks rules. Each method adds what it takes to cover an example."""

from collections.abc import Callable, Sequence

import clingo

from surgical_autonomy.learning.search import Rule, Search

OnRules = Callable[[list[Rule]], None]


class Selection:
    """`chosen` holds one solver atom for each rule; `claimed`, the `claims` true with `best`."""

    def __init__(self, rules: Sequence[Rule], max_cost: int, search: Search) -> None:
        self.control = clingo.Control(["--warn=none", "--models=0"])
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
    def require(backend: clingo.Backend, literal: int, penalty: int | None) -> None:
        """Ask for a literal that covers an example with this penalty."""
        if penalty is None:
            backend.add_rule([], [-literal])
        else:
            backend.add_minimize(1, [(-literal, penalty)])

    def improve(self, conflicts: int, on_rules: OnRules) -> bool:
        """Look briefly for good rules. Returns whether `best` is then known to be optimal."""
        return self._solve("bb,lin", str(conflicts), on_rules)

    def optimise(self, on_rules: OnRules = lambda _: None) -> None:
        """Make `best` optimal, or None if no choice of rules will do."""
        self._solve("usc,oll,disjoint,stratify", "umax", on_rules)

    def _solve(self, strategy: str, conflicts: str, on_rules: OnRules) -> bool:
        def on_model(model: clingo.Model) -> None:
            pairs = zip(self.chosen, self.rules, strict=True)
            self.best = [rule for atom, rule in pairs if model.is_true(atom)]
            self.score = model.cost[0]
            self.claimed = set(filter(model.is_true, self.claims))
            on_rules(self.best)

        self.best = None
        self.control.configuration.solver.opt_strategy = strategy  # type: ignore[union-attr]
        self.control.configuration.solve.solve_limit = conflicts  # type: ignore[union-attr]
        return self._search.run(self.control, on_model).exhausted
