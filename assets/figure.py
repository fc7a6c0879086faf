"""Writes figure.glb, the skinned figure of the demo: `python3 assets/figure.py`.

Each limb is one tube that spans a chain of joints. A ring of vertices near a joint shares its weight
between the bones on either side, and its colour shows that mix.
"""

import colorsys
import itertools
import json
import math
import struct
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Vector = tuple[float, float, float]
Json = dict[str, Any]

# Each joint's parent, its place in the bind pose, and how far along +Y its bone reaches.
JOINTS: dict[str, tuple[str | None, Vector, float]] = {
    "hips": (None, (0, 0.92, 0), 0.24),
    "chest": ("hips", (0, 1.16, 0), 0.32),
    "head": ("chest", (0, 1.48, 0), 0.28),
}
# Each tube's joints, its x, and its radius at heights that rise.
TUBES: list[tuple[list[str], float, list[tuple[float, float]]]] = [
    (
        ["hips", "chest", "head"],
        0,
        [(0.8, 0), (0.84, 0.11), (0.95, 0.16), (1.12, 0.125), (1.34, 0.18), (1.43, 0.14), (1.49, 0.05)]
        + [(1.54, 0.07), (1.6, 0.11), (1.68, 0.12), (1.76, 0.085), (1.8, 0)],
    )
]
for side, sign in [("left", 1), ("right", -1)]:
    JOINTS[f"{side} thigh"] = ("hips", (0.085 * sign, 0.92, 0), -0.44)
    JOINTS[f"{side} shin"] = (f"{side} thigh", (0.085 * sign, 0.48, 0), -0.44)
    JOINTS[f"{side} arm"] = ("chest", (0.205 * sign, 1.39, 0), -0.3)
    JOINTS[f"{side} forearm"] = (f"{side} arm", (0.205 * sign, 1.09, 0), -0.3)
    leg = [(0, 0), (0.02, 0.05), (0.1, 0.045), (0.33, 0.066), (0.48, 0.058), (0.8, 0.088), (0.95, 0.06), (0.98, 0)]
    arm = [(0.74, 0), (0.78, 0.04), (0.86, 0.032), (1.02, 0.046), (1.09, 0.043), (1.37, 0.06), (1.41, 0.047), (1.43, 0)]
    TUBES.append(([f"{side} shin", f"{side} thigh"], 0.085 * sign, leg))
    TUBES.append(([f"{side} forearm", f"{side} arm"], 0.205 * sign, arm))

NAMES = list(JOINTS)
RINGS, SIDES, KEYS = 30, 14, 16
# Half the height over which two bones share a vertex.
BLEND = 0.09

data = bytearray()
views: list[Json] = []
accessors: list[Json] = []


def accessor(rows: Sequence[Sequence[float]], code: str = "f") -> int:
    values = [value for row in rows for value in row]
    data.extend(bytes(-len(data) % 4))
    views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(values) * struct.calcsize(code)})
    data.extend(struct.pack(f"<{len(values)}{code}", *values))
    columns = list(zip(*struct.iter_unpack(f"<{len(rows[0])}{code}", data[views[-1]["byteOffset"] :]), strict=True))
    accessors.append(
        {
            "bufferView": len(views) - 1,
            "componentType": {"B": 5121, "H": 5123, "f": 5126}[code],
            "count": len(rows),
            "type": {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[len(rows[0])],
            "min": [min(column) for column in columns],
            "max": [max(column) for column in columns],
        }
    )
    return len(accessors) - 1


def radius_at(profile: list[tuple[float, float]], y: float) -> float:
    (low, start), (high, end) = next(pair for pair in itertools.pairwise(profile) if y <= pair[1][0] + 1e-9)
    return start + (end - start) * (y - low) / (high - low)


def weights_at(chain: list[str], y: float) -> list[float]:
    """Each bone has what lies above its lower end, less what the next one has."""
    above = [1.0]
    for name in chain[1:]:
        _, place, length = JOINTS[name]
        share = min(max((y - min(place[1], place[1] + length)) / (2 * BLEND) + 0.5, 0), 1)
        above.append(share * share * (3 - 2 * share))
    return [own - next_one for own, next_one in itertools.pairwise([*above, 0])]


def color_of(name: str) -> Vector:
    return colorsys.hsv_to_rgb(NAMES.index(name) * 0.38 % 1, 0.85, 0.85)


def skin() -> Json:
    positions: list[Vector] = []
    colors, joints, weights, corners = [], [], [], []
    for chain, x, profile in TUBES:
        first = len(positions)
        for ring in range(RINGS + 1):
            # Rings crowd towards the ends, which are round.
            share = ring / RINGS - 0.08 * math.sin(math.tau * ring / RINGS)
            y = profile[0][0] + (profile[-1][0] - profile[0][0]) * share
            radius, own = radius_at(profile, y), weights_at(chain, y)
            for angle in (math.tau * k / SIDES for k in range(SIDES)):
                positions.append((x + radius * math.sin(angle), y, 0.85 * radius * math.cos(angle)))
                colors.append(
                    [sum(w * color_of(name)[k] for w, name in zip(own, chain, strict=True)) for k in range(3)]
                )
                joints.append(([NAMES.index(name) for name in chain] + [0, 0])[:4])
                weights.append([*own, 0, 0][:4])
        for a in range(first, first + RINGS * SIDES):
            b = a + 1 if (a - first + 1) % SIDES else a + 1 - SIDES
            corners += [[a], [b], [b + SIDES], [a], [b + SIDES], [a + SIDES]]
    attributes = {"POSITION": accessor(positions), "COLOR_0": accessor(colors)}
    attributes |= {"JOINTS_0": accessor(joints, "B"), "WEIGHTS_0": accessor(weights)}
    ghost = {"KHR_materials_variants": {"mappings": [{"material": 2, "variants": [0]}]}}
    primitive = {"attributes": attributes, "indices": accessor(corners, "H"), "material": 0, "extensions": ghost}
    return {"primitives": [primitive]}


def bone() -> Json:
    """An octahedron from the origin to 1 along +Y."""
    waist = [(0.07, 0.2, 0), (0, 0.2, -0.07), (-0.07, 0.2, 0), (0, 0.2, 0.07)]
    faces = [[waist[k - 1], waist[k], (0, 1, 0), waist[k], waist[k - 1], (0, 0, 0)] for k in range(4)]
    return {"primitives": [{"attributes": {"POSITION": accessor([p for face in faces for p in face])}, "material": 1}]}


def clip(name: str, seconds: float, axis: int, turns: dict[str, Callable[[float], float]]) -> Json:
    """Each joint's degrees about one axis, by the phase of the cycle."""
    times = accessor([[seconds * key / KEYS] for key in range(KEYS + 1)])
    samplers: list[Json] = []
    channels = []
    for joint, degrees in turns.items():
        halves = [math.radians(degrees(math.tau * key / KEYS)) / 2 for key in range(KEYS + 1)]
        rotations = [[math.sin(half) * (k == axis) for k in range(3)] + [math.cos(half)] for half in halves]
        channels.append({"sampler": len(samplers), "target": {"node": NAMES.index(joint), "path": "rotation"}})
        samplers.append({"input": times, "output": accessor(rotations)})
    return {"name": name, "samplers": samplers, "channels": channels}


def stride(side: str, lead: float) -> dict[str, Callable[[float], float]]:
    return {
        f"{side} thigh": lambda phase: -7 - 19 * math.sin(phase + lead),
        f"{side} shin": lambda phase: 4 + 50 * max(math.cos(phase + lead + 0.3), 0) ** 2,
        f"{side} arm": lambda phase: 28 * math.sin(phase + lead),
        f"{side} forearm": lambda phase: -38 + 20 * math.sin(phase + lead),
    }


def nodes() -> list[Json]:
    joints, bones = [], []
    for index, (name, (parent, place, length)) in enumerate(JOINTS.items()):
        origin = JOINTS[parent][1] if parent else (0, 0, 0)
        children = [NAMES.index(child) for child in NAMES if JOINTS[child][0] == name] + [len(NAMES) + index]
        joints.append(
            {"name": name, "translation": [a - b for a, b in zip(place, origin, strict=True)], "children": children}
        )
        bones.append({"name": f"{name} bone", "mesh": 1, "scale": [0.4, 0.95 * length, 0.4]})
    return [*joints, *bones, {"name": "skin", "mesh": 0, "skin": 0}]


def main() -> None:
    binds = [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1] for _, (x, y, z), _ in JOINTS.values()]
    wave: dict[str, Callable[[float], float]] = {
        "left arm": lambda phase: 105 + 8 * math.sin(phase),
        "left forearm": lambda phase: 55 + 35 * math.sin(phase),
        "chest": lambda phase: 5 + 5 * math.sin(phase),
        "head": lambda phase: -8 * math.sin(phase),
    }
    plastic = {"metallicFactor": 0, "roughnessFactor": 0.45}
    document = {
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_materials_variants"],
        "extensions": {"KHR_materials_variants": {"variants": [{"name": "ghost"}]}},
        "scenes": [{"nodes": [0, 2 * len(NAMES)]}],
        "nodes": nodes(),
        "meshes": [skin(), bone()],
        "materials": [
            {"pbrMetallicRoughness": plastic},
            {"pbrMetallicRoughness": plastic},
            {"pbrMetallicRoughness": plastic | {"baseColorFactor": [1, 1, 1, 0.15]}, "alphaMode": "BLEND"},
        ],
        "skins": [{"joints": list(range(len(NAMES))), "inverseBindMatrices": accessor(binds)}],
        "animations": [clip("Walk", 1.2, 0, stride("left", 0) | stride("right", math.pi)), clip("Wave", 1, 2, wave)],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN\0") + data
    Path(__file__).with_suffix(".glb").write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


if __name__ == "__main__":
    main()
