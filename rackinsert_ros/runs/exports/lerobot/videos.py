"""One camera's images of one episode, as an MP4 file."""

import contextlib
import itertools
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import imageio_ffmpeg
import numpy as np
from numpy.typing import NDArray

from rackinsert_ros.errors import one_line
from rackinsert_ros.images import Image
from rackinsert_ros.runs.exports.lerobot.stats import histogram

# Training reads frames at random, so every second one is a key frame, as in LeRobot's own files.
_KEY_FRAME_INTERVAL, _QUALITY = 2, 20


def write_video(
    path: Path, images: Iterator[Image], fps: int
) -> tuple[dict[str, Any], NDArray[np.int64]]:
    """Gives the video's feature for `info.json`, and its images' histograms summed.

    Raises `OSError` if ffmpeg fails, as on a full disk.
    """
    first = next(images)
    height, width, _ = first.shape
    pixel_format = "yuv444p" if height % 2 or width % 2 else "yuv420p"  # which needs even sides
    options = (
        f"-v error -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i - -c:v libx264 "
        f"-pix_fmt {pixel_format} -g {_KEY_FRAME_INTERVAL} -bf 0 -crf {_QUALITY} -preset veryfast"
    )
    command = [imageio_ffmpeg.get_ffmpeg_exe(), *options.split(), f"file:{path}"]
    path.parent.mkdir(parents=True, exist_ok=True)
    total, last = np.zeros((3, 256), np.int64), None
    with tempfile.TemporaryFile() as log:
        ffmpeg = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log)
        assert ffmpeg.stdin is not None
        with contextlib.suppress(BrokenPipeError), ffmpeg:  # its log has the cause
            for image in itertools.chain([first], images):
                if image is not last:
                    counts, last = histogram(image), image
                total += counts
                ffmpeg.stdin.write(image.tobytes())
        if ffmpeg.wait():
            log.seek(0)
            raise OSError(f"ffmpeg failed: {one_line(log.read().decode(errors='replace')):.300}")
    info = {
        "video.height": height,
        "video.width": width,
        "video.channels": 3,
        "video.codec": "h264",
        "video.pix_fmt": pixel_format,
        "video.fps": fps,
        "video.g": _KEY_FRAME_INTERVAL,
        "video.crf": _QUALITY,
        "has_audio": False,
        "is_depth_map": False,
    }
    names = ["height", "width", "channels"]
    return {"dtype": "video", "shape": [height, width, 3], "names": names, "info": info}, total
