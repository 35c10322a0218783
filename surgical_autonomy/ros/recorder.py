"""The `recorder` node. It only listens, in its own process, so it cannot hold up the arms."""

import shutil
import time
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

from surgical_autonomy.messages import topics
from surgical_autonomy.messages.camera import CameraTopics
from surgical_autonomy.messages.channel import Channel
from surgical_autonomy.ros.definitions import definition_of
from surgical_autonomy.ros.node import PartNode, message_class, reliable
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.workflows.recording import FLUSH_SECONDS, Recording, describe_run

_QUEUE_DEPTH = 5000
_IMAGE_QUEUE_DEPTH = 100
_POLLING_PERIOD = 0.02
_SUMMARY_PERIOD = 10.0
_DRAINING_SECONDS = 0.2


class RecorderNode(PartNode):
    def __init__(self) -> None:
        super().__init__("recorder")
        if not self.options["record"]:
            raise InputError("set the parameter 'record' to the folder to record into")
        scenario = self.scenario if self.setup.robot.simulator else None
        entries = describe_run(self.setup, scenario, self.options["mode"])
        self._folder = Path(self.options["record"])
        self._recording = recording = Recording(self._folder, self.setup, self.get_namespace())
        self._info = recording.begin(self.now(), entries)
        self._counts: Counter[str] = Counter()
        self._counted_since = time.monotonic()
        self._rates: dict[str, float] = {}

        camera = CameraTopics(self.setup.robot.camera)
        for channel in recording.copied:
            self._copy(
                channel.topic, channel.msgtype, reliable(_QUEUE_DEPTH, latched=channel.latched)
            )
        for raw, stored in (
            (camera.colour, recording.camera.colour),
            (camera.depth, recording.camera.depth),
        ):
            self.listen(raw, partial(self._compress, stored), _IMAGE_QUEUE_DEPTH)

        # One stream from each node shows that it has found us, so the task can begin.
        self._unheard = {arm.measured.pose.topic for arm in self.arms.values()}
        self._unheard |= {recording.camera.colour.topic, topics.FLUENTS.topic}
        if self.options["mode"] == "autonomous":
            self._unheard |= {topics.TASK_STATUS.topic, topics.CONTROLLER_STATUS.topic}
            self.listen(
                topics.CONTROLLER_STATUS, lambda _: self._heard(topics.CONTROLLER_STATUS.topic)
            )
        self._extras = set(map(recording.full_name, self.setup.settings.recorder.extra_topics))
        self._extras -= {recording.full_name(channel.topic) for channel in recording.channels}
        self.advertise(topics.RUN_INFO)
        self.poll(_POLLING_PERIOD, self.take_messages)
        self.every(FLUSH_SECONDS, self._flush)
        self.every(_SUMMARY_PERIOD, self._summarise)

    def spin_once(self, executor: SingleThreadedExecutor) -> None:
        try:
            super().spin_once(executor)
        except OSError as error:
            self.get_logger().error(f"recording stopped, and all before this is readable: {error}")
            self.exit_status = 1

    def problem(self) -> str | None:
        missing = sorted({*map(self._recording.full_name, self._unheard), *self._extras})
        return f"waiting for {', '.join(missing)}" if missing else None

    def figures(self) -> dict[str, str]:
        rates = {topic: f"{rate:.0f} Hz" for topic, rate in sorted(self._rates.items())}
        return {"Free disk": self._free_disk(), **rates}

    def stop(self) -> None:
        until = time.monotonic() + _DRAINING_SECONDS
        while self.exit_status is None and time.monotonic() < until:
            self.spin_once(self.executor)
        try:
            self._recording.bag.close()
        except OSError as error:
            self.get_logger().error(f"the recording has no index, but is readable: {error}")
            self.exit_status = 1

    def _copy(self, topic: str, msgtype: str, qos: Any) -> None:
        def store(raw: bytes) -> None:
            self._recording.write_raw(self.now(), topic, raw)
            self._heard(topic)

        self.subscribe(topic, msgtype, store, qos, raw=True)

    def _compress(self, channel: Channel[Any], image: object) -> None:
        self._recording.write(self.now(), channel, image)
        self._heard(channel.topic)

    def _heard(self, topic: str) -> None:
        self._counts[topic] += 1
        if topic in self._unheard:
            self._unheard.remove(topic)
            if not self._unheard:
                self._find_extra_topics()
                self.send(topics.RUN_INFO, self._info)

    def _flush(self) -> None:
        self._recording.bag.flush()
        self._find_extra_topics()

    def _find_extra_topics(self) -> None:
        for topic in sorted(self._extras):
            if not (publishers := self.get_publishers_info_by_topic(topic)):
                continue
            self._extras.remove(topic)
            msgtype, offers = publishers[0].topic_type, [each.qos_profile for each in publishers]
            try:
                message_class(msgtype)
                definition = definition_of(msgtype)
            except (ImportError, AttributeError, KeyError, FileNotFoundError):
                self.get_logger().error(f"cannot record {topic}: {msgtype} is not installed here")
                continue
            latched = all(each.durability == DurabilityPolicy.TRANSIENT_LOCAL for each in offers)
            qos = reliable(_QUEUE_DEPTH, latched=latched)
            if any(each.reliability == ReliabilityPolicy.BEST_EFFORT for each in offers):
                qos.reliability = ReliabilityPolicy.BEST_EFFORT
            self._recording.bag.add_topic(topic, msgtype, definition, latched)
            self._copy(topic, msgtype, qos)

    def _summarise(self) -> None:
        seconds = time.monotonic() - self._counted_since
        self._rates = {topic: count / seconds for topic, count in self._counts.items()}
        self._counts.clear()
        self._counted_since += seconds
        shown = {name: arm.measured.pose.topic for name, arm in self.arms.items()}
        shown["camera"] = self._recording.camera.colour.topic
        rates = ", ".join(
            f"{name} {self._rates.get(topic, 0):.0f} Hz" for name, topic in shown.items()
        )
        self.get_logger().info(f"recording {rates}; {self._free_disk()} free")

    def _free_disk(self) -> str:
        return f"{shutil.disk_usage(self._folder).free / 1e9:.1f} GB"
