"""A node that listens to all of a robot's topics, for `preflight`, `doctor` and `calibrate`."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions

from surgical_autonomy.ros.graph import nodes
from surgical_autonomy.ros.node import PartNode
from surgical_autonomy.ros.starter import command
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.files import packaged
from surgical_autonomy.workflows.preflight.survey import KEPT, Endpoint, Stream, Survey

WINDOW = 1.0
"""The seconds of ROS time that one round of checks listens for."""
POLLING_PERIOD = 0.02

_DISCOVERY_SECONDS = 5.0
_WINDOW_SECONDS = 4.0
"""On the wall clock, in case ROS time is slow or absent."""


class ListeningNode(PartNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.survey = Survey(self.setup.robot, self.get_namespace())
        self._subscribed: set[str] = set()

    def discover(self) -> bool:
        """Subscribe to each topic that has appeared, as its publisher allows. True if all have."""
        for stream in self.survey.of():
            found = (
                self.get_subscriptions_info_by_topic(stream.name)
                if stream.kind == "command"
                else self.get_publishers_info_by_topic(stream.name)
            )
            stream.endpoints = [
                Endpoint(
                    each.topic_type,
                    each.qos_profile.reliability != ReliabilityPolicy.BEST_EFFORT,
                    each.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL,
                )
                for each in found
            ]
            if (
                stream.endpoints
                and stream.kind != "command"
                and stream.name not in self._subscribed
            ):
                self._subscribe(stream)
        return all(stream.endpoints for stream in self.survey.of())

    def begin_window(self) -> None:
        self.take_messages()
        self.survey.forget()

    def stop_listening(self) -> None:
        for subscription in self._polled:
            self.destroy_subscription(subscription)
        self._polled.clear()
        self._unmatched.clear()
        self._subscribed.clear()
        self.survey.forget()

    def _subscribe(self, stream: Stream) -> None:
        self._subscribed.add(stream.name)
        reliable = all(each.reliable for each in stream.endpoints)
        latched = stream.kind == "event" and any(each.latched for each in stream.endpoints)
        qos = QoSProfile(
            depth=KEPT[stream.kind],
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )
        try:
            self.subscribe(stream.name, stream.channel.msgtype, partial(self._add, stream), qos)
        except InputError:
            stream.installed = False

    def _add(self, stream: Stream, message: object) -> None:
        stream.add(message, self.now())


class CommandNode(ListeningNode):
    """For a command, which waits in a straight line instead of in callbacks."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self)

    def wait(self, done: Callable[[], object], seconds: float) -> bool:
        """Listen until `done`, or for that long on the wall clock."""
        deadline = time.monotonic() + seconds
        while not done():
            if time.monotonic() > deadline:
                return False
            pause = time.monotonic() + POLLING_PERIOD
            while (left := pause - time.monotonic()) > 0:
                self._executor.spin_once(timeout_sec=left)
            self.take_messages()
        return True

    def listen_for_checks(self) -> None:
        def all_heard() -> bool:
            streams = self.survey.of("image", "info", "state", "event")
            return self.discover() and all(each.messages for each in streams) and self.now() > 0

        self.wait(all_heard, _DISCOVERY_SECONDS)
        self.begin_window()
        end = self.now() + WINDOW
        self.wait(lambda: self.now() >= end, _WINDOW_SECONDS)


NodeT = TypeVar("NodeT", bound=CommandNode)


@contextmanager
def attached(kind: type[NodeT], name: str, arguments: Mapping[str, str]) -> Iterator[NodeT]:
    """A node with the namespace, clock and discovery range of a launch with those arguments."""
    spec = nodes({**arguments, "log_level": "error"})[0]
    os.environ.update(spec.environment)
    os.environ.setdefault("FASTRTPS_DEFAULT_PROFILES_FILE", str(packaged("fastdds.xml")))
    rclpy.init(args=command(spec), signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = kind(name)
        try:
            yield node
        finally:
            node.destroy_node()
    finally:
        rclpy.shutdown()
