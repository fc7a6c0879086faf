"""Turns what callers pass into plain arrays and numbers, or raises an error that names the argument."""

import math
import operator
import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

Path = str | os.PathLike[str]
Color = str | float | ArrayLike
Size = int | tuple[int, int]
Shape = tuple[int | None, ...]

LARGEST_SIDE = 16384
LARGEST_FLOAT = float(np.finfo(np.float32).max)


def numbers(value: ArrayLike, name: str) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as cause:
        raise ValueError(f"`{name}` is not an array of numbers: {cause}") from None
    if array.dtype.kind not in "buif":
        raise TypeError(f"`{name}` must hold numbers, not {type(value).__name__ if array.ndim == 0 else array.dtype}")
    return array


def shaped(value: ArrayLike, name: str, shape: Shape) -> NDArray[Any]:
    """`None` in `shape` is any length."""
    array = numbers(value, name)
    if array.size == 0 and len(shape) == 2 and not shape[0]:
        return array.reshape(0, shape[1] or 0)
    if array.ndim != len(shape) or any(
        wanted not in (None, own) for own, wanted in zip(array.shape, shape, strict=True)
    ):
        raise ValueError(f"`{name}` must have the shape {str(shape).replace('None', 'N')}, not {array.shape}")
    return array


def finite(value: ArrayLike, name: str, shape: Shape, dtype: type[np.floating[Any]] = np.float32) -> NDArray[Any]:
    array = shaped(value, name, shape)
    # A NaN fails both comparisons.
    if array.size and not -LARGEST_FLOAT <= float(array.min()) <= float(array.max()) <= LARGEST_FLOAT:
        raise ValueError(f"`{name}` has a value that is not finite")
    return np.require(array, dtype, ["C", "A", "E"])


def indices(value: ArrayLike, name: str, columns: int, count: int) -> NDArray[np.uint32]:
    array = shaped(value, name, (None, columns))
    if array.size and not 0 <= array.min() <= array.max() < count:
        wrong = array.min() if array.min() < 0 else array.max()
        raise ValueError(f"`{name}` names vertex {wrong}, but there are {count}")
    if array.dtype.kind == "f" and (array % 1).any():
        raise ValueError(f"`{name}` must hold whole numbers")
    return np.require(array, np.uint32, ["C", "A", "E"])


def number(value: Any, name: str, least: float = -LARGEST_FLOAT, most: float = LARGEST_FLOAT) -> float:
    try:
        own = float(value.item() if isinstance(value, np.ndarray) else value)
    except (TypeError, ValueError):
        raise TypeError(f"`{name}` must be a number, not {value!r}") from None
    if not least <= own <= most:
        bounds = f" from {least:g}" * (least > -LARGEST_FLOAT) + f" up to {most:g}" * (most < LARGEST_FLOAT)
        raise ValueError(f"`{name}` must be a finite number{bounds}, not {value}")
    return own


def positive(value: Any, name: str, most: float = LARGEST_FLOAT) -> float:
    return number(value, name, 1e-30, most)


def pose(value: ArrayLike, name: str) -> NDArray[np.float64]:
    """A 4 x 4 matrix, from that or from its upper three rows."""
    array = numbers(value, name)
    matrix = finite(np.vstack([array, [0, 0, 0, 1]]) if array.shape == (3, 4) else array, name, (4, 4), np.float64)
    if not all(
        math.isclose(own, wanted, abs_tol=1e-5) for own, wanted in zip(matrix[3].tolist(), (0, 0, 0, 1), strict=True)
    ):
        raise ValueError(f"the last row of `{name}` must be 0, 0, 0, 1; is it transposed?")
    return matrix


def size(value: Size, name: str = "size") -> tuple[int, int]:
    try:
        width, height = (operator.index(side) for side in np.broadcast_to(value, 2))
    except (TypeError, ValueError):
        raise TypeError(f"`{name}` must be a whole number, or a width and a height, not {value!r}") from None
    if not 1 <= min(width, height) <= max(width, height) <= LARGEST_SIDE:
        raise ValueError(f"each side of `{name}` must be from 1 to the limit of {LARGEST_SIDE}")
    return width, height


def shares(array: NDArray[Any], name: str) -> NDArray[np.float32]:
    """Colour values from 0 to 1. Whole numbers run to 255, or to 65535 in 16 bits, unless all are 0 or 1."""
    if array.dtype.kind in "ui" and (array.dtype.itemsize <= 2 or array.max(initial=0) > 1):
        array = array / np.float32(65535 if array.dtype == np.uint16 else 255)
    values = finite(array, name, array.shape)
    if values.size and not 0 <= values.min() <= values.max() <= 10:
        raise ValueError(f"`{name}` must hold floats from 0 to 1, or whole numbers from 0 to 255")
    return values


def with_alpha(array: NDArray[Any], name: str, opaque: float = 1) -> NDArray[Any]:
    """Four channels along the last axis, from one, three or four."""
    channels = array.shape[-1] if array.ndim else 0
    if channels not in (1, 3, 4):
        raise ValueError(f"`{name}` must have 1, 3 or 4 channels along its last axis, not the shape {array.shape}")
    whole = np.full((*array.shape[:-1], 4), opaque, array.dtype)
    whole[..., : max(channels, 3)] = array
    return whole


def color(value: Color, name: str) -> list[float]:
    """Red, green, blue and alpha."""
    if isinstance(value, str):
        parsed = _native.parse_color(value)
        if parsed is None:
            raise ValueError(f"`{name}` must be a colour such as '#48c' or 'peru', not {value!r}")
        return parsed
    array = np.atleast_1d(numbers(value, name))
    return list(with_alpha(shares(shaped(array, name, (None,)), name), name).tolist())


def picture(value: Any, name: str) -> NDArray[Any]:
    """Rows of four channels, as bytes or floats, from an array or a Pillow image."""
    array = numbers(value.convert("RGBA") if hasattr(value, "getbands") else value, name)
    array = shaped(array[..., None] if array.ndim == 2 else array, name, (None, None, None))
    if not 1 <= min(array.shape[:2]) <= max(array.shape[:2]) <= LARGEST_SIDE:
        raise ValueError(f"each side of `{name}` must be from 1 to the limit of {LARGEST_SIDE}")
    return with_alpha(array, name, 255) if array.dtype == np.uint8 else with_alpha(shares(array, name), name)
