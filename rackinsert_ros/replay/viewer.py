"""Plays a clip in MuJoCo's viewer."""

import itertools
import time
from collections.abc import Callable

from rackinsert_ros.replay import views
from rackinsert_ros.replay.camera_strip import camera_strip
from rackinsert_ros.replay.clip import Clip
from rackinsert_ros.replay.playback import Playback
from rackinsert_ros.replay.window import Window

# MuJoCo has taken every letter, L included, for a drawing option.
KEYS = {
    "Space": "pause or play",
    "Left, Right": "step",
    "Page Up, Page Down": "previous or next stage",
    "Home, End": "start or end",
    "Down, Up": "slower or faster",
    "Enter": "loop on or off",
    "Full stop (.)": "close-up or overview",
    "Ctrl Q": "quit",
}
_PERIOD = 1 / 60  # s between pictures
_STRIP = (600, 200)  # pixels, for the cameras' images


def play(clip: Clip, speed: float) -> None:
    """Returns when the window is closed."""
    playback = Playback(clip, speed)
    about = {"showing": clip.title} | ({"result": clip.verdict} if clip.verdict else {})
    with Window(clip.model, "to watch without one, add --video out.mp4") as window:
        actions, then = _actions(clip, playback, window), time.monotonic()
        shown = None
        while window.is_open:
            for key in filter(actions.get, window.pressed()):
                actions[key]()
            state = (
                f"{playback.speed:g}x{', paused' * playback.paused}{', loop' * playback.looping}"
            )
            readings = clip.readings(playback.row) | {"playback": state}
            shot = clip.images.at(playback.row) if clip.images else None
            if shot and shot is not shown:
                shown = shot
                window.show_picture(camera_strip(shot.images, *_STRIP))
            window.show(clip.qpos[playback.row], about | readings, KEYS)
            time.sleep(_PERIOD)
            now = time.monotonic()
            playback.advance(now - then)
            then = now


def _actions(clip: Clip, playback: Playback, window: Window) -> dict[int, Callable[[], None]]:
    import glfw

    cameras = itertools.cycle((views.close_up(clip), views.overview(clip)))
    return {
        glfw.KEY_SPACE: playback.toggle_pause,
        glfw.KEY_LEFT: lambda: playback.step(-1),
        glfw.KEY_RIGHT: lambda: playback.step(1),
        glfw.KEY_PAGE_UP: lambda: playback.skip_stage(-1),
        glfw.KEY_PAGE_DOWN: lambda: playback.skip_stage(1),
        glfw.KEY_HOME: lambda: playback.step(-clip.last),
        glfw.KEY_END: lambda: playback.step(clip.last),
        glfw.KEY_DOWN: lambda: playback.scale_speed(0.5),
        glfw.KEY_UP: lambda: playback.scale_speed(2),
        glfw.KEY_ENTER: playback.toggle_loop,
        glfw.KEY_PERIOD: lambda: window.look(next(cameras)),
    }
