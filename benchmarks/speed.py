"""Measures the working tree against release 2, which it takes from git. The two take turns.

Run it with no arguments, on a quiet machine with two cores or more. A run's time is its
`wall_seconds`: from its first tick to its last, with the workers' supervision and the files.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

RELEASE = "7e6f492"
CHECKOUT = Path(__file__).resolve().parents[1]
ROUNDS = 3
RACK = {"suite": "contact", "controller": "tactile", "seed": 100000, "trials": 120}
BOARD = {"suite": "uncertain", "controller": "compliant", "seed": 100000, "trials": 24}
RANDOM_EPISODES = """
import time, gymnasium, rackinsert_ros.gym
env = gymnasium.make("RackInsert-v1", suite="contact")
env.action_space.seed(0)
env.reset(seed=0)
seed, simulated, start = 0, 0.0, time.perf_counter()
while simulated < 200:
    info = env.reset(seed=seed)[1]
    while "score" not in info:
        info = env.step(env.action_space.sample())[4]
    seed, simulated = seed + 1, simulated + info["score"]["duration"]
print(simulated / (time.perf_counter() - start))
"""


def python(tree: Path, *arguments: object) -> str:
    command = [sys.executable, *map(str, arguments)]
    env = os.environ | {"PYTHONPATH": str(tree), "OMP_NUM_THREADS": "1"}
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    return subprocess.check_output(command, cwd=tree, env=env, text=True)


def summary(tree: Path, command: str, **options: object) -> dict:
    form = "{}:={}" if command == "launch" else "--{}={}"
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "run")
        words = [form.format(*each) for each in (options | {"out": out}).items()]
        python(tree, "-m", "rackinsert_ros", command, *words)
        return json.loads((out / "results.json").read_bytes())["summary"]


def times_real_time(tree: Path, command: str = "run", **options: object) -> float:
    figures = summary(tree, command, **options)
    return figures["sim_seconds"] / figures["wall_seconds"]


def seconds_of_one_trial(tree: Path) -> float:
    """From the shell to the shell, the best of three."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        summary(tree, "run", **RACK | {"trials": 1})
        times.append(time.perf_counter() - start)
    return min(times)


def one_round(release: Path) -> dict[str, list[float]]:
    """Each row's figure, for the working tree and for the release."""
    trees = (CHECKOUT, release)
    on_nodes = RACK | {"trials": 24, "namespace": f"benchmark_{os.getpid()}"}
    return {
        "seconds of one trial from the shell (target: at most 1.6 times)": [
            seconds_of_one_trial(tree) for tree in trees
        ],
        "times real time, both at 2 ms (target: 2 times)": [
            times_real_time(tree, set="timestep=0.002", **RACK) for tree in trees
        ],
        "times real time, each at its default step (target: 1.4 times)": [
            times_real_time(tree, **RACK) for tree in trees
        ],
        "the same with two workers": [times_real_time(tree, workers=2, **RACK) for tree in trees],
        "the same on the four nodes": [
            times_real_time(tree, "launch", **on_nodes) for tree in trees
        ],
        "the same in Gymnasium": [
            float(python(tree, "-W", "ignore", "-c", RANDOM_EPISODES)) for tree in trees
        ],
        "times real time on the board": [times_real_time(tree, **BOARD) for tree in trees],
    }


def clone(folder: Path, commit: str) -> Path:
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", CHECKOUT, folder], check=True)
    subprocess.run(["git", "checkout", "--quiet", commit], cwd=folder, check=True)
    return folder


def demo_seconds(tree: Path) -> float:
    env = os.environ | {"PIP_NO_CACHE_DIR": "1", "UV_CACHE_DIR": str(tree / ".venv-cache")}
    env.pop("PYTHONPATH", None)
    start = time.perf_counter()
    subprocess.run(["make", "demo"], cwd=tree, env=env, check=True, capture_output=True)
    return time.perf_counter() - start


def show(name: str, pairs: list[list[float]]) -> None:
    ours, theirs = np.transpose(pairs)
    low, median, high = np.percentile(ours / theirs, (0, 50, 100))
    figures = f"{np.median(ours):.3g} against {np.median(theirs):.3g}"
    print(f"{name}: {figures}, {median:.2f} times ({low:.2f} to {high:.2f})", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        release = clone(Path(scratch, "release"), RELEASE)
        rounds = [one_round(release) for _ in range(ROUNDS)]
        for row in rounds[0]:
            show(row, [each[row] for each in rounds])
        commits = {"head": "HEAD", "clean_release": RELEASE}
        demos = [demo_seconds(clone(Path(scratch, name), each)) for name, each in commits.items()]
        show("seconds of make demo, with empty caches (target: at most 2 times)", [demos])
