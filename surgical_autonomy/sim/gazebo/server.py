"""The Gazebo server as a program that steps on request: `python server.py SOCKET`.

It runs in whichever Python has Gazebo's bindings, so it imports nothing of this package and sends
only built-in types. It ends when the other end of the socket closes, however that comes about.
"""

import importlib
import os
import queue
import sys
import threading
import time
import traceback
from collections import defaultdict, deque
from multiprocessing.connection import Connection
from types import SimpleNamespace
from typing import Any

_RELEASES = [("", "", "", ""), ("9", "14", "11", "8"), ("8", "13", "10", "7")]
"""Before Gazebo Sim 10 each library has its version in its name."""
_PATIENCE_SECONDS = 120.0
_NO_IMAGE = "Gazebo's camera sends nothing; it needs libegl1, libegl-mesa0 and libgl1-mesa-dri"


def import_bindings() -> SimpleNamespace:
    problems = []
    for sim, transport, msgs, math in _RELEASES:
        names = {"math": f"math{math}", "sim": f"sim{sim}", "transport": f"transport{transport}"}
        names |= {kind: f"msgs{msgs}.{kind}_pb2" for kind in ("contacts", "empty", "image")}
        found = {}
        try:
            for key, name in names.items():
                found[key] = importlib.import_module(f"gz.{name}")
            return SimpleNamespace(**found)
        except ImportError as error:
            problems.append((len(found), str(error)))
    cause = max(problems, key=lambda problem: problem[0])[1]
    raise ImportError(f"{sys.executable} lacks Gazebo's Python bindings ({cause})")


class Server:
    def __init__(
        self,
        world: str,
        steps_per_tick: int,
        ticks_per_frame: int,
        drives: list[tuple[str, str, float, float]],
        rings: list[str],
        holds: list[str],
    ) -> None:
        """Each drive is a model, a joint, its stiffness and its damping."""
        self._gz = gz = import_bindings()
        self._steps_per_tick, self._drives, self._ring_names = steps_per_tick, drives, rings
        self._joints: list[Any] = []
        self._rings: list[Any] = []
        self._targets = self._positions = [0.0] * len(drives)
        self.state: tuple[list[float], list[list[float]]] = ([], [])
        self._time = 0.0
        self._requests: deque[str] = deque()
        self._touches: deque[Any] = deque()
        self._echo = threading.Semaphore(0)
        self._images: dict[str, queue.Queue[Any]] = {}

        self._fixture = gz.sim.TestFixture(world)
        self._fixture.on_pre_update(self._drive)
        self._fixture.on_post_update(self._read)
        self._fixture.finalize()
        self._server = self._fixture.server()

        self._node = node = gz.transport.Node()
        for stream in ("image", "depth_image"):
            self._images[stream] = queue.Queue()
            node.subscribe(gz.image.Image, f"/rgbd/{stream}", self._images[stream].put)
        node.subscribe(gz.contacts.Contacts, "/contacts", self._touches.append)
        topics = ["/echo", *(f"{hold}/{verb}" for hold in holds for verb in ("attach", "detach"))]
        self._publishers = {topic: node.advertise(topic, gz.empty.Empty) for topic in topics}
        node.subscribe(gz.empty.Empty, "/echo", lambda _: self._echo.release())
        self._warm_up(holds, ticks_per_frame)

    def tick(self, targets: list[float], requests: list[str], frame_due: bool) -> Any:
        """Joint positions, ring poses, the contacts since the last tick, and a frame if due."""
        self._targets = targets
        self._requests.extend(requests)
        self._run(self._steps_per_tick)
        frame = [self._image(stream) for stream in self._images] if frame_due else None
        return *self.state, self._contacts(), frame

    def _warm_up(self, holds: list[str], ticks_per_frame: int) -> None:
        """Undo the detachable joints, which begin attached, and stop just after a frame."""
        steps_per_frame = self._steps_per_tick * ticks_per_frame
        self._run(steps_per_frame)
        self._requests.extend(f"{hold}/detach" for hold in reversed(holds))
        give_up = time.monotonic() + _PATIENCE_SECONDS
        while self._requests or self._images["image"].empty():
            if time.monotonic() > give_up:
                raise TimeoutError(_NO_IMAGE)
            self._run(steps_per_frame)
        self._run(steps_per_frame)
        for stream in self._images:
            self._image(stream)

    def _run(self, steps: int) -> None:
        # One request a step, so that a ring is never joined to both arms.
        while self._requests and steps:
            # One thread delivers a process's messages in order, so the echo follows the request.
            for topic in (self._requests.popleft(), "/echo"):
                self._publishers[topic].publish(self._gz.empty.Empty())
            self._echo.acquire(timeout=_PATIENCE_SECONDS)
            self._server.run(True, 1, False)
            steps -= 1
        if steps and not self._server.run(True, steps, False):
            raise RuntimeError("Gazebo refused to step")

    def _image(self, stream: str) -> bytes:
        while True:
            try:
                image = self._images[stream].get(timeout=_PATIENCE_SECONDS)
            except queue.Empty:
                raise TimeoutError(_NO_IMAGE) from None
            if _seconds(image) > self._time - 1e-6:
                return bytes(image.data)

    def _contacts(self) -> list[list[tuple[str, str, float]]]:
        by_step = defaultdict(list)
        while self._touches:
            message = self._touches.popleft()
            for contact in message.contact:
                forces = [wrench.body_1_wrench.force for wrench in contact.wrench]
                newtons = sum(
                    abs(force.x * normal.x + force.y * normal.y + force.z * normal.z)
                    for force, normal in zip(forces, contact.normal, strict=False)
                )
                names = contact.collision1.name, contact.collision2.name
                by_step[_seconds(contact)].append((*names, newtons))
        return list(by_step.values())

    def _find_entities(self, ecm: Any) -> None:
        sim = self._gz.sim
        world = sim.World(sim.world_entity(ecm))
        for model, name, *_ in self._drives:
            joint = sim.Joint(sim.Model(world.model_by_name(ecm, model)).joint_by_name(ecm, name))
            joint.enable_position_check(ecm, True)
            self._joints.append(joint)
        for model in self._ring_names:
            link = sim.Model(world.model_by_name(ecm, model)).canonical_link(ecm)
            self._rings.append(sim.Link(link))

    def _drive(self, info: Any, ecm: Any) -> None:
        if not self._joints:
            self._find_entities(ecm)
        before, self._positions = self._positions, self._joint_positions(ecm)
        step = info.dt.total_seconds()
        for joint, (_, _, stiffness, damping), target, now, then in zip(
            self._joints, self._drives, self._targets, self._positions, before, strict=True
        ):
            joint.set_force(ecm, [stiffness * (target - now) - damping * (now - then) / step])

    def _read(self, info: Any, ecm: Any) -> None:
        if info.iterations % self._steps_per_tick == 0:
            poses = [ring.world_pose(ecm) for ring in self._rings]
            places = [(pose.pos(), pose.rot()) for pose in poses]
            rings = [[p.x(), p.y(), p.z(), q.x(), q.y(), q.z(), q.w()] for p, q in places]
            self.state = (self._joint_positions(ecm), rings)
            self._time = info.sim_time.total_seconds()

    def _joint_positions(self, ecm: Any) -> list[float]:
        return [(joint.position(ecm) or [0.0])[0] for joint in self._joints]


def _seconds(message: Any) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nsec / 1e9)


def main() -> None:
    connection = Connection(int(sys.argv[1]))
    try:
        server = Server(*connection.recv())
        connection.send(server.state)
        while True:
            connection.send(server.tick(*connection.recv()))
    except (ImportError, TimeoutError) as error:
        print(error, file=sys.stderr)
    except Exception:
        traceback.print_exc()
    finally:
        # Gazebo's threads can hang an orderly exit, and it has nothing to save.
        os._exit(1)


if __name__ == "__main__":
    main()
