"""Runs each program in `programs/` against release 1, taken from git, and against the working tree.

The programs use what release 1's docs name, and must print the same with both. They are what users
wrote, so a change to the product is never a reason to edit one. `make check-release` runs this.
"""

import contextlib
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.processes import CHECKOUT, Process
from support.ros import isolated_domain

RELEASE = "31f1b1f"
PROGRAMS = Path(__file__).with_name("programs")
NAMES = sorted(path.stem for path in PROGRAMS.glob("use_*.py"))
PEERS = {"use_click": "pclick", "use_launch": "rclpy"}
OTHER_TOOLS_FLAGS = {
    *("--from-paths", "--ignore-src", "--system-site-packages", "--exclude-editable", "--build"),
    *("--controlmessage", "--range", "--end-with-errormessage", "--ros-args", "--symlink-install"),
}


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(["git", "archive", RELEASE], cwd=CHECKOUT, capture_output=True)
    assert archive.returncode == 0, f"git has no {RELEASE} here; try: git fetch --unshallow"
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return folder


def differences(old, new, place=""):
    """Where `new` departs from `old`. A key that only `new` has is no difference."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from differences(value, new.get(key, "(missing)"), f"{place}/{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (before, after) in enumerate(zip(old, new, strict=True)):
            yield from differences(before, after, f"{place}/{index}")
    elif old != new:
        yield f"{place}: was {old!r:.300}, is {new!r:.300}"


def printed(process, tree):
    """The values that a program has shown, by label."""
    assert process.finish(timeout=900) == 0, f"with {tree}:\n{process.stderr}"
    lines = re.findall(r"^shown: (.*)$", process.stdout, re.MULTILINE)
    values = dict(map(json.loads, lines))
    assert len(values) == len(lines) > 1, "each value needs a label of its own"
    assert values.pop("package") == str(tree / "rackinsert_ros")
    return values


@pytest.mark.parametrize("name", NAMES)
def test_a_program_prints_the_same(name, release, tmp_path):
    if name in PEERS:
        pytest.importorskip(PEERS[name], reason=f"{PEERS[name]} has no wheel for this Python here")
    with contextlib.ExitStack() as stack:
        processes = {}
        for side, tree in (("old", release), ("new", CHECKOUT)):
            (tmp_path / side).mkdir()
            env = {"PYTHONPATH": tree, **stack.enter_context(isolated_domain())}
            command = (sys.executable, PROGRAMS / f"{name}.py", release / "examples")
            processes[tree] = stack.enter_context(Process(*command, cwd=tmp_path / side, env=env))
        old, new = (printed(process, tree) for tree, process in processes.items())
    found = list(differences(old, new))
    assert not found, "\n".join(found[:40])


def test_the_programs_use_every_documented_flag(release):
    def flags(files):
        text = " ".join(file.read_text() for file in files)
        return set(re.findall(r"(?<![\w-])--[a-z][\w-]+", text))

    documented = flags([release / "README.md", *release.glob("docs/*.md")])
    assert documented - OTHER_TOOLS_FLAGS - flags(PROGRAMS.glob("*.py")) == set()


def test_a_new_key_passes_and_a_changed_or_lost_one_does_not():
    old = {"trials": [{"total": 1.0, "seed": 0}]}
    assert not list(differences(old, {"trials": [{"total": 1.0, "seed": 0, "new": 2}]}))
    assert list(differences(old, {"trials": [{"total": 1.5}]})) == [
        "/trials/0/total: was 1.0, is 1.5",
        "/trials/0/seed: was 0, is '(missing)'",
    ]
    assert list(differences(old, {"trials": []}))
