"""Ordinary arrays are taken, and wrong ones are named."""

import numpy as np
import pytest

import rastrum
from rastrum import Camera, Material, Mesh, Scene

VERTICES = np.array([[0, 0, 2], [1, 0, 2], [1, 1, 2]])
FACES = np.array([[0, 1, 2]])


@pytest.mark.parametrize(
    "change",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        lambda array: array.astype(np.float16),
        lambda array: array.astype(">i2"),
        lambda array: array.astype(np.uint64),
        lambda array: np.repeat(array, 2, axis=1)[:, ::2],
        lambda array: np.broadcast_to(array, array.shape),
    ],
)
def test_any_dtype_stride_or_list(change, camera):
    scene = Scene()
    scene.add(Mesh(change(VERTICES), change(FACES)), change(np.eye(4)))
    assert scene.render(camera, 8, depth=True).depth[4, 7] == pytest.approx(2)


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("vertices", lambda: Mesh(VERTICES[:, :2], FACES)),
        ("vertices", lambda: Mesh(VERTICES * np.nan, FACES)),
        ("vertices", lambda: Mesh([[1, 2, 3], [1]])),
        ("vertices", lambda: Scene().add(Mesh(VERTICES, FACES)).set_vertices(VERTICES[:2])),
        ("faces", lambda: Mesh(VERTICES, FACES + 1)),
        ("faces", lambda: Mesh(VERTICES, FACES - 1)),
        ("uvs", lambda: Mesh(VERTICES, FACES, uvs=[[0, 0]])),
        ("pose", lambda: Scene().add(pose=np.full((4, 4), np.nan))),
        ("pose", lambda: Scene().add(pose=np.eye(3))),
        ("pose", lambda: Camera.perspective(np.diag([0, 0, 0, 1]))),
        ("parent", lambda: Scene().add(parent=Scene().add())),
        ("K", lambda: Camera.pinhole(np.zeros((3, 3)), convention="opencv")),
        ("convention", lambda: Camera.pinhole(np.eye(3), convention="blender")),
        ("color", lambda: Material("no such colour")),
        ("shading", lambda: Material(shading="toon")),
        ("size", lambda: Scene().render(size=0)),
        ("size", lambda: Scene().render(size=10**6)),
        ("over", lambda: Scene().render(size=8, over=np.zeros((4, 4, 3)))),
        ("camera", lambda: Scene().render([np.eye(4)])),
    ],
)
def test_an_error_names_the_argument(name, call):
    with pytest.raises((TypeError, ValueError), match=f"`{name}`"):
        call()


def test_an_error_names_the_file_and_the_line(tmp_path):
    with pytest.raises(FileNotFoundError):
        rastrum.render(tmp_path / "none.obj")
    (tmp_path / "bad.obj").write_text("v 0 0 0\nv 1 oops 0\nf 1 2 2\n")
    with pytest.raises(ValueError, match=r"bad\.obj:2"):
        rastrum.render(tmp_path / "bad.obj")


def test_a_missing_side_file_is_a_warning(tmp_path):
    (tmp_path / "a.obj").write_text("mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with pytest.warns(UserWarning, match="gone.mtl"):
        rastrum.render(tmp_path / "a.obj", 8)


def test_empty_things_draw_nothing(camera):
    scene = Scene()
    scene.add(Mesh([], []))
    assert not scene.render(camera, 8, depth=True).depth.any()
    assert scene.render([], 8).color.shape == (0, 8, 8, 3)
