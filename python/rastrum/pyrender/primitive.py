"""One set of vertices with one material."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _arguments as check
from .. import _native
from .._mesh import triples
from ._values import Bounded, Converter, Converting, Floats, around, colors
from .constants import GLTF
from .material import Material, MetallicRoughnessMaterial


def _rows(columns: int) -> Converter:
    return lambda value, name: None if value is None else check.finite(value, name, (None, columns))


def _poses(value: Any, name: str) -> Any:
    if value is None:
        return None
    array = check.numbers(value, name)
    return check.finite(array[None] if array.ndim == 2 else array, name, (None, 4, 4), np.float64)


class Primitive(Converting, Bounded):
    """Points, lines or triangles, by `mode`. With `poses`, it is drawn once at each.

    Triangles without `normals` get smooth ones. Its arrays are read when it is next drawn after one is assigned.
    """

    _converters = {
        "positions": _rows(3),
        "normals": _rows(3),
        "texcoord_0": lambda value, name: (
            None if value is None else _rows(2)(check.numbers(value, name)[..., :2], name)
        ),
        "color_0": lambda value, name: None if value is None else colors(value, name, 4),
        "indices": lambda value, name: None if value is None else check.numbers(value, name),
        "material": lambda value, name: value or MetallicRoughnessMaterial(),
        "mode": lambda value, name: GLTF.TRIANGLES if value is None else int(check.number(value, name, 0, 6)),
        "poses": _poses,
    }

    def __init__(
        self,
        positions: ArrayLike,
        normals: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        texcoord_0: ArrayLike | None = None,
        texcoord_1: ArrayLike | None = None,
        color_0: ArrayLike | None = None,
        joints_0: ArrayLike | None = None,
        weights_0: ArrayLike | None = None,
        indices: ArrayLike | None = None,
        material: Material | None = None,
        mode: int | None = None,
        targets: Any = None,
        poses: ArrayLike | None = None,
    ) -> None:
        self.positions: Any = positions
        self.normals: Any = normals
        self.texcoord_0: Any = texcoord_0
        self.color_0: Any = color_0
        self.indices: Any = indices
        self.material: Any = material
        self.mode = mode
        self.poses: Any = poses
        # pyrender draws none of these either.
        self.tangents, self.texcoord_1, self.targets = tangents, texcoord_1, targets
        self.joints_0, self.weights_0 = joints_0, weights_0

    @property
    def bounds(self) -> Floats:
        """The lowest and the highest corner, over all its poses."""
        box = np.array([self.positions.min(axis=0), self.positions.max(axis=0)])
        return box if self.poses is None else around((box, pose) for pose in self.poses)

    @property
    def is_transparent(self) -> bool:
        """Whether anything shows through it."""
        return bool(self.material.is_transparent or (self.color_0 is not None and (self.color_0[..., 3] < 1).any()))

    def delete(self) -> None:
        """Frees its meshlets."""
        self._made.clear()

    def _native(self) -> _native.Geometry:
        has_alpha = self.material.alphaMode != "OPAQUE"
        if has_alpha not in self._made:
            count = len(self.positions)
            elements = self._elements()
            rgba = self.color_0
            if rgba is not None:
                rgba = check.shaped(np.tile(rgba, (count, 1)) if rgba.ndim == 1 else rgba, "color_0", (count, 4))
                rgba = rgba if has_alpha else check.with_alpha(rgba[:, :3], "color_0")
            self._made[has_alpha] = _native.Geometry(
                self.positions,
                triples(elements),
                elements.shape[1],
                normals=self.normals,
                uvs=self.texcoord_0,
                colors=rgba,
                is_linear=True,
                smooth=True,
            )
        made: _native.Geometry = self._made[has_alpha]
        return made

    def _elements(self) -> NDArray[np.uint32]:
        count = len(self.positions)
        listed = np.arange(count) if self.indices is None else self.indices.reshape(-1, 1)
        run = check.indices(listed.reshape(-1, 1), "indices", 1, count).ravel()
        if self.mode in (GLTF.LINE_LOOP, GLTF.LINE_STRIP):
            return np.column_stack([run, np.roll(run, -1)])[: len(run) - (self.mode == GLTF.LINE_STRIP)]
        if self.mode == GLTF.TRIANGLE_FAN:
            return np.column_stack([run[:1].repeat(len(run[2:])), run[1:-1], run[2:]])
        if self.mode == GLTF.TRIANGLE_STRIP:
            strip = np.column_stack([run[:-2], run[1:-1], run[2:]])
            strip[1::2] = strip[1::2, ::-1]
            return strip
        corners = 1 if self.mode == GLTF.POINTS else 2 if self.mode == GLTF.LINES else 3
        return run[: len(run) // corners * corners].reshape(-1, corners)
