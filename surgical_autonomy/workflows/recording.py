"""Writes a recording. The recorder node and `run --record` both use this, so their bags agree."""

from pathlib import Path
from typing import Any

import yaml

from surgical_autonomy.data.bag_writer import BagWriter
from surgical_autonomy.data.typestore import typestore
from surgical_autonomy.messages import motion, topics
from surgical_autonomy.messages.arms import arm_topics
from surgical_autonomy.messages.camera import CameraTopics
from surgical_autonomy.messages.channel import Channel, nanoseconds
from surgical_autonomy.task.files import Model
from surgical_autonomy.task.layout import Scenario
from surgical_autonomy.task.names import VERSION
from surgical_autonomy.task.values import RunInfo
from surgical_autonomy.workflows.setup import Setup

RECORDING_VERSION = 1
FLUSH_SECONDS = 0.25


def build_for_bag(msgtype: str, **fields: Any) -> Any:
    return typestore().types[msgtype](**fields)


def describe_run(setup: Setup, scenario: Scenario | None, mode: str) -> dict[str, str]:
    """What is in force. Each entry that is a file's text can be saved and used as that file."""

    def as_file(model: Model) -> str:
        return yaml.safe_dump(
            model.model_dump(mode="json"), sort_keys=False, default_flow_style=None
        )

    entries = {
        "code_version": VERSION,
        "mode": mode,
        "board": as_file(setup.board),
        "robot": as_file(setup.robot),
        "settings": as_file(setup.settings),
        "axioms": setup.rules.axioms,
        "domain": setup.rules.domain,
        "goal": setup.rules.goal,
        "motion_model": setup.motion_encoder().description,
    }
    if setup.calibration:
        entries["calibration"] = as_file(setup.calibration)
    if scenario:
        entries |= {
            "scene": Path(scenario.scene).name,
            "layout": yaml.safe_dump({"rings": scenario.layout}, default_flow_style=None),
            "seed": str(scenario.seed),
            "conditions": scenario.conditions,
        }
    return entries


class Recording:
    """A bag with the topics of one robot, under `namespace`."""

    def __init__(self, folder: Path, setup: Setup, namespace: str) -> None:
        self.arms = arm_topics(setup.robot)
        self.camera = CameraTopics(setup.robot.camera, setup.settings.recorder)
        self.copied: list[Channel[Any]] = [
            *(channel for arm in self.arms.values() for channel in arm.all),
            self.camera.info,
            topics.SCENE,
            topics.FLUENTS,
            topics.PLAN,
            topics.ACTION,
            topics.ACTION_STATUS,
            topics.ERRAND,
            topics.ERRAND_STATUS,
            topics.TASK_STATUS,
            topics.PREFLIGHT,
            motion.ENCODING,
            motion.ACTIVITY_SCORES,
            *([topics.SCORE] if setup.robot.simulator else []),
        ]
        """The channels that are stored as they were sent."""
        self.channels = [*self.copied, self.camera.colour, self.camera.depth, topics.RUN_INFO]
        self._namespace = namespace.rstrip("/")
        self.bag = BagWriter(folder)
        for channel in self.channels:
            self.bag.add_topic(
                self.full_name(channel.topic), channel.msgtype, None, channel.latched
            )

    def full_name(self, topic: str) -> str:
        return topic if topic.startswith("/") else f"{self._namespace}/{topic}"

    def begin(self, time: float, entries: dict[str, str]) -> RunInfo:
        info = RunInfo(time, RECORDING_VERSION, entries)
        self.write(time, topics.RUN_INFO, info)
        if self.camera.lens:
            self.write(time, self.camera.info, (time, self.camera.lens))
        return info

    def write(self, time: float, channel: Channel[Any], value: Any) -> None:
        raw = typestore().serialize_cdr(channel.encode(build_for_bag, value), channel.msgtype)
        self.write_raw(time, channel.topic, raw)

    def write_raw(self, time: float, topic: str, raw: bytes | memoryview) -> None:
        self.bag.write(self.full_name(topic), nanoseconds(time), raw)
