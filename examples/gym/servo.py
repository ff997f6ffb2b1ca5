"""A policy that reads SI units and drives the position servos. It trusts the socket's estimate.

python examples/gym/servo.py
"""

import gymnasium
import numpy as np

KEYWORDS = {"suite": "random", "action": "cartesian", "observation": "si"}
GAINS = np.repeat((40.0, 8.0), 3)  # of position, and of rotation
HOVER = 0.01  # m above the mouth
GAP = 0.0005  # m from the bottom, since a servo that is sent any deeper can break the plug


def policy(observation: dict[str, np.ndarray]) -> np.ndarray:
    error, depth = observation["tcp_offset"].copy(), observation["socket_depth"][0]
    if error[2] < -depth and np.hypot(*error[:2]) > 2e-4:  # outside, and not yet lined up
        error[2] += depth + HOVER
    else:
        error[2] += GAP
    return np.clip(-GAINS * error, -1, 1).astype(np.float32)


if __name__ == "__main__":
    with gymnasium.make("rackinsert_ros.gym:RackInsert-v1", **KEYWORDS) as env:
        for seed in range(3):
            observation, info = env.reset(seed=seed)
            while "score" not in info:
                observation, reward, terminated, truncated, info = env.step(policy(observation))
            print(f"seed {seed}: {info['score']['outcome']}, total {info['score']['total']:.2f}")
