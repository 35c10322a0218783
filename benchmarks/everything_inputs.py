"""Makes an input of everything.py, unless it is there, and prints it. Usage: WORK SIZE NAME."""

import colorsys
import functools
import shutil
import sys
from pathlib import Path

import yaml

EXAMPLES = Path(__file__).parents[1] / "examples" / "peg_transfer"
COLOURS = ("red", "amber", "lime", "green", "cyan", "blue", "violet", "pink")
PEG_PITCH = 0.027


def made(name):
    """For a method that fills a path. What an interruption left half made is never used."""

    def decorate(fill):
        @functools.wraps(fill)
        def path_of(self):
            path = self.folder / name
            done = self.folder / f"{name}.done"
            if not done.exists():
                shutil.rmtree(path, ignore_errors=True)
                fill(self, path)
                done.touch()
            return path

        return property(path_of)

    return decorate


class Inputs:
    def __init__(self, work, size):
        self.work, self.large, self.folder = work, size == "large", Path(work, size)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.times = 10 if self.large else 1
        self.episodes, self.states, self.trials = (self.times * count for count in (2, 500, 2))

    def setup(self):
        from surgical_autonomy.workflows.setup import Setup

        return Setup.load(board=self.board, params_file=self.settings)

    @made("board.yaml")
    def board(self, path):
        from surgical_autonomy.task.files import packaged

        board = yaml.safe_load(packaged("board.yaml").read_text())
        if self.large:
            board["rings"], board["pegs"] = {}, {}
            for index, name in enumerate(COLOURS):
                colour = [round(part) for part in colorsys.hsv_to_rgb(index / 8, 0.85, 215)]
                side, y = (-1) ** index, PEG_PITCH * (index // 2 - 1.5)
                board["rings"][name] = {"colour": colour}
                board["pegs"][name] = {"at": [side * 1.5 * PEG_PITCH, y], "colour": list(colour)}
                grey = {"at": [side * 0.5 * PEG_PITCH, y], "colour": [130] * 3}
                board["pegs"][f"grey{index + 1}"] = grey
        path.write_text(yaml.safe_dump(board, sort_keys=False))

    @made("settings.yaml")
    def settings(self, path):
        width, height = (1280, 720) if self.large else (640, 480)
        camera = {"image_width": width, "image_height": height}
        path.write_text(yaml.safe_dump({"simulator": camera}))

    @made("unending.yaml")
    def unending_settings(self, path):
        """The planner must not give up, however often it is interrupted."""
        settings = yaml.safe_load(self.settings.read_text())
        path.write_text(yaml.safe_dump(settings | {"task_planner": {"max_retries": 10**6}}))

    @made("one_ring.yaml")
    def one_ring(self, path):
        path.write_text("rings: {green: grey1}")

    @made("recording")
    def recording(self, path):
        from report import repeat

        from surgical_autonomy.workflows.run import run_episode

        if self.large:
            repeat(Inputs(self.work, "small").recording, path, minutes=3)
        else:
            run_episode(setup := self.setup(), setup.scenario("standard", 40_000), record=path)

    @made("demonstration")
    def demonstration(self, path):
        from report import repeat

        from surgical_autonomy.workflows.labelling.demonstration import record_demonstration

        if self.large:
            repeat(Inputs(self.work, "small").demonstration, path, minutes=2)
        else:
            setup = self.setup()
            record_demonstration(setup, setup.scenario(str(self.one_ring), 40_000), path)

    @made("kinematics")
    def kinematics(self, path):
        from importing import make

        make(path, "MCAP", minutes=6 * self.times)

    @made("executions")
    def executions(self, path):
        for copy in range(self.times):
            shutil.copytree(EXAMPLES, path / f"copy{copy}")

    @made("dataset")
    def dataset(self, path):
        from motion_search import add_trials

        add_trials(path, range(4 * self.times))

    @made("encoded")
    def encoded(self, path):
        from surgical_autonomy.workflows.motion.archive import encode

        encode(shutil.copytree(self.dataset, path))


if __name__ == "__main__":
    print(getattr(Inputs(*sys.argv[1:3]), sys.argv[3]))
