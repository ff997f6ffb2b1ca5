"""`rackinsert run`, `sweep`, `check` and `import`, and their folders, for scripts and notebooks."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rackinsert_ros.batch import Execution, run_batch
from rackinsert_ros.config import validate
from rackinsert_ros.contract import Controller
from rackinsert_ros.errors import InputError, RackInsertError, suggest
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.policy_keywords import (
    check_policy,
    with_trial_keywords,
    without_trial_keywords,
)
from rackinsert_ros.runs.progress import Progress
from rackinsert_ros.runs.settings import RunOptions
from rackinsert_ros.runs.terminal_text import fault_line
from rackinsert_ros.runs.workers.loading import LOADING
from rackinsert_ros.runs.workers.python_objects import pack
from rackinsert_ros.sweeps.controllers import SweptController, by_short_name
from rackinsert_ros.sweeps.keys import parameter_name, varied_values
from rackinsert_ros.sweeps.preparing import Request
from rackinsert_ros.sweeps.running import first_fault, run_sweep
from rackinsert_ros.sweeps.size import check_size
from rackinsert_ros.sweeps.stored import Sweep

if TYPE_CHECKING:
    from rackinsert_ros.checking.verdict import Verdict

AnyController = str | Callable[..., Controller] | Controller


def evaluate(
    controller: AnyController | None = None,
    *,
    params: Mapping[str, Any] | None = None,
    progress: bool = True,
    **flags: Any,
) -> Run:
    """Run trials of a controller in worker processes, and store them in a run folder.

    Args:
        controller: a class, or any text that `--controller` takes. Each trial gets a new instance.
            A function that returns a controller also serves, as does an instance, which is copied.
        params: keywords for the class, over those in the file `controller_params`.
        progress: whether to show each trial, and then the summary.
        **flags: any other flag of `rackinsert run`, such as `suite`, `trials`, `seed`, `workers`,
            `out`, `ground_truth` and `sealed`. `set` takes a dict, and `resume` a folder or True.

    Returns:
        The run, as `load_run` gives it. A trial that ended in a fault is one of its `trials`.

    Raises:
        InputError: an argument or a file is wrong, or the controller cannot be loaded.
        RackInsertError: the run was cut short, or every trial ended in `controller_error`.
            The trials that finished are stored, as they are after a `KeyboardInterrupt`.
    """
    flags, execution, params = _split_flags("evaluate", flags, params)
    named, objects = pack(_as_flag(without_trial_keywords(controller)), params)
    options = with_trial_keywords(validate(RunOptions, flags | named), [controller])
    if execution.resume is False:
        check_policy(controller, options)
    shown = Progress(bar=True, stderr=True, quiet=not progress)
    run = run_batch(options, execution, shown, objects)
    fault = fault_line(run.trials)
    if all(trial["outcome"] == "controller_error" for trial in run.trials):
        error = RackInsertError(f"{fault}; the run is in {run.path}")
        error.add_note(run.trials[0]["error"] or "")
        raise error
    if fault:
        shown.print(f"warning: {fault}")
    return Run(run.path, warn=False)  # with plain dicts for its trials


def load_run(path: str | Path | None = None) -> Run:
    """Open a run folder of this or any earlier release; by default the newest under `runs/`.

    Returns:
        The run, with `summary` and `trials` as in `results.json`, and `signals(index)`.

    Raises:
        InputError: the folder holds no run, or its results are corrupt.
    """
    return Run(path, needs_seed=False)


def sweep(
    controllers: AnyController | Sequence[AnyController] | Mapping[str, AnyController] = (),
    vary: Mapping[str, Iterable[Any]] | str | Sequence[str] = (),
    *,
    params: Mapping[str, Any] | None = None,
    progress: bool = True,
    **flags: Any,
) -> Sweep:
    """Run each controller at each value of some keys, all on the same seeds.

    Args:
        controllers: one as `evaluate` takes it, a list of them, or a dict that names each.
            `functools.partial(Mine, gain=2)` gives one of them parameters of its own.
        vary: the values by key, as `{"errors.socket_position": [0.002, 0.004]}`. A key that the
            suite does not have is a parameter of the controllers. Several keys make a grid.
        params: keywords for every controller.
        progress: whether to show each run, and then the limits.
        **flags: any other flag of `rackinsert sweep`, such as `suite`, `trials`, `workers`, `ray`,
            `out` and `resume`.

    Returns:
        The sweep, as `load_sweep` gives it.

    Raises:
        InputError: an argument or a file is wrong, or a controller cannot be loaded.
        RackInsertError: the sweep was cut short, or every trial ended in a fault.
    """
    controllers = controllers or flags.pop("controller", ())
    flags, execution, params = _split_flags("sweep", flags, params, ("controller", "trace"))
    varied = varied_values(vary)
    named, _ = pack(None, params)
    varied_parameters = set(map(parameter_name, varied))
    fixed = {key: value for key, value in (params or {}).items() if key not in varied_parameters}
    options = with_trial_keywords(validate(RunOptions, flags | named), _listed(controllers))
    shown = Progress(bar=True, stderr=True, quiet=not progress)
    result = run_sweep(Request(_swept(controllers, fixed), varied, options, execution), shown)
    fault = first_fault(result)
    if all(row["faults"] == row["trials"] for row in result.rows):
        raise RackInsertError(fault)
    if fault:
        shown.print(f"warning: {fault}")
    return result


def load_sweep(path: str | Path | None = None) -> Sweep:
    """Open a sweep's folder; by default the newest under `runs/`.

    Returns:
        The sweep, with its `path`, `rows` as in `sweep.csv`, the `runs` behind them, and `limits`.
        Each limit is a dict for a place where a success rate falls below 90%: the `controller`,
        the `key`, the values of the `others`, the `side` (`above` or `below`), the `value`, and
        its bounds `earliest` and `latest`, which may be None.

    Raises:
        InputError: the folder holds no sweep, or it is corrupt.
    """
    return Sweep(path)


def check(
    run: str | Path | Run,
    *,
    min_success: float | str | None = None,
    max_damage: float | str | None = None,
    min_score: float | None = None,
    no_worse_than: str | Path | Run | None = None,
    junit: str | Path | None = None,
) -> "Verdict":
    """Hold a run, or each run of a sweep, to pass marks. Give at least one.

    Args:
        run: its folder, or what `evaluate` returned.
        min_success: the least share of trials that insert, as `0.95` or `"95%"`.
        max_damage: the largest share that break the connector, likewise.
        min_score: the lowest mean score, in points.
        no_worse_than: a stored run of the same suite and seeds. A significant fall in insertions
            or in the score fails, and so does a significant rise in damage.
        junit: a file to write the findings to as JUnit XML, whatever they are.

    Returns:
        The verdict, with `passed` and its `findings`. It is true if it passed, and its text is what
        `rackinsert check` prints. An unfinished or corrupt run does not pass.

    Raises:
        InputError: a mark is wrong, a folder holds no run, or the runs cannot be paired.
    """
    from rackinsert_ros.checking.run import check_run  # SciPy is slow to import

    marks = {"min_success": min_success, "max_damage": max_damage, "min_score": min_score}
    return check_run(run, marks, no_worse_than, junit)


def import_bag(
    bag: str | Path, *, suite: str | Path, robot: str | Path, progress: bool = True, **flags: Any
) -> Run:
    """Make a run folder from a rosbag2 of a real cell, with a trial for each insertion in it.

    Args:
        bag: its folder, or one `.mcap` or `.db3` file.
        suite: a shipped one or a file, which gives the cell's parts and the scoring.
        robot: the cell's robot config, with its `socket_pose`.
        progress: whether to show each trial, and then the summary.
        **flags: any other flag of `rackinsert import`, such as `out`. `set` takes a dict.

    Returns:
        The run, as `load_run` gives it.

    Raises:
        InputError: an argument or a file is wrong, or the bag lacks the arm's joints.
    """
    from rackinsert_ros.importing.run import ImportOptions, import_run  # rosbags is slow to load

    flags |= {"suite": suite, "robot": robot}
    given = {name: _as_flag(value) for name, value in flags.items() if value is not None}
    shown = Progress(stderr=True, quiet=not progress)
    return Run(import_run(bag, validate(ImportOptions, given), shown).path)


def _swept(controllers: Any, params: Mapping[str, Any]) -> Mapping[str, SweptController]:
    def packed(controller: Any) -> SweptController:
        if controller is None:
            raise InputError("a controller is None; give a class, or a name")
        named, objects = pack(_as_flag(without_trial_keywords(controller)), params)
        return SweptController(named["controller"], objects)

    if isinstance(controllers, Mapping | list | tuple):
        check_size([controllers])  # first, as packing one may take long
    if isinstance(controllers, Mapping):
        return {str(name): packed(each) for name, each in controllers.items()}
    return by_short_name([packed(each) for each in _listed(controllers)])


def _listed(controllers: Any) -> list[Any]:
    if isinstance(controllers, Mapping):
        return list(controllers.values())
    if isinstance(controllers, list | tuple):
        return list(controllers)
    return [controllers]


def _split_flags(
    function: str,
    flags: dict[str, Any],
    params: Mapping[str, Any] | None,
    without: Sequence[str] = (),
) -> tuple[dict[str, Any], Execution, Mapping[str, Any] | None]:
    """The keywords of `function` that are a run's options, its execution, and the parameters."""
    if LOADING.get():
        raise InputError(
            f"the controller's file calls {function}() when it is imported; pass the class itself, "
            'or put the call under if __name__ == "__main__":'
        )
    flags = {name: _as_flag(value) for name, value in flags.items() if value is not None}
    names = [*RunOptions.model_fields, *Execution.model_fields, "params", "progress"]
    known = [name for name in names if name not in without]
    for name in sorted(flags.keys() - known):
        raise InputError(f"{function}() has no keyword {name!r}; {suggest(name, known)}")
    for name in ("controller_params", "param"):
        if params is None and isinstance(flags.get(name), Mapping):
            params = flags.pop(name)
    if params is not None and "param" in flags:
        raise InputError("param is another name for params; give only one")
    execution = {name: flags.pop(name) for name in Execution.model_fields if name in flags}
    return flags, validate(Execution, execution), params


def _as_flag(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value
