import contextlib
import itertools
import shutil
import sys

import imageio_ffmpeg
import mujoco
import numpy as np
import pytest
from PIL import Image, ImageSequence
from support.display import needs_opengl
from support.processes import CHECKOUT, rackinsert, run
from support.stored import colour_at, command, stored_run, traffic_light

from rackinsert_ros.replay.caption import Caption
from rackinsert_ros.replay.clip import Clip
from rackinsert_ros.replay.video import _Painter

HEADLESS = dict.fromkeys(("DISPLAY", "WAYLAND_DISPLAY", "MUJOCO_GL", "PYOPENGL_PLATFORM"))


def video(*arguments, **environment):
    return rackinsert("replay", "--width", 322, *arguments, env=HEADLESS | environment)


def mp4_pictures(path):
    reader = imageio_ffmpeg.read_frames(str(path))
    about = next(reader)
    assert (about["codec"], about["fps"]) == ("h264", 25)
    return [np.frombuffer(each, np.uint8).reshape(*about["size"][::-1], 3) for each in reader]


@needs_opengl
def test_an_mp4_shows_each_row_for_its_time(tmp_path):
    trace, path = traffic_light(tmp_path, (7, 7.1, 7.3)), tmp_path / "-my: clip %d.MP4"
    done = video("--trace", trace, "--speed", 0.5, "--video", path)
    assert (done.returncode, done.stderr) == (0, "")
    colours = [colour_at(picture, 80, 60) for picture in mp4_pictures(path)]
    runs = [(colour, len(list(group))) for colour, group in itertools.groupby(colours)]
    assert runs == [("r", 5), ("g", 10), ("b", 25)]
    assert {each.name for each in tmp_path.iterdir()} == {"light.csv", "scene.xml", path.name}


@needs_opengl
def test_a_gif_of_a_trial_has_both_views_and_the_caption(tmp_path_factory, tmp_path):
    stored = stored_run(tmp_path_factory, "cell", tmp_path / "run")
    done = video(stored, "--trial", 1, "--speed", 2, "--video", tmp_path / "out.gif")
    assert (done.returncode, done.stderr) == (0, "")
    with Image.open(tmp_path / "out.gif") as gif:
        assert gif.info["loop"] == 0
        pictures = ImageSequence.all_frames(gif, lambda each: each.convert("RGB"))
    assert sum(each.info["duration"] for each in pictures) == (4 + 12) * 80
    first, last = (np.asarray(pictures[index]).astype(int) for index in (0, -1))
    overview, close_up, caption = np.s_[:128, :160], np.s_[:128, 162:], np.s_[128:]
    assert first[overview].std() > 20 < first[close_up].std()
    assert np.abs(first[overview] - first[close_up]).mean() > 20
    assert (first[overview] != last[overview]).any()
    assert (first[caption] != last[caption]).any()


@needs_opengl
@pytest.mark.parametrize(("joint", "step"), [("slide", 0.003), ("hinge", 0.01)])
def test_the_overview_waits_until_small_moves_add_up_to_half_a_pixel(joint, step):
    model = mujoco.MjModel.from_xml_string(f"""
        <mujoco><statistic center="0 0 0" extent="1"/>
          <visual><global azimuth="90" elevation="0"/><quality shadowsize="0"/></visual>
          <worldbody><body><joint type="{joint}" axis="1 1 0"/><geom type="box" size=".2 .01 .2"/>
        </body></worldbody></mujoco>""")
    rows = np.arange(3.0)  # each moves by 0.3 pixels, of about 1 cm
    port = {"mouth": np.zeros(3), "inward": np.array((0, 0.01, 0))}
    clip = Clip(model, "", rows, step * rows[:, np.newaxis], ["A"] * 3, None, None, **port)
    with contextlib.closing(_Painter(clip, 320)) as painter:
        drawings = map(painter.draw, painter.changes(range(3)))
        first, second, third = (painter.paste(each)[:128, :160].copy() for each in drawings)
    assert np.array_equal(first, second)
    assert not np.array_equal(first, third)


@pytest.mark.parametrize(
    ("name", "left"), [("time", 0), ("stage", 11), ("depth", 31), ("force", 45)]
)
def test_each_reading_is_drawn_in_its_own_place(name, left):
    columns = {"time": np.zeros(2), "stage": ["A", "A"], "depth": np.zeros(2), "force": np.zeros(2)}
    columns[name][1] = {"time": 29.98, "stage": "W" * 32, "depth": -0.2345, "force": 1234.5}[name]
    caption = Caption(Clip(None, "", qpos=None, mouth=None, inward=None, **columns), 1000)
    before, after = (np.asarray(caption.image(row))[:, :560] for row in (0, 1))
    changed = np.flatnonzero((before != after).any(axis=(0, 2))) / 10
    assert (
        left - 0.2 <= changed.min() < changed.max() < min(x for x in (11, 31, 45, 56) if x > left)
    )


@needs_opengl
def test_a_display_that_is_gone_does_no_harm(tmp_path):
    trace, path = traffic_light(tmp_path, (0, 0.1, 0.2)), tmp_path / "out.mp4"
    done = video("--trace", trace, "--video", path, DISPLAY="gone")
    assert (done.returncode, done.stderr) == (0, "")
    assert colour_at(mp4_pictures(path)[0], 80, 60) == "r"


def test_without_opengl_it_names_the_package(tmp_path):
    trace, path = traffic_light(tmp_path, (0, 1, 2)), tmp_path / "out.mp4"
    code = (
        "import ctypes.util, sys; ctypes.util.find_library = lambda name: None; "
        "from rackinsert_ros.cli.main import main; sys.exit(main())"
    )
    # EGL is tried next, and has no driver.
    no_driver = HEADLESS | {"__EGL_VENDOR_LIBRARY_FILENAMES": tmp_path / "none.json"}
    done = run(
        sys.executable, "-c", code, "replay", "--trace", trace, "--video", path, env=no_driver
    )
    assert done.returncode == 2
    assert done.stderr.endswith("sudo apt install libosmesa6\n")
    assert done.stderr.count("\n") == 1
    assert not path.exists()


@needs_opengl
def test_a_failed_encoder_leaves_the_earlier_video(tmp_path):
    trace, path = traffic_light(tmp_path, (0, 1, 2)), tmp_path / "out.mp4"
    assert video("--trace", trace, "--speed", 20, "--video", path).returncode == 0
    earlier = path.read_bytes()
    (broken := tmp_path / "ffmpeg").write_text(
        '#!/bin/sh\ncase "$*" in *libx264*) echo No space left >&2; exit 1;; esac\n'
        f'exec "{imageio_ffmpeg.get_ffmpeg_exe()}" "$@"\n'
    )
    broken.chmod(0o755)
    done = video("--trace", trace, "--video", path, IMAGEIO_FFMPEG_EXE=broken)
    assert done.returncode == 1
    assert done.stderr == f"rackinsert: ffmpeg could not write {path}: No space left\n"
    assert path.read_bytes() == earlier
    assert not list(tmp_path.glob(".*"))


@pytest.mark.skipif(sys.platform != "linux", reason="the unit of ru_maxrss differs")
def test_a_longer_gif_takes_no_more_memory_and_leaves_no_other_file(tmp_path):
    script = """
import itertools, pathlib, resource, sys, numpy
from rackinsert_ros.replay.video_formats import FORMATS
for count in (10, 300):
    pictures = itertools.repeat(numpy.zeros((400, 600, 3), numpy.uint8), count)
    FORMATS[".gif"].write(pictures, (600, 400), 12.5, pathlib.Path(sys.argv[1], f"{count}.gif"))
    print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1000)
"""
    folder = tmp_path / "my: clips %d"
    folder.mkdir()
    done = run(sys.executable, "-c", script, folder)
    short, long = map(int, done.stdout.split())
    assert long - short < 50  # MB, where the pictures are over 200
    assert {each.name for each in folder.iterdir()} == {"10.gif", "300.gif"}


@needs_opengl
def test_an_earlier_gif_is_replaced(tmp_path):
    trace, path = traffic_light(tmp_path, (0, 1, 2)), tmp_path / "out.gif"
    shutil.copy(CHECKOUT / "docs/images/insertion.gif", path)
    assert video("--trace", trace, "--speed", 20, "--video", path).returncode == 0
    with Image.open(path) as gif:
        assert gif.width == 322


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("camera.mp4", "testsrc=size=1280x720:rate=25"),
        ("other rate.mp4", "testsrc=size=1280x594:rate=30"),
        ("drawing.gif", "testsrc=size=320x240:rate=12.5"),
        ("sound.mp4", "sine"),
        ("notes.mp4", None),
    ],
)
def test_a_video_of_the_users_is_refused_before_any_work(capsys, tmp_path, name, source):
    path = tmp_path / name
    path.write_text("mine")
    if source:
        make = (imageio_ffmpeg.get_ffmpeg_exe(), "-y", "-f", "lavfi", "-i", source, "-t", 0.2)
        assert run(*make, path).returncode == 0
    before = path.read_bytes()
    code, _, error = command(capsys, "replay", tmp_path / "no run", "--video", path)
    assert code == 2
    assert "is not a video as RackInsert writes it" in error
    assert path.read_bytes() == before


def test_without_the_extra_it_gives_the_install_command(capsys, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    code, _, error = command(capsys, "replay", "--video", tmp_path / "out.mp4")
    assert code == 2
    assert ".[video]" in error
