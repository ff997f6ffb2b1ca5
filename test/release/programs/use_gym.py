"""`RackInsert-v0`, with each of its keywords."""

import runpy

import gymnasium
import numpy as np
from showing import digest, show, start

NAME = "rackinsert_ros.gym:RackInsert-v0"

if __name__ == "__main__":
    start()
    policy = runpy.run_path("examples/gym/servo.py")["policy"]
    with gymnasium.make(NAME) as env:
        observation, info = env.reset(seed=1)
        show("reset", [observation, info, env.unwrapped.task.socket_pose.to_dict()])
        show("spaces", [repr(env.action_space), repr(env.observation_space)])
        rewards = []
        while "score" not in info:
            observation, reward, terminated, truncated, info = env.step(policy(observation))
            rewards.append(reward)
        show("episode", [observation, rewards, terminated, truncated, info])
        show("a reset with no seed", env.reset())

    keywords = {"suite": "uncertain", "robot": "ur5e", "scoring": "rackinsert_c", "latency": 0.02}
    keywords |= {"reward": "sparse", "hardware": False, "unattended": False}
    for action in ("joint", "joint_position"):
        with gymnasium.make(NAME, action=action, **keywords) as env:
            env.reset(seed=2)
            show(action, [env.step(np.full(6, 0.5)) for _ in range(3)])

    scene = {"suite": "examples/gantry/suite.yaml", "scene": "examples/gantry/scene.xml"}
    with gymnasium.make(NAME, **scene) as env:
        show("gantry", [env.reset(seed=0), env.step(np.full(6, 0.5))])

    envs = gymnasium.make_vec(NAME, 2, vectorization_mode="async")
    envs.reset(seed=3)
    show("vector", envs.step(np.full((2, 6), 0.1)))
    envs.close()

    images = {"wrist_camera": True, "wrist_size": (32, 24), "render_size": (64, 48)}
    with gymnasium.make(NAME, render_mode="rgb_array", **images) as env:
        observation, _ = env.reset(seed=4)
        for key, image in (observation | {"render": env.render()}).items():
            show(f"with images: {key}", [image.shape, str(image.dtype), digest(image.tobytes())])
