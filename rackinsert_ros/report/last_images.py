"""What the cameras last saw in a failed trial."""

import base64
import io

from PIL import Image

from rackinsert_ros.errors import RackInsertError
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.scoring.evaluator import TrialResult

_LARGEST = (448, 448)  # pixels


def last_images(run: Run, trial: TrialResult) -> dict[str, str] | str:
    """A `data:` address for each camera's name, or the reason why they cannot be rendered here.

    There are none for an inserted trial, for a suite without cameras, or for hardware.
    """
    setup = run.setup
    if trial["outcome"] == "inserted" or not setup.suite.cameras or setup.hardware:
        return {}
    try:
        images = dict(run.images(trial["index"]).at(-1).images)
    except RackInsertError as error:
        return f"the last images are left out: {error}"
    return {name: _address(Image.fromarray(pixels)) for name, pixels in images.items()}


def _address(image: Image.Image) -> str:
    file = io.BytesIO()
    image.thumbnail(_LARGEST)
    image.save(file, "JPEG", quality=85)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
