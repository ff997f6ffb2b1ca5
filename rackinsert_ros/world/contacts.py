"""How stiff the contacts between the plug and the fixtures are, in any scene.

With MuJoCo's default softness, a plug that misses the opening sinks through the rim.
"""

import mujoco
import numpy as np

from rackinsert_ros.pose import Array
from rackinsert_ros.world.scene_parts import FIXTURE, PLUG, Parts

SOLREF = (0.004, 1.0)
SOLIMP = (0.99, 0.999, 0.0002)


def stiffen_contacts(model: mujoco.MjModel, parts: Parts) -> None:
    """Make the plug's and the fixtures' contacts at least as stiff as ours."""
    is_rigid = np.isin(parts.roles, (PLUG, FIXTURE))
    _stiffen(model.geom_solref, model.geom_solimp, is_rigid[:-1])
    in_pair = is_rigid[model.pair_geom1] & is_rigid[model.pair_geom2]
    _stiffen(model.pair_solref, model.pair_solimp, in_pair)
    _stiffen(model.opt.o_solref[np.newaxis], model.opt.o_solimp[np.newaxis], np.array([True]))


def _stiffen(solref: Array, solimp: Array, chosen: np.ndarray) -> None:
    # A negative solref gives a stiffness, which a time constant of t makes about 1 / t^2.
    is_slow = (solref[:, 0] > SOLREF[0]) | (
        (solref[:, 0] <= 0) & (solref[:, 0] > -(SOLREF[0] ** -2))
    )
    solref[chosen & is_slow] = SOLREF
    solimp[chosen & (solimp[:, 0] < SOLIMP[0]), :3] = SOLIMP
