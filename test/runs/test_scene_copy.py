"""A scene that MuJoCo loads must load from a run's copy, once the originals are gone."""

import shutil

import mujoco
import numpy as np
import pytest

from rackinsert_ros.errors import InputError
from rackinsert_ros.runs.folder.scene_copy import copy_scene

MESH = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"
URDF = """<robot name="r"><mujoco><compiler meshdir="../meshes" strippath="true"/></mujoco>
<link name="l"><collision><geometry><mesh filename="package://r/part.obj"/></geometry></collision>
</link></robot>"""


def mesh(file, compiler=""):
    return f'<compiler {compiler}/><asset><mesh name="m" file="{file}"/></asset>'


def attached(file):
    return (
        f'<asset><model name="arm" file="{file}"/></asset>'
        '<worldbody><attach model="arm" body="b" prefix="arm/"/></worldbody>'
    )


ARM = mesh("part.obj", 'meshdir="../meshes"') + (
    '<worldbody><body name="b"><geom type="mesh" mesh="m"/></body></worldbody>'
)
# The content of cell/main.xml, and of arm/other.xml. The mesh is meshes/part.obj.
SCENES = {
    "meshdir": (mesh("part.obj", 'meshdir="../meshes"'), ""),
    "assetdir": (mesh("part.obj", 'assetdir="../meshes"'), ""),
    "backslashes": (mesh("..\\meshes\\part.obj"), ""),
    "strippath": (mesh("package://cell/part.obj", 'meshdir="../meshes" strippath="true"'), ""),
    "absolute file": (mesh("{own}/meshes/part.obj", 'meshdir="elsewhere"'), ""),
    "absolute meshdir": (mesh("part.obj", 'meshdir="{own}/meshes"'), ""),
    "beside an include": ('<include file="../arm/other.xml"/>', mesh("../meshes/part.obj")),
    "absolute include": ('<include file="{own}/arm/other.xml"/>', mesh("../meshes/part.obj")),
    "a later assetdir": (
        '<compiler meshdir="elsewhere"/>' + mesh("part.obj", 'assetdir="../meshes"'),
        "",
    ),
    "meshdir after an include": (
        '<include file="../arm/other.xml"/><compiler meshdir="../meshes"/>',
        mesh("part.obj", 'meshdir="assets"'),
    ),
    "attached": (attached("../arm/other.xml"), ARM),
    "absolute attached": (attached("{own}/arm/other.xml"), ARM),
    "latin-1": ('<include file="../arm/other.xml"/>', "<!-- 5 µm -->" + ARM),
    "urdf": (URDF, ""),
}


@pytest.mark.parametrize("name", SCENES)
def test_a_copy_needs_none_of_the_originals_and_can_be_moved(tmp_path, name):
    own = tmp_path / "my R&D"
    files = dict(zip(("cell/main.xml", "arm/other.xml"), SCENES[name], strict=True))
    for file, text in (files | {"meshes/part.obj": MESH, "meshes/private.obj": MESH}).items():
        if file.endswith(".xml") and text != URDF:
            text = f"<mujoco>{text}</mujoco>".format(own=str(own).replace("&", "&amp;"))
        (own / file).parent.mkdir(parents=True, exist_ok=True)
        (own / file).write_text(text, "latin-1")
    original = mujoco.MjModel.from_xml_path(str(own / "cell/main.xml"))
    copy = copy_scene(own / "cell/main.xml", tmp_path / "copy")
    shutil.rmtree(own)
    moved = (tmp_path / "copy").rename(tmp_path / "moved") / copy.relative_to(tmp_path / "copy")
    model = mujoco.MjModel.from_xml_path(str(moved))
    assert model.nmesh == 1 and np.array_equal(model.mesh_vert, original.mesh_vert)
    assert not list(tmp_path.rglob("private.obj"))


def test_a_mesh_that_is_not_in_meshdir_is_found_beside_the_included_file(tmp_path):
    (tmp_path / "own/arm/assets").mkdir(parents=True)
    (tmp_path / "own/arm/assets/part.obj").write_text(MESH)
    arm = mesh("assets/part.obj", 'meshdir="absent"')
    (tmp_path / "own/arm/arm.mjcf").write_text(f"<mujoco>{arm}</mujoco>")
    (tmp_path / "own/main.xml").write_text('<mujoco><include file="arm/arm.mjcf"/></mujoco>')
    copy = copy_scene(tmp_path / "own/main.xml", tmp_path / "copy")
    shutil.rmtree(tmp_path / "own")
    assert mujoco.MjModel.from_xml_path(str(copy)).nmesh == 1


def test_files_that_the_runs_disk_takes_for_one_are_refused(tmp_path):
    for name, size in (("a", 1), ("b", 2)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "part.xml").write_text(
            f'<mujoco><worldbody><geom size="{size}"/></worldbody></mujoco>'
        )
    includes = '<include file="a/part.xml"/><include file="b/part.xml"/>'
    (tmp_path / "main.xml").write_text(f"<mujoco>{includes}</mujoco>")
    (tmp_path / "copy/a").mkdir(parents=True)
    (tmp_path / "copy/b").symlink_to("a")  # as `A` and `a` are on a disk that ignores case
    with pytest.raises(InputError, match=r"cannot hold .*part\.xml"):
        copy_scene(tmp_path / "main.xml", tmp_path / "copy")
