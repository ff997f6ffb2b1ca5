"""Installs the package as users do, and runs it outside the checkout.

It downloads the dependencies, so `make check-install` runs it, and `make test` does not.
"""

import json
import platform
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support.processes import CHECKOUT, run
from support.ros import isolated_domain

# The last three are what the tests' own venv has set, with its GLFW and its rclpy wheels.
CLEAN = dict.fromkeys(
    (
        "PYTHONPATH",
        "AMENT_PREFIX_PATH",
        "PYGLFW_LIBRARY",
        "LD_LIBRARY_PATH",
        "_ROS_WHEELS_BOOTSTRAP_COMPLETE",
    )
)
# After a package's name, older releases of pip take only a URL that has a host.
GIT_URL = CHECKOUT.as_uri().replace("file://", "git+file://localhost")


def succeed(*command, folder, **env):
    done = run(*command, cwd=folder, env=CLEAN | env, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def copy_checkout(folder):
    """Only the tracked files, so that no old `build/` or `.venv` gets in."""
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=CHECKOUT, text=True)
    for name in filter(None, tracked.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, folder / name)


def built_wheel(folder):
    copy_checkout(folder / "source")
    succeed(sys.executable, "-m", "pip", "wheel", "--no-deps", "./source", folder=folder)
    shutil.rmtree(folder / "source")
    return next(folder.glob("*.whl")).as_uri()


def lend_compiled_engine(venv):
    """The checkout's. numba takes it only for the same sources, and else compiles as usual.

    Returns the variables with which numba looks for it.
    """
    kernels = "rackinsert_ros/engine/kernels"
    (installed,) = venv.glob(f"lib/*/site-packages/{kernels}")
    (installed / "__pycache__").mkdir(exist_ok=True)
    for file in CHECKOUT.glob(f"{kernels}/__pycache__/*.nb?"):
        shutil.copy(file, installed / "__pycache__")
    shutil.copystat(CHECKOUT / kernels / "tick.py", installed / "tick.py")
    return {"NUMBA_CACHE_LOCATOR_CLASSES": "InTreeCacheLocator"}


def outcome(folder):
    return json.loads((folder / "results.json").read_bytes())["trials"][0]["outcome"]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_in_a_new_venv(tmp_path, source):
    url = built_wheel(tmp_path) if source == "wheel" else GIT_URL
    succeed(sys.executable, "-m", "venv", "a venv", folder=tmp_path)
    commands = tmp_path / "a venv" / "bin"
    install = (commands / "pip", "install", "--no-compile", "-c", CHECKOUT / "constraints.txt")

    succeed(*install, f"rackinsert_ros @ {url}", folder=tmp_path)
    cache = {"XDG_CACHE_HOME": tmp_path / "cache"}
    if source == "git":  # the wheel shows that a new install can compile it
        cache |= lend_compiled_engine(tmp_path / "a venv")
    succeed(commands / "rackinsert", "run", "--out", "alone", folder=tmp_path, **cache)
    assert outcome(tmp_path / "alone") == "inserted"
    assert (tmp_path / "alone" / "report.html").is_file()
    assert "GPIO17" in succeed(commands / "armv8-blink", folder=tmp_path)
    if source == "git":
        return  # pip has built the same wheel from it

    with isolated_domain() as domain:
        without = run(commands / "rackinsert", "launch", cwd=tmp_path, env=CLEAN | domain)
    assert (without.returncode, "[ros]" in without.stderr) == (2, True), without.stderr
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        pytest.skip("the rclpy wheels are for x86-64 Linux only")
    succeed(*install, f"rackinsert_ros[ros] @ {url}", folder=tmp_path)
    with isolated_domain() as domain:
        succeed(commands / "rackinsert", "launch", "out:=nodes", folder=tmp_path, **domain, **cache)
    assert outcome(tmp_path / "nodes") == "inserted"

    # A folder that stayed behind would hide an editable install.
    succeed(commands / "pip", "uninstall", "--yes", "rackinsert_ros", folder=tmp_path)
    assert not list(tmp_path.glob("a venv/lib/*/site-packages/rackinsert_ros"))


@pytest.fixture(scope="module")
def jazzy_python():
    """Python 3.12, which Ubuntu 24.04 and ROS 2 Jazzy have."""
    found = subprocess.run([CHECKOUT / ".ci/find-python", "3.12"], capture_output=True, text=True)
    if found.returncode:
        pytest.skip(found.stderr)
    return found.stdout.strip()


def test_make_needs_no_compiler_on_python_3_12(tmp_path, jazzy_python):
    copy_checkout(tmp_path)
    env = {"CC": "false", "CXX": "false", "RACKINSERT_NO_SKIPS": None}
    with isolated_domain() as domain:
        make = ("make", f"PYTHON={jazzy_python}", "install", "demo")
        succeed(*make, folder=tmp_path, **env, **domain)
    assert outcome(next(tmp_path.glob("runs/2*"))) == "inserted"
    every_module_imports = (".venv/bin/python", "-m", "pytest", "--collect-only", "--quiet")
    succeed(*every_module_imports, folder=tmp_path, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", **env)


def test_the_documented_ros_steps_keep_ubuntus_numpy(tmp_path, jazzy_python):
    copy_checkout(tmp_path / "src/rackinsert")
    succeed(jazzy_python, "-m", "venv", ".venv", folder=tmp_path)
    commands = tmp_path / ".venv/bin"
    succeed(commands / "pip", "install", "--no-compile", "numpy==1.26.4", folder=tmp_path)
    page = (CHECKOUT / "docs/ros.md").read_text()
    (step,) = re.findall(r"^pip (install .*src/rackinsert.*)$", page, re.MULTILINE)
    succeed(commands / "pip", *shlex.split(step, comments=True), "--no-compile", folder=tmp_path)
    assert "numpy==1.26.4" in succeed(commands / "pip", "freeze", folder=tmp_path).split()
    flags = ("--suite", "uncertain", "--controller", "compliant", "--out", "run")
    succeed(commands / "rackinsert", "run", *flags, folder=tmp_path)
    assert outcome(tmp_path / "run") == "inserted"
