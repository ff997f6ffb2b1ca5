"""`rackinsert run`: trials without ROS, in supervised worker processes."""

import argparse
import contextlib
import functools
import os
import shlex
from pathlib import Path

from rackinsert_ros.cli.options import add_run_options, run_options
from rackinsert_ros.cli.progress import showing_progress
from rackinsert_ros.config import user_path
from rackinsert_ros.engine.repeat import simulate_again
from rackinsert_ros.errors import InputError, RackInsertError
from rackinsert_ros.frames import TrialRecord
from rackinsert_ros.report.run_report import write_report
from rackinsert_ros.runs import batch
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.folder.trace import write_trace
from rackinsert_ros.runs.folder.writer import RunWriter, check_free, create_run
from rackinsert_ros.runs.interrupts import uninterrupted
from rackinsert_ros.runs.settings import RunSettings
from rackinsert_ros.runs.terminal_text import fault_line, summary_lines
from rackinsert_ros.runs.workers.pool import Pool, WorkerFactory
from rackinsert_ros.runs.workers.supervisor import Finished, Supervisor

MAX_WORKERS = 1024


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run_options(parser)
    parser.add_argument("--trace", metavar="CSV", help="also write the first trial's trace here")
    parser.add_argument(
        "--workers",
        type=_worker_count,
        help="processes that run trials (default: 1, or with --ray one for each CPU)",
    )
    parser.add_argument(
        "--ray", metavar="ADDRESS", help="run on a Ray cluster: HOST:PORT, auto, or a new local one"
    )
    parser.add_argument(
        "--resume",
        nargs="?",
        const="",
        metavar="RUN",
        help="finish an interrupted run (default: --out, or else the newest under runs/)",
    )


def _worker_count(text: str) -> int:
    with contextlib.suppress(ValueError):
        if 1 <= (count := int(text)) <= MAX_WORKERS:
            return count
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1 to {MAX_WORKERS}")


def run(arguments: argparse.Namespace) -> int:
    trace = None if arguments.trace is None else _writable(arguments.trace)
    with contextlib.ExitStack() as stack:
        if arguments.resume is None:
            settings = run_options(arguments).resolve()
            if arguments.out:
                check_free(arguments.out)
            pool = _start_pool(stack, arguments, settings, settings.trials)
            with uninterrupted():  # only now, so that a bad controller leaves no folder
                writer = RunWriter(create_run(settings, arguments.out))
            stack.enter_context(batch.claimed(writer.path))
            _fill(writer, pool, trace)
        else:
            writer = _resume(stack, arguments, trace)
        with uninterrupted():
            write_report(Run(writer.path))
    print(*summary_lines(writer.path, writer.results, writer.trials), sep="\n")
    if fault := fault_line(writer.trials):
        raise RackInsertError(fault)
    return 0


def _resume(
    stack: contextlib.ExitStack, arguments: argparse.Namespace, trace: Path | None
) -> RunWriter:
    stored, options = Run(arguments.resume or arguments.out), run_options(arguments)
    if arguments.out and user_path(arguments.out) != stored.path:
        raise InputError("--resume goes on in the run's own folder; leave out --out")
    given = options.resolve() if options.model_fields_set else None
    settings = batch.resumed_settings(stored, given)
    stack.enter_context(batch.claimed(stored.path))
    writer = RunWriter(stored.path)
    missing = batch.missing_trials(settings.trials, writer.trials)
    if trace and 0 not in missing:
        record = stored.record(0)
        if record.history.qpos is None:
            record = simulate_again(settings.setup, record).record()
        _write_trace(trace, record)
    if missing:
        _fill(writer, _start_pool(stack, arguments, settings, len(missing)), trace)
    else:
        writer.save(finished=True)
    return writer


def _start_pool(
    stack: contextlib.ExitStack, arguments: argparse.Namespace, settings: RunSettings, trials: int
) -> Pool:
    if settings.setup.hardware and (arguments.ray is not None or (arguments.workers or 1) > 1):
        raise InputError("there is one robot, so --hardware takes neither --workers nor --ray")
    make_worker: WorkerFactory = functools.partial(Supervisor, settings)
    workers = arguments.workers and min(arguments.workers, trials)
    if arguments.ray is not None:
        from rackinsert_ros.runs.workers.cluster import RayWorker, ray_cluster

        cpus = stack.enter_context(ray_cluster(arguments.ray, workers))
        make_worker = functools.partial(RayWorker, settings)
        workers = workers or min(cpus, trials, MAX_WORKERS)
    return stack.enter_context(Pool(make_worker, workers or 1))


def _fill(writer: RunWriter, pool: Pool, trace: Path | None) -> None:
    resume = f"finish it with: rackinsert run --resume {shlex.quote(str(writer.path))}"
    # A debugger in the controller, or the question before a robot moves, needs the terminal.
    asks = writer.settings.setup.hardware or not writer.settings.controller_timeout
    with showing_progress(writer, bar=not asks) as show:

        def on_stored(finished: Finished) -> None:
            record, result = finished
            show(result)
            if trace and result["index"] == 0:
                _write_trace(trace, record)

        try:
            batch.fill(writer, pool, on_stored)
        except InputError:
            raise
        except KeyboardInterrupt:
            raise RackInsertError(f"the run was interrupted; {resume}") from None
        except (RackInsertError, OSError) as error:
            raise RackInsertError(f"{error}; {resume}") from error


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
