"""With only make and python3-venv, tests skip what they cannot do, and say what to install."""

import re
import shutil
import sys

import pytest
from support.processes import CHECKOUT, run
from support.system import HIDE_UNDECLARED, NEEDS, environment_with, needs_system

pytestmark = pytest.mark.skipif(not shutil.which("dpkg-query"), reason="needs Debian or Ubuntu")

PYTEST = (sys.executable, "-m", "pytest", "-q", "--tb=no", "-p", "no:cacheprovider")
PLAIN = {"RACKINSERT_NO_SKIPS": None, HIDE_UNDECLARED: None, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}
USES = """
import subprocess, sys
import pytest

RENDER = "from rackinsert_ros.world.camera import check_opengl; check_opengl()"
USES = {
    "OpenGL": lambda: exec(RENDER),
    "libusb": lambda: subprocess.run(
        [sys.executable, "-c", "import ctypes; ctypes.CDLL('libusb-1.0.so.0')"], check=True
    ),
    "strace": lambda: subprocess.run(["strace", "-V"], check=True),
}

@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.needs_system(name)) for name in USES]
)
def test_declared(name):
    USES[name]()

@pytest.mark.parametrize("name", USES)
def test_forgotten(name):
    USES[name]()
"""


def test_ci_installs_exactly_the_packages_that_tests_declare():
    declared = {package for need in NEEDS.values() for package in need.packages}
    assert (CHECKOUT / ".ci/packages.txt").read_text().split() == sorted(declared)


def test_all_tests_load_without_the_packages_and_those_that_need_one_skip():
    fresh = PLAIN | environment_with(frozenset())
    done = run(*PYTEST, "-m", "needs_system", env=fresh, cwd=CHECKOUT, timeout=300)
    assert done.returncode == 0, done.stdout
    *_, remedy, counts = done.stdout.splitlines()
    assert re.match(r"\d+ skipped, \d+ deselected", counts)
    assert remedy.startswith("  sudo apt install binutils-aarch64-linux-gnu ")
    assert "libosmesa6" in remedy


@needs_system("OpenGL", "libusb", "strace")
def test_ci_fails_a_test_that_forgets_to_declare_a_need(tmp_path):
    shutil.copy(CHECKOUT / "test/conftest.py", tmp_path)
    (tmp_path / "test_uses.py").write_text(USES)
    as_in_ci = PLAIN | {HIDE_UNDECLARED: 1, "PYTHONPATH": f"{CHECKOUT}:{CHECKOUT / 'test'}"}
    done = run(*PYTEST, env=as_in_ci, cwd=tmp_path)
    failed = re.findall(r"^FAILED \S+::(\S+)", done.stdout, re.MULTILINE)
    assert failed == [f"test_forgotten[{name}]" for name in ("OpenGL", "libusb", "strace")]
    assert "3 failed, 3 passed" in done.stdout
