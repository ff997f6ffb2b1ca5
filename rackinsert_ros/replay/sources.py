"""Makes a `Clip` of a stored trial or of a trace."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import mujoco
import numpy as np

from rackinsert_ros.engine.repeat import largest_drift, simulate_again
from rackinsert_ros.engine.stored_images import StoredImages
from rackinsert_ros.errors import InputError
from rackinsert_ros.frames import FrameLog, TrialInfo
from rackinsert_ros.pose import Array
from rackinsert_ros.replay.clip import Clip
from rackinsert_ros.replay.trace_reader import Trace, read_trace
from rackinsert_ros.runs.folder.reader import RESULTS, SCENE, TRACE, Run, trial_folder
from rackinsert_ros.runs.folder.trace import GEOMETRY_COLUMNS, TIP_COLUMNS
from rackinsert_ros.scoring.geometry import offsets
from rackinsert_ros.world.board.draws import draw_trial
from rackinsert_ros.world.board.scene import cell_xml
from rackinsert_ros.world.cells import stored_scene
from rackinsert_ros.world.models import compile_mjcf, names_of
from rackinsert_ros.world.suite import Names, load_suite

SAME_PATH = 1e-5  # m between a trial and its repetition, at any tick
SAME_SCENE = 1e-3  # m; RackInsert-C's sites lag its qpos by a step
_UNKNOWN_PORT = (0, 0, -0.03)  # from mouth to bottom

Warn = Callable[[str], None]


def repeat_trial(run: Run, index: int, warn: Warn) -> FrameLog:
    """Simulate a trial again, from its seed and its stored commands.

    Raises:
        InputError: it goes another way, so that the stored outcome and score are not its own.
    """
    stored = run.record(index)
    log = simulate_again(run.setup, stored)
    again, history = log.record().history, stored.history
    part, gap = largest_drift(again, history)
    if gap > SAME_PATH or len(again.time) != len(history.time):
        warn(
            f"simulated again, the {part} of trial {index} is up to {1e3 * gap:.2f} mm from "
            f"where it was, and ends after {again.time[-1]:.2f} s of {history.time[-1]:.2f} s; the "
            "run may be from other library versions or another kind of machine"
        )
    return log


def trial_clip(run: Run, index: int, scene: Path | None, warn: Warn, cameras: bool = False) -> Clip:
    """`scene` is shown in place of the trial's own. With `cameras`, the clip has their images."""
    result, record = run.trial(index), run.record(index)
    if record.history.qpos is None or not record.info.scene_xml:
        record = repeat_trial(run, index, warn).record()
    history, scene = record.history, scene or run.setup.suite.scene
    model = compile_mjcf(scene) if scene else _own_model(run, record.info)
    qpos = np.asarray(history.qpos)
    _check_fit(qpos, model, f"trial {index}", str(scene or "its scene"))
    mouth = history.mouth[:, :3]
    return Clip(
        model,
        title=f"trial {index}, seed {result['seed']}, port {result['port']}",
        time=history.time,
        qpos=qpos,
        stage=history.stage.tolist(),
        depth=offsets(history.tip[:, :3], mouth, history.bottom)[1],
        force=history.forces.max(axis=1),
        mouth=mouth[-1],
        inward=history.bottom[-1] - mouth[-1],
        verdict=f"{result['outcome']}, score {result['total']:.1f}",
        images=StoredImages(run.setup, record) if cameras else None,
    )


def _own_model(run: Run, info: TrialInfo) -> mujoco.MjModel:
    if run.setup.suite.user_model:  # a user's arm, whose meshes are in the run's copy
        return stored_scene(run.setup.suite, info).model
    try:
        return mujoco.MjModel.from_xml_string(info.scene_xml)
    except ValueError as error:
        path = trial_folder(run.path, info.index) / SCENE
        raise InputError(f"{path} is damaged; delete it, to simulate the trial again") from error


def trace_clip(path: Path, scene: Path | None, warn: Warn) -> Clip:
    trace = read_trace(path, warn)
    found, names = _scene_near(path) if scene is None else (scene, Names())
    if found:
        model, called = compile_mjcf(found), str(found)
    else:
        suite = load_suite("nominal")
        model = mujoco.MjModel.from_xml_string(cell_xml(suite, draw_trial(suite, 0)))
        called = "the nominal scene"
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


def _scene_near(trace: Path) -> tuple[Path | None, Names]:
    """In a run, a user's scene is whole only in the run's own copy."""
    if trace.name == TRACE and (folder := trace.parent.parent.parent / RESULTS).is_file():
        suite = Run(folder).setup.suite
        if suite.scene:
            return suite.scene, suite.names
    beside = trace.with_name(SCENE)
    return beside if beside.is_file() else None, Names()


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
