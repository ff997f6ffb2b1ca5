"""`rackinsert run`, `score`, `report` and `replay`: the same seeds, traces and scores."""

import json
from pathlib import Path

from showing import digest, rackinsert, repeatable, show, show_run, start

FILES = {
    "blind.yaml": "search: false\n",
    "linear.yaml": "interpolation: linear\n",
    "quick.yaml": "approach_time: 1.0\ninsert_time: 0.5\n",
    "strict.yaml": "extends: default\nforce_penalty: {peak: 3}\n",
    "short.yaml": "extends: uncertain\nconnectors: [sc]\ntime_limit: 4\n"
    "errors: {socket_position: 0.003}\n",
}
STRAIGHT = "--controller examples/python/straight.py:Straight --controller-params quick.yaml"
RUNS = {
    "nominal": "--trace first.csv",
    "random": "--suite random --controller compliant --seed 11 --trials 2 --record all",
    "uncertain": "--suite uncertain --controller compliant --trials 3 --workers 2 --record all",
    "scripted": "--suite uncertain --controller-params linear.yaml --scoring rackinsert_c",
    "late": "--controller compliant --robot ur5e --latency 0.04 --controller-timeout 0",
    "own_suite": "--suite short.yaml --controller compliant --controller-params blind.yaml "
    "--scoring strict.yaml --record none",
    "gantry": f"--suite examples/gantry/suite.yaml --scene examples/gantry/scene.xml {STRAIGHT}",
}

if __name__ == "__main__":
    start()
    for name, text in FILES.items():
        Path(name).write_text(text)
    for name, flags in RUNS.items():
        rackinsert(f"run {flags} --out {name}")
        show_run(name)
    show("--trace", digest(Path("first.csv").read_bytes()))
    rackinsert("run --resume nominal")
    rackinsert("run --out nominal", expected=2)

    for flags in ("uncertain", "uncertain --scoring rackinsert_c", "own_suite"):
        show(f"score {flags}", repeatable(json.loads(rackinsert(f"score {flags} --json"))))
    rackinsert("report gantry --out page.html")
    rackinsert("report uncertain scripted")
    rackinsert("replay own_suite --trial 0 --bag bag")
    video = "--speed 100 --width 320 --video trace.gif"
    rackinsert(
        f"replay --trace gantry/trials/0000/trace.csv --scene gantry/trials/0000/scene.xml {video}"
    )
    for name in ("page.html", "comparison.html", "bag/metadata.yaml", "trace.gif"):
        show(name, Path(name).is_file())
