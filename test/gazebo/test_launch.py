"""The real nodes against Gazebo."""

import os
import signal
from contextlib import closing
from pathlib import Path

import pytest
from ros_graph import PATIENCE, WatchedGraph

from surgical_autonomy.messages import topics


@pytest.fixture
def graph(tmp_path):
    scene = tmp_path / "scene.yaml"
    scene.write_text("rings: {red: grey3}")
    with closing(WatchedGraph(tmp_path, robot="gazebo", scene=scene)) as graph:
        yield graph


def server_of(graph):
    graph.until(lambda: "GZ_PARTITION" in graph.log or graph.processes["gazebo"].poll())
    node = graph.processes["gazebo"].pid
    assert "GZ_PARTITION" in graph.log, graph.log
    return int(Path(f"/proc/{node}/task/{node}/children").read_text())


def is_running(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_a_ring_is_handed_over_and_placed(graph):
    graph.start("gazebo", "perception", "task_planner", "arm_controller")
    server = server_of(graph)
    assert graph.wait(PATIENCE) == 0, graph.log
    assert "Rings: red on red." in graph.log
    assert "handovers 1," in graph.log
    assert not is_running(server)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_server_ends_with_its_node(graph, ending):
    ticks = graph.follow(topics.CLOCK)
    graph.start("gazebo")
    server = server_of(graph)
    graph.until(lambda: ticks)
    graph.processes["gazebo"].send_signal(ending)
    graph.until(lambda: not is_running(server))


def test_a_dead_server_ends_the_launch_with_the_cause(graph):
    graph.start("gazebo")
    server = server_of(graph)
    if os.environ["GAZEBO_NETWORK"] == "private":
        assert Path(f"/proc/{server}/ns/net").readlink() != Path("/proc/self/ns/net").readlink()
    assert b"GZ_IP=127.0.0.1\0" in Path(f"/proc/{server}/environ").read_bytes()
    os.kill(server, signal.SIGKILL)
    assert graph.wait(PATIENCE) == 1
    assert "the Gazebo server ended" in graph.log
    assert "Traceback" not in graph.log
