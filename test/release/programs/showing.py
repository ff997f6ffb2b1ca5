"""How the programs run commands, and print what they find."""

import contextlib
import hashlib
import io
import json
import os
import runpy
import shlex
import sys
from pathlib import Path

import numpy as np

import rackinsert_ros

EXAMPLES = Path(sys.argv[1])  # release 1's


def show(label, value):
    text = json.dumps([label, value], default=lambda array: array.tolist())
    print("\nshown:", text.replace(str(Path.cwd()), "."), flush=True)


def start():
    """Says which tree this is, and gives the examples a short path."""
    show("package", str(Path(rackinsert_ros.__file__).parent))
    Path("examples").symlink_to(EXAMPLES)
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        os.environ.pop(name, None)


def digest(content):
    return hashlib.sha256(content).hexdigest()


def command(module, line, expected):
    """Runs `python -m MODULE LINE` in this process, which saves its imports. Returns its output."""
    sys.argv = [module, *shlex.split(line)]
    with io.TextIOWrapper(io.BytesIO(), "utf-8") as output, contextlib.redirect_stdout(output):
        try:
            runpy.run_module(module, run_name="__main__")
        except SystemExit as end:
            assert (end.code or 0) == expected, f"exit code {end.code} from: {line}"
        output.seek(0)
        return output.read()


def rackinsert(line, expected=0):
    return command("rackinsert_ros", line, expected)


def repeatable(results):
    """`results.json`, with null for wall times, and for the versions of libraries and format."""
    results["summary"]["wall_seconds"] = None
    results["compute_time"] |= {"total": None, "max": None}
    results["format_version"] = None
    results["versions"] = dict.fromkeys(results["versions"])
    return results


def show_run(name):
    folder = Path(name)
    show(f"{name}/results", repeatable(json.loads((folder / "results.json").read_bytes())))
    show(f"{name}/has a report", (folder / "report.html").is_file())
    for file in (*folder.glob("trials/*/trace.csv"), *folder.glob("trials/*/scene.xml")):
        show(str(file), digest(file.read_bytes()))
    for file in folder.glob("trials/*/frames.npz"):
        with np.load(file) as stored:
            arrays = dict(stored)
        header = json.loads(arrays.pop("header").item())
        shown = {key: digest(repr(array.tolist()).encode()) for key, array in arrays.items()}
        show(str(file), shown | {"header": header, "compute_time": arrays["compute_time"].shape})
