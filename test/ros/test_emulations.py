"""The dvrk and ambf profiles, against the simulator's emulation of each protocol."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from emulated_labs import CAUSES, PHASES, Operator, true_calibration
from episodes import peak_rates
from ros_graph import PATIENCE, WatchedGraph

from surgical_autonomy.messages import topics
from surgical_autonomy.messages.arms import arm_topics, joint_channel
from surgical_autonomy.sim.emulation import displaced
from surgical_autonomy.task.robot import JOINTS, load_robot
from surgical_autonomy.task.values import ArmState
from surgical_autonomy.workflows.replay import RecordedRun
from surgical_autonomy.workflows.setup import Setup


@pytest.fixture
def lab(graph_of, one_ring, tmp_path):
    def make(robot="dvrk", **arguments):
        defaults = {"scene": one_ring, "calibration": true_calibration(tmp_path, robot)}
        graph = graph_of(robot=robot, emulate="true", autostart="false", **defaults | arguments)
        return Operator(graph, robot)

    return make


def command(graph, *words):
    environment = os.environ | {"ROS_DOMAIN_ID": str(graph.domain)}
    code = "from surgical_autonomy.cli.main import main; main()"
    words = [sys.executable, "-c", code, *map(str, words), "--emulate", "--json"]
    done = subprocess.run(words, env=environment, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("robot", ["dvrk", "ambf"])
def test_from_calibrate_to_a_solved_scene(graph_of, tmp_path, robot):
    calibration, seed = tmp_path / "lab.yaml", 3
    graph = graph_of(robot=robot, emulate="true", mode="observe", seed=seed)
    ticks = graph.follow(topics.CLOCK, lossy=True)
    graph.start("simulator")
    graph.until(lambda: ticks)
    command(graph, "calibrate", "--robot", robot, "-o", calibration)
    checks = command(graph, "doctor", "--robot", robot, "--calibration", calibration)["checks"]
    assert len(checks) > 10
    graph.stop()

    truth = displaced(load_robot(robot).emulation(), seed)
    found = Setup.load(robot=robot, emulate=True, calibration=calibration).robot
    corners = np.array([[x, y, 0.01] for x in (-0.04, 0.04) for y in (-0.04, 0.04)])
    pairs = [(truth.camera.pose, found.camera.pose)]
    pairs += [(truth.arms[arm].base, found.arms[arm].base) for arm in truth.arms]
    for true, measured in pairs:
        misses = (measured.pose @ true.pose.inverse()).apply(corners) - corners
        assert np.linalg.norm(misses, axis=1).max() < 0.0005

    arguments = {"calibration": calibration, "seed": seed, "speed": 1, "record": tmp_path / "bag"}
    graph = graph_of(robot=robot, emulate="true", autostart="false", **arguments)
    operator = Operator(graph, robot)
    if robot == "dvrk":
        operator.insist("home")
    operator.insist("start")
    graph.until(lambda: "Rings:" in graph.log or operator.statuses[-1].state == "paused")
    assert "Succeeded" in graph.log, graph.log
    graph.stop()
    with RecordedRun(tmp_path / "bag") as run:
        assert run.entries["calibration"]
        assert next(run.perceive_again())[0].rings["red"].peg.startswith("grey")


def test_start_is_refused_without_a_calibration_or_with_a_wrong_one(lab, tmp_path):
    operator = lab(calibration="")
    operator.insist("home")
    for service in ("start", "step", "rehearse", "park"):
        operator.until_refused(service, "no calibration")
    assert operator.commands() == 0
    operator.graph.stop()

    operator = lab(calibration=true_calibration(tmp_path, "dvrk", seed=1))
    operator.insist("home")
    operator.until_refused("start", "run calibrate")
    assert operator.commands() == 0


def test_a_supervised_transfer_on_a_dvrk(lab):
    operator = lab()
    graph, psm1 = operator.graph, operator.arms["psm1"]
    states = graph.follow(psm1.operating_state)
    operator.until_refused("start", "psm1 is disabled: call home")
    operator.wait(1)
    assert {state.state for state in states} == {"DISABLED"}
    assert {time for time, _ in operator.measured["psm1"]} == {0}
    operator.insist("home")
    operator.until_said("call start")

    for trouble, cause in [
        ("enable teleoperation", "teleoperation is on"),
        ("teleoperate psm2", "another program moves psm2"),
    ]:
        operator.trouble(trouble)
        operator.until_said(cause)
        operator.until_refused("start", cause)
        operator.trouble("none")
    assert operator.commands() == 0

    operator.insist("step")
    operator.until_said("next: move(psm1,ring,green)")
    shown_at = operator.statuses[-1].time
    operator.until_said("one action was run")
    assert operator.poses["psm1"][0][0] > shown_at + 1
    speed, _ = peak_rates([ArmState(*each, 0) for each in operator.poses["psm1"]])
    assert 0.02 < speed <= 0.025

    move = graph.sender(joint_channel("simulator/PSM2/jaw/move_jp", ["jaw"]))
    operator.insist("step")
    move((0.0, [0.6]))
    graph.until(lambda: "psm2" in operator.statuses[-1].reason.lower())
    assert operator.statuses[-1].state == "paused"

    while operator.statuses[-1].reason != "next: move(psm1,center)":
        operator.insist("step")
        operator.until_said("next: ")
    operator.until_begun("move(psm1,center)")
    operator.trouble("teleoperate psm1")
    graph.until(lambda: operator.statuses[-1].state == "paused")
    assert "something else commands it" in operator.statuses[-1].reason
    operator.trouble("none")

    assert graph.call("abort").success
    operator.insist("park")
    operator.until_done("parking")
    assert operator.holders() == {"psm1"}
    operator.insist("psm1/open_jaw")
    operator.until_done("opening")
    graph.until(lambda: not operator.holders())
    assert operator.statuses[-1].state == "aborted"


def test_a_rehearsal_stays_above_the_pegs_and_a_clipped_grip_is_reported(lab):
    operator = lab(speed=1)
    operator.insist("home")
    operator.insist("rehearse")
    operator.until_done("rehearsal")
    robot = displaced(load_robot("dvrk").emulation(), 0)
    for name, arm in robot.arms.items():
        to_board = arm.board_from_base @ arm.frame.pose.inverse()
        poses = [to_board @ pose for _, pose in operator.poses[name]]
        points = np.array([robot.tool.pinch_point(pose) for pose in poses])
        assert points[:, 2].min() > 0.025
        assert np.abs(points[:, 0]).min() < 0.012
        assert min(jaw for _, (jaw,) in operator.jaws[name]) > 0.6

    operator.trouble("release 2.3")
    operator.insist("start")
    operator.until_said("psm1 clips its grip: update to dVRK 2.4")


def test_each_mishap_brakes_both_arms_in_time_and_keeps_the_ring(lab):
    """`benchmarks/stopping.py` has each of them in each phase."""
    operator = lab(speed=0.5)
    operator.insist("home")
    operator.insist("start")
    phases = [PHASES[index] for index in (0, 2, 3, 5, 7, 8)]
    for mishap, action in zip(CAUSES, phases, strict=True):
        operator.until_begun(action)
        stop = operator.stop_by(mishap, action)
        assert stop.braking_after <= (0.5 if CAUSES[mishap] == "perception" else 0.2), stop
        assert stop.cause and stop.ring_kept, (mishap, stop, operator.graph.log)
        operator.insist("start")
    assert operator.graph.wait(PATIENCE) == 0, operator.graph.log


def test_the_run_goes_on_without_the_nodes_that_only_watch(graph_of, one_ring, tmp_path):
    graph = graph_of(scene=one_ring, record=tmp_path / "bag", console="true")
    graph.start()
    graph.until(lambda: "grasp(" in graph.log)
    watchers = ["recorder", "motion_encoder", "console"]
    for name in watchers:
        graph.processes[name].send_signal(signal.SIGKILL)
    assert graph.wait(PATIENCE) == 0, graph.log
    assert all(f"{name} ended. The run goes on" in graph.log for name in watchers)


def real_lab(folder, domain):
    """An emulated dVRK under the real names and on the wall clock, in a private domain."""
    graph = WatchedGraph(folder, domain, robot="dvrk", emulate="true", namespace="lab")
    names = [
        topic
        for arm in arm_topics(load_robot("dvrk").emulation()).values()
        for topic in [
            *arm.other_commands,
            *(each.topic for each in (*arm.all, arm.operating_state, arm.state_command)),
        ]
    ]
    spec = graph.specs["simulator"]
    graph.specs["simulator"] = replace(
        spec,
        parameters=spec.parameters | {"use_sim_time": False},
        remappings={name: name.removeprefix("simulator") for name in names},
    )
    return graph


@pytest.mark.parametrize("robot", ["sim", "dvrk"])
def test_a_real_arm_beside_a_simulation_receives_nothing(graph_of, one_ring, tmp_path, robot):
    emulated = {"emulate": "true", "calibration": true_calibration(tmp_path, "dvrk"), "speed": 1}
    graph = graph_of(
        robot=robot, scene=one_ring, namespace="/", **emulated if robot != "sim" else {}
    )
    (tmp_path / "real").mkdir()
    real = real_lab(tmp_path / "real", graph.domain)
    try:
        psm1 = arm_topics(load_robot("dvrk"))["psm1"]
        states = graph.follow(psm1.operating_state)
        joints = graph.follow(joint_channel("/PSM1/measured_js", JOINTS))
        real.start("simulator")
        graph.until(lambda: states and joints)
        operator = Operator(graph, robot)
        if robot == "dvrk":
            operator.insist("home")
            operator.insist("start")
        graph.until(lambda: operator.commands() > 20)
        for topic in [*psm1.other_commands, *(each.topic for each in psm1.servo)]:
            assert graph.node.count_publishers(topic) == 0
        assert graph.node.count_subscribers("/PSM1/state_command") == 1
        assert graph.node.count_publishers("/PSM1/state_command") == 0
        assert [state.state for state in states] == ["DISABLED"]
    finally:
        real.close()
