"""Runs many simulated episodes, in parallel, and counts how they ended."""

from surgical_autonomy.workflows.evaluation.running import run_episodes
from surgical_autonomy.workflows.evaluation.summary import summarise

__all__ = ["run_episodes", "summarise"]
