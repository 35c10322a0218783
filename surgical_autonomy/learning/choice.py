"""Chooses rules from a shortlist: by the solver alone if that is quick, else after narrowing."""

import math
from typing import NamedTuple

from surgical_autonomy.learning.narrowing import Narrowing
from surgical_autonomy.learning.search import Rule, Search
from surgical_autonomy.learning.selection import OnRules, Selection
from surgical_autonomy.learning.shortlist import Shortlist

BRIEF_CONFLICTS = 500


class Choice(NamedTuple):
    """The score is infinite if no rules are known that will do."""

    score: float
    rules: list[Rule]
    proven: bool


def choose_briefly(
    shortlist: Shortlist, max_cost: int, search: Search, offer: OnRules, known: Choice | None = None
) -> Choice:
    """A good choice that is no worse than the `known` one, with little effort spent on a proof."""
    # What was too hard to prove with fewer rules will be too hard with these.
    if known is None or known.proven or known.score == math.inf:
        selection = shortlist.selection(max_cost, search)
        if selection.optimise(offer, BRIEF_CONFLICTS):
            return _optimum(selection)
    narrowing = Narrowing(shortlist, max_cost, search)
    starts = [[], known.rules] if known and known.rules else [[]]
    score, rules = min(map(narrowing.climb, starts))
    offer(rules)
    return Choice(score, rules, proven=False)


def choose_best(
    shortlist: Shortlist, max_cost: int, search: Search, offer: OnRules, known: Choice
) -> Choice:
    among, twins = -1, []
    if known.score < math.inf:
        narrowing = Narrowing(shortlist, max_cost, search)
        among = narrowing.survivors(known.rules, known.score)
        twins = narrowing.twins(known.rules, among)
    selection = shortlist.selection(max_cost, search, among, twins)
    selection.optimise(offer)
    return _optimum(selection)


def _optimum(selection: Selection) -> Choice:
    if selection.best is None:
        return Choice(math.inf, [], proven=True)
    return Choice(selection.score, selection.best, proven=True)
