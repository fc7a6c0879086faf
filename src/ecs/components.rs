//! What entities carry.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use bevy_ecs::component::{Component, ComponentId, Mutable, RequiredComponentsRegistrator, StorageType};
use glam::{Affine3A, EulerRot, Mat3A, Vec2, Vec3};
use serde::Deserialize;

use super::Camera;
use crate::{
    geometry::{Bounds, Geometry, TriangleMesh},
    shade::{LightSource, Material},
};

/// Gives an entity a shape. Clones share their geometry.
#[derive(Clone, Component, Debug)]
#[require(Transform, Material, Sequence)]
pub struct Mesh(pub Arc<Geometry>);

impl Mesh {
    /// Prepares a mesh for drawing. It is an error if a triangle names a vertex that the mesh lacks,
    /// or if an attribute is neither empty nor as long as the positions.
    pub fn new(mesh: TriangleMesh) -> crate::Result<Self> {
        mesh.validate().map(|()| mesh.into())
    }

    /// Moves the vertices, in the numbering of [`Geometry::positions`]. Without `normals`, they are made
    /// anew, and what was a sharp edge stays one. Other entities with the same mesh keep the old shape.
    pub fn set_vertices(&mut self, positions: &[Vec3], normals: Option<&[Vec3]>) -> crate::Result<()> {
        Arc::make_mut(&mut self.0).set_vertices(positions, normals)
    }
}

/// [`Mesh::new`] for a mesh that is known to be sound. It panics on any other.
impl From<TriangleMesh> for Mesh {
    fn from(mesh: TriangleMesh) -> Self {
        Self(Arc::new(Geometry::new(mesh)))
    }
}

/// Places an entity within its parent: scale, then rotate, then translate.
#[derive(Clone, Component, Copy, Debug, PartialEq)]
#[require(GlobalTransform)]
pub struct Transform {
    /// Where the entity's origin goes.
    pub translation: Vec3,
    /// Degrees about X, then Y, then Z, which stay fixed.
    pub rotation: Vec3,
    /// The factor along each axis. A negative one mirrors.
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self { translation: Vec3::ZERO, rotation: Vec3::ZERO, scale: Vec3::ONE }
    }
}

impl Transform {
    /// A translation alone.
    pub fn at(x: f32, y: f32, z: f32) -> Self {
        Self { translation: Vec3::new(x, y, z), ..Self::default() }
    }

    /// The matrix from the entity's space to its parent's.
    pub fn matrix(&self) -> Affine3A {
        let radians = self.rotation.map(f32::to_radians);
        // Quarter turns leave 4e-8 where 0 is meant, which would tilt what should tie exactly.
        let exact = |axis: glam::Vec3A| axis.map(|value| if value.abs() < 2e-7 { 0.0 } else { value });
        let turn = Mat3A::from_euler(EulerRot::XYZEx, radians.x, radians.y, radians.z);
        let x = exact(turn.x_axis) * self.scale.x;
        let y = exact(turn.y_axis) * self.scale.y;
        let z = exact(turn.z_axis) * self.scale.z;
        Affine3A::from_cols(x, y, z, self.translation.into())
    }
}

/// Places an entity within its parent by a matrix, which may come from a quaternion or a 4 x 4 pose.
/// It applies after the entity's [`Transform`], which by default changes nothing.
#[derive(Clone, Component, Copy, Debug)]
#[require(Transform)]
#[component(on_remove = touch_transform)]
pub struct LocalMatrix(pub Affine3A);

impl From<glam::Mat4> for LocalMatrix {
    fn from(matrix: glam::Mat4) -> Self {
        Self(Affine3A::from_mat4(matrix))
    }
}

impl From<glam::Quat> for LocalMatrix {
    fn from(rotation: glam::Quat) -> Self {
        Self(Affine3A::from_quat(rotation))
    }
}

/// Has an entity's matrix worked out again, now that part of it is going.
pub(super) fn touch_transform(
    mut world: bevy_ecs::world::DeferredWorld,
    context: bevy_ecs::lifecycle::HookContext,
) {
    use bevy_ecs::change_detection::DetectChangesMut;
    world.get_mut::<Transform>(context.entity).iter_mut().for_each(|transform| transform.set_changed());
}

/// Where an entity is in the world. The `transform` system writes it.
#[derive(Clone, Component, Copy, Debug, Default)]
pub struct GlobalTransform {
    /// From the entity's space to the world's.
    pub world_from_model: Affine3A,
    /// The box around the entity's own mesh, in the world.
    pub bounds: Bounds,
    /// Kept, so that sines and cosines are taken only for entities that move themselves.
    pub(crate) parent_from_model: Affine3A,
    /// Whether it goes with the camera or the picture, so that framing must leave it out.
    pub(crate) anchored: bool,
    /// Whether it is anchored to the picture. Its "world" is then pixels from the picture's middle.
    pub(crate) overlay: bool,
}

/// What an entity without a parent is placed relative to, other than the world.
///
/// All but `Camera` lay it flat on the picture, unlit and in front of everything, with +Y up.
#[derive(Clone, Component, Copy, Debug, Deserialize, PartialEq)]
#[require(Transform)]
pub enum Anchor {
    /// The camera: +X is right, +Y is up, and -Z is ahead.
    Camera,
    /// A point of the picture, from (-1, -1) at its bottom left to (1, 1) at its top right. The
    /// picture's shorter side is 720 units long.
    Screen(f32, f32),
    /// The whole picture, from (-1, -1) to (1, 1) whatever its shape.
    Stretch,
    /// Wherever the picture shows this point of its parent's space, in the units of `Screen`.
    Pin(f32, f32, f32),
}

/// The length of the picture's shorter side for what is anchored to it.
pub const SCREEN_UNITS: f32 = 720.0;

impl Anchor {
    pub(crate) fn world_from_anchor(self, camera: &Camera, size: Vec2) -> Affine3A {
        match self {
            Self::Camera => camera.world_from_view(),
            Self::Screen(x, y) => {
                let origin = (Vec2::new(x, y) * size / 2.0).extend(0.0);
                Affine3A::from_translation(origin)
                    * Affine3A::from_scale(Vec3::splat(size.min_element() / SCREEN_UNITS))
            }
            // Without a parent, there is no point to follow.
            Self::Pin(..) => Self::Screen(0.0, 0.0).world_from_anchor(camera, size),
            Self::Stretch => Affine3A::from_scale((size / 2.0).extend(1.0)),
        }
    }
}

/// Leaves an entity's mesh out of every picture, and those of all below it.
#[derive(Clone, Component, Copy, Debug)]
pub struct Hidden;

/// Marks a mesh that framing leaves no room for, such as the ground.
#[derive(Clone, Component, Copy, Debug)]
pub struct Unframed;

/// The order in which meshes were spawned. At equal depth, the later is on top.
#[derive(Clone, Component, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Sequence(u64);

impl Default for Sequence {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// The renderer's plain data serves as components, without the renderer knowing of entities.
macro_rules! plain_components {
    ($($plain:ty),*) => {$(
        impl Component for $plain {
            const STORAGE_TYPE: StorageType = StorageType::Table;
            type Mutability = Mutable;

            fn register_required_components(_: ComponentId, required: &mut RequiredComponentsRegistrator) {
                required.register_required(Transform::default);
            }
        }
    )*};
}
plain_components!(Material, LightSource);
