"""What pictures need: OpenGL with no screen, or a virtual screen with a keyboard and a camera."""

from PIL import ImageGrab
from support.processes import Process, run
from support.system import needs_system, require

needs_opengl = needs_system("OpenGL")


class Display(Process):
    """Xvfb, which picks a free display and opens no TCP port. Give commands its `env`."""

    def __init__(self, size="1280x800"):
        require("a virtual screen")
        options = f"-displayfd 1 -nolisten tcp -noreset -screen 0 {size}x24"
        super().__init__("Xvfb", *options.split())
        self.wait_until(lambda: self.stdout.endswith("\n"), "Xvfb to start")
        self.name = f":{self.stdout.strip()}"
        self.env = {"DISPLAY": self.name, "WAYLAND_DISPLAY": None, "MUJOCO_GL": None}

    def xdotool(self, *arguments):
        return run("xdotool", *arguments, env=self.env).stdout.split()

    def focus(self, title):
        """Whether a window with such a title is there. If so, it now gets the keys."""
        if windows := self.xdotool("search", "--onlyvisible", "--name", title):
            self.xdotool("windowfocus", "--sync", windows[0])
        return bool(windows)

    def press(self, *keys):
        self.xdotool("key", *keys)

    def picture(self):
        return ImageGrab.grab(xdisplay=self.name)

    def __exit__(self, *error):
        self.popen.terminate()  # so that it removes its socket
        self.popen.wait()
        super().__exit__(*error)
