"""The docs' links lead somewhere, their Python runs, their commands parse, and their YAML loads.

A new example is tested by being there. If it speaks of a file or a name of the reader's own, add
that to the fixtures below. If it needs what the tests do not install, add that to `LEFT_OUT`.
"""

import functools
import pkgutil
import re
import shutil
from importlib.util import find_spec

import numpy as np
import pytest
from support.doc_examples import PAGES, blocks, command_lines, run_python
from support.processes import CHECKOUT

import rackinsert_ros
from rackinsert_ros import Observation, Pose
from rackinsert_ros.cli.main import main
from rackinsert_ros.cli.options import run_options
from rackinsert_ros.config import read_yaml, validate
from rackinsert_ros.control.compliant import Compliant
from rackinsert_ros.errors import InputError
from rackinsert_ros.replay.messages import BASE_LINK, NOMINAL_TIP, TOOL
from rackinsert_ros.robot import load_robot_config
from rackinsert_ros.ros.launching.arguments import Arguments
from rackinsert_ros.runs.settings import RunOptions
from rackinsert_ros.scoring.profile import load_profile
from rackinsert_ros.world.parts.arm_file import Arm
from rackinsert_ros.world.parts.connector import Connector
from rackinsert_ros.world.parts.cord_file import CordFile
from rackinsert_ros.world.parts.panel_layout import PanelLayout
from rackinsert_ros.world.parts.part_files import read_part
from rackinsert_ros.world.suite import load_suite

# The statements that need one of these are not run here. The rest of their blocks is.
LEFT_OUT = {
    *("rclpy", "sensor_msgs", "std_msgs"),  # test/ros runs that node, beside the others
    *("stable_baselines3", "rackinsert_ros.gym.stable_baselines"),  # see `make check-learning`
    "pandas",
}
NEEDS = {"click.md": ["pclick"]}  # modules that some Pythons lack, and without which a page skips
ENTRY_POINT_GROUPS = {"rackinsert_ros.devices"}  # which look like modules
OTHER_PAGES = [CHECKOUT / "CHANGELOG.md", CHECKOUT / "CONTRIBUTING.md"]
MOST_TRIALS = {"evaluate": 4, "sweep": 1}  # that a call in an example runs, whatever it asks for


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", [*PAGES, *OTHER_PAGES], ids=lambda page: page.name)
def test_links(page):
    broken = []
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{name}#{anchor}")
    assert not broken


def test_the_readme_leads_to_every_page():
    assert {page.name for page in PAGES[1:]} == set(
        re.findall(r"\(docs/([\w-]+\.md)", prose(PAGES[0]))
    )


def test_the_reference_describes_every_flag_and_key():
    rows = re.findall(r"^\| `.*$", (CHECKOUT / "docs/reference.md").read_text(), re.MULTILINE)
    assert rows
    assert [row for row in rows if row.endswith("|  |")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_dotted_names(page):
    missing = []
    for name in re.findall(r"`((?:rackinsert_ros|armv8_tools)(?:\.\w+)+)", prose(page)):
        try:
            pkgutil.resolve_name(name)
        except (ImportError, AttributeError):
            missing.append(name)
    assert set(missing) <= ENTRY_POINT_GROUPS


@pytest.fixture
def readers_files(tmp_path, monkeypatch):
    """The working folder has the checkout's examples, and the files that the docs call yours."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(CHECKOUT / "examples", "examples")
    shutil.copytree("examples/cell", ".", dirs_exist_ok=True)
    shutil.copy("examples/parts/hdmi.yaml", "hdmi.yaml")
    shutil.copy(CHECKOUT / "assets/arms/ur5e.yaml", "iiwa.yaml")
    shutil.copytree(CHECKOUT / "assets/arms", "assets/arms")
    shutil.copy(CHECKOUT / "examples/effects/gusts.py", "gusts.py")
    (tmp_path / "robot.yaml").write_text(
        "arm:\n"
        "  sensor: [{name: elbow_joint, range: [-3, 3]}]\n"
        "  actuator: [{name: elbow_joint_motor, pos_range: [-3, 3], vel_range: [-1, 1]}]\n"
    )


@pytest.fixture(scope="module")
def demonstrations(tmp_path_factory):
    """A folder with what the docs' shell blocks make, and their Python then reads."""
    folder = tmp_path_factory.mktemp("demonstrations")
    run = str(folder / "runs/demonstrations")
    assert main(["run", "--suite", "contact", "--controller", "tactile", "--out", run]) == 0
    assert main(["export", run, "--format", "lerobot", "--out", str(folder / "data")]) == 0
    return folder


@pytest.fixture
def readers_names():
    """The names that examples use, and leave to the reader to set."""
    names = {
        "__name__": "example",
        "Mine": Compliant,
        "policy": lambda observation: np.zeros(18),
        "target": Pose(),
        "observation": Observation(0.0, np.zeros(6), np.zeros(6), np.zeros(6), Pose()),
    }
    yield names
    if "envs" in names:
        names["envs"].close()


@pytest.fixture
def brief(monkeypatch):
    """Examples run few trials, open no window, and wait for no client."""

    def with_few_trials(function, most, *arguments, **keywords):
        trials = min(keywords.get("trials", most), most)
        return function(*arguments, **keywords | {"trials": trials})

    for name, most in MOST_TRIALS.items():
        shortened = functools.partial(with_few_trials, getattr(rackinsert_ros, name), most)
        monkeypatch.setattr(rackinsert_ros, name, shortened)
    monkeypatch.setenv("MPLBACKEND", "agg")
    if find_spec("pclick"):
        monkeypatch.setattr("rackinsert_ros.click.ClickServer.serve", lambda self: self.on_reset())


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks("python", [page])], ids=lambda page: page.name
)
@pytest.mark.usefixtures("readers_files", "brief")
def test_python_runs(page, readers_names, demonstrations):
    for module in NEEDS.get(page.name, ()):
        pytest.importorskip(module)
    shutil.copytree(demonstrations, ".", dirs_exist_ok=True)
    run_python(page, readers_names, LEFT_OUT)


def test_a_broken_example_fails_at_its_line_and_what_is_left_out_does_not(tmp_path):
    page = tmp_path / "page.md"
    first = "from absent.part import make\nmade = make()\nmade.go()\nkept = 1\n"
    page.write_text(f"```python\n{first}```\nText\n```python\nkept.go()\n```\n")
    with pytest.raises(AttributeError, match="'int'") as failure:
        run_python(page, {}, left_out={"absent"})
    assert failure.tb.tb_next.tb_next.tb_lineno == 9


@pytest.mark.parametrize("words", command_lines("rackinsert"), ids=" ".join)
@pytest.mark.usefixtures("readers_files")
def test_a_command_parses(words, monkeypatch, capsys):
    def check_only(arguments):
        if words[0] in ("run", "sweep"):
            options = run_options(arguments)
            if not options.scene:  # which is the reader's own
                load_suite(options.suite, changes=options.set)
        if words[0] == "launch":
            Arguments.parse(arguments.words)
        return 0

    monkeypatch.setattr(f"rackinsert_ros.cli.{words[0]}.run", check_only)
    code = main(["0" if word == "SEED" else word for word in words])
    assert code == 0, capsys.readouterr().err


@pytest.mark.parametrize(
    "words", command_lines("ros2 launch rackinsert_ros benchmark.launch.py"), ids=" ".join
)
def test_launch_arguments_parse(words):
    assert len(Arguments.parse(words).words()) >= len(words)


def load_click_config(path):
    pytest.importorskip("pclick")
    from rackinsert_ros.click import config

    return config.load_click_config(path, path)


def load_ros_parameters(path):
    return validate(RunOptions, read_yaml(path).get("/**", {}).get("ros__parameters"))


def load_compliance_parameters(path):
    """A real cell's setup of that controller must have the links that ours has."""
    given = read_yaml(path).get("cartesian_compliance_controller", {}).get("ros__parameters", {})
    links = [given.get(f"{name}_link") for name in ("robot_base", "end_effector", "ft_sensor_ref")]
    if links != [BASE_LINK, NOMINAL_TIP, TOOL]:
        raise InputError(f"its links are {links}")


def load_workflow(path):
    """Of GitHub Actions, with a step that gates."""
    jobs = read_yaml(path, untyped=True).get("jobs", {})
    steps = [step.get("run", "") for job in jobs.values() for step in job["steps"]]
    if not any(step.startswith("rackinsert check ") for step in steps):
        raise InputError("no step runs rackinsert check")


KINDS_OF_FILE = {
    "workflow": load_workflow,
    "suite": load_suite,
    "profile": load_profile,
    "connector": functools.partial(read_part, Connector),
    "panel": functools.partial(read_part, PanelLayout),
    "arm": functools.partial(read_part, Arm),
    "gripper": lambda path: load_suite("contact", changes={"gripper": str(path)}),
    "cord": functools.partial(read_part, CordFile),
    "robot config": load_robot_config,
    "ROS parameters": load_ros_parameters,
    "compliance parameters": load_compliance_parameters,
    "Click config": load_click_config,
}


@pytest.mark.parametrize("block", blocks("yaml"), ids=str)
@pytest.mark.usefixtures("readers_files")
def test_yaml_loads(block, tmp_path):
    """As any one kind of file. Each refuses a key that it does not know."""
    path = tmp_path / "example.yaml"
    path.write_text(block.text, encoding="utf-8")
    refusals = []
    for kind, load in KINDS_OF_FILE.items():
        try:
            load(path)
        except InputError as error:
            refusals.append(f"{kind}: {error}")
        else:
            return
    pytest.fail("\n".join(refusals))
