"""The `task_planner` node."""

from collections.abc import Callable
from functools import partial
from typing import Any

from std_srvs.srv import Trigger

from surgical_autonomy.messages import topics
from surgical_autonomy.planning.executive import Executive
from surgical_autonomy.ros.node import PartNode
from surgical_autonomy.task.values import ControllerStatus, Reason, RunInfo, TaskState

_PERIOD = 0.025
_HEARTBEAT_PERIOD = 0.04


class TaskPlannerNode(PartNode):
    def __init__(self) -> None:
        super().__init__("task_planner")
        self._settings = self.setup.settings.task_planner
        autostart = self.options["autostart"] == "true"
        self._executive = executive = Executive(
            self.setup.planner(), self._settings, autostart=autostart
        )
        self._controller: ControllerStatus | None = None
        self._recorder_missing = bool(self.options["record"])
        self._sent = executive.status(0.0)
        self.advertise(topics.PLAN, topics.ACTION, topics.TASK_STATUS)
        self.listen(topics.FLUENTS, executive.observe, depth=10)
        self.listen(topics.ACTION_STATUS, executive.action_ended, depth=20)
        self.listen(topics.CONTROLLER_STATUS, self._follow_controller)
        self.listen(topics.RUN_INFO, self._follow_recorder)
        self.create_timer(_PERIOD, self._step)
        commands: dict[str, Callable[[], str | None]] = {
            "start": lambda: executive.start(self.now()),
            "step": lambda: executive.start(self.now(), single_step=True),
            "pause": lambda: executive.pause(Reason.OPERATOR_PAUSED.value),
            "abort": lambda: executive.abort(Reason.OPERATOR_ABORTED.value),
        }
        for name, command in commands.items():
            self.create_service(Trigger, name, partial(self._serve, command))

    def problem(self) -> str | None:
        status = self._executive.status(self.now())
        fine = status.state in (TaskState.RUNNING, TaskState.SUCCEEDED)
        return None if fine else f"{status.state.value}: {status.reason}"

    def clock_stopped(self) -> None:
        if self._sent.state is TaskState.RUNNING:
            self._executive.pause("the clock stopped")

    def stop(self) -> None:
        self._executive.abort("the planner was shut down")
        self._send_status()

    def _follow_controller(self, status: ControllerStatus) -> None:
        self._controller = status

    def _follow_recorder(self, _: RunInfo) -> None:
        self._recorder_missing = False

    def _missing_part(self, now: float) -> str | None:
        controller = self._controller
        if not controller or abs(now - controller.time) > self._settings.input_timeout:
            return "no heartbeat from the arm controller"
        return controller.waiting_for or (
            "no word from the recorder" if self._recorder_missing else None
        )

    def _step(self) -> None:
        self.take_messages()
        now = self.now()
        self._executive.waiting_for = self._missing_part(now)
        output = self._executive.step(now)
        for adopted in output.plans:
            self.send(topics.PLAN, adopted)
            self.get_logger().info(f"planned {len(adopted.plan.actions)} actions: {adopted.reason}")
        self._send_status()
        for request in output.requests:
            self.send(topics.ACTION, request)
            self.get_logger().info(str(request.action))

    def _send_status(self) -> None:
        status = self._executive.status(self.now())
        due = abs(status.time - self._sent.time) >= _HEARTBEAT_PERIOD
        if due or not status.says_the_same_as(self._sent):
            self.send(topics.TASK_STATUS, status)
            self._sent = status

    def _serve(self, command: Callable[[], str | None], _: Any, response: Any) -> Any:
        refusal = command()
        self._send_status()
        response.success, response.message = refusal is None, refusal or self._sent.state.value
        return response
