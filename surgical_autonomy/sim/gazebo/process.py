"""Starts the Gazebo server where no other machine can hear it, and talks to it over a socket."""

import os
import subprocess
import sys
import tempfile
import uuid
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from surgical_autonomy.task.errors import InputError

_NETWORKS = {
    "loopback": [],
    "private": ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"],
}
_REMEDIES = {
    "lacks Gazebo's Python bindings": "Install them, or name a Python that has them in "
    "GAZEBO_PYTHON. In a checkout, `make demo ROBOT=gazebo` does both. See docs/gazebo.md.",
    "unshare:": "This system allows no private network; GAZEBO_NETWORK=loopback needs none.",
}
_LAST_WORDS = 8


class GazeboError(OSError):
    """The server did not start, or has died."""


class ServerProcess:
    """The server ends with this process, even a killed one, because its socket then closes."""

    def __init__(self) -> None:
        network = os.environ.get("GAZEBO_NETWORK") or "loopback"
        if network not in _NETWORKS:
            raise InputError(f"GAZEBO_NETWORK must be {' or '.join(_NETWORKS)}, not '{network}'")
        self.partition = f"surgical_autonomy_{uuid.uuid4().hex[:8]}"
        environment = os.environ | {"GZ_IP": "127.0.0.1", "GZ_PARTITION": self.partition}
        # With no display Gazebo renders through EGL. A relay would carry discovery elsewhere.
        for name in ("DISPLAY", "GZ_RELAY", "GZ_TRANSPORT_IMPLEMENTATION"):
            environment.pop(name, None)
        python = os.environ.get("GAZEBO_PYTHON") or sys.executable
        self._connection, theirs = Pipe()
        self._log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        program = [python, str(Path(__file__).with_name("server.py")), str(theirs.fileno())]
        try:
            self._process = subprocess.Popen(
                [*_NETWORKS[network], *program],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                # Ctrl-C must not take the arms away while the controller brakes them.
                start_new_session=True,
            )
        except OSError as error:
            raise GazeboError(f"cannot start Gazebo: {error.filename}: {error.strerror}") from error
        finally:
            theirs.close()

    def ask(self, *request: object) -> Any:
        try:
            self._connection.send(request)
            return self._connection.recv()
        except (EOFError, ConnectionError):
            raise GazeboError(self._last_words()) from None

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._connection.close()
        self._log.close()

    def _last_words(self) -> str:
        status = self._process.wait()
        self._log.seek(0)
        lines = [line for line in self._log.read().splitlines() if "NameManager" not in line]
        said = "\n".join(lines[-_LAST_WORDS:])
        for sign, remedy in _REMEDIES.items():
            if sign in said:
                return f"{said}\n{remedy}"
        return f"the Gazebo server ended with status {status}" + (f":\n{said}" if said else "")
