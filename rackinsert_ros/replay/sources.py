"""Makes a `Clip` of a stored trial or of a trace."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import mujoco
import numpy as np

from rackinsert_ros.diagnosis.goals import goals_over_time, is_job
from rackinsert_ros.errors import InputError
from rackinsert_ros.pose import Array
from rackinsert_ros.replay.clip import Clip
from rackinsert_ros.replay.trace_reader import Trace, read_trace
from rackinsert_ros.runs.folder.reader import RESULTS, SCENE, TRACE, Run
from rackinsert_ros.runs.folder.stored_trial import StoredImages
from rackinsert_ros.runs.folder.trace import GEOMETRY_COLUMNS, TIP_COLUMNS
from rackinsert_ros.runs.terminal_text import outcome_text
from rackinsert_ros.scoring.geometry import offsets
from rackinsert_ros.world.cells import build_scene
from rackinsert_ros.world.job.job import HOLD
from rackinsert_ros.world.models import compile_mjcf, names_of
from rackinsert_ros.world.suite import load_suite
from rackinsert_ros.world.suite_keys import Names

SAME_SCENE = 1e-3  # m; RackInsert-C's sites lag its qpos by a step
_UNKNOWN_PORT = (0, 0, -0.03)  # from mouth to bottom

Warn = Callable[[str], None]


def trial_clip(run: Run, index: int, scene: Path | None, warn: Warn, cameras: bool = False) -> Clip:
    """`scene` is shown in place of the trial's own. With `cameras`, the clip has their images."""
    result = run.trial(index)
    trial = run.in_scene(index)
    title = f"trial {index}, seed {result['seed']}"
    if not is_job(result):
        title += f", port {result['port']}"
    if trial.visible_reconstruction:
        warn(trial.visible_reconstruction)
        title += " (reconstruction)"
    history = trial.record.history
    model = compile_mjcf(scene) if scene else trial.scene.model
    qpos = history.qpos
    _check_fit(qpos, model, f"trial {index}", str(scene or "its scene"))
    mouth = history.mouth[:, :3]
    clip = Clip(
        model,
        title=title,
        time=history.time,
        qpos=qpos,
        stage=history.stage.tolist(),
        depth=offsets(history.tip[:, :3], mouth, history.bottom)[1],
        force=history.forces.max(axis=1),
        mouth=mouth[-1],
        inward=history.bottom[-1] - mouth[-1],
        verdict=f"{outcome_text(result)}, score {result['total']:.1f}",
        images=StoredImages(run.setup, trial) if cameras else None,
    )
    if not is_job(result):
        return clip
    labels = tuple(goal.label for goal in trial.record.info.task.goals)
    return replace(clip, depth=None, goals=labels, holds=goals_over_time(trial.record))


def trace_clip(path: Path, scene: Path | None, warn: Warn) -> Clip:
    """The trace at `path`, shown in `scene`, or else in the one that it was recorded in."""
    trace = read_trace(path, warn)
    model, names, called = _scene_of_trace(path, scene, warn)
    _check_fit(trace.qpos, model, str(path), called)
    columns = trace.columns
    # Where the scene's port is not known by name, the tip's last place stands in for it.
    end = [columns[name][-1] for name in TIP_COLUMNS if name in columns]
    clip = Clip(
        model,
        title=path.name,
        time=trace.time,
        qpos=trace.qpos,
        stage=trace.stage,
        depth=columns.get("axial_depth"),
        force=columns.get("force"),
        mouth=np.array(end if len(end) == len(TIP_COLUMNS) else model.stat.center),
        inward=np.array(_UNKNOWN_PORT),
    )
    sites = names_of(model, "site")
    if HOLD in sites:  # a job's trace has the depth of only one plug in one port
        return replace(clip, depth=None)
    wanted = [sites.get(name) for name in (names.plug_tip, names.socket_mouth, names.socket_bottom)]
    if None in wanted:
        return clip
    tip, mouth, bottom = _site_paths(clip, wanted)
    if np.linalg.norm(bottom - mouth, axis=1).min() < 1e-6:
        return clip
    _, depth, lateral, distance = offsets(tip, mouth, bottom)
    measured = dict(
        zip(TIP_COLUMNS + GEOMETRY_COLUMNS, (*tip.T, lateral, depth, distance), strict=True)
    )
    if (gap := _mismatch(trace, measured)) > SAME_SCENE:
        mismatch = (
            f"in {called}, the plug or the port is {1e3 * gap:.1f} mm from where {path.name} has "
            "it; give --scene the scene.xml of that trial"
        )
        if scene is None:  # it was our guess, and not the user's choice
            raise InputError(mismatch)
        warn(mismatch)
    return replace(
        clip, depth=columns.get("axial_depth", depth), mouth=mouth[-1], inward=(bottom - mouth)[-1]
    )


def _scene_of_trace(
    trace: Path, scene: Path | None, warn: Warn
) -> tuple[mujoco.MjModel, Names, str]:
    """The model, what its parts are called, and its own name for messages."""
    folder = trace.parent
    is_in_run = trace.name == TRACE and (folder.parent.parent / RESULTS).is_file()
    if scene is None and is_in_run and folder.name.isdecimal():
        trial = Run(folder.parent.parent).in_scene(int(folder.name))
        if trial.rebuilt_poses:
            warn(f"the scene of {trace.name} is a reconstruction from its trial's draws")
        return trial.scene.model, trial.scene.names, "its trial's scene"
    if scene is None and trace.with_name(SCENE).is_file():
        scene = trace.with_name(SCENE)
    if scene is not None:
        return compile_mjcf(scene), Names(), str(scene)
    nominal = build_scene(load_suite("nominal"), 0)
    return nominal.model, nominal.names, "the nominal scene"


def _check_fit(qpos: Array, model: mujoco.MjModel, source: str, scene: str) -> None:
    if qpos.shape[1] != model.nq:
        raise InputError(
            f"{source} has {qpos.shape[1]} qpos columns, and {scene} has {model.nq}; "
            "give --scene the scene that it was recorded in"
        )


def _site_paths(clip: Clip, sites: Sequence[int | None]) -> Array:
    """Shape (sites, rows, 3)."""
    data, paths = mujoco.MjData(clip.model), np.empty((len(sites), len(clip.time), 3))
    for row in range(len(clip.time)):
        clip.pose(data, row)
        paths[:, row] = data.site_xpos[sites]
    return paths


def _mismatch(trace: Trace, measured: dict[str, Array]) -> float:
    """The largest typical difference between a column and what the scene makes of `qpos`."""
    shared = measured.keys() & trace.columns.keys()
    gaps = (np.median(np.abs(trace.columns[name] - measured[name])) for name in shared)
    return float(max(gaps, default=0))
