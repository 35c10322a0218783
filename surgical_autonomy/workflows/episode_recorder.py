"""Records a one-process episode as the recorder node would record the graph."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from surgical_autonomy.data.typestore import typestore
from surgical_autonomy.messages import topics
from surgical_autonomy.messages.channel import Channel
from surgical_autonomy.messages.motion import send_motion
from surgical_autonomy.task.layout import Scenario
from surgical_autonomy.task.names import SIMULATED_NAMESPACE
from surgical_autonomy.task.values import CameraFrame, Score
from surgical_autonomy.workflows.episode import Tick
from surgical_autonomy.workflows.recording import (
    FLUSH_SECONDS,
    Recording,
    build_for_bag,
    describe_run,
)
from surgical_autonomy.workflows.setup import Setup

_TICKS_BEHIND = 10
"""Ticks are written this late, so that another core can compress their frames meanwhile."""

_Messages = list[tuple[Channel[Any], Any]]


class EpisodeRecorder:
    """Call it with each tick."""

    def __init__(self, folder: Path, setup: Setup, scenario: Scenario) -> None:
        self._encoder = setup.motion_encoder()
        self._recording = Recording(folder, setup, f"/{SIMULATED_NAMESPACE}")
        self._recording.begin(0.0, describe_run(setup, scenario, "autonomous"))
        self._flushed_at = 0.0
        self._last: Tick | None = None
        self._compressor = ThreadPoolExecutor(1)
        self._waiting: deque[tuple[Tick, Future[_Messages] | None]] = deque()

    def __call__(self, tick: Tick) -> None:
        images = self._compressor.submit(self._compress, tick.frame) if tick.frame else None
        self._waiting.append((tick, images))
        self._catch_up(_TICKS_BEHIND)

    def _compress(self, frame: CameraFrame) -> _Messages:
        messages: _Messages = []
        self._recording.camera.send(
            lambda channel, value: messages.append((channel, channel.encode(build_for_bag, value))),
            frame,
        )
        return messages

    def _catch_up(self, behind: int = 0) -> None:
        while len(self._waiting) > behind:
            tick, images = self._waiting.popleft()
            self._write(tick, images.result() if images else [])

    def _write(self, tick: Tick, images: _Messages) -> None:
        recording = self._recording
        write = partial(recording.write, tick.time)
        for name, arm in recording.arms.items():
            arm.measured.send(write, tick.measured[name])
            arm.setpoint.send(write, tick.commanded[name])
            write(arm.joints, (tick.time, tick.joints[name]))
            for sample in self._encoder.add(name, tick.measured[name]):
                send_motion(write, sample)
        for channel, message in images:
            raw = typestore().serialize_cdr(message, channel.msgtype)
            recording.write_raw(tick.time, channel.topic, raw)
        if tick.perceived:
            write(topics.SCENE, tick.perceived[0])
            write(topics.FLUENTS, tick.perceived[1])
        for plan in tick.planning.plans:
            write(topics.PLAN, plan)
        if tick.frame or not self._last or not tick.status.says_the_same_as(self._last.status):
            write(topics.TASK_STATUS, tick.status)
        for request in tick.planning.requests:
            write(topics.ACTION, request)
        for status in tick.control.statuses:
            write(topics.ACTION_STATUS, status)
        for name, setpoint in tick.control.setpoints:
            recording.arms[name].servo.send(write, setpoint)
        self._last = tick
        if tick.time - self._flushed_at >= FLUSH_SECONDS:
            self._flushed_at = tick.time
            recording.bag.flush()

    def add_score(self, score: Score) -> None:
        self._catch_up()
        self._recording.write(score.time, topics.SCORE, score)

    def close(self) -> None:
        with self._compressor, self._recording.bag:
            self._catch_up()
