import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from surgical_autonomy.motion import protocol
from surgical_autonomy.motion.archive import Archive, Entry
from surgical_autonomy.motion.errors import MotionError
from surgical_autonomy.motion.gallery import Gallery

SUBJECTS = np.repeat(np.arange(4), 50)
RELEVANT = np.tile(np.arange(50) < 10, 4)
TEST = protocol.Test(SUBJECTS, RELEVANT, [(who, who) for who in range(4)])


def test_retrieving_everything_has_the_precision_of_chance():
    figures = protocol.judge(TEST, lambda _: np.zeros(200))
    assert [figures[name] for name in protocol.METRICS] == pytest.approx([0.2, 1, 1 / 3, 0.2])


def test_average_precision_agrees_with_scikit_learn_and_skips_the_source():
    scores = (np.random.default_rng(0).normal(size=(4, 200)) + RELEVANT).round(1)
    expected = [
        average_precision_score(RELEVANT[j == SUBJECTS], scores[i, j == SUBJECTS])
        for i, j in np.ndindex(4, 4)
        if i != j
    ]
    assert protocol.judge(TEST, scores.__getitem__)["ap"] == pytest.approx(np.mean(expected))


def test_a_target_does_not_choose_its_own_threshold():
    # The first subject is ranked perfectly, but above any threshold that suits the others.
    figures = protocol.judge(TEST, lambda _: RELEVANT + 5.0 * (SUBJECTS == 0))
    assert figures["ap"] == 1
    assert figures["f1"] == pytest.approx((1 / 3 + 3) / 4)


def test_two_subjects_are_too_few():
    with pytest.raises(MotionError, match="needs 3 subjects"):
        protocol.judge(protocol.Test(SUBJECTS, RELEVANT, [(0, 0), (1, 1)]), np.zeros)


def test_matches_end_at_gaps_and_trials_and_leave_out_the_source():
    starts = np.array([0, 0.5, 0, 0.5, 9, 9.5, 0, 0.5])
    sizes = {"a": 2, "b": 4, "c": 2}
    entries = tuple(Entry(name=name, subject="s", slots=size) for name, size in sizes.items())
    archive = Archive(entries, np.column_stack([starts, starts + 0.5]), np.zeros((8, 1)), 1)
    scores = np.array([9, 9, 2, 2, 3, 3, 3, 0.0])
    assert archive.matches(archive.query("a", 0, 1), scores, 1, 10) == [
        ("b", "s", 9, 10, 3),
        ("b", "s", 0, 1, 2),
        ("c", "s", 0, 0.5, 1.5),
    ]
    assert archive.query("b", 0.5, 0.6) == slice(3, 4)
    with pytest.raises(MotionError, match="no motion from 3 to 4"):
        archive.query("b", 3, 4)


def test_a_gallery_scores_its_activities_and_not_strange_motion(tmp_path):
    kinds = np.arange(300) % 3
    encodings = np.eye(4)[kinds] + np.random.default_rng(0).normal(0, 0.1, (300, 4))
    gallery = Gallery.fit("model", ("a", "b"), encodings, kinds[:, None] == [0, 1])
    (tmp_path / "gallery").write_bytes(gallery.to_bytes())
    scores = Gallery.load(tmp_path / "gallery").scores(np.diag([1.0, 1, 1, 5]))
    np.testing.assert_allclose(scores, np.eye(4, 2), atol=0.05)
