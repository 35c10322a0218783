"""The executive against a world that the test plays, using the domain's own effects."""

from itertools import pairwise

import pytest

from surgical_autonomy.planning.executive import Executive
from surgical_autonomy.task.atoms import Atom
from surgical_autonomy.task.layout import load_layout, start_observation
from surgical_autonomy.task.values import ActionState, ActionStatus, Observation, TaskState


class Stage:
    def __init__(self, setup, layout, autostart=True, **changes):
        self.planner = setup.planner()
        settings = setup.settings.task_planner.model_copy(update=changes)
        self.executive = Executive(self.planner, settings, autostart=autostart)
        start = start_observation(setup.board, layout)
        self.fluents, self.rings, self.time = start.fluents, start.rings, 0.0
        self.batches, self.reasons = [], []
        self.blind = self.blocked = False
        self.queue, self.succeeded, self.cancelled = [], set(), []

    def perform(self, request):
        if request.action.name != "park":
            self.fluents = self.planner.outcome(self.fluents, request.action)
        return ActionState.SUCCEEDED

    def play(self, frames=2000):
        for _ in range(frames):
            self.time += 0.1
            if not self.blind:
                self.executive.observe(
                    Observation(self.time, self.fluents, self.rings, self.blocked)
                )
            output = self.executive.step(self.time)
            self.reasons += [plan.reason for plan in output.plans]
            self.queue += output.requests
            self.serve()
        return self.executive.status(self.time)

    def serve(self):
        """What the controller does: in each frame, the actions that wait for nothing."""
        for request in list(self.queue):
            if request.id <= self.executive.status(self.time).withdrawn:
                self.cancelled.append(str(request.action))
                self.end(request, ActionState.CANCELLED)
        due = [each for each in self.queue if self.succeeded.issuperset(each.after)]
        self.batches += [[str(each.action) for each in due]] if due else []
        for request in due:
            self.end(request, self.perform(request))

    def end(self, request, state):
        self.queue.remove(request)
        if state is ActionState.SUCCEEDED:
            self.succeeded.add(request.id)
        if state:
            status = ActionStatus(self.time, request.id, request.action, state, "as told")
            self.executive.action_ended(status)


def test_a_plan_runs_on_both_arms_and_counts_its_handovers(setup):
    stage = Stage(setup, load_layout("standard", setup.board))
    status = stage.play()
    assert status.state is TaskState.SUCCEEDED
    assert (status.actions_done, status.handovers, status.replans) == (36, 4, 0)
    assert max(map(len, stage.batches)) == 2


@pytest.mark.parametrize("sequential", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_dispatch_never_deadlocks_or_replans_in_an_obedient_world(setup, seed, sequential):
    stage = Stage(setup, load_layout("random", setup.board, seed), sequential=sequential)
    status = stage.play(100)
    assert (status.state, status.replans) == (TaskState.SUCCEEDED, 0)
    assert not sequential or max(map(len, stage.batches)) == 1


def test_an_effect_that_never_shows_is_retried_a_bounded_number_of_times(setup):
    stage = Stage(setup, {"red": "grey1"}, max_retries=2)
    stage.perform = lambda _: ActionState.SUCCEEDED
    status = stage.play()
    assert (status.state, status.cause, len(stage.reasons)) == (TaskState.FAILED, "retries", 3)
    assert ["park(psm1)"] in stage.batches, "it looks again before it gives up"
    assert "at(psm1,ring,red) is not true" in status.reason


def test_an_action_that_was_sent_ahead_is_withdrawn_if_the_axioms_cease_to_allow_it(setup):
    stage = Stage(setup, {"red": "grey1"})
    while ["extract(psm1,ring,red)"] not in stage.batches:
        stage.play(1)
    stage.fluents |= start_observation(setup.board, {"blue": "red"}).fluents
    stage.rings |= {"blue"}
    assert stage.play().state is TaskState.SUCCEEDED
    assert stage.reasons[1].startswith("move(psm1,peg,red) is no longer allowed: ")
    assert "blue" in stage.reasons[1]
    assert stage.cancelled[0] == "move(psm1,peg,red)"


def test_no_plan_is_explained(setup):
    stage = Stage(setup, {"blue": "grey1"})
    stage.fluents -= {Atom.parse("reachable(psm1,peg,blue)")}
    status = stage.play(10)
    assert (status.cause, status.reason) == ("no_plan", "no arm reaches the blue peg")


def test_a_ring_that_vanishes_is_no_success(setup):
    stage = Stage(setup, {"red": "grey1", "green": "green"})
    stage.play(5)
    stage.fluents = frozenset(f for f in stage.fluents if ("ring", "green") not in pairwise(f.args))
    stage.rings = frozenset({"red"})
    status = stage.play()
    assert (status.cause, status.reason) == ("ring_lost", "the green ring is no longer in view")


def test_an_empty_board_is_no_success(setup):
    status = Stage(setup, {}).play(10)
    assert (status.state, status.reason) == (TaskState.WAITING, "no ring is in view")


def test_the_operator_starts_steps_and_aborts(setup):
    stage = Stage(setup, {"red": "grey1", "green": "grey3"}, autostart=False)
    assert "no fresh fluents" in stage.executive.start(0.0)
    assert stage.play(10).state is TaskState.WAITING
    for count in (1, 2):
        assert stage.executive.start(stage.time, single_step=True) is None
        assert stage.play(10).state is TaskState.PAUSED
        assert sum(map(len, stage.batches)) == count
    assert stage.executive.abort("enough") is None
    assert stage.executive.start(stage.time) == "the task is aborted"
    assert stage.play(10).actions_done == 2


def test_lost_perception_pauses_until_told(setup):
    stage = Stage(setup, {"red": "grey1"})
    stage.play(5)
    stage.blind = True
    assert stage.play(10).reason == "no fresh fluents from perception"
    stage.blind = False
    assert stage.play(10).state is TaskState.PAUSED
    assert stage.executive.start(stage.time) is None
    assert stage.play(20).state is TaskState.SUCCEEDED


def test_an_action_that_never_ends_pauses_the_task(setup):
    stage = Stage(setup, {"red": "grey1"}, action_timeout=2.0)
    stage.perform = lambda _: None
    status = stage.play(40)
    assert status.state is TaskState.PAUSED
    assert status.reason == "the controller did not end move(psm1,ring,red)"


@pytest.mark.parametrize(("look_ahead", "sent"), [(0, 1), (3, 4)])
def test_no_more_is_sent_ahead_than_the_setting_allows(setup, look_ahead, sent):
    stage = Stage(setup, {"red": "grey1"}, look_ahead=look_ahead)
    stage.perform = lambda _: None
    status = stage.play(10)
    assert len(stage.queue) + 1 == sent
    assert [each.after[-1] for each in stage.queue] == list(range(1, sent))
    assert [str(action) for action in status.running] == ["move(psm1,ring,red)"]


def test_a_ring_out_of_reach_ends_the_task_after_the_others_are_placed(setup):
    stage = Stage(setup, {"red": (0.0, 0.2), "green": "grey1", "blue": "grey2"})
    status = stage.play(100)
    assert (status.cause, status.reason) == ("no_plan", "no arm reaches the red ring")
    assert {Atom.parse(f"on(ring,{ring},peg,{ring})") for ring in ("green", "blue")} < stage.fluents


def test_a_ring_that_keeps_failing_does_not_keep_the_others_waiting(setup):
    stage = Stage(setup, {"red": "grey1", "blue": "grey2"})
    obey = stage.perform
    stage.perform = lambda each: ActionState.FAILED if "red" in each.action.args else obey(each)
    assert stage.play(300).cause == "retries"
    assert Atom.parse("on(ring,blue,peg,blue)") in stage.fluents


def test_nothing_is_concluded_while_the_view_is_blocked(setup):
    stage = Stage(setup, {"red": "grey1"}, action_timeout=5.0)
    stage.play(5)
    stage.blocked = True
    status = stage.play(30)
    assert (status.state, status.reason) == ("running", "waiting while something hides the board")
    stage.blocked = False
    status = stage.play(30)
    assert (status.state, status.replans) == (TaskState.SUCCEEDED, 0)


def test_a_view_that_stays_blocked_pauses_the_task(setup):
    stage = Stage(setup, {"red": "grey1"}, action_timeout=5.0)
    stage.play(5)
    stage.blocked = True
    status = stage.play(60)
    assert (status.state, status.reason) == (TaskState.PAUSED, "something hides the board")


def test_fluents_that_never_settle_pause_the_task(setup):
    stage = Stage(setup, {"red": "red"})
    for _ in range(40):
        stage.fluents ^= {Atom.parse("on(ring,red,peg,red)")}
        status = stage.play(1)
    assert (status.state, status.reason) == ("paused", "what the camera sees keeps changing")
