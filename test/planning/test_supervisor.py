import pytest

from surgical_autonomy.planning.supervisor import Supervisor
from surgical_autonomy.task.layout import start_observation
from surgical_autonomy.task.values import ActionState, ActionStatus, Observation, TaskState


class Desk:
    def __init__(self, setup):
        self.supervisor = Supervisor(setup.planner(), setup.settings.task_planner, autostart=False)
        self.supervisor.controller_alive = True
        self.start, self.now = start_observation(setup.board, {"green": "grey1"}), 0.0
        self.play(0.5)

    def play(self, seconds, answer=None):
        sent = []
        for _ in range(round(10 * seconds)):
            self.now += 0.1
            self.supervisor.observe(Observation(self.now, self.start.fluents, self.start.rings))
            for request in self.supervisor.step(self.now).requests:
                sent.append(str(request.action))
                if answer:
                    status = ActionStatus(self.now, request.id, request.action, answer, "as told")
                    self.supervisor.action_ended(status)
        return sent

    @property
    def status(self):
        return self.supervisor.status(self.now)


@pytest.fixture
def desk(setup):
    return Desk(setup)


def test_a_pause_while_a_step_is_shown_cancels_it(desk):
    assert desk.supervisor.start(desk.now, single_step=True) is None
    assert desk.play(1) == []
    assert desk.status.reason == "next: move(psm1,ring,green)"
    assert desk.supervisor.pause() is None
    assert desk.play(3) == []
    assert desk.supervisor.start(desk.now, single_step=True) is None
    assert desk.play(3) == ["move(psm1,ring,green)"]


def test_a_rehearsal_follows_the_ring_to_where_the_plan_would_carry_it(desk):
    assert desk.supervisor.rehearse(desk.now) is None
    assert "still running" in desk.supervisor.start(desk.now)
    assert desk.play(2, ActionState.SUCCEEDED) == [
        "hover(psm1,ring,green)",
        "hover(psm1,center)",
        "hover(psm2,center)",
        "hover(psm2,peg,green)",
        "park(psm1)",
        "park(psm2)",
    ]
    assert desk.status.state is TaskState.WAITING


def test_an_errand_that_fails_is_paused_or_loses_the_controller_goes_no_further(desk):
    desk.supervisor.park(desk.now)
    assert desk.play(1, ActionState.FAILED) == ["park(psm1)"]
    assert "the parking stopped at park(psm1): as told" in desk.status.reason
    desk.supervisor.park(desk.now)
    assert desk.supervisor.pause() is None
    assert desk.play(1) == []
    desk.supervisor.park(desk.now)
    desk.supervisor.controller_alive = False
    assert desk.play(1) == []
    assert desk.status.state is not TaskState.RUNNING


def test_only_the_jaws_may_move_without_a_calibration(desk):
    supervisor = desk.supervisor
    supervisor.waiting_for = "no calibration"
    for command in (supervisor.start, supervisor.rehearse, supervisor.park):
        assert command(desk.now) == "no calibration"
    assert supervisor.open_jaw(desk.now, ("psm2",)) is None
    assert desk.play(1, ActionState.SUCCEEDED) == ["open_jaw(psm2)"]
