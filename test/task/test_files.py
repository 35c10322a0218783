import re
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surgical_autonomy.task.board import load_board
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.files import packaged
from surgical_autonomy.task.layout import check_place, load_layout
from surgical_autonomy.task.names import VERSION
from surgical_autonomy.task.robot import load_robot
from surgical_autonomy.task.settings import load_settings

BOARD = load_board()


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / "file.yaml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        "rings:\n  red: grey3\n  blue: [0.012, -0.005]\n",
        "\ufeff# Monday\r\nRings:\r\n\r\n  RED: Grey3  \r\n  Blue: [12e-3, '-0.005']",
        '{"version": 1, "rings": {"red": "grey3", "blue": [0.012, -0.005]}}',
    ],
)
def test_a_scene_reads_the_same_however_it_was_saved(saved, text):
    assert load_layout(str(saved(text)), BOARD) == {"red": "grey3", "blue": (0.012, -0.005)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rings:\n  red: grey1\n  blue: grey1", "line 3: rings.blue: two rings on one peg"),
        ("rings:\n  red: gray1", "line 2: rings.red: unknown peg 'gray1'; did you mean 'grey1'"),
        ("rings:\n  pink: grey1", "unknown ring 'pink'"),
        ("rings:\n  red: grey1\n  Red: grey2", "line 3: rings.red: repeated key"),
        ("rings:\n  red: [0.2, 0]", "off the board"),
        ("rings:\n  red: [.nan, 0]", "finite"),
        ("rings:\n  red: [0, 0, 0]", "expected a peg's name or [x, y]"),
        ("rings:\n  red: [yes, 0]", "expected a peg's name or [x, y]"),
        ("rings:\n  red: [0.03, 0.01]", "overlaps peg red"),
        ("rings:\n  red: [0, 0]\n  blue: [0.01, 0]", "overlaps the red ring"),
        ("ring:\n  red: grey1", "line 1: ring: unknown key; did you mean 'rings'"),
        ("rings: {}", "at least one ring"),
        ("version: 2\nrings: {red: grey1}", "reads version 1, not 2"),
        ("rings:\n  'a). b(': grey1", "is not a name"),
        ("rings:\n  red: [0, 0", "not valid YAML"),
        ("rings:\n  red: !!python/name:os.getcwd ''", "not valid YAML"),
        ("rings: &loop\n  red: *loop", "levels"),
        ("", "expected lines"),
        ("rings: {red: grey1}".encode("utf-16"), "not UTF-8"),
        pytest.param("#" * 2_000_000, "larger than the limit", id="huge"),
    ],
)
def test_a_bad_scene_is_named(saved, text, message):
    with pytest.raises(InputError, match=r"file\.yaml.*" + re.escape(message)):
        load_layout(str(saved(text)), BOARD)


@given(st.integers(0, 2**32), st.sampled_from(["standard", "occupied", "scattered", "random"]))
def test_built_in_scenes_are_legal_and_repeatable(seed, scene):
    layout, placed = load_layout(scene, BOARD, seed), {}
    for ring, place in layout.items():
        check_place(BOARD, placed, ring, place)
        placed[ring] = place
    assert list(layout) == list(BOARD.rings)
    assert layout == load_layout(scene, BOARD, seed)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[0.0134, 0.0323]", "[0.0134, -0.03]", "less than a ring's width from peg grey1"),
        ("[0.0134, 0.0323]", "[0.3, 0]", "pegs.grey1: a ring on this peg would be off the board"),
        ("diameter: 0.020", "diameter: 0.009", "hole is no wider than a peg"),
        ("diameter: 0.020", "diameter: 20", "ring_size.diameter"),
        ("height: 0.020", "height: .nan", "peg_size.height: input should be a finite number"),
        ("  red: {colour", "  pink: {colour", "no peg named pink"),
        ("red: {colour: [210, 35, 35]", "red: {colour: [30, 85, 210]", "too near the colour"),
        ("red: {colour: [210, 35, 35]", "red: {colour: [99, 99, 99]", "too near grey"),
        ("0.0, 0.035]", "0.0, 0.01]", "higher than the pegs"),
    ],
)
def test_an_impossible_board_is_named(saved, old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_board(saved(packaged("board.yaml").read_text().replace(old, new)))


@pytest.mark.parametrize("section", ["{ros__parameters: {max_speed: 0.02}}", "{max_speed: 2e-2}"])
def test_a_parameter_file_changes_only_what_it_names(saved, section):
    changed, default = load_settings(saved(f"arm_controller: {section}")), load_settings()
    assert changed.arm_controller == default.arm_controller.model_copy(update={"max_speed": 0.02})
    assert changed.perception == default.perception


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("max_sped: 0.1", "did you mean 'max_speed'"),
        ("max_speed: .nan", "finite"),
        ("rate: 0", "20"),
    ],
)
def test_a_bad_setting_is_named(saved, entry, message):
    with pytest.raises(InputError, match=f"line 3: arm_controller.*{message}"):
        load_settings(saved(f"arm_controller:\n  ros__parameters:\n    {entry}"))


def test_a_camera_too_slow_for_the_timeouts_is_refused(saved):
    with pytest.raises(InputError, match=r"simulator\.camera_rate: frames would be stale"):
        load_settings(saved("simulator: {camera_rate: 2}"))


def test_a_simulated_arm_cannot_take_a_real_arms_name(saved):
    profile = packaged("robots/sim.yaml").read_text().replace("simulator/PSM1", "/PSM1")
    with pytest.raises(InputError, match="no real arm listens"):
        load_robot(str(saved(profile)))


def test_ros_and_pip_have_the_same_version():
    assert ET.parse(Path(__file__).parents[2] / "package.xml").findtext("version") == VERSION
