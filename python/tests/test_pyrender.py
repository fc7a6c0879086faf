"""pyrender's API, against answers worked out by hand."""

import numpy as np
import pytest
import trimesh

import rastrum.pyrender as pyrender
from rastrum.pyrender import RenderFlags


@pytest.fixture
def scene(shift):
    """A unit cube whose front is 2 from the camera, and covers the middle 8 x 8 of 16 x 16 pixels."""
    scene = pyrender.Scene()
    scene.add(pyrender.Mesh.from_trimesh(trimesh.creation.box(), smooth=False), name="cube")
    scene.add(pyrender.IntrinsicsCamera(16, 16, 8, 8), pose=shift(z=2.5))
    return scene


def draw(scene, flags=RenderFlags.NONE, *arguments):
    return pyrender.OffscreenRenderer(16, 16).render(scene, flags, *arguments)


def cube(scene):
    return next(iter(scene.get_nodes(name="cube")))


def test_the_defaults_are_a_black_mesh_on_white(scene):
    color, depth = draw(scene)
    assert (color.dtype, depth.dtype) == (np.uint8, np.float32)
    np.testing.assert_allclose(depth, np.pad(np.full((8, 8), 2), 4), atol=1e-5)
    assert (color == 255 * (depth == 0)[..., None]).all()
    assert (draw(scene, RenderFlags.DEPTH_ONLY) == depth).all()


def test_an_intensity_of_pi_lights_a_matt_surface_to_its_colour(scene):
    material = pyrender.MetallicRoughnessMaterial(baseColorFactor=[0.5, 0.5, 0.5, 1], metallicFactor=0)
    cube(scene).mesh.primitives[0].material = material
    scene.add(pyrender.DirectionalLight(intensity=np.pi))
    assert abs(int(draw(scene)[0][8, 8, 0]) - 188) <= 3


def test_a_kept_renderer_follows_the_scene(scene, shift):
    renderer = pyrender.OffscreenRenderer(16, 16)
    assert renderer.render(scene)[1][8, 8] == pytest.approx(2)
    scene.set_pose(cube(scene), shift(z=-1))
    assert renderer.render(scene)[1][8, 8] == pytest.approx(3)
    cube(scene).mesh.primitives[0].positions = 2 * cube(scene).mesh.primitives[0].positions
    assert renderer.render(scene)[1][8, 8] == pytest.approx(2.5)
    scene.remove_node(cube(scene))
    assert not renderer.render(scene)[1].any()


def test_segmentation_and_alpha(scene):
    color, _ = draw(scene, RenderFlags.SEG, {cube(scene): [1, 2, 3]})
    assert color[8, 8].tolist() == [1, 2, 3] and not color[0, 0].any()
    scene.bg_color = [0, 0, 0, 0]
    assert draw(scene, RenderFlags.RGBA)[0][[0, 8], [0, 8], 3].tolist() == [0, 255]


def test_face_colours_instances_and_points(scene, shift):
    box = trimesh.creation.box([0.25, 0.25, 1])
    box.visual.face_colors = [255, 0, 0, 255]
    cube(scene).mesh = pyrender.Mesh.from_trimesh(box, smooth=False, poses=[shift(-0.5), shift(0.5)])
    scene.add(pyrender.Mesh.from_points([[1 / 16, 7 / 16, 0.5]], colors=[[0.0, 1.0, 0.0]]))
    color, _ = draw(scene, RenderFlags.FLAT)
    assert color[[8, 8, 4, 8], [3, 12, 8, 8]].tolist() == [[255, 0, 0], [255, 0, 0], [0, 255, 0], [255] * 3]


def test_an_orthographic_camera_and_a_hierarchy(scene, shift):
    scene.remove_node(scene.main_camera_node)
    rig = scene.add(pyrender.PointLight(), pose=shift(z=3))
    node = scene.add(pyrender.OrthographicCamera(2, 2), pose=shift(z=1), parent_node=rig)
    np.testing.assert_allclose(scene.get_pose(node), shift(z=4))
    np.testing.assert_allclose(draw(scene)[1], np.pad(np.full((4, 4), 3.5), 6), atol=1e-4)


def test_what_is_not_offered_says_what_to_use(scene):
    with pytest.raises(NotImplementedError, match="OffscreenRenderer"):
        pyrender.Viewer(scene)
    with pytest.raises(NotImplementedError, match="normals="):
        draw(scene, RenderFlags.FACE_NORMALS)


def test_rough_metal_is_as_dark_as_single_scattering_leaves_it(scene):
    cube(scene).mesh.primitives[0].material = pyrender.MetallicRoughnessMaterial()
    scene.add(pyrender.DirectionalLight(intensity=np.pi))
    # Head-on, at a roughness of 1, D is 1 / pi and V is 1 / 4.
    assert abs(int(draw(scene)[0][8, 8, 0]) - 137) <= 1


def test_cameras_with_projection_matrices_of_their_own(scene, shift):
    class Same(pyrender.IntrinsicsCamera):
        def get_projection_matrix(self, width=None, height=None):
            return super().get_projection_matrix(width, height)

    class WeakPerspective(pyrender.Camera):
        def get_projection_matrix(self, width=None, height=None):
            return np.array([[1, 0, 0, 0.25], [0, 0.5, 0, 0], [0, 0, -1, 0], [0, 0, 0, 1]])

    scene.main_camera_node.camera = Same(16, 8, 6, 9, zfar=None)
    assert ((draw(scene)[1] > 0) == np.pad(np.ones((4, 8), bool), [(7, 5), (2, 6)])).all()
    scene.main_camera_node.camera = WeakPerspective()
    scene.set_pose(scene.main_camera_node, shift())
    np.testing.assert_allclose(draw(scene)[1], np.pad(np.full((4, 8), 0.5), [(6, 6), (6, 2)]), atol=1e-4)
