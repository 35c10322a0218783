import numpy as np
import pytest
from data.sample_bags import EPOCH, SPIN, VELOCITY, Messages, jaw_at, nanoseconds, pose_at
from numpy.testing import assert_allclose

from surgical_autonomy.data import recording, tidying
from surgical_autonomy.data.bag_writer import BagWriter
from surgical_autonomy.task.errors import InputError

TIMES = np.arange(100) / 100
TWIST = np.concatenate([VELOCITY, SPIN])


@pytest.fixture(params=[16, 32768], autouse=True)
def block_rows(request, monkeypatch):
    """Nothing may depend on where the blocks end."""
    for module in (recording, tidying):
        monkeypatch.setattr(module, "BLOCK_ROWS", request.param)


@pytest.fixture
def trial_of(tmp_path, imported):
    return lambda messages, **options: imported(messages.save(tmp_path / "run"), **options)


def assert_true_motion(trial, arm="psm1", rows=slice(None), start=0.0):
    first = 7 * (arm == "psm2")
    time = trial.time[rows] + start
    assert_allclose(trial.poses(arm)[rows], pose_at(time), atol=1e-6)
    assert_allclose(trial.signals[rows, first : first + 6] - TWIST, 0, atol=1e-6)


@pytest.mark.parametrize("transform", [False, True])
@pytest.mark.parametrize("form", ["mcap", "sqlite3", "ros1", "big-endian"])
def test_poses_and_jaws_are_found_in_any_form(tmp_path, imported, form, transform):
    messages = Messages(ros1=form == "ros1")
    for namespace in ("/CRTK/psm1", "/CRTK/psm2", "/SUJ/PSM1", "/MTML"):
        messages.arm(namespace, TIMES, transform=transform)
    options = {"little_endian": False} if form == "big-endian" else {"storage": form}
    trial = imported(messages.save(tmp_path / "run", **options))
    assert (trial.info.arms, trial.info.start_ns) == (("psm1", "psm2"), EPOCH)
    assert_allclose(trial.time, TIMES)
    for arm in trial.info.arms:
        assert_true_motion(trial, arm)
    assert_allclose(trial.signals[:, [6, 13]].T, [jaw_at(TIMES)] * 2)


def test_one_arm_with_no_jaw_uneven_rate_and_flipping_signs(trial_of):
    times = np.cumsum([0, *np.random.default_rng(1).uniform(0.001, 0.05, 99)]).round(6)
    values = pose_at(times)
    values[1::3, 3:] *= -1
    trial = trial_of(Messages().poses("/PSM2", times, values=values))
    assert (trial.info.arms, trial.info.gaps) == (("psm2",), ())
    assert_true_motion(trial, "psm2")
    assert np.isnan(trial.signals[:, [*range(7), 13]]).all()


def test_arms_out_of_step_share_the_faster_ones_times(trial_of):
    trial = trial_of(Messages().arm("/PSM1", TIMES[::2] + 0.003).arm("/PSM2", TIMES))
    assert_allclose(trial.time, TIMES)
    assert len(trial.stretches) == 1
    assert_true_motion(trial, "psm1", slice(1, -1))
    assert_allclose(trial.jaw("psm1")[1:-1], jaw_at(TIMES[1:-1]))


def test_nothing_is_interpolated_or_differenced_across_a_gap(trial_of):
    times = np.concatenate([TIMES, [2.0], TIMES + 3])
    values = pose_at(times)
    values[100:, 0] += 0.5
    trial = trial_of(Messages().arm("/PSM1", times, values=values).arm("/PSM2", times + 0.002))
    assert_allclose(trial.time, np.delete(times, 100))
    assert trial.stretches == [slice(0, 100), slice(100, 200)]
    assert_allclose(trial.signals[:, :6] - TWIST, 0, atol=1e-6)
    assert_allclose(trial.info.gaps, [(0.99, 3.002)])


def test_a_gap_in_one_arm_keeps_the_other(trial_of):
    trial = trial_of(Messages().arm("/PSM1", np.delete(TIMES, range(30, 70))).arm("/PSM2", TIMES))
    assert trial.stretches == [slice(0, 30), slice(30, 70), slice(70, 100)]
    assert np.isnan(trial.signals[30:70, :7]).all()
    assert_true_motion(trial, "psm2")


def test_invalid_and_repeated_samples_are_dropped_and_counted(trial_of):
    times = np.sort([*TIMES, 0.5, 0.5])
    values = pose_at(times)
    values[10], values[20, 3:], values[30, 0] = 0.5, 0, np.nan

    def stamp(time):
        return 0 if time == 0.1 else nanoseconds(time)

    trial = trial_of(Messages().poses("/PSM1", times, stamp, values=values))
    assert (trial.info.samples, trial.info.streams["psm1_pose"].dropped) == (97, 5)
    assert_true_motion(trial)


def test_malformed_messages_are_dropped(tmp_path, imported):
    with BagWriter(tmp_path / "run") as writer:
        writer.add_topic("/PSM1/measured_cp", "geometry_msgs/msg/PoseStamped")
        for index, (topic, time, raw) in enumerate(Messages().poses("/PSM1", TIMES).serialized()):
            spoiled = {5: raw[:-1], 6: b"", 7: raw + raw, 8: raw[:12] + b"\xff" * 4 + raw[16:]}
            writer.write(topic, time, spoiled.get(index, raw))
    trial = imported(tmp_path / "run")
    assert trial.info.streams["psm1_pose"].dropped == 4
    assert_true_motion(trial)


@pytest.mark.parametrize(
    "stamp",
    [
        lambda time: 0,
        lambda time: EPOCH,
        lambda time: nanoseconds(time % 0.5),
        lambda time: nanoseconds(time + 1000 * (time == 0.3)),
        lambda time: nanoseconds(time + 1) - EPOCH,
    ],
    ids=["zero", "stuck", "set back", "wild", "another clock"],
)
def test_useless_stamps_give_way_to_the_time_of_receipt(trial_of, stamp):
    trial = trial_of(Messages().poses("/PSM1", TIMES, stamp).jaws("/PSM1", TIMES))
    assert_allclose(trial.time, TIMES)
    assert_allclose(trial.jaw("psm1"), jaw_at(TIMES))
    assert "timed by receipt" in trial.info.notes[0]


def test_an_unpowered_arm_is_left_out(trial_of):
    messages = Messages().arm("/PSM1", TIMES)
    trial = trial_of(messages.poses("/PSM2", TIMES, lambda time: 0, values=pose_at(TIMES * 0)))
    assert trial.info.arms == ("psm1",)
    assert "/PSM2/measured_cp: left out" in trial.info.notes[0]


def test_two_runs_on_one_clock_are_refused(tmp_path, imported):
    (tmp_path / "run").mkdir()
    for index in range(2):
        Messages().poses("/PSM1", TIMES).save_mcap(tmp_path / "run" / f"run_{index}.mcap")
    with pytest.raises(InputError, match="clock jumps back"):
        imported(tmp_path / "run")


def test_a_third_arm_takes_a_free_place(trial_of):
    trial = trial_of(Messages().arm("/PSM1", TIMES).arm("/PSM3", TIMES))
    assert trial.info.streams["psm2_pose"].origin == "/PSM3/measured_cp"


def test_two_robots_need_a_choice(tmp_path, imported):
    path = Messages().arm("/PSM1", TIMES).arm("/sim/PSM1", TIMES[:50]).save(tmp_path / "run")
    with pytest.raises(InputError, match=r"--arms among /PSM1, /sim/PSM1"):
        imported(path)
    assert imported(path, arms=["sim/psm1"]).info.samples == 50
    assert imported(path, arms=["", "PSM1"]).info.arms == ("psm2",)


def test_a_bag_without_arms_lists_its_topics(trial_of):
    with pytest.raises(InputError, match="Its topics are: /PSM1/jaw/measured_js"):
        trial_of(Messages().jaws("/PSM1", TIMES))


def test_a_cut_off_bag_says_what_was_lost(tmp_path, imported):
    file = Messages().poses("/PSM1", TIMES).save(tmp_path / "run") / "run.mcap"
    file.write_bytes(file.read_bytes()[:6000])
    trial = imported(tmp_path / "run")
    assert trial.info.loss.messages == 100 - trial.info.samples > 0
    assert_true_motion(trial)


def test_actions_label_each_arm(trial_of):
    messages = Messages().arm("/lab/sim/PSM1", TIMES).arm("/lab/sim/PSM2", TIMES)
    messages.status(0.1, 1, "move(psm1,ring,red)", "running")
    messages.status(0.3, 2, "move(psm2,peg,blue)", "running")
    messages.status(0.4, 2, "move(psm2,peg,blue)", "failed")
    messages.status(0.6, 1, "move(psm1,ring,red)", "succeeded")
    messages.status(0.9, 3, "grasp(psm1,ring,red)", "running")
    trial = trial_of(messages)
    assert trial.segments == [
        (0.1, 0.6, "reach", "psm1", "move(psm1,ring,red)", "succeeded"),
        (0.3, 0.4, "place", "psm2", "move(psm2,peg,blue)", "failed"),
        (0.9, 1.0, "grasp", "psm1", "grasp(psm1,ring,red)", "unfinished"),
    ]
    tenths = ["", "reach", "reach", "place", "reach", "reach", "", "", "", "grasp"]
    assert list(trial.labels()) == list(np.repeat(tenths, 10))
    assert set(trial.labels("psm1")[10:60]) == {"reach"}
    assert trial.info.label_seconds == {"grasp": 0.1, "place": 0.1, "reach": 0.4}
