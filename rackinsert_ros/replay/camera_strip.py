"""The cameras' images side by side, for a video or the viewer."""

from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from rackinsert_ros.world.camera import Rgb

_GROUND, _TEXT = "#14181c", "#f2f4f6"


def camera_strip(images: Mapping[str, Rgb], width: int, height: int) -> Rgb:
    """A picture of that size, in which each image has an equal part, with its name."""
    strip, part = Image.new("RGB", (width, height), _GROUND), width // len(images)
    for index, (name, pixels) in enumerate(images.items()):
        image = ImageOps.contain(Image.fromarray(pixels), (max(part - 2, 1), height))
        size = max(10, height / 18)
        ImageDraw.Draw(image).text(
            (size / 2, size / 3), name, _TEXT, font_size=size, stroke_width=1, stroke_fill=_GROUND
        )
        strip.paste(image, (index * part + (part - image.width) // 2, (height - image.height) // 2))
    return np.asarray(strip)
