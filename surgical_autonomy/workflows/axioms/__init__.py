"""Learns the axioms of the task from executions, and checks what they allow."""
