"""A tree of nodes."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _arguments as check
from ._values import Bounded, Converting, Floats, around, color
from .camera import Camera
from .light import DirectionalLight, Light, PointLight, SpotLight
from .mesh import Mesh
from .node import Node


def _nodes_with(field: str, kind: type) -> property:
    def nodes(scene: "Scene") -> set[Node]:
        return {node for node in scene._parents if isinstance(getattr(node, field), kind)}

    return property(nodes, doc=f"The nodes that have a {kind.__name__}.")


def _things(field: str, kind: type) -> property:
    def things(scene: "Scene") -> set[Any]:
        return {getattr(node, field) for node in scene._parents if isinstance(getattr(node, field), kind)}

    return property(things, doc=f"Each {kind.__name__} in it.")


class Scene(Converting, Bounded):
    """Nodes, a background colour as it is displayed, and linear ambient light."""

    _converters = {"bg_color": color(4, 1.0), "ambient_light": color(3, 0.0)}

    meshes, mesh_nodes = _things("mesh", Mesh), _nodes_with("mesh", Mesh)
    cameras, camera_nodes = _things("camera", Camera), _nodes_with("camera", Camera)
    lights, light_nodes = _things("light", Light), _nodes_with("light", Light)
    point_lights, point_light_nodes = _things("light", PointLight), _nodes_with("light", PointLight)
    spot_lights, spot_light_nodes = _things("light", SpotLight), _nodes_with("light", SpotLight)
    directional_lights = _things("light", DirectionalLight)
    directional_light_nodes = _nodes_with("light", DirectionalLight)

    def __init__(
        self,
        nodes: Iterable[Node] | None = None,
        bg_color: ArrayLike | None = None,
        ambient_light: ArrayLike | None = None,
        name: str | None = None,
    ) -> None:
        self.name = name
        self.bg_color: Any = bg_color
        self.ambient_light: Any = ambient_light
        self.clear()
        listed = list(nodes or [])
        children = {child for node in listed for child in node.children}
        for node in listed:
            if node not in children:
                self.add_node(node)

    @property
    def nodes(self) -> set[Node]:
        """All its nodes."""
        return set(self._parents)

    @property
    def main_camera_node(self) -> Node | None:
        """The node whose camera is drawn through: by default the first that has one."""
        if self._main_camera_node in self._parents:
            return self._main_camera_node
        return next((node for node in self._parents if node.camera is not None), None)

    @main_camera_node.setter
    def main_camera_node(self, node: Node) -> None:
        self._main_camera_node: Node | None = self._known(node)

    @property
    def bounds(self) -> Floats:
        """The lowest and the highest corner of its meshes."""
        return around((node.mesh.bounds, pose) for node, pose in self._placed() if node.mesh is not None)

    def add(
        self,
        obj: Mesh | Light | Camera,
        name: str | None = None,
        pose: ArrayLike | None = None,
        parent_node: Node | None = None,
        parent_name: str | None = None,
    ) -> Node:
        """Adds a node for a mesh, a light or a camera, at `pose` in its parent."""
        kinds = [("mesh", Mesh), ("light", Light), ("camera", Camera)]
        field = next((field for field, kind in kinds if isinstance(obj, kind)), None)
        if field is None:
            raise TypeError(f"`obj` must be a Mesh, a Light or a Camera, not {type(obj).__name__}")
        if parent_node is None and parent_name is not None:
            named = self.get_nodes(name=parent_name)
            if len(named) != 1:
                raise ValueError(f"{len(named)} nodes have the `parent_name` {parent_name!r}")
            (parent_node,) = named
        node = Node(name)
        setattr(node, field, obj)
        if pose is not None:
            node._matrix = check.pose(pose, "pose").copy()
        self.add_node(node, parent_node)
        return node

    def add_node(self, node: Node, parent_node: Node | None = None) -> None:
        """Adds a node and its children."""
        if node in self._parents:
            raise ValueError("`node` is in the scene already")
        if parent_node is not None and node not in self._known(parent_node, "parent_node").children:
            parent_node.children.append(node)
        self._parents[node] = parent_node
        for child in node.children:
            self.add_node(child, node)

    def get_nodes(
        self, node: Node | None = None, name: str | None = None, obj: Any = None, obj_name: str | None = None
    ) -> set[Node]:
        """The nodes that match everything that is given."""

        def matches(own: Node) -> bool:
            things = [thing for thing in (own.mesh, own.light, own.camera) if thing is not None]
            names = [None, *(thing.name for thing in things)]
            return node in (None, own) and name in (None, own.name) and obj in (None, *things) and obj_name in names

        return set(filter(matches, self._parents))

    def has_node(self, node: Node) -> bool:
        """Whether it is in the scene."""
        return node in self._parents

    def remove_node(self, node: Node) -> None:
        """Removes a node and its children."""
        parent = self._parents[self._known(node)]
        if parent is not None:
            parent.children.remove(node)
        pending = [node]
        while pending:
            self._parents.pop(pending[-1], None)
            pending += pending.pop().children

    def get_pose(self, node: Node) -> Floats:
        """The matrix from a node to the world."""
        pose = self._known(node).matrix
        parent = self._parents[node]
        while parent is not None:
            pose = parent._matrix @ pose
            parent = self._parents[parent]
        return pose

    def set_pose(self, node: Node, pose: ArrayLike) -> None:
        """Sets the matrix from a node to its parent."""
        self._known(node)._matrix = check.pose(pose, "pose").copy()

    def clear(self) -> None:
        """Removes every node."""
        # Parents come before their children.
        self._parents: dict[Node, Node | None] = {}
        self._main_camera_node = None

    @staticmethod
    def from_trimesh_scene(
        trimesh_scene: Any, bg_color: ArrayLike | None = None, ambient_light: ArrayLike | None = None
    ) -> "Scene":
        """A node for each placed mesh of a `trimesh.Scene`."""
        scene = Scene(bg_color=bg_color, ambient_light=ambient_light)
        meshes = {name: Mesh.from_trimesh(mesh) for name, mesh in trimesh_scene.geometry.items()}
        for node in trimesh_scene.graph.nodes_geometry:
            pose, name = trimesh_scene.graph[node]
            scene.add(meshes[name], pose=pose)
        return scene

    def _known(self, node: Node, argument: str = "node") -> Node:
        if node not in self._parents:
            raise ValueError(f"`{argument}` is not in the scene")
        return node

    def _placed(self) -> Iterator[tuple[Node, Floats]]:
        """Each node, and its matrix to the world."""
        poses: dict[Node, Floats] = {}
        for node, parent in self._parents.items():
            poses[node] = node._matrix if parent is None else np.dot(poses[parent], node._matrix)
            yield node, poses[node]
