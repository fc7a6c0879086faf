"""Scenes, and drawing them."""

import itertools
import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _native
from ._camera import Camera
from ._image import Image
from ._lights import Light
from ._material import Material, existing
from ._mesh import Mesh
from ._node import Node

Quality = Literal["draft", "good", "best"]
Antialias = Literal["off", "msaa4", "ssaa4", "ssaa16"]
ToneMap = Literal["clamp", "neutral", "reinhard", "aces"]

PLAIN = Material()


@dataclass(frozen=True, eq=False)
class Frame:
    """What `Scene.render` was asked for. The rest is `None`. For a list of cameras, each has one more axis in front.

    All but the colour are taken at each pixel's centre, from the nearest surface whose alpha is at least 0.05.
    """

    color: Image | None = None
    """(H, W, 3) or (H, W, 4) bytes of sRGB, with straight alpha."""
    depth: NDArray[np.float32] | None = None
    """(H, W): the distance along the camera's axis, or 0."""
    normals: NDArray[np.float32] | None = None
    """(H, W, 3): unit vectors that face the camera, or 0."""
    ids: NDArray[np.uint32] | None = None
    """(H, W): each pixel's `Node.id`, or 0."""
    faces: NDArray[np.int32] | None = None
    """(H, W): each pixel's row in its mesh's `faces`, or its point's index, or -1."""
    barycentrics: NDArray[np.float32] | None = None
    """(H, W, 3): the weights of that face's corners, or 0."""

    def _repr_png_(self) -> bytes | None:
        return None if self.color is None else self.color._repr_png_()


class Scene:
    """Meshes and lights in a hierarchy. Its keyword arguments are those of `configure`.

    Threads may share one, and then take turns.
    """

    names: dict[int, str]
    """For a scene that was opened, the name of each of its file's objects, by its id."""

    def __init__(self, **settings: Any) -> None:
        self._start(_native.World(), [])
        self.configure(**{"background": "transparent", "ambient": 0.35, **settings})

    def _start(self, world: _native.World, names: list[str]) -> None:
        self._world = world
        self._ids = itertools.count(len(names) + 1)
        self.names = dict(enumerate(names, 1))
        self._warn()

    @staticmethod
    def open(
        source: check.Path | Any,
        *,
        scene: str | None = None,
        quality: Quality | None = None,
        antialias: Antialias | None = None,
        shading: str | None = None,
        tone_map: ToneMap | None = None,
        exposure: float | None = None,
        background: check.Color | None = None,
        color: check.Color | None = None,
        sky: check.Path | None = None,
        up: Literal["x", "y", "z", "-x", "-y", "-z"] | None = None,
        azimuth: float | None = None,
        elevation: float | None = None,
        zoom: float | None = None,
        orthographic: bool | None = None,
        edges: bool = False,
        ground_shadow: bool = False,
        animation: str | int | None = None,
        variant: str | int | None = None,
    ) -> "Scene":
        """A scene file, or a model or a trimesh in the studio, as the command line shows it with these options.

        Poses, cameras and normals are in the file's own coordinates.
        """
        fields = {
            "scene": scene,
            "quality": quality,
            "antialias": antialias,
            "shading": shading,
            "tone_map": tone_map,
            "exposure": None if exposure is None else check.positive(exposure, "exposure"),
            "background": None if background is None else _background(background),
            "color": None if color is None else check.color(color, "color")[:3],
            "sky": None if sky is None else existing(sky),
            "up": up,
            "azimuth": None if azimuth is None else check.number(azimuth, "azimuth"),
            "elevation": None if elevation is None else check.number(elevation, "elevation"),
            "zoom": None if zoom is None else check.positive(zoom, "zoom"),
            "orthographic": None if orthographic is None else bool(orthographic),
            "edges": bool(edges),
            "ground_shadow": bool(ground_shadow),
            "animation": None if animation is None else str(animation),
            "variant": None if variant is None else str(variant),
        }
        opened = Scene.__new__(Scene)
        opened._start(*_native.World.open(*_file_of(source), fields))
        return opened

    def configure(
        self,
        *,
        background: check.Color | None = None,
        ambient: check.Color | None = None,
        sky: check.Path | ArrayLike | None = None,
        exposure: float | None = None,
        quality: Quality | None = None,
        antialias: Antialias | None = None,
        tone_map: ToneMap | None = None,
    ) -> None:
        """Changes the settings that are given. A new scene is a draft on "transparent", without anti-aliasing.

        `sky` is an equirectangular picture, whose floats are linear light. It lights "pbr" materials, and shows
        unless a `background` is given with it or after it.
        """
        if isinstance(sky, str | os.PathLike):
            self._world.set_sky(existing(sky))
        elif sky is not None and check.numbers(sky, "sky").dtype.kind == "f":
            self._world.set_sky(check.with_alpha(check.finite(sky, "sky", (None, None, None)), "sky"))
        elif sky is not None:
            self._world.set_sky(check.picture(sky, "sky"))
        self._world.configure(
            {
                "is_linear": False,
                "background": None if background is None else _background(background),
                "ambient": None if ambient is None else check.color(ambient, "ambient")[:3],
                "exposure": None if exposure is None else check.positive(exposure, "exposure"),
                "quality": quality,
                "antialias": antialias,
                "tone_map": tone_map,
            }
        )

    def add(
        self,
        thing: Mesh | Light | check.Path | Any | None = None,
        pose: ArrayLike | None = None,
        *,
        material: Material | None = None,
        parent: Node | None = None,
        name: str | None = None,
    ) -> Node:
        """Adds a mesh, a trimesh, a model file or a light; or with none of these, a node to hang others from.

        `pose` is the 4 x 4 matrix from it to its `parent`, or to the world.
        """
        if parent is not None and getattr(parent, "_world", None) is not self._world:
            raise ValueError("`parent` must be a node of this scene")
        if not isinstance(material, Material | None):
            raise TypeError(f"`material` must be a Material, not {type(material).__name__}")
        if hasattr(thing, "vertices") and hasattr(thing, "visual"):
            thing = Mesh.from_trimesh(thing)
        if not isinstance(thing, Mesh | Light | str | os.PathLike | None):
            raise TypeError(f"`thing` must be a Mesh, a Trimesh, a file's name or a Light, not {type(thing).__name__}")
        matrix = None if pose is None else check.pose(pose, "pose")
        file = existing(thing) if isinstance(thing, str | os.PathLike) else None

        number = next(self._ids)
        node = Node(self._world, self._world.spawn(parent._key if parent else None, number, file), number)
        if matrix is not None:
            self._world.set_poses([node._key], matrix)
        if name is not None:
            self._world.set_name(node._key, str(name))
        if isinstance(thing, Light):
            node.light = thing
        if isinstance(thing, Mesh):
            node.set_mesh(thing)
            material = material or thing.material or PLAIN
        if material is not None:
            node.material = material
        self._warn()
        return node

    def find(self, name: str) -> Node:
        """The node with this name, which may be a part or a joint of a file."""
        found = self._world.find(name)
        if found is None:
            raise KeyError(f"the scene has nothing with the `name` {name!r}")
        return Node(self._world, *found)

    def render(
        self,
        camera: Camera | Iterable[Camera] | None = None,
        size: check.Size = (1280, 720),
        *,
        color: bool = True,
        alpha: bool = False,
        over: ArrayLike | None = None,
        depth: bool = False,
        normals: Literal["world", "camera"] | bool = False,
        ids: bool = False,
        faces: bool = False,
        time: float = 0,
    ) -> Frame:
        """Draws through one camera or many, at `size`, which is (width, height).

        Without a camera, it takes the file's, or frames the whole scene. `alpha` adds a fourth channel. `over` is a
        picture of the same size, or one for each camera, to show where the background is transparent. `normals` are in
        the world's frame, or in that of the camera's convention. `faces` gives barycentrics too.
        """
        width, height = check.size(size)
        is_many = not isinstance(camera, Camera | None)
        cameras = [camera] if isinstance(camera, Camera) else list(camera) if isinstance(camera, Iterable) else []
        if is_many and not (isinstance(camera, Iterable) and all(isinstance(own, Camera) for own in cameras)):
            raise TypeError("`camera` must be a Camera, or a list of them")
        if normals not in (False, True, "world", "camera") or (normals == "camera" and camera is None):
            raise ValueError("`normals` must be 'world', or 'camera' with a `camera` that is given")
        shape = (len(cameras), height, width) if is_many else (height, width)

        arrays: dict[str, Any] = {
            "color": np.empty((*shape, 4 if alpha else 3), np.uint8).view(Image) if color else None,
            "depth": np.empty(shape, np.float32) if depth else None,
            "normals": np.empty((*shape, 3), np.float32) if normals else None,
            "ids": np.empty(shape, np.uint32) if ids else None,
            "faces": np.empty(shape, np.int32) if faces else None,
            "barycentrics": np.empty((*shape, 3), np.float32) if faces else None,
        }
        inputs = {"backdrops": None if over is None else _backdrops(over, shape)}
        if normals == "camera":
            inputs["normal_frames"] = np.array([own._world_to_camera[:3, :3] for own in cameras], np.float32)
        rows = None if camera is None else np.array([own._row for own in cameras], np.float64)
        self._world.render(rows, (width, height), check.number(time, "time"), arrays | inputs)
        return Frame(**arrays)

    def _warn(self) -> None:
        for warning in self._world.take_warnings():
            warnings.warn(warning, stacklevel=3)


def render(source: check.Path | Any, size: check.Size = (1280, 720), *, time: float = 0, **options: Any) -> Image:
    """Draws a file or a trimesh as `rastrum render` does. The options are those of `Scene.open`.

    The picture has an alpha channel if the `background` is "transparent".
    """
    background = options.get("background")
    has_alpha = background is not None and _background(background)[3] == 0
    image = Scene.open(source, **options).render(size=size, alpha=has_alpha, time=time).color
    assert image is not None
    return image


def set_threads(threads: int | None) -> None:
    """Sets how many threads draw in this process. By default there is one for each core."""
    _native.set_threads(0 if threads is None else int(check.number(threads, "threads", 1, 1024)))


def _background(value: check.Color) -> list[float]:
    color = check.color(value, "background")
    if color[3] not in (0, 1):
        raise ValueError("`background` must be opaque or transparent")
    return color


def _backdrops(value: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    array = check.numbers(value, "over")
    if array.shape[:-1] not in (shape, shape[-2:]) or array.shape[-1] not in (3, 4):
        raise ValueError(f"`over` must have the shape {(*shape[-2:], 3)}, not {array.shape}")
    if array.dtype != np.uint8:
        array = (check.shares(array, "over").clip(0, 1) * 255).round()
    return np.ascontiguousarray(array[..., :3], np.uint8)


def _file_of(source: Any) -> tuple[check.Path, bytes | None]:
    """A path, and for a trimesh the bytes of such a file. PLY keeps colours as they are, and GLB keeps textures."""
    if isinstance(source, str | os.PathLike):
        return existing(source), None
    if not hasattr(source, "export"):
        raise TypeError(f"`source` must be a file's name or a trimesh, not {type(source).__name__}")
    kind = "ply" if hasattr(source, "vertices") and source.visual.kind != "texture" else "glb"
    return f"trimesh.{kind}", source.export(file_type=kind)
