import os
import subprocess
import sys

import pytest

from surgical_autonomy.ros.graph import ARGUMENTS, nodes
from surgical_autonomy.task.errors import InputError


def test_a_simulation_keeps_to_its_own_namespace_and_to_localhost():
    for spec in nodes({}):
        assert spec.namespace == "/sim"
        assert spec.environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
    assert nodes({"namespace": "second"})[0].remappings == {"/clock": "clock"}


@pytest.mark.parametrize(
    "given",
    [{"mode": "watch"}, {"sceen": "random"}, {"robot": "kuka"}, {"namespace": "/peg_transfer"}],
)
def test_a_wrong_argument_is_refused(given):
    with pytest.raises(InputError, match=next(iter(given))):
        nodes(given)


def test_only_an_operators_launch_starts_a_dead_node_again():
    again = {spec.name for spec in nodes({"robot": "dvrk"}) if spec.respawn}
    assert again == {"perception", "task_planner", "arm_controller", "preflight"}
    assert not any(spec.respawn for robot in ("sim", "ambf") for spec in nodes({"robot": robot}))


def test_the_node_list_needs_nothing_that_ros_lacks():
    code = "import sys, surgical_autonomy.ros.graph; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pydantic", "rclpy"} & set(loaded)


def test_ros2_launch_solves_a_scene_and_ends_by_itself(one_ring, tmp_path):
    pytest.importorskip("launch_ros", reason="launch_ros has no wheel; it comes with ROS 2 itself")

    def launch(*arguments):
        command = ["ros2", "launch", "surgical_autonomy", "peg_transfer.launch.py", *arguments]
        environment = os.environ | {"ROS_DOMAIN_ID": str(1 + os.getpid() % 100)}
        return subprocess.check_output(
            command, env=environment, cwd=tmp_path, text=True, timeout=300
        )

    described = launch("--show-args")
    assert all(f"'{name}'" in described for name in ARGUMENTS)
    output = launch(f"scene:={one_ring}", "namespace:=launch_test", "record:=2024")
    assert "Succeeded" in output
    assert "ERROR" not in output
    assert (tmp_path / "2024/metadata.yaml").exists()
