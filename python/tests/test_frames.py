"""What a frame holds, against answers worked out by hand."""

import io
import subprocess

import numpy as np
import PIL.Image
import pytest
import trimesh

import rastrum
from rastrum import Camera, DirectionalLight, Material, Mesh, PointLight, Scene, Texture

RED = Material("red", shading="unlit")
QUARTER = np.pad(np.ones((4, 4), bool), [(4, 0), (4, 0)])


def test_every_output_of_a_square(camera, square):
    scene = Scene()
    node = scene.add(square, material=RED)
    frame = scene.render(camera, 8, alpha=True, depth=True, normals="world", ids=True, faces=True)
    assert (frame.color[QUARTER] == [255, 0, 0, 255]).all() and not frame.color[~QUARTER][:, 3].any()
    np.testing.assert_allclose(frame.depth, 2 * QUARTER, atol=1e-5)
    np.testing.assert_allclose(frame.normals, QUARTER[..., None] * [0, 0, -1], atol=1e-5)
    assert (frame.ids == node.id * QUARTER).all()
    assert (frame.faces[4, 7], frame.faces[7, 4], frame.faces[0, 0]) == (0, 1, -1)
    # The centre of that pixel is (7/8, 1/8).
    np.testing.assert_allclose(frame.barycentrics[4, 7], [1 / 8, 6 / 8, 1 / 8], atol=1e-4)


def test_faces_and_barycentrics_lead_back_to_each_pixels_point(camera, shift):
    mesh = trimesh.creation.torus(1, 0.4)
    faces = np.random.default_rng(0).permutation(np.vstack([mesh.faces, [[0, 0, 0]]]))
    scene = Scene()
    # So near that some triangles are clipped.
    node_pose = shift(0.7, 0, 0.35) @ trimesh.transformations.rotation_matrix(1, [1, 0, 0])
    scene.add(Mesh(mesh.vertices, faces), node_pose)
    K = np.array([[30, 0, 31.5], [0, 30, 31.5], [0, 0, 1]])
    frame = scene.render(Camera.pinhole(K, convention="opencv", near=0.05), 64, depth=True, faces=True)
    rows, columns = np.nonzero(frame.faces >= 0)
    corners = trimesh.transform_points(mesh.vertices, node_pose)[faces[frame.faces[rows, columns]]]
    points = (corners * frame.barycentrics[rows, columns][..., None]).sum(axis=1)
    assert len(rows) > 500
    np.testing.assert_allclose(points[:, 2], frame.depth[rows, columns], atol=2e-3)
    np.testing.assert_allclose((points @ K.T)[:, :2] / points[:, 2:], np.column_stack([columns, rows]), atol=0.05)


def test_normals_in_the_cameras_frame(square):
    scene = Scene()
    scene.add(square)
    tilted = Camera.look_at((0.5, 3.5, 6), (0.5, 0.5, 2), fov=5)
    np.testing.assert_allclose(scene.render(tilted, 3, normals="camera").normals[1, 1], [0, -0.6, 0.8], atol=1e-3)


def test_a_translucent_mesh_is_laid_over_a_picture_in_linear_light(camera, square):
    scene = Scene()
    scene.add(square, material=Material("white", shading="unlit", alpha=0.5))
    behind = np.zeros((8, 8, 3), np.uint8)
    behind[0, 0] = 1, 2, 3
    color = scene.render(camera, 8, over=behind).color
    assert color[0, 0].tolist() == [1, 2, 3] and color[6, 6].tolist() == [188] * 3


def test_lights_follow_lamberts_law_and_can_change(camera, square, shift):
    scene = Scene(ambient=0)
    scene.add(square)
    lamp = scene.add(DirectionalLight(direction=(3**0.5, 0, 1)))
    assert scene.render(camera, 8).color[4, 4].tolist() == [188] * 3
    lamp.light, lamp.pose = PointLight(intensity=2), shift(1 / 8, 1 / 8)
    assert scene.render(camera, 8).color[4, 4].tolist() == [188] * 3
    lamp.light = None
    assert not scene.render(camera, 8).color.any()


def test_poses_vertices_materials_and_visibility_change_between_frames(camera, square, shift):
    scene = Scene()
    parent = scene.add()
    node, twin = scene.add(square, parent=parent, material=RED), scene.add(square, shift(0, -1))

    def covered(own=node):
        return np.argwhere(scene.render(camera, 8, ids=True).ids == own.id).tolist()

    parent.pose = shift(-1, -1)
    assert covered()[0] == [0, 0] and len(covered()) == 16
    node.set_vertices(np.array([[0, 0, 8], [1, 0, 8], [1, 1, 8], [0, 1, 8]]) / 4)
    assert covered() == [[0, 0]] and len(covered(twin)) == 16
    node.material = Material("blue", shading="unlit")
    assert scene.render(camera, 8).color[0, 0].tolist() == [0, 0, 255]
    parent.visible = False
    assert not covered()
    parent.remove()
    with pytest.raises(ValueError, match="removed"):
        node.pose = shift()


def test_textures_and_points(camera):
    picture = Texture(np.array([[[255, 0, 0]], [[0, 255, 0]]], np.uint8), filter="nearest")
    corners, uvs = [[-1, -1, 2], [1, -1, 2], [1, 1, 2], [-1, 1, 2]], [[0, 1], [1, 1], [1, 0], [0, 0]]
    scene = Scene()
    scene.add(Mesh(corners, [[0, 1, 2], [0, 2, 3]], uvs=uvs), material=Material(shading="unlit", texture=picture))
    scene.add(Mesh([[9, 9, 9], [1 / 16, 1 / 16, 1]], colors=[[0, 0, 1.0]] * 2), material=Material(shading="unlit"))
    frame = scene.render(camera, 8, faces=True)
    assert frame.color[[0, 7, 4], [0, 0, 4]].tolist() == [[255, 0, 0], [0, 255, 0], [0, 0, 255]]
    assert frame.faces[4, 4] == 1


def test_many_cameras_give_the_bytes_of_each_alone_on_any_number_of_threads():
    scene = Scene(antialias="msaa4")
    scene.add("assets/teapot.obj")
    scene.add(DirectionalLight(direction=(1, -1, 0), shadows=True))
    cameras = [Camera.look_at((9 * np.sin(k), 4, 9 * np.cos(k))) for k in range(50)]
    wanted = {"size": (48, 32), "depth": True, "normals": "camera", "ids": True, "faces": True}
    alone = [vars(scene.render(own, **wanted)) for own in cameras]
    for threads in (1, 3, None):
        rastrum.set_threads(threads)
        for name, stacked in vars(scene.render(cameras, **wanted)).items():
            assert (stacked == [frame[name] for frame in alone]).all(), name


@pytest.mark.parametrize(
    ("file", "options", "flags"),
    [
        ("assets/teapot.obj", {"azimuth": 70, "edges": True}, "--azimuth 70 --edges"),
        ("assets/figure.glb", {"animation": "Wave", "time": 0.5}, "--animation Wave --time 0.5"),
        ("assets/teapot.obj", {"background": "transparent"}, "--background transparent"),
        ("config.ron", {"scene": "mirrors"}, "--scene mirrors"),
    ],
)
def test_the_command_line_gives_the_same_bytes(file, options, flags):
    command = f"cargo run --quiet -- render {file} --size 160x90 -o - {flags}".split()
    png = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    image = rastrum.render(file, (160, 90), **options)
    assert (image == np.array(PIL.Image.open(io.BytesIO(png)).convert("RGBA"))[..., : image.shape[2]]).all()


def test_a_trimesh_draws_in_one_line_and_shows_in_a_notebook():
    box = trimesh.creation.box()
    box.visual.vertex_colors = [0, 0, 255, 255]
    image = rastrum.render(box, 32, shading="unlit")
    assert image[16, 16].tolist() == [0, 0, 255]
    assert (np.array(PIL.Image.open(io.BytesIO(image._repr_png_()))) == image).all()
