"""The things in a scene."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _native
from ._lights import Light
from ._material import Material
from ._mesh import Mesh


class Node:
    """One thing in a scene, from `Scene.add` or `Scene.find`. Changing it costs only what changes."""

    def __init__(self, world: _native.World, key: int, id: int) -> None:
        self._world = world
        self._key = key
        self._id = id
        self._material: Material | None = None
        self._light: Light | None = None
        self._is_visible = True

    @property
    def id(self) -> int:
        """Its number in `Frame.ids`. Nodes count from 1, in the order that they were added."""
        return self._id

    @property
    def pose(self) -> NDArray[np.float64]:
        """The 4 x 4 matrix from it to its parent. This is a copy: assign to change it."""
        matrix = np.array(self._world.pose(self._key))
        matrix.flags.writeable = False
        return matrix

    @pose.setter
    def pose(self, pose: ArrayLike) -> None:
        self._world.set_poses([self._key], check.pose(pose, "pose"))

    @property
    def material(self) -> Material | None:
        """The material that it was given. It replaces all those of a file."""
        return self._material

    @material.setter
    def material(self, material: Material) -> None:
        if not isinstance(material, Material):
            raise TypeError(f"`material` must be a Material, not {type(material).__name__}")
        self._world.set_material(self._key, material._native)
        self._material = material

    @property
    def light(self) -> Light | None:
        """The light that it was given."""
        return self._light

    @light.setter
    def light(self, light: Light | None) -> None:
        if not isinstance(light, Light | None):
            raise TypeError(f"`light` must be a Light, not {type(light).__name__}")
        self._world.set_light(self._key, None if light is None else light._fields())
        self._light = light

    @property
    def visible(self) -> bool:
        """Whether its mesh, and those below it, are drawn."""
        return self._is_visible

    @visible.setter
    def visible(self, is_visible: bool) -> None:
        self._world.set_visible(self._key, bool(is_visible))
        self._is_visible = bool(is_visible)

    @property
    def animations(self) -> list[str]:
        """The names of the clips of its file."""
        return self._world.clips(self._key)

    def play(self, animation: str | int | None, *, speed: float = 1, offset: float = 0) -> None:
        """Has the `time` of each picture pose it by a clip of its file, or with `None` leaves it at rest."""
        names = self.animations
        clip = names.index(animation) if isinstance(animation, str) and animation in names else animation
        if isinstance(clip, str) or not (clip is None or 0 <= clip < len(names)):
            raise ValueError(f"`animation` must be one of {names} or its index, not {animation!r}")
        self._world.play(self._key, clip, check.number(speed, "speed"), check.number(offset, "offset"))

    def set_mesh(self, mesh: Mesh) -> None:
        """Gives it another mesh."""
        if not isinstance(mesh, Mesh):
            raise TypeError(f"`mesh` must be a Mesh, not {type(mesh).__name__}")
        self._world.set_mesh(self._key, mesh._native)

    def set_vertices(self, vertices: ArrayLike, normals: ArrayLike | None = None) -> None:
        """Moves its mesh's vertices, which is faster than a new mesh. Other nodes with that mesh stay as they are."""
        positions = check.finite(vertices, "vertices", (None, 3))
        given = None if normals is None else check.finite(normals, "normals", (len(positions), 3))
        try:
            self._world.set_vertices(self._key, positions, given)
        except ValueError as cause:
            raise ValueError(str(cause).replace("`positions`", "`vertices`")) from None

    def remove(self) -> None:
        """Takes it out of its scene, with all below it."""
        self._world.despawn(self._key)
