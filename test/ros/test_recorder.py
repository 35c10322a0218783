import resource
import signal

import numpy as np
import pytest
from ros_graph import PATIENCE
from rosbags.highlevel import AnyReader

from surgical_autonomy.messages import topics
from surgical_autonomy.ros.node import build, message_class, reliable
from surgical_autonomy.task.atoms import Atom
from surgical_autonomy.workflows.replay import RecordedRun

IN_HAND = Atom.parse("in_hand(psm1,ring,green)")


def test_the_graph_solves_standard_and_the_recording_loses_nothing(graph_of, tmp_path):
    graph = graph_of(record=tmp_path / "bag")
    graph.start()
    assert graph.wait(PATIENCE) == 0, graph.log
    graph.stop()
    with RecordedRun(tmp_path / "bag") as run:
        requests, statuses = list(run.values(topics.ACTION)), list(run.values(topics.ACTION_STATUS))
        assert [request.id for request in requests] == list(range(1, 37))
        assert sorted(status.id for status in statuses) == sorted(2 * list(range(1, 37)))
        for name, arm in run.arms.items():
            for channel in (*arm.measured, *arm.setpoint, arm.joints):
                times = np.array([time for time, _ in run.values(channel)])
                assert times[0] < requests[0].time < statuses[-1].time < times[-1]
                assert np.diff(times) == pytest.approx(0.01)
            # The arm's own report of its setpoint shows every command that it got.
            sent = np.array([pose.position for _, pose in run.values(arm.servo.pose)])
            for _, pose in run.values(arm.setpoint.pose):
                assert np.linalg.norm(sent - pose.position, axis=1).min() < 1e-5, name
        assert next(run.values(topics.SCORE)).success
        live = {seen.time: seen for seen in run.values(topics.FLUENTS)}
        again = [seen for _, seen in run.perceive_again()]
        during = {time for time in live if requests[0].time <= time <= statuses[-1].time}
        assert len(during) > 100
        assert during <= {seen.time for seen in again}
        # Tools are tracked in the colour image, so JPEG may move a change by one frame.
        order = sorted(live)
        shifted = [seen for seen in again if seen != live[seen.time]]
        assert len(shifted) <= 3
        for seen in shifted:
            index = order.index(seen.time)
            near = [live[time].fluents for time in order[max(index - 1, 0) : index + 2]]
            assert frozenset.intersection(*near) <= seen.fluents <= frozenset.union(*near)
        assert run.bag.loss is None
    with AnyReader([tmp_path / "bag"]) as reader:
        assert all(
            reader.deserialize(raw, each.msgtype).header for each, _, raw in reader.messages()
        )


def test_observing_commands_nothing_and_survives_kill_9(graph_of, tmp_path):
    settings = tmp_path / "settings.yaml"
    settings.write_text("recorder: {ros__parameters: {extra_topics: [/pedal, markers]}}")
    graph = graph_of(mode="observe", record=tmp_path / "bag", params_file=settings)
    kind = "std_msgs/msg/Bool"
    pedal = graph.node.create_publisher(message_class(kind), "/pedal", reliable(1, latched=True))
    pedal.publish(build(kind, data=True))
    fluents = graph.follow(topics.FLUENTS)
    graph.start()
    graph.until(lambda: "] recording psm1" in graph.log)
    assert "GB free" in graph.log
    assert set(graph.processes) == {"simulator", "perception", "motion_encoder", "recorder"}
    assert graph.node.count_publishers("/sim/simulator/PSM1/servo_cp") == 0
    killed_at = fluents[-1].time
    graph.processes["recorder"].send_signal(signal.SIGKILL)
    graph.processes["recorder"].wait()
    with RecordedRun(tmp_path / "bag") as run:
        assert max(time for time, _ in run.values(run.arms["psm1"].measured.pose)) > killed_at - 1
        extras = {
            t: run.bag.decode(t, raw) for t, _, raw in run.bag.messages(["/pedal", "/sim/markers"])
        }
        assert extras["/pedal"].data is True
        assert extras["/sim/markers"].markers[1].ns == "board"
        assert run.entries["mode"] == "observe"


def test_the_task_goes_on_when_the_disk_is_full(graph_of, one_ring, tmp_path):
    graph = graph_of(scene=one_ring, record=tmp_path / "bag")
    fluents = graph.follow(topics.FLUENTS)
    graph.start()
    graph.until(lambda: fluents and IN_HAND in fluents[-1].fluents)
    full_at = fluents[-1].time
    (file,) = (tmp_path / "bag").glob("*.mcap")
    room = file.stat().st_size + 100_000  # so that the file ends inside a record
    resource.prlimit(graph.processes["recorder"].pid, resource.RLIMIT_FSIZE, (room, room))
    assert graph.wait(PATIENCE) == 0, graph.log
    graph.until(lambda: "recording stopped" in graph.log)
    with RecordedRun(tmp_path / "bag") as run:
        last_frame = max(time for time, _ in run.values(run.camera.depth))
        assert full_at - 1 < last_frame < full_at + 2
        assert run.bag.loss is not None


def test_an_earlier_recording_stops_the_launch_before_anything_moves(graph_of, tmp_path):
    graph = graph_of(record=tmp_path)
    graph.start()
    assert graph.wait(PATIENCE) == 2
    assert "never overwrites" in graph.log
    assert "planned" not in graph.log
