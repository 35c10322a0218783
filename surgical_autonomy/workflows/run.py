"""Runs one simulated episode to its end, with an optional recording and video."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from surgical_autonomy.perception.overlay import draw_overlay
from surgical_autonomy.task.layout import Scenario
from surgical_autonomy.workflows.episode import Episode, Tick
from surgical_autonomy.workflows.outcome import Outcome
from surgical_autonomy.workflows.setup import Setup

Watcher = Callable[[Tick], None]


def run_episode(
    setup: Setup,
    scenario: Scenario,
    *,
    record: Path | None = None,
    video: Path | None = None,
    watch: Watcher | None = None,
) -> tuple[Outcome, float]:
    """The outcome, and the wall-clock seconds after start-up."""
    with ExitStack() as stack:
        episode = stack.enter_context(closing(Episode(setup, scenario)))
        watchers = [watch] if watch else []
        if video:
            watchers.append(_filming(stack, video, setup))
        if record:
            from surgical_autonomy.workflows.episode_recorder import EpisodeRecorder

            recorder = stack.enter_context(closing(EpisodeRecorder(record, setup, scenario)))
            watchers.append(recorder)
        began = time.perf_counter()
        for tick in episode.ticks():
            for watcher in watchers:
                watcher(tick)
        outcome = episode.outcome()
        if record:
            recorder.add_score(outcome.score)
        return outcome, time.perf_counter() - began


def _filming(stack: ExitStack, path: Path, setup: Setup) -> Watcher:
    from surgical_autonomy.workflows.video import VideoWriter

    writer = stack.enter_context(closing(VideoWriter(path, setup.settings.simulator.camera_rate)))
    camera = setup.robot.camera.board_from_camera

    def film(tick: Tick) -> None:
        if tick.frame and tick.perceived:
            captions = tick.status.captions()
            image = draw_overlay(tick.frame, tick.perceived[0], setup.board, camera, captions)
            writer.add(tick.time, image)

    return film
