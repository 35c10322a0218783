"""From fluents to a checked plan, and its monitored execution."""
