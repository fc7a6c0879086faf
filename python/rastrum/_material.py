"""What surfaces are made of."""

import os
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from numpy.typing import ArrayLike

from . import _arguments as check
from . import _native

# The fields that hold pictures, and whether those are numbers and not colours.
MAPS = {
    "texture": False,
    "emissive_map": False,
    "normal_map": True,
    "metallic_roughness_map": True,
    "occlusion_map": True,
}


class Texture:
    """A picture from a file, an array or a Pillow image, whose first row is its top, at v = 1.

    Its mip levels are made once, so materials that share a picture should share one `Texture`.
    """

    def __init__(
        self,
        source: check.Path | ArrayLike,
        *,
        wrap: Literal["repeat", "clamp", "mirror", "border"] = "repeat",
        filter: Literal["trilinear", "nearest", "anisotropic"] = "trilinear",
    ) -> None:
        self._source = source if isinstance(source, str | os.PathLike) else check.picture(source, "source")
        self._sampling = wrap, wrap, filter
        self._made: dict[bool, _native.Texture] = {}

    def _map(self, is_data: bool) -> tuple[_native.Texture, str, str, str]:
        if is_data not in self._made:
            if isinstance(self._source, str | os.PathLike):
                self._made[is_data] = _native.Texture.load(existing(self._source), is_data)
            else:
                self._made[is_data] = _native.Texture(self._source, is_data)
        return self._made[is_data], *self._sampling


Picture = Texture | check.Path | ArrayLike


@dataclass(frozen=True, eq=False)
class Material:
    """How a mesh looks. The fields are those of scene files; `dataclasses.replace` gives a changed copy.

    Giving `metallic`, `roughness`, their map, `clearcoat` or `transmission` makes the shading "pbr".
    `line_width` is the pixels across points, lines and wireframes.
    """

    color: check.Color = 1.0
    _: KW_ONLY
    shading: Literal["unlit", "wireframe", "flat", "gouraud", "phong", "pbr"] | None = None
    alpha: float = 1.0
    specular: check.Color = 0.0
    shininess: float = 32.0
    metallic: float | None = None
    roughness: float | None = None
    clearcoat: float = 0.0
    transmission: float = 0.0
    mirror: float = 0.0
    emissive: check.Color | None = None
    texture: Picture | None = None
    emissive_map: Picture | None = None
    normal_map: Picture | None = None
    metallic_roughness_map: Picture | None = None
    occlusion_map: Picture | None = None
    cutout: float | None = None
    double_sided: bool = True
    casts_shadow: bool = True
    line_width: float = 1.0
    _native: "_native.Material" = field(init=False, repr=False)

    def __post_init__(self) -> None:
        for name in MAPS:
            picture = getattr(self, name)
            if not isinstance(picture, Texture | None):
                source = picture if isinstance(picture, str | os.PathLike) else check.picture(picture, name)
                object.__setattr__(self, name, Texture(source))
        object.__setattr__(self, "_native", _native.Material(self._fields()))

    def _fields(self) -> dict[str, Any]:
        *color, alpha = check.color(self.color, "color")
        physical = [
            self.metallic,
            self.roughness,
            self.metallic_roughness_map,
            self.clearcoat or self.transmission or None,
        ]
        is_mapped = self.metallic_roughness_map is not None
        emissive = float(self.emissive_map is not None) if self.emissive is None else self.emissive
        usual = {"metallic": float(is_mapped), "roughness": 1.0 if is_mapped else 0.5}
        names = ["metallic", "roughness", "clearcoat", "transmission", "mirror"]
        shares = {name: usual[name] if getattr(self, name) is None else getattr(self, name) for name in names}
        return {
            "is_linear": False,
            "shading": self.shading or ("pbr" if any(value is not None for value in physical) else "phong"),
            "color": color,
            "alpha": alpha * check.number(self.alpha, "alpha", 0, 1),
            "specular": check.color(self.specular, "specular")[:3],
            "shininess": check.positive(self.shininess, "shininess"),
            "emissive": check.color(emissive, "emissive")[:3],
            "cutout": None if self.cutout is None else check.number(self.cutout, "cutout", 0, 1),
            "single_scattering": False,
            "double_sided": bool(self.double_sided),
            "casts_shadow": bool(self.casts_shadow),
            "line_width": check.positive(self.line_width, "line_width", 64),
            **{name: check.number(value, name, 0, 1) for name, value in shares.items()},
            **{name: getattr(self, name) and getattr(self, name)._map(is_data) for name, is_data in MAPS.items()},
        }


def existing(path: check.Path) -> check.Path:
    """The path, after the usual `OSError` if there is no such file."""
    os.stat(path)
    return path
