"""The `task_planner` node."""

from collections.abc import Callable
from functools import partial

from surgical_autonomy.messages import topics
from surgical_autonomy.planning.supervisor import Supervisor
from surgical_autonomy.ros.node import PartNode
from surgical_autonomy.task.atoms import ARMS, ERRANDS
from surgical_autonomy.task.values import (
    ControllerStatus,
    Observation,
    Preflight,
    RunInfo,
    TaskState,
)

_PERIOD = 0.02
_HEARTBEAT_PERIOD = 0.015


class TaskPlannerNode(PartNode):
    def __init__(self) -> None:
        super().__init__("task_planner")
        self._settings = self.setup.settings.task_planner
        autostart = self.options["autostart"] == "true"
        self._supervisor = supervisor = Supervisor(
            self.setup.planner(), self._settings, autostart=autostart
        )
        self._controller: ControllerStatus | None = None
        self._recorder_missing = bool(self.options["record"])
        self._preflight = (
            "no preflight has passed yet" if self.setup.robot.needs_preflight else None
        )
        self._sent = supervisor.status(0.0)
        self.advertise(topics.PLAN, topics.ACTION, topics.ERRAND, topics.TASK_STATUS)
        self.listen(topics.FLUENTS, self._observe, depth=10, wake=True)
        self.listen(topics.ACTION_STATUS, supervisor.action_ended, depth=50)
        self.listen(topics.ERRAND_STATUS, supervisor.action_ended, depth=20)
        self.listen(topics.CONTROLLER_STATUS, self._follow_controller)
        self.listen(topics.RUN_INFO, self._follow_recorder)
        self.listen(topics.PREFLIGHT, self._follow_preflight)
        self.poll(_PERIOD, self._step)
        commands: dict[str, Callable[[float], str | None]] = {
            "start": supervisor.start,
            "step": partial(supervisor.start, single_step=True),
            "pause": lambda _: supervisor.pause(),
            "abort": lambda _: supervisor.abort(),
            "rehearse": supervisor.rehearse,
            "park": supervisor.park,
            "open_jaw": supervisor.open_jaw,
            **{f"{arm}/open_jaw": partial(supervisor.open_jaw, arms=(arm,)) for arm in ARMS},
        }
        for name, command in commands.items():
            self.serve(name, command, self._acknowledge)

    def problem(self) -> str | None:
        status = self._supervisor.status(self.now())
        fine = status.state in (TaskState.RUNNING, TaskState.SUCCEEDED)
        return None if fine else f"{status.state.value}: {status.reason}"

    def clock_stopped(self) -> None:
        if self._sent.state is TaskState.RUNNING:
            self._supervisor.executive.pause("the clock stopped")

    def stop(self) -> None:
        self._supervisor.abort("the planner was shut down")
        self._send_status()

    def _observe(self, seen: Observation) -> None:
        self._supervisor.observe(seen)
        self._step()

    def _follow_controller(self, status: ControllerStatus) -> None:
        self._controller = status

    def _follow_recorder(self, _: RunInfo) -> None:
        self._recorder_missing = False

    def _follow_preflight(self, preflight: Preflight) -> None:
        failed = [check for check in preflight.checks if not check.passed]
        causes = (f"{check.name}: {check.detail} ({check.remedy})" for check in failed[:1])
        self._preflight = next((f"the preflight failed: {cause}" for cause in causes), None)

    def _missing_part(self) -> str | None:
        if self.setup.robot.needs_preflight and not self.setup.calibration:
            return "no calibration: run `surgical-autonomy calibrate`, and pass calibration:=FILE"
        if not (self._controller and self._supervisor.controller_alive):
            return "no heartbeat from the arm controller"
        no_recorder = "no word from the recorder" if self._recorder_missing else None
        return self._controller.waiting_for or self._preflight or no_recorder

    def _step(self) -> None:
        self.take_messages()
        now, supervisor, controller = self.now(), self._supervisor, self._controller
        if now == 0:
            # Before the first tick of a simulated clock, early stamps would pass for fresh ones.
            return
        supervisor.controller_alive = (
            controller is not None and abs(now - controller.time) <= self._settings.input_timeout
        )
        supervisor.waiting_for = self._missing_part()
        output = supervisor.step(now)
        for adopted in output.plans:
            self.send(topics.PLAN, adopted)
            self.get_logger().info(f"planned {len(adopted.plan.actions)} actions: {adopted.reason}")
        self._send_status()
        for request in output.requests:
            self.send(topics.ERRAND if request.action.name in ERRANDS else topics.ACTION, request)

    def _send_status(self) -> None:
        status = self._supervisor.status(self.now())
        if status.reason != self._sent.reason and status.reason.startswith("next: "):
            self.get_logger().info(status.reason)
        due = abs(status.time - self._sent.time) >= _HEARTBEAT_PERIOD
        if due or not status.says_the_same_as(self._sent):
            self.send(topics.TASK_STATUS, status)
            self._sent = status

    def _acknowledge(self) -> str:
        self._send_status()
        return str(self._sent.state.value)
