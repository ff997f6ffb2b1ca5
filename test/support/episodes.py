"""Whole episodes of the Gymnasium environment."""


def episode(env, policy, seed=0):
    """The return of each `step`."""
    steps = [env.step(policy(env.reset(seed=seed)[0]))]
    while not any(steps[-1][2:4]):
        steps.append(env.step(policy(steps[-1][0])))
    return steps
