"""Hands out the episodes that are not done yet, and gathers the outcomes."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, as_completed
from functools import partial
from pathlib import Path

from surgical_autonomy.task.layout import Scenario
from surgical_autonomy.workflows.evaluation.progress import CorpusProgress, Progress
from surgical_autonomy.workflows.evaluation.workers import (
    CRASH,
    Order,
    Result,
    carry_out,
    cluster_workers,
    local_workers,
)
from surgical_autonomy.workflows.outcome import Outcome
from surgical_autonomy.workflows.setup import Setup


def run_episodes(
    setup: Setup,
    scenarios: Sequence[Scenario],
    jobs: int | None = None,
    record: Path | None = None,
    *,
    scheduler: str | None = None,
    resumed: Callable[[int], object] = int,
) -> Iterator[tuple[int, Outcome]]:
    """Each seed with its outcome, as they finish. Outcomes do not depend on where they ran.

    If an equal call was interrupted, its episodes come first, and `resumed` is told how many.
    """
    order = Order.of(setup, record=record is not None)
    progress = CorpusProgress(order, record, scenarios) if record else Progress.in_cache(order)
    recalled = [(scenario, progress.recall(scenario)) for scenario in scenarios]
    left = [scenario for scenario, outcome in recalled if outcome is None]
    if len(left) < len(scenarios):
        resumed(len(scenarios) - len(left))
    yield from ((scenario.seed, outcome) for scenario, outcome in recalled if outcome)
    for result in _results(order, left, jobs, scheduler) if left else ():
        if result.outcome.cause != CRASH:
            progress.keep(result)
        yield result.scenario.seed, result.outcome
    progress.finish(scenarios)


def _results(
    order: Order, scenarios: Sequence[Scenario], jobs: int | None, scheduler: str | None
) -> Iterator[Result]:
    if scheduler is None:
        workers = local_workers(min(jobs or _cores(), len(scenarios)))
    else:
        workers = cluster_workers(scheduler)
    try:
        with workers as (pool, scratch):
            task = partial(carry_out, order, scratch=scratch)
            # No list of the futures is kept, since each may hold a recording.
            for done in as_completed(pool.submit(task, scenario) for scenario in scenarios):
                yield done.result()
    except (BrokenExecutor, CancelledError) as error:
        cause = "the scheduler was lost" if scheduler else "a worker died, perhaps short of memory"
        raise OSError(f"{cause}; the same command goes on from here") from error


def _cores() -> int:
    # Unlike os.cpu_count, this keeps to a container's or a batch job's share.
    from joblib import cpu_count

    return int(cpu_count())
