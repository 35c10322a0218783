"""The error for a file or data that a user can put right."""


class MotionError(ValueError):
    """A model, gallery or archive is malformed, or the data does not suit it."""
