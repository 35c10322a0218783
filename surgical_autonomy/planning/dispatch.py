"""A plan in progress: which actions may be sent, and which others each must wait for."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from surgical_autonomy.task.atoms import Atom, Fluents, other_arm
from surgical_autonomy.task.values import Plan

Thing = tuple[str, ...]
"""A ring, a peg or the centre, as it is written in an atom."""

_CENTRE = ("center",)


@dataclass(frozen=True, eq=False)
class Job:
    action: Atom
    things: frozenset[Thing] = frozenset()
    """What the action names or changes. Two arms never work on one thing at once."""
    assumed: Fluents = frozenset()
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
        self.unfinished: list[Job] = []
        self.needs: dict[Job, set[Job]] = {}
        """The jobs that must end before each one starts."""
        for action in plan.actions:
            after = outcome(fluents, action) or fluents
            things = frozenset().union(*map(things_in, [action, *(fluents ^ after)]))
            assumed = frozenset(
                fluent
                for fluent in fluents
                if fluent.name in ("on", "in_hand")
                and (things_in(fluent) & things or fluent.args[0] == action.args[0])
            )
            job = Job(action, things, assumed)
            self.needs[job] = {
                early
                for early in self.unfinished
                if sequential or early.arm == job.arm or early.things & things
            }
            self.unfinished.append(job)
            fluents = after
        for job in self.unfinished:
            if job.action.args[1:] == _CENTRE:
                self._wait_for_receiver(job)

    def next_to_send(self, sent: Collection[Job], ahead: int) -> Job | None:
        """With `ahead` above zero, an arm may have that many jobs that wait for others."""
        for job in self.unfinished:
            if job in sent or sum(each.arm == job.arm for each in sent) > ahead:
                continue
            needed = self.needs[job].intersection(self.unfinished)
            if not needed.difference(sent if ahead else ()):
                return job
        return None

    def _wait_for_receiver(self, job: Job) -> None:
        """A ring that waited at the centre would be in the way of the receiver's other work.

        So it sets off only as the receiver begins the last action before it comes for the ring.
        """
        carried = {thing for thing in job.things if thing[0] == "ring"}
        others = [each for each in self.unfinished if each.arm == other_arm(job.arm)]
        later = set(self.unfinished[self.unfinished.index(job) :])
        receipt = next(
            (i for i, each in enumerate(others) if each in later and each.things & carried), 0
        )
        for each in others[: max(receipt - 1, 0)]:
            if not self._follows(each, job):
                self.needs[job].add(each)

    def _follows(self, job: Job, earlier: Job) -> bool:
        found, pending = set(), {job}
        while pending:
            found |= pending
            pending = set().union(*(self.needs[each] for each in pending)) - found
        return earlier in found


def things_in(atom: Atom) -> frozenset[Thing]:
    words = atom.args if atom.name == "on" else atom.args[1:]
    return frozenset(words[i : i + 2] for i in range(0, len(words), 2))
