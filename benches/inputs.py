"""Large inputs for the breadth benchmarks, made on first use."""

import json
import struct
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

Mesh = tuple[np.ndarray, np.ndarray]


def blob(triangles: int, stretch: float = 1) -> Mesh:
    """A bumpy ring. With `stretch`, its triangles are that many times as long as they are wide."""
    rows = max(int((triangles / 8 / stretch) ** 0.5), 3)
    columns = triangles // 2 // rows
    u, v = np.meshgrid(np.arange(columns) * 2 * np.pi / columns, np.arange(rows) * 2 * np.pi / rows, indexing="ij")
    tube = 0.35 + 0.03 * np.sin(23 * u) * np.sin(7 * v)
    ring = 1 + tube * np.cos(v)
    points = np.stack([ring * np.cos(u), tube * np.sin(v), ring * np.sin(u)], -1).reshape(-1, 3)
    a = np.arange(u.size).reshape(u.shape)
    b, d = np.roll(a, -1, 1), np.roll(a, -1, 0)
    c = np.roll(b, -1, 0)
    return points.astype("<f4"), np.stack([a, b, c, a, c, d], -1).reshape(-1, 3).astype("<u4")


def shuffled(mesh: Mesh) -> Mesh:
    return mesh[0], np.random.default_rng(1).permutation(mesh[1])


def rows(pattern: str, values: np.ndarray) -> str:
    return "".join(pattern * len(part) % tuple(part.ravel().tolist()) for part in np.array_split(values, 64))


def write_mesh(path: Path, mesh: Mesh) -> None:
    points, faces = mesh
    match path.suffix:
        case ".obj":
            path.write_text(rows("v %.6f %.6f %.6f\n", points) + rows("f %d %d %d\n", faces + 1))
        case ".stl":
            records = np.zeros(len(faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
            records["corners"] = points[faces]
            path.write_bytes(bytes(80) + struct.pack("<I", len(faces)) + records.tobytes())
        case ".ply":
            records = np.full(len(faces), 3, [("count", "u1"), ("corners", "<u4", 3)])
            records["corners"] = faces
            header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n"
            header += "".join(f"property float {axis}\n" for axis in "xyz")
            header += f"element face {len(faces)}\nproperty list uchar uint vertex_indices\nend_header\n"
            path.write_bytes(header.encode() + points.tobytes() + records.tobytes())
        case ".glb":
            data = points.tobytes() + faces.tobytes()
            views = [dict(buffer=0, byteLength=points.nbytes), dict(buffer=0, byteOffset=points.nbytes, byteLength=faces.nbytes)]
            accessors = [dict(bufferView=0, componentType=5126, count=len(points), type="VEC3")]
            accessors += [dict(bufferView=1, componentType=5125, count=faces.size, type="SCALAR")]
            meshes = [dict(primitives=[dict(attributes=dict(POSITION=0), indices=1)])]
            root = dict(asset=dict(version="2.0"), buffers=[dict(byteLength=len(data))], bufferViews=views)
            text = json.dumps(root | dict(accessors=accessors, meshes=meshes)).encode()
            text += b" " * (-len(text) % 4)
            chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN\0") + data
            path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
        case ".3mf":
            vertices = rows('<vertex x="%.6f" y="%.6f" z="%.6f"/>', points)
            triangles = rows('<triangle v1="%d" v2="%d" v3="%d"/>', faces)
            body = f"<mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh>"
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                model = f'<model><resources><object id="1">{body}</object></resources><build><item objectid="1"/></build></model>'
                archive.writestr("3D/3dmodel.model", model)
        case ".tri":
            corners = points[faces].reshape(-1, 9)
            path.write_text(rows("%.3f " * 17 + "%.3f\n", np.c_[corners * 250, np.abs(corners)]))


def write_grid(path: Path, side: int) -> None:
    x, y = np.meshgrid(*[np.linspace(0, 40, side, dtype="f4")] * 2)
    heights = (900 + 600 * np.sin(x) * np.cos(0.7 * y) + 150 * np.sin(5 * x + 3 * np.sin(4 * y))).astype(">i2")
    if path.suffix == ".hgt":
        path.write_bytes(heights.tobytes())
    else:
        path.write_text(f"ncols {side}\nnrows {side}\ncellsize 30\n" + rows("%d " * side + "\n", heights))


def write_texture(path: Path, side: int) -> None:
    noise = np.random.default_rng(2).integers(0, 256, (side // 8, side // 8, 3), dtype="u1")
    Image.fromarray(noise).resize((side, side), Image.BILINEAR).save(path)


MAKERS: dict[str, Callable[[Path], None]] = {
    "70k": lambda path: write_mesh(path, blob(70_000)),
    "1m": lambda path: write_mesh(path, blob(1_000_000)),
    "10m": lambda path: write_mesh(path, blob(10_000_000)),
    "1m-shuffled": lambda path: write_mesh(path, shuffled(blob(1_000_000))),
    "10m-shuffled": lambda path: write_mesh(path, shuffled(blob(10_000_000))),
    "100k-slivers": lambda path: write_mesh(path, blob(100_000, stretch=400)),
    "500k-points": lambda path: write_mesh(path, (blob(1_000_000)[0], np.zeros((0, 3), "<u4"))),
    "5m-points": lambda path: write_mesh(path, (blob(10_000_000)[0], np.zeros((0, 3), "<u4"))),
    "1201": lambda path: write_grid(path, 1201),
    "3601": lambda path: write_grid(path, 3601),
    "1k": lambda path: write_texture(path, 1024),
    "8k": lambda path: write_texture(path, 8192),
}


def make(folder: Path, name: str) -> Path:
    """The file `name`, such as `1m.stl`, whose stem is a key of MAKERS."""
    path = folder / name
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        MAKERS[path.stem](path)
    return path
