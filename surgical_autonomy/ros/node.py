"""What every node shares: its options, typed topics, diagnostics and the clock's watchdog."""

import array
import importlib
import time
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from rcl_interfaces.msg import SetParametersResult
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.time_source import CLOCK_TOPIC

from surgical_autonomy.messages.arms import ArmTopics, arm_topics
from surgical_autonomy.messages.channel import Channel, T, header
from surgical_autonomy.ros.graph import NODE_OPTIONS, SETUP_FILES, with_defaults
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.layout import Scenario
from surgical_autonomy.task.names import SIMULATED_NAMESPACE
from surgical_autonomy.task.values import ArmState
from surgical_autonomy.workflows.setup import Setup

_HEALTH_PERIOD = 1.0
_STOPPED_CLOCK_SECONDS = 5.0
_OK, _WARNING = b"\x00", b"\x01"


@cache
def message_class(msgtype: str) -> Any:
    package, kind, name = msgtype.split("/")
    return getattr(importlib.import_module(f"{package}.{kind}"), name)


def build(msgtype: str, **fields: Any) -> Any:
    for name, value in fields.items():
        if isinstance(value, np.ndarray):
            # rclpy copies anything but an array.array element by element.
            fields[name] = array.array(value.dtype.char, value.tobytes())
    return message_class(msgtype)(**fields)


def reliable(depth: int, *, latched: bool = False) -> Any:
    durability = DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE
    return QoSProfile(depth=depth, durability=durability)


def best_effort(depth: int) -> Any:
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)


def drain(subscription: Any) -> None:
    for _ in range(subscription.qos_profile.depth):
        with subscription.handle:
            taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
        if taken is None:
            break
        subscription.callback(taken[0])


class _Unwatched(ReentrantCallbackGroup):  # type: ignore[misc]
    """Keeps its members out of the executor's wait set."""

    def can_execute(self, _entity: object) -> bool:
        return False


class PartNode(Node):  # type: ignore[misc]
    """Subclasses say what they wait for in `problem`, and tidy up in `stop`."""

    def __init__(self, name: str) -> None:
        super().__init__(
            name,
            namespace=SIMULATED_NAMESPACE,
            automatically_declare_parameters_from_overrides=True,
        )
        self.exit_status: int | None = None
        self.options = self._read_options()
        self.setup = Setup.load(
            robot=self.options["robot"],
            emulate=self.options["emulate"] == "true",
            **{file: self.file_option(file) for file in SETUP_FILES},
        )
        if speed := self.options["speed"]:
            self.setup = self.setup.at_speed(speed)
        self.arms = arm_topics(self.setup.robot)
        self._senders: dict[str, Any] = {}
        self._polled: list[Any] = []
        self._unmatched: list[Any] = []
        """Reliable subscriptions whose publisher has not been seen yet."""
        self._unwatched = _Unwatched()
        self._bad_message: str | None = None
        self._last_problem: str | None = None
        self._clock_seen = (self.now(), time.monotonic())
        refusal = SetParametersResult(successful=False, reason="parameters are read at start-up")
        self.add_on_set_parameters_callback(lambda _: refusal)
        diagnostics = message_class("diagnostic_msgs/msg/DiagnosticArray")
        self._diagnostics = self.create_publisher(diagnostics, "/diagnostics", 10)
        self.every(_HEALTH_PERIOD, self._report_health)
        self.every(_HEALTH_PERIOD, self._match_publishers)

    def file_option(self, name: str) -> Path | None:
        return Path(self.options[name]) if self.options[name] else None

    @cached_property
    def scenario(self) -> Scenario:
        seed = self.options["seed"]
        if not (seed.isascii() and seed.isdigit()):
            raise InputError(f"seed must be a whole number from 0, not '{seed}'")
        return self.setup.scenario(self.options["scene"], int(seed), self.options["conditions"])

    def now(self) -> float:
        return float(self.get_clock().now().nanoseconds / 1e9)

    def every(self, seconds: float, callback: Callable[[], None]) -> None:
        """A timer that runs even while ROS time stands still."""
        self.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def poll(self, seconds: float, callback: Callable[[], None]) -> None:
        """`every`, for a node with no timer on ROS time: a simulated clock no longer wakes it."""
        for clock in (each for each in self.subscriptions if each.topic == CLOCK_TOPIC):
            for entity in (clock, *clock.event_handlers):
                entity.callback_group = self._unwatched
            self._polled.insert(0, clock)
        self.every(seconds, callback)

    def advertise(self, *channels: Channel[Any], depth: int = 100, lossy: bool = False) -> None:
        for channel in channels:
            qos = reliable(1 if channel.latched else depth, latched=channel.latched)
            qos = best_effort(depth) if lossy else qos
            kind = message_class(channel.msgtype)
            self._senders[channel.topic] = self.create_publisher(
                kind, channel.topic, qos, callback_group=self._unwatched
            )

    def is_heard(self, channel: Channel[Any]) -> bool:
        return bool(self._senders[channel.topic].get_subscription_count())

    def send(self, channel: Channel[T], value: T) -> None:
        self._senders[channel.topic].publish(channel.encode(build, value))

    def listen(
        self,
        channel: Channel[T],
        callback: Callable[[T], object],
        depth: int = 1,
        *,
        wake: bool = False,
    ) -> None:
        """Messages wait for `take_messages`, unless they may `wake` the node.

        A malformed message is dropped and reported.
        """

        def receive(message: Any) -> None:
            try:
                callback(channel.decode(message))
            except ValueError as error:
                self.reject(channel, error)

        qos = reliable(depth, latched=channel.latched)
        self.subscribe(channel.topic, channel.msgtype, receive, qos, wake=wake)

    def serve(
        self, name: str, command: Callable[[float], str | None], answer: Callable[[], str]
    ) -> None:
        """A Trigger service. `command` takes the time, and returns why it refuses, or None."""

        def respond(_: Any, response: Any) -> Any:
            refusal = command(self.now())
            response.success, response.message = refusal is None, refusal or answer()
            return response

        self.create_service(message_class("std_srvs/srv/Trigger"), name, respond)

    def reject(self, channel: Channel[Any], error: ValueError) -> None:
        self._bad_message = f"{self.resolve_topic_name(channel.topic)}: {error}"

    def subscribe(
        self,
        topic: str,
        msgtype: str,
        callback: Callable[[Any], None],
        qos: Any,
        *,
        raw: bool = False,
        wake: bool = False,
    ) -> None:
        """A reliable subscription turns best effort if that is all that its publisher offers."""
        group = None if wake else self._unwatched
        subscription = self.create_subscription(
            message_class(msgtype), topic, callback, qos, callback_group=group, raw=raw
        )
        if not wake:
            self._polled.append(subscription)
        if qos.reliability == ReliabilityPolicy.RELIABLE and self.setup.robot.needs_preflight:
            self._unmatched.append(subscription)

    def take_messages(self) -> None:
        """Handle all that has come. Waking the executor for each costs ten times as much."""
        for subscription in self._polled:
            drain(subscription)

    def listen_to_arm(
        self, arm: ArmTopics, callback: Callable[[ArmState], None], depth: int
    ) -> None:
        joiner = arm.joiner(callback)
        self.listen(arm.measured.jaw, joiner.add_jaw, depth)
        self.listen(arm.measured.pose, joiner.add_pose, depth)

    def spin_once(self, executor: SingleThreadedExecutor) -> None:
        executor.spin_once(timeout_sec=0.05)

    def problem(self) -> str | None:
        return None

    def figures(self) -> dict[str, str]:
        return {}

    def clock_stopped(self) -> None:
        """Called each second while ROS time stands still."""

    def stop(self) -> None:
        """Called once, while messages can still be sent."""

    def _read_options(self) -> dict[str, str]:
        given = {name: str(each.value) for name, each in self.get_parameters_by_prefix("").items()}
        for name in ("use_sim_time", "start_type_description_service"):
            given.pop(name, None)
        if unknown := sorted(given.keys() - set(NODE_OPTIONS)):
            raise InputError(f"unknown parameter '{unknown[0]}'; settings go in a params_file")
        return with_defaults(given)

    def _match_publishers(self) -> None:
        for old in list(self._unmatched):
            offers = self.get_publishers_info_by_topic(self.resolve_topic_name(old.topic))
            if not offers:
                continue
            self._unmatched.remove(old)
            if any(
                each.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for each in offers
            ):
                qos, group = best_effort(old.qos_profile.depth), old.callback_group
                new = self.create_subscription(
                    old.msg_type, old.topic, old.callback, qos, callback_group=group, raw=old.raw
                )
                self._polled = [new if each is old else each for each in self._polled]
                self.destroy_subscription(old)

    def _report_health(self) -> None:
        now, problem = self.now(), self._bad_message or self.problem()
        self._bad_message = None
        if now != self._clock_seen[0]:
            self._clock_seen = (now, time.monotonic())
        elif now == 0:
            problem = f"waiting for {self.resolve_topic_name('/clock')}"
        elif time.monotonic() - self._clock_seen[1] > _STOPPED_CLOCK_SECONDS:
            problem = "the clock has stopped"
            self.clock_stopped()
        if problem != self._last_problem:
            self.get_logger().info(problem or "ready")
            self._last_problem = problem
        status = build(
            "diagnostic_msgs/msg/DiagnosticStatus",
            level=_WARNING if problem else _OK,
            name=self.get_fully_qualified_name(),
            message=problem or "ready",
            hardware_id=self.options["robot"],
            values=[
                build("diagnostic_msgs/msg/KeyValue", key=key, value=value)
                for key, value in self.figures().items()
            ],
        )
        self._diagnostics.publish(
            build("diagnostic_msgs/msg/DiagnosticArray", header=header(build, now), status=[status])
        )
