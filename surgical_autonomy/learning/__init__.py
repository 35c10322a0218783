"""Learns answer set programs of least score from examples. It knows nothing about pegs."""

from surgical_autonomy.learning.learner import learn, list_rules
from surgical_autonomy.learning.reader import parse_task
from surgical_autonomy.learning.values import (
    Candidate,
    Example,
    LearnedRule,
    Limits,
    Mode,
    Progress,
    Result,
    Task,
    TaskError,
)
from surgical_autonomy.learning.writer import format_rules, format_task

__all__ = [
    "Candidate",
    "Example",
    "LearnedRule",
    "Limits",
    "Mode",
    "Progress",
    "Result",
    "Task",
    "TaskError",
    "format_rules",
    "format_task",
    "learn",
    "list_rules",
    "parse_task",
]
