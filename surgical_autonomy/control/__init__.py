"""From an action and the scene to guarded servo setpoints."""
