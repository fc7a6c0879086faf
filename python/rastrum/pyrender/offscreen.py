"""Draws a scene to arrays.

A renderer has one of the library's worlds, with a slot for each thing that it last drew. Each frame
changes only the slots that differ, so a new `Scene` for every frame costs no more than a kept one.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _arguments as check
from .. import _native
from ._values import Floats
from .constants import RenderFlags
from .node import Node
from .scene import Scene

MATERIAL_FLAGS = (
    RenderFlags.ALL_SOLID
    | RenderFlags.ALL_WIREFRAME
    | RenderFlags.FLAT
    | RenderFlags.FLIP_WIREFRAME
    | RenderFlags.SKIP_CULL_FACES
)
Drawn = tuple[_native.Geometry, _native.Material]


class OffscreenRenderer:
    """Draws pictures of one size. `point_size` is in pixels."""

    def __init__(self, viewport_width: int, viewport_height: int, point_size: float = 1.0) -> None:
        self.viewport_width = viewport_width
        self.viewport_height = viewport_height
        self.point_size = point_size
        self.delete()

    def delete(self) -> None:
        """Frees its buffers. It can still draw afterwards."""
        self._world = _native.World()
        self._mesh_keys: list[int] = []
        self._light_keys: list[int] = []
        self._drawn: list[Drawn] = []

    def render(
        self, scene: Scene, flags: int = RenderFlags.NONE, seg_node_map: Mapping[Node, Any] | None = None
    ) -> Any:
        """Returns the colour and the depth, or with `DEPTH_ONLY` the depth alone.

        With `SEG`, only the nodes in `seg_node_map` are drawn, each in the colour that it has there.
        """
        if flags & (RenderFlags.VERTEX_NORMALS | RenderFlags.FACE_NORMALS):
            raise NotImplementedError("normals are not drawn as lines: use rastrum.Scene.render(normals='world')")
        width, height = check.size((int(self.viewport_width), int(self.viewport_height)), "the viewport")
        camera = _camera_row(scene, width, height)
        owners = self._place(scene, flags, (seg_node_map or {}) if flags & RenderFlags.SEG else None)

        depth = np.empty((height, width), np.float32)
        channels = 4 if flags & RenderFlags.RGBA else 3
        if flags & RenderFlags.DEPTH_ONLY:
            self._world.render(camera, (width, height), 0, {"color": None, "depth": depth})
            return depth
        if flags & RenderFlags.SEG:
            ids = np.empty((height, width), np.uint32)
            self._world.render(camera, (width, height), 0, {"color": None, "depth": depth, "ids": ids})
            return _painted(ids, [(seg_node_map or {})[node] for node in owners], channels), depth

        color = np.empty((height, width, channels), np.uint8)
        *background, alpha = scene.bg_color.clip(0, 1).tolist()
        is_clear = channels == 4 and alpha < 1
        self._world.configure(
            {
                "is_linear": True,
                "background": (*background, 0 if is_clear else 1),
                "ambient": scene.ambient_light.tolist(),
                "antialias": "msaa4",
                "color_space": "display" if flags & RenderFlags.FLAT else "linear",
            }
        )
        self._world.render(camera, (width, height), 0, {"color": color, "depth": depth})
        if is_clear and scene.bg_color.any():
            pixels = color.view(np.uint32)[..., 0]
            pixels[color[..., 3] == 0] = (scene.bg_color.clip(0, 1) * 255).round().astype(np.uint8).view(np.uint32)[0]
        return color, depth

    def _place(self, scene: Scene, flags: int, only: Mapping[Node, Any] | None) -> list[Node]:
        """Brings the world up to date, and returns the node of each slot that has a mesh."""
        point_size = check.positive(self.point_size, "point_size", 64)
        drawn: list[Drawn] = []
        owners, poses, lights, light_poses = [], [], [], []
        for node, pose in scene._placed():
            if node.light is not None:
                lights.append(node.light._fields(flags))
                light_poses.append(pose)
            if node.mesh is None or not node.mesh.is_visible or (only is not None and node not in only):
                continue
            for primitive in node.mesh.primitives:
                material = primitive.material._native(flags & MATERIAL_FLAGS, 1.0 if primitive.mode else point_size)
                copies: list[Floats] = [pose] if primitive.poses is None else list(pose @ primitive.poses)
                drawn += [(primitive._native(), material)] * len(copies)
                owners += [node] * len(copies)
                poses += copies

        self._resize(self._mesh_keys, len(drawn))
        self._resize(self._light_keys, len(lights))
        for slot, (key, (geometry, material)) in enumerate(zip(self._mesh_keys, drawn, strict=True)):
            if slot >= len(self._drawn) or self._drawn[slot] != (geometry, material):
                self._world.set_mesh(key, geometry)
                self._world.set_material(key, material)
        self._drawn = drawn
        for key, light in zip(self._light_keys, lights, strict=True):
            self._world.set_light(key, light)
        self._world.set_poses(self._mesh_keys + self._light_keys, np.array(poses + light_poses, np.float64))
        return owners

    def _resize(self, keys: list[int], count: int) -> None:
        while len(keys) > count:
            self._world.despawn(keys.pop())
        while len(keys) < count:
            keys.append(self._world.spawn(None, len(keys) + 1, None))


def _camera_row(scene: Scene, width: int, height: int) -> NDArray[np.float64]:
    node = scene.main_camera_node
    if node is None or node.camera is None:
        raise ValueError("the scene has no camera to draw it through")
    return np.array(node.camera._row(scene.get_pose(node), width, height), np.float64)


def _painted(ids: NDArray[np.uint32], colors: list[Any], channels: int) -> NDArray[np.uint8]:
    table = np.full((len(colors) + 1, 4), 255, np.uint8)
    table[0, :3] = 0
    for row, color in zip(table[1:], colors, strict=True):
        row[:3] = color
    return table[:, :channels].copy().take(ids, axis=0)
