"""Shapes from arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _native
from ._material import Material


class Mesh:
    """Triangles, or without `faces` points. Any number of nodes and scenes can share one.

    `vertices` has the shape (N, 3), and `faces` (M, 3), counter-clockwise from the front, or (M, 2) for lines.
    `normals`, `uvs` and `colors` have a row for each vertex. Without normals, edges are smooth or sharp by
    their angle. `material` is what nodes get unless they name their own.
    """

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        material: Material | None = None,
    ) -> None:
        positions = check.finite(vertices, "vertices", (None, 3))
        count = len(positions)
        if faces is None:
            elements = np.arange(count, dtype=np.uint32)[:, None]
        else:
            is_lines = check.numbers(faces, "faces").shape[1:] == (2,)
            elements = check.indices(faces, "faces", 2 if is_lines else 3, count)
        if colors is not None:
            colors = check.with_alpha(check.shares(check.shaped(colors, "colors", (count, None)), "colors"), "colors")
        self.material = material
        self._native = _native.Geometry(
            positions,
            triples(elements),
            elements.shape[1],
            normals=None if normals is None else check.finite(normals, "normals", (count, 3)),
            uvs=None if uvs is None else check.finite(uvs, "uvs", (count, 2)),
            colors=colors,
            is_linear=False,
            smooth=False,
        )

    @staticmethod
    def from_trimesh(mesh: Any) -> "Mesh":
        """From a `Trimesh` or a `PointCloud`, with its colours or its texture. Faces keep their numbers."""
        faces, visual = getattr(mesh, "faces", None), mesh.visual
        if visual.kind == "face":
            corners = mesh.vertices[faces].reshape(-1, 3)
            return Mesh(
                corners, np.arange(len(corners)).reshape(-1, 3), colors=np.repeat(visual.face_colors, 3, axis=0)
            )
        if visual.kind == "texture":
            own = visual.material.to_pbr() if hasattr(visual.material, "to_pbr") else visual.material
            picture = own.baseColorTexture if visual.uv is not None else None
            color = own.baseColorFactor if picture is None and own.baseColorFactor is not None else 1.0
            return Mesh(mesh.vertices, faces, uvs=visual.uv, material=Material(color, texture=picture))
        has_colors = visual.kind == "vertex" and len(visual.vertex_colors) == len(mesh.vertices)
        return Mesh(mesh.vertices, faces, colors=visual.vertex_colors if has_colors else None)


def triples(elements: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """The library writes a point as (a, a, a), and a line as (a, b, b)."""
    columns = elements.shape[1]
    return elements if columns == 3 else np.ascontiguousarray(elements[:, [0, columns - 1, columns - 1]])
