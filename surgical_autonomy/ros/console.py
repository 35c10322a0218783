"""The `console` node."""

import threading
import time
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from std_srvs.srv import Trigger

from surgical_autonomy.messages import topics
from surgical_autonomy.messages.camera import image_channel
from surgical_autonomy.messages.motion import ACTIVITY_SCORES
from surgical_autonomy.ros.graph import nodes
from surgical_autonomy.ros.node import PartNode, message_class, reliable
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.workflows.console.commands import COMMANDS, Answer
from surgical_autonomy.workflows.console.server import ConsoleServer
from surgical_autonomy.workflows.console.situation import Health, Situation

_OVERLAY = image_channel("overlay")
_WATCHED_PERIOD, _IDLE_PERIOD = 0.05, 0.4
_CALLBACKS_A_TURN = 4
"""The clock, the health timer, a picture and a service's answer."""
_ANSWER_SECONDS = 3.0


class ConsoleNode(PartNode):
    def __init__(self) -> None:
        super().__init__("console")
        port, robot = self.options["console_port"], self.setup.robot
        if not (port.isascii() and port.isdigit() and int(port) < 2**16):
            raise InputError(f"console_port must be a whole number up to 65535, not '{port}'")
        about = {
            "robot": self.options["robot"],
            "real": not (robot.simulated or robot.emulated),
            "namespace": self.get_namespace(),
            "speed": robot.speed,
            "mode": self.options["mode"],
        }
        others = [spec.name for spec in nodes(self.options) if spec.name != self.get_name()]
        self._situation = situation = Situation(about, others)
        self.listen(topics.PLAN, situation.follow_plan)
        self.listen(topics.ACTION_STATUS, situation.follow_action, depth=100)
        self.listen(topics.ERRAND_STATUS, situation.follow_errand, depth=100)
        self.listen(topics.TASK_STATUS, situation.follow_task)
        self.listen(topics.FLUENTS, situation.fluents.set)
        self.listen(topics.PREFLIGHT, situation.preflight.set)
        self.listen(ACTIVITY_SCORES, situation.scores.set)
        self.subscribe(
            "/diagnostics",
            "diagnostic_msgs/msg/DiagnosticArray",
            self._follow_health,
            reliable(100),
        )
        self._overlay: Any = None
        self._callers = {name: self.create_client(Trigger, name) for name in COMMANDS}
        self._server = ConsoleServer(situation, self._call, int(port))
        print(f"Console: {self._server.url}", flush=True)

    def spin_once(self, executor: SingleThreadedExecutor) -> None:
        """In turns, since waking for each tick of a simulated clock would cost far more."""
        time.sleep(_WATCHED_PERIOD if self._server.watched else _IDLE_PERIOD)
        self._subscribe_while(self._server.watched)
        for _ in range(_CALLBACKS_A_TURN):
            executor.spin_once(timeout_sec=0)
        self.take_messages()
        # A button stays once it has been seen, so that the others keep their places.
        self._situation.offered = [
            name
            for name, caller in self._callers.items()
            if name in self._situation.offered or caller.service_is_ready()
        ]

    def figures(self) -> dict[str, str]:
        return {"Address": self._server.url}

    def stop(self) -> None:
        self._server.close()

    def _subscribe_while(self, watched: bool) -> None:
        """Perception draws the overlay only while something subscribes to it."""
        if watched and self._overlay is None:
            self._overlay = self.create_subscription(
                message_class(_OVERLAY.msgtype), _OVERLAY.topic, self._follow_overlay, reliable(1)
            )
        elif self._overlay is not None and not watched:
            self.destroy_subscription(self._overlay)
            self._overlay = self._situation.frame.heard = None

    def _follow_overlay(self, message: Any) -> None:
        try:
            self._situation.follow_frame(_OVERLAY.decode(message))
        except ValueError as error:
            self.reject(_OVERLAY, error)

    def _follow_health(self, message: Any) -> None:
        for status in message.status:
            namespace, slash, name = status.name.rpartition("/")
            if slash and (namespace or "/") == self.get_namespace() and name != self.get_name():
                figures = {each.key: each.value for each in status.values}
                health = Health(status.level == status.OK, status.message, figures)
                self._situation.follow_node(name, health)

    def _call(self, name: str) -> Answer:
        """From a thread of the server, so that a pause never waits for this node's turn."""
        caller, answered = self._callers[name], threading.Event()
        if not caller.service_is_ready():
            return Answer(False, f"was not sent: no node offers {self.resolve_service_name(name)}")
        future = caller.call_async(Trigger.Request())
        future.add_done_callback(lambda _: answered.set())
        if not answered.wait(_ANSWER_SECONDS):
            caller.remove_pending_request(future)
            return Answer(False, "got no answer; a node that is only slow may yet obey it")
        reply = future.result()
        return Answer(
            reply.success, "was accepted" if reply.success else f"was refused: {reply.message}"
        )
