"""Small recordings with known contents, for the tests of reports."""

import json
import re
from contextlib import closing
from dataclasses import replace

import numpy as np

from surgical_autonomy.messages import topics
from surgical_autonomy.task.atoms import Atom
from surgical_autonomy.task.geometry import Pose
from surgical_autonomy.task.values import (
    ArmState,
    CameraFrame,
    Intrinsics,
    Observation,
    TaskState,
    TaskStatus,
)
from surgical_autonomy.workflows.recording import Recording, describe_run
from surgical_autonomy.workflows.setup import Setup

SPEED = 0.02
"""Of both tools, in m/s."""
LENS = Intrinsics(160, 120, 150, 150, 80, 60)
CLOSED, REACHABLE = Atom.parse("closed_gripper(psm1)"), Atom.parse("reachable(psm1,peg,red)")


def status(time, state, reason="running", **counts):
    return topics.TASK_STATUS, TaskStatus(time, TaskState(state), reason, **counts)


def grey_at(seconds):
    """Each frame's brightness tells its time."""
    return round(20 + 50 * (seconds % 4))


def write_bag(
    folder,
    events=(),
    *,
    start=1.0,
    seconds=4,
    real=False,
    filmed=None,
    moving=None,
    robot=None,
    lens=LENS,
    **entries,
):
    """`events` are channels with values timed from `start`. psm1 is closed from 1 s to 2 s."""
    setup = Setup.load()
    setup = replace(setup, robot=robot or setup.robot.model_copy(update={"simulated": not real}))
    recording = Recording(folder, setup, "/lab")
    pending = sorted(events, key=lambda event: event[1].time)
    with closing(recording.bag):
        recording.begin(start if real else 0.0, describe_run(setup, None, "autonomous") | entries)
        for tick in range(20 * seconds + 1):
            elapsed, now = tick / 20, start + tick / 20

            def write(channel, value, now=now):
                recording.write(now + 0.01, channel, value)

            if not moving or moving(elapsed):
                pose = Pose(np.array([0, SPEED * elapsed, -0.1]), np.diag([1.0, -1, -1]))
                for arm in recording.arms.values():
                    arm.measured.send(write, ArmState(now, pose, 0.0))
            if tick % 2 == 0:
                if not filmed or filmed(elapsed):
                    image = np.full((120, 160, 3), grey_at(elapsed), np.uint8)
                    depth = np.zeros((120, 160), np.uint16)
                    recording.camera.send(write, CameraFrame(now, image, depth, lens))
                fluents = frozenset([REACHABLE, *([CLOSED] if 1 <= elapsed < 2 else [])])
                write(topics.FLUENTS, Observation(now, fluents, frozenset(["red"])))
            while pending and pending[0][1].time <= elapsed:
                channel, value = pending.pop(0)
                write(channel, replace(value, time=start + value.time))
            if tick % 5 == 0:
                recording.bag.flush()
    return folder


def embedded(page, name):
    return re.search(rf'<script id="{name}"[^>]*>(.*?)</script>', page, re.DOTALL)[1]


def chart_data(page):
    return json.loads(embedded(page, "data"))
