"""A dataset in LeRobot's format v3.0, written without LeRobot. See docs/gymnasium.md."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

from rackinsert_ros.config import validate
from rackinsert_ros.control.policy.options import PolicyOptions
from rackinsert_ros.errors import InputError, import_extra
from rackinsert_ros.runs.exports.lerobot.environment import write_environment
from rackinsert_ros.runs.exports.lerobot.episodes import episode_of, video_of
from rackinsert_ros.runs.exports.lerobot.videos import write_video
from rackinsert_ros.runs.exports.renderers import renderers
from rackinsert_ros.runs.folder.files import writing
from rackinsert_ros.runs.folder.reader import Run
from rackinsert_ros.runs.output_files import drafting
from rackinsert_ros.scoring.evaluator import TrialResult
from rackinsert_ros.world.cells import check_same_joints
from rackinsert_ros.world.suite import whole_multiple


def write(run: Run, trials: list[TrialResult], path: Path, options: dict[str, Any]) -> None:
    """An episode for each trial that has a command. `path` appears only once it is whole.

    `options` are `action_repeat`, `impedance` and `cameras`, as `RackInsert-v1` takes them.
    """
    for module in ("pyarrow", "imageio_ffmpeg"):
        import_extra(module, "lerobot")
    from rackinsert_ros.runs.exports.lerobot.writer import DatasetWriter, VideoFile

    _check_free(path)
    check_same_joints(run.setup.suite, "a dataset")
    policy = _policy_options(run, options)
    fps = _frame_rate(run.setup.suite.control_period, policy.action_repeat)
    sound = [trial for trial in trials if trial["index"] not in run.corrupt]
    console = Console(stderr=True)
    bar = track(sound, "episodes", console=console, transient=True, disable=not console.is_terminal)
    written = []

    def add_episodes(dataset: DatasetWriter) -> Iterator[VideoFile]:
        for trial in bar:
            episode = episode_of(run, trial, policy)
            if episode:
                written.append({**trial, "reconstruction": episode.reconstruction})
                yield from dataset.add(episode)

    def film(file: VideoFile) -> tuple[VideoFile, dict[str, Any], NDArray[np.int64]]:
        return file, *write_video(file.path, video_of(run, file.footage), fps)

    with writing(path), drafting(path) as draft:
        dataset = DatasetWriter(draft, fps)
        with renderers(film, add_episodes(dataset)) as videos:
            for video in videos:
                dataset.add_video(*video)
        if not written:
            raise InputError(f"{run.path} has no sound trial with a command; run it again")
        arms = [each.arm.name for each in run.setup.suite.with_each_part() if each.arm]
        dataset.finish(robot_type=", ".join(dict.fromkeys(arms)) or "custom")
        write_environment(draft, run, policy, written)
        _check_free(path)  # again, since that may have taken hours
    rebuilt = [trial["reconstruction"] for trial in written if trial["reconstruction"]]
    if rebuilt:
        _warn(f"{len(rebuilt)} of the episodes were not stored whole; {rebuilt[0]}")
    if len(written) < len(trials):
        left_out = len(trials) - len(written)
        _warn(f"left out {left_out} of {len(trials)} trials, as corrupt or without a command")


def _check_free(path: Path) -> None:
    is_empty_folder = path.is_dir() and not any(path.iterdir())
    if path.exists() and not is_empty_folder:
        raise InputError(f"{path} exists; remove it, or choose another --out")


def _policy_options(run: Run, options: dict[str, Any]) -> PolicyOptions:
    if run.setup.hardware and run.setup.suite.cameras and "cameras" not in options:
        _warn("the run was on hardware, whose images it does not keep, so the dataset has none")
        options = options | {"cameras": ()}
    return validate(PolicyOptions, options)


def _frame_rate(period: float, repeat: int) -> int:
    fps = whole_multiple(1.0, period * repeat)
    if not fps:
        fitting = [str(each) for each in range(1, 1001) if whole_multiple(1.0, period * each)]
        remedy = f"give --action-repeat one of {', '.join(fitting)}"
        raise InputError(
            f"LeRobot needs a whole frame rate, and a frame would last {period * repeat:g} s; "
            f"{remedy if fitting else 'run a suite with another control_period'}"
        )
    return fps


def _warn(text: str) -> None:
    logging.getLogger(__name__).warning("warning: %s", text)
