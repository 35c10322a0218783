"""A camera's topics, raw and compressed, and the joining of colour, depth and camera info."""

from collections import deque
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.messages.channel import CAMERA_FRAME, Build, Channel, header, time_of
from surgical_autonomy.messages.cloud import cloud_channel
from surgical_autonomy.messages.lens import camera_matrix, rectified
from surgical_autonomy.task.errors import InputError
from surgical_autonomy.task.robot import Camera
from surgical_autonomy.task.settings import RecorderSettings
from surgical_autonomy.task.values import CameraFrame, Intrinsics

StampedImage = tuple[float, NDArray[Any]]
"""Colour is RGB. Depth is uint16 millimetres or float32 metres."""
StampedIntrinsics = tuple[float, Intrinsics]

_COLOUR_TYPES = {"rgb8": "u1", "bgr8": "u1"}
_DEPTH_TYPES = {"16UC1": "u2", "32FC1": "f4"}
_LENS_MODELS = {"plumb_bob": (4, 5), "rational_polynomial": (8,)}
"""With how many coefficients each may come."""
_MAX_WAITING = 8
_DEPTH_HEADER = bytes(12)
"""compressed_depth_image_transport's quantisation header, unused for whole millimetres."""
_FLOAT_DEPTH_FORMAT = "32FC1; png of the floats' bytes"


class CameraTopics:
    """The driver's topics, or with `recorder` settings, the compressed ones of a recording."""

    def __init__(self, camera: Camera, recorder: RecorderSettings | None = None) -> None:
        self.info = Channel(camera.info_topic, "sensor_msgs/msg/CameraInfo", _info, _decode_info)
        self.lens = camera.cloud.intrinsics() if camera.cloud else None
        """Known from the profile, if the camera sends no info."""
        self._max_skew = camera.max_skew
        if recorder is None:
            self.colour = image_channel(camera.colour_topic)
            self.depth = (
                cloud_channel(camera.depth_topic, self.lens)
                if self.lens
                else image_channel(camera.depth_topic, depth=True)
            )
        else:
            msgtype = "sensor_msgs/msg/CompressedImage"
            self.colour = Channel(
                f"{camera.colour_topic}/compressed",
                msgtype,
                lambda build, image: _compress_colour(build, image, recorder),
                _decompress_colour,
            )
            self.depth = Channel(
                f"{camera.depth_topic}/compressedDepth", msgtype, _compress_depth, _decompress_depth
            )

    def listeners(
        self, deliver: Callable[[CameraFrame], None]
    ) -> dict[Channel[Any], Callable[[Any], None]]:
        """What to call with the values of each channel, so that `deliver` gets whole frames."""
        frames = FrameJoiner(deliver, self._max_skew)
        if self.lens:
            frames.add_info((0.0, self.lens))
        info = {} if self.lens else {self.info: frames.add_info}
        return {self.colour: frames.add_colour, self.depth: frames.add_depth, **info}

    def send(self, send: Callable[[Channel[Any], Any], None], frame: CameraFrame) -> None:
        if not self.lens:
            send(self.info, (frame.time, frame.intrinsics))
        send(self.colour, (frame.time, frame.colour))
        send(self.depth, (frame.time, frame.depth))


class FrameJoiner:
    """Pairs colour and depth by their stamps, and rectifies them with the newest camera info."""

    def __init__(self, deliver: Callable[[CameraFrame], None], max_skew: float) -> None:
        self._deliver, self._max_skew = deliver, max_skew
        self._colours: deque[StampedImage] = deque(maxlen=_MAX_WAITING)
        self._depths: deque[StampedImage] = deque(maxlen=_MAX_WAITING)
        self._intrinsics: Intrinsics | None = None

    def add_colour(self, colour: StampedImage) -> None:
        self._colours.append(colour)
        self._join()

    def add_depth(self, depth: StampedImage) -> None:
        self._depths.append(depth)
        self._join()

    def add_info(self, info: StampedIntrinsics) -> None:
        self._intrinsics = info[1]
        self._join()

    def _join(self) -> None:
        colours, depths = self._colours, self._depths
        while colours and depths and self._intrinsics:
            lead = colours[0][0] - depths[0][0]
            if abs(lead) > self._max_skew:
                (depths if lead > 0 else colours).popleft()
            else:
                frame = CameraFrame(*colours.popleft(), depths.popleft()[1], self._intrinsics)
                self._deliver(rectified(frame))


def image_channel(topic: str, *, depth: bool = False) -> Channel[StampedImage]:
    types = _DEPTH_TYPES if depth else _COLOUR_TYPES
    return Channel(topic, "sensor_msgs/msg/Image", _image, lambda raw: _decode_image(raw, types))


def _image(build: Build, stamped: StampedImage) -> dict[str, Any]:
    time, image = stamped
    return {
        "header": header(build, time, CAMERA_FRAME),
        "height": image.shape[0],
        "width": image.shape[1],
        "encoding": {1: "rgb8", 2: "16UC1", 4: "32FC1"}[image.itemsize],
        "is_bigendian": 0,
        "step": image[0].nbytes,
        "data": np.ascontiguousarray(image).view(np.uint8).ravel(),
    }


def _decode_image(message: Any, types: dict[str, str]) -> StampedImage:
    if message.encoding not in types:
        raise InputError(f"the encoding is '{message.encoding}'; expected {' or '.join(types)}")
    dtype = np.dtype((">" if message.is_bigendian else "<") + types[message.encoding])
    shape = (message.height, message.width, *([3] if dtype.itemsize == 1 else []))
    row_bytes = int(np.prod(shape[1:])) * dtype.itemsize
    if not 0 < row_bytes <= message.step or len(message.data) != message.step * message.height:
        raise InputError("the image's data does not match its size")
    rows = np.frombuffer(message.data, np.uint8).reshape(message.height, message.step)
    image = (
        rows[:, :row_bytes].view(dtype).reshape(shape).astype(dtype.newbyteorder("="), copy=False)
    )
    if message.encoding == "bgr8":
        image = cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
    return time_of(message), image


def _info(build: Build, stamped: StampedIntrinsics) -> dict[str, Any]:
    time, lens = stamped
    matrix = camera_matrix(lens)
    whole = {"x_offset": 0, "y_offset": 0, "height": 0, "width": 0, "do_rectify": False}
    return {
        "header": header(build, time, CAMERA_FRAME),
        "height": lens.height,
        "width": lens.width,
        "distortion_model": "rational_polynomial" if len(lens.distortion) > 5 else "plumb_bob",
        "d": np.array(lens.distortion or [0.0] * 5),
        "k": matrix.ravel(),
        "r": np.eye(3).ravel(),
        "p": np.column_stack([matrix, np.zeros(3)]).ravel(),
        "binning_x": 0,
        "binning_y": 0,
        "roi": build("sensor_msgs/msg/RegionOfInterest", **whole),
    }


def _decode_info(message: Any) -> StampedIntrinsics:
    fx, _, cx, _, fy, cy, *_ = map(float, message.k)
    distortion = tuple(map(float, message.d)) if any(message.d) else ()
    if distortion and len(distortion) not in _LENS_MODELS.get(message.distortion_model, ()):
        known = " or ".join(_LENS_MODELS)
        raise InputError(f"the distortion model is '{message.distortion_model}'; expected {known}")
    return time_of(message), Intrinsics(message.width, message.height, fx, fy, cx, cy, distortion)


def _compress_colour(
    build: Build, image: StampedImage, settings: RecorderSettings
) -> dict[str, Any]:
    # Perception works by hue, so the colour channels keep their full resolution.
    sampling = [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    jpeg = ("jpeg", [cv2.IMWRITE_JPEG_QUALITY, settings.colour_quality, *sampling])
    kind, options = ("png", []) if settings.lossless_colour else jpeg
    data = cv2.imencode(f".{kind}", cv2.cvtColor(image[1], cv2.COLOR_RGB2BGR), options)[1]
    form = f"bgr8; {kind} compressed bgr8"
    return {"header": header(build, image[0], CAMERA_FRAME), "format": form, "data": data.ravel()}


def _compress_depth(build: Build, stamped: StampedImage) -> dict[str, Any]:
    time, depth = stamped
    form = "16UC1; compressedDepth png"
    if depth.dtype == np.float32:
        # The standard format rounds floats, so their four bytes go in as four channels.
        form, depth = _FLOAT_DEPTH_FORMAT, np.ascontiguousarray(depth)[..., None].view(np.uint8)
    data = np.frombuffer(_DEPTH_HEADER + cv2.imencode(".png", depth)[1].tobytes(), "u1")
    return {"header": header(build, time, CAMERA_FRAME), "format": form, "data": data}


def _decompress_colour(message: Any) -> StampedImage:
    return time_of(message), cv2.cvtColor(_decompress(message.data), cv2.COLOR_BGR2RGB)


def _decompress_depth(message: Any) -> StampedImage:
    depth = _decompress(message.data[len(_DEPTH_HEADER) :])
    floats = message.format == _FLOAT_DEPTH_FORMAT
    return time_of(message), depth.view(np.float32)[..., 0] if floats else depth


def _decompress(data: Any) -> NDArray[Any]:
    image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if image is None:
        raise InputError("a compressed image is damaged")
    return image
