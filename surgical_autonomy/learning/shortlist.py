"""The rules that can be part of a best hypothesis, known only by the slots that they fire on."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from surgical_autonomy.learning.bits import ones, transpose, weight
from surgical_autonomy.learning.search import Rule, Search
from surgical_autonomy.learning.selection import Selection
from surgical_autonomy.learning.values import Example


class Slots:
    """Slot `i` spoils the match of example `i`; `wanted[i]` are the slots that its match needs."""

    def __init__(self, wanted_counts: Sequence[int]) -> None:
        self.wanted: list[range] = []
        self.count = len(wanted_counts)
        for count in wanted_counts:
            self.wanted.append(range(self.count, self.count + count))
            self.count += count


class Shortlist:
    """Rules arrive in order of cost, and stay unless an earlier one does at least as well."""

    def __init__(self, examples: dict[int, Example], slots: Slots) -> None:
        self.rules: list[Rule] = []
        self._helps = 0
        self._hurts = 0
        self.examples = examples
        self._slots = slots
        self._fired: list[int] = []
        self._firing = [0] * slots.count
        self._harmless = 0
        self._gains: dict[float, int] = defaultdict(int)
        self._losses: dict[float, int] = defaultdict(int)
        for index, example in examples.items():
            spoil, supply = 1 << index, sum(1 << slot for slot in slots.wanted[index])
            helps, hurts = (supply, spoil) if example.positive else (spoil, supply)
            self._helps |= helps
            self._hurts |= hurts
            self._gains[example.penalty or math.inf] |= helps
            self._losses[example.penalty or math.inf] |= spoil * example.positive

    def is_promising(self, fired: int, cost: int) -> bool:
        """Whether a rule of this cost that fires on only some of these slots could be needed."""
        return weight(self._gains, fired) > cost and not self._is_dominated(fired, self._harmless)

    def is_useful(self, fired: int, cost: int, bound: float) -> bool:
        """Whether such a rule could be needed for a score up to `bound`, given cheaper ones."""
        loss = weight(self._losses, fired)
        if loss == math.inf or cost + loss > bound or weight(self._gains, fired) <= cost:
            return False
        return not self._is_dominated(fired, (1 << len(self.rules)) - 1)

    def extend(self, found: Sequence[tuple[Rule, int]], search: Search) -> None:
        """Add rules of one cost that are useful, each with the slots that it fires on."""

        def strongest_first(entry: tuple[Rule, int]) -> tuple[int, int, str]:
            rule, fired = entry
            strength = (fired & self._helps).bit_count() - (fired & self._hurts).bit_count()
            return rule.blemish, -strength, rule.text

        found, cheaper = sorted(found, key=strongest_first), self._fired
        self._index([fired for _, fired in found])
        kept = 0
        for index, (_, fired) in enumerate(found):
            search.tick()
            kept |= (not self._is_dominated(fired, kept)) << index
        self.rules += [found[index][0] for index in ones(kept)]
        self._index(cheaper + [found[index][1] for index in ones(kept)])
        self._harmless = sum(
            1 << i for i, fired in enumerate(self._fired) if not fired & self._hurts
        )

    def needs(self, example: int) -> tuple[int, tuple[int, ...]]:
        """The rules that spoil an example's match, and those that supply each wanted atom."""
        suppliers = {self._firing[slot] for slot in self._slots.wanted[example]}
        return self._firing[example], tuple(sorted(suppliers, key=int.bit_count))

    def selection(
        self, max_cost: int, search: Search, among: int = -1, twins: Sequence[tuple[int, int]] = ()
    ) -> Selection:
        """The choice among some rules, which never cover both examples of a pair of `twins`."""
        kept = [index for index in range(len(self.rules)) if among >> index & 1]
        selection = Selection([self.rules[index] for index in kept], max_cost, search)
        unused = {index: -atom for index, atom in zip(kept, selection.chosen, strict=True)}
        penalties = {index: example.penalty for index, example in self.examples.items()}
        with selection.control.backend() as backend:

            @cache
            def none_of(rules: int) -> int:
                return selection.conjunction(backend, [unused[index] for index in ones(rules)])

            @cache
            def matches(spoilers: int, suppliers: frozenset[int]) -> int:
                literals = [none_of(spoilers), *(-none_of(rules) for rules in suppliers)]
                return selection.conjunction(backend, literals)

            covered = {}
            for index, example in self.examples.items():
                search.tick()
                spoilers, suppliers = self.needs(index)
                atom = matches(spoilers & among, frozenset(each & among for each in suppliers))
                covered[index] = atom if example.positive else -atom
            # One twin's penalty is certain, which spares the solver from finding that out.
            for pair in twins:
                if share := min(penalties[index] or 0 for index in pair):
                    both = selection.conjunction(backend, [-covered[index] for index in pair])
                    selection.require(backend, -both, share)
                    selection.require(backend, -selection.conjunction(backend, []), share)
                    penalties.update({index: (penalties[index] or 0) - share for index in pair})
            for index, penalty in penalties.items():
                selection.require(backend, covered[index], penalty)
        return selection

    def _index(self, fired: list[int]) -> None:
        self._fired, self._firing = fired, transpose(fired, self._slots.count)

    def _is_dominated(self, fired: int, among: int) -> bool:
        """Whether one of these rules helps wherever `fired` does, and hurts nowhere else."""
        helped, spared = fired & self._helps, self._hurts & ~fired
        while among:
            # A slot on which one rule falls short rules out all others that fall short there.
            rival = self._fired[(among & -among).bit_length() - 1]
            if lacking := helped & ~rival:
                among &= self._firing[lacking.bit_length() - 1]
            elif harmed := spared & rival:
                among &= ~self._firing[harmed.bit_length() - 1]
            else:
                return True
        return False
