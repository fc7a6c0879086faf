"""The nodes of a scene."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _arguments as check
from ._values import Floats
from .camera import Camera
from .light import Light
from .mesh import Mesh


class Node:
    """A mesh, a light or a camera in its parent, by a `matrix` or by its parts. `rotation` is a quaternion, x y z w."""

    def __init__(
        self,
        name: str | None = None,
        camera: Camera | None = None,
        children: list["Node"] | None = None,
        skin: Any = None,
        matrix: ArrayLike | None = None,
        mesh: Mesh | None = None,
        rotation: ArrayLike | None = None,
        scale: ArrayLike | None = None,
        translation: ArrayLike | None = None,
        weights: Any = None,
        light: Light | None = None,
    ) -> None:
        for argument, value, kind in [("camera", camera, Camera), ("mesh", mesh, Mesh), ("light", light, Light)]:
            if value is not None and not isinstance(value, kind):
                raise TypeError(f"`{argument}` must be a {kind.__name__}, not {type(value).__name__}")
        self.name, self.camera, self.mesh, self.light = name, camera, mesh, light
        self.children = list(children or [])
        self.skin, self.weights = skin, weights
        self._matrix: Floats = np.eye(4)
        if matrix is not None:
            self.matrix = matrix
            return
        if scale is not None:
            self.scale = scale
        if rotation is not None:
            self.rotation = rotation
        if translation is not None:
            self.translation = translation

    @property
    def matrix(self) -> Floats:
        """The 4 x 4 matrix from it to its parent."""
        return self._matrix.copy()

    @matrix.setter
    def matrix(self, matrix: ArrayLike) -> None:
        self._matrix = check.pose(matrix, "matrix").copy()

    @property
    def translation(self) -> Floats:
        """Where its origin is."""
        return self._matrix[:3, 3]

    @translation.setter
    def translation(self, translation: ArrayLike) -> None:
        self._matrix[:3, 3] = check.finite(translation, "translation", (3,), np.float64)

    @property
    def scale(self) -> Floats:
        """The factor along each of its axes."""
        return np.asarray(np.linalg.norm(self._matrix[:3, :3], axis=0))

    @scale.setter
    def scale(self, scale: ArrayLike) -> None:
        self._matrix[:3, :3] = self._turn() * check.finite(scale, "scale", (3,), np.float64)

    @property
    def rotation(self) -> Floats:
        """Its rotation as a unit quaternion: the first eigenvector of Davenport's matrix."""
        turn = self._turn()
        axis = [turn[2, 1] - turn[1, 2], turn[0, 2] - turn[2, 0], turn[1, 0] - turn[0, 1]]
        davenport = np.zeros((4, 4))
        davenport[:3, :3] = turn + turn.T - turn.trace() * np.eye(3)
        davenport[3] = [*axis, turn.trace()]
        quaternion = np.linalg.eigh(davenport)[1][:, -1]
        return np.asarray(quaternion * np.copysign(1, quaternion[3]))

    @rotation.setter
    def rotation(self, rotation: ArrayLike) -> None:
        quaternion = check.finite(rotation, "rotation", (4,), np.float64)
        if abs(np.linalg.norm(quaternion) - 1) > 1e-3:
            raise ValueError("`rotation` must be a unit quaternion")
        x, y, z, w = quaternion / np.linalg.norm(quaternion)
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        self._matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * self.scale

    def _turn(self) -> Floats:
        scale = self.scale
        return np.asarray(self._matrix[:3, :3] / scale if scale.all() else np.eye(3))
