"""The markers against MuJoCo's own poses, and against ROS's own decoder."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.bags import awkward_suite, markers_in, xyz, xyzw
from support.driving import MM, Driver

from rackinsert_ros import Command, Pose
from rackinsert_ros.engine.setup import TrialSetup
from rackinsert_ros.engine.trial import Trial
from rackinsert_ros.replay.marker_array import Marker
from rackinsert_ros.replay.markers import PATH_POINTS, SceneView
from rackinsert_ros.replay.shapes import MAX_TRIANGLES

SOLIDS = ("robot", "plug", "cell")


def view_of(trial, before=None):
    return SceneView(trial.simulation.scene, trial.info, before)


def picture(trial, result=None):
    return markers_in(view_of(trial).markers(trial.frame, result))


def points(marker):
    return np.array([xyz(point) for point in marker.points])


@pytest.fixture(scope="module")
def pressing():
    """The plug presses on the rim, with 20 N."""
    driver = Driver(errors={"socket_position": 0.002})
    return driver.move((0, 3 * MM, -MM), seconds=1.0).press((0, 0, 0.002), 20)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    trial = Trial(TrialSetup(suite=awkward_suite(tmp_path_factory.mktemp("scene"))), 0)
    for _ in range(10):
        trial.step(Command(joint_positions=np.full(6, 0.5)))
    return trial


@pytest.fixture(params=["cell", "awkward"])
def trial(request, pressing, awkward):
    return pressing.trial if request.param == "cell" else awkward


def test_each_visible_geom_is_drawn_once_and_where_mujoco_has_it(trial):
    model, data, view = trial.simulation.model, trial.simulation.data, view_of(trial)
    solids = [each for each in picture(trial).values() if each.ns in SOLIDS]
    in_markers = {shape.geom for shape in view.arm.other_shapes}
    in_urdf = {shape.geom for link in view.arm.links for _, shape in link.visuals}
    visible = np.flatnonzero((model.geom_group < 3) & (model.geom_rgba[:, 3] > 0))
    assert sorted([*in_markers, *in_urdf]) == visible.tolist()
    for marker, shape in zip(solids, view.arm.other_shapes, strict=True):
        geom, kind = data.geom(shape.geom), model.geom_type[shape.geom]
        size = model.geom_size[shape.geom]
        # A plane (0) is a slab below it, and a capsule (3) has a ball at each end.
        away = {(0, Marker.CUBE): 0.0005, (3, Marker.SPHERE): size[1]}.get((kind, marker.type), 0)
        assert np.linalg.norm(xyz(marker.pose.position) - geom.xpos) == pytest.approx(
            away, abs=1e-9
        )
        rotation = Rotation.from_quat(xyzw(marker.pose.orientation)).as_matrix()
        assert rotation.ravel() == pytest.approx(geom.xmat, abs=1e-9)
        if kind and marker.type == Marker.CUBE:
            assert xyz(marker.scale) == pytest.approx(2 * size)


def test_ros_decodes_the_same_markers_whatever_the_texts_length(trial):
    serialization = pytest.importorskip("rclpy.serialization")
    from visualization_msgs.msg import MarkerArray

    view = view_of(trial)
    for stage in ("S" * length for length in range(9)):
        data = view.markers(replace(trial.frame, stage=stage))
        theirs, ours = (
            serialization.deserialize_message(data, MarkerArray).markers,
            markers_in(data),
        )
        assert [(each.ns, each.id) for each in theirs] == list(ours)  # so none is there twice
        for a, b in zip(theirs, ours.values(), strict=True):
            assert (a.header.frame_id, a.text) == ("world", b.text)
            assert np.array_equal(xyz(a.pose.position), xyz(b.pose.position))
            assert np.array_equal(points(a), points(b))
        assert stage in theirs[-1].text


def test_the_target_is_the_true_mouth_and_the_estimate_is_what_the_controller_was_told(pressing):
    shown, info = picture(pressing.trial), pressing.trial.info
    target, estimate = (xyz(shown[name, 0].pose.position) for name in ("target", "estimate"))
    assert target == pytest.approx(pressing.socket.position)
    assert estimate == pytest.approx(info.task.socket_pose.position)
    assert np.linalg.norm(target - estimate) > 0.1 * MM
    assert [each.text for each in shown.values() if each.ns == "ports"] == list(info.other_ports)


def test_the_cable_runs_through_its_vertices(pressing):
    drawn = np.unique(points(picture(pressing.trial)["cable", 0]), axis=0)
    vertices = pressing.trial.simulation.data.flexvert_xpos
    assert len(drawn) == len(vertices)
    assert np.linalg.norm(drawn[:, np.newaxis] - vertices, axis=2).min(axis=0).max() < MM


def test_the_arrow_is_the_ports_push_on_the_plug(pressing):
    view = view_of(pressing.trial)
    arrow = markers_in(view.markers(pressing.trial.frame))["force", 0]
    newtons = np.diff(points(arrow), axis=0)[0] / (5 * MM)
    assert arrow.action == Marker.ADD
    assert np.linalg.norm(newtons) == pytest.approx(pressing.force, rel=0.05)
    assert newtons @ pressing.socket.rotation[:, 2] < -0.9 * pressing.force


def test_without_a_wrist_sensor_there_is_no_arrow(awkward):
    assert picture(awkward)["force", 0].action == Marker.DELETE


def test_the_status_has_the_stage_and_then_the_score(pressing):
    view, frame = view_of(pressing.trial), replace(pressing.trial.frame, stage="INSERT")
    during, after = (
        markers_in(view.markers(frame, result))["status", 0].text.splitlines()
        for result in (None, {"outcome": "missed", "total": 12.34})
    )
    assert during[0] == "trial 0: INSERT"
    assert after == [*during, "missed, score 12.3"]


def test_the_status_of_an_overloaded_insertion_looks_like_a_failures(pressing):
    def status(**result):
        data = view_of(pressing.trial).markers(pressing.trial.frame, result | {"total": 80})
        return markers_in(data)["status", 0]

    overloaded = status(outcome="inserted", overloaded=True)
    assert overloaded.text.endswith("inserted (overloaded), score 80.0")
    assert overloaded.color == status(outcome="missed").color != status(outcome="inserted").color


def test_a_long_path_keeps_its_ends_and_stays_small(awkward):
    view = view_of(awkward)
    for step in range(250):
        data = view.markers(replace(awkward.frame, tip=Pose((0.002 * step, 0, 0))))
    path = points(markers_in(data)["path", 0])[:, 0]
    assert (path[0], path[-1]) == (0, 0.498)
    assert len(path) <= PATH_POINTS
    assert np.diff(path).max() < 0.02


def test_a_fine_mesh_becomes_a_hull_of_the_same_size_that_faces_outwards(awkward):
    triangles = points(picture(awkward)["plug", 0]).reshape(-1, 3, 3)
    assert len(triangles) <= MAX_TRIANGLES
    extents = np.sort(np.ptp(triangles, axis=(0, 1)))
    assert extents == pytest.approx((0.008, 0.008, 0.1), rel=0.05)
    assert (np.linalg.det(triangles) > 0).all()


def test_any_one_message_clears_what_only_earlier_trials_had(pressing, awkward):
    first = view_of(pressing.trial)
    on_screen = set(markers_in(first.markers(pressing.trial.frame)))
    third = view_of(awkward, view_of(awkward, first))  # the viewer missed all of the second
    third.markers(awkward.frame)
    for key, marker in markers_in(third.markers(awkward.frame)).items():
        (on_screen.discard if marker.action == Marker.DELETE else on_screen.add)(key)
    wanted = {key for key, each in picture(awkward).items() if each.action == Marker.ADD}
    assert on_screen - {("cable", 0)} == wanted  # the trials of a run all have the same cables
