"""The mode bias: which rules may be learned, split into one learning task for each action."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from importlib import resources
from pathlib import Path

from surgical_autonomy.learning import Limits, Mode, Task, TaskError, list_rules, parse_task, syntax
from surgical_autonomy.task.atoms import Atom
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.files import read_text
from surgical_autonomy.workflows.axioms.files import Axiom, read_axioms

LIMITS = Limits(max_head=1, max_body=4, max_penalty=40)

_HOLE = re.compile(r"(var|const)\((\w+)\)")
_LETTERS = {"arm": "AB", "ring": "CDE", "peg": "PQR"}


class Bias:
    """A `.las` file with no examples. Each `#modeha` names an action to learn."""

    def __init__(self, path: Path | None = None, limits: Limits = LIMITS) -> None:
        path = path or Path(str(resources.files(__package__).joinpath("bias.las")))
        self.source = str(path)
        try:
            self._task = task = parse_task({self.source: read_text(path)}, limits)
        except TaskError as error:
            raise InputError(str(error)) from error
        if task.examples or task.candidates or any(mode.kind == "modeh" for mode in task.modes):
            raise InputError(f"{path}: a mode bias has no examples, candidate rules or #modeh")
        self.helpers = read_axioms(task.background)
        if stray := [each.text for each in self.helpers if each.helper is None]:
            raise InputError(f"{path}: '{stray[0]}' is an axiom; give known axioms as the prior")
        self._modes = [replace(mode, template=_compact(mode.template)) for mode in task.modes]
        self._heads = {_label(m.template): m for m in self._modes if m.kind == "modeha"}
        self._patterns = {label: _pattern(m.template) for label, m in self._heads.items()}
        self.actions = list(self._heads)
        """Such as `move(A,peg,P)`."""

    def check_words(self, fluents: Iterable[Atom], actions: Iterable[Atom]) -> None:
        """A misspelt mode would match nothing, and silently narrow what can be learned."""
        others = {"arm", "ring", "peg", *(each.helper for each in self.helpers)}
        known = {"modeb": sorted(map(str, fluents)), "modeha": sorted(map(str, actions))}
        for mode in self._modes:
            if syntax.comparison(mode.template) or mode.template.partition("(")[0] in others:
                continue
            if not any(map(_pattern(mode.template).fullmatch, known[mode.kind])):
                cause = f"#{mode.kind}({mode.template}) matches nothing in the domain"
                raise InputError(f"{self.source}: {cause}")

    def action_of(self, action: Atom) -> str | None:
        text = str(action)
        return next((key for key, each in self._patterns.items() if each.fullmatch(text)), None)

    def task(self, action: str) -> Task:
        """A rule either permits the action, or is a constraint that names it."""
        head, longest = self._heads[action].template, self._heads[action].recall
        anyhow = _HOLE.sub("_", head)
        shape = f":- lb(1). :- ub(0). :- in_head(_), body({anyhow})."
        shape += f" :- constraint, not body({anyhow})."
        bodies = [mode for mode in self._modes if mode.kind == "modeb"]
        task = replace(
            self._task,
            modes=(Mode("modeha", head), Mode("modeb", head, 1, ("positive",)), *bodies),
            bias=f"{self._task.bias}\n{shape}".strip(),
        )
        if longest is None:
            return task
        # A task has one limit for all bodies, so the shorter preconditions are listed.
        short = replace(task.limits, max_body=longest, constraints=False)
        listed = list_rules(replace(task, limits=short))
        return replace(task, modes=task.modes[1:], candidates=listed)

    def readable(self, rule: str, needed_by: tuple[str, ...]) -> Axiom:
        """The rule with its variables named by type: A and B for arms, and so on."""
        kinds: dict[str, str] = {}
        for mode in self._modes:
            holes = _HOLE.findall(mode.template)
            for found in _pattern(mode.template).finditer(rule):
                named = zip(found.groups(), holes, strict=True)
                kinds |= {name: kind for name, (_, kind) in named}
        variables = list(dict.fromkeys(re.findall(r"\bV\d+\b", rule)))
        names = dict(zip(variables, _names(kinds.get(v, "") for v in variables), strict=True))
        return Axiom(re.sub(r"\bV\d+\b", lambda found: names[found[0]], rule), needed_by)


def _compact(template: str) -> str:
    return re.sub(r"\s*([(,])\s*|\s+(\))", lambda found: found[1] or found[2], template)


def _pattern(template: str) -> re.Pattern[str]:
    return re.compile(r"\b" + r"(\w+)".join(map(re.escape, _HOLE.split(template)[::3])))


def _label(template: str) -> str:
    names = iter(_names(kind for _, kind in _HOLE.findall(template)))
    return _HOLE.sub(lambda _: next(names), template)


def _names(kinds: Iterable[str]) -> list[str]:
    counts: Counter[str] = Counter()
    names: list[str] = []
    for kind in kinds:
        letter = _LETTERS.get(kind, "")[counts[kind] : counts[kind] + 1]
        names.append(letter or f"X{len(names) + 1}")
        counts[kind] += 1
    return names
