import signal

import numpy as np
import pytest
from ros_graph import PATIENCE

from surgical_autonomy.messages.arms import ArmTopics
from surgical_autonomy.messages.motion import ACTIVITY_SCORES, ENCODING
from surgical_autonomy.task.values import ArmState
from surgical_autonomy.workflows.motion.loading import load_model


def test_the_node_publishes_what_the_python_encoder_gives(setup, graph_of, one_ring):
    graph = graph_of(scene=one_ring, autostart="false")
    encodings, scores = graph.follow(ENCODING), graph.follow(ACTIVITY_SCORES)
    streams = {
        name: [graph.follow(channel) for channel in ArmTopics(arm.namespace).measured]
        for name, arm in setup.robot.arms.items()
    }
    graph.start()
    # The node and the test begin to listen at different times, so let a whole window pass.
    graph.until(lambda: all(poses and jaws for poses, jaws in streams.values()))
    heard = len(encodings) + load_model(None).recipe.past
    graph.until(lambda: len(encodings) > heard and "call start to begin" in graph.log)
    assert graph.call("start").success
    graph.until(lambda: "release(psm2)" in graph.log)
    graph.processes["motion_encoder"].send_signal(signal.SIGKILL)
    assert graph.wait(PATIENCE) == 0, "the task goes on without the encoder"

    states = [
        (name, ArmState(time, pose, jaw[0]))
        for name, (poses, jaws) in streams.items()
        for jaw_at in [dict(jaws)]
        for time, pose in poses
        if (jaw := jaw_at.get(time))
    ]
    encoder, expected = setup.motion_encoder(), {}
    for name, state in sorted(states, key=lambda each: each[1].time):
        expected |= {round(each.time, 3): each for each in encoder.add(name, state)}
    for encoding in encodings[-15:-5]:
        assert encoding.values == pytest.approx(
            expected[round(encoding.time, 3)].encoding, abs=1e-4
        )
    assert np.ptp([each.scores["grasp"] for each in scores]) > 0.5
    assert set(scores[0].scores) == {"reach", "grasp", "extract", "hand_over", "place"}
