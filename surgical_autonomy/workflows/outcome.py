"""How a simulated episode went: the scorer's verdict beside the robot's own claim."""

from dataclasses import dataclass

from surgical_autonomy.task.values import Score, TaskState, TaskStatus


@dataclass(frozen=True)
class Outcome:
    score: Score
    status: TaskStatus

    @property
    def success(self) -> bool:
        return self.score.success and self.status.state is TaskState.SUCCEEDED

    @property
    def false_success(self) -> bool:
        return self.status.state is TaskState.SUCCEEDED and not self.score.success

    @property
    def cause(self) -> str | None:
        """One word for the kind of failure."""
        if self.success:
            return None
        if self.score.collisions:
            return "collision"
        return (
            "false_success" if self.false_success else self.status.cause or self.status.state.value
        )

    @property
    def reason(self) -> str:
        if self.score.collisions:
            return self.score.collisions[0]
        if self.false_success:
            return "the robot reported success, but not every ring is on its peg"
        return self.status.reason

    def fields(self) -> dict[str, object]:
        return {
            "success": self.success,
            "cause": self.cause,
            "reason": self.reason,
            "final": self.score.final,
            "handovers": self.status.handovers,
            "replans": self.status.replans,
            "collisions": len(self.score.collisions),
            "sim_seconds": self.score.time,
        }

    def summary(self) -> str:
        status, score = self.status, self.score
        places = (f"{ring} on {peg or 'no peg'}" for ring, peg in score.final.items())
        return (
            f"{'Succeeded' if self.success else 'Failed'}: {self.reason}.\n"
            f"Rings: {', '.join(places)}.\n"
            f"Actions {status.actions_done}, handovers {status.handovers}, "
            f"replans {status.replans}, collisions {len(score.collisions)}, "
            f"{score.time:.1f} s simulated."
        )
