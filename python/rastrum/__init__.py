"""A real-time 3D renderer that draws every pixel on the CPU: arrays in, arrays out.

    image = rastrum.render("model.glb", size=512)

Space is right-handed, with +Y up. Angles are degrees, and colours are sRGB. The same input gives the
same bytes on every machine. `rastrum.pyrender` stands in for pyrender.
"""

from ._camera import Camera
from ._image import Image
from ._lights import DirectionalLight, Light, PointLight, SpotLight
from ._material import Material, Texture
from ._mesh import Mesh
from ._native import __version__
from ._node import Node
from ._scene import Frame, Scene, render, set_threads

__all__ = [
    "Camera",
    "DirectionalLight",
    "Frame",
    "Image",
    "Light",
    "Material",
    "Mesh",
    "Node",
    "PointLight",
    "Scene",
    "SpotLight",
    "Texture",
    "__version__",
    "render",
    "set_threads",
]
