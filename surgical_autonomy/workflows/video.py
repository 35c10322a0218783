"""Writes RGB frames as H.264 video, which browsers and desktop players open."""

from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from numpy.typing import NDArray

from surgical_autonomy.task.errors import InputError

_FORMATS = {".mp4": "mp4", ".mov": "mov", ".mkv": "matroska"}
_TIME_BASE = Fraction(1, 1000)


class VideoWriter:
    """A file is written only once the first frame comes. A stream is MP4."""

    def __init__(
        self, target: Path | BinaryIO, rate: float, max_bytes_per_second: float | None = None
    ) -> None:
        suffix = target.suffix.lower() if isinstance(target, Path) else ".mp4"
        if suffix not in _FORMATS:
            raise InputError(f"{target}: a video's name must end in {', '.join(_FORMATS)}")
        if isinstance(target, Path) and not target.parent.is_dir():
            raise InputError(f"{target}: there is no folder {target.parent}")
        # As a bare name, "http:x.mp4" would be a network address to FFmpeg.
        where = str(target.resolve()) if isinstance(target, Path) else target
        self._container = av.open(where, "w", format=_FORMATS[suffix])
        # Frequent key frames and no reordered ones make seeking quick and exact.
        options = {"preset": "veryfast", "crf": "25", "g": "50", "bf": "0"}
        if max_bytes_per_second:
            bits = round(8 * max_bytes_per_second)
            options |= {"maxrate": str(bits), "bufsize": str(10 * bits)}
        self._stream = self._container.add_stream("libx264", max(round(rate), 1), options)
        self._stream.codec_context.pix_fmt = "yuv420p"
        # Whole-frame threads encode while the caller makes the next frame.
        self._stream.codec_context.thread_type = "FRAME"
        self._stream.codec_context.time_base = _TIME_BASE
        self._last_pts = -1

    def add(self, seconds: float, image: NDArray[np.uint8]) -> None:
        """Add the frame that shows from that time. One no later than the last is skipped."""
        pts = round(seconds / _TIME_BASE)
        if pts <= self._last_pts:
            return
        if self._last_pts < 0:
            codec = self._stream.codec_context
            codec.height, codec.width = (side // 2 * 2 for side in image.shape[:2])
        frame = av.VideoFrame.from_ndarray(image, format="rgb24")
        frame.pts, frame.time_base = pts, _TIME_BASE
        self._last_pts = pts
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        if self._last_pts >= 0:
            self._container.mux(self._stream.encode())
        self._container.close()
