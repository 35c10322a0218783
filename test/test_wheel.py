import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_is_whole_and_runs_from_any_folder(tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    litter = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "recordings")
    shutil.copytree(ROOT, source, symlinks=True, ignore=litter)
    build = [
        "-m",
        "pip",
        "wheel",
        "-q",
        "--no-deps",
        "--no-build-isolation",
        "-w",
        tmp_path,
        source,
    ]
    subprocess.run([sys.executable, *build], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(installed)
    for folder, _, names in os.walk(source / "surgical_autonomy", followlinks=True):
        for name in names:
            assert (installed / Path(folder, name).relative_to(source)).exists()

    (tmp_path / "scene.yaml").write_text("rings: {red: grey1}")
    code = (
        "import sys; sys.modules['rclpy'] = None; from surgical_autonomy.cli import main;"
        f"assert main.__file__.startswith({str(installed)!r}); main.main()"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", code, "run", "--scene", "scene.yaml", "--json"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(installed)},
    )
    assert json.loads(output)["success"]
