"""Starts the launch file's nodes as plain processes, for machines that have no `ros2 launch`."""

import json
import os
import random
import signal
import socket
import subprocess
import sys
import time
import weakref
from collections.abc import Mapping
from contextlib import suppress
from typing import IO

from surgical_autonomy.ros.graph import RESPAWN_SECONDS, SIMULATORS, NodeSpec, nodes
from surgical_autonomy.task.errors import InputError

_SHUTDOWN_SECONDS = 10.0


class Graph:
    """Runs in a ROS domain of its own, never the inherited one, where a real robot may be."""

    def __init__(self, arguments: Mapping[str, str], output: IO[str] | None = None) -> None:
        self.specs = {spec.name: spec for spec in nodes(arguments)}
        self._claim = socket.socket(socket.AF_UNIX)
        self.domain = _claim_domain(self._claim)
        weakref.finalize(self, self._claim.close)
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self._output = output
        self._lost_at: dict[str, float] = {}

    def start(self, *names: str) -> None:
        for spec in map(self.specs.__getitem__, names or self.specs):
            environment = {"RCUTILS_CONSOLE_OUTPUT_FORMAT": "[{name}] {message}", **os.environ}
            environment |= spec.environment | {"ROS_DOMAIN_ID": str(self.domain)}
            self.processes[spec.name] = subprocess.Popen(
                command(spec), env=environment, stdout=self._output, stderr=self._output
            )

    def wait(self, timeout: float) -> int:
        """The exit status of the node that ends the launch. Raises TimeoutError."""
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline:
            if (status := self.poll()) is not None:
                return status
            time.sleep(0.1)
        raise TimeoutError(f"the task did not end within {timeout:g} s")

    def poll(self) -> int | None:
        """Deal with the nodes that have ended, as the launch file does."""
        for name, process in self.processes.items():
            spec, status = self.specs[name], process.poll()
            if status is None:
                continue
            if spec.ends_launch(status):
                if name in SIMULATORS:
                    return status
                print(f"{name} ended, and the launch with it.", file=self._output, flush=True)
                return max(status, 1)
            if name not in self._lost_at:
                self._lost_at[name] = time.monotonic()
                print(spec.loss(), file=self._output, flush=True)
            elif spec.respawn and time.monotonic() > self._lost_at[name] + RESPAWN_SECONDS:
                del self._lost_at[name]
                self.start(name)
        return None

    def stop(self) -> None:
        """Stop the controller before the simulator that it brakes, and the recorder last."""
        first = ["arm_controller", "task_planner"]
        for name in sorted(self.processes, key=lambda name: name not in first):
            process = self.processes[name]
            process.send_signal(signal.SIGINT)
            try:
                process.wait(_SHUTDOWN_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def _claim_domain(claim: socket.socket) -> int:
    """Two graphs in one domain would command each other's arms. A claim ends with its process."""
    for domain in random.sample(range(1, 101), 100):
        if str(domain) != os.environ.get("ROS_DOMAIN_ID"):
            with suppress(OSError):
                claim.bind(f"\0surgical_autonomy ROS domain {domain}")
                return domain
    raise InputError("every ROS domain is in use by another simulation")


def command(spec: NodeSpec) -> list[str]:
    words = [sys.executable, "-m", "surgical_autonomy.ros.main", spec.name, "--ros-args"]
    for source, target in {"__ns": spec.namespace, **spec.remappings}.items():
        words += ["-r", f"{source}:={target}"]
    for name, value in spec.parameters.items():
        words += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return [*words, "--log-level", spec.log_level]
