import pytest

from surgical_autonomy.ros.graph import nodes
from surgical_autonomy.task import kinematics
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.robot import load_robot


@pytest.fixture
def profile(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "lab.yaml").write_text(text, encoding)
        return str(tmp_path / "lab.yaml")

    return write


def test_a_lab_names_its_own_arms_and_stays_hardware(profile):
    path = profile("Extends: DVRK\r\nArms:\r\n  PSM2: {namespace: /PSM3, variant: Si}", "utf-8-sig")
    robot = load_robot(path)
    assert [arm.namespace for arm in robot.arms.values()] == ["/PSM1", "/PSM3"]
    assert [robot.tool_of(arm).joint_limits["insertion"][1] for arm in robot.arms] == [0.24, 0.29]
    assert robot.tool_of("psm2").type.endswith("420006")
    for spec in nodes({"robot": path}):
        assert spec.name not in ("simulator", "gazebo")
        assert (spec.parameters["use_sim_time"], spec.parameters["autostart"]) == (False, "false")
    with pytest.raises(InputError, match="autostart is refused"):
        nodes({"robot": path, "autostart": "true"})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("extends: dvrk\nsimulated: true", "a real arm's name"),
        ("extends: sim\narms: {psm1: {namespace: /PSM1}}", "must be under simulator/"),
        ("extends: dvrk\narms: {psm2: {namespace: /PSM1}}", "a namespace of its own"),
        ("extends: dvrk\narms: {psm2: {variant: xi}}", "line 2: arms.psm2.variant: unknown"),
        ("extends: dvrk\nsped: 1", "did you mean 'speed'"),
        ("extends: lab.yaml", "extends itself"),
        ("extends: davinci", "neither a file nor a robot"),
    ],
)
def test_a_wrong_profile_is_refused(profile, text, words):
    with pytest.raises(InputError, match=words):
        load_robot(profile(text))


@pytest.mark.parametrize("name", ["dvrk", "ambf"])
def test_an_emulation_has_only_private_topics(name):
    robot = load_robot(name).emulation()
    names = [arm.namespace for arm in robot.arms.values()]
    names += [*robot.protocol.teleoperation_topics, robot.camera.depth_topic]
    assert all(topic.startswith("simulator/") for topic in names)


def test_bases_that_face_the_same_way_need_little_roll():
    robot = load_robot("dvrk")
    for name, arm in robot.arms.items():
        joints = kinematics.inverse(robot.tool_of(name), arm.base_from_board @ robot.parked(name))
        assert abs(joints[3]) < 0.5
