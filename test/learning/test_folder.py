"""What `rackinsert train` may replace. This needs no torch."""

import pytest

from rackinsert_ros.errors import InputError
from rackinsert_ros.training.folder import Round, claiming, write_curve


@pytest.mark.parametrize("name", ["policy.onnx", "curve.csv"])
def test_a_users_file_is_kept(tmp_path, name):
    (tmp_path / name).write_text("mine")
    for out in (tmp_path, tmp_path / name):
        with pytest.raises(InputError, match="--out"), claiming(out):
            write_curve([], out)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_an_earlier_curve_is_replaced_and_nothing_else_is_left(tmp_path):
    for inserted in (1, 2):
        with claiming(tmp_path):
            write_curve([Round(1, "teacher", 2, inserted, 0.0, 0.5, 3)], tmp_path)
    (curve,) = tmp_path.iterdir()
    assert curve.read_text().splitlines()[1:] == ["1,teacher,2,2,0.0,0.5,3"]


def test_two_trainings_cannot_share_a_folder(tmp_path):
    refusal = pytest.raises(InputError, match="another training is writing")
    with claiming(tmp_path), refusal, claiming(tmp_path):
        pass
