"""Where a recording's labels are kept, and how a corrected file is told from an untouched one."""

import hashlib
from pathlib import Path

from surgical_autonomy.task.board import Board
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.execution_file import LABELS, MAX_EXECUTION_BYTES
from surgical_autonomy.task.files import Document, read_text, write_whole
from surgical_autonomy.workflows.axioms.executions import (
    Execution,
    format_execution,
    read_execution,
)

_HEADING = """\
# Model-labelled. Correct, add or delete any step; `motion label` never replaces a changed file.
# `time` and `end` are seconds, as in the report. Delete a `confidence` once you are sure.
# Delete a step's `fluents` to have them follow from the step before.
"""


def bag_of(labels: Path) -> Path | None:
    """The recording whose labels these are, if they are in their usual place."""
    if labels.name == LABELS:
        from surgical_autonomy.data.bag_reader import bag_files

        return labels.parent if bag_files(labels.parent) else None
    bag = labels.parent / labels.name.removesuffix(f".{LABELS}")
    return bag if bag != labels and bag.is_file() else None


def read_labels(
    path: Path, name: str, board: Board | None, domain: Path | None = None
) -> Execution:
    document = Document.parse(read_text(path, MAX_EXECUTION_BYTES), str(path))
    return read_execution(document, name, board, domain)


def check_replaceable(path: Path) -> None:
    if path.suffix.lower() not in (".yaml", ".yml") or path.is_dir():
        raise InputError(f"{path}: name a file that ends in .yaml")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")
    if path.exists():
        text = read_text(path, MAX_EXECUTION_BYTES)
        if text != _sealed(text.partition("\n")[2]):
            cause = "has been corrected, or holds something else, so it is not overwritten"
            raise InputError(f"{path}: {cause}; delete it, or name another file with -o")


def write_labels(path: Path, execution: Execution) -> None:
    check_replaceable(path)
    write_whole({path: [_sealed(_HEADING + format_execution(execution, numbered=False))]})


def _sealed(text: str) -> str:
    return f"# Checksum as written: {hashlib.sha256(text.encode()).hexdigest()[:16]}\n{text}"
