import copy
import pickle

import numpy as np
import pytest
from support.display import needs_opengl
from support.networks import linear_network, probing_network, score_in_environment
from support.processes import rackinsert

from rackinsert_ros import evaluate
from rackinsert_ros.control.host import load_controller
from rackinsert_ros.control.learned import CAMERA_POLICY, POLICY
from rackinsert_ros.errors import InputError
from rackinsert_ros.gym import STATE_NAMES, OnnxPolicy, as_controller

BRIEF = {"time_limit": 0.6}
STATE = np.zeros(len(STATE_NAMES), np.float32)


def test_a_file_has_the_same_trials_under_evaluate_as_in_the_environment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keywords = {"action_repeat": 2}
    path = linear_network("my: policy.ONNX", 18, name="state", recurrent=True, keywords=keywords)
    flags = {"suite": "contact", "set": BRIEF, "trials": 2, "params": {"action_repeat": 3}}
    run = evaluate(path, out="run", **flags)
    assert run.settings.controller == str(tmp_path / path)
    for seed, trial in enumerate(run.trials):
        expected = score_in_environment(path, seed, set=BRIEF, action_repeat=3)
        assert trial == expected | {"index": seed}
    assert run.trials[0]["path_length"] > 0.01
    assert run.results["versions"]["controller"] != "unknown"


def test_the_keywords_follow_from_the_file(tmp_path):
    policy = OnnxPolicy(linear_network(tmp_path / "a.onnx", keywords={"start": "near"}))
    assert policy.keywords == {"cameras": [], "impedance": "fixed", "start": "near"}


@pytest.mark.parametrize(
    ("size", "stored", "given", "arm"),
    [(7, {"action": "joint"}, {}, "panda"), (6, None, {"action": "cartesian"}, "ur5e")],
)
def test_a_file_may_drive_the_servos(tmp_path, size, stored, given, arm):
    path = linear_network(tmp_path / "a.onnx", size, keywords=stored)
    changes = {"time_limit": 0.1, "arm": arm}
    run = evaluate(path, params=given, suite="contact", set=changes, out=tmp_path / "run")
    assert run.trials == [score_in_environment(path, 0, set=changes, **given)]


def test_a_lone_input_may_be_an_image(tmp_path):
    policy = OnnxPolicy(linear_network(tmp_path / "a.onnx", states=4, name="depth_left"))
    assert policy.keywords["cameras"] == ["left"]
    assert policy({"state": STATE, "depth_left": np.zeros((1, 4))})[2] == pytest.approx(0.3)


def test_inputs_may_have_the_names_that_torch_gives_a_dicts_entries(tmp_path):
    inputs = {"observation_state": [1, 37], "observation_image_left": [1, 3, 4, 5]}
    policy = OnnxPolicy(probing_network(tmp_path / "a.onnx", inputs))
    assert policy.keywords["cameras"] == ["left"]
    action = policy({"state": STATE, "image_left": np.full((4, 5, 3), 50, np.uint8)})
    assert action == pytest.approx([0.05] * 6)


def test_a_copy_keeps_the_memory_and_reset_clears_it(tmp_path):
    policy = OnnxPolicy(linear_network(tmp_path / "a.onnx", name="state", recurrent=True))
    assert [policy(STATE)[2] for _ in range(2)] == pytest.approx([0.3, 0.31])
    for each in (copy.deepcopy(policy), pickle.loads(pickle.dumps(policy)), policy):
        assert each(STATE)[2] == pytest.approx(0.32)
    policy.reset()
    assert policy(STATE)[2] == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("network", "message"),
    [
        ({"states": 12}, r"obs has the shape \[any, 12\], and would be given state as \[1, 37\]"),
        ({"actions": 7}, "out has 7 numbers, where RackInsert-v1 has 18 or 6"),
        ({"recurrent": True}, "has the input 'obs'; name each input after its key"),
        ({"keywords": "repeat: 2"}, "give a JSON object"),
        ({"keywords": {"action_repeats": 2}}, "action_repeat"),
    ],
)
def test_a_network_that_is_no_policy_is_refused_before_any_trial(tmp_path, network, message):
    with pytest.raises(InputError, match=message):
        load_controller(str(linear_network(tmp_path / "a.onnx", **network)), {})


@pytest.mark.parametrize("element", ["FLOAT", "UINT8", "FLOAT16"])
@pytest.mark.parametrize(
    ("shape", "level"),
    [
        ([1, 4, 5, 3], 200),
        (["batch", "height", "width", 3], 200),
        ([1, 3, 4, 5], 100),
        ([3, 4, 5], 100),
        (["batch", 3, "height", "width"], 100),
        (["batch", "colours", 4, 5], 100),
    ],
)
def test_an_image_comes_with_its_colours_where_the_file_has_them(tmp_path, shape, level, element):
    image = np.zeros((4, 5, 3), np.uint8)
    image[0, 0, 1] = 200  # second in memory with colour last
    image[0, 1, 0] = 100  # and with colour first
    policy = OnnxPolicy(probing_network(tmp_path / "a.onnx", {"image_left": shape}, element))
    assert policy({"state": STATE, "image_left": image}) == pytest.approx([level / 1000] * 6)


@pytest.mark.parametrize("shape", [[1, 4, 5], [1, 1, 4, 5], [1, 4, 5, 1], ["n", "h", "w", 1]])
def test_a_depth_image_may_have_its_one_channel_first_or_last(tmp_path, shape):
    depth = np.zeros((4, 5), np.float32)
    depth[0, 1] = 0.5
    policy = OnnxPolicy(probing_network(tmp_path / "a.onnx", {"depth_left": shape}))
    assert policy({"state": STATE, "depth_left": depth}) == pytest.approx([0.5 / 1000] * 6)


LEFT = {"image_left": [1, 3, 48, 64]}
OPEN = {"image_left": [1, 3, "height", "width"]}


@pytest.mark.parametrize(
    ("network", "flags", "message"),
    [
        ({"inputs": LEFT}, {"suite": "contact", "set": {}}, "image_left, .* such as vision"),
        ({"inputs": LEFT}, {"set": {"cameras.size": [48, 64]}}, r"\[1, 3, 64, 48\].*cameras.size"),
        ({"inputs": LEFT}, {"params": {"cameras": ["right"]}}, "lacks its input image_left"),
        ({"inputs": LEFT}, {"params": {"impedance": "variable"}}, "give impedance=fixed"),
        ({"inputs": LEFT}, {"params": {"near_distance": 0.02}}, "give start=near too"),
        ({"inputs": LEFT}, {"params": {"observation": "si"}}, "only the scaled state"),
        ({"inputs": {"image_centre": [1, 3, 48, 64]}}, {}, "did you mean 'center'"),
        ({"inputs": {"image_left": [1, 1, 48, 64]}}, {}, r"image_left has the shape \[1, 1, "),
        ({"inputs": {"depth_left": [1, 48, 64]}}, {}, "cameras.depth=true"),
        ({"inputs": {"input": [1, 3, 48, 64]}}, {}, "name it after the camera"),
        ({"inputs": {"state": [8, 37]}}, {}, r"state has the shape \[8, 37\]"),
        ({"inputs": {"state": [1, 37]}, "element": "UINT8"}, {}, "export it as float32"),
        ({"inputs": OPEN, "fixed_count": 3 * 32 * 32}, {}, r"fails on .* \[48, 64, 3\]"),
        ({"inputs": LEFT, "action": (1, 4, 6)}, {}, "24 numbers.* one action at a time"),
    ],
)
@needs_opengl
def test_a_network_that_does_not_fit_the_run_is_refused_before_any_trial(
    tmp_path, network, flags, message
):
    path = probing_network(tmp_path / "a.onnx", **network)
    flags = {"suite": "vision", "set": {"cameras.size": [64, 48]}} | flags
    with pytest.raises(InputError, match=message) as refusal:
        evaluate(str(path), out=tmp_path / "run", **flags)
    assert "\n" not in str(refusal.value)
    assert not (tmp_path / "run").exists()


def test_as_controller_keeps_a_files_keywords_and_checks_it(tmp_path):
    path = linear_network(tmp_path / "a.onnx", keywords={"action_repeat": 3})
    controller = as_controller(OnnxPolicy(path), suite="contact", set=BRIEF)
    run = evaluate(controller, out=tmp_path / "run")
    assert run.trials == [score_in_environment(path, 0, set=BRIEF)]
    seeing = OnnxPolicy(probing_network(tmp_path / "b.onnx", LEFT))
    with pytest.raises(InputError, match=r"cameras\.size"):
        evaluate(as_controller(seeing, suite="vision"), out=tmp_path / "other")


@pytest.mark.parametrize("content", [None, b"", b"version https://git-lfs.github.com/spec/v1\n"])
def test_a_missing_or_corrupt_file_is_named(tmp_path, capfd, content):
    path = tmp_path / "a.onnx"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=r"(there is no file|cannot read) .*a\.onnx"):
        load_controller(str(path), {})
    assert capfd.readouterr().err == ""


def test_the_shipped_policy_is_small_and_inserts_without_torch_or_gymnasium(tmp_path):
    assert POLICY.stat().st_size < 3e6
    for name in ("torch", "gymnasium"):
        (tmp_path / f"{name}.py").write_text("raise ImportError('it is not installed')")
    flags = ["--suite", "contact", "--controller", "learned", "--seed", "4", "--record", "none"]
    done = rackinsert("run", *flags, "--out", tmp_path / "run", env={"PYTHONPATH": tmp_path})
    assert "inserted 1 of 1" in done.stdout, done.stderr


@needs_opengl
def test_the_shipped_policy_finds_the_port_by_camera(tmp_path):
    assert POLICY.stat().st_size + CAMERA_POLICY.stat().st_size < 5e6
    run = evaluate("learned", suite="vision", seed=4, record="none", out=tmp_path / "run")
    assert run.summary["inserted"] == 1


@needs_opengl
def test_the_shipped_policy_says_when_it_cannot_see(tmp_path):
    flags = ["--suite", "vision", "--set", "cameras.size=64", "time_limit=0.1", "--record", "none"]
    done = rackinsert("run", "--controller", "learned", *flags, "--out", tmp_path / "run")
    assert "learned goes by touch alone" in done.stderr
