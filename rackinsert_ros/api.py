"""`evaluate` and `load_run`: `rackinsert run` and its folder, for scripts and notebooks."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from rackinsert_ros.batch import Execution, run_batch
from rackinsert_ros.config import validate
from rackinsert_ros.contract import Controller
from rackinsert_ros.errors import InputError, RackInsertError, suggest
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.progress import Progress
from rackinsert_ros.runs.settings import RunOptions
from rackinsert_ros.runs.terminal_text import fault_line
from rackinsert_ros.runs.workers.loading import LOADING
from rackinsert_ros.runs.workers.python_objects import pack


def evaluate(
    controller: str | Callable[..., Controller] | Controller | None = None,
    *,
    params: Mapping[str, Any] | None = None,
    progress: bool = True,
    **flags: Any,
) -> Run:
    """Run trials of a controller in worker processes, and store them in a run folder.

    Args:
        controller: a class, or any text that `--controller` takes. Each trial gets a new instance.
            A function that returns a controller also serves, as does an instance, which is copied.
        params: keywords for the class.
        progress: whether to show each trial, and then the summary.
        **flags: any other flag of `rackinsert run`, such as `suite`, `trials`, `seed`, `workers`,
            `out`, `ground_truth` and `sealed`. `set` takes a dict, and `resume` a folder or True.

    Returns:
        The run, as `load_run` gives it. A trial that ended in a fault is one of its `trials`.

    Raises:
        InputError: an argument or a file is wrong, or the controller cannot be loaded.
        RackInsertError: the run was cut short, or every trial ended in `controller_error`.
    """
    if LOADING.get():
        raise InputError(
            "the controller's file calls evaluate() when it is imported; pass the class itself, "
            'or put the call under if __name__ == "__main__":'
        )
    flags = {name: _as_flag(value) for name, value in flags.items() if value is not None}
    known = [*RunOptions.model_fields, *Execution.model_fields, "params", "progress"]
    for name in sorted(flags.keys() - known):
        raise InputError(f"evaluate() has no keyword {name!r}; {suggest(name, known)}")
    for name in ("controller_params", "param"):
        if params is None and isinstance(flags.get(name), Mapping):
            params = flags.pop(name)
    if params is not None and "param" in flags:
        raise InputError("param is another name for params; give only one")
    execution = {name: flags.pop(name) for name in Execution.model_fields if name in flags}
    named, objects = pack(controller, params)
    options = validate(RunOptions, flags | named)
    shown = Progress(bar=True, stderr=True, quiet=not progress)
    run = run_batch(options, validate(Execution, execution), shown, objects)
    fault = fault_line(run.trials)
    if all(trial["outcome"] == "controller_error" for trial in run.trials):
        error = RackInsertError(f"{fault}; the run is in {run.path}")
        error.add_note(run.trials[0]["error"] or "")
        raise error
    if fault:
        shown.print(f"warning: {fault}")
    return run


def load_run(path: str | Path | None = None) -> Run:
    """Open a run folder of this or any earlier release; by default the newest under `runs/`.

    Returns:
        The run, with `summary` and `trials` as in `results.json`, and `signals(index)`.

    Raises:
        InputError: the folder holds no run, or its results are damaged.
    """
    return Run(path)


def _as_flag(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value
