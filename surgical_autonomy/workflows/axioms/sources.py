"""Finds the executions, recordings and annotations among files and folders."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from surgical_autonomy.task.board import Board
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.execution_file import MAX_EXECUTION_BYTES, labels_of
from surgical_autonomy.task.files import Document, read_text
from surgical_autonomy.workflows.axioms.annotations import Annotation
from surgical_autonomy.workflows.axioms.executions import (
    Execution,
    read_execution,
)
from surgical_autonomy.workflows.axioms.transcript import read_recording
from surgical_autonomy.workflows.labelling.files import bag_of, read_labels

_YAML = (".yaml", ".yml")
_BAG = re.compile(r"\.(mcap|db3|bag)(\.zstd)?$")


def read_sources(
    sources: Iterable[Path],
    board: Board | None = None,
    domain: Path | None = None,
    notify: Callable[[str], None] | None = None,
) -> list[Execution]:
    """Each execution once, with its annotations. An annotation brings its execution with it.

    A recording gives its labels file, or else its actions, or else is labelled now.
    """
    executions: dict[Path, Execution] = {}
    annotations = []
    seen = set()

    def add(path: Path) -> None:
        path = bag_of(path) or path
        if path.resolve() in seen:
            return
        seen.add(path.resolve())
        name = _name_for(path, {each.name for each in executions.values()})
        if path.suffix.lower() not in _YAML:
            executions[path.resolve()] = _read_bag(path, name, board, domain, notify)
            return
        document = Document.parse(read_text(path, MAX_EXECUTION_BYTES), str(path))
        if document.data.keys() & {"impossible", "execution"}:
            annotations.append((path, Annotation(document)))
        else:
            executions[path.resolve()] = read_execution(document, name, board, domain)

    for source in sources:
        if not (paths := list(_paths(source))):
            raise InputError(f"{source}: holds no execution, annotation or recording")
        for path in paths:
            add(path)
    for path, annotation in annotations:
        add(annotation.target)
        if (key := (bag_of(annotation.target) or annotation.target).resolve()) not in executions:
            raise InputError(f"{path}: {annotation.target} is neither an execution nor a recording")
        executions[key] = annotation.applied_to(executions[key])
    return sorted(executions.values(), key=lambda execution: execution.name)


def _read_bag(
    path: Path,
    name: str,
    board: Board | None,
    domain: Path | None,
    notify: Callable[[str], None] | None,
) -> Execution:
    from surgical_autonomy.workflows.replay import ForeignBagError, RecordedRun

    labels = labels_of(path)
    try:
        run = RecordedRun(path)
    except ForeignBagError:
        if not labels.exists():
            raise
        return read_labels(labels, name, board, domain)
    with run:
        if labels.exists():
            return replace(read_labels(labels, name, board or run.board, domain), board=run.board)
        if run.has_actions:
            return read_recording(path, name, domain)

        from surgical_autonomy.workflows.labelling.labeller import Labeller
        from surgical_autonomy.workflows.labelling.recordings import execution_of

        if notify:
            notify(f"{path} has no actions, so it is labelled; `motion label` would keep them")
        execution = execution_of(run, Labeller())
    if not execution.steps:
        raise InputError(f"{path}: the recording has no actions, and none could be labelled")
    return replace(execution, name=name)


def _paths(source: Path) -> Iterator[Path]:
    if not source.exists():
        raise InputError(f"{source}: no such file or folder")
    if not source.is_dir():
        if source.suffix.lower() not in _YAML and not _BAG.search(source.name):
            raise InputError(f"{source}: expected a .yaml file, a recording or a folder of them")
        yield source
        return
    inside = sorted(path for path in source.iterdir() if not path.name.startswith("."))
    is_bag = any(_BAG.search(path.name) for path in inside) and _is_one_bag(source)
    if is_bag:
        yield source
    for path in inside:
        if path.is_dir():
            yield from () if source.resolve().is_relative_to(path.resolve()) else _paths(path)
        elif path.suffix.lower() in _YAML:
            yield from () if path.name == "metadata.yaml" else [path]
        elif _BAG.search(path.name) and not is_bag:
            yield path


def _is_one_bag(folder: Path) -> bool:
    from surgical_autonomy.data.bag_reader import bag_files

    return bool(bag_files(folder))


def _name_for(path: Path, taken: set[str]) -> str:
    """A name that can stand in a logic program."""
    stem = path.resolve().name if path.is_dir() else path.stem
    stem = "_".join(re.findall(r"[a-z0-9]+", stem.lower()))
    name = first = stem if stem[:1].isalpha() else f"run{stem}"
    copies = 1
    while name in taken:
        copies += 1
        name = f"{first}_copy{copies}"
    return name
