import json
import subprocess
import sys
from pathlib import Path

import av
import pytest


@pytest.fixture
def command(tmp_path):
    (tmp_path / "one.yaml").write_text("rings: {red: grey1}")
    (tmp_path / "narrow.yaml").write_text("simulator: {vertical_field: 0.1}")
    (tmp_path / "empty.lp").touch()

    def call(line):
        program = Path(sys.executable).with_name("surgical-autonomy")
        return subprocess.run(
            [program, *line.split()], cwd=tmp_path, capture_output=True, text=True
        )

    return call


def test_run_prints_one_json_object_and_saves_a_video(command, tmp_path):
    done = command("run --scene one.yaml --video run.mp4 --json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["success"], result["final"]) == (0, True, {"red": "red"})
    assert (result["handovers"], result["replans"], result["collisions"]) == (0, 0, 0)
    assert "grasp(psm1,ring,red)" in done.stderr
    with av.open(str(tmp_path / "run.mp4")) as video:
        frames = list(video.decode())
    assert (frames[0].width, len(frames)) == (640, int(10 * result["sim_seconds"]))


def test_run_fails_with_a_reason_when_the_axioms_allow_nothing(command):
    done = command("run --scene one.yaml --axioms empty.lp --json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["cause"], result["final"]) == (1, "no_plan", {"red": "grey1"})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run --scene standart", "did you mean 'standard'"),
        ("run --conditions windy", "unknown conditions 'windy'"),
        ("run --board missing.yaml", "missing.yaml: No such file"),
        ("run --params-file one.yaml", "one.yaml, line 1: rings: unknown key"),
        ("run --params-file narrow.yaml", "ring is outside the camera's view"),
        ("run --motion-model one.yaml", "one.yaml"),
        ("run --video run.txt", "must end in .mp4"),
        ("evaluate --episodes 0", "--episodes"),
        ("evaluate --robot dvrk", "not a profile of the embedded simulator"),
    ],
)
def test_bad_input_exits_with_2_and_no_traceback(command, line, message):
    done = command(line)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("arguments", [["--help"], ["plan", "standard"]])
def test_light_commands_load_no_heavy_library(arguments):
    command = [
        sys.executable,
        "-X",
        "importtime",
        Path(sys.executable).with_name("surgical-autonomy"),
    ]
    done = subprocess.run([*command, *arguments], capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "mujoco", "open3d", "rclpy", "cv2", "pyarrow", "scipy"}
