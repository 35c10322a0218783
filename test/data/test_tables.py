"""Kinematics CSVs and JIGSAWS."""

import numpy as np
import pytest
from data.sample_bags import SPIN, VELOCITY, jaw_at, pose_at
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from surgical_autonomy.data.adding import add
from surgical_autonomy.data.dataset import Dataset
from surgical_autonomy.data.importers import csv_blocks
from surgical_autonomy.task.errors import InputError

TIMES = np.arange(10) / 10
LABELS = ["", "", *["reach"] * 5, "", "place", "place"]
HEADER = "time,psm1_x,psm1_y,psm1_z,psm1_qx,psm1_qy,psm1_qz,psm1_qw,psm1_jaw,label"
ROWS = [
    ",".join([*(f"{value:.9f}" for value in (time, *pose_at(time), jaw_at(time))), label])
    for time, label in zip(TIMES, LABELS, strict=True)
]
CLEAN = "\n".join([HEADER, *ROWS]) + "\n"


def each_line(change):
    return "".join(change(line) + "\n" for line in CLEAN.splitlines())


SAVED_AS = {
    "clean": CLEAN,
    "excel": "\ufeff" + CLEAN.replace("\n", "\r\n") + ",,,,,,,,,\r\n",
    "european": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " "),
    "padded": CLEAN.replace(",", " , "),
    "titled": "Trial 3, psm1_x drifts\n\n" + CLEAN.replace("\n", "\n\n") + "# the end\n",
    "savetxt": "# " + CLEAN,
    "headings": CLEAN.replace(HEADER, HEADER.upper().replace("TIME", "Time (s)")),
    "quoted": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "reordered": each_line(lambda line: ",".join(["note", *line.split(",")[::-1]])),
    "ragged": each_line(lambda line: line.rstrip(",")),
    "units": CLEAN.replace("label", "label\ns,m,m,m,-,-,-,-,[rad],"),
    "numbered": each_line(lambda line: "#1," + line),
    "from R": CLEAN.replace(",\n", ",NA\n"),
}


@pytest.fixture(params=[150, 10**6])
def from_text(tmp_path, imported, monkeypatch, request):
    monkeypatch.setattr(csv_blocks, "BLOCK_CHARACTERS", request.param)

    def import_text(text, encoding="utf-8"):
        (tmp_path / "trial.csv").write_bytes(text.encode(encoding))
        return imported(tmp_path / "trial.csv")

    return import_text


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_csv_reads_the_same_however_it_was_saved(from_text, form):
    trial = from_text(SAVED_AS[form])
    assert_allclose(trial.time, TIMES)
    assert_allclose(trial.signals[:, :7], [[*VELOCITY, *SPIN, jaw_at(t)] for t in TIMES], atol=1e-6)
    assert list(trial.labels()) == LABELS
    assert [segment[:3] for segment in trial.segments] == [(0.2, 0.7, "reach"), (0.8, 1, "place")]


def test_empty_cells_are_a_gap(from_text):
    rows = [row if not 3 <= i <= 6 else f"{TIMES[i]},,,,,,,,," for i, row in enumerate(ROWS)]
    assert from_text("\n".join([HEADER, *rows])).info.gaps == ((0.2, 0.7),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header row"),
        (HEADER, "no usable motion"),
        (CLEAN.replace("psm1_qw", "psm1_w"), "line 1: no column 'psm1_qw'; rename 'psm1_w'"),
        (CLEAN.replace("label", "psm1_x"), "two columns 'psm1_x'"),
        (CLEAN.replace("time", "time [ms]"), "time must be in seconds"),
        (CLEAN.replace("label", "label\ns,mm,mm,mm,,,,,,"), "line 2: psm1_x must be in metres"),
        (CLEAN.replace("0.003000000", "oops"), "line 5: psm1_x: 'oops' is not a number"),
        (CLEAN.replace("0.003000000", "30.0"), "line 5: psm1_x: '30.0' is not in metres"),
        (CLEAN.replace("0.003000000", '"1,234"'), "line 5: psm1_x: '1,234' has a comma"),
        (CLEAN.replace("0.003000000", "0,003"), "line 5: .*11 cells under 10 columns"),
        (CLEAN.replace("0.300000000", ""), "line 5: time: '' is not a number"),
        (CLEAN.replace("reach", '"reach', 1), "line 4.*not valid CSV"),
        (CLEAN + ROWS[0], "line 12: time: .* jumps back"),
        (CLEAN + "1.0,0.01,-0.0", "line 12: .*3 cells"),
    ],
)
def test_a_bad_csv_is_refused_with_its_place(from_text, text, cause):
    with pytest.raises(InputError, match=rf"trial\.csv.*{cause}"):
        from_text(text)


def test_another_encoding_is_refused(from_text):
    with pytest.raises(InputError, match="save it as CSV UTF-8"):
        from_text(CLEAN, "utf-16")


@pytest.fixture
def task(tmp_path):
    """Made up, in the layout of JIGSAWS."""
    folder = tmp_path / "JIGSAWS" / "Suturing"
    for part in ("kinematics/AllGestures", "transcriptions"):
        (folder / part).mkdir(parents=True)
    poses = pose_at(np.arange(60) / 30)
    table = np.zeros((60, 76))
    table[:, 38:41] = poses[:, :3]
    table[:, 41:50] = Rotation.from_quat(poses[:, 3:]).as_matrix().reshape(-1, 9)
    table[:, 60:69] = np.eye(3).ravel()
    table[:, [56, 75]] = 0.4, -0.9
    np.savetxt(folder / "kinematics/AllGestures/Suturing_B001.txt", table)
    np.savetxt(folder / "kinematics/AllGestures/Suturing_C002.txt", table[:30])
    (folder / "kinematics/AllGestures/Suturing_H002.txt").touch()
    for name in ("B001", "D001"):
        (folder / f"transcriptions/Suturing_{name}.txt").write_text("3 10 G1 \r\n11 99 G5 \r\n")
    return folder


def test_jigsaws_gives_subjects_arms_and_gestures(tmp_path, task):
    skipped = add(tmp_path / "dataset", task.parent).skipped
    assert "D001" in skipped[0] and "H002" in skipped[1]
    labelled, unlabelled = Dataset(tmp_path / "dataset")
    assert (labelled.info.subject, unlabelled.info.subject) == ("B", "C")
    assert list(labelled.labels()) == [""] * 2 + ["G1"] * 8 + ["G5"] * 50
    assert set(unlabelled.labels()) == {""}
    assert_allclose(labelled.signals - [*VELOCITY, *SPIN, 0.4, *[0] * 6, -0.9], 0, atol=1e-6)


@pytest.mark.parametrize(("file", "line"), [("kinematics/AllGestures", 61), ("transcriptions", 3)])
def test_a_bad_jigsaws_line_is_named(tmp_path, task, file, line):
    with (task / file / "Suturing_B001.txt").open("a") as text:
        text.write("1 2\n")
    with pytest.raises(InputError, match=rf"B001\.txt, line {line}: expected"):
        add(tmp_path / "dataset", task)
