"""Writes duck.tri and asteroid.ply, two models of the demo: `python3 assets/shapes.py`."""

import math
import random
import struct
from collections.abc import Callable
from pathlib import Path

Vector = tuple[float, float, float]

YELLOW, GOLD, ORANGE, BLACK = (1.0, 0.84, 0.12), (0.96, 0.66, 0.06), (0.98, 0.42, 0.08), (0.08, 0.07, 0.1)


def turned(point: Vector, degrees: float, first: int, second: int) -> Vector:
    """Turned from one axis towards another."""
    cos, sin, own = math.cos(math.radians(degrees)), math.sin(math.radians(degrees)), list(point)
    own[first], own[second] = cos * point[first] - sin * point[second], sin * point[first] + cos * point[second]
    return own[0], own[1], own[2]


def ellipsoid(middle: Vector, radii: Vector, pitch: float = 0, tail: float = 0) -> Callable[[Vector], Vector]:
    """From the unit sphere to a part that faces +X. Its rear tapers, and rises by `tail`."""

    def place(unit: Vector) -> Vector:
        rear = max(-unit[0], 0) ** 3 * (tail > 0)
        own = unit[0] * radii[0], unit[1] * radii[1] * (1 - 0.4 * rear), unit[2] * radii[2] * (1 - 0.4 * rear)
        x, y, z = turned((own[0], own[1] + tail * rear, own[2]), pitch, 0, 1)
        return turned((x + middle[0], y + middle[1], z + middle[2]), 15, 0, 2)

    return place


def duck() -> str:
    # Each part sinks into the next, so that only a depth buffer draws their seams right.
    parts = [
        ("upper beak", ellipsoid((122, 66, 0), (44, 12, 34), -4), ORANGE, 6),
        ("lower beak", ellipsoid((116, 52, 0), (37, 9, 27), -14), ORANGE, 5),
        *(("eye", ellipsoid((97, 98, 36 * side), (9, 11, 9)), BLACK, 4) for side in (1, -1)),
        *(("wing", ellipsoid((-18, -42, 80 * side), (72, 38, 24), -8, 28), GOLD, 7) for side in (1, -1)),
        ("head", ellipsoid((56, 76, 0), (66, 62, 60)), YELLOW, 9),
        ("neck", ellipsoid((52, 4, 0), (58, 66, 54)), YELLOW, 6),
        ("body", ellipsoid((-16, -58, 0), (150, 76, 96), 0, 84), YELLOW, 12),
    ]
    lines = [
        "# A duck of parts that overlap. They are listed in an order that is wrong from nearly every side.",
        "# x0 y0 z0  x1 y1 z1  x2 y2 z2  r0 g0 b0  r1 g1 b1  r2 g2 b2",
    ]
    for name, place, color, rings in parts:
        lines.append(f"# {name}")
        for ring in range(rings):
            for side in range(2 * rings):
                steps = [(ring, side), (ring + 1, side), (ring + 1, side + 1), (ring, side + 1)]
                units = [turned(turned((1, 0, 0), 180 * a / rings, 0, 1), 180 * b / rings, 1, 2) for a, b in steps]
                for corners in [(0, 1, 2)] * (ring < rings - 1) + [(0, 2, 3)] * (ring > 0):
                    triples = [[round(value, 1) for value in place(units[k])] for k in corners] + [list(color)] * 3
                    lines.append("  ".join(" ".join(f"{value + 0:g}" for value in triple) for triple in triples))
    return "\n".join(lines) + "\n"


def asteroid() -> bytes:
    """A sphere with lumps at several scales, and craters with raised rims."""
    chance = random.Random(7)

    def unit(x: float, y: float, z: float) -> Vector:
        length = math.hypot(x, y, z)
        return x / length, y / length, z / length

    def anywhere() -> Vector:
        return unit(*(chance.gauss(0, 1) for _ in range(3)))

    waves = [(anywhere(), 1.8 * 1.13**k, chance.uniform(0, math.tau)) for k in range(24)]
    craters = [(anywhere(), 0.07 + 0.34 * chance.random() ** 3) for _ in range(70)]
    numbers: dict[Vector, int] = {}
    faces, cells = b"", 28
    for axis in range(3):
        for sign in (1, -1):
            for cell in range(cells * cells):
                corners = []
                for right, up in [(0, 0), (1, 0), (1, 1), (0, 1)][::sign]:
                    steps = [cell % cells + right, cell // cells + up]
                    on_cube = [sign, *(round(math.tan((2 * step / cells - 1) * math.pi / 4), 9) for step in steps)]
                    corners.append(numbers.setdefault(unit(*on_cube[-axis:], *on_cube[:-axis]), len(numbers)))
                faces += struct.pack("<B4H", 4, *corners)
    vertices = b""
    for point in numbers:
        lumps = sum(math.sin(rate * math.dist(point, pole) + phase) * 0.1 / rate for pole, rate, phase in waves)
        shares = [(math.dist(point, middle) / size, size) for middle, size in craters]
        pits = sum(size * (0.3 * min(at * at - 1, 0) + 0.07 * math.exp(-25 * (at - 1) ** 2)) for at, size in shares)
        x, y, z = (value * (1 + lumps + pits) for value in point)
        grey = min(max(0.62 + 1.6 * pits + chance.uniform(-0.03, 0.03), 0.3), 0.8)
        vertices += struct.pack("<3f3B", 1.45 * x, y, z, *(round(255 * grey * tint) for tint in (1, 0.92, 0.83)))
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(numbers)}"]
    header += [f"property float {name}" for name in "xyz"]
    header += [f"property uchar {name}" for name in ("red", "green", "blue")]
    header += [f"element face {6 * cells * cells}", "property list uchar ushort vertex_indices", "end_header\n"]
    return "\n".join(header).encode() + vertices + faces


if __name__ == "__main__":
    Path(__file__).with_name("duck.tri").write_text(duck())
    Path(__file__).with_name("asteroid.ply").write_bytes(asteroid())
