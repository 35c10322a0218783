"""A plan in progress: which actions may start, given those that have ended."""

from collections.abc import Callable
from dataclasses import dataclass

from surgical_autonomy.task.atoms import ARMS, Atom, Fluents, other_arm
from surgical_autonomy.task.values import Plan

Thing = tuple[str, ...]
"""A ring, a peg or the centre, as it is written in an atom."""

_CENTRE = ("center",)


@dataclass(frozen=True, eq=False)
class Job:
    action: Atom
    things: frozenset[Thing]
    """What the action names or changes. Two arms never work on one thing at once."""
    assumed: Fluents
    """Where the plan expects the rings that it involves to be."""

    @property
    def arm(self) -> str:
        return self.action.args[0]


class Agenda:
    """Each arm goes at its own pace, and waits only for the actions that it depends on."""

    def __init__(
        self,
        plan: Plan,
        fluents: Fluents,
        outcome: Callable[[Fluents, Atom], Fluents | None],
        *,
        sequential: bool,
    ) -> None:
        self._sequential = sequential
        self.unfinished: list[Job] = []
        for action in plan.actions:
            after = outcome(fluents, action) or fluents
            things = frozenset().union(*map(_things, [action, *(fluents ^ after)]))
            assumed = frozenset(
                fluent
                for fluent in fluents
                if fluent.name in ("on", "in_hand")
                and (_things(fluent) & things or fluent.args[0] == action.args[0])
            )
            self.unfinished.append(Job(action, things, assumed))
            fluents = after

    def ready(self, started: list[Job]) -> list[Job]:
        """The jobs that may start, besides those that have."""
        firsts = (next((job for job in self.unfinished if job.arm == arm), None) for arm in ARMS)
        return [job for job in firsts if job and job not in started and self._may(job, started)]

    def _may(self, job: Job, started: list[Job]) -> bool:
        index = self.unfinished.index(job)
        if any(self._sequential or job.things & early.things for early in self.unfinished[:index]):
            return False
        if job.action.args[1:] != _CENTRE:
            return True
        # A ring that waited at the centre would be in the way of the receiver's other work.
        others = [each for each in self.unfinished if each.arm == other_arm(job.arm)]
        carried = {thing for thing in job.things if thing[0] == "ring"}
        receipt = next((i for i, each in enumerate(others) if each.things & carried), 0)
        later = set(self.unfinished[index:])
        return all(
            each in started or (each in later and (self._sequential or each.things & job.things))
            for each in others[:receipt]
        )


def _things(atom: Atom) -> frozenset[Thing]:
    words = atom.args if atom.name == "on" else atom.args[1:]
    return frozenset(words[i : i + 2] for i in range(0, len(words), 2))
