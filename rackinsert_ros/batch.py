"""Runs trials in worker processes, for `rackinsert run` and `evaluate` alike."""

import contextlib
import functools
import os
import shlex
import time
from pathlib import Path

from rackinsert_ros.config import user_path
from rackinsert_ros.engine.repeat import simulate_again
from rackinsert_ros.errors import InputError, RackInsertError
from rackinsert_ros.frames import TrialRecord
from rackinsert_ros.lifecycle import OpenRun
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.folder.trace import write_trace
from rackinsert_ros.runs.folder.writer import check_free
from rackinsert_ros.runs.interrupts import uninterrupted
from rackinsert_ros.runs.progress import Progress
from rackinsert_ros.runs.resume import find_resumed
from rackinsert_ros.runs.settings import RunOptions, RunSettings
from rackinsert_ros.runs.workers.pool import Pool, WorkerFactory
from rackinsert_ros.runs.workers.supervisor import Finished, Supervisor, check_same_code

MAX_WORKERS = 1024


def run_batch(
    options: RunOptions,
    progress: Progress,
    *,
    out: str | None = None,
    resume: str | None = None,
    trace: str | None = None,
    workers: int | None = None,
    ray: str | None = None,
) -> Run:
    """Make a new run, or finish an interrupted one. The keywords are flags of `rackinsert run`."""
    trace_path = None if trace is None else _writable(trace)
    with contextlib.ExitStack() as stack:
        if resume is None:
            settings = options.resolve()
            if out:
                check_free(out)
            pool = _start_pool(stack, settings, settings.trials, workers, ray)
            # Only now, so that a bad controller leaves no folder.
            run = stack.enter_context(OpenRun.start(settings, out, progress))
            _fill(run, pool, trace_path)
        else:
            stored, settings = find_resumed(resume, out, options)
            run = stack.enter_context(OpenRun(stored.path, progress))
            missing = run.missing()
            if trace_path and 0 not in missing:
                record = stored.record(0)
                if record.history.qpos is None:
                    record = simulate_again(settings.setup, record).record()
                _write_trace(trace_path, record)
            if missing:
                _fill(run, _start_pool(stack, settings, len(missing), workers, ray), trace_path)
        return run.finish()


def _start_pool(
    stack: contextlib.ExitStack,
    settings: RunSettings,
    trials: int,
    workers: int | None,
    ray: str | None,
) -> Pool:
    if settings.setup.hardware and (ray is not None or (workers or 1) > 1):
        raise InputError("there is one robot, so --hardware takes neither --workers nor --ray")
    make_worker: WorkerFactory = functools.partial(Supervisor, settings)
    workers = workers and min(workers, trials)
    if ray is not None:
        from rackinsert_ros.runs.workers.cluster import RayWorker, ray_cluster

        cpus = stack.enter_context(ray_cluster(ray, workers))
        make_worker = functools.partial(RayWorker, settings)
        workers = workers or min(cpus, trials, MAX_WORKERS)
    return stack.enter_context(Pool(make_worker, workers or 1))


def _fill(run: OpenRun, pool: Pool, trace: Path | None) -> None:
    """Run the trials that the folder lacks. However that ends, those that finished are stored."""
    if run.trials:
        check_same_code(run.results["versions"], pool.fingerprint)
    run.results["versions"] |= pool.fingerprint
    start = time.monotonic()

    def store(finished: Finished) -> None:
        record, result = finished
        with uninterrupted():
            run.store(record, result, time.monotonic() - start)
            if trace and result["index"] == 0:
                _write_trace(trace, record)

    remedy = f"finish it with: rackinsert run --resume {shlex.quote(str(run.path))}"
    # A real arm moves again only once its last trial is on the disk.
    ahead = 0 if run.settings.setup.hardware else 3
    try:
        try:
            for finished in pool.run(run.missing(), ahead):
                store(finished)
        finally:
            with uninterrupted():
                for finished in pool.close():
                    store(finished)
    except InputError:
        raise
    except KeyboardInterrupt:
        raise RackInsertError(f"the run was interrupted; {remedy}") from None
    except (RackInsertError, OSError) as error:
        raise RackInsertError(f"{error}; {remedy}") from error


def _writable(name: str) -> Path:
    """Checked before any trial is run, and not touched."""
    path = Path(name) if Path(name).is_absolute() else user_path(name)  # /dev/stdout may be a pipe
    nearest = next(each for each in (path, *path.parents) if each.exists())
    if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write the trace to {path}; name a file in a folder of yours")
    return path


def _write_trace(path: Path, record: TrialRecord) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_trace(path, record.history)
    except OSError as error:
        raise RackInsertError(f"cannot write {path}: {error.strerror}") from error
