"""The error for anything that a user can put right."""


class InputError(ValueError):
    """A file, setting or message is malformed or impossible. The text names the cause."""
