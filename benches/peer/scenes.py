"""The comparison scenes as plain data, and their RON form (see ../CONTRACT.md).

Everything visible moves in every frame, so neither renderer can reuse a picture or a shadow map.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import meshes
import numpy as np
from PIL import Image

TEAPOT = Path(__file__).resolve().parents[2] / "assets" / "teapot.obj"
Node = dict[str, Any]  # a RON struct; the key "kind" makes it an enum variant


@dataclass
class Scene:
    name: str
    seed: int
    model: Path = TEAPOT
    size: tuple[int, int] = (1920, 1080)
    samples: int = 1
    camera: Node = field(default_factory=dict)
    entities: list[Node] = field(default_factory=list)
    meshes: dict[str, meshes.Mesh] = field(default_factory=dict)
    textures: dict[str, np.ndarray] = field(default_factory=dict)
    background = (0.16, 0.18, 0.24)
    ambient = (0.35, 0.35, 0.38)

    def __post_init__(self) -> None:
        self.rng = np.random.default_rng(self.seed)

    def look(self, position: tuple, target: tuple, fov: float = 45) -> None:
        projection = {"kind": "Perspective", "fov": fov}
        self.camera = dict(position=position, target=target, projection=projection, near=0.1, far=400)

    def sun(self, shadows: bool = False) -> None:
        self.light("Directional", (0, 0, 0), direction=(-0.6, -1, -0.5), intensity=0.9, shadows=shadows)

    def light(self, kind: str, at: tuple, color: tuple = (1, 1, 1), **rest: Any) -> None:
        self.entities.append(dict(transform=dict(translation=at), light=dict(kind=kind, color=color, **rest)))

    def turn(self, children: list[Node]) -> None:
        start = dict(rotation=(0, self.rng.uniform(0, 360), 0))
        self.entities.append(dict(transform=start, spin=(0, 20, 0), children=children))

    def color(self) -> tuple:
        return tuple(self.rng.uniform(0.35, 1, 3))

    def write(self, folder: Path) -> Path:
        path = folder / "scene.ron"
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            for name, mesh in self.meshes.items():
                mesh.write_obj(folder / name)
            for name, texels in self.textures.items():
                Image.fromarray(texels).save(folder / name)
            body = {key: getattr(self, key) for key in ("name", "camera", "background", "ambient")}
            body |= dict(antialias="Msaa4" if self.samples == 4 else "Off", entities=self.entities)
            path.write_text(ron(dict(scenes=[body])) + "\n")
        return path


def ron(value: Any, key: str = "") -> str:
    match value:
        case dict():
            fields = (f"{k}: {ron(v, k)}" for k, v in value.items() if k != "kind")
            return f"{value.get('kind', '')}({', '.join(fields)})"
        case list():
            return "[\n" + "".join(f"{ron(item)},\n" for item in value) + "]"
        case tuple():
            return f"({', '.join(map(ron, value))})"
        case str() if key == "mesh":
            return f"File({json.dumps(value)})"
        case str() if key in ("shading", "antialias"):
            return value
        case str() | bool():
            return json.dumps(value)
    return str(round(float(value), 5))


def body(mesh: str, at=(0, 0, 0), scale=(1, 1, 1), rotation=(0, 0, 0), **material: Any) -> Node:
    plain = dict(shading="Phong", color=(1, 1, 1), specular=(0, 0, 0), shininess=32, double_sided=False)
    transform = dict(translation=tuple(at), rotation=tuple(rotation), scale=tuple(scale))
    return dict(mesh=mesh, transform=transform, material=plain | material)


GLOSS = dict(specular=(0.7, 0.7, 0.7), shininess=48)


def teapot(s: Scene) -> None:
    """A Phong-shaded model casting a shadow on a textured floor."""
    s.meshes = {"model.obj": meshes.read_model(s.model), "floor.obj": meshes.floor(4)}
    s.textures = {"bricks.png": meshes.bricks(s.rng, 512)}
    top = s.meshes["model.obj"].positions[:, 1].max()
    s.look((0, 0.9 + top * 0.8, 1.5 + top), (0, top * 0.42, 0))
    s.sun(shadows=True)
    ground = body("floor.obj", scale=(4, 1, 4), texture="bricks.png", casts_shadow=False)
    s.turn([body("model.obj", color=s.color(), **GLOSS), ground])


def teapot_aa(s: Scene) -> None:
    """The same, with 4x multisampling."""
    teapot(s)
    s.samples = 4


def thumbnail(s: Scene) -> None:
    """A small picture of one model, where fixed costs show."""
    s.meshes = {"model.obj": meshes.read_model(s.model)}
    top = s.meshes["model.obj"].positions[:, 1].max()
    s.size, s.samples = (512, 512), 4
    s.look((0, 0.6 + top, 2.8), (0, top / 2, 0))
    s.sun()
    s.turn([body("model.obj", color=s.color(), **GLOSS)])


def dense(s: Scene) -> None:
    """One mesh of a million triangles, each about a pixel."""
    s.meshes = {"knot.obj": meshes.knot(2500, 200, ripple=0.06)}
    s.look((0, 1.7, 1.9), (0, -0.1, 0))
    s.sun()
    s.turn([body("knot.obj", rotation=(-75, 0, 0), scale=(1.2,) * 3, color=s.color(), **GLOSS)])


def terrain(s: Scene) -> None:
    """A million Gouraud-shaded triangles with vertex colours."""
    s.meshes = {"terrain.obj": meshes.terrain(s.rng, 708)}
    s.look((0, 8.5, 12), (0, 0.5, 1))
    s.sun()
    s.turn([body("terrain.obj", scale=(10, 10, 10), shading="Gouraud")])


def fleet(s: Scene) -> None:
    """10,000 entities of 576 triangles each, all around the camera."""
    s.meshes = {"ship.obj": meshes.knot(48, 6, ripple=0)}
    s.look((0, 16, 40), (0, 0, 0), fov=60)
    s.sun()
    places = s.rng.uniform((-70, -10, -70), (70, 10, 70), (10_000, 3))
    s.turn([body("ship.obj", at, rotation=s.rng.uniform(0, 360, 3), color=s.color(), **GLOSS) for at in places])


def city(s: Scene) -> None:
    """A street-level view: large textured triangles, near clipping, overdraw, four point lights."""
    s.meshes = {"box.obj": meshes.box(), "floor.obj": meshes.floor(40)}
    s.textures = {f"wall{k}.png": meshes.bricks(s.rng, 1024) for k in range(4)}
    s.look((0, 1.7, 0), (0, 2.2, -10), fov=65)
    for x, z in [(-2, -2), (3, -7), (-7, -14), (7, -21)]:
        s.light("Point", (x, 4, z), s.color(), intensity=22)
    blocks = [body("floor.obj", scale=(80, 1, 80), texture="wall0.png", **GLOSS)]
    for x in np.arange(-15.5, 16) * 5:
        for z in np.arange(-15.5, 16) * 5:
            height, wall = s.rng.uniform(1, 3) + np.hypot(x, z) / 6, f"wall{s.rng.integers(1, 4)}.png"
            if np.hypot(x, z) > 5:
                blocks.append(body("box.obj", (x, height, z), (1.4, height, 1.4), texture=wall, **GLOSS))
    s.turn(blocks)


def bubbles(s: Scene) -> None:
    """216 alpha-blended spheres, several layers deep."""
    s.meshes = {"ball.obj": meshes.sphere(24, 16)}
    s.look((0, 5, 13), (0, 0, 0), fov=50)
    s.sun()
    places = (np.mgrid[:6, :6, :6].reshape(3, -1).T - 2.5) * 2.4 + s.rng.uniform(-0.15, 0.15, (216, 3))
    s.turn([body("ball.obj", at, color=s.color(), alpha=0.35, **GLOSS) for at in places])


BUILDERS: dict[str, Callable[[Scene], None]] = {
    build.__name__: build for build in (teapot, teapot_aa, thumbnail, dense, terrain, fleet, city, bubbles)
}
