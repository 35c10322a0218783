"""Where episodes run: in processes of this machine, or on a Dask cluster."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.layout import Scenario
from surgical_autonomy.task.values import Score, TaskState, TaskStatus
from surgical_autonomy.workflows.evaluation.identity import software
from surgical_autonomy.workflows.outcome import Outcome
from surgical_autonomy.workflows.setup import Setup

CRASH = "crash"
_CONNECTING_SECONDS = 10
_READ_LATER = ("motion_model", "gallery")
"""The files that a set-up holds only by their paths."""

# A Dask worker may have many threads, and the renderer must not be used by two at once.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Order:
    """All that a worker needs besides a scenario, since it may share no files with us."""

    setup: Setup
    files: dict[str, bytes]
    record: bool
    software: dict[str, str]

    @classmethod
    def of(cls, setup: Setup, *, record: bool) -> "Order":
        paths = {name: getattr(setup, name) for name in _READ_LATER}
        files = {name: path.read_bytes() for name, path in paths.items() if path}
        return cls(setup, files, record, software())


class Result(NamedTuple):
    scenario: Scenario
    outcome: Outcome
    bag: dict[str, bytes]
    """The recording's files by name, if one was ordered."""


def bag_name(scenario: Scenario) -> str:
    return f"seed_{scenario.seed}"


def carry_out(order: Order, scenario: Scenario, scratch: str | None) -> Result:
    """Runs in the worker. A fault in one episode is that episode's failure."""
    for name in sorted(order.software.keys() | software().keys()):
        here, there = (each.get(name, "absent") for each in (order.software, software()))
        if here != there:
            raise InputError(
                f"{name} is {there} on a worker but {here} here, so results could differ; "
                "install the same everywhere, and restart the workers"
            )
    # Each worker has one core, so threads for rendering would only compete.
    os.environ.update(LP_NUM_THREADS="0", OPENCV_FOR_THREADS_NUM="1")
    from surgical_autonomy.workflows.run import run_episode

    with _one_at_a_time, TemporaryDirectory(dir=scratch) as folder:
        paths: dict[str, Any] = {name: Path(folder, name) for name in order.files}
        for name, path in paths.items():
            path.write_bytes(order.files[name])
        setup, bag = replace(order.setup, **paths), Path(folder, bag_name(scenario))
        try:
            outcome, _ = run_episode(setup, scenario, record=bag if order.record else None)
        except (InputError, OSError):
            raise
        except Exception as error:
            status = TaskStatus(0.0, TaskState.FAILED, f"{type(error).__name__}: {error}", CRASH)
            return Result(scenario, Outcome(Score(0.0, False, {}, ()), status), {})
        return Result(scenario, outcome, {path.name: path.read_bytes() for path in bag.glob("*")})


@contextmanager
def local_workers(jobs: int) -> Iterator[tuple[Executor, str | None]]:
    """An executor, and a folder for its workers that goes even if they are killed."""
    with TemporaryDirectory() as scratch:
        # A forked process cannot use its parent's OpenGL context.
        pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _end_with_parent)
        try:
            yield pool, scratch
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def cluster_workers(address: str) -> Iterator[tuple[Executor, str | None]]:
    try:
        from distributed import Client, KilledWorker
        from distributed.utils import silence_logging_cmgr
    except ModuleNotFoundError as error:
        hint = "pip install 'surgical-autonomy[cluster]'"
        raise InputError(f"a scheduler needs Dask, which is not installed; {hint}") from error
    try:
        client = Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at '{address}': {error}") from error
    # Dask logs a traceback for a lost scheduler, which we report in one line.
    with silence_logging_cmgr(logging.CRITICAL), client:
        try:
            yield client.get_executor(pure=False), None
        except KilledWorker as error:
            raise OSError(f"an episode kept killing the cluster's workers: {error}") from error


def _end_with_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
