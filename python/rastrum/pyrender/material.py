"""Materials. Their factors are linear light."""

from typing import Any

from numpy.typing import ArrayLike

from .. import _native
from ._values import Converting, color, number
from .constants import RenderFlags
from .texture import Texture

TEXTURES = ["baseColorTexture", "emissiveTexture", "metallicRoughnessTexture", "normalTexture", "occlusionTexture"]


def _texture(value: Any, name: str) -> Texture | None:
    return value if isinstance(value, Texture | None) else Texture(source=value)


def _alpha_mode(value: Any, name: str) -> str:
    if value not in (None, "OPAQUE", "MASK", "BLEND"):
        raise ValueError(f"`{name}` must be 'OPAQUE', 'MASK' or 'BLEND', not {value!r}")
    return str(value or "OPAQUE")


class Material(Converting):
    """glTF's metallic-roughness material. A texture may also be given as an array or a Pillow image."""

    _converters = {
        "alphaCutoff": number(0.5, 0, 1),
        "alphaMode": _alpha_mode,
        "baseColorFactor": color(4, 1.0),
        "emissiveFactor": color(3, 0.0),
        **dict.fromkeys(["metallicFactor", "roughnessFactor"], number(1.0, 0, 1)),
        **dict.fromkeys(TEXTURES, _texture),
    }

    def __init__(
        self,
        name: str | None = None,
        normalTexture: Any = None,
        occlusionTexture: Any = None,
        emissiveTexture: Any = None,
        emissiveFactor: ArrayLike | None = None,
        alphaMode: str | None = None,
        alphaCutoff: float | None = None,
        doubleSided: bool = False,
        smooth: bool = True,
        wireframe: bool = False,
        baseColorFactor: ArrayLike | None = None,
        baseColorTexture: Any = None,
        metallicFactor: float | None = 1.0,
        roughnessFactor: float | None = 1.0,
        metallicRoughnessTexture: Any = None,
    ) -> None:
        self.name = name
        self.normalTexture = normalTexture
        self.occlusionTexture = occlusionTexture
        self.emissiveTexture = emissiveTexture
        self.emissiveFactor: Any = emissiveFactor
        self.alphaMode = alphaMode
        self.alphaCutoff: Any = alphaCutoff
        self.doubleSided = doubleSided
        self.smooth = smooth
        self.wireframe = wireframe
        self.baseColorFactor: Any = baseColorFactor
        self.baseColorTexture = baseColorTexture
        self.metallicFactor = metallicFactor
        self.roughnessFactor = roughnessFactor
        self.metallicRoughnessTexture = metallicRoughnessTexture

    @property
    def textures(self) -> set[Texture]:
        """The textures that it has."""
        return {getattr(self, name) for name in TEXTURES} - {None}

    @property
    def is_transparent(self) -> bool:
        """Whether anything shows through it."""
        cutoff = self.alphaCutoff if self.alphaMode == "MASK" else 1.0
        has_holes = self.baseColorTexture is not None and self.baseColorTexture.is_transparent(cutoff)
        return self.alphaMode != "OPAQUE" and bool(self.baseColorFactor[3] < cutoff or has_holes)

    def _native(self, flags: int, width: float) -> _native.Material:
        """The material under these flags, for points and lines this many pixels wide."""
        is_flat = bool(flags & RenderFlags.FLAT)
        has_alpha = self.alphaMode != "OPAQUE"
        # Flat colours are display values from end to end, so their texture is not decoded.
        texture = self.baseColorTexture and self.baseColorTexture._map(is_flat, has_alpha)
        key = flags, width, texture, self.baseColorFactor.tobytes()
        if key not in self._made:
            if len(self._made) > 8:
                self._made.clear()
            self._made[key] = _native.Material(self._fields(flags, width) | {"texture": texture})
        made: _native.Material = self._made[key]
        return made

    def _fields(self, flags: int, width: float) -> dict[str, Any]:
        is_lit = not flags & RenderFlags.FLAT
        is_wireframe = bool(flags & RenderFlags.ALL_WIREFRAME) or (
            not flags & RenderFlags.ALL_SOLID and bool(self.wireframe) != bool(flags & RenderFlags.FLIP_WIREFRAME)
        )

        def map_of(texture: Texture | None, is_data: bool) -> Any:
            return texture._map(is_data, False) if texture and is_lit else None

        return {
            "is_linear": True,
            "shading": "wireframe" if is_wireframe else "pbr" if is_lit else "unlit",
            "color": self.baseColorFactor[:3].tolist(),
            "alpha": 1 if self.alphaMode == "OPAQUE" else min(self.baseColorFactor[3], 1),
            "cutout": self.alphaCutoff if self.alphaMode == "MASK" else None,
            "metallic": self.metallicFactor,
            "roughness": self.roughnessFactor,
            "emissive": (self.emissiveFactor * is_lit).tolist(),
            "emissive_map": map_of(self.emissiveTexture, False),
            "metallic_roughness_map": map_of(self.metallicRoughnessTexture, True),
            "normal_map": map_of(self.normalTexture, True),
            "occlusion_map": map_of(self.occlusionTexture, True),
            "double_sided": bool(self.doubleSided or flags & RenderFlags.SKIP_CULL_FACES),
            "line_width": width,
            "casts_shadow": True,
            "single_scattering": True,
            "specular": (0, 0, 0),
            **dict.fromkeys(["clearcoat", "mirror", "shininess", "transmission"], 0),
        }


class MetallicRoughnessMaterial(Material):
    """The one kind of material that pyrender draws."""
