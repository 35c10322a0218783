"""Enables and homes one dVRK arm, when the operator asks."""

from surgical_autonomy.task.values import OperatingState

_PATIENCE_SECONDS = 15.0
"""A request lapses, so that it cannot home an arm that someone enables much later."""
_COMMANDS = {"DISABLED": "enable", "PAUSED": "resume", "ENABLED": "home"}


class Homing:
    def __init__(self, now: float) -> None:
        self._until = now + _PATIENCE_SECONDS
        self._sent: set[str] = set()

    def command(self, state: OperatingState, now: float) -> str | None:
        """The state command to send now. Each is sent at most once."""
        command = _COMMANDS.get(state.state)
        if command is None or (command == "home" and state.is_homed):
            self._until = float("-inf")
        if command is None or command in self._sent or now > self._until:
            return None
        self._sent.add(command)
        return command
