"""The arm controller's ears on a robot that others share, and its `home` service."""

from collections import deque
from functools import partial
from typing import Any

from surgical_autonomy.control.controller import Controller
from surgical_autonomy.control.homing import Homing
from surgical_autonomy.control.interlock import Interlock
from surgical_autonomy.messages.arms import StampedPose
from surgical_autonomy.messages.channel import data_channel, time_of
from surgical_autonomy.ros.node import PartNode, best_effort
from surgical_autonomy.task.values import ArmState, TaskState

_STAMPS_KEPT = 200


class ArmWatch:
    def __init__(self, node: PartNode, controller: Controller) -> None:
        self._node, self._controller = node, controller
        self._protocol = protocol = node.setup.robot.protocol
        self._interlock = interlock = Interlock(node.setup.robot)
        self._homing: dict[str, Homing] = {}
        self._own_stamps: dict[str, deque[float]] = {}
        for topic in protocol.teleoperation_topics:
            node.listen(
                data_channel(topic, "Bool"), partial(interlock.teleoperation.__setitem__, topic), 10
            )
        for name, arm in node.arms.items():
            own = {channel.topic: channel.msgtype for channel in arm.servo}
            self._own_stamps |= {topic: deque(maxlen=_STAMPS_KEPT) for topic in own}
            for topic, msgtype in (arm.other_commands | own).items():
                node.subscribe(
                    topic, msgtype, partial(self._overhear, name, topic), best_effort(10)
                )
            if protocol.operating_state:
                node.advertise(arm.state_command)
                node.listen(arm.operating_state, partial(interlock.add_state, name), depth=100)
                node.listen(arm.tool_type, partial(interlock.add_tool_type, name), depth=100)
                node.listen(arm.local, partial(self._compare_frames, name))
        if protocol.operating_state:
            node.serve("home", self._home, lambda: "homing; the wrists may turn")

    def note_sent(self, arm: str, setpoint: ArmState) -> None:
        self._interlock.add_sent(arm, setpoint)
        for channel in self._node.arms[arm].servo:
            self._own_stamps[channel.topic].append(round(setpoint.time, 5))

    def update(self, now: float) -> None:
        """Call it before each step of the controller."""
        controller, interlock = self._controller, self._interlock
        for arm, measured in controller.measured.items():
            if not self._protocol.setpoints:
                controller.commanded[arm] = interlock.remembered_setpoint(arm, measured)
            elif arm in controller.commanded:
                interlock.add_reported(arm, controller.commanded[arm])
        controller.interlock = interlock.problem(now)
        for arm in self._node.arms:
            if controller.moving and (cause := interlock.intruder(arm, now)):
                controller.give_way(arm, cause)
        for arm, homing in self._homing.items():
            if (state := interlock.state_of(arm)) and (command := homing.command(state, now)):
                self._node.send(self._node.arms[arm].state_command, (now, command))

    def _overhear(self, arm: str, topic: str, message: Any) -> None:
        own, stamp = self._own_stamps.get(topic), round(time_of(message), 5)
        if own and stamp in own:
            own.remove(stamp)
        else:
            name = self._node.resolve_topic_name(topic)
            self._interlock.add_other_command(arm, name, self._node.now())

    def _compare_frames(self, arm: str, local: StampedPose) -> None:
        if measured := self._controller.measured.get(arm):
            self._interlock.compare_frames(arm, measured, *local)

    def _home(self, now: float) -> str | None:
        task = self._controller.task
        if self._controller.moving or (task and task.state is TaskState.RUNNING):
            return "the task is running: pause it first"
        for arm in self._node.arms:
            if (state := self._interlock.state_of(arm)) is None:
                return f"no operating state from {arm}"
            if state.state == "FAULT":
                return self._interlock.problem(now)
        self._homing = {arm: Homing(now) for arm in self._node.arms}
        return None
