"""`rackinsert click`: serves the benchmark, or any model, to a Click controller."""

import argparse
import contextlib
import cProfile
import pstats
import re
from collections.abc import Iterator
from pathlib import Path

from rackinsert_ros.cli.options import add_run_options
from rackinsert_ros.errors import InputError
from rackinsert_ros.runs.output_files import OutputKind, check_output, head_of, writing_output
from rackinsert_ros.runs.settings import RunOptions

_NOT_OFFERED = (
    *("controller", "controller_params", "controller_timeout"),
    *("param", "ground_truth", "sealed"),
)
_ALSO_FOR_MODELS = ("robot", "seed")
_PROFILE_LINES = 40
# `marshal` writes a dict, whose first key is a tuple of three. Either may have its top bit set.
_PROFILE_START = re.compile(rb"[{\xfb][)\xa9]\x03")
_PROFILE_FILE = OutputKind("profile", lambda path: bool(_PROFILE_START.match(head_of(path))))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def number(flag: str, text: str, metavar: str = "SECONDS") -> None:
        parser.add_argument(flag, type=float, metavar=metavar, help=text)

    def switch(flag: str, text: str) -> None:
        parser.add_argument(flag, action="store_true", help=text)

    parser.add_argument(
        "--addr",
        default="tcp://127.0.0.1:5555",
        help="tcp://HOST:PORT or ipc://PATH; port * takes a free one (default: %(default)s)",
    )
    parser.add_argument("--model", metavar="FILE", help="serve this MJCF, and not the benchmark")
    parser.add_argument(
        "--config", metavar="FILE", help="the model's Click config (default: its NAME.click.yaml)"
    )
    number("--timeStep", "of one Control (default: the suite's control period or the model's step)")
    parser.add_argument(
        "--realTime", type=int, choices=(0, 1), default=0, help="1 keeps to the wall clock"
    )
    switch("--disableClickSync", "step from launch, without waiting for Controls")
    number("--batch", "reset after this much simulated time, and take the next parameters")
    number("--stopAfter", "stop after this much simulated time")
    parser.add_argument(
        "--stopAfterFrame", type=int, metavar="STEPS", help="stop after this many steps"
    )
    switch("--startPaused", "hold Controls until Space is pressed in the window, or SIGUSR1 comes")
    number("--framerate", "open a window, and draw this often; 0 draws every step", "HZ")
    switch("--trace-sizes", "print the size of a request and of its reply, when either changes")
    switch("--profile", "print a profile of the server when it stops")
    parser.add_argument("--profileFile", metavar="FILE", help="write the profile here, for pstats")
    parser.add_argument(
        "--trials", default=argparse.SUPPRESS, help="stop after this many (default: no limit)"
    )
    add_run_options(parser, without=(*_NOT_OFFERED, "trials"))


def run(arguments: argparse.Namespace) -> int:
    from rackinsert_ros import click  # here, so that --help works without the extra

    options = {k: v for k, v in vars(arguments).items() if k in RunOptions.model_fields}
    scene: click.ModelScene | click.BenchmarkScene
    if arguments.model is not None:
        for key in (*options, *filter(vars(arguments).get, ("out", "resume"))):
            if key not in _ALSO_FOR_MODELS:
                raise InputError(f"--{key} is for the benchmark's trials; drop it, or drop --model")
        scene = click.ModelScene(
            arguments.model, arguments.config, time_step=arguments.timeStep, **options
        )
    elif arguments.config:
        raise InputError("--config describes a model; give --model too")
    else:
        scene = click.BenchmarkScene(
            out=arguments.out, resume=arguments.resume, time_step=arguments.timeStep, **options
        )
    server = click.ClickServer(
        scene,
        addr=arguments.addr,
        real_time=bool(arguments.realTime),
        disable_click_sync=arguments.disableClickSync,
        batch=arguments.batch,
        stop_after=arguments.stopAfter,
        start_paused=arguments.startPaused,
        framerate=arguments.framerate,
        stop_after_frame=arguments.stopAfterFrame,
        trace_sizes=arguments.trace_sizes,
    )
    profiled = arguments.profile or arguments.profileFile
    with _profiling(arguments.profileFile) if profiled else contextlib.nullcontext():
        server.serve()
    return 0


@contextlib.contextmanager
def _profiling(file: str | None) -> Iterator[None]:
    path = check_output(file, _PROFILE_FILE) if file else None
    profile = cProfile.Profile()
    try:
        with profile:
            yield
    except InputError:  # nothing was served, so an earlier profile stays
        raise
    except BaseException:
        _write_profile(profile, path)
        raise
    _write_profile(profile, path)


def _write_profile(profile: cProfile.Profile, path: Path | None) -> None:
    if path:
        with writing_output(path, _PROFILE_FILE) as draft:
            profile.dump_stats(draft)
    else:
        pstats.Stats(profile).sort_stats("cumulative").print_stats(_PROFILE_LINES)
