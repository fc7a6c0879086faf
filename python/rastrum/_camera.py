"""Cameras."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check

Convention = Literal["opencv", "opengl"]


@dataclass(frozen=True, eq=False)
class Camera:
    """A place to look from, and a projection. Make one with one of the four static methods.

    Under the convention "opengl" a camera looks along -Z with +Y up, and the first pixel's centre is
    (0.5, 0.5). Under "opencv" it looks along +Z with +Y down, and that centre is (0, 0).
    Nothing nearer than `near` or farther than `far` is drawn.
    """

    _row: NDArray[np.float64]
    _world_to_camera: NDArray[np.float64]

    @staticmethod
    def perspective(
        pose: ArrayLike,
        fov: float = 45,
        *,
        convention: Convention = "opengl",
        near: float | None = None,
        far: float | None = None,
    ) -> "Camera":
        """`pose` leads from the camera to the world, and `fov` is vertical, in degrees."""
        projection = [check.positive(fov, "fov", 179.9), 0, 0, 0, 0, 0]
        return _camera(_rigid(pose, "pose"), convention, projection, near, far)

    @staticmethod
    def orthographic(
        pose: ArrayLike,
        height: float,
        *,
        convention: Convention = "opengl",
        near: float | None = None,
        far: float | None = None,
    ) -> "Camera":
        """Parallel rays, with `height` units from the bottom of the picture to its top."""
        projection = [0, check.positive(height, "height"), 0, 0, 0, 0]
        return _camera(_rigid(pose, "pose"), convention, projection, near, far)

    @staticmethod
    def look_at(
        position: ArrayLike, target: ArrayLike = (0, 0, 0), up: ArrayLike = (0, 1, 0), fov: float = 45
    ) -> "Camera":
        """A perspective camera at `position` that looks at `target`, with OpenGL's axes."""
        pose = np.eye(4)
        pose[:3, 3] = check.finite(position, "position", (3,), np.float64)
        back = pose[:3, 3] - check.finite(target, "target", (3,), np.float64)
        if not back.any():
            raise ValueError("`position` and `target` are the same point")
        # Looking straight down, north is up, as on a map.
        rights = np.cross([check.finite(up, "up", (3,), np.float64), [0, 0, -1], [0, 1, 0]], back)
        right = next(own for own in rights if np.linalg.norm(own) > 1e-9 * np.linalg.norm(back))
        axes = np.column_stack([right, np.cross(back, right), back])
        pose[:3, :3] = axes / np.linalg.norm(axes, axis=0)
        return Camera.perspective(pose, fov)

    @staticmethod
    def pinhole(
        K: ArrayLike,
        world_to_camera: ArrayLike | None = None,
        *,
        convention: Convention,
        near: float | None = None,
        far: float | None = None,
    ) -> "Camera":
        """A calibrated camera, from its 3 x 3 intrinsics in pixels and its extrinsics."""
        (fx, skew, cx), (zero, fy, cy), last = check.finite(K, "K", (3, 3), np.float64).tolist()
        if min(fx, fy) <= 0 or skew or zero or last != [0, 0, 1]:
            raise ValueError("`K` must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], with fx and fy above 0")
        half = 0.5 if convention == "opencv" else 0
        pose = np.eye(4) if world_to_camera is None else np.linalg.inv(_rigid(world_to_camera, "world_to_camera"))
        return _camera(pose, convention, [0, 0, fx, fy, cx + half, cy + half], near, far)

    @property
    def world_to_camera(self) -> NDArray[np.float64]:
        """Its extrinsics, in its own convention."""
        return self._world_to_camera.copy()


def _rigid(value: ArrayLike, name: str) -> NDArray[np.float64]:
    matrix = check.pose(value, name)
    turn = matrix[:3, :3]
    if np.abs(turn @ turn.T - np.eye(3)).max() > 0.01 or np.linalg.det(turn) < 0:
        raise ValueError(f"`{name}` must be a rotation and a translation")
    return matrix


def _camera(
    pose: NDArray[Any], convention: str, projection: list[float], near: float | None, far: float | None
) -> Camera:
    if convention not in ("opencv", "opengl"):
        raise ValueError(f"`convention` must be 'opencv' or 'opengl', not {convention!r}")
    nearest = 0 if near is None else check.number(near, "near", 0)
    farthest = 0 if far is None else check.number(far, "far", max(nearest * 1.0001, 1e-30))
    opengl = pose * [1, -1, -1, 1] if convention == "opencv" else pose
    return Camera(np.concatenate([opengl.ravel(), projection, [nearest, farthest]]), np.linalg.inv(pose))
