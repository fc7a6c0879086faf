"""pyrender's offscreen API, drawn by Rastrum: `import rastrum.pyrender as pyrender`.

Names, units and defaults are pyrender's. docs/python.md lists the differences.
"""

from typing import Any, NoReturn

from .camera import Camera, IntrinsicsCamera, OrthographicCamera, PerspectiveCamera
from .constants import GLTF, RenderFlags, TextAlign
from .light import DirectionalLight, Light, PointLight, SpotLight
from .material import Material, MetallicRoughnessMaterial
from .mesh import Mesh
from .node import Node
from .offscreen import OffscreenRenderer
from .primitive import Primitive
from .scene import Scene
from .texture import Sampler, Texture

# The release of pyrender that this follows.
__version__ = "0.1.45"


class Viewer:
    """Not offered."""

    def __new__(cls, *arguments: Any, **options: Any) -> NoReturn:
        raise NotImplementedError(
            "rastrum.pyrender has no Viewer: draw with OffscreenRenderer, or open a window with `rastrum FILE`"
        )


class Renderer:
    """Not offered."""

    def __new__(cls, *arguments: Any, **options: Any) -> NoReturn:
        raise NotImplementedError("rastrum.pyrender has no OpenGL context to draw into: use OffscreenRenderer")


__all__ = [
    "GLTF",
    "Camera",
    "DirectionalLight",
    "IntrinsicsCamera",
    "Light",
    "Material",
    "Mesh",
    "MetallicRoughnessMaterial",
    "Node",
    "OffscreenRenderer",
    "OrthographicCamera",
    "PerspectiveCamera",
    "PointLight",
    "Primitive",
    "RenderFlags",
    "Renderer",
    "Sampler",
    "Scene",
    "SpotLight",
    "TextAlign",
    "Texture",
    "Viewer",
]
