from collections import Counter

import numpy as np
import pytest
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader

from surgical_autonomy.messages import topics
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.layout import Scenario
from surgical_autonomy.workflows.replay import RecordedRun
from surgical_autonomy.workflows.run import run_episode

SCENARIO = Scenario("test", {"green": "grey1"}, 0, "nominal")


@pytest.fixture(scope="module")
def recorded(setup, tmp_path_factory):
    folder, ticks = tmp_path_factory.mktemp("recorded") / "bag", []
    outcome, _ = run_episode(setup, SCENARIO, record=folder, watch=ticks.append)
    return folder, ticks, outcome


def test_a_recording_holds_what_happened_and_what_was_in_force(setup, recorded):
    folder, ticks, outcome = recorded
    with RecordedRun(folder) as run:
        assert (run.board, run.settings) == (setup.board, setup.settings)
        assert run.robot.model_dump() == setup.robot.model_dump()
        assert run.entries["axioms"] == setup.rules.axioms
        assert list(run.values(topics.SCORE)) == [outcome.score]
        assert list(run.values(topics.PLAN)) == [p for t in ticks for p in t.planning.plans]
        statuses = [status for tick in ticks for status in tick.control.statuses]
        assert list(run.values(topics.ACTION_STATUS)) == statuses
        assert [q for _, q in run.values(run.arms["psm2"].joints)] == [
            t.joints["psm2"] for t in ticks
        ]
        depths = [tick.frame.depth for tick in ticks if tick.frame]
        assert np.array_equal([depth for _, depth in run.values(run.camera.depth)], depths)


def test_perception_over_a_recording_gives_the_live_fluents(recorded):
    folder, ticks, _ = recorded
    with RecordedRun(folder) as run:
        again = [seen for _, seen in run.perceive_again()]
    assert again == [tick.perceived[1] for tick in ticks if tick.perceived]


def test_other_libraries_decode_every_message_by_the_bags_own_definitions(recorded):
    with AnyReader([recorded[0]]) as reader:
        decoded = Counter(
            connection.topic
            for connection, _, raw in reader.messages()
            if reader.deserialize(raw, connection.msgtype).header
        )
    with next(recorded[0].glob("*.mcap")).open("rb") as file:
        stored = make_reader(file, validate_crcs=True).iter_messages()
        assert Counter(channel.topic for _, channel, _ in stored) == decoded
    assert decoded["/sim/simulator/PSM1/measured_cp"] == len(recorded[1])


def test_a_recording_is_never_overwritten(setup, recorded):
    before = {path: path.stat().st_size for path in recorded[0].iterdir()}
    with pytest.raises(InputError, match="never overwrites"):
        run_episode(setup, SCENARIO, record=recorded[0])
    assert {path: path.stat().st_size for path in recorded[0].iterdir()} == before
