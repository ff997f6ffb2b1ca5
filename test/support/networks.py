"""Small ONNX files, written with the `onnx` library."""

import json

import gymnasium
import numpy as np
import pytest

from rackinsert_ros.gym import STATE_NAMES, OnnxPolicy


def linear_network(path, actions=6, states=None, name="obs", recurrent=False, keywords=None):
    """It moves in, and reacts to every number of the state. If `recurrent`, it speeds up."""
    onnx = pytest.importorskip("onnx")
    make = onnx.helper
    states = states or len(STATE_NAMES)

    def port(name, size):
        return make.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", size])

    constants = {
        "weights": np.random.default_rng(0).normal(0, 0.02, (states, actions)),
        "bias": 0.3 * np.eye(actions)[2:3],
        "growth": 0.01 * np.eye(actions)[2:3],
    }
    inputs, outputs = [port(name, states)], [port("out", actions)]
    nodes = [make.make_node("Gemm", [name, "weights", "bias"], ["linear" if recurrent else "out"])]
    if recurrent:
        inputs.append(port("memory", actions))
        outputs.append(port("next_memory", actions))
        nodes.append(make.make_node("Add", ["linear", "memory"], ["out"]))
        nodes.append(make.make_node("Add", ["memory", "growth"], ["next_memory"]))
    tensors = [onnx.numpy_helper.from_array(np.float32(x), key) for key, x in constants.items()]
    graph = make.make_graph(nodes, "policy", inputs, outputs, tensors)
    model = make.make_model(graph, opset_imports=[make.make_opsetid("", 17)], ir_version=8)
    if keywords:
        text = keywords if isinstance(keywords, str) else json.dumps(keywords)
        make.set_model_props(model, {"rackinsert": text})
    onnx.save(model, path)
    return path


def probing_network(path, inputs, element="FLOAT", fixed_count=None, action=(1, 6)):
    """Each number of its action is the last input's second value in memory, over 1000.

    `inputs` are shapes by name. With `fixed_count`, that input must have so many values.
    """
    onnx = pytest.importorskip("onnx")
    make = onnx.helper
    ports = [
        make.make_tensor_value_info(name, getattr(onnx.TensorProto, element), shape)
        for name, shape in inputs.items()
    ]
    constants = {
        "flat": np.array([fixed_count or -1]),
        "second": np.array([1]),
        "scale": np.full(action, 0.001, np.float32),
    }
    nodes = [
        make.make_node("Cast", [ports[-1].name], ["numbers"], to=onnx.TensorProto.FLOAT),
        make.make_node("Reshape", ["numbers", "flat"], ["row"]),
        make.make_node("Gather", ["row", "second"], ["value"]),
        make.make_node("Mul", ["value", "scale"], ["action"]),
    ]
    output = make.make_tensor_value_info("action", onnx.TensorProto.FLOAT, action)
    tensors = [onnx.numpy_helper.from_array(value, key) for key, value in constants.items()]
    graph = make.make_graph(nodes, "policy", ports, [output], tensors)
    onnx.save(make.make_model(graph, opset_imports=[make.make_opsetid("", 17)], ir_version=8), path)
    return path


def score_in_environment(path, seed, **keywords):
    """The entry of `results.json` that the file's policy gets in `RackInsert-v1`."""
    policy = OnnxPolicy(path)
    with gymnasium.make("RackInsert-v1", **policy.keywords_with(keywords)) as env:
        observation, info = env.reset(seed=seed)
        while "score" not in info:
            observation, _, _, _, info = env.step(policy(observation))
    return info["score"]
