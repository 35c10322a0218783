"""Runs many simulated episodes, in parallel, and counts how they ended."""

import multiprocessing
import os
import signal
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path
from statistics import fmean

from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.layout import Scenario
from surgical_autonomy.workflows.outcome import Outcome
from surgical_autonomy.workflows.setup import Setup


def bag_folder(corpus: Path, seed: int) -> Path:
    """A corpus is a dataset with its bags inside, in a folder that pandas skips."""
    return corpus / "_bags" / f"seed_{seed}"


def run_episodes(
    setup: Setup, scenarios: Sequence[Scenario], jobs: int, record: Path | None = None
) -> Iterator[tuple[int, Outcome]]:
    """Each seed with its outcome, as they finish. Outcomes do not depend on `jobs`."""
    if record:
        from surgical_autonomy.data.adding import add

        bags = [bag_folder(record, scenario.seed) for scenario in scenarios]
        if taken := next((bag for bag in bags if bag.exists()), None):
            raise InputError(f"{taken}: exists already, and a recording never overwrites")
        add(record, [])
    # A forked process cannot use its parent's OpenGL context.
    spawn = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(min(jobs, len(scenarios)), spawn, _prepare_worker)
    try:
        futures = [pool.submit(_run, setup, scenario, record) for scenario in scenarios]
        for future in as_completed(futures):
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)
    if record:
        # Each episode counts as a subject, so that whole episodes can be held out in training.
        for bag in bags:
            add(record, [bag], subject=bag.name)


def summarise(outcomes: dict[int, Outcome]) -> dict[str, object]:
    failed = {seed: outcomes[seed] for seed in sorted(outcomes) if not outcomes[seed].success}
    return {
        "episodes": len(outcomes),
        "succeeded": len(outcomes) - len(failed),
        "collisions": sum(len(each.score.collisions) for each in outcomes.values()),
        "false_successes": sum(each.false_success for each in outcomes.values()),
        "failures": dict(Counter(each.cause for each in failed.values())),
        "failed_seeds": {seed: each.reason for seed, each in failed.items()},
        "replans": sum(each.status.replans for each in outcomes.values()),
        "sim_seconds": fmean(each.score.time for each in outcomes.values()),
    }


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Each worker has one core, so threads for rendering would only compete.
    os.environ["LP_NUM_THREADS"] = "0"
    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"


def _run(setup: Setup, scenario: Scenario, corpus: Path | None) -> tuple[int, Outcome]:
    from surgical_autonomy.workflows.run import run_episode

    record = bag_folder(corpus, scenario.seed) if corpus else None
    return scenario.seed, run_episode(setup, scenario, record=record)[0]
