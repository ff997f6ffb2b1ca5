"""Makes a sweep's folder, or adds to one. All input is checked before anything is written."""

import contextlib
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rackinsert_ros.batch import Execution, check_same_objects, start_pool
from rackinsert_ros.config import user_path, validate
from rackinsert_ros.control.host import absolute_name
from rackinsert_ros.errors import InputError
from rackinsert_ros.runs.folder.lock import lock_folder
from rackinsert_ros.runs.folder.model_files import model_files
from rackinsert_ros.runs.folder.reader import RESULTS, Run
from rackinsert_ros.runs.folder.writer import awaits_first_trial, check_free, create_run, new_folder
from rackinsert_ros.runs.interrupts import uninterrupted
from rackinsert_ros.runs.resume import check_can_resume, first_difference
from rackinsert_ros.runs.settings import RunOptions, RunSettings, storable_values
from rackinsert_ros.runs.workers.python_objects import PythonObjects
from rackinsert_ros.sweeps.controllers import SweptController, beside_stored
from rackinsert_ros.sweeps.keys import labels, parameter_name, with_values, without_twins
from rackinsert_ros.sweeps.plan import PLAN, TABLE, Plan, Point, read_plan, sweep_folder, write_plan
from rackinsert_ros.sweeps.size import check_size

DEFAULT_TRIALS = 50  # it takes 35 to show a rate of over 90%


@dataclass(frozen=True)
class Request:
    """What the user asked for. To resume a sweep, any of it may be left out."""

    controllers: Mapping[str, SweptController]  # by the name to show
    vary: dict[str, list[Any]]
    options: RunOptions
    execution: Execution

    def objects_of(self, controller: str) -> PythonObjects:
        given = self.controllers.get(controller)
        return given.objects if given else PythonObjects()


def find_folder(request: Request) -> Path | None:
    """The sweep's folder, or None for a new one under `runs/`."""
    resume = request.execution.resume
    out = request.execution.out
    if request.options.hardware:
        raise InputError("a sweep runs in simulation only; leave out hardware")
    if resume is False:
        return check_free(_check_no_sweep(user_path(out))) if out else None
    folder = sweep_folder(out if resume is True else resume)
    if out and user_path(out) != folder:
        raise InputError("--resume goes on in the sweep's own folder; leave out --out")
    return folder


def find_plan(folder: Path | None, request: Request) -> tuple[Plan, Request]:
    """All that the sweep is to hold, and the request with its controllers named as in that."""
    if folder is None or request.execution.resume is False:
        stored = None
        plan = _new_plan(request)
    else:
        stored = read_plan(folder)
        _check_runs_can_resume(folder, stored)
        controllers = beside_stored(request.controllers, stored.controllers)
        request = replace(request, controllers=controllers)
        plan = _extended(stored, request)
    check_size([plan.controllers, *plan.vary.values()])
    _check_no_object_varies(plan, request)
    return plan.with_own_folders(stored), request


def _check_runs_can_resume(folder: Path, plan: Plan) -> None:
    for point in plan.points():
        if (folder / point.folder / RESULTS).exists():
            check_can_resume(Run(folder / point.folder, warn=False, needs_seed=False))


def _check_no_sweep(folder: Path) -> Path:
    if (folder / PLAN).exists():
        raise InputError(f"{folder} already holds a sweep; resume it, or choose another")
    if (folder / TABLE).exists():
        raise InputError(f"{folder} already holds {TABLE}; choose another output folder")
    return folder


def _check_no_object_varies(plan: Plan, request: Request) -> None:
    """A parameter that is a Python object reaches the workers whole, and would hide the values."""
    objects = {name for each in request.controllers.values() for name in each.objects.names}
    for parameter in filter(None, map(parameter_name, plan.vary)):
        name = parameter.partition(".")[0]
        if f"params.{name}" in objects:
            raise InputError(
                f"{parameter} cannot vary, as params[{name!r}] is not plain JSON; "
                "use only dicts, lists, numbers and text in it"
            )


def create_runs(folder: Path | None, plan: Plan, request: Request) -> Path:
    """Give each point that lacks one a run folder with its settings, and store the plan.

    The plan comes last. Until then a kill leaves the sweep as it was, but for runs without trials,
    which the same command makes again.
    """
    points = list(plan.points())
    is_resumed = request.execution.resume is not False
    stored = _stored_points(folder, points) if folder and is_resumed else []
    new = {point.folder: _resolve(plan, point, request) for point in points if point not in stored}
    if folder and new:
        _check_as_before(folder, plan, stored, request)
    loaded = []
    for point in points:
        settings = new.get(point.folder)
        if settings and (point.controller, settings.controller_params) not in loaded:
            _load_once(settings, request.objects_of(point.controller), request.execution)
            loaded.append((point.controller, settings.controller_params))
    with uninterrupted():
        folder = folder or new_folder()
        lock = lock_folder(folder)
        try:
            if not is_resumed:
                _check_no_sweep(folder)  # another sweep may have been quicker
            for path, settings in new.items():
                _discard_unused_run(folder / path)
                create_run(settings, folder / path)
            write_plan(folder, plan)
        finally:
            lock.release()
    return folder


def _stored_points(folder: Path, points: list[Point]) -> list[Point]:
    """Those whose run is to be kept: it is in the stored plan, or it has trials."""
    planned = {point.folder for point in read_plan(folder).points()}
    stored = []
    for point in points:
        run = folder / point.folder
        if (run / RESULTS).exists() and (point.folder in planned or not awaits_first_trial(run)):
            stored.append(point)
    return stored


def _discard_unused_run(path: Path) -> None:
    """A killed sweep may have begun it, with other settings."""
    if awaits_first_trial(path):
        (path / RESULTS).unlink(missing_ok=True)
        shutil.rmtree(path / "scene", ignore_errors=True)


def _check_as_before(folder: Path, plan: Plan, stored: list[Point], request: Request) -> None:
    """Runs that are added to a sweep need the files and the objects that the earlier ones had."""
    for point in stored:
        run = Run(folder / point.folder, warn=False)
        changed = first_difference(_options(plan, point), run.settings) or _changed_model(run)
        if changed:
            raise InputError(
                f"the sweep's run at {labels(point.values)} was made with other files "
                f"({changed} differs); restore them, or start a new sweep"
            )
        check_same_objects(run.settings, request.objects_of(point.controller), "sweep")


def _changed_model(run: Run) -> Path | None:
    """The user's scene or arm, if its files are no longer those that the run has a copy of."""
    suite = run.settings.setup.suite
    model = model_files(suite)
    if model is None or "scene_copy" not in run.results:
        return None
    copied = {path.read_bytes() for path in (run.path / "scene").rglob("*") if path.is_file()}
    if copied.issuperset(model.contents.values()):
        return None
    return suite.user_model


def _new_plan(request: Request) -> Plan:
    if not request.vary:
        raise InputError("say what to vary, as in --vary errors.socket_position=0.001,0.002,0.004")
    if not request.controllers:
        raise InputError("name one controller or more, as in --controller tactile")
    options = request.options
    flags = options.model_dump(exclude={"controller"})
    flags["seed"] = options.first_seed()
    if "trials" not in options.model_fields_set:
        flags["trials"] = DEFAULT_TRIALS
    flags |= {name: storable_values(flags[name], name) for name in ("set", "param")}
    return Plan(controllers=_names(request), vary=request.vary, flags=flags)


def _extended(plan: Plan, request: Request) -> Plan:
    """With the request's further controllers, values and trials. All else must agree."""
    given = storable_values(request.options.model_dump(exclude_unset=True), "flags")
    trials = given.pop("trials", plan.flags["trials"])
    if trials < plan.flags["trials"]:
        raise InputError(
            f"the sweep has {plan.flags['trials']} trials a run; --trials can only add"
        )
    differing = [name for name, value in given.items() if value != plan.flags.get(name)]
    controllers = _names(request)
    differing += [
        key for key, name in controllers.items() if name != plan.controllers.get(key, name)
    ]
    if differing:
        raise InputError(
            f"the sweep was started with other settings ({differing[0]} differs); "
            "resume it with the same flags, or without them"
        )
    if others := [key for key in request.vary if key not in plan.vary]:
        varied = ", ".join(plan.vary)
        raise InputError(f"the sweep varies {varied}; for {others[0]}, start a new one")
    vary = {
        key: without_twins(values + request.vary.get(key, [])) for key, values in plan.vary.items()
    }
    flags = plan.flags | {"trials": trials}
    return Plan(controllers=plan.controllers | controllers, vary=vary, flags=flags)


def _names(request: Request) -> dict[str, str]:
    return {shown: absolute_name(each.name) for shown, each in request.controllers.items()}


def _options(plan: Plan, point: Point) -> RunOptions:
    options = validate(RunOptions, plan.flags | {"controller": plan.controllers[point.controller]})
    return with_values(options, point.values)


def _resolve(plan: Plan, point: Point, request: Request) -> RunSettings:
    try:
        settings = _options(plan, point).resolve()
    except InputError as error:
        raise InputError(f"at {labels(point.values)}: {error}") from error
    objects = request.objects_of(point.controller)
    return settings.model_copy(update={"python_objects": objects.names})


def _load_once(settings: RunSettings, objects: PythonObjects, execution: Execution) -> None:
    """So that a controller which cannot be loaded stops the sweep now, and not hours later."""
    with contextlib.ExitStack() as stack:
        start_pool(stack, settings, objects, 1, execution)
