"""Runs a sweep, one run after another, for `rackinsert sweep` and `sweep` alike."""

import contextlib
import shlex
from pathlib import Path

from rackinsert_ros.batch import check_same_inputs, check_same_objects, fill, start_pool
from rackinsert_ros.errors import RackInsertError
from rackinsert_ros.lifecycle import OpenRun
from rackinsert_ros.runs.folder.reader import REPORT, Run
from rackinsert_ros.runs.folder.seal import offer_seed
from rackinsert_ros.runs.inputs.ledger import INPUTS, INPUTS_TIME, Ledger, inputs_of
from rackinsert_ros.runs.interrupts import uninterrupted
from rackinsert_ros.runs.progress import Progress
from rackinsert_ros.runs.terminal_text import as_typed, fault_line, knowledge_lines, success_line
from rackinsert_ros.runs.workers.cluster import ray_cluster
from rackinsert_ros.runs.workers.pool import (
    Fingerprint,
    check_same_controller,
    check_same_libraries,
)
from rackinsert_ros.sweeps.limits import verdict
from rackinsert_ros.sweeps.page import sweep_caveats, write_sweep
from rackinsert_ros.sweeps.plan import TABLE, Plan, Point
from rackinsert_ros.sweeps.preparing import Request, create_runs, find_folder, find_plan
from rackinsert_ros.sweeps.sealing import reveal_seed, withholding_seed
from rackinsert_ros.sweeps.stored import Sweep


def run_sweep(request: Request, progress: Progress) -> Sweep:
    """Make a new sweep, or finish one. Its table and report are written however it ends.

    Raises:
        InputError: a setting is wrong, or a controller cannot be loaded.
        RackInsertError: the sweep was cut short.
        KeyboardInterrupt: likewise. Its note, like the error's message, says how to go on.
    """
    offer_seed(request.options.seed)
    folder = find_folder(request)
    plan, request = find_plan(folder, request)
    address, workers = request.execution.ray, request.execution.workers
    with contextlib.nullcontext() if address is None else ray_cluster(address, workers):
        with withholding_seed(folder):
            folder = create_runs(folder, plan, request)
        try:
            _Runner(folder, plan, request, progress).run_all()
        except BaseException as error:
            if isinstance(error, KeyboardInterrupt):
                error.__notes__ = [f"the sweep was interrupted; {_remedy(folder, request)}"]
            with uninterrupted(), contextlib.suppress(RackInsertError):
                write_sweep(Sweep(folder))
            raise
    with uninterrupted():
        reveal_seed(folder)
        sweep = Sweep(folder)
        write_sweep(sweep)
    progress.print(*_summary_lines(sweep))
    return sweep


def first_fault(sweep: Sweep) -> str | None:
    """Why the sweep counts as failed, if a trial ended in a fault."""
    for point, run in zip(sweep.points, sweep.runs, strict=True):
        if fault := fault_line(run.trials):
            return f"{point}: {fault}; see {as_typed(run.path / REPORT)}"
    return None


class _Runner:
    def __init__(self, folder: Path, plan: Plan, request: Request, progress: Progress) -> None:
        self._folder, self._plan, self._request, self._progress = folder, plan, request, progress
        self._code: dict[str, Fingerprint] = {}  # by controller, of its first run
        self._ledgers = {name: Ledger(whole="sweep") for name in plan.controllers}

    def run_all(self) -> None:
        points = list(self._plan.points())
        first_times = []
        for point in points:
            stored = Run(self._folder / point.folder, warn=False)
            if stored.trials:
                self._code.setdefault(point.controller, stored.results["versions"])
                self._ledgers[point.controller].add(inputs_of(stored.results.get(INPUTS, {})))
            if stored.trials and INPUTS_TIME in stored.results:
                first_times.append((point.controller, stored.results[INPUTS_TIME]))
        for controller, time in first_times:  # only now, as no stored input is too new
            self._ledgers[controller].begin(time)
        for number, point in enumerate(points, 1):
            run = self._run(point)
            figures = success_line(run.results, run.trials)
            self._progress.print(f"[{number}/{len(points)}] {point}: {figures}")

    def _run(self, point: Point) -> Run:
        stored = Run(self._folder / point.folder, warn=False)
        trials, objects = self._plan.flags["trials"], self._request.objects_of(point.controller)
        with contextlib.ExitStack() as stack:
            run = stack.enter_context(OpenRun.resume(stored, trials, self._progress.bar_only()))
            if missing := run.missing():
                settings = run.settings.model_copy(update={"setup": stored.setup})
                check_same_objects(settings, objects, "sweep")
                run.ledger.parent = self._ledgers[point.controller]
                check_same_inputs(run, objects, self._request.execution)
                pool = start_pool(stack, settings, objects, len(missing), self._request.execution)
                first = self._code.setdefault(point.controller, pool.fingerprint)
                check_same_controller(first, pool.fingerprint, settings.controller, "sweep")
                check_same_libraries(first, pool.fingerprint, "sweep")
                fill(run, pool, _remedy(self._folder, self._request))
            return run.finish(reveal_seed=False, pictures=False)


def _remedy(folder: Path, request: Request) -> str:
    if any(controller.objects.names for controller in request.controllers.values()):
        return f"finish it with the same call of sweep(), and resume={str(folder)!r}"
    return f"finish it with: rackinsert sweep --resume {shlex.quote(str(folder))}"


def _summary_lines(sweep: Sweep) -> list[str]:
    lines = []
    for curves in sweep.curves():
        lines.append(f"success against {curves.title}:")
        lines += [f"  {name}: {verdict(curves.samples(name))}" for name in curves.runs]
    caveats = sweep_caveats(sweep)
    lines += [text for text in knowledge_lines(sweep.runs[0].results) if text not in caveats]
    lines += [f"warning: {text}" for text in caveats]
    lines.append(f"table:   {as_typed(sweep.path / TABLE)}")
    lines.append(f"report:  {as_typed(sweep.path / REPORT)}")
    return lines
