"""The locator's geometry, training and joined policy. `make check-learning` runs this."""

import numpy as np
import onnx
import pytest
import torch
from support.display import needs_opengl
from support.networks import linear_network, score_in_environment

from rackinsert_ros import evaluate
from rackinsert_ros.config import share_folder
from rackinsert_ros.control.policy.state import STATE_NAMES, STATE_SCALES
from rackinsert_ros.errors import InputError
from rackinsert_ros.gym import OnnxPolicy
from rackinsert_ros.gym.environment import RackInsertV1
from rackinsert_ros.pose import Pose
from rackinsert_ros.training.folder import LOCATOR_CHECKPOINT
from rackinsert_ros.training.locator import geometry
from rackinsert_ros.training.locator.checkpoint import Checkpoint
from rackinsert_ros.training.locator.joining import join
from rackinsert_ros.training.locator.learning import train_locator
from rackinsert_ros.training.locator.options import LocatorOptions
from rackinsert_ros.training.locator.pilot import MEMORY_SIZE, Act, Memory, Sense
from rackinsert_ros.training.locator.shots import HOVER, render_scene
from rackinsert_ros.training.locator.targets import DATA_SHEET, matrix

ONE_CONNECTOR = {"connectors": ["usb_a"]}
TINY = LocatorOptions(set=ONE_CONNECTOR, rounds=3, scenes=2, updates=2, workers=1)
SCALES = np.array(list(STATE_SCALES.values()))
PORT = (0.02, -0.015, 0.01, 0.15, -0.12, 0.17)
GRASP = (0.001, -0.0005, 0.0008)


def row(values):
    return torch.tensor(np.array([values]), dtype=torch.float32)


def pose(numbers):
    return Pose.from_rotation_vector(numbers[:3], numbers[3:])


def numbers(pose):
    return np.r_[pose.position, pose.rotation_vector]


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """As `rackinsert train` has it."""
    torch.set_num_threads(1)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locator")
    options = LocatorOptions(set=ONE_CONNECTOR, rounds=1, scenes=80, updates=300, workers=1)
    return folder, list(train_locator(options, folder))


def test_poses_agree_with_the_projects():
    transform = geometry.pose_matrix(row(PORT))
    assert transform[0].numpy() == pytest.approx(matrix(pose(PORT)), abs=1e-6)
    back = geometry.pose_numbers(geometry.inverse(transform))
    assert back[0].numpy() == pytest.approx(numbers(pose(PORT).inverse()), abs=1e-6)


def test_the_fit_recovers_a_pose_despite_one_wrong_sighting():
    truth = row((0.002, -0.003, 0.004, 0.01, -0.02, 0.015))
    points = row([(x, y) for x in (0, 0.02, 0.04, 0.06) for y in (0, 0.03)])
    eyes = row([(-0.1, -0.06, -0.26), (0, -0.12, -0.26), (0.1, -0.06, -0.26)])
    shifts = geometry.apparent_shifts(points, geometry.pose_matrix(truth), eyes)
    shifts[0, 0, 0] += 0.004
    fitted = geometry.fit_pose(points, shifts, torch.full_like(shifts, 1e-4), eyes, torch.ones(6))
    assert fitted[0, :3].numpy() == pytest.approx(truth[0, :3].numpy(), abs=3e-5)
    assert fitted[0, 3:].numpy() == pytest.approx(truth[0, 3:].numpy(), abs=1e-3)


def test_the_touch_policy_senses_and_moves_in_the_located_frame():
    frame = pose(PORT) @ Pose(np.negative(GRASP))
    tip = np.array((0.001, -0.002, 0.003, 0.01, 0.02, -0.01))
    offset = np.array((0.002, 0.0, 0.005, -0.02, 0.0, 0.03))
    velocity = np.array((0.01, 0.0, 0.02, 0.0, 0.1, 0.0))
    wrench = np.array((1.0, 2.0, -9.0, 0.1, 0.0, 0.2))
    tare = np.array((0.5, 0.0, -1.0, 0.0, 0.05, 0.0))
    sheet = (0.009, 0.012, 0.004, 0.0002, 10, 50, 0.01, 0.02)

    def turned(vectors):
        return (vectors.reshape(2, 3) @ frame.rotation.T).ravel()

    def state(tip, velocity, wrench, offset, time):
        values = np.r_[tip, tip[:3], tip[2] - sheet[0], velocity, wrench, offset, time, sheet]
        return (values / SCALES).clip(-1, 1)

    given_tip = numbers(frame @ pose(tip))
    given_target = numbers(frame @ pose(tip + offset))
    given = state(given_tip, turned(velocity), turned(wrench + tare), given_target - given_tip, 0.3)
    memory = Memory.unpacked(torch.zeros(1, MEMORY_SIZE))._replace(
        looks_at_hover=row([9]),
        port=row(PORT),
        grasp=row(GRASP),
        is_frozen=row([1]),
        tare=row(turned(tare)),
        start_time=row([0.1]),
    )
    seen, _ = Sense()(row(given), memory.packed())
    assert seen[0].numpy() == pytest.approx(state(tip, velocity, wrench, offset, 0.2), abs=1e-4)

    asked = np.linspace(-0.4, 0.4, 18)
    action = Act(0.1)(row(given), memory.packed(), row(asked), row([1]))[0][0].numpy()
    step = 0.1 * np.repeat((0.1, 0.5), 3)
    moved = numbers(frame.inverse() @ pose(given_target + step * action[:6]))
    assert moved == pytest.approx(tip + offset + step * asked[:6], abs=1e-5)
    assert action[6:12] == pytest.approx(asked[6:12])
    assert action[12:] == pytest.approx(asked[12:] - tare / np.repeat((10, 1), 3), abs=1e-5)


@needs_opengl
def test_an_interrupted_training_ends_as_an_unbroken_one_with_more_workers(tmp_path):
    broken = train_locator(TINY, tmp_path / "broken")
    first = next(broken)
    broken.close()
    assert [first] == list(train_locator(TINY, tmp_path / "broken"))[:-2]
    list(train_locator(TINY.model_copy(update={"workers": 3}), tmp_path / "whole"))
    resumed, whole = (Checkpoint.read(tmp_path / name).weights for name in ("broken", "whole"))
    assert all(torch.equal(resumed[name], whole[name]) for name in whole)

    stored = (tmp_path / "whole" / LOCATOR_CHECKPOINT).read_bytes()
    for change, cause in ({"seed": 1}, "seed 0"), ({"suite": "frontier"}, "another suite"):
        with pytest.raises(InputError, match=f"begun with {cause}"):
            next(train_locator(TINY.model_copy(update=change), tmp_path / "whole"))
    assert (tmp_path / "whole" / LOCATOR_CHECKPOINT).read_bytes() == stored


def test_a_corrupt_checkpoint_is_named_and_kept(tmp_path):
    (tmp_path / LOCATOR_CHECKPOINT).write_text("mine")
    with pytest.raises(InputError, match=r"cannot read .* as a locator"):
        next(train_locator(TINY, tmp_path))
    assert (tmp_path / LOCATOR_CHECKPOINT).read_text() == "mine"


@needs_opengl
def test_a_short_training_finds_the_named_port(trained):
    last = trained[1][-1]
    assert last.wrong_ports < 0.05
    assert last.lateral_median_mm < 1.5
    assert last.tilt_median_deg < 1.5


@needs_opengl
def test_the_joined_policy_inserts_alike_in_a_run_and_in_the_environment(trained, tmp_path):
    policy = tmp_path / "policy.onnx"
    onnx.save(join(trained[0], share_folder() / "assets/policies/learned.onnx"), policy)
    assert policy.stat().st_size < 3.5e6
    changes = ONE_CONNECTOR | {"time_limit": 12}
    run = evaluate(str(policy), suite="vision", set=changes, trials=4, out=tmp_path / "run")
    assert run.summary["inserted"] >= 2
    assert run.trials[0] == score_in_environment(policy, 0, suite="vision", set=changes)


@needs_opengl
@pytest.mark.parametrize(("recurrent", "repeat"), [(False, 3), (True, 5)])
def test_any_touch_policy_begins_afresh_when_it_takes_over(trained, tmp_path, recurrent, repeat):
    touch = linear_network(
        tmp_path / "touch.onnx",
        actions=18,
        name="state" if recurrent else "x",
        recurrent=recurrent,
        keywords={"action_repeat": repeat, "feel_seating": True},
    )
    onnx.save(join(trained[0], touch), tmp_path / "policy.onnx")
    policy = OnnxPolicy(tmp_path / "policy.onnx")
    assert policy.keywords == {"action_repeat": repeat, "cameras": ["left", "center", "right"]}

    env = RackInsertV1(suite="vision", set=ONE_CONNECTOR, **policy.keywords)
    observation, info = env.reset(seed=0)
    while (action := policy(observation))[6] == 1:  # the servo's stiffness
        observation, _, _, _, info = env.step(action)
        assert "score" not in info
    assert 0.15 * info["privileged"][:3] == pytest.approx((0, 0, -HOVER), abs=0.005)
    expected = np.zeros(len(STATE_NAMES))
    expected[[2, 8, 9]] = -HOVER / 0.15, -1, -1
    expected[DATA_SHEET] = observation["state"][DATA_SHEET]
    assert action[:12] == pytest.approx(OnnxPolicy(touch)(expected)[:12], abs=0.08)


@needs_opengl
def test_what_cannot_be_joined_is_refused(trained, tmp_path):
    fixed = linear_network(tmp_path / "fixed.onnx", actions=6)
    with pytest.raises(InputError, match="cannot follow a locator"):
        join(trained[0], fixed)
    with pytest.raises(InputError, match="train a locator"):
        join(tmp_path, fixed)


@pytest.mark.parametrize(
    ("key", "span"), [("errors.socket_position", [0.01, 0.03]), ("cameras.period", [0.1, 0.2])]
)
def test_a_range_that_the_locator_would_not_follow_is_refused(key, span):
    with pytest.raises(InputError, match=f"{key}: cannot differ from seed to seed"):
        LocatorOptions(set={key: span}).load()


@needs_opengl
def test_a_scene_has_its_own_value_of_a_range():
    def mounts(error):
        changes = {"cameras.position_error": error, "cameras.size": 32}
        return render_scene(*LocatorOptions(set=changes).load(), seed=1).mounts

    assert 0 < np.abs(mounts([0, 0.003]) - mounts(0)).max() < 0.006
