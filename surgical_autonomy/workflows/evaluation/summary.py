"""What a set of outcomes amounts to."""

import math
from collections import Counter
from collections.abc import Mapping
from statistics import NormalDist, fmean
from typing import Any

from surgical_autonomy.workflows.outcome import Outcome

CONFIDENCE = 0.95


def wilson_interval(succeeded: int, episodes: int) -> tuple[float, float]:
    """The rates of success that fit the count. It stays sound where all succeed, or none."""
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)

    def lowest(count: int) -> float:
        spread = z * math.sqrt(count * (episodes - count) / episodes + z * z / 4)
        return (count + z * z / 2 - spread) / (episodes + z * z) if count else 0.0

    return lowest(succeeded), 1 - lowest(episodes - succeeded)


def summarise(outcomes: Mapping[int, Outcome]) -> dict[str, Any]:
    """From the outcome of each seed. The commonest cause of failure comes first."""
    failed = {seed: outcomes[seed] for seed in sorted(outcomes) if not outcomes[seed].success}
    succeeded = len(outcomes) - len(failed)
    # An episode that crashed has no length.
    lengths = [each.score.time for each in outcomes.values() if each.score.time]
    return {
        "episodes": len(outcomes),
        "succeeded": succeeded,
        "success_rate": succeeded / len(outcomes),
        "confidence_interval": wilson_interval(succeeded, len(outcomes)),
        "collisions": sum(len(each.score.collisions) for each in outcomes.values()),
        "false_successes": sum(each.false_success for each in outcomes.values()),
        "failures": dict(Counter(each.cause for each in failed.values()).most_common()),
        "failed_seeds": {
            seed: {"cause": each.cause, "reason": each.reason} for seed, each in failed.items()
        },
        "replans": sum(each.status.replans for each in outcomes.values()),
        "sim_seconds": fmean(lengths) if lengths else 0.0,
    }
