"""The generated files, read as AMBF's loader reads them. AMBF itself is not run."""

import numpy as np
import pytest
import yaml

from surgical_autonomy.sim.ambf.fields import location, pose_of
from surgical_autonomy.sim.ambf.scene import scene_files
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.geometry import length
from surgical_autonomy.task.robot import load_robot

LAYOUT = {"red": "grey3", "blue": (0.01, -0.005)}


@pytest.fixture(scope="module")
def robot():
    return load_robot("ambf")


@pytest.fixture(scope="module")
def files(setup, robot):
    return scene_files(setup.board, robot, LAYOUT, None)


def test_only_rings_can_be_grasped_and_each_is_a_closed_chain(setup, files):
    model, size = yaml.safe_load(files["peg_transfer.yaml"]), setup.board.ring_size
    bodies = [model[label] for label in model["bodies"]]
    assert len(bodies) == 1 + len(setup.board.pegs) + len(LAYOUT)
    assert all(f"meshes/{body['mesh']}" in files for body in bodies)
    rings = [body for body in bodies if "Puzzle" in body["name"]]
    assert rings == [body for body in bodies if body["mass"]]
    assert pose_of(rings[1]["location"]).position == pytest.approx([0.01, -0.005, 0.0015])
    ends = []
    for capsule in rings[0]["compound collision shape"]:
        half = capsule["geometry"]["height"] / 2 - capsule["geometry"]["radius"]
        ends.append(pose_of(capsule["offset"]).apply(np.array([[0, 0, half], [0, 0, -half]])))
    for before, after in zip(ends, ends[1:] + ends[:1], strict=True):
        assert before[1] == pytest.approx(after[0], abs=1e-7)
        assert length(before[1]) == pytest.approx(size.radius, abs=0.0002)


@pytest.mark.parametrize(
    ("mesh", "volume"), [("board", 0.12 * 0.11 * 0.02), ("peg", 2.51e-7), ("ring", 3.78e-7)]
)
def test_meshes_face_outward_and_enclose_their_solids(files, mesh, volume):
    lines = [line.split() for line in files[f"meshes/{mesh}.obj"].splitlines()]
    vertices = np.array([line[1:] for line in lines if line[0] == "v"], float)
    faces = [[int(at.split("/")[0]) - 1 for at in line[1:]] for line in lines if line[0] == "f"]
    assert np.linalg.det(vertices[faces]).sum() / 6 == pytest.approx(volume, rel=0.08)


def test_the_camera_is_the_profiles(robot, files):
    world = yaml.safe_load(files["world.yaml"])
    camera = world[world["cameras"][0]]
    topic = f"{world['namespace']}{camera['namespace']}{camera['name']}/ImageData"
    assert topic == robot.camera.colour_topic
    assert camera["publish image"] is camera["publish depth"] is True
    assert camera["field view angle"] == robot.camera.cloud.vertical_field
    eye, target, up = (np.array([*camera[key].values()]) for key in ("location", "look at", "up"))
    seen = robot.camera.board_from_camera.inverse().apply(np.array([eye, target, eye + up]))
    assert seen == pytest.approx(np.array([[0, 0, 0], [0, 0, 1], [0, -1, 0]]), abs=1e-6)


def test_arms_are_moved_whole_to_the_profiles_bases(setup, robot, tmp_path):
    with pytest.raises(InputError, match=r"psm1\.yaml is missing"):
        scene_files(setup.board, robot, LAYOUT, tmp_path)
    folder = tmp_path / "ADF/PSMs/LND_400006_SIMPLE"
    folder.mkdir(parents=True)
    paths = {"high resolution path": "./fine/", "low resolution path": "./coarse/"}
    base, tip = location((0.1, 0.4, 0.9), (0.7, -0.5, 3)), location((0.1, 0.3, 0.8))
    bodies = {
        "BODY tip": {"name": "tip", "location": tip},
        "BODY base": {"name": "base link", "location": base},
        "BODY id": {"name": "tool_id"},
    }
    for arm in robot.arms:
        (folder / f"{arm}.yaml").write_text(yaml.dump({"bodies": list(bodies), **paths, **bodies}))
        (folder / f"ghosts_actuators_{arm}.yaml").write_text(yaml.dump(paths))
    files = scene_files(setup.board, robot, LAYOUT, tmp_path)
    listed = yaml.safe_load(files["launch.yaml"])["multibody configs"]
    assert len(listed) == 5
    assert all(name.removeprefix("./") in files for name in listed)
    moved = yaml.safe_load(files["psm2.yaml"])
    assert moved["high resolution path"] == f"{folder.resolve()}/fine/"
    expected = robot.arms["psm2"].board_from_base @ pose_of(base).inverse() @ pose_of(tip)
    found = pose_of(moved["BODY tip"]["location"])
    assert found.position == pytest.approx(expected.position, abs=1e-7)
    assert found.rotation == pytest.approx(expected.rotation, abs=1e-7)
