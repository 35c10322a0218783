"""Simulated episodes with varied speeds and paths, as a labelled dataset."""

import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from surgical_autonomy.data.activities import action_segments
from surgical_autonomy.data.adding import add
from surgical_autonomy.data.signals import POSE
from surgical_autonomy.task.atoms import ARMS, Atom
from surgical_autonomy.workflows.episode import Tick
from surgical_autonomy.workflows.run import run_episode
from surgical_autonomy.workflows.setup import Setup

_SCENES = ("standard", "random", "occupied", "random", "scattered", "random")
_COLUMNS = ["time", *(f"{arm}_{name}" for arm in ARMS for name in (*POSE, "jaw")), "label"]


def simulate(dataset: Path, seeds: Iterable[int]) -> None:
    """Add an episode for each seed. Each is its own subject, so that it can be held out whole."""
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            path = Path(folder, f"seed_{seed}.csv")
            path.write_text(_kinematics_csv(seed))
            add(dataset, [path], subject=path.stem)


def varied_setup(seed: int) -> Setup:
    """The default set-up at another pace, travel height and handover point, maybe unblended."""
    draw = np.random.default_rng(seed).uniform
    setup = Setup.load()
    settings, usual = setup.settings, setup.settings.arm_controller
    pace = float(np.exp(draw(np.log(0.55), np.log(1.25))))
    powers = {"max_speed": 1, "max_turn_rate": 1, "max_jaw_rate": 1, "max_acceleration": 2}
    limits = {
        name: getattr(usual, name) * pace**power * draw(0.8, 1.2)
        for name, power in (powers | {"max_jerk": 3}).items()
    }
    manner = {"sequential": draw() < 0.25} | ({"look_ahead": 0} if draw() < 0.25 else {})
    changes = {
        "arm_controller": usual.model_copy(update=limits | {"travel_clearance": draw(7e-3, 0.016)}),
        "task_planner": settings.task_planner.model_copy(update=manner),
    }
    center = (draw(-0.003, 0.003), draw(-0.012, 0.012), draw(0.032, 0.045))
    board = setup.board.model_copy(update={"center": center})
    return replace(setup, board=board, settings=settings.model_copy(update=changes))


def _kinematics_csv(seed: int) -> str:
    rows: list[list[float]] = []
    statuses: list[tuple[float, int, Atom, str]] = []

    def watch(tick: Tick) -> None:
        rows.append([tick.time])
        for state in map(tick.measured.__getitem__, ARMS):
            pose = state.base_from_tool
            rows[-1] += [*pose.position.tolist(), *pose.quaternion().tolist(), float(state.jaw)]
        statuses.extend((s.time, s.id, s.action, s.state.value) for s in tick.control.statuses)

    setup = varied_setup(seed)
    run_episode(setup, setup.scenario(_SCENES[seed % len(_SCENES)], seed), watch=watch)
    time = np.array([row[0] for row in rows])
    labels = np.full(len(rows), "", object)
    for segment in action_segments(statuses):
        if segment.label:
            labels[(time >= segment.start) & (time < segment.end)] = segment.label
    lines = (",".join([*map(str, row), label]) for row, label in zip(rows, labels, strict=True))
    return "\n".join([",".join(_COLUMNS), *lines]) + "\n"
