"""Self-contained pages about recordings: one run in detail, or a table of many."""

from surgical_autonomy.workflows.report.pages import write_report, write_table

__all__ = ["write_report", "write_table"]
