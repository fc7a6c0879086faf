"""Meshes, from trimesh or from points."""

import copy
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._values import Bounded, Floats, around
from .constants import GLTF
from .material import TEXTURES, Material, MetallicRoughnessMaterial
from .primitive import Primitive


class Mesh(Bounded):
    """Primitives that are placed together."""

    def __init__(
        self, primitives: Iterable[Primitive], name: str | None = None, weights: Any = None, is_visible: bool = True
    ) -> None:
        self.primitives = list(primitives)
        self.name = name
        self.weights = weights
        self.is_visible = is_visible

    @property
    def bounds(self) -> Floats:
        """The lowest and the highest corner."""
        return around((primitive.bounds, np.eye(4)) for primitive in self.primitives)

    @property
    def is_transparent(self) -> bool:
        """Whether anything shows through it."""
        return any(primitive.is_transparent for primitive in self.primitives)

    @staticmethod
    def from_points(
        points: ArrayLike,
        colors: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        is_visible: bool = True,
        poses: ArrayLike | None = None,
    ) -> "Mesh":
        """A point cloud."""
        return Mesh([Primitive(points, normals, color_0=colors, mode=GLTF.POINTS, poses=poses)], is_visible=is_visible)

    @staticmethod
    def from_trimesh(
        mesh: Any,
        material: Material | None = None,
        is_visible: bool = True,
        poses: ArrayLike | None = None,
        wireframe: bool = False,
        smooth: bool = True,
    ) -> "Mesh":
        """From a `Trimesh`, or a list of them. A `material` replaces their own colours and materials."""
        primitives = []
        for own in mesh if isinstance(mesh, list | tuple | set | np.ndarray) else [mesh]:
            if not hasattr(own, "faces"):
                raise TypeError(f"`mesh` must be a Trimesh or a list of them, not {type(own).__name__}")
            primitive = _primitive(own, material is None, smooth)
            primitive.material = _material(own.visual) if material is None else copy.copy(material)
            primitive.material.wireframe = wireframe
            primitive.poses = poses
            primitives.append(primitive)
        return Mesh(primitives, is_visible=is_visible)


def _primitive(mesh: Any, keeps_colors: bool, smooth: bool) -> Primitive:
    kind = mesh.visual.kind
    colors = mesh.visual.vertex_colors if kind == "vertex" and keeps_colors else None
    uvs = mesh.visual.uv if kind == "texture" else None
    positions, faces = np.array(mesh.vertices, np.float32), np.array(mesh.faces)
    has_face_colors = kind == "face" and keeps_colors
    if smooth and has_face_colors:
        raise ValueError("a mesh with face colours needs `smooth=False`")
    if smooth:
        # trimesh takes longer to make normals than a frame does, so only those that it has are taken.
        # Asking its cache hashes the whole mesh, so the cache's own dictionary is asked first.
        cache = getattr(mesh, "_cache", ())
        has_normals = "vertex_normals" in getattr(cache, "cache", cache) and "vertex_normals" in cache
        normals = np.array(mesh.vertex_normals) if has_normals else None
        return Primitive(positions, normals, texcoord_0=uvs, color_0=colors, indices=faces)
    corners = faces.ravel()
    colors = (
        np.repeat(mesh.visual.face_colors, 3, axis=0)
        if has_face_colors
        else None
        if colors is None
        else colors[corners]
    )
    return Primitive(positions[corners], texcoord_0=None if uvs is None else uvs[corners], color_0=colors)


def _material(visual: Any) -> Material:
    """What pyrender makes of trimesh's colours or material."""
    own = visual.material if visual.kind == "texture" else None
    if isinstance(own, Material):
        return own
    if hasattr(own, "baseColorFactor"):
        names = [
            *TEXTURES,
            "alphaCutoff",
            "baseColorFactor",
            "doubleSided",
            "emissiveFactor",
            "metallicFactor",
            "roughnessFactor",
        ]
        return MetallicRoughnessMaterial(alphaMode="BLEND", **{name: getattr(own, name) for name in names})
    if own is not None and hasattr(own, "diffuse"):
        roughness = (2 / (float(np.ravel(own.kwargs.get("Ns", 1))[0]) + 2)) ** 0.25
        return MetallicRoughnessMaterial(
            alphaMode="BLEND", baseColorFactor=own.diffuse, baseColorTexture=own.image, roughnessFactor=roughness
        )
    grey = 1.0 if visual.kind in ("vertex", "face") else 0.3
    return MetallicRoughnessMaterial(
        alphaMode="BLEND", baseColorFactor=[grey, grey, grey, 1.0], metallicFactor=0.2, roughnessFactor=0.8
    )
