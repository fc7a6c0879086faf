"""Lights, in glTF's units. Each shines along its node's -Z."""

import math
from typing import Any

from numpy.typing import ArrayLike

from ._values import Converting, color, number
from .constants import RenderFlags


class Light(Converting):
    """What all lights have: a linear `color`, and an `intensity` in lux or candela."""

    _converters = {
        "color": color(3, 1.0),
        "intensity": number(1.0),
        "range": number(None, 1e-30),
        **dict.fromkeys(["innerConeAngle", "outerConeAngle"], number(0.0, 0, math.pi / 2 + 1e-9)),
    }
    _shadow_flag = RenderFlags.SHADOWS_POINT

    def __init__(self, color: ArrayLike | None = None, intensity: float | None = None, name: str | None = None) -> None:
        self.name = name
        self.color: Any = color
        self.intensity: Any = intensity

    def _fields(self, flags: int) -> dict[str, Any]:
        return {
            "is_linear": True,
            "color": self.color.tolist(),
            # It takes pi lux to light a white matt surface to white.
            "intensity": self.intensity / math.pi,
            "shadows": bool(flags & self._shadow_flag),
            "softness": 0,
            "direction": None,
            "cone": None,
            "inner_angle": None,
        }


class DirectionalLight(Light):
    """Parallel rays."""

    _shadow_flag = RenderFlags.SHADOWS_DIRECTIONAL

    def _fields(self, flags: int) -> dict[str, Any]:
        return super()._fields(flags) | {"direction": (0, 0, -1)}


class PointLight(Light):
    """Shines from its node's origin. As in pyrender, `range` changes nothing."""

    def __init__(
        self,
        color: ArrayLike | None = None,
        intensity: float | None = None,
        range: float | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(color, intensity, name)
        self.range = range


class SpotLight(Light):
    """A point light that fades between two angles from its axis, in radians."""

    _shadow_flag = RenderFlags.SHADOWS_SPOT

    def __init__(
        self,
        color: ArrayLike | None = None,
        intensity: float | None = None,
        range: float | None = None,
        innerConeAngle: float = 0.0,
        outerConeAngle: float = math.pi / 4,
        name: str | None = None,
    ) -> None:
        super().__init__(color, intensity, name)
        self.range = range
        self.innerConeAngle = innerConeAngle
        self.outerConeAngle = outerConeAngle
        if innerConeAngle > outerConeAngle:
            raise ValueError("`innerConeAngle` must not be greater than `outerConeAngle`")

    def _fields(self, flags: int) -> dict[str, Any]:
        across = min(max(2 * math.degrees(self.outerConeAngle), 0.01), 179.9)
        inner = 2 * math.degrees(self.innerConeAngle)
        return super()._fields(flags) | {"direction": (0, 0, -1), "cone": (across, 0), "inner_angle": inner}
