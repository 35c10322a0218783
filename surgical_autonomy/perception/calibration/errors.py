class PoorFitError(Exception):
    """The measurements allow no calibration that can be trusted. The text gives the remedy."""
