"""Measures the working tree against release 1, which it takes from git. The two take turns.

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

RELEASE = "31f1b1f"
CHECKOUT = Path(__file__).resolve().parents[1]
ROUNDS = 3
OLD_TASK = {"suite": "uncertain", "controller": "compliant", "trials": 24}
NEW_TASK = {"suite": "contact", "controller": "tactile", "trials": 120}
RANDOM_EPISODES = """
import sys, time, gymnasium, rackinsert_ros.gym
env = gymnasium.make(sys.argv[1], suite=sys.argv[2])
env.action_space.seed(0)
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
    return subprocess.check_output(command, cwd=tree, env=env, text=True)


def rates(tree: Path, command: str, **options: object) -> tuple[float, float]:
    """Trials a second, and simulated seconds a second."""
    form = "{}:={}" if command == "launch" else "--{}={}"
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "run")
        words = [form.format(*each) for each in (options | {"out": out}).items()]
        python(tree, "-m", "rackinsert_ros", command, *words)
        summary = json.loads((out / "results.json").read_bytes())["summary"]
    seconds = summary["wall_seconds"]
    return summary["trials"] / seconds, summary["sim_seconds"] / seconds


def one_round(release: Path) -> dict[str, tuple[float, float]]:
    """Each row's figure, and the one that it is compared with."""
    namespace = f"benchmark_{os.getpid()}"
    old_nodes = rates(release, "launch", namespace=namespace, **OLD_TASK)
    nodes = rates(CHECKOUT, "launch", namespace=namespace, **OLD_TASK)
    old = rates(release, "run", **OLD_TASK)
    new = rates(CHECKOUT, "run", **NEW_TASK)
    two = rates(CHECKOUT, "run", workers=2, **NEW_TASK)
    no_cable = rates(CHECKOUT, "run", set="cable=none", **NEW_TASK)
    episodes = "-W", "ignore", "-c", RANDOM_EPISODES
    old_env = float(python(release, *episodes, "RackInsert-v0", "uncertain"))
    new_env = float(python(CHECKOUT, *episodes, "RackInsert-v1", "contact"))
    return {
        "trials a second (target: 2 times)": (new[0], old[0]),
        "times real time with no cable (target: 3 times)": (no_cable[1], old[1]),
        "times real time in Gymnasium (target: 1.5 times)": (new_env, old_env),
        "times real time of the four nodes (target: 0.6 times)": (nodes[1], old[1]),
        "the same, against release 1's four nodes": (nodes[1], old_nodes[1]),
        "trials a second with two workers, against one (target: 1.9 times)": (two[0], new[0]),
    }


def clone(folder: Path, commit: str) -> Path:
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", CHECKOUT, folder], check=True)
    subprocess.run(["git", "checkout", "--quiet", commit], cwd=folder, check=True)
    return folder


def demo_seconds(tree: Path) -> float:
    env = os.environ | {"PIP_NO_CACHE_DIR": "1", "UV_CACHE_DIR": str(tree / ".venv-cache")}
    start = time.perf_counter()
    subprocess.run(["make", "demo"], cwd=tree, env=env, check=True, capture_output=True)
    return time.perf_counter() - start


def show(name: str, pairs: list[tuple[float, float]]) -> None:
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
        demos = demo_seconds(clone(Path(scratch, "head"), "HEAD")), demo_seconds(release)
        show("seconds of make demo, with empty caches (target: at most 0.4 times)", [demos])
