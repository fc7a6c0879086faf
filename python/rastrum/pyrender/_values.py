"""What the classes share: attributes that convert what they are given, and boxes."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from .. import _arguments as check

Floats = NDArray[np.floating[Any]]
Converter = Callable[[Any, str], Any]


class Converting:
    """Converts each attribute in `_converters` as it is set, and then forgets what was made from the old value."""

    _converters: ClassVar[dict[str, Converter]] = {}
    _made: dict[Any, Any]

    def __setattr__(self, name: str, value: Any) -> None:
        convert = self._converters.get(name)
        object.__setattr__(self, name, convert(value, name) if convert else value)
        self.__dict__["_made"] = {}

    def __getstate__(self) -> dict[str, Any]:
        """Copies and pickles make their own."""
        return self.__dict__ | {"_made": {}}


def colors(value: Any, name: str, channels: int) -> NDArray[np.float32]:
    """As pyrender reads them, whole numbers always run to 255. Missing channels are 1."""
    array = check.numbers(value, name)
    array = np.full(channels, array) if array.ndim == 0 else array[..., :channels]
    whole = np.ones((*array.shape[:-1], channels), np.float32)
    whole[..., : array.shape[-1]] = array / 255 if array.dtype.kind in "ui" else array
    return check.finite(whole, name, whole.shape)


def color(channels: int, usual: float) -> Converter:
    return lambda value, name: check.shaped(
        colors(np.squeeze(usual if value is None else value), name, channels), name, (channels,)
    )


def number(usual: float | None, least: float = 0, most: float = check.LARGEST_FLOAT) -> Converter:
    return lambda value, name: usual if value is None else check.number(value, name, least, most)


class Bounded:
    """What follows from a box."""

    @property
    def bounds(self) -> Floats:
        """The lowest and the highest corner."""
        raise NotImplementedError

    @property
    def centroid(self) -> Floats:
        """The middle of its box."""
        return np.asarray(self.bounds.mean(axis=0))

    @property
    def extents(self) -> Floats:
        """The sides of its box."""
        return np.asarray(self.bounds[1] - self.bounds[0])

    @property
    def scale(self) -> float:
        """The diagonal of its box."""
        return float(np.linalg.norm(self.extents))


def around(placed: Iterable[tuple[Floats, Floats]]) -> Floats:
    """The box around boxes, each moved by its matrix."""
    corners = [
        np.array(np.meshgrid(*box.T)).reshape(3, 8).T @ matrix[:3, :3].T + matrix[:3, 3] for box, matrix in placed
    ]
    return np.array([np.min(corners, axis=(0, 1)), np.max(corners, axis=(0, 1))]) if corners else np.zeros((2, 3))
