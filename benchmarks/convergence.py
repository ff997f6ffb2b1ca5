"""Compares the rack's time step with finer ones: `tactile` on the same seeds of `contact`.

Contact makes each trial chaotic, so the runs are compared as samples, with 95% intervals.
"""

import tempfile
from pathlib import Path

import numpy as np

from rackinsert_ros import evaluate

TIMESTEPS = (0.004, 0.001)
TRIALS, FIRST_SEED = 200, 100000
MEASURES = ("seated_time", "axial_force", "side_force", "bending_moment", "total")


def show(folder: Path, timestep: float) -> None:
    run = evaluate(
        "tactile",
        suite="contact",
        set={"timestep": timestep},
        trials=TRIALS,
        seed=FIRST_SEED,
        workers=2,
        record="none",
        out=folder / str(timestep),
        progress=False,
    )
    inserted = [trial for trial in run.trials if trial["outcome"] == "inserted"]
    low, high = run.summary["success_ci95"]
    print(f"{timestep} s steps: {len(inserted)} of {TRIALS} inserted ({low:.1%} to {high:.1%})")
    for name in MEASURES:
        values = [trial[name] for trial in inserted]
        margin = 1.96 * np.std(values, ddof=1) / np.sqrt(len(values))
        print(f"  mean {name}: {np.mean(values):.3f} +- {margin:.3f}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for each in TIMESTEPS:
            show(Path(scratch), each)
