"""These tests need Gazebo. `make test-gazebo` runs them, and plain pytest does not."""

import os

os.environ.setdefault("GAZEBO_NETWORK", "private")
