"""Makes a hard choice of rules easy: finds a good hypothesis, then drops rules that cannot beat it.

The lower bound comes from cores. A positive and a negative example cannot both be covered unless a
rule tells them apart, so one of their penalties or that rule's cost has to be paid. Each core takes
an equal share from all that it may cost, and what a rule has left adds to the bound if it is used.
"""

import math
import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from itertools import zip_longest
from operator import or_

from surgical_autonomy.learning.bits import ones, transpose, weight
from surgical_autonomy.learning.search import Rule, Search
from surgical_autonomy.learning.shortlist import Shortlist

IDLE_ROUNDS = 4
SCARCE_STRAIN = 30
FEW_RULES = 8
EXAMPLES_PER_RULE = 15

_MANDATORY = 1e15
# A core's strain, its examples, and its rules.
_Core = tuple[int, tuple[int, ...], int]


@dataclass
class _Packing:
    """A lower bound on the score, and what remains of each cost and penalty."""

    costs: list[float]
    penalties: list[float]
    bound: float = 0
    spent: int = 0
    scarce: int = 0

    def strain(self, rules: int) -> int:
        """How much a core with these rules stands in the way of later ones."""
        return rules.bit_count() + SCARCE_STRAIN * (rules & self.scarce).bit_count()

    def add(self, core: _Core) -> None:
        examples, rules = core[1], ones(core[2])
        share = min([self.penalties[i] for i in examples] + [self.costs[rule] for rule in rules])
        self.bound += share
        for index in examples:
            self.penalties[index] -= share
        for rule in rules:
            self.costs[rule] -= share
            self.spent |= (self.costs[rule] == 0) << rule
            self.scarce |= (self.costs[rule] <= 2) << rule


class Narrowing:
    """Rules go by their index in the shortlist, and sets of rules or of examples are bit masks."""

    def __init__(self, shortlist: Shortlist, max_cost: int, search: Search) -> None:
        self._rules, self._max_cost, self._search = shortlist.rules, max_cost, search
        self._examples = examples = list(shortlist.examples.values())
        self._indices = list(shortlist.examples)
        self._needs = [shortlist.needs(index) for index in shortlist.examples]
        self._penalties = [example.penalty or _MANDATORY for example in examples]
        self._positive = sum(1 << i for i, example in enumerate(examples) if example.positive)
        self._by_penalty = _grouped(self._penalties)
        # An effect has one bit for each example in each layer: spoilt, first atom supplied, ...
        layers = list(zip_longest(*(suppliers for _, suppliers in self._needs)))
        self._layers = [
            sum(1 << i for i, rules in enumerate(each) if rules is not None) for each in layers
        ]
        columns = [spoilers for spoilers, _ in self._needs]
        columns += [rules or 0 for layer in layers for rules in layer]
        self._effects = transpose(columns, len(self._rules))

    def climb(self, start: list[Rule]) -> tuple[float, list[Rule]]:
        """Add, drop or swap one rule at a time while that lowers the score."""
        chosen = {self._rules.index(rule) for rule in start}
        best = self._cost(chosen) + weight(self._by_penalty, self._missed(self._effect(chosen)))
        while True:
            before = chosen
            for kept in (before, *(before - {rule} for rule in sorted(before))):
                self._search.tick()
                cost, effect = self._cost(kept), self._effect(kept)
                if (score := cost + weight(self._by_penalty, self._missed(effect))) < best:
                    best, chosen = score, kept
                for added, rule in enumerate(self._rules):
                    missed = self._missed(effect | self._effects[added])
                    score = cost + rule.cost + weight(self._by_penalty, missed)
                    if score < best and cost + rule.cost <= self._max_cost:
                        best, chosen = score, kept | {added}
            if chosen is before:
                rules = [self._rules[rule] for rule in sorted(chosen)]
                return (best if best < _MANDATORY else math.inf), rules

    def survivors(self, best: list[Rule], score: float) -> int:
        """The rules that can be in a hypothesis that scores no more than `best` does."""
        chosen = set(map(self._rules.index, best))
        missed = self._missed(self._effect(chosen))
        needing = {
            rule: ones(self._missed(self._effect(chosen - {rule})) & ~missed)
            for rule in sorted(chosen)
        }
        live, idle_rounds, chance = (1 << len(self._rules)) - 1, 0, random.Random(0)
        while idle_rounds < IDLE_ROUNDS and live.bit_count() > FEW_RULES:
            before = live.bit_count()
            packing = self._pack(missed, needing, live, chance)
            by_penalty = _grouped(packing.penalties)
            spoilable = self._effect(ones(live))
            for rule in ones(live):
                effect = self._effects[rule]
                lost = (
                    effect & self._positive | self._supplied(effect) & ~self._positive & ~spoilable
                )
                if packing.bound + packing.costs[rule] + weight(by_penalty, lost) > score:
                    live ^= 1 << rule
            idle_rounds = idle_rounds + 1 if live.bit_count() > 0.95 * before else 0
        return live

    def twins(self, best: list[Rule], live: int) -> list[tuple[int, int]]:
        """Pairs of examples, by their index in the task, that no live rule tells apart."""
        missed = self._missed(self._effect(map(self._rules.index, best)))
        packing = _Packing([0] * len(self._rules), list(self._penalties), spent=live)
        partners, pairs = self._partners(missed), []
        for index in ones(missed):
            if (core := self._core(index, partners, live, packing)) and len(core[1]) == 2:
                packing.add(core)
                pairs.append((self._indices[core[1][0]], self._indices[core[1][1]]))
        return pairs

    def _partners(self, missed: int) -> list[list[int]]:
        """The covered examples that pair with a negative example, and with a positive one."""
        covered = missed ^ (1 << len(self._examples)) - 1
        return [ones(covered & side) for side in (self._positive, ~self._positive)]

    def _pack(
        self, missed: int, needing: dict[int, list[int]], live: int, chance: random.Random
    ) -> _Packing:
        """Seek cores for what the best hypothesis pays: missed examples, and its own rules."""
        packing = _Packing([rule.cost for rule in self._rules], list(self._penalties))
        partners = self._partners(missed)
        for side in partners:
            chance.shuffle(side)

        def pay(index: int, remaining: list[float], seeds: list[int]) -> None:
            while remaining[index]:
                cores = [self._core(seed, partners, live, packing) for seed in seeds]
                if not any(cores):
                    return
                for core in sorted(filter(None, cores)):
                    packing.add(core)

        debts = [(index, packing.penalties, [index]) for index in ones(missed)]
        chance.shuffle(debts)
        for rule, examples in needing.items():
            seeds = chance.sample(examples, min(len(examples), EXAMPLES_PER_RULE))
            debts.insert(chance.choice([0, len(debts)]), (rule, packing.costs, seeds))
        for debt in debts:
            pay(*debt)
        return packing

    def _core(
        self, index: int, partners: list[list[int]], live: int, packing: _Packing
    ) -> _Core | None:
        """The lightest core with this example in which nothing is spent."""
        self._search.tick()
        if not packing.penalties[index]:
            return None
        positive = self._examples[index].positive
        spoilers, suppliers = self._needs[index]
        alone = suppliers if positive else () if suppliers else (spoilers,)
        cores: list[_Core] = [
            (packing.strain(rules & live), (index,), rules & live)
            for rules in alone
            if not rules & packing.spent
        ]
        for other in partners[positive]:
            pair = (index, other) if positive else (other, index)
            apart = self._telling_apart(*pair) if packing.penalties[other] else None
            if apart is not None and not (apart := apart & live) & packing.spent:
                cores.append((packing.strain(apart), pair, apart))
                if not apart:
                    break
        return min(cores, default=None)

    def _telling_apart(self, positive: int, negative: int) -> int | None:
        """Rules of which one is needed to cover both examples, or None if none need be."""
        (spoilers, suppliers), (apart, unwanted) = self._needs[positive], self._needs[negative]
        if unwanted and not suppliers:
            return None
        apart &= ~spoilers
        for rules in unwanted:
            apart |= suppliers[0] & ~rules
        return apart

    def _cost(self, rules: Iterable[int]) -> int:
        return sum(self._rules[rule].cost for rule in rules)

    def _effect(self, rules: Iterable[int]) -> int:
        return reduce(or_, (self._effects[rule] for rule in rules), 0)

    def _supplied(self, effect: int) -> int:
        supplied = (1 << len(self._examples)) - 1
        for wanting in self._layers:
            effect >>= len(self._examples)
            supplied &= effect | ~wanting
        return supplied

    def _missed(self, effect: int) -> int:
        return (self._supplied(effect) & ~effect) ^ self._positive


def _grouped(penalties: list[float]) -> dict[float, int]:
    groups: dict[float, int] = defaultdict(int)
    for index, penalty in enumerate(penalties):
        groups[penalty] |= 1 << index
    return groups
