"""Arrays of pixels that show as pictures."""

import struct
import zlib
from typing import Any

import numpy as np


class Image(np.ndarray[Any, np.dtype[np.uint8]]):
    """An ordinary array of bytes, which a notebook shows as a picture if its shape is (H, W, 3) or (H, W, 4)."""

    def _repr_png_(self) -> bytes | None:
        if self.dtype != np.uint8 or self.ndim != 3 or self.shape[2] not in (3, 4) or not self.size:
            return None
        height, width, channels = self.shape
        # Each row starts with the number of its filter, which is none.
        rows = np.pad(np.asarray(self).reshape(height, -1), [(0, 0), (1, 0)])
        header = struct.pack(">IIBBBBB", width, height, 8, 6 if channels == 4 else 2, 0, 0, 0)
        chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(rows.tobytes(), 1), b"IEND"]
        framed = (struct.pack(">I", len(own) - 4) + own + struct.pack(">I", zlib.crc32(own)) for own in chunks)
        return b"\x89PNG\r\n\x1a\n" + b"".join(framed)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from it is a plain array or number."""
        plain = np.asarray(array)
        return plain[()] if plain.ndim == 0 else plain
