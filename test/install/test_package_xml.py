import re
from xml.etree import ElementTree

from support.processes import CHECKOUT

INTERFACES = r"\b([a-z][a-z0-9_]*_(?:msgs|srvs|interfaces))[./](?:msg|srv|action)\b"


def test_every_message_package_that_the_code_names_is_a_dependency():
    files = [*CHECKOUT.glob("rackinsert_ros/**/*.py"), *CHECKOUT.glob("launch/*.py")]
    used = {name for file in files for name in re.findall(INTERFACES, file.read_text())}
    declared = {each.text for each in ElementTree.parse(CHECKOUT / "package.xml").getroot()}
    assert "trajectory_msgs" in used
    # AIC's own packages are taken from the user's checkout.
    assert {name for name in used - declared if not name.startswith("aic_")} == set()
