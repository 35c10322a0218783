"""The rules that can be part of a best hypothesis, known only by the slots that they fire on."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from surgical_autonomy.learning.search import Rule, Search
from surgical_autonomy.learning.selection import Selection
from surgical_autonomy.learning.values import Example


def ones(mask: int) -> Iterator[int]:
    """The positions of the set bits."""
    while mask:
        position = mask.bit_length() - 1
        yield position
        mask ^= 1 << position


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
        self.helps = 0
        self._hurts = 0
        self._examples = examples
        self._slots = slots
        self._fired: list[int] = []
        self._firing = [0] * slots.count
        self._harmless = 0
        self._gains: dict[float, int] = defaultdict(int)
        self._losses: dict[float, int] = defaultdict(int)
        for index, example in examples.items():
            spoil, supply = 1 << index, sum(1 << slot for slot in slots.wanted[index])
            helps, hurts = (supply, spoil) if example.positive else (spoil, supply)
            self.helps |= helps
            self._hurts |= hurts
            self._gains[example.penalty or math.inf] |= helps
            self._losses[example.penalty or math.inf] |= spoil * example.positive

    def is_promising(self, fired: int, cost: int) -> bool:
        """Whether a rule of this cost that fires on only some of these slots could be needed."""
        return _weight(self._gains, fired) > cost and not self._is_dominated(fired, self._harmless)

    def is_useful(self, fired: int, cost: int, bound: float) -> bool:
        """Whether such a rule could be needed for a score up to `bound`, given cheaper ones."""
        loss = _weight(self._losses, fired)
        if loss == math.inf or cost + loss > bound or _weight(self._gains, fired) <= cost:
            return False
        return not self._is_dominated(fired, (1 << len(self.rules)) - 1)

    def extend(self, found: Sequence[tuple[Rule, int]], search: Search) -> None:
        """Add rules of one cost that are useful, each with the slots that it fires on."""

        def strongest_first(entry: tuple[Rule, int]) -> tuple[int, int, str]:
            rule, fired = entry
            strength = (fired & self.helps).bit_count() - (fired & self._hurts).bit_count()
            return rule.blemish, -strength, rule.text

        cheaper = (1 << len(self.rules)) - 1
        for rule, fired in sorted(found, key=strongest_first):
            search.tick()
            bit = 1 << len(self.rules)
            if not self._is_dominated(fired, (bit - 1) ^ cheaper):
                self.rules.append(rule)
                self._fired.append(fired)
                self._harmless |= 0 if fired & self._hurts else bit
                for slot in ones(fired & (self.helps | self._hurts)):
                    self._firing[slot] |= bit

    def selection(self, max_cost: int, search: Search) -> Selection:
        """The choice among these rules. Examples that no rule tells apart share their atoms."""
        selection = Selection(self.rules, max_cost, search)
        alike: dict[tuple[int, frozenset[int]], list[Example]] = defaultdict(list)
        for index, example in self._examples.items():
            suppliers = frozenset(self._firing[slot] for slot in self._slots.wanted[index])
            alike[self._firing[index], suppliers].append(example)
        with selection.control.backend() as backend:
            idle: dict[int, int] = {}
            for (spoilers, suppliers), examples in alike.items():
                search.tick()
                for rules in (spoilers, *suppliers):
                    if rules not in idle:
                        idle[rules] = backend.add_atom()
                        backend.add_rule([idle[rules]], [-selection.chosen[i] for i in ones(rules)])
                matches = backend.add_atom()
                backend.add_rule([matches], [idle[spoilers], *(-idle[each] for each in suppliers)])
                for each in examples:
                    selection.require(backend, matches if each.positive else -matches, each.penalty)
        return selection

    def _is_dominated(self, fired: int, among: int) -> bool:
        """Whether one of these rules helps wherever `fired` does, and hurts nowhere else."""
        helped, spared = fired & self.helps, self._hurts & ~fired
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


def _weight(slots_by_penalty: dict[float, int], fired: int) -> float:
    pairs = slots_by_penalty.items()
    return sum(penalty * hit.bit_count() for penalty, slots in pairs if (hit := fired & slots))
