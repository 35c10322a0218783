import os

import pytest
from hypothesis import settings

from surgical_autonomy.workflows.setup import Setup

# No test may be discovered from, or reach, another machine or the shell's own ROS domain.
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_STATIC_PEERS"] = os.environ["ROS_DISCOVERY_SERVER"] = ""

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def setup():
    return Setup.load()


def pytest_collection_modifyitems(items):
    """Graphs depend on the wall clock and on DDS, so each gets a second try, which is listed."""
    for item in items:
        if item.path.parent.name in ("ros", "gazebo"):
            item.add_marker(pytest.mark.flaky(reruns=1))
