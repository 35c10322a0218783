"""The tutorial's own commands, as a newcomer types them."""

import os
import re
import subprocess
import sys
from pathlib import Path

from report_bags import chart_data

TUTORIAL = Path(__file__).parents[1] / "docs" / "tutorial.md"


def test_the_tutorial_leads_from_raw_demonstrations_to_a_solved_scene(tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", TUTORIAL.read_text(), re.DOTALL)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    printed = {}
    for line in "".join(blocks).splitlines():
        done = subprocess.run(
            ["bash", "-c", line],
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
        printed[line.split()[1]] = done.stdout + done.stderr

    labels = chart_data((tmp_path / "across.html").read_text(encoding="utf-8"))["labels"]
    assert "move(psm2,center)" in [label["action"] for label in labels]
    assert "No negative example" in printed["learn"]
    assert "Solves 0 of" in printed["learn"]
    assert "psm1 is at the red ring" in printed["plan"]
    assert "Succeeded" in printed["run"]
