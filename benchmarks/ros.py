"""Measures the four nodes: from launch to exit, and their memory while recording.

Run it with no arguments, on a quiet machine with at least two cores.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from rackinsert_ros.ros.launching.description import NODES

STARTS, MEMORY_COUNTS = 5, (10, 50, 100)
WORK = {"suite": "uncertain", "controller": "compliant", "record": "all"}
MB = 1e6


def carry_out(
    command: str, on_trial: Callable[[int, int], None] | None = None, **options: object
) -> float:
    """Seconds from start to exit. `on_trial` gets the count of stored trials, and the pid."""
    form = "{}:={}" if command == "launch" else "--{}={}"
    if command == "launch":
        options["namespace"] = f"benchmark_{os.getpid()}"
    words = [command, *(form.format(*each) for each in options.items())]
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "rackinsert_ros", *words], stdout=subprocess.PIPE
    ) as process:
        for count, _ in enumerate((line for line in process.stdout if line[:6] == b"trial "), 1):
            if on_trial:
                on_trial(count, process.pid)
    if process.returncode:
        sys.exit("the run failed")
    return time.perf_counter() - start


def measure_start(folder: Path) -> None:
    print(f"One nominal trial, start to exit, median of {STARTS}")
    for command, target in (("run", ""), ("launch", " (target: under 6)")):
        times = [carry_out(command, out=folder / f"{command}-{each}") for each in range(STARTS)]
        print(f"  rackinsert {command:7}{statistics.median(times):5.2f} s{target}")


def measure_memory(folder: Path) -> None:
    def sample(count: int, pid: int) -> None:
        if count in MEMORY_COUNTS:
            sizes = [
                f"{name} {node.memory_info().rss / MB:.0f}"
                for node in psutil.Process(pid).children()
                for name in set(NODES).intersection(node.cmdline())
            ]
            print(f"  after {count:3} trials: {', '.join(sizes)}")

    print("Resident MB in one run, of trials cut to 3 s (target: flat, and under 400)")
    suite = folder / "brief.yaml"
    suite.write_text("extends: uncertain\ntime_limit: 3.0\n")
    trials = max(MEMORY_COUNTS) + 1  # the nodes must still be there at the last count
    carry_out("launch", sample, out=folder / "memory", trials=trials, **WORK | {"suite": suite})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for measure in (measure_start, measure_memory):
            measure(Path(scratch))
