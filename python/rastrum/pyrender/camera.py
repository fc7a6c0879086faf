"""Cameras. Each looks along its node's -Z, with +Y up."""

import math

import numpy as np

from .. import _arguments as check
from ._values import Converting, Floats, number
from .constants import DEFAULT_Z_FAR, DEFAULT_Z_NEAR


class Camera(Converting):
    """What all cameras have. A `zfar` of `None` is infinite."""

    _converters = {
        "znear": number(DEFAULT_Z_NEAR),
        "zfar": number(None),
        "aspectRatio": number(None, 1e-30),
        "yfov": lambda value, name: check.positive(value, name, math.pi - 1e-3),
        **dict.fromkeys(["xmag", "ymag", "fx", "fy"], check.positive),
        **dict.fromkeys(["cx", "cy"], check.number),
    }

    def __init__(
        self, znear: float = DEFAULT_Z_NEAR, zfar: float | None = DEFAULT_Z_FAR, name: str | None = None
    ) -> None:
        self.name = name
        self.znear = znear
        self.zfar = zfar
        if zfar is not None and zfar <= znear:
            raise ValueError("`zfar` must be greater than `znear`")

    def _projection(self, width: float, height: float) -> list[float]:
        """0, the orthographic height or 0, fx, fy, cx and cy."""
        raise NotImplementedError("a camera of your own needs `get_projection_matrix`")

    def _row(self, pose: Floats, width: int, height: int) -> list[float]:
        """The numbers that the library takes for it."""
        if type(self).get_projection_matrix is Camera.get_projection_matrix:
            return [*pose.ravel().tolist(), *self._projection(width, height), self.znear, self.zfar or 0]
        matrix = check.finite(self.get_projection_matrix(width, height), "get_projection_matrix", (4, 4), np.float64)
        (across, skew, lean, right), (tilt, up, rise, above), (_, _, deep, ahead), last = matrix.tolist()
        if min(across, up) > 0 and not (skew or tilt):
            if last == [0, 0, -1, 0] and not (right or above) and deep != 1:
                lens = [across * width / 2, up * height / 2, (1 - lean) * width / 2, (1 + rise) * height / 2]
                return [*pose.ravel().tolist(), 0, 0, *lens, ahead / (deep - 1), ahead / (deep + 1 or math.inf)]
            if last == [0, 0, 0, 1] and not (lean or rise) and deep < 0:
                # The camera moves to the middle of the near plane, which may lie behind it.
                shift = np.eye(4)
                shift[:3, 3] = -right / across, -above / up, -(ahead + 1) / deep
                return [*(pose @ shift).ravel().tolist(), 0, 2 / up, 2 / across, 0, 0, 0, 0, -2 / deep]
        raise NotImplementedError("`get_projection_matrix` must give a projection without skew or mirroring")

    def get_projection_matrix(self, width: float | None = None, height: float | None = None) -> Floats:
        """OpenGL's matrix from the camera's space to clip space, for a picture of this size."""
        if width is None or height is None:
            width, height = self._own_shape()
        _, span, fx, fy, cx, cy = self._projection(width, height)
        near, far = self.znear, math.inf if self.zfar is None else self.zfar
        if span:
            depth = [0, 0, 2 / (near - far), (far + near) / (near - far)]
            return np.array([[2 * height / (span * width), 0, 0, 0], [0, 2 / span, 0, 0], depth, [0, 0, 0, 1]])
        stretch = 1 / (near / far - 1)
        across, up = [2 * fx / width, 0, 1 - 2 * cx / width, 0], [0, 2 * fy / height, 2 * cy / height - 1, 0]
        return np.array([across, up, [0, 0, (1 + near / far) * stretch, 2 * near * stretch], [0, 0, -1, 0]])

    def _own_shape(self) -> tuple[float, float]:
        raise ValueError("this camera needs the picture's `width` and `height`")


class PerspectiveCamera(Camera):
    """`yfov` is the vertical field of view in radians. Without an `aspectRatio`, pixels are square."""

    def __init__(
        self,
        yfov: float,
        znear: float = DEFAULT_Z_NEAR,
        zfar: float | None = None,
        aspectRatio: float | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(znear, zfar, name)
        self.yfov = yfov
        self.aspectRatio = aspectRatio

    def _projection(self, width: float, height: float) -> list[float]:
        fy = height / 2 / math.tan(self.yfov / 2)
        return [0, 0, fy * width / height / self.aspectRatio if self.aspectRatio else fy, fy, width / 2, height / 2]

    def _own_shape(self) -> tuple[float, float]:
        return (self.aspectRatio, 1) if self.aspectRatio else super()._own_shape()


class OrthographicCamera(Camera):
    """`ymag` is half the height that it sees. As in pyrender, the picture's shape overrules `xmag`."""

    def __init__(
        self,
        xmag: float,
        ymag: float,
        znear: float = DEFAULT_Z_NEAR,
        zfar: float = DEFAULT_Z_FAR,
        name: str | None = None,
    ) -> None:
        super().__init__(znear, zfar, name)
        self.xmag = xmag
        self.ymag = ymag

    def _projection(self, width: float, height: float) -> list[float]:
        return [0, 2 * self.ymag, 0, 0, 0, 0]

    def _own_shape(self) -> tuple[float, float]:
        return self.xmag, self.ymag


class IntrinsicsCamera(Camera):
    """Focal lengths and the principal point, in pixels from the picture's top left corner."""

    def __init__(
        self,
        fx: float,
        fy: float,
        cx: float,
        cy: float,
        znear: float = DEFAULT_Z_NEAR,
        zfar: float | None = DEFAULT_Z_FAR,
        name: str | None = None,
    ) -> None:
        super().__init__(znear, zfar, name)
        self.fx, self.fy, self.cx, self.cy = fx, fy, cx, cy

    def _projection(self, width: float, height: float) -> list[float]:
        return [0, 0, self.fx, self.fy, self.cx, self.cy]
