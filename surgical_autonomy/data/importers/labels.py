"""Importing the labels that `motion label` wrote for a bag."""

import math
from collections.abc import Iterator
from pathlib import Path

from surgical_autonomy.data.activities import action_segments
from surgical_autonomy.data.recording import Recording
from surgical_autonomy.task.atoms import ARMS, Atom
from surgical_autonomy.task.execution_file import MAX_EXECUTION_BYTES, ExecutionFile, timed_spans
from surgical_autonomy.task.files import Document, read_text, suggestion
from surgical_autonomy.task.values import ActionState


def import_labels(path: Path, recording: Recording) -> None:
    """They take the place of any actions in the bag, as they do for `learn`."""
    document = Document.parse(read_text(path, MAX_EXECUTION_BYTES), str(path))
    file = document.validate(ExecutionFile)
    for index, step in enumerate(file.steps):
        if step.action and (arm := step.action.args[0]) not in ARMS:
            cause = f"no arm '{arm}'; {suggestion(arm, ARMS)}"
            raise document.error(("steps", index, "action"), cause)
    if file.origin is None:
        recording.notes.append(f"{path.name}: left out: it has no 'origin' for its times")
    elif any(stream.receipt_delay is not None for stream in recording.poses.values()):
        recording.notes.append(f"{path.name}: left out: its times rest on the stamps")
    else:
        recording.segments = action_segments(_statuses(file, file.origin))
        count = f"{len(recording.segments)} of {len(file.steps)} steps"
        recording.notes.append(f"{path.name}: took {count}, model-labelled unless corrected")


def _statuses(file: ExecutionFile, origin: float) -> Iterator[tuple[float, int, Atom, str]]:
    for number, (step, action, start, end) in enumerate(timed_spans(file.steps, math.inf)):
        yield (origin + start) * 1e9, number, action, ActionState.RUNNING
        yield (origin + end) * 1e9, number, action, step.outcome
