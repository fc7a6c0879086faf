"""Lights. Each shines from its node, and turns with it."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

from numpy.typing import ArrayLike

from . import _arguments as check


@dataclass(frozen=True)
class Light:
    """What all lights have. An `intensity` of 1 lights a white matt surface to white.

    `softness` is the width of its shadows' edges, in the world's units.
    """

    _: KW_ONLY
    color: check.Color = 1.0
    intensity: float = 1.0
    shadows: bool = False
    softness: float = 0.0

    def __post_init__(self) -> None:
        self._fields()

    def _fields(self) -> dict[str, Any]:
        return {
            "is_linear": False,
            "color": check.color(self.color, "color")[:3],
            "intensity": check.number(self.intensity, "intensity", 0),
            "shadows": bool(self.shadows),
            "softness": check.number(self.softness, "softness", 0),
            "direction": None,
            "cone": None,
            "inner_angle": None,
        }


@dataclass(frozen=True)
class PointLight(Light):
    """Shines from its node's origin, and falls off with the square of the distance."""


@dataclass(frozen=True)
class DirectionalLight(Light):
    """Parallel rays that travel along `direction`."""

    direction: ArrayLike = (0, 0, -1)

    def _fields(self) -> dict[str, Any]:
        return super()._fields() | {"direction": _direction(self.direction)}


@dataclass(frozen=True)
class SpotLight(Light):
    """A point light within a cone `angle` degrees across, whose outer `blend` share fades."""

    direction: ArrayLike = (0, 0, -1)
    angle: float = 45.0
    blend: float = 0.15

    def _fields(self) -> dict[str, Any]:
        cone = check.positive(self.angle, "angle", 179.9), check.number(self.blend, "blend", 0, 1)
        return super()._fields() | {"direction": _direction(self.direction), "cone": cone}


def _direction(value: ArrayLike) -> list[float]:
    direction = check.finite(value, "direction", (3,))
    if not direction.any():
        raise ValueError("`direction` must not be zero")
    return list(direction.tolist())
