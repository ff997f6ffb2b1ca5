"""Users' scenes, made by changing the gantry example."""

from support.processes import CHECKOUT

from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.world.suite import load_suite

GANTRY = CHECKOUT / "examples/gantry"
STRAIGHT = f"{CHECKOUT}/examples/python/straight.py:Straight"
TIP = '<site name="peg_tip" pos="0 0 -0.06" quat="0 1 0 0"/>'
PEG = '<geom size="0.005 0.005 0.03" pos="0 0 -0.03" rgba="0.1 0.3 0.78 1"/>'


def gantry(folder, *changes, encoding="utf-8", **keys):
    """Its setup. `changes` are an old text and its new one, in turn, and `keys` are the suite's."""
    text = (GANTRY / "scene.xml").read_text()
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    (scene := folder / "my scène.xml").write_bytes(text.encode(encoding))
    return TrialSetup(suite=load_suite(GANTRY / "suite.yaml", scene, keys))


def welded(folder, plug, *changes, **keys):
    """As `gantry`, with the MJCF `plug` in a free body that is welded in place of the peg."""
    mass = '<inertial pos="0 0 0" mass="0.05" diaginertia="1e-5 1e-5 1e-5"/>'
    body = f'<body name="plug" pos="0 0 0.2"><freejoint/>{plug}</body>'
    weld = (
        '<equality><weld body1="peg" body2="plug" solref="0.004 1" solimp="0.99 0.999"/></equality>'
    )
    moved = TIP, "", PEG, mass, "</worldbody>", f"{body}</worldbody>{weld}"
    return gantry(folder, *moved, *changes, layout={"start_joints": 0}, **keys)
