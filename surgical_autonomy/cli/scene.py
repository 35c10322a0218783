"""The `scene` command."""

import shlex
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from surgical_autonomy.cli.output import AsJson, BoardFile, ParamsFile, Seed, finish
from surgical_autonomy.task.errors import InputError


class Simulator(str, Enum):
    GAZEBO = "gazebo"
    AMBF = "ambf"


def scene(
    simulator: Annotated[Simulator, typer.Argument(case_sensitive=False)],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write into.")
    ],
    scene: Annotated[
        str, typer.Option(help="standard, occupied, scattered, random, or a scene file.")
    ] = "standard",
    seed: Seed = 0,
    board: BoardFile = None,
    robot: Annotated[
        str | None, typer.Option(help="A profile. By default the simulator's own.")
    ] = None,
    params_file: ParamsFile = None,
    src: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="For AMBF: the Surgical Robotics Challenge's folder."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a scene as a Gazebo world, or as AMBF's description files."""
    from surgical_autonomy.sim.ambf.scene import LAUNCH_FILE, scene_files
    from surgical_autonomy.sim.gazebo.description import WORLD_FILE, world_files
    from surgical_autonomy.task.board import load_board
    from surgical_autonomy.task.layout import load_layout
    from surgical_autonomy.task.robot import load_robot
    from surgical_autonomy.task.settings import load_settings

    if src and simulator is not Simulator.AMBF:
        raise InputError("--src is only for ambf")
    the_board, profile = load_board(board), load_robot(robot or simulator.value)
    layout, settings = load_layout(scene, the_board, seed), load_settings(params_file)
    if simulator is Simulator.GAZEBO:
        files = world_files(the_board, profile, layout, settings.simulator)
        path = output / WORLD_FILE
        command = ["gz", "sim", str(path)]
    else:
        files = scene_files(the_board, profile, layout, src)
        path = output / LAUNCH_FILE
        models = "0,1,2,3,4" if src else "0"
        command = ["ambf_simulator", "--launch_file", str(path), "-l", models, "-p", "200", "-t1"]
    _write(output, files)
    lines = [f"Wrote {len(files)} files to {output}. Load them with:", f"  {shlex.join(command)}"]
    if simulator is Simulator.AMBF and not src:
        lines.append("There are no arms: add --src with the Surgical Robotics Challenge's folder.")
    fields = {"path": str(path), "files": list(files), "command": command}
    finish(fields, *lines, as_json=as_json)


def _write(folder: Path, files: dict[str, str]) -> None:
    contents = {folder / name: text.encode() for name, text in files.items()}
    for path, content in contents.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} exists and differs; choose another folder, or remove it")
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
