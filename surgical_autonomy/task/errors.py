"""The error for anything that a user can put right."""

BAD_INPUT = 2
"""The exit status of a command or a node."""


class InputError(ValueError):
    """A file, setting or message is malformed or impossible. The text names the cause."""
