"""Reads a recording back as values, and runs perception over it again."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from surgical_autonomy.data.bag_reader import BagReader
from surgical_autonomy.messages import topics
from surgical_autonomy.messages.arms import arm_topics
from surgical_autonomy.messages.camera import CameraTopics
from surgical_autonomy.messages.channel import Channel, T
from surgical_autonomy.perception.perceiver import Perceiver
from surgical_autonomy.task.board import Board
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.files import Document
from surgical_autonomy.task.robot import Robot
from surgical_autonomy.task.settings import PerceptionSettings, settings_from
from surgical_autonomy.task.values import ArmState, CameraFrame, Observation, Scene
from surgical_autonomy.workflows.recording import RECORDING_VERSION, describe_run
from surgical_autonomy.workflows.setup import Setup

_SET_UP = ("board", "robot", "settings", "calibration")
_MAX_LAG = 60
"""How many frames may wait for arm states that the bag has later, or not at all."""


class ForeignBagError(InputError):
    """The bag is a lab's own, and no set-up was given for it."""


class RecordedRun:
    """A bag with the board, robot and settings that were in force. Close it after use.

    Our recorder stores them. `setup` gives them for any other bag, or replaces them.
    """

    def __init__(self, path: Path | str, setup: Setup | None = None) -> None:
        self.bag = BagReader(path)
        try:
            self.entries = self._read_entries(setup)
            self.board = self._document("board").validate(Board)
            self.robot = self._document("robot").validate(Robot)
            self.settings = settings_from(self._document("settings"))
        except InputError:
            self.close()
            raise
        self.arms = arm_topics(self.robot)
        self.camera = CameraTopics(self.robot.camera, self.settings.recorder)
        raw = CameraTopics(self.robot.camera)
        if setup and self.full_name(raw.colour) in self.bag.topics:
            self.camera.colour = raw.colour
        if setup and self.full_name(raw.depth) in self.bag.topics:
            self.camera.depth = raw.depth

    def __enter__(self) -> "RecordedRun":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.bag.close()

    @property
    def has_actions(self) -> bool:
        return next(self.values(topics.ACTION), None) is not None

    def values(self, channel: Channel[T]) -> Iterator[T]:
        """All that was recorded on one channel, in order."""
        for topic, _, raw in self.bag.messages([self.full_name(channel)]):
            yield channel.decode(self.bag.decode(topic, raw))

    def play(self, listeners: Mapping[Channel[Any], Callable[[Any], None]]) -> Iterator[None]:
        """Pass each value to its channel's listener, in recorded order, yielding after each."""
        channels = {self.full_name(channel): channel for channel in listeners}
        for topic, _, raw in self.bag.messages(channels):
            channel = channels[topic]
            listeners[channel](channel.decode(self.bag.decode(topic, raw)))
            yield

    def perceive_again(
        self,
        settings: PerceptionSettings | None = None,
        on_state: Callable[[str, ArmState], None] | None = None,
    ) -> Iterator[tuple[Scene, Observation]]:
        """Perception over the frames that it saw live, or over all if it did not run."""
        live = {round(seen.time, 6) for seen in self.values(topics.FLUENTS)}
        perceiver = Perceiver(self.board, self.robot, settings or self.settings.perception)
        waiting: list[CameraFrame] = []

        def add_state(arm: str, state: ArmState) -> None:
            perceiver.arms.add(arm, state)
            if on_state:
                on_state(arm, state)

        listeners = self.camera.listeners(waiting.append)
        for name, arm in self.arms.items():
            states = arm.joiner(partial(add_state, name))
            listeners |= {arm.measured.pose: states.add_pose, arm.measured.jaw: states.add_jaw}
        for _ in self.play(listeners):
            while waiting and (
                len(waiting) > _MAX_LAG or perceiver.arms.has_reached(waiting[0].time)
            ):
                frame = waiting.pop(0)
                wanted = not live or round(frame.time, 6) in live
                if wanted and (perceived := perceiver.observe(frame)):
                    yield perceived

    def full_name(self, channel: Channel[Any]) -> str:
        return channel.topic if channel.topic.startswith("/") else self._prefix + channel.topic

    def _read_entries(self, setup: Setup | None) -> dict[str, str]:
        names = [
            n for n, topic in self.bag.topics.items() if topic.msgtype == topics.RUN_INFO.msgtype
        ]
        self._prefix = names[0].removesuffix(topics.RUN_INFO.topic) if names else "/"
        info = next(self.values(topics.RUN_INFO), None) if names else None
        if info is None and setup is None:
            hint = "`motion label` and `report` take it with --robot, --board and --calibration"
            raise ForeignBagError(
                f"{self.bag.path}: has no run_info, so it is not from our recorder; {hint}"
            )
        if info and info.version > RECORDING_VERSION:
            raise InputError(
                f"{self.bag.path}: recording version {info.version} needs a newer release"
            )
        entries = info.entries if info else {"mode": "observe"}
        given = describe_run(setup, None, "") if setup else {}
        return entries | {name: given[name] for name in _SET_UP if name in given}

    def _document(self, name: str) -> Document:
        return Document.parse(self.entries.get(name, ""), f"{self.bag.path} ({name})")
