"""Users' arms, made by changing the shipped UR5e."""

import re

from support.processes import CHECKOUT

from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.world.suite import load_suite

UR5E = (CHECKOUT / "assets/arms/ur5e.xml").read_text()
ACTUATORS = re.search("<actuator>.*</actuator>", UR5E, re.DOTALL)[0]
JOINTS = re.findall('joint="(.*?)"', ACTUATORS)
HOME = [3.4, -1.4, -1.8, -0.8, 1.55, 3.3]


def own_arm(folder, *changes, suite=None, **keys):
    """The setup of a rack with that arm.

    `changes` to its model are an old text and its new one, in turn. `keys` are those of its file,
    where None leaves one out, and `suite` has changes to the suite.
    """
    text = UR5E
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    (folder / "model.xml").write_text(text)
    usual = {"flange": "attachment_site", "home": HOME, "panel_offset": [0, 0, 0]}
    lines = [f"{key}: {value}" for key, value in (usual | keys).items() if value is not None]
    (folder / "mine.yaml").write_text("\n".join(["model: model.xml", *lines]))
    (folder / "suite.yaml").write_text("cell: rack\narm: mine.yaml\nconnectors: [usb_a]\n")
    return TrialSetup(suite=load_suite(folder / "suite.yaml", changes=suite))
