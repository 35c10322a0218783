"""Gives every Python process of `.venv` its ROS 2 and its messages, with nothing sourced.

`make setup` has a .pth file import this before the ROS wheels restart Python to set their library
path. A sourced ROS is dropped from the process's environment, because the two must never mix.
"""

import os
import sys

_OWN = [f"{sys.prefix}/workspace", sys.prefix]


def _entries(variable: str) -> list[str]:
    return [entry for entry in os.environ.get(variable, "").split(os.pathsep) if entry]


if "_ROS_WHEELS_BOOTSTRAP_COMPLETE" not in os.environ:
    _sourced = tuple(f"{prefix.rstrip('/')}/" for prefix in _entries("AMENT_PREFIX_PATH"))
    for _variable, _own in [
        ("PYTHONPATH", []),
        ("LD_LIBRARY_PATH", [f"{_OWN[0]}/lib"]),
        ("CMAKE_PREFIX_PATH", _OWN),
        ("AMENT_PREFIX_PATH", _OWN),
        ("COLCON_PREFIX_PATH", []),
    ]:
        _kept = [entry for entry in _entries(_variable) if not f"{entry}/".startswith(_sourced)]
        os.environ[_variable] = os.pathsep.join(_own + _kept)
    os.environ["RMW_IMPLEMENTATION"] = "rmw_fastrtps_cpp"
