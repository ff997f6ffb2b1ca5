"""What MuJoCo's renderer copies out of a model, so that models which agree can share the copies."""

import hashlib
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import ArrayLike

# The arrays that an `MjrContext` or an `MjvScene` reads when it is made, by the count of each kind.
_ARRAYS = {
    count: [name for name in dir(mujoco.MjModel) if name.startswith(prefix) and "path" not in name]
    for count, prefix in (
        ("ntex", "tex_"),
        ("nmat", "mat_tex"),
        ("nhfield", "hfield_"),
        ("nskin", "skin_"),
    )
}
# Of a flex, only how its vertices are joined. Its pose, radius and colour are read for each image.
_ARRAYS["nflex"] = [
    *("flex_dim", "flex_vertadr", "flex_vertnum", "flex_shellnum"),
    *("flex_edgeadr", "flex_edgenum", "flex_edge"),
    *("flex_elemadr", "flex_elemnum", "flex_elemlayer"),
]


@dataclass(frozen=True)
class RenderNeeds:
    """Models with equal `assets` can share buffers, once the `meshes` that differ are replaced.

    Meshes stand apart because a port's walls follow its clearance, which each trial draws anew.
    """

    assets: Hashable
    meshes: tuple[bytes, ...]  # a digest of each

    @classmethod
    def of(cls, model: mujoco.MjModel) -> "RenderNeeds":
        meshes = tuple(_digest(_mesh_arrays(model, mesh)) for mesh in range(model.nmesh))
        return cls((_settings(model), _digest(_asset_arrays(model))), meshes)


def _settings(model: mujoco.MjModel) -> tuple[float, ...]:
    quality = model.vis.quality
    distances = model.vis.map
    return (
        *(quality.numquads, quality.offsamples),
        bool(model.mat_reflectance.any()),  # which needs a stencil buffer
        *(distances.shadowclip, distances.shadowscale, distances.zfar, distances.haze),
        *(model.stat.extent, model.vis.global_.linewidth, *model.vis.rgba.haze.tolist()),
    )


def _asset_arrays(model: mujoco.MjModel) -> Iterable[ArrayLike]:
    planes = model.geom_type == mujoco.mjtGeom.mjGEOM_PLANE  # each has a grid of its own
    yield model.geom_size[planes]
    yield model.geom_matid[planes]
    for count, names in _ARRAYS.items():
        if getattr(model, count):
            yield from (getattr(model, name) for name in names)


def _mesh_arrays(model: mujoco.MjModel, mesh: int) -> Iterable[ArrayLike]:
    for kind, arrays in (
        ("vert", [model.mesh_vert]),
        ("normal", [model.mesh_normal]),
        ("texcoord", [model.mesh_texcoord]),
        ("face", [model.mesh_face, model.mesh_facenormal, model.mesh_facetexcoord]),
    ):
        first = getattr(model, f"mesh_{kind}adr")[mesh]
        count = getattr(model, f"mesh_{kind}num")[mesh]
        yield from (array[first : first + count] for array in arrays)


def _digest(arrays: Iterable[ArrayLike]) -> bytes:
    digest = hashlib.sha256()
    for each in arrays:
        array = np.ascontiguousarray(each)
        digest.update(array.nbytes.to_bytes(8))
        digest.update(array.tobytes())
    return digest.digest()
