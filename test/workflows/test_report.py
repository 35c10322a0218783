"""What the page and the table say about recordings whose contents are known."""

import base64
import csv
import io
import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import av
import numpy as np
import pytest
from report_bags import LENS, SPEED, chart_data, embedded, grey_at, status, write_bag

from surgical_autonomy.data.bag_writer import BagWriter
from surgical_autonomy.messages import topics
from surgical_autonomy.task.atoms import atom
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.robot import load_robot
from surgical_autonomy.task.values import ActionState, ActionStatus, Score, TaskState
from surgical_autonomy.workflows.episode import Episode
from surgical_autonomy.workflows.episode_recorder import EpisodeRecorder
from surgical_autonomy.workflows.report import charts, film, pages, write_report, write_table
from surgical_autonomy.workflows.setup import Setup

EPOCH = 1_790_000_000.0
DONE = [status(0, "waiting", "no ring"), status(1, "running"), status(3, "succeeded", "all done")]


def score(success, *collisions):
    return topics.SCORE, Score(3.5, success, {"red": "red" if success else None}, collisions)


def page_of(bag):
    write_report(bag, bag.parent / "report.html")
    return (bag.parent / "report.html").read_text(encoding="utf-8")


def row_of(bag):
    (row,) = write_table([bag], bag.parent / "table.html")
    return row


def frames_of(page):
    with av.open(io.BytesIO(base64.b64decode(embedded(page, "mp4")))) as video:
        return {frame.time: frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)}


def foreign_bag(folder):
    with BagWriter(folder) as bag:
        bag.add_topic("/PSM1/measured_cp", "geometry_msgs/msg/PoseStamped")
    return folder


def command(*words):
    program = Path(sys.executable).with_name("surgical-autonomy")
    return subprocess.run([program, "report", *words], capture_output=True, text=True)


def test_an_episode_that_was_stepped_and_paused(tmp_path):
    (scene := tmp_path / "scene.yaml").write_text("rings: {red: grey1}")
    setup = Setup.load()
    scenario = setup.scenario(str(scene))
    with (
        closing(Episode(setup, scenario)) as episode,
        closing(EpisodeRecorder(tmp_path / "bag", setup, scenario)) as record,
    ):

        def run_until(reached):
            while not reached(tick := episode.tick()):
                record(tick)
                assert tick.time < 60
            record(tick)
            return tick.time

        run_until(lambda tick: tick.time >= 0.8)
        episode.executive.pause("the operator paused the task")
        now = run_until(lambda tick: tick.time >= 2)
        assert episode.executive.start(now, single_step=True) is None
        now = run_until(lambda tick: tick.status.state is TaskState.PAUSED)
        assert episode.executive.start(now) is None
        ended = run_until(lambda tick: tick.status.state.ended)
        run_until(lambda tick: tick.time >= ended + 0.3)
        record.add_score((outcome := episode.outcome()).score)

    row, page = row_of(tmp_path / "bag"), page_of(tmp_path / "bag")
    assert (row.outcome, row.judged_by, row.scene) == ("succeeded", "simulator", "scene.yaml")
    assert (row.interventions, row.pauses, row.steps, row.replans) == (2, 1, 1, 1)
    assert row.held_seconds == pytest.approx(1.2, abs=0.05)
    data = chart_data(page)
    assert [event["kind"] for event in data["events"]] == ["plan", "pause", "replan", "step"]
    assert "the task is paused" in data["events"][2]["reason"]
    outcomes = [action["outcome"] for action in data["actions"]]
    assert outcomes == ["interrupted"] + ["succeeded"] * outcome.status.actions_done
    grasp = next(each for each in data["actions"] if each["action"].startswith("grasp"))
    tip = next(row for row in data["arms"]["psm1"]["strokes"][0] if row[0] >= grasp["span"][1])
    from_peg = np.subtract(tip[1:3], 1000 * np.array(setup.board.pegs["grey1"].at))
    assert np.linalg.norm(from_peg) == pytest.approx(1000 * setup.board.ring_size.radius, abs=2)


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([*DONE, score(True)], ("succeeded", "simulator", "")),
        ([*DONE, score(False)], ("failed", "simulator", "false_success")),
        ([*DONE, score(False, "psm1 hit psm2")], ("failed", "simulator", "collision")),
        (DONE, ("succeeded", "robot", "")),
        ([status(1, "failed", "no plan", cause="no_plan")], ("failed", "robot", "no_plan")),
        (
            [status(1, "aborted", cause="aborted"), score(False)],
            ("aborted", "simulator", "aborted"),
        ),
        (DONE[:2], ("unfinished", "", "")),
        ([*DONE, score(True), status(3.8, "running")], ("unfinished", "", "")),
        ([], ("unfinished", "", "")),
    ],
)
def test_outcomes(tmp_path, events, expected):
    row = row_of(write_bag(tmp_path / "bag", events))
    assert (row.outcome, row.judged_by, row.cause) == expected


def test_interventions_are_counted_once_by_kind_and_waiting_is_not_task_time(tmp_path):
    events = [
        *DONE[:2],
        status(1.5, "paused", "the operator paused the task", actions_left=2),
        status(1.7, "paused", "the operator paused the task", actions_left=1),
        status(2, "running"),
        status(2.5, "paused", "no fresh fluents from perception"),
        status(3.5, "aborted", "the operator aborted the task"),
    ]
    row = row_of(write_bag(tmp_path / "bag", events))
    assert (row.interventions, row.pauses, row.steps, row.holds, row.aborts) == (3, 1, 0, 1, 1)
    assert (row.task_seconds, row.held_seconds, row.recorded_seconds) == (2.5, 1.5, 4)


@pytest.mark.parametrize("start", [1.0, 500.0, EPOCH])
def test_everything_is_timed_from_the_start(tmp_path, start):
    page = page_of(write_bag(tmp_path / "bag", DONE, start=start, real=start == EPOCH))
    data = chart_data(page)
    assert "own claim" in page
    assert ("2026-09-21" in page) == (start == EPOCH)
    assert [state["span"] for state in data["states"]] == [[0, 1], [1, 3], [3, 4]]
    assert data["fluents"] == [{"name": "closed_gripper(psm1)", "spans": [[1, 2]]}]
    assert data["constant"] == ["reachable(psm1,peg,red)"]
    assert data["arms"]["psm1"]["peak"] == pytest.approx(1000 * SPEED)
    assert data["arms"]["psm1"]["length"] == pytest.approx(4000 * SPEED, rel=0.02)
    frames = frames_of(page)
    assert len(frames) == 41
    for seconds, image in frames.items():
        assert image[40, 80].mean() == pytest.approx(grey_at(seconds), abs=2.4)


def test_gaps_are_shown_as_gaps(tmp_path):
    def present(seconds):
        return not 1 < seconds < 3

    page = page_of(write_bag(tmp_path / "bag", filmed=present, moving=present))
    arm = chart_data(page)["arms"]["psm2"]
    assert len(arm["strokes"]) == 2
    assert arm["length"] == pytest.approx(2000 * SPEED, rel=0.06)
    (stand_in,) = (image for seconds, image in frames_of(page).items() if not present(seconds))
    assert stand_in.max() > 200, "it carries the words 'no camera frame'"


def test_a_long_recording_is_thinned_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(film, "MAX_FRAMES", 8)
    monkeypatch.setattr(charts, "MAX_SAMPLES", 10)
    page = page_of(write_bag(tmp_path / "bag"))
    assert list(frames_of(page)) == pytest.approx(np.arange(9) / 2)
    assert len(chart_data(page)["arms"]["psm1"]["strokes"][0]) <= 10
    assert "One frame every 0.5 s" in page


def test_an_observed_run_has_no_verdict(tmp_path):
    row = row_of(bag := write_bag(tmp_path / "bag", mode="observe"))
    assert (row.outcome, row.task_seconds, row.interventions) == ("observed", None, None)
    assert len(frames_of(page_of(bag))) == 41


def test_a_cut_off_bag_gives_what_is_left_or_a_clear_error(tmp_path):
    bag = write_bag(tmp_path / "bag", [*DONE, score(True)])
    (bag / "metadata.yaml").unlink()
    whole = (file := bag / "bag_0.mcap").read_bytes()
    outcomes = set()
    for size in range(0, len(whole) * 2 // 3, len(whole) // 24):
        file.write_bytes(whole[:size])
        try:
            assert "cut off, damaged or missing; lost" in page_of(bag)
            outcomes.add(row_of(bag).outcome)
        except InputError as error:
            assert str(bag) in str(error)
    assert "unfinished" in outcomes


def test_users_text_stays_text_in_the_csv(tmp_path):
    events = [status(1, "failed", '+1,"two"\nthree')]
    write_bag(tmp_path / "=SUM(A1)", events, motion_model=" @model", scene="-1")
    write_bag(tmp_path / "other", DONE, axioms="", motion_model="")
    write_table([tmp_path], tmp_path / "table.html")
    with (tmp_path / "table.csv").open(newline="") as file:
        first, second = csv.DictReader(file)
    assert (first["bag"], first["model"], first["scene"]) == ("'=SUM(A1)", "' @model", "'-1")
    assert first["reason"] == '\'+1,"two"\nthree'
    assert (second["model"], second["collisions"], second["task_seconds"]) == ("", "", "2.0")
    assert first["axioms"] != second["axioms"] == "#e3b0c442"


def test_no_file_of_the_user_is_lost(tmp_path, monkeypatch):
    bag = write_bag(tmp_path / "bag", DONE)
    (tmp_path / "results.csv").write_text("my,own\n")
    (tmp_path / "link.html").symlink_to(bag / "bag_0.mcap")
    page_of(bag)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    for name in ("bag/bag_0.mcap", "bag/metadata.yaml", "link.html", "absent/report.html"):
        with pytest.raises(InputError, match=name):
            write_report(bag, tmp_path / name)
    with pytest.raises(InputError, match="not an earlier table"):
        write_table([bag], tmp_path / "results.html")

    def fill_the_disk(*args, **kwargs):
        yield "<html>"
        raise OSError("no space left")

    monkeypatch.setattr(pages, "_render", fill_the_disk)
    with pytest.raises(OSError, match="no space"):
        page_of(bag)
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


def test_the_command(tmp_path):
    corpus, output = tmp_path / "corpus", tmp_path / "out.html"
    bags = [write_bag(corpus / f"seed_{seed}", DONE, seconds=3) for seed in (10, 2)]
    foreign = foreign_bag(corpus / "theirs")
    assert json.loads(command(bags[0], "-o", output, "--json").stdout) == {"path": str(output)}
    assert "<video" in output.read_text(encoding="utf-8")

    result = command(corpus, bags[0], "-o", output, "--json")
    assert (result.returncode, json.loads(result.stdout)["bags"]) == (0, 3)
    assert "theirs: has no run_info" in result.stderr
    with (tmp_path / "out.csv").open(newline="") as file:
        rows = [(row["bag"], row["outcome"]) for row in csv.DictReader(file)]
    assert rows == [("seed_2", "succeeded"), ("seed_10", "succeeded"), ("theirs", "unreadable")]

    result = command(foreign, "-o", tmp_path / "none.html")
    assert result.returncode == 2
    assert result.stderr.startswith(f"error: {foreign}: has no run_info")
    assert not (tmp_path / "none.html").exists()


def test_a_clock_that_was_set_back_is_noted(tmp_path):
    bag = write_bag(tmp_path / "bag", DONE, start=50.0)
    assert not row_of(bag).note
    (write_bag(tmp_path / "later", DONE) / "later_0.mcap").rename(bag / "bag_1.mcap")
    assert "the clock jumps back" in row_of(bag).note
    assert "the clock jumps back" in page_of(bag)


@pytest.mark.parametrize("name", ["dvrk", "ambf"])
def test_other_robots_give_the_same_paths_with_video_and_errands(tmp_path, setup, name):
    frame = {"position": [0.1, 0.2, 0.3], "orientation": [0, 1, 0, 0]}
    changes = {"arms": {"psm1": {"frame": frame}}}
    if name == "ambf":
        changes["camera"] = {"cloud": {"width": 160, "height": 120}}
    robot = load_robot(name).changed(changes).emulation()
    park = [
        (topics.ERRAND_STATUS, ActionStatus(time, 1, atom("park", "psm1"), ActionState(state), ""))
        for time, state in [(0.5, "running"), (1.5, "succeeded")]
    ]
    lens = LENS._replace(distortion=(0.1, -0.05, 0.0, 0.0, 0.0))
    options = {"start": EPOCH, "seconds": 2, "real": True}
    page = page_of(write_bag(tmp_path / "other", park, robot=robot, lens=lens, **options))
    data, plain = chart_data(page), chart_data(page_of(write_bag(tmp_path / "plain", **options)))
    assert np.allclose(data["arms"]["psm1"]["strokes"], plain["arms"]["psm1"]["strokes"], atol=0.11)
    assert [(each["action"], each["span"]) for each in data["actions"]] == [
        ("park(psm1)", [0.5, 1.5])
    ]
    assert len(frames_of(page)) > 15
    assert "<dd>emulated</dd>" in page
