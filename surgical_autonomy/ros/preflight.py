"""The `preflight` node: the checks of `doctor`, repeated until the task first runs."""

from surgical_autonomy.messages import topics
from surgical_autonomy.ros.preflight_listener import POLLING_PERIOD, WINDOW, ListeningNode
from surgical_autonomy.task.values import Check, Preflight, TaskState, TaskStatus
from surgical_autonomy.workflows.preflight.checks import all_checks
from surgical_autonomy.workflows.preflight.files import FileChecks

_REST = 1.0
"""After a round that passed."""


class PreflightNode(ListeningNode):
    def __init__(self) -> None:
        super().__init__("preflight")
        self._files = FileChecks(self.setup)
        self._failed: list[Check] | None = None
        self._begins_at, self._listening, self._ran = 0.0, False, False
        self.advertise(topics.PREFLIGHT)
        self.listen(topics.TASK_STATUS, self._follow_task, depth=100)
        self.every(2 * POLLING_PERIOD, self._poll)

    def problem(self) -> str | None:
        if self._failed is None:
            return None if self._ran else "checking"
        return next((f"{each.name}: {each.detail}; {each.remedy}" for each in self._failed), None)

    def _follow_task(self, status: TaskStatus) -> None:
        self._ran |= status.state is TaskState.RUNNING

    def _poll(self) -> None:
        self.take_messages()
        now = self.now()
        if self._ran and self._failed == []:
            self.stop_listening()
        elif not self._listening and now > self._begins_at:
            self.discover()
            self.begin_window()
            self._begins_at, self._listening = now, True
        elif self._listening and now >= self._begins_at + WINDOW:
            checks = all_checks(self.survey, self._files)
            self.send(topics.PREFLIGHT, Preflight(now, tuple(checks)))
            self._failed = [check for check in checks if not check.passed]
            self._begins_at, self._listening = now + (0 if self._failed else _REST), False
