"""`doctor` and `calibrate` as commands, on real topics."""

import json
import os
import subprocess
import sys
import time

import numpy as np
from rigs import error_mm

from surgical_autonomy.messages.arms import arm_topics
from surgical_autonomy.messages.camera import CameraTopics
from surgical_autonomy.ros.node import best_effort, build, message_class, reliable
from surgical_autonomy.task.calibration import load_calibration
from surgical_autonomy.task.robot import Placement, load_robot

MAIN = "from surgical_autonomy.cli.main import main; main()"


def run(graph, line, folder, typed="", meanwhile=lambda: None):
    process = subprocess.Popen(
        [sys.executable, "-c", MAIN, *line.split(), "--json"],
        env=os.environ | {"ROS_DOMAIN_ID": str(graph.domain)},
        cwd=folder,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    with process:
        process.stdin.write(typed)
        process.stdin.close()
        graph.until(lambda: meanwhile() or process.poll() is not None)
        return process.returncode, json.load(process.stdout)


def test_a_hand_eye_calibration_passes_the_doctor_and_neither_can_command_an_arm(
    graph_of, setup, tmp_path
):
    graph, robot, commanders = graph_of(), setup.robot, set()
    graph.start("simulator")
    camera = graph.follow(CameraTopics(robot.camera).info)
    graph.until(lambda: camera)
    for name, arm in robot.arms.items():
        place = Placement.of(robot.camera.board_from_camera.inverse() @ arm.board_from_base)
        (tmp_path / f"{name}.json").write_text(place.model_dump_json())

    def watch():
        for arm in arm_topics(robot).values():
            for topic in (*(each.topic for each in arm.servo), *arm.other_commands):
                found = graph.node.get_publishers_info_by_topic(f"/sim/{topic}")
                commanders.update(each.node_name for each in found)

    def succeed(line):
        """A machine that is short of CPU may really fail a check of rates."""
        for _ in range(5):
            status, result = run(graph, line, tmp_path, "\n", watch)
            if status == 0:
                return result
        raise AssertionError(result)

    result = succeed("calibrate --robot sim --hand-eye psm1=psm1.json --hand-eye PSM2=psm2.json")
    assert result["residual_mm"] < 0.2
    base = load_calibration(tmp_path / result["path"]).arms["psm2"].base.pose
    assert error_mm(base, robot.arms["psm2"].board_from_base) < 0.5
    assert (tmp_path / result["picture"]).read_bytes().startswith(b"\x89PNG")
    assert len(succeed("doctor --robot sim --calibration calibration.yaml")["checks"]) == 16
    assert not commanders


def test_the_doctor_reads_the_qos_of_a_real_publisher(graph_of, tmp_path):
    graph, robot = graph_of(), load_robot("dvrk").emulation()
    colour, state = CameraTopics(robot.camera).colour, arm_topics(robot)["psm1"].operating_state
    graph.node.create_publisher(message_class(state.msgtype), state.topic, reliable(1))
    images = graph.node.create_publisher(
        message_class(colour.msgtype), colour.topic, best_effort(1)
    )
    black = np.zeros((8, 8, 3), np.uint8)
    graph.node.create_timer(
        0.05, lambda: images.publish(colour.encode(build, (time.time(), black)))
    )

    status, result = run(graph, "doctor --robot dvrk --emulate", tmp_path)
    checks = {check["name"]: check for check in result["checks"]}
    assert (status, result["passed"]) == (1, False)
    assert "aligned_depth_to_color/image_raw" in checks["topics"]["detail"]
    assert "color/image_raw" not in checks["topics"]["detail"].replace("to_color", "")
    assert not checks["QoS"]["passed"]
    assert "publish it as" in checks["QoS"]["remedy"]


def test_without_ros_both_commands_say_so():
    for command in ("doctor", "calibrate"):
        without_ros = f"import sys; sys.modules['rclpy'] = None; {MAIN}"
        arguments = [sys.executable, "-c", without_ros, command, "--robot", "dvrk"]
        done = subprocess.run(arguments, capture_output=True, text=True)
        assert (done.returncode, "needs ROS 2" in done.stderr) == (2, True)
