"""An annotation: what could not be done at some steps of an execution or recording."""

from dataclasses import replace
from pathlib import Path

import pydantic

from surgical_autonomy.task.execution_file import Atoms, OneAtom
from surgical_autonomy.task.files import Document, Model, VersionedModel, suggestion
from surgical_autonomy.workflows.axioms.executions import Execution


class _Entry(Model):
    before: OneAtom
    nth: int | None = pydantic.Field(None, ge=1)
    cannot: Atoms
    why: str = ""


class _AnnotationFile(VersionedModel):
    execution: str
    about: str = ""
    impossible: list[_Entry]


class Annotation:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._file = document.validate(_AnnotationFile)
        self.target = Path(document.source).parent / self._file.execution
        if not self.target.exists():
            raise document.error(("execution",), f"there is no {self.target}")

    def applied_to(self, execution: Execution) -> Execution:
        steps = list(execution.steps)
        for position, entry in enumerate(self._file.impossible):
            place = ("impossible", position)
            if not entry.cannot:
                raise self._document.error((*place, "cannot"), "name at least one action")
            found = [index for index, step in enumerate(steps) if step.action == entry.before]
            if not found:
                ran = dict.fromkeys(str(step.action) for step in steps if step.action)
                cause = f"{self.target.name} has no {entry.before}"
                raise self._document.error(place, f"{cause}; {suggestion(str(entry.before), ran)}")
            if (entry.nth or 1) > len(found) or (entry.nth is None and len(found) > 1):
                cause = f"{entry.before} is at step {', '.join(str(i + 1) for i in found)}"
                raise self._document.error(place, f"{cause}; give 'nth' from 1 to {len(found)}")
            index = found[(entry.nth or 1) - 1]
            step = steps[index]
            named = f"{self._document.source}, line {self._document.lines[place]} ({step.place})"
            steps[index] = replace(step, cannot=step.cannot + entry.cannot, place=named)
        return replace(execution, steps=tuple(steps))
