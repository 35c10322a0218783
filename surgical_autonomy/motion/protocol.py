"""DiPietro and Hager's test of retrieval: each subject's segments against every other subject."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.motion.errors import MotionError
from surgical_autonomy.motion.files import Floats, Integers

_THRESHOLDS = 200
_QUERIES_FOR_THRESHOLDS = 32
METRICS = ("precision", "recall", "f1", "ap")

QueryT = TypeVar("QueryT")


@dataclass(frozen=True)
class Test(Generic[QueryT]):
    """One activity's test. `subjects` and `relevant` describe the labelled frames."""

    subjects: Integers
    relevant: NDArray[np.bool_]
    queries: Sequence[tuple[int, QueryT]]
    """Each with the subject that it came from."""

    @property
    def people(self) -> Integers:
        """The subjects who do the activity."""
        return np.intersect1d(self.subjects[self.relevant], [who for who, _ in self.queries])

    @property
    def is_possible(self) -> bool:
        return len(self.people) >= 3


def judge(test: Test[QueryT], score: Callable[[QueryT], Floats]) -> dict[str, float]:
    """Each metric's mean over target subjects, and its standard deviation as `NAME_std`.

    Metrics are averaged over queries, then sources, then targets. A target's threshold is the
    one with the best F1 on the pairs of subjects that do not involve it.
    """
    people = test.people
    if not test.is_possible:
        raise MotionError(f"the protocol needs 3 subjects who do it, not {len(people)}")
    some = test.queries[:: max(len(test.queries) // _QUERIES_FOR_THRESHOLDS, 1)]
    pool = np.concatenate([score(query)[test.subjects != who] for who, query in some])
    thresholds = np.quantile(pool, np.linspace(0, 1, _THRESHOLDS, endpoint=False))
    thresholds[0] = -np.inf
    rows = [np.flatnonzero(test.subjects == person) for person in people]
    table = np.zeros((len(people), len(people), len(METRICS), _THRESHOLDS))
    for source, person in enumerate(people):
        queries = [query for who, query in test.queries if who == person]
        for scores in map(score, queries):
            for target, own in enumerate(rows):
                if target != source:
                    table[source, target] += _metrics(scores[own], test.relevant[own], thresholds)
        table[source] /= len(queries)
    f1 = table[:, :, METRICS.index("f1")]
    chosen = (f1.sum((0, 1)) - f1.sum(0) - f1.sum(1)).argmax(-1)
    by_target = table.sum(0)[np.arange(len(people)), :, chosen] / (len(people) - 1)
    means = dict(zip(METRICS, by_target.mean(0).tolist(), strict=True))
    spreads = zip(METRICS, by_target.std(0).tolist(), strict=True)
    return means | {f"{name}_std": spread for name, spread in spreads}


def _metrics(scores: Floats, relevant: NDArray[np.bool_], thresholds: Floats) -> Floats:
    everything, wanted = np.sort(scores), np.sort(scores[relevant])

    def at_least(limits: Floats) -> tuple[Integers, Integers]:
        hits = len(wanted) - np.searchsorted(wanted, limits)
        return hits, len(everything) - np.searchsorted(everything, limits)

    average_precision = np.divide(*at_least(wanted)).mean()
    hits, retrieved = at_least(thresholds)
    precision, f1 = hits / np.maximum(retrieved, 1), 2 * hits / (retrieved + len(wanted))
    return np.array([precision, hits / len(wanted), f1, np.full(len(f1), average_precision)])
