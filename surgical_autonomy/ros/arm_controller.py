"""The `arm_controller` node."""

import time
from functools import partial

from surgical_autonomy.control.controller import Controller
from surgical_autonomy.messages import topics
from surgical_autonomy.messages.arms import StateJoiner
from surgical_autonomy.ros.arm_watch import ArmWatch
from surgical_autonomy.ros.graph import WATCHERS
from surgical_autonomy.ros.node import PartNode
from surgical_autonomy.task.atoms import ERRANDS
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.values import ActionState, ControllerStatus

_NO_ARMS = (*WATCHERS, "arm_controller", "perception", "preflight")
_GRAPH_PERIOD = 0.25


class ArmControllerNode(PartNode):
    def __init__(self) -> None:
        super().__init__("arm_controller")
        if self.options["mode"] == "observe":
            raise InputError("the arm controller does not run in observe mode")
        settings = self.setup.controller_settings
        self._controller = controller = Controller(self.setup.board, self.setup.robot, settings)
        self._period = 1 / settings.rate
        self.advertise(topics.ACTION_STATUS, topics.ERRAND_STATUS, topics.CONTROLLER_STATUS)
        for name, arm in self.arms.items():
            self.advertise(*arm.servo)
            self.listen_to_arm(arm, partial(controller.measured.__setitem__, name), 1)
            if arm.protocol.setpoints:
                setpoints = StateJoiner(partial(controller.commanded.__setitem__, name))
                self.listen(arm.setpoint.pose, setpoints.add_pose)
                self.listen(arm.setpoint.jaw, setpoints.add_jaw)
        self._watch = ArmWatch(self, controller) if self.setup.robot.needs_preflight else None
        self._unheard = [
            self.resolve_topic_name(channel.topic)
            for arm in self.arms.values()
            for channel in arm.servo
        ]
        self.every(_GRAPH_PERIOD, self._find_listeners)
        self.listen(topics.SCENE, partial(setattr, controller, "scene"))
        self.listen(topics.TASK_STATUS, partial(setattr, controller, "task"))
        self.listen(topics.ACTION, controller.request, depth=50)
        self.listen(topics.ERRAND, controller.request, depth=10)
        self.create_timer(self._period, self._tick)

    def problem(self) -> str | None:
        if self._unheard:
            return f"nothing listens to {self._unheard[0]}"
        return self._controller.missing_input(self.now())

    def clock_stopped(self) -> None:
        self._controller.hold("the clock stopped")

    def stop(self) -> None:
        """Brake by the wall clock, since a simulator's may have stopped at the same Ctrl-C."""
        self._controller.hold("the arm controller was shut down")
        now = self.now()
        self._step(now)
        while self._controller.moving:
            time.sleep(self._period)
            now += self._period
            self._step(now)
        time.sleep(self._period)

    def _find_listeners(self) -> None:
        """Our own nodes overhear the commands too, and do not count."""
        self._unheard = [
            topic
            for topic in self._unheard
            if all(
                each.node_name in _NO_ARMS for each in self.get_subscriptions_info_by_topic(topic)
            )
        ]

    def _tick(self) -> None:
        now = self.now()
        self.take_messages()
        if self._watch:
            self._watch.update(now)
        self._step(now)
        self.send(topics.CONTROLLER_STATUS, ControllerStatus(now, self.problem() or ""))

    def _step(self, now: float) -> None:
        output = self._controller.step(now)
        for arm, setpoint in output.setpoints:
            self.arms[arm].servo.send(self.send, setpoint)
            if self._watch:
                self._watch.note_sent(arm, setpoint)
        for status in output.statuses:
            errand = status.action.name in ERRANDS
            self.send(topics.ERRAND_STATUS if errand else topics.ACTION_STATUS, status)
            if status.state is ActionState.RUNNING:
                self.get_logger().info(str(status.action))
            elif status.state in (ActionState.FAILED, ActionState.INTERRUPTED):
                self.get_logger().warning(f"{status.action} {status.state.value}: {status.reason}")
