"""Real rclpy nodes, each in its own process."""

import signal

import numpy as np
import pytest
from episodes import peak_rates
from ros_graph import PATIENCE

from surgical_autonomy.messages import topics
from surgical_autonomy.messages.arms import ArmTopics
from surgical_autonomy.messages.camera import image_channel
from surgical_autonomy.task.atoms import Atom
from surgical_autonomy.task.values import ArmState

PSM1 = ArmTopics("simulator/PSM1")
IN_HAND = Atom.parse("in_hand(psm1,ring,green)")


def doing(statuses, action):
    return lambda: statuses and Atom.parse(action) in statuses[-1].running


def at_rest(statuses, state):
    return lambda: statuses and statuses[-1].state == state and not statuses[-1].running


@pytest.mark.parametrize("scene", ["occupied", "scattered"])
def test_the_graph_solves_a_scene_and_a_real_arm_hears_nothing(graph_of, scene):
    graph = graph_of(scene=scene, namespace="/")
    graph.listen("/PSM1/servo_cp", "geometry_msgs/msg/PoseStamped")
    graph.start()
    graph.until(lambda: "planned" in graph.log)
    assert graph.node.count_publishers("/simulator/PSM1/servo_cp") == 1
    assert graph.node.count_publishers("/PSM1/servo_cp") == 0
    assert graph.wait(PATIENCE) == 0, graph.log
    assert "red on red, blue on blue, green on green, yellow on yellow" in graph.log


def test_nodes_start_in_any_order_and_say_what_they_wait_for(graph_of, one_ring):
    graph = graph_of(scene=one_ring, autostart="false")
    diagnostics = graph.listen("/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")
    overlays = graph.follow(image_channel("overlay"))
    markers = graph.listen("markers", "visualization_msgs/msg/MarkerArray")
    commands = graph.follow(PSM1.servo.pose)

    def says(node, words):
        return lambda: any(
            each.status[0].name == f"/sim/{node}" and words in each.status[0].message
            for each in diagnostics
        )

    graph.start("arm_controller", "task_planner")
    graph.until(says("arm_controller", "waiting for /clock"))
    graph.start("simulator")
    graph.until(says("task_planner", "no fresh scene from perception"))
    assert not graph.call("start").success
    graph.start("perception")
    graph.until(says("task_planner", "call start"))
    graph.until(lambda: overlays and markers and says("simulator", "ready")())
    assert overlays[0][1].shape == (480, 640, 3)
    assert {"green ring", "grey1 peg", "board"} <= {each.ns for each in markers[0].markers}
    assert commands == []
    assert graph.call("abort").success
    assert graph.wait(PATIENCE) == 1
    assert "Failed: the operator aborted the task" in graph.log


def test_step_pause_and_lost_perception_hold_the_arms_until_start(graph_of, one_ring):
    graph = graph_of(scene=one_ring, autostart="false")
    statuses, fluents = graph.follow(topics.TASK_STATUS), graph.follow(topics.FLUENTS)
    graph.start()
    graph.until(lambda: statuses and "call start" in statuses[-1].reason)
    assert graph.call("step").success
    graph.until(at_rest(statuses, "paused"))
    assert statuses[-1].actions_done == 1

    assert graph.call("start").success
    graph.until(doing(statuses, "move(psm1,center)"))
    assert graph.call("pause").success
    graph.until(at_rest(statuses, "paused"))
    assert IN_HAND in fluents[-1].fluents

    assert graph.call("start").success
    graph.until(doing(statuses, "move(psm2,ring,green)"))
    graph.processes["perception"].send_signal(signal.SIGSTOP)
    graph.until(at_rest(statuses, "paused"))
    graph.processes["perception"].send_signal(signal.SIGCONT)
    assert "perception" in statuses[-1].reason
    paused_at = statuses[-1].time
    graph.until(lambda: statuses[-1].time > paused_at + 1.5)
    assert statuses[-1].state == "paused"
    assert graph.call("start").success
    assert graph.wait(PATIENCE) == 0, graph.log


def test_ctrl_c_brakes_the_arm_and_keeps_the_grip(graph_of, one_ring):
    graph = graph_of(scene=one_ring)
    statuses, fluents = graph.follow(topics.TASK_STATUS), graph.follow(topics.FLUENTS)
    commands, jaws = graph.follow(PSM1.servo.pose), graph.follow(PSM1.servo.jaw)
    graph.start()
    graph.until(doing(statuses, "move(psm1,center)"))
    moving_from = statuses[-1].time
    graph.until(lambda: commands[-1][0] > moving_from + 0.15)
    graph.processes["arm_controller"].send_signal(signal.SIGINT)
    graph.until(at_rest(statuses, "paused"))
    assert graph.processes["arm_controller"].wait(PATIENCE) == 0
    graph.until(lambda: fluents[-1].time > commands[-1][0] + 0.5)
    assert IN_HAND in fluents[-1].fluents
    assert jaws[-1][1] == pytest.approx([-0.349])
    speed, acceleration = peak_rates([ArmState(*each, 0) for each in [*commands, commands[-1]]])
    assert (speed <= 0.1, acceleration <= 0.5) == (True, True)
    assert np.median(np.diff([time for time, _ in commands])) == pytest.approx(0.01)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"scene": "nowhere"}, "neither a file nor a built-in scene"), ({"seed": "x"}, "seed must")],
)
def test_bad_arguments_end_the_graph_with_a_message(graph_of, arguments, message):
    graph = graph_of(**arguments)
    graph.start()
    assert graph.wait(PATIENCE) == 2
    assert message in graph.log
