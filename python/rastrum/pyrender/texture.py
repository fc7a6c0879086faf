"""Textures, and how they are sampled."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _arguments as check
from .. import _native
from ._values import Converting
from .constants import GLTF

WRAPS = {GLTF.REPEAT: "repeat", GLTF.CLAMP_TO_EDGE: "clamp", GLTF.MIRRORED_REPEAT: "mirror"}


@dataclass(eq=False)
class Sampler:
    """Filters and wrapping, by the numbers in `GLTF`. All filters but a `magFilter` of `NEAREST` are trilinear."""

    name: str | None = None
    magFilter: int | None = None
    minFilter: int | None = None
    wrapS: int = GLTF.REPEAT
    wrapT: int = GLTF.REPEAT


def _source(value: Any, name: str) -> Any:
    if value is None or hasattr(value, "getbands"):
        return None if value is None else check.picture(value, name)
    array = check.numbers(value, name)
    # Two channels are roughness and metalness, which glTF keeps in green and blue.
    array = array[..., [0, 0, 1]] if array.ndim == 3 and array.shape[2] == 2 else array
    return check.picture(array.astype(np.uint8) if array.dtype.kind in "ui" else array, name)


class Texture(Converting):
    """A picture from an array or a Pillow image. It keeps four channels, whatever `source_channels` says."""

    _converters = {"source": _source, "sampler": lambda value, name: value or Sampler()}

    def __init__(
        self,
        name: str | None = None,
        sampler: Sampler | None = None,
        source: Any = None,
        source_channels: str | None = None,
        width: int | None = None,
        height: int | None = None,
        tex_type: int | None = None,
        data_format: int | None = None,
    ) -> None:
        self.name = name
        self.sampler: Any = sampler
        self.source_channels = source_channels
        self.source = source
        self.height: int | None = height if source is None else self.source.shape[0]
        self.width: int | None = width if source is None else self.source.shape[1]

    def is_transparent(self, cutoff: float = 1.0) -> bool:
        """Whether any alpha is below `cutoff`."""
        return self.source is not None and bool((self.source[..., 3] < cutoff * self._opaque()).any())

    def delete(self) -> None:
        """Frees its mip levels."""
        self._made.clear()

    def _opaque(self) -> int:
        return 255 if self.source.dtype == np.uint8 else 1

    def _map(self, is_data: bool, has_alpha: bool) -> tuple[_native.Texture, str, str, str] | None:
        if self.source is None:
            return None
        key = is_data, has_alpha
        if key not in self._made:
            pixels = self.source if has_alpha else check.with_alpha(self.source[..., :3], "source", self._opaque())
            self._made[key] = _native.Texture(pixels, is_data)
        filter = "nearest" if self.sampler.magFilter == GLTF.NEAREST else "trilinear"
        return self._made[key], WRAPS[self.sampler.wrapS], WRAPS[self.sampler.wrapT], filter
