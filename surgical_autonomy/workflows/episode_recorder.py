"""Records a one-process episode as the recorder node would record the graph."""

from functools import partial
from pathlib import Path

from surgical_autonomy.messages import topics
from surgical_autonomy.messages.motion import send_motion
from surgical_autonomy.task.layout import Scenario
from surgical_autonomy.task.names import SIMULATED_NAMESPACE
from surgical_autonomy.task.values import Score
from surgical_autonomy.workflows.episode import Tick
from surgical_autonomy.workflows.recording import FLUSH_SECONDS, Recording, describe_run
from surgical_autonomy.workflows.setup import Setup


class EpisodeRecorder:
    """Call it with each tick."""

    def __init__(self, folder: Path, setup: Setup, scenario: Scenario) -> None:
        self._encoder = setup.motion_encoder()
        self._recording = Recording(folder, setup, f"/{SIMULATED_NAMESPACE}")
        self._recording.begin(0.0, describe_run(setup, scenario, "autonomous"))
        self._flushed_at = 0.0
        self._last: Tick | None = None

    def __call__(self, tick: Tick) -> None:
        recording = self._recording
        write = partial(recording.write, tick.time)
        for name, arm in recording.arms.items():
            arm.measured.send(write, tick.measured[name])
            arm.setpoint.send(write, tick.commanded[name])
            write(arm.joints, (tick.time, tick.joints[name]))
            for sample in self._encoder.add(name, tick.measured[name]):
                send_motion(write, sample)
        if tick.frame:
            recording.camera.send(write, tick.frame)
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
        self._recording.write(score.time, topics.SCORE, score)

    def close(self) -> None:
        self._recording.bag.close()
