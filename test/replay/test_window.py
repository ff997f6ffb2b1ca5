"""The window on macOS, as far as another system can show it."""

import sys

import mujoco.viewer
import pytest
from support.robots import small_model

from rackinsert_ros.errors import InputError
from rackinsert_ros.replay.window import Window


def test_on_macos_it_is_mujoco_that_tells_whether_this_is_mjpython(monkeypatch):
    class Launcher(mujoco.viewer._MjPythonBase):
        def launch_on_ui_thread(self, model, data, handle_return, *_):
            handle_return.put(self)

        def is_running(self):
            return True

    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(InputError, match="needs mjpython -m rackinsert_ros; use --video"):
        Window(small_model(), "use --video")
    monkeypatch.setattr(mujoco.viewer, "_MJPYTHON", Launcher())  # as mjpython does
    assert Window(small_model(), "use --video").is_open
