"""The examples that executions give."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from surgical_autonomy.learning import Example
from surgical_autonomy.planning.transitions import Transitions
from surgical_autonomy.task.atoms import Atom, Fluents
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.files import suggestion
from surgical_autonomy.workflows.axioms.executions import Execution, Step


@dataclass(frozen=True)
class ActionExample:
    """That an action could, or could not, be done in a state."""

    name: str
    possible: bool
    action: Atom
    fluents: Fluents
    penalty: int | None
    place: str
    story: str = ""
    """What happened, in a sentence for the axiom file."""

    @cached_property
    def for_learner(self) -> Example:
        context = " ".join(f"{fluent}." for fluent in sorted(self.fluents))
        return Example(self.name, self.possible, (str(self.action),), (), context, self.penalty)

    def __str__(self) -> str:
        verdict = "was done" if self.possible else "cannot be done"
        return f"{self.name}: {self.action} {verdict}" + (f"; {self.place}" if self.place else "")


def examples_of(
    executions: Iterable[Execution], domain: Transitions, penalty: int | None = None
) -> list[ActionExample]:
    """`penalty` is for the steps that have none. Names that the domain lacks are refused."""
    examples: list[ActionExample] = []
    for execution in executions:
        for number, step in enumerate(execution.steps, 1):
            name = f"{execution.name}_{number}"
            actions = filter(None, (step.action, *step.cannot))
            _check_known(step.fluents, domain.fluents, "fluent", step.place or name)
            _check_known(actions, domain.actions, "action", step.place or name)
            examples += _examples(step, name, step.penalty or penalty)
    return examples


def _examples(step: Step, name: str, penalty: int | None) -> Iterator[ActionExample]:
    # An action that was refused or cut short says nothing either way.
    if step.action and step.outcome == "succeeded":
        yield ActionExample(name, True, step.action, step.fluents, penalty, step.place)
    for number, action in enumerate(dict.fromkeys(step.cannot), 1):
        story = f"{action} cannot be done at step {' of '.join(name.rsplit('_', 1)[::-1])}"
        yield ActionExample(
            f"{name}_no{number}", False, action, step.fluents, penalty, step.place, story
        )


def _check_known(atoms: Iterable[Atom], known: frozenset[Atom], kind: str, place: str) -> None:
    if unknown := sorted(set(atoms) - known):
        hint = suggestion(str(unknown[0]), sorted(map(str, known)))
        hint = f"; {hint}" if hint.startswith("did") else ""
        raise InputError(f"{place}: the board and domain have no {kind} {unknown[0]}{hint}")
