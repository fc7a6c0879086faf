from pathlib import Path

import numpy as np
import pytest

from rastrum import Camera, Mesh

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def in_the_repository(monkeypatch):
    monkeypatch.chdir(ROOT)


@pytest.fixture
def camera():
    """At the origin, looking along +Z. At z = 2, a unit is 4 pixels of 8 x 8, and the axis is between pixels."""
    return Camera.pinhole([[8, 0, 3.5], [0, 8, 3.5], [0, 0, 1]], convention="opencv")


@pytest.fixture
def square():
    """From (0, 0) to (1, 1) at z = 2: through `camera`, the lower right quarter."""
    return Mesh([[0, 0, 2], [1, 0, 2], [1, 1, 2], [0, 1, 2]], [[0, 1, 2], [0, 2, 3]])


@pytest.fixture
def shift():
    def matrix(x=0, y=0, z=0):
        return np.array([[1, 0, 0, x], [0, 1, 0, y], [0, 0, 1, z], [0, 0, 0, 1]], float)

    return matrix
