"""The simulated RGB-D camera, with a RealSense's noise and its depth in whole millimetres."""

import importlib
import math
import os
import sys

import cv2
import mujoco
import numpy as np

from surgical_autonomy.sim.depth_sensor import DepthSensor
from surgical_autonomy.sim.flaws import stream
from surgical_autonomy.sim.world import World
from surgical_autonomy.task.settings import Conditions, SimulatorSettings
from surgical_autonomy.task.values import CameraFrame

_LIGHT_PERIOD = 8.0
_MAX_GEOMS = 500
_HEADLESS = "egl" if sys.platform == "linux" else "glfw"
"""MuJoCo's own default needs a display, and aborts the process without one."""


class SimulatedCamera:
    def __init__(
        self, world: World, settings: SimulatorSettings, conditions: Conditions, seed: int
    ) -> None:
        width, height = settings.image_width, settings.image_height
        self._intrinsics = settings.intrinsics()
        self._world = world
        self._period = 1 / settings.camera_rate
        self._frames = 0

        try:
            back_end = importlib.import_module(f"mujoco.{os.environ.get('MUJOCO_GL') or _HEADLESS}")
            self._gl = back_end.GLContext(width, height)
        except (AttributeError, ImportError, RuntimeError) as error:
            packages = "libegl1 libegl-mesa0 libgl1-mesa-dri"
            raise OSError(f"the simulated camera cannot render; install {packages}") from error
        self._gl.make_current()
        self._context = mujoco.MjrContext(world.model, mujoco.mjtFontScale.mjFONTSCALE_50)
        self._context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._scene = mujoco.MjvScene(world.model, _MAX_GEOMS)
        self._view = mujoco.MjvCamera()
        self._view.type, self._view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0
        self._options = mujoco.MjvOption()
        self._colour = np.empty((height, width, 3), np.uint8)
        self._depth_buffer = np.empty((height, width), np.float32)

        # Fresh noise for each frame would cost more than rendering it, so frames slice a pool.
        self._random = np.random.default_rng(seed)
        pool = self._random.standard_normal(4 * width * height, np.float32)
        self._colour_noise = np.rint(pool * conditions.colour_noise).astype(np.int16)
        self._depth_sensor = DepthSensor(settings, conditions, self._random)

        random, lamp = stream(seed, "light"), world.model.vis.headlight
        cast = 1 + conditions.colour_cast * random.uniform(-1, 1, 3)
        self._light = cast * np.array([lamp.ambient, lamp.diffuse, lamp.specular])
        self._swing, self._phase = conditions.brightness_change, random.uniform(0, math.tau)

    @property
    def due(self) -> bool:
        return self._world.time >= (self._frames + 1) * self._period - 1e-9

    def capture(self) -> CameraFrame:
        self._frames += 1
        self._render()
        shape = self._colour.shape
        start = int(self._random.integers(self._depth_buffer.size))
        noise = self._colour_noise[start : start + self._colour.size].reshape(shape)
        clean = np.asarray(cv2.flip(self._colour, 0), np.uint8)
        colour = cv2.add(clean, noise, dtype=cv2.CV_8U)

        # The buffer runs from 1 at the near plane to 0 at the far one, linearly in 1 / depth.
        clipping = self._world.model.vis.map
        near, far = 1000 * clipping.znear, 1000 * clipping.zfar
        depth = 1 / (self._depth_buffer[::-1] * (1 / near - 1 / far) + 1 / far)
        hinges = np.array([self._world.tool_pose(arm).position for arm in self._world.robot.arms])
        hinges = self._world.world_from_camera.inverse().apply(hinges)
        millimetres = self._depth_sensor.read(depth, clean, hinges, start)
        millimetres[self._depth_buffer[::-1] == 0] = 0
        return CameraFrame(
            self._world.time, np.asarray(colour, np.uint8), millimetres, self._intrinsics
        )

    def close(self) -> None:
        self._gl.make_current()
        self._context.free()
        self._gl.free()

    def _render(self) -> None:
        model, data = self._world.model, self._world.data
        everything = mujoco.mjtCatBit.mjCAT_ALL
        viewport = mujoco.MjrRect(0, 0, self._intrinsics.width, self._intrinsics.height)
        angle = self._phase + math.tau * self._world.time / _LIGHT_PERIOD
        lamp = model.vis.headlight
        lamp.ambient, lamp.diffuse, lamp.specular = self._light * (
            1 + self._swing * math.sin(angle)
        )
        self._gl.make_current()
        mujoco.mjv_updateScene(
            model, data, self._options, None, self._view, everything, self._scene
        )
        mujoco.mjr_render(viewport, self._scene, self._context)
        mujoco.mjr_readPixels(self._colour, self._depth_buffer, viewport, self._context)
