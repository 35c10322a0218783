import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from rigs import error_mm, frames, looking_from

from surgical_autonomy.perception.calibration.board import find_board
from surgical_autonomy.perception.calibration.cloud import averaged
from surgical_autonomy.perception.calibration.colours import sample_colours
from surgical_autonomy.perception.calibration.errors import PoorFitError
from surgical_autonomy.perception.view import View
from surgical_autonomy.task.board import hue_and_saturation, load_board


@pytest.fixture(scope="module")
def frame(setup):
    return frames(setup)[0]


def fit(setup, frame, board=None):
    return find_board(frame, board or setup.board, setup.robot.camera.board_from_camera)


def with_pegs(board, **changes):
    pegs = {name: peg.model_copy(update=changes.get(name, {})) for name, peg in board.pegs.items()}
    return board.model_copy(update={"pegs": pegs})


@pytest.mark.parametrize(
    ("camera", "lens"),
    [
        (looking_from(0.3, 60, 70), {}),
        (looking_from(0.26, 80, -135), {}),
        (looking_from(0.15, 35, -60), {"image_width": 848, "vertical_field": 1.01}),
    ],
)
def test_the_board_is_found_from_anywhere_among_clutter(setup, camera, lens):
    conditions = setup.settings.simulator.conditions
    unmoved = dict.fromkeys(("camera_shift", "camera_turn", "board_shift", "board_turn"), 0)
    lens = lens | {"conditions": {"realistic": conditions["realistic"].model_copy(update=unmoved)}}
    found = fit(setup, averaged(frames(setup, 3, camera=camera, flaws="realistic", **lens)))
    assert error_mm(found.board_from_camera, camera) < 0.3
    assert not found.ambiguous


def test_a_board_of_grey_pegs_takes_the_turn_nearest_to_the_profile(setup):
    grey = with_pegs(
        setup.board, **{name: {"colour": (130, 130, 130)} for name in setup.board.rings}
    )
    camera = looking_from(0.25, 50, -78)
    found = fit(setup, frames(setup, camera=camera, board=grey)[0], grey)
    assert found.ambiguous
    assert error_mm(found.board_from_camera, camera) < 0.3


def test_a_board_file_that_does_not_match_is_refused(setup, frame):
    board = setup.board
    with pytest.raises(PoorFitError, match=r"peg red stands 3\.\d mm from its place"):
        fit(setup, frame, with_pegs(board, red={"at": (0.0358, 0.0134)}))
    taller = board.peg_size.model_copy(update={"height": 0.025})
    with pytest.raises(PoorFitError, match="are 20 mm tall, but the board file says 25"):
        fit(setup, frame, board.model_copy(update={"peg_size": taller}))
    with pytest.raises(PoorFitError, match=r"not found|no peg shows"):
        fit(setup, frame, load_board(Path(__file__).parents[1] / "boards/twelve_pegs.yaml"))


def test_a_camera_within_its_nearest_range_is_refused(setup, frame):
    with pytest.raises(PoorFitError, match="nearest range"):
        fit(setup, replace(frame, depth=np.zeros_like(frame.depth)))


def test_colours_are_those_under_the_labs_lamp(setup, frame):
    def sample(lamp):
        lit = replace(frame, colour=(frame.colour * lamp).astype(np.uint8))
        view = View(lit, setup.robot.camera.board_from_camera)
        return sample_colours(view, setup.board, setup.settings.perception)

    base, rings = sample([1, 0.75, 0.7])
    assert base[1] / base[0] == pytest.approx(0.75, abs=0.02)
    for name, ring in setup.board.rings.items():
        expected = hue_and_saturation(tuple(np.multiply(ring.colour, [1, 0.75, 0.7])))[0]
        assert abs(math.remainder(hue_and_saturation(rings[name])[0] - expected, 360)) < 2
    with pytest.raises(PoorFitError, match="white balance"):
        sample([1, 0.6, 0.3])
    with pytest.raises(PoorFitError, match="no ring was found"):
        sample([0.05] * 3)
