"""Scores the example nodes on `random`, twice each, and says which trials differ.

Run it with no arguments, on a quiet machine with at least two cores.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from rackinsert_ros import load_run

EXAMPLES = Path(__file__).resolve().parents[1] / "examples" / "ros"
INTERFACES = {"cartesian.py": "native", "ur_insert.py": "ur"}
TRIALS, FIRST_SEED = 50, 100000


def launch(example: str, out: Path) -> list[list[list[float]]]:
    """Print the run's figures, and return the joints' positions at each tick of each trial."""
    arguments = {
        "interface": INTERFACES[example],
        "controller_cmd": shlex.join([sys.executable, str(EXAMPLES / example)]),
        "suite": "random",
        "trials": TRIALS,
        "seed": FIRST_SEED,
        "namespace": f"benchmark_{os.getpid()}",
        "out": out,
    }
    words = [f"{name}:={value}" for name, value in arguments.items()]
    command = [sys.executable, "-m", "rackinsert_ros", "launch", *words]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    run = load_run(out)
    inserted = sum(trial["outcome"] == "inserted" for trial in run.trials)
    score = sum(trial["total"] for trial in run.trials) / TRIALS
    speed = run.summary["sim_seconds"] / run.summary["wall_seconds"]
    print(f"{example}: {inserted} of {TRIALS}, mean score {score:.2f}, {speed:.2f} times real time")
    return [run.record(index).history.joint_positions.tolist() for index in range(TRIALS)]


if __name__ == "__main__":
    for each in INTERFACES:
        with tempfile.TemporaryDirectory() as scratch:
            first, second = (launch(each, Path(scratch, name)) for name in ("first", "second"))
        differing = [index for index in range(TRIALS) if first[index] != second[index]]
        print(f"  trials that differ between the two runs: {differing or 'none'}", flush=True)
