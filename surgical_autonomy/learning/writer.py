"""Writes tasks as `.las` and learned rules as a commented logic program."""

import textwrap

from surgical_autonomy.learning import syntax
from surgical_autonomy.learning.checks import check_task
from surgical_autonomy.learning.reader import SETTINGS
from surgical_autonomy.learning.values import Example, Limits, Mode, Result, Task

RULES_VERSION = 1


def format_task(task: Task) -> str:
    """The task as `.las`. Limits that the format cannot hold are named in the first comment."""
    check_task(task)
    limits = task.limits
    bias = (text.replace("\\", "\\\\").replace('"', '\\"') for text in syntax.statements(task.bias))
    sections = [
        [f"% Learn with: {_options(limits)}"],
        [task.background.strip()],
        [_mode(mode) for mode in task.modes],
        [f"#constant({kind}, {value})." for kind, value in task.constants],
        [f"#{name}({getattr(limits, field)})." for name, field in SETTINGS.items()],
        [] if limits.multiple_head_variables else ["#disallow_multiple_head_variables."],
        [f'#bias("{text}").' for text in bias],
        [f"{cost} ~ {text}" for text, cost in task.candidates],
        [_example(example) for example in task.examples],
    ]
    return "\n\n".join(filter(None, map("\n".join, sections))) + "\n"


def format_rules(result: Result) -> str:
    """The learned rules, each under a comment that names the examples that need it."""
    standing = "the least possible" if result.proven else "NOT proven to be the least"
    parts = [f"% version: {RULES_VERSION}", _comment(f"Score {result.score}, {standing}.")]
    if result.uncovered:
        parts.append(_comment(f"Not covered: {', '.join(result.uncovered)}"))
    for rule in result.rules:
        needed = _comment(f"Needed by: {', '.join(rule.needed_by) or 'no example'}")
        parts.append(f"\n{needed}\n{rule.text}")
    return "\n".join(parts) + "\n"


def _comment(text: str) -> str:
    return textwrap.fill(text, 100, initial_indent="% ", subsequent_indent="%   ")


def _options(limits: Limits) -> str:
    options = f"--max-body {limits.max_body} --max-rule-length {limits.max_rule_length}"
    options += "" if limits.constraints else " --no-constraints"
    return options + ("" if limits.choice_rules else " --no-choice-rules")


def _mode(mode: Mode) -> str:
    recall = "" if mode.recall is None else f"{mode.recall}, "
    flags = f", ({', '.join(mode.flags)})" if mode.flags else ""
    return f"#{mode.kind}({recall}{mode.template}{flags})."


def _example(example: Example) -> str:
    label = example.id if example.penalty is None else f"{example.id}@{example.penalty}"
    sets = f"{{{', '.join(example.inclusions)}}}, {{{', '.join(example.exclusions)}}}"
    context = " ".join(syntax.statements(example.context))
    return f"#{'pos' if example.positive else 'neg'}({label}, {sets}, {{{context}}})."
