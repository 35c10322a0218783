"""The simulated world: arms, rings, camera and scorer."""

import os
import sys

# MuJoCo picks its OpenGL back end on import. On Linux, EGL needs no display.
if sys.platform == "linux":
    os.environ.setdefault("MUJOCO_GL", "egl")
