"""Single pictures of a posed model, rendered in this process or in one of their own."""

import contextlib
import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import mujoco
from PIL import Image

from rackinsert_ros.errors import RackInsertError, one_line
from rackinsert_ros.pose import Array
from rackinsert_ros.world.camera import Camera, check_opengl

_TIME_LIMIT = 120  # s, for a graphics driver that hangs
_CHILD = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


@dataclass(frozen=True, eq=False)
class Viewpoint:
    """MuJoCo's free camera, in a form that can be pickled. Angles are in degrees."""

    lookat: Array
    distance: float
    azimuth: float
    elevation: float

    @classmethod
    def of(cls, view: mujoco.MjvCamera) -> "Viewpoint":
        """From a free camera, as `replay.views` and `world.camera.default_view` give one."""
        return cls(view.lookat.copy(), view.distance, view.azimuth, view.elevation)

    def free_camera(self) -> mujoco.MjvCamera:
        """The inverse of `of`."""
        view = mujoco.MjvCamera()
        view.lookat = self.lookat
        view.distance = self.distance
        view.azimuth = self.azimuth
        view.elevation = self.elevation
        return view


@dataclass(frozen=True, eq=False)
class Still:
    """A picture to be rendered.

    Attributes:
        model: the scene.
        qpos: the whole position to show it in.
        viewpoint: from where it is seen.
        size: the width and the height, in pixels.
        shadows: from near they are too coarse, and hide the plug's edge.
    """

    model: mujoco.MjModel
    qpos: Array
    viewpoint: Viewpoint
    size: tuple[int, int]
    shadows: bool = True

    def render(self) -> Image.Image:
        """The picture. Raises `InputError`, with the command that mends it, without OpenGL."""
        view = self.viewpoint.free_camera()
        with Camera(self.model, view, *self.size, shadows=self.shadows) as camera:
            return Image.fromarray(camera.rgb(mujoco.MjData(self.model), self.qpos))


class Renderer:
    """A process that renders one set of stills, for a caller whose own job is not to render.

    That caller can then still fork, choose its own OpenGL back end, and outlive a driver's crash.
    The process starts with the `with` block, and takes about a second to open OpenGL. So enter
    the block early, and do other work meanwhile.
    """

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        command = [sys.executable, "-P", "-c", _CHILD, *map(str, sys.path)]
        pipe = subprocess.PIPE
        with contextlib.suppress(OSError):  # `render` reports it
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            with contextlib.suppress(BrokenPipeError), self._process:  # closes its pipes, and waits
                self._process.kill()

    def render(self, stills: Sequence[Still]) -> list[Image.Image]:
        """An image for each still. The process then ends, so call this once.

        Raises:
            RackInsertError: there is no OpenGL, or the process failed.
        """
        if self._process is None:
            raise RackInsertError("the renderer could not be started")
        try:
            answer, errors = self._process.communicate(pickle.dumps(list(stills)), _TIME_LIMIT)
        except subprocess.TimeoutExpired as error:
            raise RackInsertError(f"the renderer gave no answer in {_TIME_LIMIT} s") from error
        if code := self._process.returncode:
            last_line = errors.decode(errors="replace").strip().rpartition("\n")[2]
            raise RackInsertError(last_line[:500] or f"the renderer ended with code {code}")
        images: list[Image.Image] = pickle.loads(answer)
        return images


def render_apart(stills: Sequence[Still]) -> list[Image.Image]:
    """`Renderer.render`, for a caller that has nothing to do while the process starts."""
    with Renderer() as renderer:
        return renderer.render(stills)


def serve() -> None:
    """The process of a `Renderer`: stills come in on standard input, and images go out."""
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)  # a driver may print
        try:
            check_opengl()  # which is slow the first time, and need not wait for the stills
            images = [still.render() for still in pickle.load(sys.stdin.buffer)]
        except RackInsertError as error:
            sys.exit(one_line(error))
        pickle.dump(images, answer)
    os._exit(0)  # the caller waits, and unloading the libraries takes longer than a picture
