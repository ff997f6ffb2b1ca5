"""Measures a run of 10,000 trials against one of 1,000: time, disk, memory and the report.

The trials are five ticks of `contact`, so that what is measured is the work around them. Every one
fails, which gives the largest report. Time is the CPU time of the command and its worker, since
that depends little on what else the machine does. Two other counts may be given as arguments.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

COUNTS = (1_000, 10_000)
FLAGS = ("--suite=contact", "--controller=tactile", "--set", "time_limit=0.1", "cable=none")
BROWSER_FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--window-size=1280,1000"),
    "--host-resolver-rules=MAP * ~NOTFOUND",  # it would look up its maker's hosts
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
)
MB = 1e6
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def measure(out: Path, trials: int) -> dict[str, float]:
    command = [sys.executable, "-m", "rackinsert_ros", "run", *FLAGS, f"--trials={trials}"]
    with subprocess.Popen([*command, f"--out={out}"], stdout=subprocess.PIPE) as process:
        for number, _ in enumerate(process.stdout, 1):
            if number == trials - 20:  # the worker must still be there
                parent = psutil.Process(process.pid)
                late, worker = (each.memory_info().rss for each in (parent, *parent.children()))
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("the run failed")
    figures = {
        "CPU time (s)": usage.ru_utime + usage.ru_stime,
        "folder (MB)": sum(file.stat().st_size for file in out.rglob("*") if file.is_file()) / MB,
        "results.json (MB)": (out / "results.json").stat().st_size / MB,
        "worker, near the end (MB)": worker / MB,
        "command, near the end (MB)": late / MB,
        "largest process, at its peak (MB)": usage.ru_maxrss * RSS_UNIT / MB,
        "report.html (MB)": (out / "report.html").stat().st_size / MB,
    }
    if shutil.which("chromium"):
        (out / "empty.html").touch()
        figures["Chromium starts and draws it (s)"] = seconds_to_draw(out / "report.html")
        figures["likewise an empty page (s)"] = seconds_to_draw(out / "empty.html")
    return figures


def seconds_to_draw(page: Path) -> float:
    """The best of three, in wall time."""
    times = []
    for _ in range(3):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            files = (f"--user-data-dir={folder}", f"--screenshot={folder}/page.png", page.as_uri())
            start = time.perf_counter()
            subprocess.run(["chromium", *BROWSER_FLAGS, *files], capture_output=True, check=True)
            times.append(time.perf_counter() - start)
    return min(times)


if __name__ == "__main__":
    few, many = map(int, sys.argv[1:] or COUNTS)
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (measure(Path(scratch, str(count)), count) for count in (few, many))
    print(f"{'trials':36}{few:10,}{many:10,}{many / few:8.2f} times")
    for name in small:
        print(f"{name:36}{small[name]:10.2f}{large[name]:10.2f}{large[name] / small[name]:8.2f}")
    print("targets: time and disk in step with the trials; memory and the report flat")
