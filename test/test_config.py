"""Settings files as people type them. Suites stand in for every kind, which share one reader."""

import pytest

from rackinsert_ros import config
from rackinsert_ros.errors import InputError
from rackinsert_ros.runs.settings import MAX_TRIALS, RunOptions
from rackinsert_ros.scoring.profile import load_profile
from rackinsert_ros.world.suite import load_suite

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
        ("connectors: sc", "connectors: expected a list"),
        ("layout: 0.05", "layout: expected keys of its own"),
        ("extends: random\nlayout:\n", "layout: has no value"),
        ("time_limit: 1,5", "time_limit: .*not '1,5'"),
        ("time_limit: .nan", "time_limit: .*finite"),
        ("time_limit: true", "time_limit: expected a number"),
        ("noise: {force: false}", "noise.force: expected a number"),
        ("friction: [0.2, true]", "friction: expected a number"),
        ("time_limit: -1", "time_limit: .*greater than 0"),
        ("time_limit: 1e9", "at most 1000000 ticks"),
        ("friction: [0.6, 0.2]", r"\[low, high\]"),
        ("time_limit: 5\ntime_limit: 6", r"suite.yaml:2: .*duplicate key"),
        ("layout:\n\tcard_slide: 0", r"suite.yaml:2: .*\\t"),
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
    ],
    ids=["size", "depth", "unclosed", "cycle", "aliases"],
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
