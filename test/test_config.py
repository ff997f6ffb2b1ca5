"""Settings files as people type them. Suites stand in for every kind, which share one reader."""

import pytest

from rackinsert_ros import config
from rackinsert_ros.errors import InputError
from rackinsert_ros.robot import load_robot_config
from rackinsert_ros.runs.settings import MAX_TRIALS, RunOptions
from rackinsert_ros.scoring.profile import load_profile
from rackinsert_ros.world.suite import Suite, load_suite

CLEAN = "extends: random\ntime_limit: 20.0\nerrors:\n  socket_position: 0.001\n"


def suite_from(folder, content, name="suite.yaml"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_suite(path)


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("0.001", "1e-3"),
        CLEAN.replace("0.001", "'0.001'"),
        CLEAN.replace("20.0", "20"),
        CLEAN.replace("\n", "  \n\n"),
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\t# seconds\n\t\n\t# more\n") + "\t",
        CLEAN.replace(": ", ":\t").replace("\n", "\t\r\n").encode("utf-16"),
        CLEAN.replace("socket_position: 0.001", "<<: [{socket_position: 0.001}]"),
        f"---\n# Prüfung, 試験\n{CLEAN}...\n",
    ],
)
def test_a_file_as_typed_equals_a_clean_one(tmp_path, typed):
    suite = suite_from(tmp_path, typed, "Prüfung 1.yml")
    assert suite == suite_from(tmp_path, CLEAN)
    assert (suite.time_limit, suite.errors.socket_position) == (20, 0.001)
    assert suite.layout.board_position == 0.05


def test_paths_are_relative_to_the_file_and_may_start_at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir("/")
    (tmp_path / "my suites").mkdir()
    for scene in ("../a scene.xml", "~/a scene.xml"):
        (tmp_path / "my suites" / "s.yaml").write_text(f"scene: {scene}")
        assert load_suite("~/my suites/s.yaml").scene == tmp_path / "a scene.xml"


def test_extending_changes_only_the_keys_that_are_given(tmp_path):
    (tmp_path / "p.yaml").write_text("extends: default\nforce_penalty: {peak: 40}")
    penalty = load_profile(tmp_path / "p.yaml").force_penalty
    assert (penalty.peak, penalty.sustained, penalty.points) == (40, 20, 12)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("time_limt: 5", "unknown key 'time_limt'; did you mean 'time_limit'"),
        ("noise: {forse: 1}", "unknown key 'noise.forse'; did you mean 'force'"),
        ("extends: randon", "did you mean 'random'"),
        ("ports: [sfp9]", "no port 'sfp9'"),
        ("connectors: [sc]", "ports: none takes sc"),
        ("connectors: sc", "ports: none takes sc"),
        ("connectors: 3", "connectors: expected a list"),
        ("layout: 0.05", "layout: expected keys of its own"),
        ("extends: random\nlayout:\n", "suite.yaml:2: 'layout' has no value"),
        ("extends: contact\ncable:\n", "suite.yaml:2: 'cable' has no value"),
        ("extends: contact\nlatency: 0.01", "latency: must be a multiple .* not 0.01 s"),
        ("extends: contact\nlatency: [0, 0.05]", "latency: must be a multiple .* not 0.05 s"),
        ("{<<: {timestep: 1}, time_limit: 1, time_limit: 2}", "'time_limit' is given twice"),
        ("time_limit: 1,5", "time_limit: .*not '1,5'"),
        ("time_limit: .nan", "time_limit: .*finite"),
        ("time_limit: true", "time_limit: expected a number"),
        ("noise: {force: false}", "noise.force: expected a number"),
        ("friction: [0.2, true]", "friction: expected a number"),
        ("time_limit: -1", "time_limit: .*greater than 0"),
        ("time_limit: 1e9", "at most 1000000 ticks"),
        ("friction: [0.6, 0.2]", r"\[low, high\]"),
        ("time_limit: 5\ntime_limit: 6", "suite.yaml:2: 'time_limit' is given twice"),
        ("layout:\n\tcard_slide: 0", "suite.yaml:2: .*indented with a tab"),
        ("time_limit: !!bool x", "suite.yaml:1: .*'x' is not a valid bool"),
        ('time_limit: !!float ""', "'' is not a valid float"),
        ("time_limit: 2026-13-01", "not a valid timestamp"),
        ("time_limit: 0x" + "f" * 5000, "not a valid int"),
        ("a: !!omap [{b: 1}, {b: 2}]", "not valid YAML: a tag"),
        ("%YAML 1.3\n---\ntime_limit: 1", "not valid YAML: .*version"),
        ("extends: [random]", "extends: name one file"),
        ("extends:", "'extends' has no value"),
        ("extends: gone.yaml", "suite.yaml: extends: .*No such file.*gone.yaml"),
        ("extends: suite.yaml", "forms a cycle"),
        ("# Prüfung".encode("cp1252"), "UTF-8"),
        ("time_limit:\N{NO-BREAK SPACE}5\nports: []", "no-break spaces"),
        ("extends: RANDOM", "did you mean 'random'"),
        ("", "sets nothing"),
        ("- a list", "key: value"),
        ("a: !!python/object/apply:os.getcwd []", "suite.yaml:1: "),
        ("extends: random\nscene: a.xml", "varies the built-in scene"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(tmp_path, content, message):
    with pytest.raises(InputError, match=message) as error:
        suite_from(tmp_path, content)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("#" * (config.MAX_BYTES + 1), "over the limit of 256 KiB"),
        ("a: " + "[" * 40 + "]" * 40, "more than 32 levels"),
        ("a: " + "[" * 5000, "more than 32 levels"),
        ("a: &a [*a]", "more than 32 levels"),
        (
            "a0: &a0 [1]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(20)),
            "over 100000 values",
        ),
        (
            "a0: &a0 {x: 1}\n"
            + "".join(f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n},' * 9}]}}\n" for n in range(20)),
            "over 100000 values",
        ),
        ("a: &a {<<: *a}", "over 100000 values"),
    ],
    ids=["size", "depth", "unclosed", "cycle", "aliases", "merges", "merge cycle"],
)
def test_limits(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        suite_from(tmp_path, content)


@pytest.mark.parametrize("trials", [0, -1, MAX_TRIALS + 1, "many", 1.5])
def test_the_trial_count_is_limited(trials):
    with pytest.raises(InputError, match="trials: "):
        config.validate(RunOptions, {"trials": trials})


def test_a_name_that_is_neither_shipped_nor_a_file(tmp_path):
    with pytest.raises(InputError, match="did you mean 'uncertain'"):
        load_suite("uncertian")
    with pytest.raises(InputError, match="cannot read"):
        load_suite(tmp_path)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def test_a_tab_inside_a_value_stays(tmp_path):
    write(tmp_path, {"p.yaml": 'a:\t"x\ty"\t# c\nb: x\ty\nc: |\n  x\ty\n  \tz\nd: "\\\t"'})
    expected = {"a": "x\ty", "b": "x\ty", "c": "x\ty\n\tz\n", "d": "\t"}
    assert config.read_yaml(tmp_path / "p.yaml") == expected


def test_only_a_written_null_turns_a_rule_off(tmp_path):
    write(tmp_path, {"p.yaml": "extends: default\nmeasure_jerk: no\nangle_tolerance_deg: null"})
    profile = load_profile(tmp_path / "p.yaml")
    assert (profile.measure_jerk, profile.angle_tolerance_deg) == (False, None)
    write(tmp_path, {"p.yaml": "extends: default\nangle_tolerance_deg:\n"})
    with pytest.raises(InputError, match=r"p\.yaml:2: 'angle_tolerance_deg' has no value"):
        load_profile(tmp_path / "p.yaml")


def test_extending_files_of_ones_own_keeps_each_path_beside_its_file(tmp_path):
    camera = "devices: {eye: {interface: {type: realsense, %s}}}"
    files = {
        "lab/base.yaml": "extends: nominal\nscene: cell.xml\nnoise: {force: 1, torque: 2}",
        "lab/middle.yaml": "extends: base.yaml\nnoise: {torque: 3}",
        "mine/suite.yaml": "extends: ../lab/middle.yaml\ntime_limit: 4\nscoring: s.yaml",
        "mine/other.yaml": "extends: suite.yaml\nscene: cell.xml",
        "lab/robot.yaml": camera % "recording_file: a.bag",
        "mine/robot.yaml": "extends: ../lab/robot.yaml\n" + camera % "log_file: b.txt",
    }
    write(tmp_path, files)
    suite = load_suite(tmp_path / "mine/suite.yaml")
    assert (suite.time_limit, suite.noise.force, suite.noise.torque) == (4, 1, 3)
    assert suite.scene == tmp_path / "lab/cell.xml"
    assert suite.scoring == str(tmp_path / "mine/s.yaml")
    assert load_suite(tmp_path / "mine/other.yaml").scene == tmp_path / "mine/cell.xml"
    interface = load_robot_config(tmp_path / "mine/robot.yaml").devices["eye"].interface
    assert interface["recording_file"] == str(tmp_path / "lab/a.bag")
    assert interface["log_file"] == str(tmp_path / "mine/b.txt")


def test_an_error_names_the_extended_file_that_has_it(tmp_path):
    write(tmp_path, {"a.yaml": "extends: b.yaml\nnoise: {force: 1}", "b.yaml": "noise: {joint: x}"})
    with pytest.raises(InputError, match=r"b\.yaml: noise\.joint: "):
        load_suite(tmp_path / "a.yaml")
    write(tmp_path, {"b.yaml": "extends: ./a.yaml"})
    with pytest.raises(InputError, match=r"cycle: .*a\.yaml extends .*b\.yaml extends .*a\.yaml;"):
        load_suite(tmp_path / "a.yaml")


def test_overrides_are_merged_at_every_depth_and_their_paths_are_as_typed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    suite = config.load_extended(Suite, "uncertain", "suites", {"noise": {"force": 1}})
    assert (suite.noise.force, suite.noise.torque) == (1, 0.02)
    suite = config.load_extended(Suite, "nominal", "suites", {"scene": "a.xml"})
    assert suite.scene == tmp_path / "a.xml"
    with pytest.raises(InputError, match=r"^unknown key 'noise\.forse'"):
        config.load_extended(Suite, "uncertain", "suites", {"noise": {"forse": 1}})
