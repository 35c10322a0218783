"""Runs one node: `python -m surgical_autonomy.ros.main NODE [--ros-args ...]`."""

import importlib
import os
import signal
import sys
import threading

from surgical_autonomy.task.errors import BAD_INPUT, InputError

_NICENESS = 5


def main(name: str) -> int:
    # We own the signals, so that a node can still brake or close its bag after Ctrl-C.
    interrupted = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: interrupted.set())
    try:
        import rclpy
        from rclpy.executors import SingleThreadedExecutor
        from rclpy.signals import SignalHandlerOptions

        from surgical_autonomy.ros.graph import WATCHERS
        from surgical_autonomy.task.files import packaged

        module = importlib.import_module(f"surgical_autonomy.ros.{name}")
    except ModuleNotFoundError as error:
        hint = "source ROS 2 and activate the environment that has the package's libraries"
        print(f"{name}: error: {sys.executable} lacks {error.name}; {hint}", file=sys.stderr)
        return BAD_INPUT

    os.environ.setdefault("FASTRTPS_DEFAULT_PROFILES_FILE", str(packaged("fastdds.xml")))
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = getattr(module, name.title().replace("_", "") + "Node")()
        executor = SingleThreadedExecutor()
        executor.add_node(node)
    except ModuleNotFoundError as error:
        hint = "crtk_msgs comes with the dVRK software: source its workspace"
        print(f"{name}: error: {error}; {hint}", file=sys.stderr)
        return BAD_INPUT
    except (InputError, OSError) as error:
        print(f"{name}: error: {error}", file=sys.stderr)
        return BAD_INPUT
    else:
        if name in (*WATCHERS, "simulator"):
            # Seeing, planning and control come first. The middleware's threads are not affected.
            os.nice(_NICENESS)
        try:
            while node.exit_status is None and not interrupted.is_set():
                node.spin_once(executor)
        finally:
            node.stop()
            executor.shutdown()
            node.destroy_node()
        return int(node.exit_status or 0)
    finally:
        rclpy.shutdown()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
